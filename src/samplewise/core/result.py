"""What every result can do: turn into strict JSON, and display itself in a notebook."""

import dataclasses
import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from samplewise.core import notebook

FORMAT = 1


class Result:
    """Base of the dataclasses that public functions return."""

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: None stands for NaN and "inf" for infinity."""
        return {"format": FORMAT, **plain_fields(self)}

    def _repr_html_(self) -> str | None:
        return notebook.render(self) if notebook.render else None


def unlisted(**options: Any) -> Any:
    """A dataclass field that `to_dict` leaves out."""
    return dataclasses.field(metadata={"listed": False}, **options)


def plain_fields(record: Any) -> dict[str, Any]:
    listed = (field.name for field in dataclasses.fields(record) if field.metadata.get("listed", True))
    return {name: plain(getattr(record, name)) for name in listed}


def plain(value: Any) -> Any:
    """`value` as strict JSON data. Anything without a JSON form, such as an estimator, becomes its repr."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return plain_fields(value)
    return str(value) if isinstance(value, Fraction) else one_line(value)


def one_line(value: object) -> str:
    """Without memory addresses, which differ from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(value).split()))
