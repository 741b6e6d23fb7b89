"""Scores the predictions of one draw under one loss, block by block, keeping only sums."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.losses import Buckets, Loss
from samplewise.core.rows import Rows
from samplewise.measure.run import Run
from samplewise.paths.base import Block, Job
from samplewise.sources.base import Draw, Strata

# All segments together get about this many buckets, but each enough that a t-interval is at most 3% wider for it.
_SEGMENT_BUCKETS, _FEWEST_BUCKETS = 200, 40
POOLED_ROWS = 1_000
"""On more test rows a score's bias is small beside its interval, and their predictions would take much memory."""


@dataclass(frozen=True, eq=False)
class Tested:
    """Test rows that are to be scored together with those of other draws. `predictions` are (repeats, points, rows)."""

    y: Array
    weights: Floats
    buckets: Ints
    predictions: Array


@dataclass(frozen=True, eq=False)
class Scores:
    """One draw under one loss.

    The risks are (repeats, points). The influence is (points, buckets), summed over the repeats. `mass` is the
    total weight of the test rows, and `bucket_shares` each bucket's share of it.
    """

    risk: Floats
    train_risk: Floats
    disagreement: Floats
    influence: Floats
    relative_influence: Floats
    noise: float | None
    mass: float
    bucket_shares: Floats
    tested: Tested | None = field(default=None, kw_only=True)
    """If set, the test risks and the influence are yet to be found from it."""


@dataclass(frozen=True, eq=False)
class MixedScores(Scores):
    """The scores of a draw with strata, and the risk of each of its trainings before they were mixed."""

    unmixed: Floats
    strata: Strata


def is_defined(loss: Loss, y: Array, weights: Floats | None) -> bool:
    """Test rows must carry weight, and a measure such as AUC or F1 needs two classes among them."""
    counted = y if weights is None else y[weights > 0]
    needs_classes = loss.task.classes is not None and not loss.by_row
    return len(counted) > 0 and not (needs_classes and np.ptp(counted) == 0)


def rows_per_test(run: Run) -> float:
    """Infinite for a distribution, whose test rows are as many as it takes."""
    facts = run.source.describe()
    return (facts.test_rows or 0) / (run.request.repeats if facts.time else 1) if facts.rows else np.inf


def is_pooled(run: Run, loss: Loss, share: float = 1) -> bool:
    """Whether this share of the test rows is scored over several draws at once. That needs them to differ."""
    differ = run.source.folds > 1 or run.source.repeats_per_draw == 1
    return loss.pools and differ and not run.request.legacy and share * rows_per_test(run) <= POOLED_ROWS


def scorer_for(run: Run, loss: Loss, draw: Draw) -> "Scorer | Keeper | None":
    if is_pooled(run, loss) and draw.strata is None:
        return Keeper(run, loss, draw)
    return Scorer(run, loss, draw) if is_defined(loss, draw.test.y, draw.test.weights) else None


class Keeper:
    """Keeps the predictions for the test rows, or for the `rows` of one segment, which has no training risk."""

    def __init__(self, run: Run, loss: Loss, draw: Draw, rows: Array | None = None) -> None:
        self._loss, self._whole, self._rows = loss, rows is None, slice(None) if rows is None else rows
        test, units, shape = draw.test, run.source.units, (len(draw.trainings), run.points)
        y, weights, count = test.y[self._rows], _weights(test)[self._rows], bucket_count(units, loss.most_buckets)
        buckets = np.zeros(len(test), int) if draw.test_units is None else draw.test_units * count // (units or 1)
        width = () if loss.output == "prediction" or loss.task.classes is None else (len(loss.task.classes),)
        kind = np.int16 if loss.task.classifier and not width else float
        self._tested = Tested(y, weights, buckets[self._rows], np.zeros((*shape, len(y), *width), kind))
        unknown, none = np.full(shape, np.nan), np.zeros(0)
        self.scores = Scores(
            np.zeros(shape), unknown, none, none, none, None, float(weights.sum()), none, tested=self._tested
        )

    def add(self, points: slice, blocks: Sequence[Block], jobs: Sequence[Job], part: int) -> None:
        loss = self._loss
        for repeat, (block, job) in enumerate(zip(blocks, jobs, strict=True)):
            self._tested.predictions[repeat, points] = block.test[loss.output][:, self._rows]
            if self._whole:
                self.scores.train_risk[repeat, points] = _train_risk(loss, block, job, part)


