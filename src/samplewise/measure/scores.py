"""Scores the predictions of one draw under one loss, block by block, keeping only sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.losses.base import Cells, Loss
from samplewise.core.segments import Segments
from samplewise.measure.run import Run
from samplewise.paths.base import Block, Job
from samplewise.sources.base import Draw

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
    tested: Tested | None = None
    """If set, the test risks and the influence are yet to be found from it."""
    unmixed: tuple[Floats, Floats, Ints] | None = None
    """For a draw with strata: each training's own risk, its chance and its count of rare rows."""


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


class Scorer:
    """Scores all `segments` of the test rows at once, or else those rows as one, and then the training rows too.

    A segment that this draw can't test gets no mass, and so counts for nothing. One that is pooled is only kept.
    """

    def __init__(self, run: Run, loss: Loss, draw: Draw, segments: Segments | None = None) -> None:
        test, units, shape = draw.test, run.source.units, (len(draw.trainings), run.points)
        weights = np.ones(len(test)) if test.weights is None else test.weights
        codes, counts = (segments.of_test(test), segments.counts) if segments else (np.zeros(len(test), int), [1])
        count, most = len(counts), min(loss.most_buckets, max(_SEGMENT_BUCKETS // len(counts), _FEWEST_BUCKETS))
        self._buckets, buckets = 0, np.zeros(len(test), int)
        if draw.test_units is not None and units:
            self._buckets = bucket_count(units, most)
            buckets = draw.test_units * self._buckets // units

        self._kept: dict[int, Tested] = {}
        self._masses, shares = np.zeros(count), np.zeros(len(test))
        for i, inside in enumerate(codes == np.arange(count)[:, None]):
            y, own = test.y[inside], weights[inside]
            if draw.strata is None and is_pooled(run, loss, counts[i] / sum(counts)):
                self._masses[i] = own.sum()
                self._kept[i] = Tested(y, own, buckets[inside], _blank(loss, *shape, len(y)))
            elif is_defined(loss, y, own):
                self._masses[i], shares[inside] = own.sum(), own / own.sum()

        self._loss, self._y, self._cells = loss, test.y, Cells(codes, buckets, shares, (count, max(self._buckets, 1)))
        self._is_whole, self._noise = not segments, None if segments else run.source.noise(loss, test)
        self._chances = np.tile(draw.strata.probabilities, len(run.estimators)) if draw.strata else np.ones(shape)
        self._per_repeat = 2 if draw.strata else 1  # trainings
        self._risk, self._train_risk = np.empty((count, *shape)), np.full(shape, np.nan)
        self._disagreement = np.full((count, run.points), np.nan)
        self._influence = np.zeros((2, *self._cells.shape, run.points))

    def add(self, points: slice, blocks: Sequence[Block], jobs: Sequence[Job], part: int) -> None:
        loss, chances = self._loss, self._chances[:, points]
        answers = [block.test[loss.output] for block in blocks]
        for repeat, (predictions, block, job) in enumerate(zip(answers, blocks, jobs, strict=True)):
            for segment, kept in self._kept.items():
                kept.predictions[repeat, points] = predictions[:, self._cells.segments == segment]
            risk, influence = loss.score_segments(self._y, predictions, self._cells)
            self._risk[:, repeat, points] = risk
            influence *= chances[repeat]
            self._influence[0, ..., points] += influence
            influence *= np.where(risk > 0, 1 / risk, 0)[:, None]
            self._influence[1, ..., points] += influence
            if self._is_whole:
                trained = job.train.y, block.train[loss.output], job.train.weights, job.blocks[part]
                self._train_risk[repeat, points] = loss.score_prefixes(*trained)
        if loss.compares_fits and len(answers) == 2 * self._per_repeat:
            pairs = product(range(self._per_repeat), range(self._per_repeat, len(answers)))
            self._disagreement[:, points] = sum(
                chances[i] * chances[j] * loss.disagreement(answers[i], answers[j], self._cells.segment_shares).T
                for i, j in pairs
            )

    @property
    def scores(self) -> list[Scores]:
        """By segment."""
        influence, relative = self._influence[:, :, : self._buckets].swapaxes(2, 3)
        return [
            Scores(
                self._risk[i],
                self._train_risk,
                self._disagreement[i],
                influence[i],
                relative[i],
                self._noise,
                mass,
                self._cells.bucket_shares[i, : self._buckets],
                tested=self._kept.get(i),
            )
            for i, mass in enumerate(self._masses.tolist())
        ]

    @property
    def whole(self) -> Scores | None:
        """None if the test rows leave the loss undefined."""
        return self.scores[0] if self._masses[0] or self._kept else None


def _blank(loss: Loss, *shape: int) -> Array:
    if loss.output == "prediction" or loss.task.classes is None:
        return np.zeros(shape, np.int16 if loss.task.classifier else float)
    return np.zeros((*shape, len(loss.task.classes)))


def bucket_count(units: int | None, most: int) -> int:
    return min(units, most) if units and units > 1 else 0
