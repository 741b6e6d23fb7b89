"""Awkward tables, and the comparison of a path's predictions with those of refitting."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from samplewise.core.rows import Rows
from samplewise.core.task import outputs_of
from samplewise.paths.base import Job
from samplewise.paths.refit import REFIT

TRAIN, TEST = 150, 40
SIZES = np.array([1, 2, 5, 7, 7, 9, 21, 22, 60, 149, 150])
CONVERGED = {"solver": "newton-cholesky", "tol": 1e-10}
"""Settings at which a refitted logistic regression is its optimum, so that it can be compared closely."""


def table(kind, seed=0):
    """Features (never negative), a signal that depends on them, and weights or None."""
    rng = np.random.default_rng(seed)
    rows = TRAIN + TEST
    X = rng.gamma(4, 0.5, (rows, 30 if kind == "wide" else 6))
    signal = X @ rng.normal(size=X.shape[1]) + rng.normal(size=rows)
    levels = np.eye(4)[rng.choice(4, rows, p=[0.5, 0.3, 0.15, 0.05])]
    weights = rng.uniform(0.1, 3, rows) if "weights" in kind else None
    if kind == "zero weights":
        weights[[0, 4, 5, 30, 100]] = 0
    elif kind == "collinear":
        X = np.column_stack([X, X[:, 0], X[:, 1] + 2 * X[:, 2]])
    elif kind == "badly scaled":
        X = X * [1e-4, 1e-2, 1, 1, 1e2, 1e4]
    elif kind == "far from zero":
        X = X + 1e4
    elif kind == "constant":
        X = np.column_stack([X, np.zeros(rows), np.full(rows, 3.0)])
    elif kind == "inexact constant":
        X = np.column_stack([X, np.full(rows, 0.1)])
    elif kind == "float32":
        X = X.astype(np.float32)
    elif kind == "one-hot frame":
        X = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(levels.astype(bool)).add_prefix("level "))
    elif "gaps" in kind:
        X = np.column_stack([X, levels])
        X[:, :4][rng.random((rows, 4)) < 0.2] = np.nan
        X[:7, 1], X[-1, 5] = np.nan, np.nan
    return X, signal, weights


def make_job(estimator, X, signal, weights=None, *, sizes=SIZES, classes=3, blocks=3, tested=TEST):
    """The last rows are for testing. For a classifier the signal is cut into classes, the last one rare."""
    y, labels, outputs = signal, None, frozenset({"prediction"})
    if is_classifier(estimator):
        y = np.searchsorted(np.quantile(signal, np.linspace(0, 0.85, classes)[1:]), signal)
        labels, outputs = np.array(list("abcdefghij"[:classes])), outputs_of(estimator)
    rows = Rows.whole(X, y, weights)
    cut = [part for part in np.array_split(np.asarray(sizes), blocks) if len(part)]
    return Job(rows.select(slice(-tested)), rows.select(slice(-tested, None)), cut, labels, outputs, seed=0)


def assert_matches_refit(path, estimators, job):
    reference = job
    if getattr(job.train.X, "dtype", None) == np.float32:
        X = job.train.X.astype(float)
        reference = replace(job, train=replace(job.train, X=X), test=replace(job.test, X=X))
    blocks = zip(path.predict(estimators, job), REFIT.predict(estimators, reference), strict=True)
    for (found, expected), sizes in zip(blocks, list(job.blocks) * len(estimators), strict=True):
        assert found.errors.keys() == expected.errors.keys()
        for i, size in enumerate(sizes):
            if i not in expected.errors:
                _assert_same(_outputs(found, i, size), _outputs(expected, i, size), size)


def _outputs(block, i, size):
    return {name: np.concatenate([block.test[name][i], block.train[name][i, :size]]) for name in block.test}


def _assert_same(found, expected, size):
    for name, values in expected.items():
        if values.dtype.kind == "i":
            ranked = np.sort(expected.get("probability", expected.get("score")), axis=1)
            tied = np.isclose(ranked[:, -1], ranked[:, -2], rtol=0, atol=1e-9) & (ranked[:, -1] != ranked[:, -2])
            np.testing.assert_array_equal(found[name][~tied], values[~tied], err_msg=f"n = {size}")
        else:
            scale = np.abs(values[np.isfinite(values)]).max(initial=0)
            np.testing.assert_allclose(found[name], values, rtol=0, atol=1e-6 * scale, err_msg=f"{name}, n = {size}")
