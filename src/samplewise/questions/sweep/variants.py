"""Copies of an estimator that differ in one hyperparameter."""

import difflib
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from samplewise.core.findings import Finding
from samplewise.core.words import listed, spread_out
from samplewise.measure.options import Options

MOST_VALUES = 10_000
_VALUES_PER_SECOND, _ALWAYS_AFFORDABLE = 50, 100
"""Checking and summarising a value took up to 10 ms, which a budget's plan does not see."""


def check_values(values: Any) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise ValueError(f"values must be a list such as [1, 2, 4, None], not {values!r}.")
    values = list(itertools.islice(values, MOST_VALUES + 1))
    if not 1 <= len(values) <= MOST_VALUES:
        raise ValueError(f"values must hold from 1 to {MOST_VALUES:,} settings of the parameter.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def affordable(values: list[Any], options: Options) -> tuple[list[Any], tuple[Finding, ...]]:
    """Those among which the budget will choose, evenly spread. A checkpoint, perhaps of 0.1.0, names them all."""
    budget = None if options.checkpoint else options.budget
    if not budget or len(values) <= (most := max(_VALUES_PER_SECOND * budget, _ALWAYS_AFFORDABLE)):
        return values, ()
    kept = [values[i] for i in spread_out(len(values), int(most))]
    text = f"The budget of {budget:g} s allows a look at no more than {len(kept):,} of the {len(values):,} values."
    return kept, (Finding("budget", text),)


def variants(estimator: Any, param: Any, values: list[Any]) -> list[Any]:
    name = full_name(estimator, param)
    copies = [clone(estimator) for _ in values]
    for copy, value in zip(copies, values, strict=True):
        copy.set_params(**{name: value})
    return copies


def full_name(estimator: Any, param: Any) -> str:
    """`param` as `set_params` knows it. A step's name may be left off if only one step has the parameter."""
    if isinstance(estimator, type):
        raise ValueError(f"Pass an estimator, not its class: write {estimator.__name__}().")
    kind = type(estimator).__name__
    known = list(estimator.get_params()) if hasattr(estimator, "get_params") else []
    if not known:
        raise ValueError(f"{kind} has no parameter {param!r}: it offers none through get_params.")
    if not isinstance(param, str):
        raise ValueError(f"param must be the name of one parameter, such as {known[0]!r}, not {param!r}.")
    matches = [param] if param in known else [name for name in known if name.endswith(f"__{param}")]
    if len(matches) > 1:
        raise ValueError(f"Several steps have a parameter {param!r}. Name one of {listed(map(repr, matches))}.")
    if not matches:
        raise ValueError(f"{kind} has no parameter {param!r}. {_offer(param, known)}")
    return matches[0]


def _offer(param: str, known: list[str]) -> str:
    """A long step name would swamp the likeness, so a slip is first looked for in the last part alone."""
    last = [name.rpartition("__")[2] for name in known]
    close = difflib.get_close_matches(param.rpartition("__")[2], set(last), n=2)
    if meant := [name for part in close for name, end in zip(known, last, strict=True) if end == part]:
        return f"Did you mean {' or '.join(map(repr, meant))}?"
    return f"Its parameters are {listed(map(repr, known), most=40)}."
