"""The general path: a fresh clone for each size."""

import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.pipeline import Pipeline

from samplewise.core.arrays import Array, Ints, count_rows, has_rows, take
from samplewise.core.outputs import ask
from samplewise.core.rows import Rows
from samplewise.core.task import Output
from samplewise.learners.adapters.base import tell_classes, trains_when_asked
from samplewise.learners.fitting import OneClass, fresh, global_seed, is_pairwise, seeded
from samplewise.learners.least_squares import LeastSquares
from samplewise.learners.routing import fit_rows
from samplewise.learners.spelling import Speller
from samplewise.learners.stopping import OWN_ROWS
from samplewise.learners.tuned_ridge import TunedRidge
from samplewise.paths.base import Block, Job, Path, blank_block
from samplewise.paths.inputs import WORKSPACE, as_numbers, columns_agree, width_of
from samplewise.sources.unlabelled import takes_unlabelled


def predict(estimators: Sequence[Any], job: Job) -> Iterator[Block]:
    for estimator in estimators:
        template = seeded(estimator, job.seed)
        yield from (refit_block(template, job, sizes) for sizes in job.blocks)


def refit_block(estimator: Any, job: Job, sizes: Ints) -> Block:
    """Fit a fresh copy of `estimator` at each size."""
    block, seconds = blank_block(job, sizes), np.zeros(len(sizes))
    fitter = _Fitter(estimator, job, sizes[-1])
    with warnings.catch_warnings(record=True, action="always") as caught:
        for i, size in enumerate(sizes.tolist()):
            try:
                started = time.perf_counter()
                model = fitter.fit(size)
                seconds[i] = time.perf_counter() - started
                for output in job.outputs - job.optional:
                    block.test[output][i], block.train[output][i, :size] = fitter.ask(model, output, size)
                for output in job.optional:
                    block.test[output][i] = fitter.ask_if_able(model, output, size)
            except (Exception, SystemExit) as error:  # a script's exit is the end of its fit, and not of the run
                block.errors[i] = f"{type(error).__name__}: {error}"
                for predictions in block.test.values():
                    predictions[i] = 0
    return replace(block, seconds=seconds, warnings=[f"{w.category.__name__}: {w.message}" for w in caught])


def with_refits(estimator: Any, job: Job, sizes: Ints, block: Block, left: Array) -> Block:
    """`block`, with the sizes that a quicker way has `left` filled in."""
    if not left.any():
        return block
    positions, redone = np.flatnonzero(left), sizes[left]
    refitted = refit_block(seeded(estimator, job.seed), job, redone)
    for output in job.outputs:
        block.test[output][positions] = refitted.test[output]
        block.train[output][positions] = 0
        block.train[output][positions, : redone[-1]] = refitted.train[output]
    if block.seconds is not None:
        block.seconds[positions] = refitted.seconds
    errors = {int(positions[i]): message for i, message in refitted.errors.items()}
    return replace(block, errors=errors, warnings=refitted.warnings)


