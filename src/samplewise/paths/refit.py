"""The general path: a fresh clone for each size."""

import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from samplewise.core.arrays import Array, Ints
from samplewise.core.task import Output, class_positions
from samplewise.learners.fitting import seeded, weight_arguments
from samplewise.paths.base import Block, Job, Path


def predict(estimators: Sequence[Any], job: Job) -> Iterator[Block]:
    for estimator in estimators:
        template = seeded(estimator, job.seed)
        for sizes in job.blocks:
            yield refit_block(template, job, sizes)


def refit_block(estimator: Any, job: Job, sizes: Ints) -> Block:
    test = {output: _blank(job, output, len(sizes), len(job.test)) for output in job.outputs}
    train = {output: _blank(job, output, len(sizes), sizes[-1]) for output in job.outputs}
    seconds, errors = np.zeros(len(sizes)), {}
    with warnings.catch_warnings(record=True, action="always") as caught:
        for i, size in enumerate(sizes):
            try:
                started = time.perf_counter()
                model = _fit(estimator, job, size)
                seconds[i] = time.perf_counter() - started
                for output in job.outputs:
                    test[output][i] = ask(model, output, job.test.features(), job.classes)
                    train[output][i, :size] = ask(model, output, job.train.features(0, size), job.classes)
            except Exception as error:
                errors[i] = f"{type(error).__name__}: {error}"
    return Block(test, train, seconds, errors, [f"{w.category.__name__}: {w.message}" for w in caught])


def ask(model: Any, output: Output, X: Any, classes: Array | None) -> Array:
    """One output of a fitted model, in the form that `Output` describes."""
    if output == "prediction":
        predictions = np.asarray(model.predict(X)).ravel()
        return predictions if classes is None else class_positions(classes, predictions)
    assert classes is not None
    values = np.asarray(model.predict_proba(X) if output == "probability" else model.decision_function(X))
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    seen = class_positions(classes, np.asarray(getattr(model, "classes_", classes)))
    aligned = np.full((len(values), len(classes)), 0.0 if output == "probability" else -np.inf)
    aligned[:, seen] = values[:, : len(seen)] if len(seen) == 1 else values
    return aligned


def _fit(estimator: Any, job: Job, size: int) -> Any:
    model = clone(estimator, safe=False)
    y = job.train.y[:size]
    weights = None if job.train.weights is None else job.train.weights[:size].copy()
    labels = y.copy() if job.classes is None else job.classes[y]
    model.fit(job.train.features(0, size), labels, **weight_arguments(model, weights))
    return model


def _blank(job: Job, output: Output, sizes: int, rows: int) -> Array:
    if job.classes is None:
        return np.zeros((sizes, rows))
    if output == "prediction":
        return np.zeros((sizes, rows), dtype=np.int64)
    return np.zeros((sizes, rows, len(job.classes)))


REFIT = Path("refit", predict)
