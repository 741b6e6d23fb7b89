"""Plain sentences on anything about a run that a reader should distrust."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints, count_rows
from samplewise.core.losses import Loss
from samplewise.core.losses.scorers import ScorerLoss
from samplewise.core.words import counted, listed
from samplewise.measure.defaults import SCORED_ROWS
from samplewise.measure.run import Run
from samplewise.measure.totals import Totals
from samplewise.sources.checks import column_notes
from samplewise.sources.duplicates import duplicate_notes
from samplewise.sources.table import Table

_FEW_GROUPS = 20
_LONGEST_MESSAGE = 240


def at_sizes(sizes: Ints) -> str:
    if len(sizes) > 6:
        return f"at {len(sizes):,} sizes from {sizes[0]:,} to {sizes[-1]:,}"
    return f"at size{'s' * (len(sizes) > 1)} {listed(f'{size:,}' for size in sizes)}"


def shortened(message: str) -> str:
    line = " ".join(message.split()).rstrip(".:")
    return line if len(line) <= _LONGEST_MESSAGE else line[: _LONGEST_MESSAGE - 1] + "…"


def source_notes(run: Run) -> Iterator[str]:
    table, task = run.source, run.request.task
    if not isinstance(table, Table):
        return
    y = table.rows.y
    if table.dropped:
        yield f"Dropped {counted(table.dropped, 'row')} with a missing target."
    if task.classes is None and np.ptp(y.astype(float)) == 0:
        yield f"The target is constant: it is {y[0]:g} in every row."
    elif task.classes is None and y.dtype.kind in "iub":
        yield (
            "The target holds integers. The task is regression because the model is a regressor, so predictions "
            "are not rounded; loss='zero-one' would score them as classes."
        )
    yield from duplicate_notes(table.rows, table.hashes, table.test, table.groups)
    yield from column_notes(table.rows.features() if len(y) < count_rows(table.rows.X) else table.rows.X, y)
    if table.groups is not None and table.time is None and (groups := table.groups.max() + 1) < _FEW_GROUPS:
        yield f"With only {groups} groups, the interval is itself uncertain."
    if table.stratify:
        yield "Subsets are stratified, which gives a kinder curve than rows that arrive at random."


def loss_notes(run: Run, loss: Loss) -> Iterator[str]:
    if not isinstance(loss, ScorerLoss):
        return
    if loss.note:
        yield loss.note
    tested = run.source.describe().get("test_rows", 0)
    if run.source.repeats_per_draw == 1:
        yield (
            f"The score is a mean over {counted(run.request.repeats, 'block')} of about "
            f"{tested // run.request.repeats:,} rows, which can be far from the score of the whole test period."
        )
    elif 0 < tested < SCORED_ROWS:
        yield f"The score is computed on {tested} test rows at a time, which can bias it."


def draw_notes(run: Run, totals: Totals) -> Iterator[str]:
    sizes = run.request.sizes
    swapped = np.vstack([tally.swapped for tally in totals.tallies]).any(axis=0)
    if swapped.any():
        yield (f"Some subsets {at_sizes(sizes[swapped])} would have lacked a class, so one row of it was swapped in.")
    used = np.vstack([tally.cuts for tally in totals.tallies]).mean(axis=0)
    if (off := np.abs(used / sizes - 1) > 0.25).any():
        yield (
            f"Subsets grow by whole groups, so {at_sizes(sizes[off])} they hold on average "
            f"{listed(f'{rows:,.0f}' for rows in used[off])} rows."
        )
    if isinstance(run.source, Table) and run.source.most_repeats == 1:
        yield "The test period has one distinct time, so there is one repeat and no interval. Use a finer time column."
    elif totals.repeats == 1:
        yield "With one repeat, the luck of the training set is unknown: there is no split and no full interval."


def fit_notes(totals: Totals, estimator: int, failures: Array, sizes: Ints) -> Iterator[str]:
    if failures.any():
        yield (
            f"{counted(int(failures.sum()), 'fit')} failed {at_sizes(sizes[failures > 0])}, so the risk there is "
            f"NaN. The first error: {shortened(first_error(totals, estimator))}."
        )
    if warned := next((tally.warnings[estimator] for tally in totals.tallies if tally.warnings[estimator]), None):
        yield f"The model warned in some fits: {shortened(warned[0])}."


def curve_notes(columns: dict[str, Any], failures: Array, repeats: int, run: Run) -> Iterator[str]:
    sizes, risks = columns["sizes"], columns["evidence"].repeat_risks
    if (broken := np.isnan(columns["risk"]) & (failures == 0)).any():
        yield f"Some predictions or losses {at_sizes(sizes[broken])} were not finite, so the risk there is NaN."
    if len(risks) < repeats:
        yield f"Left out {repeats - len(risks)} of {repeats} repeats, whose test rows had one class or no weight."
    if columns["heavy_tail"].any():
        yield (
            f"Heavy tails {at_sizes(sizes[columns['heavy_tail']])}: a few repeats carry the mean, which may be "
            "far too low, and so may its interval. The median is steadier."
        )
    if run.source.pool is None and len(risks) > 1 and (same := np.ptp(risks, axis=0) == 0).any():
        yield f"All repeats agree {at_sizes(sizes[same])}, so the interval there misses any rare training set."


def first_error(totals: Totals, estimator: int) -> str:
    return next((tally.errors[estimator] for tally in totals.tallies if tally.errors[estimator]), "")
