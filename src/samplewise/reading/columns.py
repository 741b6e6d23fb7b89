"""What a column holds: numbers, dates, durations, booleans or labels."""

import re
import shlex
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from samplewise.core.frames import is_identifier
from samplewise.core.words import counted, listed
from samplewise.reading.cells import MISSING, NO_NUMBER, fold, quoted, tidy
from samplewise.reading.dates import in_one_unit, read_times
from samplewise.reading.numbers import read_numbers
from samplewise.reading.numerals import CURRENCY
from samplewise.reading.sheet import Column, Sheet
from samplewise.reading.strays import missing_codes, read_with_strays

_CODE = re.compile(rf"(?!{CURRENCY})(?:(?![A-Z][a-z]+\.? \d+$)[A-Z].*\d|[a-z]+[-_]?\d|\d{{4,}}[-/]?[A-Z]\d*$)")
_FEWEST_CODES = 5
_BETWEEN_LABELS = re.compile(r"(?: ?(?:[;,|/&\[\]{}'\"]|\+(?= ?\w)) ?)+")
_TOTALS = ("total", "totals", "subtotal", "grand total")


def has_labels(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def read_column(sheet: Sheet, name: str) -> pd.Series:
    """Floats, dates, durations, pandas' booleans, or categories. The index is the sheet's."""
    values = sheet.cells[name]
    if name in sheet.text or has_labels(values):
        return read_labels(sheet, name)
    if values.dtype.kind == "O":
        values = _from_text(sheet.column(name))
    if values.dtype.kind in "Mm":
        return in_one_unit(values)
    return _without_codes(sheet, values) if values.dtype.kind in "fiu" else values


def _from_text(column: Column) -> pd.Series:
    if _holds_codes(column) and is_identifier((labels := read_labels(column.sheet, column.name)).array):
        return labels
    if numbers := read_numbers(column):
        if unit := numbers[1]:
            column.note("read percentages as fractions." if unit == "%" else f"ignored the unit {unit!r}.")
        return column.spread(list(map(float, numbers[0])), float)
    if all(fold(cell) in ("true", "false") for cell in column.cells):
        return column.spread([fold(cell) == "true" for cell in column.cells], "boolean")
    for read in (read_with_strays, read_times):
        if (values := read(column)) is not None:
            return values
    return read_labels(column.sheet, column.name)


def _holds_codes(column: Column) -> bool:
    """Whether whole numbers stand among codes such as "PC 17599", too many to be slips."""
    odd = [cell for cell in map(tidy, column.cells) if not cell.isdigit()]
    return sum(bool(_CODE.match(cell)) for cell in odd) >= max(_FEWEST_CODES, 0.8 * len(odd))


def _without_codes(sheet: Sheet, values: pd.Series) -> pd.Series:
    """Floats, with gaps for what --missing names and for the codes that stand out."""
    values, name = values if values.dtype.kind == "f" else values.astype(float), str(values.name)
    if sheet.options.missing:
        values = values.mask(values.isin(_as_floats(sheet.options.missing)))
    if (infinite := np.isinf(values.to_numpy())).any():
        problem = "which is not finite. Correct it, or give --missing=inf (or --missing=-inf) if it means missing."
        sheet.refuse(name, values.index[infinite.argmax()], problem)
    for code in missing_codes(values.to_numpy()):
        if code not in _as_floats(sheet.options.not_missing):
            rows, values = counted((values == code).sum(), "row"), values.mask(values == code)
            how = f"If it is a value, give --not-missing={tidy(code)}."
            sheet.note(name, f"read {tidy(code)} as missing in {rows}, since it lies apart from all else. {how}")
    return values


def _as_floats(spellings: Sequence[str]) -> list[float]:
    return pd.to_numeric([spelling.replace(",", ".") for spelling in spellings], errors="coerce").tolist()


def read_labels(sheet: Sheet, name: str, *, as_written: bool = False) -> pd.Series:
    """Spellings that differ only in letter case, character width or a full stop are one label, unless declared."""
    as_written = as_written or name in sheet.text or has_labels(sheet.cells[name])
    column = sheet.column(name, {""} if as_written else MISSING)
    if not as_written and "+" in column.cells:
        column = sheet.column(name, MISSING - {"-", "--", "---"})
    # Programs add ".0" to whole numbers when a column has gaps.
    labels = [re.sub(r"^(-?\d+)\.0$", r"\1", cell) if cell[-2:] == ".0" else cell for cell in map(tidy, column.cells)]
    if total := next((label for label in labels if label.casefold() in _TOTALS), None):
        column.note(f"read {total!r} as a value like any other. If such rows add up others, delete them.")
    labels = labels if as_written else _in_usual_spelling(column, labels)
    # A word such as "none" sorts where missing values do, so that both spellings give the same matrix.
    order = sorted(set(labels), key=lambda label: (label.casefold() in NO_NUMBER, label.casefold(), label))
    return column.spread(labels, pd.CategoricalDtype(order))


def _in_usual_spelling(column: Column, labels: list[str]) -> list[str]:
    keys = _in_any_order(column, {label: _bare(label) for label in labels})
    counts = pd.Series(column.counts).groupby(np.array(labels, object)).sum()
    usual = {keys[label]: label for label in counts.sort_values(kind="stable").index}
    if merged := [f"{quoted(one)} as {quoted(usual[key])}" for one, key in keys.items() if usual[key] != one]:
        column.note(f"read {listed(merged, most=4)}. If they differ, give --text {shlex.quote(column.name)}.")
    return [usual[keys[label]] for label in labels]


def _bare(label: str) -> str:
    folded = unicodedata.normalize("NFKC", label).casefold()
    return folded.removesuffix(".") if folded[-2:-1].isalpha() else folded


def _in_any_order(column: Column, keys: dict[str, str]) -> dict[str, str]:
    """Cells such as "red;blue" and "blue;red" are sets of labels if they vary in length, as routes and pairs do not."""
    parts = {label: tuple(filter(None, _BETWEEN_LABELS.split(key))) for label, key in keys.items()}
    sets = {label: ";".join(sorted(labels)) for label, labels in parts.items()}
    if len({*map(len, parts.values())}) == 1 or len({*sets.values()}) == len({*parts.values()}):
        return keys
    column.note("cells hold several labels. Each set of them is one category, in whatever order it is written.")
    return sets
