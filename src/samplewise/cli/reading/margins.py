"""Removes what surrounds the data: empty rows and columns, repeated headers, footers and totals."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from samplewise.cli.reading.cells import MISSING, fold, quoted, tidy
from samplewise.cli.reading.numerals import numeral
from samplewise.cli.reading.sheet import Sheet
from samplewise.core.words import counted

_SUMMARY = re.compile(
    r"((grand|sub|overall|column) ?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|insgesamt"
    r"|average|avg|mean|median|合计|合計|итого)( ?\(.*\)| general| général)? ?:?"
)
_UNNAMED = re.compile(r"\(column \d+\)|Unnamed: \d+")
_MOST_FOOTERS = 20


def trim(sheet: Sheet) -> None:
    _drop(sheet, _rows_where(sheet.cells, lambda name, cell: cell in MISSING))
    repeats = _rows_where(sheet.cells, lambda name, cell: cell == fold(name) or (not cell and _unnamed(name)))
    if len(repeats):
        _drop(sheet, repeats)
        sheet.notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
    for _ in range(_MOST_FOOTERS):
        if len(sheet.cells) < 2 or not (label := _footer(sheet.cells)):
            break
        drop_last(sheet, f"{quoted(label)} is a total or a remark below the table")
    if sheet.cells.empty:
        raise ValueError(f"{sheet.path} has no data. It needs a row of column names, then the rows.")
    if len(short := sheet.cells.index.intersection(sheet.short)):
        start = quoted(sheet.separator.join(map(tidy, sheet.cells.loc[short[0]])).rstrip(sheet.separator))
        raise ValueError(
            f"{sheet.path}, line {short[0]}: {start} has fewer fields than the {len(sheet.names)} that the "
            f"header names. Keep a {sheet.separator!r} for each empty cell, or delete the line."
        )
    _drop_unnamed(sheet)


def drop_last(sheet: Sheet, reason: str) -> None:
    sheet.notes.append(f"Skipped {sheet.unit} {sheet.cells.index[-1]}: {reason}.")
    sheet.cells = sheet.cells.iloc[:-1]


def ends_with_sums(columns: Iterable[pd.Series]) -> bool:
    """Whether the last row adds up those above it, in more cells than chance would explain."""
    terms = 0
    for column in columns:
        if column.dtype.kind == "f" and column.iloc[-1] > 0:
            above = column.to_numpy()[:-1]
            if not (above < 0).any() and np.isclose(np.nansum(above), column.iloc[-1], rtol=1e-5, atol=0):
                terms += max(np.count_nonzero(above > 0) - 1, 0)
    return terms >= 8


def _drop(sheet: Sheet, lines: pd.Index) -> None:
    if len(lines):
        sheet.cells = sheet.cells.drop(index=lines)


def _rows_where(cells: pd.DataFrame, holds: Callable[[str, str], Any]) -> pd.Index:
    """The rows in which every cell passes. Each column is asked only about the rows that are left."""
    left = np.arange(len(cells))
    for name in sorted(cells.columns, key=lambda name, kinds=cells.dtypes: kinds[name].kind != "f"):
        column = cells[name].iloc[left]
        if column.dtype.kind in "fiu":
            left = left[column.isna().to_numpy() & bool(holds(name, ""))]
        else:
            codes, values = pd.factorize(column)
            left = left[np.array([bool(holds(name, fold(value))) for value in [*values, ""]])[codes]]
        if not len(left):
            break
    return cells.index[left]


def _footer(cells: pd.DataFrame) -> str | None:
    """The words that mark the last row as no data: a label such as "Total", or a remark on its own."""
    filled = [(name, cell) for name, cell in cells.iloc[-1].dropna().items() if tidy(cell)]
    words = [(name, cell) for name, cell in filled if not numeral(cell) and fold(cell) not in MISSING]
    if not words:
        return None
    name, label = words[0]
    remark = len(filled) == 1 < cells.shape[1] and name == cells.columns[0]
    summary = len(words) == 1 and filled[0][0] == name and _SUMMARY.fullmatch(fold(label))
    # A label that the column uses elsewhere, such as the grade "average", is data.
    return label if (remark or summary) and (cells[name] == label).sum() == 1 else None


def _unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def _drop_unnamed(sheet: Sheet) -> None:
    for name in filter(_unnamed, sheet.names):
        values = sheet.cells[name].dropna().map(tidy)
        values = values[values != ""]
        row_names = name == sheet.names[0] and values.is_unique and not values.str.contains(r"\d[.,]\d").any()
        if row_names or 2 * len(values) < len(sheet.cells):
            sheet.cells = sheet.cells.drop(columns=name)
            if len(values):
                content = "row numbers or names" if row_names else "few values"
                sheet.notes.append(f"Skipped {name.strip('()')}, which has no name and holds {content}.")
