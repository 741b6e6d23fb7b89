"""The `data, y` arguments of the public functions."""

from typing import Any

from samplewise.sources.base import Distribution, Source
from samplewise.sources.table import Table


def as_source(data: Any, y: Any = None) -> Source:
    if isinstance(data, Source):
        if y is not None:
            raise ValueError(f"A {type(data).__name__} has its own target, so leave y out.")
        return data
    if y is None:
        raise ValueError("y is missing. Pass X and y, or one Table, Simulator or Discrete alone.")
    return Table(data, y)


def as_distribution(source: Any, refusal: str) -> Distribution:
    if not isinstance(source, Distribution):
        raise ValueError(refusal)
    return source
