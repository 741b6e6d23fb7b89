"""Scores one draw block by block, keeping only sums."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses import Buckets, Loss
from samplewise.learners.fitting import seeded
from samplewise.measure.run import Run
from samplewise.paths.base import Block, Job
from samplewise.paths.refit import refit_block
from samplewise.sources.base import Draw, Strata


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


@dataclass(frozen=True, eq=False)
class MixedScores(Scores):
    """The scores of a draw with strata, and the risk of each of its trainings before they were mixed."""

    unmixed: Floats
    strata: Strata


@dataclass(frozen=True, eq=False)
class Tally:
    """One draw. `scores` has None for a loss that the test rows leave undefined; arrays have a row per repeat."""

    number: int
    scores: list[Scores | None]
    seconds: Floats
    failed: Array
    errors: list[str]
    warnings: list[list[str]]
    cuts: Array
    swapped: Array


def tally_draw(run: Run, number: int, watch: Callable[[int], None] | None = None) -> Tally:
    """`watch` is told before each block how many points are done. It may stop the draw by raising."""
    watch = watch or (lambda done: None)
    watch(0)
    draw = run.source.draw(run.request, number)
    jobs = run.jobs(draw, number)
    scorers = [_Scorer(run, loss, draw) if _defined(run, loss, draw) else None for loss in run.losses]
    seconds, failed = np.zeros((len(jobs), run.points)), np.zeros((len(jobs), run.points), dtype=bool)
    errors = [""] * len(run.estimators)
    warnings: list[list[str]] = [[] for _ in run.estimators]
    streams = [_timed(blocks) for blocks in run.predictions(jobs)]
    start = 0
    for step, timed_blocks in enumerate(zip(*streams, strict=True)):
        estimator, part = divmod(step, len(jobs[0].blocks))
        points = slice(start, start := start + len(jobs[0].blocks[part]))
        for repeat, (block, spent) in enumerate(timed_blocks):
            seconds[repeat, points] = spent / (start - points.start) if block.seconds is None else block.seconds
            failed[repeat, points][list(block.errors)] = True
            errors[estimator] = errors[estimator] or next(iter(block.errors.values()), "")
            warnings[estimator] += block.warnings
        with np.errstate(all="ignore"):
            for scorer in filter(None, scorers):
                scorer.add(points, [block for block, _ in timed_blocks], jobs, part)
        if start < run.points:
            watch(start)
    unswapped = np.zeros(len(run.request.sizes), dtype=bool)
    tally = Tally(
        number,
        [scorer.scores if scorer else None for scorer in scorers],
        seconds,
        failed,
        errors,
        [list(dict.fromkeys(messages))[:5] for messages in warnings],
        np.array([training.cuts for training in draw.trainings]),
        np.array([unswapped if training.swapped is None else training.swapped for training in draw.trainings]),
    )
    return tally if draw.strata is None else _mixed(tally, draw.strata)


def has_recovered(run: Run, tally: Tally) -> bool:
    """Whether a fit that failed works now, as it may once there is memory. Only such fits are tried."""
    if not tally.failed.any():
        return False
    jobs = run.jobs(run.source.draw(run.request, tally.number), tally.number)
    for repeat, point in np.argwhere(tally.failed):
        job, (estimator, size) = jobs[repeat], divmod(point, len(run.request.sizes))
        if not refit_block(seeded(run.estimators[estimator], job.seed), job, job.sizes[[size]]).errors:
            return True
    return False


def _mixed(tally: Tally, strata: Strata) -> Tally:
    """From a row per training to a row per repeat."""

    def mean(values: Floats) -> Floats:
        weighted = values * np.tile(strata.probabilities, values.shape[1] // strata.probabilities.shape[1])
        return weighted[0::2] + weighted[1::2]

    def mixed(scores: Scores) -> MixedScores:
        means = replace(scores, risk=mean(scores.risk), train_risk=mean(scores.train_risk))
        return MixedScores(**vars(means), unmixed=scores.risk, strata=strata)

    return replace(
        tally,
        scores=[scores and mixed(scores) for scores in tally.scores],
        seconds=mean(tally.seconds),
        failed=tally.failed[0::2] | tally.failed[1::2],
        cuts=tally.cuts[0::2],
        swapped=tally.swapped[0::2] | tally.swapped[1::2],
    )


class _Scorer:
    def __init__(self, run: Run, loss: Loss, draw: Draw) -> None:
        test, shape = draw.test, (len(draw.trainings), run.points)
        weights = np.ones(len(test)) if test.weights is None else test.weights
        self.loss, self.y, self.shares = loss, test.y, weights / weights.sum()
        self.buckets = _buckets(draw, run.source.units, loss.most_buckets)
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
            scores.train_risk[repeat, points] = loss.score_prefixes(
                job.train.y, block.train[loss.output], job.train.weights, job.blocks[part]
            )
            if influence is not None:
                if self.probabilities is not None:
                    influence *= self.probabilities[repeat, points, None]
                scores.influence[points] += influence
                influence *= np.where(risk > 0, 1 / risk, 0)[:, None]
                scores.relative_influence[points] += influence
        if loss.has_split:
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


def _defined(run: Run, loss: Loss, draw: Draw) -> bool:
    """Test rows must carry weight, and a measure such as AUC or F1 needs two classes among them."""
    counted = draw.test.y if draw.test.weights is None else draw.test.y[draw.test.weights > 0]
    needs_classes = run.request.task.classes is not None and not loss.by_row
    return len(counted) > 0 and not (needs_classes and np.ptp(counted) == 0)


def _buckets(draw: Draw, units: int | None, most: int) -> Buckets | None:
    if draw.test_units is None or units is None or units < 2:
        return None
    count = min(units, most)
    labels, starts = np.unique(draw.test_units * count // units, return_index=True)
    return Buckets(labels, starts, count)


def _timed(blocks: Iterator[Block]) -> Iterator[tuple[Block, float]]:
    started = time.perf_counter()
    for block in blocks:
        yield block, time.perf_counter() - started
        started = time.perf_counter()
