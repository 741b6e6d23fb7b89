"""Finds the row of column names among the first rows of a file."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median_high
from typing import Any, NamedTuple, NoReturn, TypeAlias

from samplewise.core.words import counted
from samplewise.reading.cells import NO_NUMBER, fold, quoted, tidy
from samplewise.reading.numerals import is_bare_number, numeral
from samplewise.reading.options import ReadOptions

HEAD_ROWS = 200
# The columns that suffice to tell names from values.
_JUDGED = 50
_FIGURES = re.compile(r"\W*\d[\W\d]*")
Row: TypeAlias = Sequence[Any]
Wanted: TypeAlias = Callable[[str], bool]
"""Whether a name is that of a column which the table must have."""


class Header(NamedTuple):
    """`row` and `body` count from 0. `named` is False if the row was chosen by its shape alone.

    `values` says that the row looks like those below it, as in a table with no header.
    """

    row: int
    body: int
    named: bool
    cells: list[str]
    notes: list[str]
    values: bool = False


def find_header(head: Sequence[Row], wanted: Wanted, options: ReadOptions) -> Header | None:
    """The first row that names a wanted column, best one as wide as the table. None if all are empty."""
    filled = {i: cells for i, row in enumerate(head) if (cells := [cell for cell in map(tidy, row) if cell])}
    if not filled:
        return None
    counts = Counter(map(len, filled.values()))
    usual = max(counts, key=lambda width: (counts[width] * width, width))
    if options.no_header:
        row = next(i for i, cells in filled.items() if len(cells) > 1 or usual == 1 or is_bare_number(cells[0]))
        fields = median_high(len(head[i]) for i in filled if i >= row)
        width = max((j for i in filled for j, cell in enumerate(head[i][:fields], 1) if tidy(cell)), default=fields)
        return Header(row, row, False, [f"column {j}" for j in range(1, width + 1)], _skipped(filled, row, "table"))
    # A first column of row names often has no name of its own.
    full = [i for i, cells in filled.items() if len(cells) + (not tidy(head[i][0])) >= usual]
    naming = [
        i
        for i, cells in filled.items()
        if not (usual > 2 and i > full[0] and any(map(is_bare_number, cells))) and any(map(wanted, cells))
    ]
    row = next((i for i in naming if i in full), (naming or full)[0])
    notes, below, body = _skipped(filled, row, "header"), [i for i in filled if i > row], row + 1
    if below and _holds_units(head[below[0]], [head[i] for i in below[1:20]]):
        body = below[0] + 1
        notes.append(f"Skipped the units below the header, from {quoted(next(filter(tidy, head[below[0]])))}.")
    cells = [tidy(cell) for cell in head[row]]
    others = [other for i in filled if i >= body and (other := list(map(tidy, head[i][:_JUDGED]))) != cells[:_JUDGED]]
    return Header(row, body, bool(naming), cells, notes, _holds_values(cells[:_JUDGED], others, wanted))


def refuse_empty(path: str) -> NoReturn:
    raise ValueError(f"{path} is empty. It needs a row of column names, then the data.")


def refuse_values(path: str, header: Header) -> str:
    """Stops if a value was about to be taken for a column's name. Otherwise, a hint for when a name is not found."""
    hint = (
        f"It seems to have no header: its first row, from {quoted(next(filter(None, header.cells)))}, holds values. "
        f"If so, give --no-header, and name columns by their position, from 1 to {len(header.cells)}."
    )
    if header.values and header.named:
        raise ValueError(f"{path} cannot be read as it is. {hint}")
    return hint if header.values else ""


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has no number, ratio or date, and has words above columns of numbers."""
    if any(numeral(cell) or _FIGURES.fullmatch(tidy(cell)) for cell in row):
        return False
    words = [j for j, cell in enumerate(row) if fold(cell) not in NO_NUMBER]
    above_numbers = [
        j for j in words if 2 * sum(is_bare_number(other[j]) for other in below if j < len(other)) > len(below)
    ]
    return len(above_numbers) >= 2 or len(above_numbers) == len(words) == 1


def _skipped(filled: dict[int, list[str]], row: int, what: str) -> list[str]:
    above = [cells for i, cells in filled.items() if i < row]
    return [f"Skipped {counted(len(above), 'line')} above the {what}, from {quoted(above[0][0])}."] if above else []


def _holds_values(cells: list[str], below: list[list[str]], wanted: Wanted) -> bool:
    """Whether a row is like those below. Against a row that has the wanted name, no cell may speak for a header."""
    fits = [_fits(cell, [row[j] for row in below if j < len(row)]) for j, cell in enumerate(cells)]
    if cells[-3:] == [str(j) for j in range(len(cells))][-3:] or cells == [str(j + 1) for j in range(len(cells))]:
        return False
    if named := [fit for cell, fit in zip(cells, fits, strict=True) if wanted(cell)]:
        return all(named) and False not in fits
    return fits.count(True) > fits.count(False) or (True in fits and all(map(numeral, cells)))


def _fits(cell: str, column: list[str]) -> bool | None:
    """Whether a cell could be one of the column's values. None where that cannot be told, as among names."""
    column = [other for other in column if other.casefold() not in NO_NUMBER]
    if cell.casefold() in NO_NUMBER or not column:
        return None
    if cell in column:
        return True
    numbers = [float(found.read(".")) for other in column[:_JUDGED] if (found := numeral(other))]
    if 2 * len(numbers) <= len(column[:_JUDGED]):
        return False if 2 * len(set(column)) <= len(column) else None
    low, high = min(numbers), max(numbers)
    return (own := numeral(cell)) is not None and 2 * low - high <= float(own.read(".")) <= 2 * high - low
