"""Digests of data, models and losses that stay the same from one process to the next."""

import functools
import hashlib
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

_ROWS_PER_CHUNK = 20_000
_SETTINGS = (int, float, str, list, tuple, dict, set, np.ndarray, np.generic)


def fingerprint(value: Any) -> str:
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(piece if isinstance(piece, bytes) else piece.encode(errors="replace"))
        digest.update(b"\0")
    return digest.hexdigest()


def _pieces(value: Any) -> Iterator[str | bytes]:
    if isinstance(value, np.ndarray) and value.dtype != object and value.ndim:
        yield f"{value.dtype}{value.shape}"
        for start in range(0, len(value), _ROWS_PER_CHUNK):
            yield value[start : start + _ROWS_PER_CHUNK].tobytes()
    elif (parts := _parts(value)) is not None:
        yield f"{type(value).__qualname__}[{len(parts)}]"
        for part in parts:
            yield from _pieces(part)
    else:
        yield re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _parts(value: Any) -> list[Any] | None:
    """What a compound value is made of; None for one whose repr says it all."""
    if isinstance(value, type):
        return [value.__qualname__]
    if isinstance(value, pd.DataFrame):
        return [item for name, column in value.items() for item in (name, column)]
    if isinstance(value, pd.Series):
        return [value.to_numpy()]
    if isinstance(value, np.ndarray):
        return [value.tolist()]
    if sparse.issparse(value):
        return [value.shape, value.data, value.indices, value.indptr]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda item: str(item[0]))
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, FunctionType):
        # Our own functions go by name, so that a checkpoint outlives an upgrade.
        if str(value.__module__).startswith("samplewise."):
            return [value.__qualname__]
        read = [cell.cell_contents for cell in value.__closure__ or ()]
        read += [value.__globals__.get(name) for name in value.__code__.co_names]
        helpers = [item.__code__ for item in read if isinstance(item, FunctionType)]
        settings = [item for item in read if isinstance(item, _SETTINGS)]
        return [value.__code__, value.__defaults__, helpers, settings]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, np.random.RandomState):
        return [value.get_state(legacy=False)]
    if hasattr(value, "get_params"):
        return [value.get_params(deep=False)]
    if is_dataclass(value):
        return [getattr(value, item.name) for item in fields(value)]
    if type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__"):
        return [{name: item for name, item in vars(value).items() if not name.endswith("_")}]
    return None
