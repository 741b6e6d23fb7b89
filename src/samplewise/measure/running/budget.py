"""What a job may spend, and how a run is cut to fit."""

import math
import time
from collections.abc import Iterator
from copy import copy

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.findings import Finding
from samplewise.core.words import counted, listed, spread_out
from samplewise.learners.families import family_of
from samplewise.measure.defaults import smallest_workable
from samplewise.measure.notes import at_sizes
from samplewise.measure.prepare import with_only
from samplewise.measure.run import Run
from samplewise.measure.running.pace import trend
from samplewise.measure.tally import tally_draw
from samplewise.measure.threads import one_thread
from samplewise.paths.refit import REFIT
from samplewise.sources.base import Request

_FEWEST_REPEATS = 4
_FEWEST_SIZES = 5
_SAFETY = 0.85
_FEW_FITS_SAFETY = 0.95
"""Long fits are timed well, and one more of a dozen matters."""
_FORECAST_SIZES = 4
"""A size and three halvings of it are what the forecast and the advice read."""
_MOST_TIMING = 0.1
"""Once timing has taken this share of the budget, the plan is made."""
_LEVEL = 1.5
"""A time that grows by less than this factor is mostly a fixed cost, which need not be timed at every size."""
_WORTH_HALVING = 0.9
"""Where halved sizes still cost this share, a fit's cost is mostly fixed, and only fewer fits save time."""
_MOST_GONE = 0.5
"""Starting and reading count against a budget up to this share, so that a short one still measures."""
_PILOT_ROWS = 50
"""Timing starts near this size, so that not even the first fit can use up the budget."""
_PILOT_ESTIMATORS = 3
"""A sweep's first, middle and last value."""
_PILOT_SHARE = 0.005
"""More values are timed while they take less of the budget than this."""


class OutOfBudget(Exception):
    """An experiment does not fit in the fits or seconds that are left."""


class Since(float):
    """A budget's seconds that began earlier, as when a command started. A checkpoint knows only their number."""

    started = math.inf


