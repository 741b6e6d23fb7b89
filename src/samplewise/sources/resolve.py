"""The `data, y` arguments of the public functions."""

from typing import Any

from samplewise.sources.base import Distribution, Source
from samplewise.sources.table import Table
from samplewise.sources.unlabelled import PartlyLabelled, takes_unlabelled


def as_source(data: Any, y: Any = None, *models: Any) -> Source:
    """If one of the `models` is semi-supervised, the label -1 means none, for them all."""
    if isinstance(data, Source):
        if y is not None:
            raise ValueError(f"A {type(data).__name__} has its own target, so leave y out.")
    elif y is None:
        raise ValueError("y is missing. Pass X and y, or one Table, Simulator or Discrete alone.")
    source = data if isinstance(data, Source) else Table(data, y)
    return PartlyLabelled.of(source) if isinstance(source, Table) and any(map(takes_unlabelled, models)) else source


def as_distribution(source: Any, refusal: str) -> Distribution:
    if not isinstance(source, Distribution):
        raise ValueError(refusal)
    return source
