"""What a column holds: numbers, dates, booleans or labels. Each distinct cell is read once."""

import re
import shlex
import unicodedata

import numpy as np
import pandas as pd

from samplewise.core.frames import is_identifier
from samplewise.core.words import listed
from samplewise.reading.cells import MISSING, NO_NUMBER, fold, tidy
from samplewise.reading.dates import read_dates
from samplewise.reading.distinct import Distinct
from samplewise.reading.numbers import read_numbers
from samplewise.reading.numerals import CURRENCY
from samplewise.reading.sheet import Sheet

_CODE = re.compile(r"(?![A-Z][a-z]+\.? \d+$)[A-Z].*\d|[a-z]+[-_]?\d|\d{4,}[-/]?[A-Z]\d*$")
_FEWEST_CODES = 5
_TOTALS = ("total", "totals", "subtotal", "grand total")


def has_labels(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def read_column(sheet: Sheet, name: str) -> pd.Series:
    """Floats for numbers and dates, pandas' booleans, or categories for labels. The index is the sheet's."""
    cells = sheet.cells[name]
    if name in sheet.text or has_labels(cells):
        return read_labels(sheet, name)
    if cells.dtype.kind in "fiu":
        return _finite(sheet, cells if cells.dtype.kind == "f" else cells.astype(float))
    distinct = Distinct.of(sheet, name, NO_NUMBER)
    if _holds_codes(distinct) and is_identifier((labels := read_labels(sheet, name)).array):
        return labels
    if numbers := read_numbers(distinct):
        return _finite(sheet, distinct.spread(numbers[0], float))
    if (days := read_dates(distinct)) is not None:
        return distinct.spread(days, float)
    if all(fold(cell) in ("true", "false") for cell in distinct.cells):
        return distinct.spread([fold(cell) == "true" for cell in distinct.cells], "boolean")
    return read_labels(sheet, name)


def read_labels(sheet: Sheet, name: str, *, as_written: bool = False) -> pd.Series:
    """Spellings that differ only in letter case, character width or a full stop are one label, unless declared."""
    as_written = as_written or name in sheet.text or has_labels(sheet.cells[name])
    distinct = Distinct.of(sheet, name, frozenset({""}) if as_written else MISSING)
    if not as_written and "+" in distinct.cells:
        distinct = Distinct.of(sheet, name, MISSING - {"-", "--", "---"})
    labels = [_label(cell) for cell in distinct.cells]
    if total := next((label for label in labels if label.casefold() in _TOTALS), None):
        distinct.note(f"read {total!r} as a value like any other. If such rows add up others, delete them.")
    labels = labels if as_written else _in_usual_spelling(distinct, labels)
    # A word such as "none" sorts where missing values do, so that both spellings give the same matrix.
    order = sorted(set(labels), key=lambda label: (label.casefold() in NO_NUMBER, label.casefold(), label))
    return distinct.spread(labels, pd.CategoricalDtype(order))


def _holds_codes(distinct: Distinct) -> bool:
    """Whether whole numbers stand among codes such as "PC 17599", too many to be slips."""
    odd = [cell for cell in map(tidy, distinct.cells) if not cell.isdigit()]
    codes = sum(bool(_CODE.match(cell)) and not re.match(CURRENCY, cell) for cell in odd)
    return codes >= max(_FEWEST_CODES, 0.8 * len(odd))


def _label(cell: object) -> str:
    """A whole number is the same label with or without ".0", which programs add when a column has gaps."""
    text = tidy(cell)
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def _bare(label: str) -> str:
    folded = unicodedata.normalize("NFKC", label).casefold()
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded


def _in_usual_spelling(distinct: Distinct, labels: list[str]) -> list[str]:
    counts = pd.Series(distinct.counts).groupby(np.array(labels, object)).sum()
    usual = {_bare(label): label for label in counts.sort_values(kind="stable").index}
    if merged := [f"{one!r} as {usual[_bare(one)]!r}" for one in dict.fromkeys(labels) if usual[_bare(one)] != one]:
        distinct.note(f"read {listed(merged, most=4)}. If they differ, give --text {shlex.quote(distinct.name)}.")
    return [usual[_bare(label)] for label in labels]


def _finite(sheet: Sheet, values: pd.Series) -> pd.Series:
    if gaps := [spelling.replace(",", ".") for spelling in sheet.options.missing]:
        values = values.mask(values.isin(pd.to_numeric(gaps, errors="coerce")))
    if (infinite := np.isinf(values.to_numpy())).any():
        problem = "which is not finite. Correct it, or give --missing=inf (or --missing=-inf) if it means missing."
        sheet.refuse(values.name, values.index[infinite.argmax()], problem)
    return values
