"""What a job may spend, and how a run is cut to fit."""

import math
import time
from copy import copy
from dataclasses import replace

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.words import Note, listed, spread_out
from samplewise.measure.run import Run
from samplewise.measure.tally import tally_draw
from samplewise.sources.base import Request

_FEWEST_REPEATS = 4
_FEWEST_SIZES = 5
_SAFETY = 0.85


class OutOfBudget(Exception):
    """An experiment does not fit in the fits or seconds that are left."""


class Budget:
    """One for a whole job. Its seconds run from its creation; its fits count the work of follow-ups."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds, self._started = seconds, time.time()
        self._deadline = self._started + (seconds or math.inf)
        self.max_fits, self.spent, self._seconds_per_fit = 0, 0.0, 0.0

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.time()

    @property
    def fits_left(self) -> float:
        seconds = self.seconds_left
        in_time = seconds / self._seconds_per_fit if self._seconds_per_fit else math.inf if seconds > 0 else 0
        return max(min(self.max_fits - self.spent, in_time), 0)

    def part(self, share: float) -> "Budget":
        """The same budget, ending after this share of the time that is left."""
        part = copy(self)
        part._deadline = time.time() + share * self.seconds_left
        return part

    def allow(self, fits: int, *, done: float) -> None:
        """The time so far bought the work of `done` fits, which sets the pace; 0 if that is not known."""
        self.max_fits, self._seconds_per_fit = fits, (time.time() - self._started) / done if done else 0.0

    def spend(self, fits: float) -> None:
        if fits > self.fits_left or self.seconds_left < 0:
            raise OutOfBudget
        self.spent += fits


def within_budget(run: Run, budget: Budget, workers: int) -> Run:
    """Give up repeats first, then every other size, and the largest sizes last."""
    sizes, wanted = run.request.sizes, run.request.repeats
    fewest = min(wanted, _FEWEST_REPEATS)
    cost = _seconds_per_repeat(run, budget, fewest)
    allowed = budget.seconds_left * _SAFETY * min(workers, -(-fewest // 2))
    kept = np.arange(len(sizes))
    while len(kept) > 1 and cost[kept].sum() * fewest > allowed:
        thinned = kept[spread_out(len(kept), max(_FEWEST_SIZES, 3 * len(kept) // 4))]
        largest_fits = 1.5 * cost[kept[-1]] * fewest <= allowed
        kept = thinned if largest_fits and len(kept) > _FEWEST_SIZES else kept[:-1]
    affordable = budget.seconds_left * _SAFETY * workers / cost[kept].sum()
    repeats = int(min(wanted, max(2, affordable // 2 * 2)))
    return replace(run, request=replace(run.request, sizes=sizes[kept], repeats=repeats))


def budget_notes(seconds: float, wanted: Request, sizes: Ints, repeats: int) -> list[Note]:
    cuts = []
    if len(left_out := np.setdiff1d(wanted.sizes, sizes)):
        cuts.append(f"the sizes {listed(f'{size:,}' for size in left_out)} were left out")
    if repeats < wanted.repeats:
        cuts.append(f"{wanted.repeats - repeats} of {wanted.repeats} repeats were left out")
    return [Note("budget", f"To keep to the budget of {seconds:g} s, {' and '.join(cuts)}.")] if cuts else []


def _seconds_per_repeat(run: Run, budget: Budget, repeats: int) -> Floats:
    """Time one fit at doubling sizes, while such fits are affordable, and extend the trend to the rest."""
    sizes = run.request.sizes
    timed: list[tuple[float, float]] = []

    def trend(size: Ints | int) -> Floats:
        x, y = np.log(timed).T
        slope = np.clip((y[-1] - y[-2]) / (x[-1] - x[-2]), 0, 3) if len(timed) > 1 else 0.0
        return np.exp(np.interp(np.log(size), x, y) + slope * np.maximum(np.log(size) - x[-1], 0))

    for size in sizes:
        if timed and size < 2 * timed[-1][0]:
            continue
        if timed and trend(size) * (1 + 1.5 * repeats) > budget.seconds_left:
            break
        started = time.perf_counter()
        one = replace(run.request, sizes=np.array([size]))
        tally = tally_draw(
            replace(run, request=one if run.source.repeats_per_draw == 1 else replace(one, repeats=1)), 0
        )
        if not tally.failed.all() or size == sizes[-1]:
            timed.append((size, time.perf_counter() - started))
    return trend(sizes) if timed else np.full(len(sizes), 1e-3)
