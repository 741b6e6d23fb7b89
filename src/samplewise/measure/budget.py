"""Fits a run into a number of seconds, from the times of its first fits."""

import time
from dataclasses import replace

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.words import listed, spread_out
from samplewise.measure.run import Run
from samplewise.measure.tally import tally_draw
from samplewise.sources.base import Request

_FEWEST_REPEATS = 4
_FEWEST_SIZES = 5
_SAFETY = 0.85


def within_budget(run: Run, seconds: float, workers: int) -> Run:
    """Give up repeats first, then every other size, and the largest sizes last."""
    deadline = time.monotonic() + seconds
    sizes, wanted = run.request.sizes, run.request.repeats
    fewest = min(wanted, _FEWEST_REPEATS)
    cost = _seconds_per_repeat(run, deadline, fewest)
    allowed = (deadline - time.monotonic()) * _SAFETY * min(workers, -(-fewest // 2))
    kept = np.arange(len(sizes))
    while len(kept) > 1 and cost[kept].sum() * fewest > allowed:
        thinned = kept[spread_out(len(kept), max(_FEWEST_SIZES, 3 * len(kept) // 4))]
        largest_fits = 1.5 * cost[kept[-1]] * fewest <= allowed
        kept = thinned if largest_fits and len(kept) > _FEWEST_SIZES else kept[:-1]
    affordable = (deadline - time.monotonic()) * _SAFETY * workers / cost[kept].sum()
    repeats = int(min(wanted, max(2, affordable // 2 * 2)))
    return replace(run, request=replace(run.request, sizes=sizes[kept], repeats=repeats))


def budget_notes(seconds: float, wanted: Request, sizes: Ints, repeats: int) -> list[str]:
    cuts = []
    if len(left_out := np.setdiff1d(wanted.sizes, sizes)):
        cuts.append(f"the sizes {listed(f'{size:,}' for size in left_out)} were left out")
    if repeats < wanted.repeats:
        cuts.append(f"{wanted.repeats - repeats} of {wanted.repeats} repeats were left out")
    return [f"To keep to the budget of {seconds:g} s, {' and '.join(cuts)}."] if cuts else []


def _seconds_per_repeat(run: Run, deadline: float, repeats: int) -> Floats:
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
        if timed and trend(size) * (1 + 1.5 * repeats) > deadline - time.monotonic():
            break
        started = time.perf_counter()
        one = replace(run.request, sizes=np.array([size]))
        tally = tally_draw(
            replace(run, request=one if run.source.repeats_per_draw == 1 else replace(one, repeats=1)), 0
        )
        if not tally.failed.all() or size == sizes[-1]:
            timed.append((size, time.perf_counter() - started))
    return trend(sizes) if timed else np.full(len(sizes), 1e-3)
