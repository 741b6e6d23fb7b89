"""The distinct cells of a column, and the way back from them to its rows."""

import shlex
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints
from samplewise.reading.cells import fold, tidy
from samplewise.reading.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Distinct:
    """`cells` are in order of first appearance. `codes` has each row's position in them, or -1 if missing."""

    sheet: Sheet
    name: str
    cells: list[Any]
    codes: Ints

    @classmethod
    def of(cls, sheet: Sheet, name: str, missing: frozenset[str]) -> "Distinct":
        missing = missing | {fold(spelling) for spelling in sheet.options.missing}
        codes, found = pd.factorize(sheet.cells[name])
        cells = [tidy(cell) if isinstance(cell, str) else cell for cell in found.tolist()]
        kept = np.array([not (isinstance(cell, str) and cell.casefold() in missing) for cell in cells], bool)
        positions = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        return cls(sheet, name, [cells[i] for i in np.flatnonzero(kept)], positions[codes])

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]

    def mostly(self, holds: Array) -> bool:
        """Whether most rows pass, or most of many distinct cells do (as beside a frequent "<0.1")."""
        counts = self.counts
        return bool(2 * counts[holds].sum() > counts.sum() or holds.sum() > max(10, 0.8 * len(holds)))

    def spread(self, values: Any, dtype: Any) -> pd.Series:
        """One value per row, from one per distinct cell."""
        rows = pd.array(values, dtype).take(self.codes, allow_fill=True)
        return pd.Series(rows, self.sheet.cells.index, dtype, self.name)

    def refuse(self, position: Any, problem: str) -> NoReturn:
        self.sheet.refuse(self.name, self.sheet.cells.index[np.argmax(self.codes == position)], problem)

    def note(self, sentence: str) -> None:
        self.sheet.notes.append(f"In column {self.name!r}, {sentence}")

    def misfit(self, position: Any, problem: str) -> NoReturn:
        """Stop at a cell that does not fit its column, and give the ways past it."""
        spelling = shlex.quote(tidy(self.cells[position])[:60])
        text = f"; for a column of categories give --text {shlex.quote(self.name)}" if self.sheet.categories else ""
        self.refuse(position, f"{problem} Correct it, or give --missing={spelling} if it means missing{text}.")
