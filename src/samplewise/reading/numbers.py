"""A column of numbers: which decimal mark it uses, and whether its units agree."""

import re
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from samplewise.reading.cells import NO_NUMBER, quoted, tidy
from samplewise.reading.distinct import Distinct
from samplewise.reading.numerals import CURRENCY, Numeral, numeral
from samplewise.reading.sheet import Sheet

_MANY = 20


def read_numbers(distinct: Distinct, parse: Callable[[Any], Numeral | None] = numeral) -> tuple[list[str], str] | None:
    """Each cell in Python's spelling, and their unit. None if the column is not one of numbers."""
    found = [parse(cell) for cell in distinct.cells]
    numerals = [number for number in found if number]
    units = {number.unit for number in numerals}
    # Money is often typed with its sign on some rows only. A lone "5k" or "2a" is another matter.
    money = {unit for unit in units if re.fullmatch(CURRENCY, unit)}
    if len(numerals) == len(found) and (len(units) <= 1 or (len(money) == 1 and units == {"", *money})):
        mark = _decimal_mark(distinct, numerals)
        if unit := max(units, default=""):
            distinct.note("read percentages as fractions." if unit == "%" else f"ignored the unit {unit!r}.")
        return [number.read(mark) for number in numerals], unit
    # Labels such as 1st and 2nd have "units" too, but they are few.
    counted_units = units if len(numerals) > _MANY and len(units) <= 5 else {"", "%", *money}
    if distinct.mostly(np.array([number is not None and number.unit in counted_units for number in found])):
        if None in found:
            distinct.misfit(found.index(None), "but it mostly holds numbers.")
        written = np.array([number.unit for number in numerals])
        usual = written == max(sorted(units), key=lambda unit: distinct.counts[written == unit].sum())
        example = quoted(distinct.cells[usual.argmax()])
        distinct.misfit(usual.argmin(), f"but its other numbers are written like {example}.")
    return None


def plain_numbers(
    sheet: Sheet, name: str, units: Collection[str], problem: str, parse: Callable[[Any], Numeral | None] = numeral
) -> tuple[pd.Series, str]:
    """A column that must hold numbers in one of `units`, in Python's spelling, and that unit."""
    distinct = Distinct.of(sheet, name, NO_NUMBER)
    numbers = read_numbers(distinct, parse)
    if numbers is None or numbers[1] not in units:
        distinct.refuse(np.argmin([bool((n := parse(cell)) and n.unit in units) for cell in distinct.cells]), problem)
    return distinct.spread(numbers[0], object), numbers[1]


def _decimal_mark(distinct: Distinct, numerals: list[Numeral]) -> str:
    """The mark for cells such as 1,234: by the flag, the column's other cells, or the other columns."""
    sheet = distinct.sheet
    doubtful = [i for i, number in enumerate(numerals) if number.ambiguous]
    if sheet.options.decimal or not doubtful:
        return sheet.options.decimal or "."
    own = {mark for number in numerals if (mark := number.mark)}
    if len(own) == 1:
        return own.pop()
    example, number = distinct.cells[doubtful[0]], numerals[doubtful[0]]
    mark = None if own else _usual_mark(distinct, [distinct.cells[i] for i in doubtful])
    if mark is None:
        ways = f"Give --decimal point for {number.point}, or --decimal comma for {number.comma}."
        distinct.refuse(doubtful[0], f"which can be read in two ways. {ways}")
    if "," in example + mark or not sheet.decimal_marks:
        meaning = "the decimal mark" if mark in example else "a mark between thousands"
        distinct.note(f"took {example} to have {meaning}. If that is wrong, give --decimal.")
    return mark


def _usual_mark(distinct: Distinct, doubtful: list[str]) -> str | None:
    """The mark of the other columns, or else the point that programs write, if nothing speaks against it."""
    marks = distinct.sheet.decimal_marks
    if marks == {","} or any("," in cell for cell in doubtful):
        return next(iter(marks)) if len(marks) == 1 else None
    # No program writes both 950 and 1.500 for decimals: it pads all numbers or none.
    hundreds = any(re.fullmatch(r"-?\d{3}", tidy(cell)) for cell in distinct.cells)
    if marks == {"."}:
        return None if hundreds and any(cell.endswith("0") for cell in doubtful) else "."
    return None if marks or hundreds or distinct.sheet.separator == ";" else "."
