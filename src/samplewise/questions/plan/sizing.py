"""Finds the size at which enough fits reach a slope.

Each simulated fit is paired with what the large-sample theory predicts for a sample with the same luck. The theory's
mean over all luck needs no fits, so only the gap between the two is left to simulate: it is a control variate. The
result does not rest on the theory being right. A poor theory only widens the interval.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, stdtrit

from samplewise.core.arrays import Floats, Ints
from samplewise.questions.plan.large_sample import SHARE_ERROR, LargeSample
from samplewise.questions.plan.population import Fits, Population
from samplewise.questions.plan.simulation import Simulation, Trials
from samplewise.questions.plan.study import Study

_WORK = 1.3
"""The most for the last round, in the units of `Simulation.cost`. Counted, not timed: a seed gives one answer."""
_PILOT_SHARE, _CURVE_SHARE = 0.12, 0.25
"""Of the work: for each round that only finds where to simulate, and for the sizes away from the answer."""
_FEWEST_REPEATS, _FEWEST_PILOT_REPEATS = 16, 30
"""With fewer, a round is left out. Fits that costly have so many rows that the theory has little error."""
THEORY_ERROR = 0.03
"""The share of the rows allowed for that error where nothing is simulated. benchmarks/plan.py finds up to 2%."""
_PRECISION, _LEAST_SHARE = 0.025, 0.3
"""The last round takes what the pilot says ±2.5% of the rows needs, and at least this share: a pilot can be lucky."""
_MOST_PILOTS, _MOST_LAST_ROUNDS = 6, 2
_NARROWEST, _WIDEST = 1.1, 1.6
"""A round fits three sizes, this factor apart."""
_AMPLE_ROWS = 1e13
"""More than any study within the limits needs."""
_ERROR_FITS = 256
"""The error of the probabilities is costly to integrate and varies little, so this many fits give its median."""
_QUANTILES = (0.1, 0.5, 0.9)
_MULTIPLES = (0.5, 0.75, 1, 1.5, 2, 3)


class Size(NamedTuple):
    """Rows, with a 95% interval for the error of the simulation."""

    rows: float
    low: float
    high: float


class Quality(NamedTuple):
    """How good the fits are at each size.

    Attributes:
        reached: The share whose slope is the study's or more.
        separated: The share of samples for which no fit exists.
    """

    reached: Floats
    slope_low: Floats
    slope: Floats
    slope_high: Floats
    probability_error: Floats
    separated: Floats


class _Round(NamedTuple):
    """By size: simulated minus predicted, in the order of `Quality`; and the standard error of the first."""

    sizes: Ints
    gaps: Floats
    errors: Floats
    repeats: int


class Sizing:
    def __init__(
        self, study: Study, generator: np.random.Generator, work: float = _WORK, precision: float = _PRECISION
    ) -> None:
        # Which outcome is called the event changes no slope, and small risks keep more digits than those near 1.
        self.population = Population.matching(study.features, min(study.prevalence, 1 - study.prevalence), study.auc)
        self._theory, self._simulation = LargeSample(self.population, generator), Simulation(self.population, generator)
        self._study, self._work, self._precision, self._fewest = study, work, precision, study.features + 2
        self._last: _Round | None = None
        self.fits = 0

    def size(self) -> Size:
        rows, spacing, share_of_work = self._crossing(lambda rows: 0.0, self._fewest, _AMPLE_ROWS), _NARROWEST, 1.0
        if pilot := self._surround(rows, _WIDEST, _PILOT_SHARE, _FEWEST_PILOT_REPEATS, _MOST_PILOTS):
            rows, low, high = self._corrected(pilot)
            reach = np.sqrt(high / low)
            spacing = np.clip(reach, _NARROWEST, _WIDEST)
            share_of_work = np.clip(_PILOT_SHARE * (np.log(reach) / self._precision) ** 2, _LEAST_SHARE, 1)
        self._last = self._surround(rows, spacing, share_of_work, _FEWEST_REPEATS, _MOST_LAST_ROUNDS)
        if self._last is None:
            return Size(rows, rows * (1 - THEORY_ERROR), rows * (1 + THEORY_ERROR))
        return self._corrected(self._last)

    def curve(self, rows: int) -> tuple[Ints, Quality]:
        """Sizes around `rows`, the answer of `size`, and the fits at each."""
        sizes = np.unique(np.rint(rows * np.array(_MULTIPLES))).astype(np.int64)
        sizes = sizes[sizes >= min(self._theory.fewest_rows, rows)]
        values = np.array([self._quality(self._theory.fits(size)) for size in sizes])
        at_answer = sizes == rows
        if self._last:
            values[at_answer] += [_between(self._last, gaps, rows) for gaps in self._last.gaps.T]
        if others := self._round(sizes[~at_answer], _CURVE_SHARE, _FEWEST_REPEATS):
            values[~at_answer] += others.gaps
        shown = at_answer | (Quality(*values.T).separated < 0.5)  # or there is no median fit
        found = Quality(*values[shown].T)
        return sizes[shown], found._replace(reached=found.reached.clip(0, 1))

    def _surround(self, rows: float, spacing: float, share: float, fewest_repeats: int, tries: int) -> _Round | None:
        """A round at three sizes, moved until the answer lies among them. None if the fits cost too much."""
        found = None
        for _ in range(tries):
            sizes = np.maximum(np.rint(rows * spacing ** np.array([-1, 0, 1])), self._fewest).astype(np.int64)
            if not (moved := self._round(np.unique(sizes), share, fewest_repeats)):
                break
            found, rows = moved, self._corrected(moved).rows
            if sizes[0] <= rows <= sizes[-1]:
                break
        return found

    def _round(self, sizes: Ints, share_of_work: float, fewest_repeats: int) -> _Round | None:
        repeats = int(share_of_work * self._work / self._simulation.cost(sizes.tolist()))
        if repeats < fewest_repeats:
            return None
        self.fits += repeats * len(sizes)
        gaps, errors = zip(*map(self._gaps, sizes, self._simulation.run(sizes.tolist(), repeats)), strict=True)
        return _Round(sizes, np.array(gaps), np.array(errors), repeats)

    def _gaps(self, size: int, trials: Trials) -> tuple[Floats, float]:
        predicted = self._theory.fits(size, trials.luck)
        slopes = np.array([self.population.slopes(fits) for fits in (trials.fits, predicted)])
        # Of a few pairs, often none straddles the slope, and the error would seem to be 0. So the edge is softened,
        # by a width that shrinks with the repeats at the usual rate for a smoothed distribution function.
        width = 0.7 * np.ptp(np.quantile(slopes[1], [0.25, 0.75])) * slopes.shape[1] ** (-1 / 3)
        reached = np.subtract(*expit((slopes - self._study.slope) / width))
        gaps = self._quality(trials.fits) - self._quality(predicted)
        return np.append(reached.mean(), gaps[1:]), reached.std(ddof=1) / np.sqrt(len(reached))

    def _quality(self, fits: Fits) -> Floats:
        slopes = self.population.slopes(fits)
        separated = np.isnan(fits.signal)
        errors = self.population.errors(Fits(*(part[~separated][:_ERROR_FITS] for part in fits)))
        reached, error = np.mean(slopes >= self._study.slope), np.median(errors) if len(errors) else np.nan
        return np.array([reached, *np.quantile(slopes, _QUANTILES), error, separated.mean()])

    def _corrected(self, found: _Round) -> Size:
        """The interval holds the sizes at which the share that reaches the slope can't be told from the one asked."""
        margins = stdtrit(found.repeats - 1, 0.975) * np.hypot(found.errors, SHARE_ERROR)
        limits = max(found.sizes[0] / 2, self._fewest), 2 * found.sizes[-1]

        def crossing(gaps: Floats) -> float:
            return self._crossing(lambda rows: _between(found, gaps, rows), *limits)

        return Size(*(crossing(found.gaps[:, 0] + side * margins) for side in (0, 1, -1)))

    def _crossing(self, gap: Callable[[float], float], fewest: float, most: float) -> float:
        """The size from which on enough fits reach the slope, or the limit beyond which it lies."""

        def excess(rows: float) -> float:
            return self._theory.share(rows, self._study.slope) + gap(rows) - self._study.share

        # From above, since with a handful of rows the theory means nothing, and may pass by chance.
        high = most
        for low in np.geomspace(most, fewest, 2 + int(np.log2(most / fewest))):
            if excess(low) < 0:
                return float(brentq(excess, low, high, rtol=1e-4) if low < high else high)
            high = low
        return float(fewest)


def _between(found: _Round, values: Floats, rows: float) -> float:
    return float(np.interp(np.log(rows), np.log(found.sizes), values))
