"""The sizes and repeats that suit a source and a model, when the user names none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Floats, Ints, count_features
from samplewise.core.losses import Loss
from samplewise.core.losses.scorers import SCORED_ROWS
from samplewise.core.setup import FEW_GROUPS
from samplewise.core.sizes import filled_in, geometric_sizes, halvings
from samplewise.core.task import Task
from samplewise.learners.adapters.base import trains_when_asked
from samplewise.learners.families import family_of
from samplewise.learners.fitting import final_step, parts_of
from samplewise.measure.run import Run
from samplewise.paths.refit import refit_block
from samplewise.paths.trees.method import for_trial
from samplewise.sources.base import Request, Source

_FEWEST_ROWS_TO_SCALE = 4
"""One over the variance of fewer normal rows has no finite mean, and such a risk would swamp the curve."""
KERNEL_ROWS = 5_000
_DISTRIBUTION_ROWS = 500
_DENSE_POINTS = 40
_SLOW_POINTS = 7
"""As many as the halvings of 400 rows. A smaller pool needs points between them to show a trend."""
_BRIEF_HALVINGS = 4
_AMPLE_TEST_ROWS = 10_000
"""One draw then tests on more rows than all the draws of a table of 20,000 do."""
_MOST_TURNS = 60
_FLATTERY = 0.1
"""A swapped-in class may save at most this share of the errors of guessing. Default sizes begin where that holds."""
_CHEAP_ROWS = 500
"""Up to here a fit costs about the same at any size. Above, a point in the last doubling costs more than it tells."""


def default_repeats(estimators: Sequence[Any], source: Source, losses: Sequence[Loss]) -> int:
    """A forest or a network takes long even on a few rows, so it gets one turn of the test rows, or part of one."""
    repeats, rows = _repeats_for(source, losses), source.describe().rows
    slow = any(family_of(each).slow for each in estimators)
    if source.describe().few_groups and source.folds > 1:
        turn = source.folds * source.repeats_per_draw  # whole turns, so that each group counts equally often
        return turn if slow else turn * -(-repeats // turn)
    if not slow:
        return repeats
    if rows is None:
        return 20
    # A large table tests on so many rows that few draws are enough. With time, fewer would be longer blocks.
    return min(repeats, 10 if source.most_repeats else _repeats_of_a_slow_model(source, losses[0].task))


def testing_every_group(request: Request, source: Source) -> Request:
    """With as many more repeats as it takes to test each of a few groups."""
    if not _has_few_groups(source):
        return request
    probe, draws = replace(request, sizes=np.array([1]), repeats=_MOST_TURNS), 0
    untested = set(range(source.units or 0))
    while untested and 2 * draws < _MOST_TURNS:
        untested -= set(np.unique(np.asarray(source.draw(probe, draws).test_units)).tolist())
        draws += 1
    return replace(request, repeats=max(request.repeats, 2 * draws))


def _has_few_groups(source: Source) -> bool:
    return source.folds > 1 and (source.describe().groups or FEW_GROUPS) < FEW_GROUPS


def _repeats_of_a_slow_model(source: Source, task: Task) -> int:
    work = _work(source, task)
    if (source.units or 0) >= _AMPLE_TEST_ROWS * source.folds:
        return 2
    return 10 if work <= 3_000 else 6 if work <= 8_000 else 4


def _work(source: Source, task: Task) -> float:
    """The rows of an ordinary table that would take as long."""
    return (source.describe().rows or 0) * breadth(source, task)


def breadth(source: Source, task: Task) -> float:
    """How many ordinary rows one row costs. Columns and classes past the usual few cost as rows do."""
    classes = len(task.classes) if task.classifier and task.classes is not None else 1
    return max((source.describe().features or 1) / 50, 1) * max(classes / 5, 1)


def takes_any_repeats(source: Source) -> bool:
    """Whether it is a table on which fewer repeats are just some of the same draws."""
    return not (source.pool is None or source.most_repeats or _has_few_groups(source))


def rival_plan(run: Run, first: Run | None, repeats: int | None) -> Request:
    """A rival needs no more repeats than a slow model, and stops where the `first` model of its race does."""
    source, request = run.source, run.request
    if not repeats and takes_any_repeats(source):
        request = replace(request, repeats=min(request.repeats, _repeats_of_a_slow_model(source, request.task)))
    if first is None:
        return request
    last, sizes = first.request.sizes[-1], request.sizes
    if sizes[-1] > last:
        sizes = np.append(sizes[sizes < last], last)
        sizes = brief_grid(run.asking(sizes=sizes)) if run.brief else sizes
    # With time the repeats cut the test period into its blocks, so all models need the same number.
    return replace(request, sizes=sizes, repeats=first.request.repeats if source.most_repeats else request.repeats)


def most_repeats(run: Run) -> int:
    """How far a close call is worth repeating. A large table tests on so many rows that the seed matters little."""
    source = run.source
    if source.most_repeats or source.pool is None:
        return run.request.repeats
    work = _work(source, run.request.task)
    return 40 if work <= 1_000 else 20 if work <= 3_000 else 10 if work <= 8_000 else run.request.repeats


def brief_grid(run: Run) -> Ints:
    """The largest size and its first halvings."""
    largest = int(run.request.sizes[-1])
    smallest = max(smallest_workable(run, largest), largest >> _BRIEF_HALVINGS)
    return filled_in(halvings(smallest, largest), _BRIEF_HALVINGS + 1, largest)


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


def default_grids(run: Run, *, try_fits: bool) -> tuple[Ints, Ints]:
    """Dense sizes for a one-pass path, and sparse ones for refitting.

    On a table both hold the halvings of the pool, so that any two models have those in common. Half the pool is where
    the split is last known. A slow model gets little else; others, and linear ones, get a point at n ≈ d.
    """
    largest, pool = int(run.request.sizes[-1]), run.source.pool
    smallest, families = (
        smallest_workable(run, largest, try_fits=try_fits),
        [family_of(each) for each in run.estimators],
    )
    slow = any(family.slow for family in families)
    landmarks = [pool // 2, *halvings(smallest, largest)] if pool else []
    features = count_features(run.source.example()[0])
    if features and (not slow or any(family.linear for family in families) or not pool):
        landmarks.append(features + bool(getattr(final_step(run.estimators[0]), "fit_intercept", False)))
    landmarks = [size for size in landmarks if smallest <= size <= largest]
    dense = geometric_sizes(smallest, largest, _DENSE_POINTS, landmarks)
    few = int(np.clip(round(1.5 * np.log2(largest / smallest)) + 1, 10, 20))
    if not pool:
        return dense, geometric_sizes(smallest, largest, few, landmarks)
    sparse = filled_in(landmarks, _SLOW_POINTS if slow else few, max(largest // 2, _CHEAP_ROWS))
    return dense, sparse


def smallest_workable(run: Run, largest: int, *, try_fits: bool = False) -> int:
    """The first size, going up, at which a trial fit of some estimator works. Without trials, the first that might."""
    source, task = run.source, run.request.task
    size = 2 * len(task.classes) if task.classifier and task.classes is not None else 2
    if any(isinstance(part, StandardScaler) for estimator in run.estimators for part in parts_of(estimator)):
        size = max(size, _FEWEST_ROWS_TO_SCALE)
    if (facts := source.describe()).rows and facts.groups and not (facts.time or facts.few_groups):
        size = max(size, round(facts.rows / facts.groups))
    if task.classifier and not facts.stratify and len(counts := source.class_rows(task)) > 1:
        size = max(size, _rows_for_every_class(np.array(counts) / sum(counts), largest // 3))
    if source.pool is None and task.classifier:
        # Nothing is swapped into a sample from a distribution, so start where one class alone is very unlikely.
        y = source.example()[1]
        commonest = np.unique(y, return_counts=True)[1].max() / len(y)
        size = max(size, int(np.ceil(np.log(1e-4) / np.log(commonest))))
    first = size = min(size, max(largest // 2, 1))
    # A function or program is slow to fail. If it never works, the largest size alone is enough to report that.
    slow = all(map(trains_when_asked, run.estimators))
    while try_fits and size < largest:
        if not (error := trial_error(run, size)):
            return size
        if error.startswith(TimeoutError.__name__):  # more rows would take no less
            break
        size += size if slow else max(1, size // 4)
    return largest if slow and try_fits else first


def _rows_for_every_class(shares: Floats, most: int) -> int:
    """The size from which few test rows are of a class that a random subset lacks, or else `most`."""
    sizes = np.unique(np.geomspace(1, max(most, 1), 200).round().astype(int))
    lacking = (1 - shares) ** sizes[:, None] @ shares
    return int(sizes[lacking <= _FLATTERY * (1 - shares.max())].min(initial=most))


def trial_error(run: Run, size: int) -> str:
    """Why no estimator can be fitted on this many rows; empty if one can."""
    trial = run.asking(sizes=np.array([size]))
    jobs = trial.jobs(trial.source.draw(trial.request, 0), 0)
    few_rows = [replace(job, test=job.test.select(slice(10))) for job in jobs]
    error = ""
    for estimator in run.estimators:
        blocks = (refit_block(for_trial(estimator, job.seed), job, job.blocks[0]) for job in few_rows)
        if not (error := next((block.errors[0] for block in blocks if block.errors), "")):
            break
    return error
