"""A target of events and times, held as one number: the time, negative where the event had not yet come."""

from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats


def fields_of(y: Any) -> dict[str, str] | None:
    names = getattr(getattr(y, "dtype", None), "names", None)
    return {name: y.dtype[name].str for name in names} if names else None


def signed_times(y: Array) -> Floats:
    event, *time = sorted((y[name] for name in y.dtype.names or ()), key=lambda field: field.dtype != bool)
    if event.dtype != bool or [field.dtype.kind in "fiu" for field in time] != [True] or (time[0] < 0).any():
        raise ValueError("A target with fields must have two: a boolean for the event, and a time of at least 0.")
    return np.copysign(time[0], event - 0.5)


def records(y: Floats, fields: dict[str, str]) -> Array:
    found = np.empty(len(y), list(fields.items()))
    for name in fields:
        found[name] = ~np.signbit(y) if found[name].dtype == bool else np.abs(y)
    return found
