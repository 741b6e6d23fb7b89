"""Digests of data, models and losses that stay the same from one process to the next."""

import hashlib
import re
from collections.abc import Callable, Iterator
from datetime import date
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.definitions import as_written, is_installed, values_read
from samplewise.learners.adapters.command import CommandModel

_ROWS_PER_CHUNK = 20_000
_ATOMS = (str, bytes, int, float, date, np.generic, type(None))
_TIMINGS = ("refit_time_", "cv_results_")
"""A fitted search holds these, and they differ between equal fits."""

Parts = Callable[[Any], list[Any] | None]


def fingerprint(value: Any) -> str:
    """Sees values and their types, fitted state, and the code of whatever is not an installed library."""
    return digest_of(value, _parts, set())


def digest_of(value: Any, parts_of: Parts, entered: set[int] | None) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(value, parts_of, entered):
        digest.update(piece if isinstance(piece, bytes) else piece.encode(errors="replace"))
        digest.update(b"\0")
    return digest.hexdigest()


def _pieces(value: Any, parts_of: Parts, entered: set[int] | None) -> Iterator[str | bytes]:
    """`entered` holds the values that this one is part of, and all code so far: either may lead in a circle."""
    if isinstance(value, np.ndarray) and value.ndim and not value.dtype.hasobject and not value.dtype.names:
        yield f"{value.dtype}{value.shape}"
        for start in range(0, len(value), _ROWS_PER_CHUNK):
            yield value[start : start + _ROWS_PER_CHUNK].tobytes()
    elif entered is not None and isinstance(value, _ATOMS):
        yield repr(value)
    elif entered and id(value) in entered:
        yield getattr(value, "__qualname__", "")
    elif (parts := parts_of(value)) is not None:
        yield f"{type(value).__qualname__}[{len(parts)}]"
        if entered is not None:
            entered.add(id(value))
        for part in parts:
            yield from _pieces(part, parts_of, entered)
        if entered and not isinstance(value, type | FunctionType):
            entered.remove(id(value))
    else:
        yield re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _parts(value: Any) -> list[Any] | None:
    """What a compound value is made of; None for one whose repr says it all."""
    if isinstance(value, type):
        return [value.__qualname__, value.__module__.partition(".")[0] if is_installed(value) else as_written(value)]
    if isinstance(value, FunctionType):
        if is_installed(value) and not ("<locals>" in value.__qualname__ and value.__closure__):
            return [value.__qualname__]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, values_read(value)]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, CommandModel):
        return value.identity()
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, np.ndarray) and value.dtype.names:
        return [value[name] for name in value.dtype.names]  # the bytes between fields are arbitrary
    if isinstance(value, np.ndarray | list | tuple | dict | CodeType) or sparse.issparse(value):
        return contents(value.tocsr() if sparse.issparse(value) else value)
    return _columns(value) or _state(value)


def contents(value: Any) -> list[Any] | None:
    """Of an array, a container or compiled code."""
    if isinstance(value, np.ndarray):
        return [value.tolist()]
    if sparse.issparse(value):
        return [value.shape, value.data, value.indices, value.indptr]
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda item: str(item[0]))
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    return list(value) if isinstance(value, list | tuple) else None


def _columns(value: Any) -> list[Any] | None:
    """For a table or column of pandas, polars or arrow."""
    if isinstance(value, pd.DataFrame):
        return [value.index, *((name, column.array) for name, column in value.items())]
    if isinstance(value, pd.Series):
        return [value.index, value.array]
    if isinstance(value, pd.Categorical):
        return [value.categories, value.ordered, value.codes]
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return [str(value.dtype), np.asarray(value)]
    if not (hasattr(type(value), "__arrow_c_stream__") and hasattr(value, "__len__")):
        return None
    if len(getattr(value, "shape", ())) == 2:
        return [(name, value[name]) for name in getattr(value, "column_names", None) or value.columns]
    return [str(value.dtype if hasattr(value, "dtype") else value.type), np.asarray(value)]


def _state(value: Any) -> list[Any] | None:
    """What a copy of the object would be made from."""
    if hasattr(value, "get_params") and hasattr(value, "__dict__"):
        # Its pickle would also name the version of its library.
        return [type(value), {name: item for name, item in vars(value).items() if name not in _TIMINGS}]
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # a lock, a connection or an open file
        return None
    if isinstance(recipe, str):
        return [recipe, getattr(value, "__wrapped__", None)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]