class Budget:
    """One for a whole job. Its seconds run from its creation; its fits count the work of follow-ups."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds, self._started = seconds, time.time()
        gone = min(max(self._started - seconds.started, 0), _MOST_GONE * seconds) if isinstance(seconds, Since) else 0
        self._deadline = self._started + (seconds or math.inf) - gone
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
    """Give up repeats first, then every other size, then the largest sizes, and some of the estimators last.

    Default sizes are ours to choose, so those of a refitted model shrink to the few that a forecast rests on.
    """
    sizes, wanted = run.request.sizes, run.request.repeats
    costly = run.path == REFIT and len(run.estimators) == 1 and family_of(run.estimators[0]).costly
    fewest = min(wanted, _FEWEST_REPEATS)
    may_choose = run.default_sizes and not run.path.has_cheap_sizes and len(run.estimators) == 1
    at_start = budget.seconds_left
    with one_thread():
        timed = _timed_halvings(run, budget) if may_choose else []
        cost = _extended(timed, sizes) if timed else _seconds_per_repeat(run, budget, fewest)
    seconds = budget.seconds_left * _SAFETY
    allowed = seconds * min(workers, -(-fewest // 2))
    if timed and cost.sum() * fewest > allowed:
        return _for_a_forecast(run, timed, budget.seconds_left, workers)
    kept = np.arange(len(sizes))
    if costly and cost.sum() * fewest > allowed:  # a dozen fits tell more at four sizes than at one
        seconds = (at_start if _keeps_timings(run) else budget.seconds_left) * _SAFETY
        fewest, allowed = min(wanted, 2), seconds
    while len(kept) > 1 and cost[kept].sum() * fewest > allowed:
        thinned = kept[spread_out(len(kept), max(_FEWEST_SIZES, 3 * len(kept) // 4))]
        largest_fits = 1.5 * cost[kept[-1]] * fewest <= allowed
        shorter = kept[1:] if costly and cost[kept[-1]] < _LEVEL * cost[kept[0]] else kept[:-1]
        kept = thinned if largest_fits and len(kept) > _FEWEST_SIZES and not run.path.has_cheap_sizes else shorter
    affordable = seconds * workers / cost[kept].sum()
    # A pass is quicker than its pilot, which draws the rows anew for each timing. So it goes on to the deadline.
    repeats = wanted if run.path.has_cheap_sizes else int(min(wanted, max(2, affordable // 2 * 2)))
    share = seconds / (cost[kept].sum() * min(wanted, 2))
    run = run.asking(sizes=sizes[kept], repeats=repeats)
    return _with_estimators(run, max(2, int(share * len(run.estimators)))) if share < 1 else run


def _for_a_forecast(run: Run, timed: list[tuple[float, float]], seconds: float, workers: int) -> Run:
    """The largest size that a pair of repeats can afford and its halvings, then more repeats, then smaller sizes."""
    grid, wanted, usable = run.request.sizes, run.request.repeats, seconds * _FEW_FITS_SAFETY
    plans = list(_plans(int(grid[-1]), _smallest_to_choose(run), timed))
    costs = np.array([_extended(timed, sizes).sum() for sizes in plans])
    done = np.array([sum(spent for size, spent in timed if size in sizes) for sizes in plans]) * _keeps_timings(run)
    needed = min(wanted, 2) * costs - done
    # The best plan that is affordable, or else the best of those that cost about the least.
    first = np.argmax(needed <= max(usable, needed.min(), needed.min() / _WORTH_HALVING))
    sizes, cost, allowed = plans[first], costs[first], usable + done[first]
    each = int(max(allowed / cost, 2))
    each = min(each if workers == 1 else each // 2 * 2, wanted)  # a pair stays on one worker
    smaller = grid[grid < sizes[0]][::-1]
    smaller = smaller[each * (cost + _extended(timed, smaller).cumsum()) <= allowed]
    return run.asking(sizes=np.union1d(smaller, sizes), repeats=min(each * workers, wanted))


def _plans(largest: int, smallest: int, timed: list[tuple[float, float]]) -> Iterator[Ints]:
    """Sizes, best first: those of a forecast, halved while that saves time. Then fewer, from the largest down again."""
    sizes, before = np.unique(np.maximum(largest >> np.arange(_FORECAST_SIZES), smallest)), math.inf
    while sizes[0] >= smallest and (cost := _extended(timed, sizes).sum()) < _WORTH_HALVING * before:
        yield sizes
        sizes, before = sizes // 2, cost
    tops = _every_halving(smallest, largest)
    for start in range(len(tops)):
        yield from (np.array(tops[start : start + count][::-1]) for count in range(_FORECAST_SIZES - 1, 0, -1))


def _every_halving(smallest: int, largest: int) -> list[int]:
    """From the largest down. Unlike the default sizes, it skips none."""
    return [size for times in range(largest.bit_length()) if (size := largest >> times) >= smallest]


def _smallest_to_choose(run: Run) -> int:
    """On a long table, even the first of a rival's few sizes may cost more than the budget."""
    return smallest_workable(run, int(run.request.sizes[-1])) if run.brief else int(run.request.sizes[0])


def _keeps_timings(run: Run) -> bool:
    """Whether the fits that were timed serve as the first repeat. With time, the plan changes that repeat's rows."""
    return run.kept is not None and run.source.repeats_per_draw > 1


def _timed_halvings(run: Run, budget: Budget) -> list[tuple[float, float]]:
    """Times halvings of the largest size, going up. Where fits are kept, those that the plan takes cost nothing."""
    smallest, largest = _smallest_to_choose(run), int(run.request.sizes[-1])
    first_needed, at_start = largest >> _FORECAST_SIZES - 1, budget.seconds_left
    timed: list[tuple[float, float]] = []
    for size in reversed(_every_halving(max(min(_PILOT_ROWS, first_needed), smallest), largest)):
        if timed and 3 * trend(timed, size) > budget.seconds_left:
            break
        if len(timed) > 1 and size < first_needed and trend(timed, 2 * size) < _LEVEL * timed[-1][1]:
            continue
        if len(timed) > 1 and size > first_needed and budget.seconds_left < (1 - _MOST_TIMING) * at_start:
            break
        seconds, failed = _timed(run, np.array([size]))
        if not failed or size == largest:
            timed.append((size, seconds))
    return timed


