"""Plain sentences on anything about a run that a reader should distrust."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.core.words import Note, counted, listed
from samplewise.measure.run import Run
from samplewise.measure.totals import Totals

_LONGEST_MESSAGE = 240


def at_sizes(sizes: Ints) -> str:
    if len(sizes) > 6:
        return f"at {len(sizes):,} sizes from {sizes[0]:,} to {sizes[-1]:,}"
    return f"at size{'s' * (len(sizes) > 1)} {listed(f'{size:,}' for size in sizes)}"


def shortened(message: str) -> str:
    line = " ".join(message.split()).rstrip(".:")
    return line if len(line) <= _LONGEST_MESSAGE else line[: _LONGEST_MESSAGE - 1] + "…"


def draw_notes(run: Run, totals: Totals) -> Iterator[Note]:
    sizes = run.request.sizes
    swapped = np.vstack([tally.swapped for tally in totals.tallies]).any(axis=0)
    if swapped.any():
        yield Note(
            "swapped-class",
            f"Some subsets {at_sizes(sizes[swapped])} would have lacked a class, so one row of it was swapped in.",
        )
    used = np.vstack([tally.cuts for tally in totals.tallies]).mean(axis=0)
    if (off := np.abs(used / sizes - 1) > 0.25).any():
        yield Note(
            "whole-groups",
            f"Subsets grow by whole groups, so {at_sizes(sizes[off])} they hold on average "
            f"{listed(f'{rows:,.0f}' for rows in used[off])} rows.",
        )
    if run.source.most_repeats == 1:
        yield Note(
            "one-repeat",
            "The test period has one distinct time, so there is one repeat and no interval. Use a finer time column.",
        )
    elif totals.repeats == 1:
        yield Note(
            "one-repeat",
            "With one repeat, the luck of the training set is unknown: there is no split and no full interval.",
        )


def fit_notes(totals: Totals, estimator: int, failures: Array, sizes: Ints) -> Iterator[Note]:
    if failures.any():
        yield Note(
            "failed-fits",
            f"{counted(int(failures.sum()), 'fit')} failed {at_sizes(sizes[failures > 0])}, so the risk there is "
            f"NaN. The first error: {shortened(first_error(totals, estimator))}.",
        )
    if warned := next((tally.warnings[estimator] for tally in totals.tallies if tally.warnings[estimator]), None):
        yield Note("warned", f"The model warned in some fits: {shortened(warned[0])}.")


def curve_notes(columns: dict[str, Any], failures: Array, repeats: int, run: Run) -> Iterator[Note]:
    sizes, risks = columns["sizes"], columns["evidence"].repeat_risks
    if (broken := np.isnan(columns["risk"]) & (failures == 0)).any():
        yield Note(
            "not-finite",
            f"Some predictions or losses {at_sizes(sizes[broken])} were not finite, so the risk there is NaN.",
        )
    if len(risks) < repeats:
        yield Note(
            "undefined-repeats",
            f"Left out {repeats - len(risks)} of {repeats} repeats, whose test rows had one class or no weight.",
        )
    if columns["heavy_tail"].any():
        yield Note(
            "heavy-tails",
            f"Heavy tails {at_sizes(sizes[columns['heavy_tail']])}: a few repeats carry the mean, which may be "
            "far too low, and so may its interval. The median is steadier.",
        )
    if run.source.pool is None and len(risks) > 1 and (same := np.ptp(risks, axis=0) == 0).any():
        yield Note(
            "repeats-agree",
            f"All repeats agree {at_sizes(sizes[same])}, so the interval there misses any rare training set.",
        )


def first_error(totals: Totals, estimator: int) -> str:
    return next((tally.errors[estimator] for tally in totals.tallies if tally.errors[estimator]), "")
