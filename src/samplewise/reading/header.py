"""Finds the row of column names among the first rows of a file."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile, zip_longest
from statistics import median_high
from typing import Any, NamedTuple, TypeAlias

from samplewise.core.words import counted
from samplewise.reading.cells import NO_NUMBER, is_blank, quoted, tidy
from samplewise.reading.numerals import is_bare_number, numeral
from samplewise.reading.options import ReadOptions

HEAD_ROWS = 200
_JUDGED = 50
"""The columns, and the rows of numbers, that suffice to tell names from values."""
_MOST_HEADER_ROWS = 4
_FIGURES = re.compile(r"\W*\d[\W\d]*")
Rows: TypeAlias = dict[int, list[str]]
"""The rows that are not empty, by their position."""
Wanted: TypeAlias = Callable[[str], bool]
"""Whether a name is that of a column which the table must have."""


class Header(NamedTuple):
    """`row` and `body` count from 0. `named` is False if the row was chosen by its shape alone."""

    row: int
    body: int
    named: bool
    cells: list[str]
    notes: list[str]
    values: bool = False
    """Whether the row looks like those below it, as in a table with no header."""

    def checked_hint(self, path: str) -> str:
        """Stops if a value was about to be taken for a wanted name. Otherwise, a hint for when a name is not found."""
        hint = (
            f"It seems to have no header: its first row, from {quoted(next(filter(None, self.cells)))}, holds values. "
            f"If so, give --no-header, and name columns by their position, from 1 to {len(self.cells)}."
        )
        if self.values and self.named:
            raise ValueError(f"{path} cannot be read as it is. {hint}")
        return hint if self.values else ""


def find_header(head: Sequence[Sequence[Any]], wanted: Wanted, options: ReadOptions) -> Header | None:
    """The first row that names a wanted column, or else that looks most like names. None if all rows are empty."""
    rows = {i: cells for i, row in enumerate(head) if not all(map(is_blank, cells := list(map(tidy, row))))}
    filled = {i: list(filter(None, cells)) for i, cells in rows.items()}
    if not rows:
        return None
    counts = Counter(map(len, filled.values()))
    usual = max(counts, key=lambda width: (counts[width] * width, width))
    if options.no_header:
        row = next(i for i, cells in filled.items() if len(cells) > 1 or usual == 1 or is_bare_number(cells[0]))
        fields = median_high(len(cells) for i, cells in rows.items() if i >= row)
        width = max((j for cells in rows.values() for j, cell in enumerate(cells[:fields], 1) if cell), default=fields)
        return Header(row, row, False, [f"column {j}" for j in range(1, width + 1)], _skipped(filled, row))
    # A first column of row names often has no name of its own.
    full = [i for i, cells in filled.items() if len(cells) + (not rows[i][0]) >= usual]
    naming = [
        i
        for i, cells in filled.items()
        if not (usual > 2 and i > full[0] and any(map(is_bare_number, cells))) and any(map(wanted, cells))
    ]
    row = next((i for i in naming if i in full), naming[0]) if naming else _most_like_names(rows, full[0], usual)
    cells, notes, body = rows[row], _skipped(filled, row), row + 1
    for i in _describing(rows, row):
        cells, body = [own or below for own, below in zip_longest(cells, rows[i], fillvalue="")], i + 1
        notes.append(f"Skipped the units or remarks below the header, from {quoted(filled[i][0])}.")
    valued = _holds_values(cells[:_JUDGED], _columns([rows[i] for i in rows if i >= body and rows[i] != cells]), wanted)
    return Header(row, body, bool(naming), cells, notes, valued)


def _most_like_names(rows: Rows, first_full: int, usual: int) -> int:
    """Of the rows just above the values, the first with a different word for each column, best after a blank line."""

    def likeness(i: int) -> tuple[bool, bool, int]:
        words = {cell for cell in rows[i] if cell and not _FIGURES.fullmatch(cell)}
        return len(words) + (not rows[i][0]) >= usual, i > first_full and i - 1 not in rows, -i

    with_gaps = [i for i in [first_full - 1] if 2 * sum(map(bool, rows.get(i, ()))) > usual]
    return max([*with_gaps, first_full, *_describing(rows, first_full)], key=likeness)


def _describing(rows: Rows, header: int) -> list[int]:
    """The rows below a header that speak of the columns, as units or a survey's options do, and hold no values."""

    def describes(i: int) -> bool:
        columns = zip(rows[i], _columns([rows[k] for k in rows if k > i]), strict=False)
        # The name of a tick box is also its only value, so it tells nothing.
        cells = [(cell, column) for cell, column in columns if cell.casefold() not in NO_NUMBER and {cell} != {*column}]
        if any(numeral(cell) or _FIGURES.fullmatch(cell) for cell, _ in cells):
            return False
        if sum(bool(_numbers(column)) for _, column in cells) >= min(2, len(cells)) > 0:
            return True
        fits = [_fits(cell, column) for cell, column in cells]
        fills_gaps = any(cell and not name for name, cell in zip(rows[header][1:], rows[i][1:], strict=False))
        return True not in fits and fits.count(False) + fills_gaps >= 2

    return list(takewhile(describes, [i for i in rows if i > header][: _MOST_HEADER_ROWS - 1]))


def _skipped(filled: Rows, row: int) -> list[str]:
    above = [cells for i, cells in filled.items() if i < row]
    return [f"Skipped {counted(len(above), 'line')} above the table, from {quoted(above[0][0])}."] if above else []


def _holds_values(cells: list[str], columns: list[list[str]], wanted: Wanted) -> bool:
    """Whether a row is like those below. Against a row that has the wanted name, no cell may speak for a header."""
    fits = [_fits(cell, column) for cell, column in zip(cells, columns, strict=False)]
    # Columns may be numbered, or named for years.
    last = int(cells[-1]) if cells[-1].isdecimal() and len(cells[-1]) <= 4 else -1
    if last >= len(cells) - 1 and cells[-3:] == [str(last - j) for j in (2, 1, 0)][-len(cells) :]:
        return False
    if named := [fit for cell, fit in zip(cells, fits, strict=False) if wanted(cell)]:
        return all(named) and False not in fits
    return fits.count(True) > fits.count(False) or (True in fits and all(map(numeral, cells)))


def _columns(rows: list[list[str]]) -> list[list[str]]:
    columns = zip_longest(*(row[:_JUDGED] for row in rows), fillvalue="")
    return [[cell for cell in column if cell.casefold() not in NO_NUMBER] for column in columns]


def _numbers(column: list[str]) -> list[float]:
    """Empty unless most cells are numbers."""
    numbers = [float(found.read(".")) for cell in column[:_JUDGED] if (found := numeral(cell))]
    return numbers if 2 * len(numbers) > len(column[:_JUDGED]) else []


def _fits(cell: str, column: list[str]) -> bool | None:
    """Whether a cell could be one of the column's values. None where that cannot be told, as among names."""
    if cell.casefold() in NO_NUMBER or not column:
        return None
    if cell in column:
        return True
    if not (numbers := _numbers(column)):
        return False if 2 * len(set(column)) <= len(column) else None
    low, high = min(numbers), max(numbers)
    return (own := numeral(cell)) is not None and 2 * low - high <= float(own.read(".")) <= 2 * high - low
