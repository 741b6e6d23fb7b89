"""Fits and scores one draw."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.learners.fitting import seeded
from samplewise.measure.run import Run
from samplewise.measure.scores import Scorer, Scores
from samplewise.paths.base import Block, Schedule, on_demand
from samplewise.paths.refit import refit_block
from samplewise.sources.base import Strata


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
    segments: list[list[Scores]] = field(default_factory=list)
    """By loss and segment."""
    calibration: Scores | None = None


def tally_draw(
    run: Run, number: int, watch: Callable[[int], None] | None = None, schedule: Schedule = on_demand
) -> Tally:
    """`watch` is told before each block how many points are done. It may stop the draw by raising."""
    watch = watch or (lambda done: None)
    watch(0)
    draw = run.source.draw(run.request, number)
    jobs = [replace(job, schedule=schedule) for job in run.jobs(draw, number)]
    scorers = [Scorer(run, loss, draw) for loss in run.losses]
    by_segment = [Scorer(run, loss, draw, run.source.segments) for loss in run.losses if run.source.segments]
    calibration = Scorer(run, run.calibration, draw) if run.calibration else None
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
            for scorer in filter(None, [*scorers, *by_segment, calibration]):
                scorer.add(points, [block for block, _ in timed_blocks], jobs, part)
        if start < run.points:
            watch(start)
    unswapped = np.zeros(len(run.request.sizes), dtype=bool)
    tally = Tally(
        number,
        [scorer.whole for scorer in scorers],
        seconds,
        failed,
        errors,
        [list(dict.fromkeys(messages))[:5] for messages in warnings],
        np.array([training.cuts for training in draw.trainings]),
        np.array([unswapped if training.swapped is None else training.swapped for training in draw.trainings]),
        [scorer.scores for scorer in by_segment],
        calibration.whole if calibration else None,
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

    def mixed(scores: Scores) -> Scores:
        unmixed = scores.risk, strata.probabilities, strata.rare_counts
        return replace(scores, risk=mean(scores.risk), train_risk=mean(scores.train_risk), unmixed=unmixed)

    return replace(
        tally,
        scores=[scores and mixed(scores) for scores in tally.scores],
        seconds=mean(tally.seconds),
        failed=tally.failed[0::2] | tally.failed[1::2],
        cuts=tally.cuts[0::2],
        swapped=tally.swapped[0::2] | tally.swapped[1::2],
    )


def _timed(blocks: Iterator[Block]) -> Iterator[tuple[Block, float]]:
    started = time.perf_counter()
    for block in blocks:
        yield block, time.perf_counter() - started
        started = time.perf_counter()
