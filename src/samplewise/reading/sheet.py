"""A file's table before its cells are interpreted, whatever the format."""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints
from samplewise.core.words import nearest
from samplewise.reading.cells import NO_NUMBER, fold, quoted, tidy
from samplewise.reading.numerals import marks_in
from samplewise.reading.options import ReadOptions

_POSITION = re.compile(r"(?:col(?:umn)?[ _]?)?(\d+|-1|first|last)")


@dataclass(eq=False)
class Sheet:
    """`cells` holds numbers, times or text, under the file's column names and line numbers."""

    path: str
    cells: pd.DataFrame
    options: ReadOptions
    unit: str = "row"
    """What the numbers in the index count: "line", "row" or "record"."""
    notes: list[str] = field(default_factory=list)
    hint: str = ""
    """What to say when a column is not found, in place of the nearest names."""
    separator: str = ""
    marks: frozenset[str] = frozenset()
    """The decimal marks of the columns that were read straight to numbers."""
    short: Sequence[int] = ()
    """The lines that have too few fields."""

    def __post_init__(self) -> None:
        # A text file puts a second reading here, in which no cell is made a number.
        self.original: Callable[[], pd.DataFrame] = partial(pd.DataFrame, self.cells)

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    @cached_property
    def decimal_marks(self) -> frozenset[str]:
        """The decimal marks that the first rows prove, in any column."""
        head = self.cells.head(1000).select_dtypes(exclude="number")
        return self.marks.union(marks_in(pd.unique(head.to_numpy(dtype=object).ravel())))

    @cached_property
    def text(self) -> set[str]:
        """The columns given to --text."""
        return {self.find(name, "--text") for name in self.options.text}

    def find(self, name: str, flag: str) -> str:
        """The column that a user means."""
        if self.options.no_header and (position := _POSITION.fullmatch(fold(name))):
            number = {"first": 1, "last": len(self.names), "-1": len(self.names)}.get(position[1], position[1])
            name = f"column {number}" if f"column {number}" in self.cells else name
        matches = [known for known in self.names if known == tidy(name)]
        matches = matches or [known for known in self.names if fold(known) == fold(name)]
        if len(matches) == 1:
            return matches[0]
        matches = matches or [known for known in self.names if fold(known).startswith(f"{fold(name)} (column")]
        if matches:
            choices = " or ".join(map(repr, matches))
            raise ValueError(f"{self.path} has several columns named {name!r}. Give {flag} {choices}.")
        raise ValueError(f"{self.path} has no column {name!r} for {flag}. {self.hint or nearest(name, self.names)}")

    def column(self, name: str, missing: Collection[str] = NO_NUMBER) -> "Column":
        missing = {*missing, *map(fold, self.options.missing)} - {*map(fold, self.options.not_missing)}
        codes, found = pd.factorize(self.cells[name])
        cells = [tidy(cell) if isinstance(cell, str) else cell for cell in found.tolist()]
        kept = np.array([not (isinstance(cell, str) and cell.casefold() in missing) for cell in cells], bool)
        positions = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        return Column(self, name, [cells[i] for i in np.flatnonzero(kept)], positions[codes])

    def note(self, name: str, sentence: str) -> None:
        self.notes.append(f"In column {name!r}, {sentence}")

    def refuse(self, name: str, line: Any, problem: str) -> NoReturn:
        """Stop at one cell. `problem` continues the sentence that names the place and the value."""
        cell = self.cells.at[line, name]
        value = "no value" if pd.isna(cell) or not tidy(cell) else quoted(cell)
        raise ValueError(f"{self.path}, {self.unit} {line}: column {name!r} has {value}, {problem}")

    def require(self, name: str, holds: pd.Series, problem: str) -> None:
        if not holds.all():
            self.refuse(name, holds.idxmin(), problem)


@dataclass(frozen=True, eq=False)
class Column:
    """The distinct `cells`, so that each is read once. `codes` has each row's place in them, or -1 if missing."""

    sheet: Sheet
    name: str
    cells: list[Any]
    codes: Ints

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]

    def cleaned(self, change: Callable[[str], str]) -> Self:
        """Messages still quote a cell as it was."""
        return replace(self, cells=[change(cell) if isinstance(cell, str) else cell for cell in self.cells])

    def mostly(self, holds: Array) -> bool:
        """Whether most rows pass, or most of many distinct cells do (as beside a frequent "<0.1")."""
        return bool(2 * self.counts[holds].sum() > self.counts.sum() or holds.sum() > max(10, 0.8 * len(holds)))

    def spread(self, values: Any, dtype: Any = None) -> pd.Series:
        """One value per row, from one per distinct cell."""
        rows = pd.array(values, dtype).take(self.codes, allow_fill=True)
        return pd.Series(rows, self.sheet.cells.index, dtype, self.name)

    def note(self, sentence: str) -> None:
        self.sheet.note(self.name, sentence)

    def refuse(self, position: Any, problem: str) -> NoReturn:
        self.sheet.refuse(self.name, self.sheet.cells.index[np.argmax(self.codes == position)], problem)

    def misfit(self, position: Any, problem: str) -> NoReturn:
        """Stop at a cell that does not fit its column, and give the ways past it."""
        spelling, name = shlex.quote(tidy(self.cells[position])[:60]), shlex.quote(self.name)
        ways = f"Correct it, or give --missing={spelling} if it means missing, or --text {name} for categories."
        self.refuse(position, f"{problem} {ways}")
