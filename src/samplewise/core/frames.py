"""What a column of a DataFrame holds. The reader, the checks on a table and the encoder all judge it here."""

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from samplewise.core.arrays import Floats

Kind: TypeAlias = Literal["number", "date", "duration", "category", "prose", "identifier"]

MANY_CATEGORIES = 100
FIRST_DAY = np.datetime64("1899-12-30", "us")
"""Dates count from here, as in spreadsheets."""
_FEWEST_WORDS = 4
"""On average. Names, addresses and most categories have fewer."""
_INSPECTED_ROWS = 1_000
_ISO_DATE = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d\S*)?"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date", "period"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta", "time"), "duration"),
    "categorical": "category",
}


def as_frame(X: Any) -> pd.DataFrame:
    """From pandas, polars or Arrow, from rows of anything, or from a list of texts. A row of several axes lies flat."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return pd.DataFrame(X, copy=False)
    if (names := getattr(X, "column_names", None) or getattr(X, "columns", None)) is not None:
        return pd.DataFrame({name: np.asarray(X[name]) for name in names})
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    return pd.DataFrame(cells.reshape(len(cells), -1), copy=False).infer_objects()


def kind_of(column: pd.Series) -> Kind:
    """By its type; text by how it reads, and how often it repeats."""
    if column.dtype.kind in "fiub":
        return "number"
    if kind := _KINDS.get(infer_dtype(column)):
        return kind
    texts = column.dropna().iloc[:_INSPECTED_ROWS].astype(str)
    if texts.str.fullmatch(_ISO_DATE).all():
        return "date"
    if not is_identifier(labels_of(column)):
        return "category"
    return "prose" if texts.str.split().str.len().mean() >= _FEWEST_WORDS else "identifier"


def is_identifier(labels: pd.Categorical) -> bool:
    """Whether labels repeat too seldom to learn from, like names or free text."""
    distinct, rows = len(labels.categories), np.count_nonzero(labels.codes >= 0)
    share = 0.5 if distinct > MANY_CATEGORIES else 0.9
    return bool(distinct > share * rows and 20 * distinct > min(len(labels), 200))


def labels_of(column: pd.Series) -> pd.Categorical:
    """Any values as categories of text: in their own order if they have one, or else in that of the alphabet."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, names = column.array.codes, list(map(spelled, column.array.categories))
        order = list(dict.fromkeys(names))
    else:
        codes, values = pd.factorize(column.map(spelled, na_action="ignore") if column.dtype == object else column)
        names = list(map(spelled, values))
        order = sorted(set(names), key=lambda name: (name.casefold(), name))
    return pd.Categorical.from_codes(np.append(pd.Index(order).get_indexer(names), -1)[codes], order)


def spelled(label: Any) -> str:
    """A whole number is the same label with or without ".0", which a gap in its column adds."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def numbers_of(column: pd.Series, kind: Kind) -> Floats:
    """Numbers as floats, and dates and durations as days. Times with a zone count in UTC."""
    if column.dtype.kind != "f" and column.isna().all():
        return np.full(len(column), np.nan)
    if kind == "number":
        return column.to_numpy(float, na_value=np.nan)
    if kind == "duration":
        spans = column.map(str, na_action="ignore") if column.dtype == object else column
        return (pd.to_timedelta(spans) / pd.Timedelta(days=1)).to_numpy(float)
    times = column.dt.to_timestamp() if isinstance(column.dtype, pd.PeriodDtype) else column
    naive = pd.to_datetime(times, utc=True, format="ISO8601", errors="coerce").dt.tz_localize(None)
    return (naive.to_numpy("datetime64[us]") - FIRST_DAY) / np.timedelta64(1, "D")
