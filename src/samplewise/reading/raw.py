"""A file's columns before they become numbers, for models that do that themselves."""

from collections.abc import Iterable

import pandas as pd

from samplewise.reading.columns import read_labels
from samplewise.reading.dates import dates_of
from samplewise.reading.features import has_labels, is_identifier
from samplewise.reading.sheet import Sheet

_LARGEST_WHOLE = 2**53


def raw_frame(sheet: Sheet, columns: Iterable[pd.Series]) -> pd.DataFrame:
    """With the types that pandas would give a clean file, and dates as dates."""
    return pd.DataFrame({values.name: _raw(sheet, values) for values in columns}, copy=False)


def _raw(sheet: Sheet, values: pd.Series) -> pd.Series:
    if has_labels(values):
        labels = read_labels(sheet, values.name, as_written=True) if is_identifier(values) else values
        return labels.astype(object).infer_objects()
    if values.name in sheet.dates:
        return pd.Series(dates_of(values.to_numpy()), values.index)
    if values.hasnans:
        return values.astype(float)
    if values.dtype == "boolean":
        return values.astype(bool)
    return values if (values % 1).any() or values.abs().max() > _LARGEST_WHOLE else values.astype("int64")