class _Fitter:
    """Takes shortcuts for a plain estimator: parameters are checked once, a table of numbers is converted
    once, and one call predicts test and training rows. Any other sees its rows exactly as they were given."""

    def __init__(self, estimator: Any, job: Job, largest: int) -> None:
        self._estimator, self._job = estimator, job
        self._plain = _is_plain(estimator)
        self._checked, self._at_once = False, trains_when_asked(estimator)
        self._pairwise, self._speller = is_pairwise(estimator), Speller()
        self._stacked = _stack(job, largest) if self._plain and not self._pairwise else None

    def fit(self, size: int) -> Any:
        job, order = self._job, self._job.order(size)
        rows = job.train.select(order)
        X = self._features(rows, size) if self._stacked is None else self._stacked[len(job.test) + order]
        labels = rows.y.copy() if job.classes is None else job.classes[rows.y]
        if rows.unlabelled is not None and takes_unlabelled(self._estimator):
            more = np.random.default_rng(job.seed).permutation(rows.unlabelled)[
                : round(size / rows.labelled_share) - size
            ]
            X, labels = take(rows.X, np.append(rows.index, more)), np.append(labels, np.full(len(more), -1))

        def fitted(X: Any, y: Array) -> Any:
            model = deepcopy(self._estimator) if self._plain else fresh(self._estimator)
            if self._at_once and not self._speller.codes:
                tell_classes(model, job.classes)
            weights = None if rows.weights is None else rows.weights.copy()
            with nullcontext() if self._plain else global_seed(job.seed):
                groups = None if self._plain else rows.groups
                fit_rows(model, X, y, weights, groups, self._fit_params(rows), last_only=job.legacy)
                if self._at_once:
                    model.predict(self._speller.spelled(self._all_features(size)))  # it keeps the answer for `ask`
            return model

        try:
            with config_context(skip_parameter_validation=self._checked or None):
                model = self._speller.fit(fitted, X, labels)
        except ValueError as error:
            if not (job.from_distribution and job.classes is not None and OneClass.explains(error, labels)):
                raise
            warnings.warn("it refused a training set with one class, so that class was predicted", stacklevel=1)
            return OneClass(labels)
        self._checked = self._plain
        return model

    def ask(self, model: Any, output: Output, size: int) -> tuple[Array, Array]:
        job, tested = self._job, len(self._job.test)
        if self._stacked is None and not self._at_once:
            on_test = ask(model, output, self._features(job.test, size), job.classes)
            return on_test, ask(model, output, self._features(job.train.select(slice(size)), size), job.classes)
        answers = ask(model, output, self._all_features(size), job.classes)
        return answers[:tested], answers[tested:]

    def ask_if_able(self, model: Any, output: Output, size: int) -> Array | float:
        """For the test rows alone."""
        try:
            if self._at_once:
                return self.ask(model, output, size)[0]
            X = self._features(self._job.test, size) if self._stacked is None else self._all_features(0)
            return ask(model, output, X, self._job.classes)
        except (Exception, SystemExit):
            return np.nan

    def _fit_params(self, rows: Rows) -> dict[str, Any]:
        """Copies, since a callback keeps count of its rounds. Those with a value per row of the table are cut."""
        count = -1 if self._job.from_distribution else count_rows(rows.X)

        def for_fit(name: str, value: Any) -> Any:
            if name.rpartition("__")[2] in OWN_ROWS:  # early stopping replaces it
                return value
            return take(value, rows.index) if has_rows(value, count) else deepcopy(value)

        return {name: for_fit(name, value) for name, value in self._job.fit_params.items()}

    def _all_features(self, size: int) -> Any:
        """Those of the test rows, and then of the training rows."""
        job = self._job
        if self._stacked is None:
            return job.test.features_with(job.train.select(slice(size)))
        return self._stacked[: len(job.test) + size].copy()

    def _features(self, rows: Rows, size: int) -> Any:
        """A precomputed kernel keeps only the columns of the training rows."""
        if not self._pairwise:
            return rows.features()
        X, columns = rows.features(), self._job.train.index[self._job.order(size)]
        return (X if issparse(X) else np.asarray(X))[:, columns]


def _stack(job: Job, largest: int) -> Array | None:
    """Test rows above training rows. A large table gains nothing from this, and would pay in memory."""
    if (len(job.test) + largest) * width_of(job) > 4 * WORKSPACE or not columns_agree(job):
        return None
    test, train = as_numbers(job.test.features()), as_numbers(job.train.features(0, largest))
    if test is None or train is None or (test.dtype, test.shape[1]) != (train.dtype, train.shape[1]):
        return None
    return np.vstack([test, train])


def _is_plain(estimator: Any) -> bool:
    """Whether only known code will run: no subclass, function or search that could tell the difference."""
    if type(estimator) is Pipeline:
        return all(_is_plain(step) for _, step in estimator.steps)
    known = type(estimator) in (LeastSquares, TunedRidge) or type(estimator).__module__.startswith("sklearn.")
    return known and all(_is_constant(value) for value in vars(estimator).values())


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(item, Number) for item in value)  # texts could be column names
    return value is None or isinstance(value, Number | str)


REFIT = Path("refit", predict)
