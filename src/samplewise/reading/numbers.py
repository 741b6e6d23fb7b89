"""A column of numbers: which decimal mark it uses, and whether its units agree."""

import re
from collections.abc import Collection
from decimal import Decimal
from itertools import takewhile

import numpy as np

from samplewise.core.words import listed
from samplewise.reading.cells import tidy
from samplewise.reading.numerals import Numeral, marks_in, numeral
from samplewise.reading.sheet import Column

# Units that differ by a power of ten. A small m is left out, since beside 5k it may be metres.
POWERS = {"": 0, "k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
_BYTES = {"B": 0, "kB": 3, "KB": 3, "MB": 6, "GB": 9, "TB": 12}


def read_numbers(column: Column) -> tuple[list[Decimal], str] | None:
    """The value of each cell, and their unit. None unless all are numbers that can be put on one scale."""
    numerals = list(filter(None, takewhile(bool, map(numeral, column.cells))))
    units, money = {number.unit for number in numerals}, {number.money for number in numerals} - {""}
    powers = {unit: -2 * (unit == "%") for unit in units} if len(units) <= 1 else _powers(units)
    if len(numerals) < len(column.cells) or len(money) > 1 or powers is None:
        return None
    mark, unit = _decimal_mark(column, numerals), "".join(money) + ("".join(units) if len(units) == 1 else "")
    if len(units) > 1:
        column.note(f"read {listed(sorted(units - {''}))} as powers of 1,000.")
    values = [number.read(mark) for number in numerals]
    if any(powers.values()):
        values = [value.scaleb(powers[number.unit]) for value, number in zip(values, numerals, strict=True)]
    return values, unit


def plain_numbers(column: Column, units: Collection[str], problem: str) -> tuple[list[Decimal], str]:
    """The same, for a column that must hold numbers in one of `units`."""
    numbers = read_numbers(column)
    if numbers is None or numbers[1] not in units:
        written = [found and found.money + found.unit for found in map(numeral, column.cells)]
        odd = [unit not in units for unit in written]
        column.refuse(np.argmax(odd if any(odd) else [unit != written[0] for unit in written]), problem)
    return numbers


def _powers(units: set[str]) -> dict[str, int] | None:
    """Beside plain numbers alone, 2B is a label."""
    return next((scale for scale in (POWERS, _BYTES) if units <= scale.keys() and units - {"", "B"}), None)


def _decimal_mark(column: Column, numerals: list[Numeral]) -> str:
    """The mark for cells such as 1,234: by the flag, the column's other cells, or the other columns."""
    sheet, doubtful = column.sheet, [i for i, number in enumerate(numerals) if number.ambiguous]
    if sheet.options.decimal or not doubtful:
        return sheet.options.decimal or "."
    if len(own := set(marks_in(column.cells))) == 1:
        return own.pop()
    example, number = column.cells[doubtful[0]], numerals[doubtful[0]]
    if own or not (mark := _usual_mark(column, [column.cells[i] for i in doubtful])):
        ways = f"Give --decimal point for {number.read('.')}, or --decimal comma for {number.read(',')}."
        column.refuse(doubtful[0], f"which can be read in two ways. {ways}")
    if "," in example + mark or not sheet.decimal_marks:
        meaning = "the decimal mark" if mark in example else "a mark between thousands"
        column.note(f"took {example} to have {meaning}. If that is wrong, give --decimal.")
    return mark


def _usual_mark(column: Column, doubtful: list[str]) -> str | None:
    """The mark of the other columns, or else the point that programs write, if nothing speaks against it."""
    marks = column.sheet.decimal_marks
    if marks == {","} or any("," in cell for cell in doubtful):
        return next(iter(marks)) if len(marks) == 1 else None
    # No program writes both 950 and 1.500 for decimals: it pads all numbers or none.
    hundreds = any(re.fullmatch(r"-?\d{3}", tidy(cell)) for cell in column.cells)
    if marks == {"."}:
        return None if hundreds and any(cell.endswith("0") for cell in doubtful) else "."
    return None if marks or hundreds or column.sheet.separator == ";" else "."
