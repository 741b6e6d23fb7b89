"""The sizes and repeats that suit a source and a model, when the user names none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Ints, count_features
from samplewise.core.losses import Loss
from samplewise.core.losses.scorers import SCORED_ROWS
from samplewise.core.sizes import geometric_sizes
from samplewise.learners.families import family_of
from samplewise.learners.fitting import final_step, parts_of, seeded
from samplewise.measure.run import Run
from samplewise.paths.refit import refit_block
from samplewise.sources.base import Source

_FEWEST_ROWS_TO_SCALE = 4
"""One over the variance of fewer normal rows has no finite mean, and such a risk would swamp the curve."""
KERNEL_ROWS = 5_000
_DISTRIBUTION_ROWS = 500
_DENSE_POINTS = 40


def default_repeats(estimators: Sequence[Any], source: Source, losses: Sequence[Loss]) -> int:
    """A forest or a network takes long even on a few rows, so it gets no more than a large table would."""
    repeats = _repeats_for(source, losses)
    return min(repeats, 10 if source.pool else 20) if any(family_of(each).slow for each in estimators) else repeats


def _repeats_for(source: Source, losses: Sequence[Loss]) -> int:
    """Small tables are cheap to fit and noisy to test on, so they get more repeats."""
    facts = source.describe()
    if facts.rows is None:
        return 100
    if source.most_repeats is not None:
        rows, fewest = (10, 5) if all(loss.by_row for loss in losses) else (SCORED_ROWS, 3)
        return min(source.most_repeats, int(np.clip((facts.test_rows or 0) // rows, fewest, 20)))
    return 40 if facts.rows <= 2_000 else 20 if facts.rows <= 20_000 else 10


def largest_size(estimators: tuple[Any, ...], source: Source) -> int:
    """The pool, unless the model's cost grows with the square of the rows."""
    largest = source.pool or _DISTRIBUTION_ROWS
    return min(largest, KERNEL_ROWS) if any(family_of(each).quadratic for each in estimators) else largest


def default_grids(run: Run) -> tuple[Ints, Ints]:
    """Dense sizes for a one-pass path, and sparse ones for refitting.

    Both are geometric, with points at half the pool, where the split is last known, and at n ≈ d.
    """
    largest = int(run.request.sizes[-1])
    features = count_features(run.source.example()[0])
    landmarks = [run.source.pool // 2] if run.source.pool else []
    if features:
        landmarks.append(features + bool(getattr(final_step(run.estimators[0]), "fit_intercept", False)))
    smallest = _smallest_workable(run, largest)
    few = int(np.clip(round(1.5 * np.log2(largest / smallest)) + 1, 10, 20))
    dense, sparse = (geometric_sizes(smallest, largest, points, landmarks) for points in (_DENSE_POINTS, few))
    return dense, sparse


def _smallest_workable(run: Run, largest: int) -> int:
    """The first size, going up, at which a trial fit of some estimator works."""
    source, task = run.source, run.request.task
    size = 2 * len(task.classes) if task.classifier and task.classes is not None else 2
    if any(isinstance(part, StandardScaler) for estimator in run.estimators for part in parts_of(estimator)):
        size = max(size, _FEWEST_ROWS_TO_SCALE)
    if (facts := source.describe()).rows and facts.groups and not facts.time:
        size = max(size, round(facts.rows / facts.groups))
    if source.pool is None and task.classifier:
        # Nothing is swapped into a sample from a distribution, so start where one class alone is very unlikely.
        y = source.example()[1]
        commonest = np.unique(y, return_counts=True)[1].max() / len(y)
        size = max(size, int(np.ceil(np.log(1e-4) / np.log(commonest))))
    first = size = min(size, max(largest // 2, 1))
    while size < largest:
        if _works(run, size):
            return size
        size += max(1, size // 4)
    return first


def _works(run: Run, size: int) -> bool:
    trial = replace(run, request=replace(run.request, sizes=np.array([size])))
    jobs = trial.jobs(trial.source.draw(trial.request, 0), 0)
    few_rows = [replace(job, test=job.test.select(slice(10))) for job in jobs]
    return any(
        not any(refit_block(seeded(estimator, job.seed), job, job.blocks[0]).errors for job in few_rows)
        for estimator in run.estimators
    )
