"""Which draws an experiment uses, and what they cost."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer

from samplewise.core.arrays import Array, Ints
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.core.setup import Setup
from samplewise.core.words import spread_out
from samplewise.learners.families import family_of
from samplewise.learners.fitting import steps_of
from samplewise.measure.rare_split import RareSplit
from samplewise.measure.running.budget import Budget
from samplewise.paths.choose import size_cost
from samplewise.paths.refit import REFIT
from samplewise.sources.base import Draw, Request, Source

_ROUTING = 10  # a ColumnTransformer checks and splits its input for as long as this many small fits take
_TEST_STREAM = 7  # keeps the choice of test rows apart from a draw's other random numbers
THINNING = (40, 12, 6, 2)  # the numbers of sizes to try in turn when a plan costs too much


@dataclass(frozen=True, eq=False)
class Plan:
    """Plans that differ only in `sizes` and `repeats` share their draws, as far as both go.

    Attributes:
        horizon: How many training rows are drawn, since a simulator's rows depend on that count.
        test_rows: The most rows of a table to test on; None for all.
        split: If set, each repeat is averaged over whether it draws a rare row.
    """

    sizes: Ints
    repeats: int
    seed: int
    horizon: int
    test_rows: int | None = None
    split: RareSplit | None = None

    @property
    def rows_drawn(self) -> int:
        return max(self.horizon, self.split.reach if self.split else 0)

    def at(self, sizes: Any) -> "Plan":
        sizes = np.unique(np.asarray(sizes, dtype=np.int64))
        return replace(self, sizes=sizes, horizon=max(self.horizon, int(sizes[-1])))

    def times(self, repeats: float) -> "Plan":
        return replace(self, repeats=int(repeats))

    def thinned(self, points: int, kept: Any = ()) -> "Plan":
        """At most `points` of the sizes, evenly through the list, and those in `kept`."""
        return self.at([*self.sizes[spread_out(len(self.sizes), points)], *kept])


class View(Source):
    """Other draws of the rows of a source."""

    def __init__(self, source: Source) -> None:
        self._source, self._facts = source, source.describe()
        self.pool, self.repeats_per_draw, self.positive = source.pool, source.repeats_per_draw, source.positive

    def example(self) -> tuple[Any, Array]:
        return self._source.example()

    def describe(self) -> Setup:
        return self._facts

    def population(self, generator: np.random.Generator) -> Rows:
        return self._source.population(generator)

    def typical_risk(self, loss: Loss) -> float | None:
        return None


class PlannedSource(View):
    """A source's draws as a plan wants them. It skips the checks of the main run."""

    def __init__(self, source: Source, plan: Plan, budget: Budget) -> None:
        super().__init__(source)
        self.units, self.folds, self._split, self._budget = source.units, source.folds, plan.split, budget
        self._horizon = min(plan.rows_drawn, source.pool or plan.rows_drawn)
        self._test_rows = None
        if plan.test_rows and source.units and plan.test_rows < (self._facts.test_rows or 0):
            self._test_rows = plan.test_rows
            self._facts = replace(self._facts, test_rows=plan.test_rows)
            if self._facts.own_test:
                self._facts = replace(self._facts, own_test=False, rows=source.units)

    def noise(self, loss: Loss, test: Rows) -> float | None:
        return self._source.noise(loss, test)

    def draw(self, request: Request, number: int) -> Draw:
        self._budget.spend(0)
        draw = self._to_horizon(request, number)
        if self._test_rows is None or draw.test_units is None or len(draw.test) <= self._test_rows:
            return draw
        generator = request.generator(number, _TEST_STREAM)
        kept = np.sort(generator.choice(len(draw.test), self._test_rows, replace=False))
        return replace(draw, test=draw.test.select(kept), test_units=draw.test_units[kept])

    def _to_horizon(self, request: Request, number: int) -> Draw:
        wanted, horizon = len(request.sizes), max(self._horizon, request.sizes[-1])
        if self._split:
            uncut = self._source.draw(replace(request, sizes=np.array([horizon])), number)
            return self._split.apply(uncut, request, number, is_table=self.pool is not None)
        draw = self._source.draw(replace(request, sizes=np.append(request.sizes, horizon)), number)
        trainings = tuple(
            replace(t, cuts=t.cuts[:wanted], swapped=None if t.swapped is None else t.swapped[:wanted])
            for t in draw.trainings
        )
        return replace(draw, trainings=trainings)


def overhead(estimator: Any) -> float:
    """The work of a fit on a few rows, in fits of a bare model."""
    return sum(_ROUTING if isinstance(step, ColumnTransformer) else 1 for step in steps_of(estimator))


def fits_per_repeat(estimator: Any, plan: Plan, source: Source, path: str, inner: int = 1) -> float:
    """The work of one repeat in small fits. A large fit counts as several, and one pass as a few.

    It depends on the counts alone, never on a clock, so the same seed always buys the same experiments.
    The numbers are rough ratios of timings.
    """
    facts, n = source.describe(), plan.sizes.astype(float)
    width = max(facts.features or 20, 5)
    tested = min(facts.test_rows or facts.points or 0, plan.test_rows or np.inf)
    if source.repeats_per_draw == 1:
        tested = (facts.test_rows or 0) / plan.repeats
    drawing = (facts.rows or plan.rows_drawn) / 10_000
    fitting, predicting = family_of(estimator).cost(n, tested, width)
    if path != REFIT.name:
        training = 1 + fitting[-1] + np.sum(size_cost(path) + predicting / 4)
    else:
        training = np.sum(inner * (overhead(estimator) + predicting) + min(inner, 5) * fitting)
    return float(drawing + training * (2 if plan.split else 1))
