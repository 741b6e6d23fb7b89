"""A file's table before its cells are interpreted, whatever the format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

import pandas as pd

from samplewise.core.words import nearest
from samplewise.reading.cells import fold, quoted, tidy
from samplewise.reading.numerals import marks_in
from samplewise.reading.options import ReadOptions

_POSITION = re.compile(r"(?:col(?:umn)?[ _]?)?(\d+|-1|first|last)")


@dataclass(eq=False)
class Sheet:
    """`cells` holds numbers, times or text, under the file's column names and line numbers.

    Attributes:
        unit: What the numbers in the index count: "line", "row" or "record".
        separator: Of a text file.
        marks: Decimal marks of the columns that were read straight to numbers.
        short: The lines of a text file that have too few fields.
        notes: Sentences about this file. Each step of reading adds its own.
        categories: Whether --text is a way out of a column that cannot be read.
        hint: What to say when a column is not found, in place of the nearest names.
        dates: The columns that were found to hold dates, and became days.
    """

    path: str
    cells: pd.DataFrame
    options: ReadOptions
    unit: str = "row"
    separator: str = ""
    marks: frozenset[str] = frozenset()
    short: Sequence[int] = ()
    notes: list[str] = field(default_factory=list)
    categories: bool = False
    hint: str = ""
    dates: set[str] = field(default_factory=set)
    durations: set[str] = field(default_factory=set)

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

    def refuse(self, name: str, line: Any, problem: str) -> NoReturn:
        """Stop at one cell. `problem` continues the sentence that names the place and the value."""
        cell = self.cells.at[line, name]
        value = "no value" if pd.isna(cell) or not tidy(cell) else quoted(cell)
        raise ValueError(f"{self.path}, {self.unit} {line}: column {name!r} has {value}, {problem}")

    def require(self, name: str, holds: pd.Series, problem: str) -> None:
        if not holds.all():
            self.refuse(name, holds.idxmin(), problem)