def _extended(timed: list[tuple[float, float]], sizes: Ints) -> Floats:
    """A fixed cost hides how the rest grows, so the trend is at least the line through the last two timings."""
    (smaller, before), (last, spent) = timed[-2:] if len(timed) > 1 else [(0, 0), *timed]
    line = spent + (spent - before) / (last - smaller) * (sizes - last)
    return np.maximum(trend(timed, sizes), np.where(sizes > last, line, 0))


def plan_of(plan: Request, models: int, seconds: float) -> str:
    sizes, repeats = plan.sizes, plan.repeats
    fits = counted(models * len(sizes) * repeats, "fit")
    each = f", for each of {models:,} models" * (models > 1)
    return f"The plan for {seconds:g} s is {fits}: {counted(repeats, 'repeat')} {at_sizes(sizes)}{each}."


def budget_notes(seconds: float, wanted: Request, sizes: Ints, repeats: int, models_left_out: int = 0) -> list[Finding]:
    cuts = [f"{models_left_out:,} of the values were left out"] if models_left_out else []
    if len(left_out := np.setdiff1d(wanted.sizes, sizes)):
        cuts.append(f"the sizes {listed(f'{size:,}' for size in left_out)} were left out")
    if repeats < wanted.repeats:
        cuts.append(f"{wanted.repeats - repeats} of {wanted.repeats} repeats were left out")
    return [Finding("budget", f"To keep to the budget of {seconds:g} s, {' and '.join(cuts)}.")] if cuts else []


def _with_estimators(run: Run, count: int) -> Run:
    """At most this many of them, evenly spread."""
    if count >= len(run.estimators):
        return run
    return with_only(run, spread_out(len(run.estimators), count))


def _seconds_per_repeat(run: Run, budget: Budget, repeats: int) -> Floats:
    """What each size adds. Times doubling sizes, while they are affordable, and extends the trend to the rest."""
    sizes, count = run.request.sizes, _PILOT_ESTIMATORS
    lead_in = [size for halvings in range(12, 0, -2) if (size := sizes[0] >> halvings) >= _PILOT_ROWS]
    pilot = _with_estimators(run, count)
    while run.path.has_cheap_sizes and count < len(run.estimators):  # they share work, which a few do not show
        if _timed(pilot, sizes[:1])[0] > _PILOT_SHARE * budget.seconds_left:
            break
        pilot = _with_estimators(run, count := 4 * count)
    timed: list[tuple[float, float]] = []
    for size in [*lead_in, *sizes]:
        if timed and size < 2 * timed[-1][0]:
            continue
        # One timing shows no growth, so a second is worth more of the time.
        if timed and trend(timed, size) * (1 + 1.5 * (repeats if len(timed) > 1 else 1)) > budget.seconds_left:
            break
        seconds, failed = _timed(pilot, np.append(sizes[(sizes < size) & run.path.has_cheap_sizes], size))
        if not failed or size == sizes[-1]:
            timed.append((size, seconds))
    cost = trend(timed, sizes) * len(run.estimators) / len(pilot.estimators) if timed else np.full(len(sizes), 1e-3)
    return np.diff(np.maximum.accumulate(cost), prepend=0) if run.path.has_cheap_sizes else cost


def _timed(run: Run, sizes: Ints) -> tuple[float, bool]:
    """The seconds of one repeat at these sizes, and whether every fit failed."""
    started = time.perf_counter()
    repeats = run.request.repeats if run.source.repeats_per_draw == 1 else 1
    tally = tally_draw(run.asking(sizes=sizes, repeats=repeats), 0)
    # A fit that was kept by a stopped run comes back at once, with the time that it took then.
    return max(time.perf_counter() - started, float(tally.seconds.sum())), bool(tally.failed.all())
