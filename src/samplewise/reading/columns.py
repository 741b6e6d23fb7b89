"""What a column holds: numbers, dates, booleans or labels. Each distinct cell is read once."""

import math
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from samplewise.core.words import listed
from samplewise.reading.cells import MISSING, NO_NUMBER, fold, tidy
from samplewise.reading.dates import read_dates
from samplewise.reading.distinct import Distinct
from samplewise.reading.numbers import NOT_FINITE, read_numbers
from samplewise.reading.sheet import Sheet

_TOTALS = ("total", "totals", "subtotal", "grand total")
_BOOLEANS = {"false": 0.0, "true": 1.0}


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are floats, or categorical for labels. Their index is the sheet's."""

    kind: Literal["numbers", "dates", "booleans", "labels"]
    values: pd.Series
    unit: str = ""


def read_column(sheet: Sheet, name: str) -> Column:
    cells = sheet.cells[name]
    if cells.dtype.kind in "fiu":
        return Column("numbers", _finite(sheet, cells.astype(float)))
    distinct = Distinct.of(sheet, name, NO_NUMBER)
    if not distinct.cells:
        return Column("numbers", distinct.spread([], float))
    if numbers := read_numbers(distinct):
        spelled, unit = numbers
        return Column("numbers", _finite(sheet, distinct.spread(list(map(float, spelled)), float)), unit)
    if (days := read_dates(distinct)) is not None:
        return Column("dates", distinct.spread(days, float))
    if all(fold(cell) in _BOOLEANS for cell in distinct.cells):
        return Column("booleans", distinct.spread([_BOOLEANS[fold(cell)] for cell in distinct.cells], float))
    return Column("labels", read_labels(sheet, name))


def read_labels(sheet: Sheet, name: str, *, as_written: bool = False) -> pd.Series:
    """Spellings that differ only in letter case, character width or a full stop are one label, unless `as_written`."""
    distinct = Distinct.of(sheet, name, frozenset({""}) if as_written else MISSING)
    if not as_written and "+" in distinct.cells:
        distinct = Distinct.of(sheet, name, MISSING - {"-", "--", "---"})
    labels = [_label(cell) for cell in distinct.cells]
    if total := next((label for label in labels if label.casefold() in _TOTALS), None):
        distinct.note(f"read {total!r} as a value like any other. If such rows add up others, delete them.")
    if not as_written and len(set(map(_bare, labels))) < len(set(labels)):
        labels = _in_usual_spelling(distinct, labels)
    # A word such as "none" sorts where missing values do, so that both spellings give the same matrix.
    order = sorted(set(labels), key=lambda label: (label.casefold() in NO_NUMBER, label.casefold(), label))
    return distinct.spread(labels, pd.CategoricalDtype(order))


def _label(cell: object) -> str:
    """A whole number is the same label with or without ".0", which programs add when a column has gaps."""
    text = tidy(cell)
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def _bare(label: str) -> str:
    folded = unicodedata.normalize("NFKC", label).casefold()
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded


def _in_usual_spelling(distinct: Distinct, labels: list[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for label, count in zip(labels, distinct.counts, strict=True):
        counts[label] += count
    usual = {_bare(label): label for label in sorted(counts, key=lambda label: (counts[label], label))}
    merged = [f"{label!r} as {usual[_bare(label)]!r}" for label in counts if usual[_bare(label)] != label]
    distinct.note(f"read {listed(merged, most=4)}. If they differ, give {distinct.flag('--text')}.")
    return [usual[_bare(label)] for label in labels]


def _finite(sheet: Sheet, values: pd.Series) -> pd.Series:
    if sheet.options.missing:
        values = values.mask(values.isin([_as_float(spelling) for spelling in sheet.options.missing]))
    if (infinite := np.isinf(values.to_numpy())).any():
        sheet.refuse(values.name, values.index[infinite.argmax()], NOT_FINITE)
    return values


def _as_float(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
