"""Finds the row of column names among the first rows of a file."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from samplewise.core.words import counted
from samplewise.reading.cells import NO_NUMBER, fold, quoted, tidy
from samplewise.reading.numerals import is_bare_number, numeral

HEAD_ROWS = 200
_FIGURES = re.compile(r"\W*\d[\W\d]*")
Row: TypeAlias = Sequence[Any]
Wanted: TypeAlias = Callable[[str], bool]
"""Whether a name is that of a column which the table must have."""


class Header(NamedTuple):
    """`row` and `body` count from 0. `named` is False if the row was chosen by its shape alone."""

    row: int
    body: int
    named: bool
    cells: list[str]
    notes: list[str]


def find_header(head: Sequence[Row], wanted: Wanted) -> Header | None:
    """The first row that names a wanted column, best one as wide as the table. None if all are empty."""
    filled = {i: cells for i, row in enumerate(head) if (cells := [cell for cell in map(tidy, row) if cell])}
    if not filled:
        return None
    counts = Counter(map(len, filled.values()))
    usual = max(counts, key=lambda width: (counts[width] * width, width))
    # A first column of row names often has no name of its own.
    full = [i for i, cells in filled.items() if len(cells) + (not tidy(head[i][0])) >= usual]
    naming = [
        i
        for i, cells in filled.items()
        if any(map(wanted, cells)) and not (usual > 2 and i > full[0] and any(map(is_bare_number, cells)))
    ]
    row = next((i for i in naming if i in full), (naming or full)[0])
    notes = []
    if above := [i for i in filled if i < row]:
        first = next(filter(tidy, head[above[0]]))
        notes.append(f"Skipped {counted(len(above), 'line')} above the header, from {quoted(first)}.")
    below = [i for i in filled if i > row]
    body = row + 1
    if below and _holds_units(head[below[0]], [head[i] for i in below[1:20]]):
        body = below[0] + 1
        notes.append(f"Skipped the units below the header, from {quoted(next(filter(tidy, head[below[0]])))}.")
    return Header(row, body, bool(naming), [tidy(cell) for cell in head[row]], notes)


def unique_names(cells: Sequence[str]) -> list[str]:
    """A column with no name, or with a name that another has too, is told apart by its position."""
    counts = Counter(cells)
    return [
        name if name and counts[name] == 1 else f"{name} (column {position})".strip()
        for position, name in enumerate(cells, 1)
    ]


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has no number, ratio or date, and has words above columns of numbers."""
    if any(numeral(cell) or _FIGURES.fullmatch(tidy(cell)) for cell in row):
        return False
    words = [j for j, cell in enumerate(row) if fold(cell) not in NO_NUMBER]
    above_numbers = [
        j for j in words if 2 * sum(is_bare_number(other[j]) for other in below if j < len(other)) > len(below)
    ]
    return len(above_numbers) >= 2 or len(above_numbers) == len(words) == 1