class Scorer:
    def __init__(self, run: Run, loss: Loss, draw: Draw) -> None:
        test, shape = draw.test, (len(draw.trainings), run.points)
        weights = _weights(test)
        self.loss, self.y, self.shares = loss, test.y, weights / weights.sum()
        self.buckets = _buckets(draw.test_units, run.source.units, loss.most_buckets)
        self.probabilities = None if draw.strata is None else np.tile(draw.strata.probabilities, len(run.estimators))
        influence = (run.points, self.buckets.count if self.buckets else 0)
        noise = run.source.noise(loss, test)
        self.scores = Scores(
            np.empty(shape),
            np.empty(shape),
            np.full(run.points, np.nan),
            np.zeros(influence),
            np.zeros(influence),
            noise,
            float(weights.sum()),
            self.buckets.total(self.shares[None])[0] if self.buckets else np.zeros(0),
        )

    def add(self, points: slice, blocks: Sequence[Block], jobs: Sequence[Job], part: int) -> None:
        loss, scores = self.loss, self.scores
        for repeat, (block, job) in enumerate(zip(blocks, jobs, strict=True)):
            risk, influence = loss.score(self.y, block.test[loss.output], self.shares, self.buckets)
            scores.risk[repeat, points] = risk
            scores.train_risk[repeat, points] = _train_risk(loss, block, job, part)
            if influence is not None:
                if self.probabilities is not None:
                    influence *= self.probabilities[repeat, points, None]
                scores.influence[points] += influence
                influence *= np.where(risk > 0, 1 / risk, 0)[:, None]
                scores.relative_influence[points] += influence
        if loss.compares_fits:
            scores.disagreement[points] = self._disagreement(loss, points, [b.test[loss.output] for b in blocks])

    def _disagreement(self, loss: Loss, points: slice, answers: list[Array]) -> Floats | float:
        """Between the two repeats of a pair; NaN for a lone repeat."""
        if self.probabilities is None:
            return loss.disagreement(answers[0], answers[1], self.shares) if len(answers) == 2 else np.nan
        if len(answers) < 4:
            return np.nan
        probabilities = self.probabilities[:, points]
        return sum(
            probabilities[i] * probabilities[j] * loss.disagreement(answers[i], answers[j], self.shares)
            for i, j in product((0, 1), (2, 3))
        )


class SegmentScorer:
    """Scores all segments at once. One that this draw can't test gets no mass, and so counts for nothing."""

    def __init__(self, run: Run, loss: Loss, draw: Draw) -> None:
        segments, test = run.source.segments, draw.test
        assert segments is not None
        count, codes, weights = len(segments.labels), segments.of_test(test), _weights(test)
        pooled = (i for i, rows in enumerate(segments.counts) if is_pooled(run, loss, rows / segments.counts.sum()))
        self._keepers = {i: Keeper(run, loss, draw, codes == i) for i in pooled}
        if not loss.by_row:
            own = [i not in self._keepers and is_defined(loss, test.y, weights * (codes == i)) for i in range(count)]
            weights = weights * np.array(own)[codes]
        self._masses = np.bincount(codes, weights, count)
        shares = weights / np.where(self._masses > 0, self._masses, 1)[codes]
        most = min(loss.most_buckets, max(_SEGMENT_BUCKETS // count, _FEWEST_BUCKETS))
        self._buckets = _buckets(draw.test_units, run.source.units, most)
        buckets = self._buckets or Buckets(np.zeros(1, int), np.zeros(1, int), 1)
        self._loss, self._y, self._cells = loss, test.y, buckets.by_segment(codes, count, shares)
        self._risk = np.empty((count, len(draw.trainings), run.points))
        self._disagreement = np.full((count, run.points), np.nan)
        self._influence = np.zeros((2, count, buckets.count, run.points))

    def add(self, points: slice, blocks: Sequence[Block], jobs: Sequence[Job], part: int) -> None:
        loss, answers = self._loss, [block.test[self._loss.output] for block in blocks]
        for keeper in self._keepers.values():
            keeper.add(points, blocks, jobs, part)
        for repeat, predictions in enumerate(answers):
            risk, influence = loss.score_segments(self._y, predictions, self._cells)
            self._risk[:, repeat, points] = risk
            self._influence[0, ..., points] += influence
            influence *= np.where(risk > 0, 1 / risk, 0)[:, None]
            self._influence[1, ..., points] += influence
        if loss.compares_fits and len(answers) == 2:
            self._disagreement[:, points] = loss.disagreement(answers[0], answers[1], self._cells.segment_shares).T

    @property
    def scores(self) -> list[Scores]:
        untrained, kept = np.full(self._risk.shape[1:], np.nan), slice(None if self._buckets else 0)
        parts = (self._risk, self._disagreement, *self._influence, self._masses.tolist(), self._cells.bucket_shares)
        own = [
            Scores(risk, untrained, gaps, influence[kept].T, relative[kept].T, None, mass, shares[kept])
            for risk, gaps, influence, relative, mass, shares in zip(*parts, strict=True)
        ]
        return [self._keepers[i].scores if i in self._keepers else scores for i, scores in enumerate(own)]


def _train_risk(loss: Loss, block: Block, job: Job, part: int) -> Floats:
    return loss.score_prefixes(job.train.y, block.train[loss.output], job.train.weights, job.blocks[part])


def bucket_count(units: int | None, most: int) -> int:
    return min(units, most) if units and units > 1 else 0


def _weights(test: Rows) -> Floats:
    return np.ones(len(test)) if test.weights is None else test.weights


def _buckets(test_units: Ints | None, units: int | None, most: int) -> Buckets | None:
    if test_units is None or units is None or not (count := bucket_count(units, most)):
        return None
    labels, starts = np.unique(test_units * count // units, return_index=True)
    return Buckets(labels, starts, count)
