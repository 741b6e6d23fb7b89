"""What a table's own values say about how to split it. Each check reads the cells and may change the design."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, count_rows
from samplewise.core.rows import Rows
from samplewise.core.words import counted, nearest
from samplewise.sources import columns
from samplewise.sources.checks.cells import FEWEST_ROWS, Cells
from samplewise.sources.checks.copies import keep_copies_together
from samplewise.sources.checks.design import Design
from samplewise.sources.checks.drift import split_by_date
from samplewise.sources.checks.leaks import name_leaks
from samplewise.sources.checks.oversampling import name_oversampling
from samplewise.sources.checks.picked import train_on_picked_rows
from samplewise.sources.checks.row_numbers import leave_out_row_numbers
from samplewise.sources.checks.units import group_by_identifier

CHECKS: list[Callable[[Cells, Design], None]] = [
    train_on_picked_rows,
    leave_out_row_numbers,
    split_by_date,
    group_by_identifier,
    keep_copies_together,
    name_oversampling,
    name_leaks,
]
"""In this order: each sees what the earlier ones decided."""


@np.errstate(all="ignore")  # cells may be infinite, huge or all alike
def checked_design(
    rows: Rows, test: Rows | None, groups: Any, time: Any, keep: Sequence[Any], target: str, test_rows: int
) -> Design:
    """`groups`, `time` and `keep` are as the user gave them to `Table`."""
    given, y = count_rows(rows.X), rows.y if test is None else np.concatenate([rows.y, test.y])
    independent = [name for name, value in (("groups", groups), ("time", time)) if _is_none(value, name)]
    design = Design(None, None, np.zeros(len(y), bool), test_rows, target, pd.Series(keep).tolist(), independent)
    if not isinstance(time, str | None):
        design.time = np.append(columns.time_ranks(time, given, rows.index)[0], np.full(len(y) - len(rows), given))
    if not isinstance(groups, str | None):
        kept = rows.index
        if test and count_rows(groups) == given + count_rows(test.X):
            kept, given = np.append(kept, given + test.index), count_rows(groups)
        design.groups = np.append(columns.group_numbers(groups, given, kept), np.arange(len(kept), len(y)))
    if len(rows) >= FEWEST_ROWS and (cells := Cells.of(rows, test, y)):
        if unknown := [name for name in design.keep if name not in (*cells.names, target, "y")]:
            hint = nearest(str(unknown[0]), [*map(str, cells.names)])
            raise ValueError(f"X has no column {unknown[0]!r} to keep. {hint}")
        for check in CHECKS:
            check(cells, design)
    if test and design.groups is not None:
        _drop_known_groups(design, np.isin(design.groups[len(rows) :], design.groups[: len(rows)]))
    return design


def _is_none(value: Any, name: str) -> bool:
    if isinstance(value, str) and value.casefold() != "none":
        raise ValueError(f'{name} must hold one value per row, such as X[{value!r}], or be "none".')
    return isinstance(value, str)


def _drop_known_groups(design: Design, known: Array) -> None:
    design.dropped[-len(known) :] |= known
    if design.dropped[-len(known) :].all():
        raise ValueError("The test rows are all from groups that are trained on. Test on other groups, or name none.")
    if count := int(known.sum()):
        text = f"Left out {counted(count, 'test row')} from groups that are trained on."
        design.say("known-groups", text, rows=count)
