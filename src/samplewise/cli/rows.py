"""Writes the user's own rows as a CSV, with our columns after theirs."""

import re
from pathlib import Path

import pandas as pd

from samplewise.core.files import write_atomically
from samplewise.core.words import unique_names

_FORMULA = re.compile(r"^(?=\s*[=@]|\s*[+-](?![\s$€£]*[\d.,' ]*(?:[eE][+-]?\d+)?[\s%$€£]*\Z))")
"""The start of a cell that a spreadsheet would compute. A signed number is not one."""


def csv_of(own: pd.DataFrame, ours: pd.DataFrame, line_end: str = "\r\n") -> str:
    """`own` has the cells as the file had them. An apostrophe keeps text from being run as a formula."""
    added = ours.astype(object).map(lambda value: f"{value:.10g}" if isinstance(value, float) else str(value))
    rows = pd.concat([own.reset_index(drop=True), added.mask(ours.isna(), "").reset_index(drop=True)], axis=1)
    names = [*own.columns, *unique_names([*own.columns, *ours.columns])[own.shape[1] :]]
    safe = rows.astype(object).replace(_FORMULA, "'", regex=True)
    return str(safe.to_csv(index=False, header=[_FORMULA.sub("'", name) for name in names], lineterminator=line_end))


def save_rows(own: pd.DataFrame, ours: pd.DataFrame, path: Path) -> None:
    """Excel reads UTF-8 only after a byte order mark, which other programs would rather not meet."""
    text = csv_of(own, ours)
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))
