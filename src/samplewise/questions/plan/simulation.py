"""Fits to simulated samples, each with the luck that its sample had."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from samplewise.core.arrays import Floats, Ints
from samplewise.paths.logistic.descent import Descent
from samplewise.paths.logistic.objective import Binomial
from samplewise.questions.plan.large_sample import Luck
from samplewise.questions.plan.population import FINE_STEP, Fits, Population, normal_nodes

_CELLS_AT_ONCE = 200_000
_PRECISION = 0.003
"""The solver stops within about this share of a coefficient's standard error."""
_STEPS_PER_DEVIATION, _DEVIATIONS_HELD = 12, 24


class Trials(NamedTuple):
    fits: Fits
    luck: Luck


class Simulation:
    def __init__(self, population: Population, generator: np.random.Generator) -> None:
        self._population, self._generator, self._source = population, generator, population.simulator()
        self._evidence = _Evidence(population)
        self._direction = np.full(population.features, population.features**-0.5)
        self._truth = np.append(population.spread * self._direction, population.intercept)[None]
        self._curvature = np.linalg.eigvalsh(population.information)[0]

    def cost(self, sizes: Sequence[int]) -> float:
        """What one repeat takes, roughly in seconds of one core: to draw its rows, and to fit each size."""
        features = self._population.features
        fitting = sum(1.5e5 + size * (30 + 4 * features + features**2 / 80) for size in sizes)
        return 1e-9 * (sizes[-1] * (60 + 18 * features) + fitting)

    def run(self, sizes: Sequence[int], repeats: int) -> Iterator[Trials]:
        """The repeats at each size. A repeat's samples are nested, and `sizes` rise."""
        with np.errstate(all="ignore"):  # a step on separated rows may overflow, and is then shortened
            records = np.array([list(self._walk(*rows, sizes)) for rows in self._samples(sizes[-1], repeats)])
        for size, (intercept, signal, noise, level, evidence, lucky_noise) in zip(
            sizes, records.transpose(1, 2, 0), strict=True
        ):
            lucky_signal = self._evidence.normal_scores(evidence, size, self._generator)
            yield Trials(Fits(intercept, signal, noise), Luck(level, lucky_signal, lucky_noise))

    def _samples(self, size: int, repeats: int) -> Iterator[tuple[Floats, Ints, Floats, Ints]]:
        """The features with a column of ones, the outcomes, their residuals and their evidence of signal."""
        at_once = max(_CELLS_AT_ONCE // (size * self._population.features), 1)
        for done in range(0, repeats, at_once):
            count = min(at_once, repeats - done)
            rows = self._source.sample(count * size, self._generator)
            design = np.ones((len(rows), self._population.features + 1))
            design[:, :-1] = rows.features()
            z = self._population.position(design[:, :-1])
            parts = design, rows.y, rows.y - self._population.risk(z), self._evidence.of(z, rows.y)
            yield from zip(*(part.reshape(count, size, *part.shape[1:]) for part in parts), strict=True)

    def _walk(
        self, design: Floats, y: Ints, residuals: Floats, evidence: Ints, sizes: Sequence[int]
    ) -> Iterator[tuple[float, ...]]:
        """As in the logistic path, each size is solved from the one before, with what was learned of the curvature."""
        descent, start = Descent(), self._truth
        for size in sizes:
            found = self._solve(descent, design[:size], y[:size], start)
            descent, start = (Descent(), self._truth) if found is None else (descent, found)
            fit = (np.nan,) * 3 if found is None else (found[0, -1], *self._split(found[0]))
            # The other directions are independent of the residuals, so this is exactly χ².
            noise = self._split(residuals[:size] @ design[:size])[1] ** 2 / (residuals[:size] @ residuals[:size])
            level = residuals[:size].sum() / np.sqrt(size * self._population.information[0, 0])
            yield *fit, level, evidence[:size].sum(), float(noise)

    def _solve(self, descent: Descent, design: Floats, y: Ints, start: Floats) -> Floats | None:
        """The maximum of the likelihood. None if a plane separates the outcomes, since then there is none."""
        size = len(y)
        if not 0 < np.count_nonzero(y) < size:
            return None
        objective = Binomial(design, y, np.full(size, 1 / size), np.zeros(design.shape[1]))
        found = descent.minimise(objective, start, _PRECISION * np.sqrt(self._curvature / size))
        return None if found is None or ((objective.scores(found)[0] > 0) == y).all() else found

    def _split(self, coefficients: Floats) -> tuple[float, float]:
        """The part along the true direction, and the length of the rest."""
        slopes = coefficients[:-1]
        along = slopes @ self._direction
        return along, max(slopes @ slopes - along**2, 0) ** 0.5


class _Evidence:
    """Each row's pull on the fitted signal, in whole numbers, so that a sample's total has an exact distribution."""

    def __init__(self, population: Population) -> None:
        self._z, weights = normal_nodes(FINE_STEP)
        risk, inverse = population.risk(self._z), np.linalg.inv(population.information)
        pull = (np.array([[0], [1]]) - risk) * (inverse[1, 0] + inverse[1, 1] * self._z) / np.sqrt(inverse[1, 1])
        self._values = np.rint(_STEPS_PER_DEVIATION * pull).astype(np.int64)
        self._chances = np.stack([1 - risk, risk]) * weights

    def of(self, z: Floats, y: Ints) -> Ints:
        nearest = np.rint((z - self._z[0]) / FINE_STEP).astype(np.int64)
        return self._values[y, nearest.clip(0, len(self._z) - 1)]

    def normal_scores(self, totals: Floats, size: int, generator: np.random.Generator) -> Floats:
        """Totals of `size` rows as standard normal numbers in the same order. Ties are broken at random."""
        span = _DEVIATIONS_HELD * _STEPS_PER_DEVIATION * np.sqrt(size) + 4 * np.abs(self._values).max()
        length = 2 ** int(np.ceil(np.log2(span)))
        single = np.bincount(self._values.ravel() % length, self._chances.ravel(), length)
        lowest = round(size * np.sum(self._values * self._chances)) - length // 2
        chances = np.roll(np.fft.irfft(np.fft.rfft(single) ** size), -lowest)
        places = (totals.astype(np.int64) - lowest).clip(0, length - 1)
        below = chances.cumsum()[places] - generator.random(len(totals)) * chances[places]
        return ndtri(below.clip(1e-9, 1 - 1e-9))
