"""Removes what surrounds the data: empty rows and columns, repeated headers, footers and totals."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.words import counted
from samplewise.reading.cells import MISSING, fold, is_blank, quoted, tidy
from samplewise.reading.numerals import numeral
from samplewise.reading.sheet import Sheet

_SUMMARY = re.compile(
    r"((grand|sub|overall|column) ?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|insgesamt"
    r"|average|avg|mean|median|合计|合計|итого)( ?\(.*\)| general| général)? ?:?"
)
_UNNAMED = re.compile(r"\(column \d+\)|Unnamed: \d+")
_DECIMAL = re.compile(r"\d[.,]\d")
_CONVINCING = 8
_MOST_FOOTERS = 20


def trim(sheet: Sheet, keep_names: bool) -> None:
    """`keep_names` keeps an unnamed first column of words."""
    empty = _empty_rows(sheet.cells)
    header = _rows_where(sheet.cells, lambda name, cell: cell == fold(name) or (not cell and _UNNAMED.fullmatch(name)))
    if len(skipped := empty.union(header)):
        sheet.cells = sheet.cells.drop(index=skipped)
    if len(repeats := header.difference(empty)):
        sheet.notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
    for _ in range(_MOST_FOOTERS):
        if len(sheet.cells) < 2 or not (label := _footer(sheet.cells)):
            break
        drop_last(sheet, f"{quoted(label)} is a total or a remark below the table")
    if len(short := sheet.cells.index.intersection(sheet.short)):
        start = quoted(sheet.separator.join(map(tidy, sheet.cells.loc[short[0]])).rstrip(sheet.separator))
        raise ValueError(
            f"{sheet.path}, line {short[0]}: {start} has fewer fields than the {len(sheet.names)} that the "
            f"header names. Keep a {sheet.separator!r} for each empty cell, or delete the line."
        )
    if not sheet.cells.empty:
        _drop_unnamed(sheet, keep_names)
    if sheet.cells.empty:
        raise ValueError(f"{sheet.path} has no data. It needs a row of column names, then the rows.")


def drop_last(sheet: Sheet, reason: str) -> None:
    sheet.notes.append(f"Skipped {sheet.unit} {sheet.cells.index[-1]}: {reason}.")
    sheet.cells = sheet.cells.iloc[:-1]


def ends_with_sums(columns: Iterable[pd.Series]) -> bool:
    """Whether the last row adds up those above it, in more cells than chance would explain."""
    positive_terms, filled, signed = 0, 0, 0
    for column in columns:
        above, last = column.to_numpy()[:-1], column.to_numpy()[-1]
        filled += not np.isnan(last)
        if last and abs(np.nansum(above) - last) <= 1e-5 * abs(last):
            if not (above < 0).any():
                positive_terms += int((above > 0).sum()) - 1
            else:
                # Terms that cancel, such as ±1, often match by chance.
                signed += len(pd.unique(above)) > _CONVINCING
    return bool(positive_terms >= _CONVINCING or signed > max(1, filled / 2))


def _empty_rows(cells: pd.DataFrame) -> pd.Index:
    return _rows_where(cells, lambda name, cell: cell in MISSING or is_blank(cell))


def _rows_where(cells: pd.DataFrame, holds: Callable[[str, str], Any]) -> pd.Index:
    """The rows in which every cell passes. Each column is asked only about the rows that are left."""
    left = np.arange(len(cells))
    for name, _ in sorted(cells.dtypes.items(), key=lambda item: item[1].kind != "f"):
        column = cells[name].iloc[left]
        if column.dtype.kind in "fiuMm":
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


def _drop_unnamed(sheet: Sheet, keep_names: bool) -> None:
    first, dropped = sheet.names[0], []
    for name in filter(_UNNAMED.fullmatch, sheet.names):
        values = [text for cell in sheet.cells[name].dropna() if (text := tidy(cell))]
        if keep_names and name == first and not all(map(numeral, values)):
            continue
        distinct = name == first and len(set(values)) == len(values)
        row_names = distinct and not any(map(_DECIMAL.search, values))
        if row_names or 2 * len(values) < len(sheet.cells):
            dropped.append(name)
            if values:
                content = "row numbers or names" if row_names else "few values"
                sheet.notes.append(f"Skipped {name.strip('()')}, which has no name and holds {content}.")
    if dropped:
        sheet.cells = sheet.cells.drop(columns=dropped)
        sheet.cells = sheet.cells.drop(index=_empty_rows(sheet.cells))
