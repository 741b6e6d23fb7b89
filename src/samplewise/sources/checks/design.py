"""How a table is split, and which of its columns are used: first as the user gave it, then as the checks leave it."""

import shlex
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.core.findings import Finding, Severity
from samplewise.core.setup import Setup
from samplewise.sources.checks.cells import FEWEST_ROWS, Cells
from samplewise.sources.rolling import first_tested


@dataclass(eq=False)
class Design:
    """Arrays have an entry for each row of the `Cells`.

    Attributes:
        series: Units that go on through time, and so are no groups.
        picked: Which of the table's own rows are not to be tested on.
        left_out: The name of each column that no model is to use, by its position.
        independent, automatic: As in `Setup`.
    """

    groups: Ints | None
    time: Array | None
    dropped: Array
    test_rows: int
    target: str
    keep: list[Any]
    independent: list[str]
    series: Ints | None = None
    picked: Array | None = None
    copies: int = 0
    automatic: dict[str, Any] = field(default_factory=dict)
    left_out: dict[int, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def setup(self) -> Setup:
        facts: dict[str, Any] = vars(self) | {"left_out": list(self.left_out.values())}
        shown = ("automatic", "independent", "keep", "left_out", "copies")
        return Setup(**{name: facts[name] for name in shown if facts[name]})

    def say(self, kind: str, text: str, severity: Severity = "info", *columns: Any, **values: Any) -> None:
        self.findings.append(Finding(kind, text, severity, columns, values))

    def leave_out(self, cells: Cells, j: int) -> bool:
        """Unless no other column would be left."""
        others = (k for k in np.flatnonzero(cells.distinct > 1) if k != j and k not in self.left_out)
        if possible := cells.has_columns and any(cells.kinds[k] != "identifier" for k in others):
            self.left_out[j] = cells.names[j]
        return possible

    def can_split(self, cells: Cells, groups: Ints | None, time: Array | None) -> bool:
        """Whether a split by these leaves enough to train and test on. A choice of ours must never end in an error."""
        if cells.trained < len(cells.y):
            return groups is None or np.isin(groups[cells.trained :], groups[: cells.trained]).mean() < 0.5
        if time is None:
            return True
        dated = np.flatnonzero(np.isfinite(time))
        ranks = np.unique(time[dated], return_inverse=True)[1]
        if not ranks.any() or len(dated) < max(len(time) / 2, 2 * FEWEST_ROWS):
            return False
        later = ranks >= first_tested(ranks, self.test_rows * len(dated) // len(time))
        pool = dated[~later if groups is None else ~later & ~np.isin(groups[dated], groups[dated[later]])]
        if self.time is not None:
            return bool(len(pool) >= np.sum(~later) / 2)
        varied = all(np.ptp(cells.levels[part]) for part in (pool, dated[later]) if len(part))
        return bool(varied and np.ptp(ranks[later]) and len(pool) >= max(np.sum(~later) / 2, FEWEST_ROWS))


def way_back(argument: str, value: Any = "none") -> str:
    """A flag of the command, and the argument of `Table` that does the same."""
    python = f"[{value!r}]" if argument == "keep" else '"none"'
    return f"--{argument.removesuffix('s')} {shlex.quote(str(value))} (in Python, {argument}={python})"
