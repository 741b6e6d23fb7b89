"""Bias and variance point by point: many fits, their mean, and the truth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, MaybeNone, count_rows, numeric_matrix, take
from samplewise.core.result import Result
from samplewise.core.rows import Rows
from samplewise.core.task import Output, Task
from samplewise.core.words import counted, number
from samplewise.learners.fitting import seeded
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare
from samplewise.measure.run import Run
from samplewise.paths.refit import refit_block
from samplewise.sources.discrete import Discrete
from samplewise.sources.simulator import Simulator, class_probabilities

_POINTS = 200
_MOST_PREDICTIONS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ensemble(Result):
    """One learner, fitted to many independent training sets. For a classifier, a fit is P(last class | x).

    `bias + variance` is the mean squared distance of the fits from the truth, at each point.

    Attributes:
        X: The inputs at which the fits are compared, one per row.
        fits: Fits × inputs.
        mean: The average fit.
        truth: E[y | x]; None if the source does not know it.
        bias: Bias², (mean − truth)²; None without the truth. With r fits it is too high by variance / r.
        variance: The spread of the fits around their mean.
        size: Rows per training set.
    """

    X: Array
    fits: Floats
    mean: Floats
    truth: Floats | None
    bias: Floats | MaybeNone
    variance: Floats
    size: int

    def __repr__(self) -> str:
        bias = "" if self.bias is None else f"bias² {number(self.bias.mean())}, "
        return (
            f"Ensemble({counted(len(self.fits), 'fit')} on {counted(self.size, 'row')} each; averaged over "
            f"{counted(len(self.mean), 'input')}: {bias}variance {number(self.variance.mean())})"
        )


def fit_ensemble(
    estimator: Any, source: Any, *, size: int, repeats: int = 100, at: Any = None, random_state: int | None = 0
) -> Ensemble:
    """Fit a learner to many fresh training sets, and keep what each fit predicts.

    Args:
        estimator: Any estimator. A classifier without probabilities gives 1 where it predicts the last class.
        source: A `Simulator` or a `Discrete`.
        size: Rows per training set.
        repeats: Training sets. They are those of `learning_curve` with the same seed and this one size.
        at: The inputs to predict. The default is an even grid over one feature, 200 drawn rows for several,
            and the distinct inputs of a `Discrete`.
        random_state: The seed.

    >>> import samplewise as sw
    >>> lines = sw.fit_ensemble(sw.LeastSquares(), sw.noisy_sine(), size=25, repeats=50)
    >>> lines.fits.shape, bool(lines.bias.mean() > lines.variance.mean())
    ((50, 200), True)
    """
    if not isinstance(source, Simulator | Discrete):
        raise ValueError(
            "fit_ensemble needs independent training sets, so pass a Simulator or a Discrete. "
            "For the variance on a table, use learning_curve."
        )
    options = Options(repeats=repeats, random_state=random_state, fast=False)
    run = prepare([estimator], source, [size], [None], options)
    X = _default_inputs(source) if at is None else _given_inputs(at)
    if run.request.repeats * count_rows(X) > _MOST_PREDICTIONS:
        raise ValueError(f"repeats × inputs is past the limit of {_MOST_PREDICTIONS:,}. Use fewer of either.")
    fits = _fits(run, X)
    truth, mean = _truth(source, run.request.task, X), fits.mean(axis=0)
    bias = None if truth is None else (mean - truth) ** 2
    inputs = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
    return Ensemble(X=inputs, fits=fits, mean=mean, truth=truth, bias=bias, variance=fits.var(axis=0), size=int(size))


def _given_inputs(at: Any) -> Any:
    X = at if hasattr(at, "tocsr") or hasattr(at, "columns") else np.asarray(at)
    if not X.ndim or not count_rows(X):
        raise ValueError(f"at must list the inputs to predict, one per row, not {at!r}.")
    return X[:, None] if X.ndim == 1 and X.dtype.kind in "fiub" else X


def _default_inputs(source: Simulator | Discrete) -> Any:
    X = source.example()[0]
    if isinstance(source, Discrete):
        firsts = sorted((group[0] for group in source.same_x()), key=source.exact_X.__getitem__)
        return take(X, np.array(firsts))
    matrix = numeric_matrix(X)
    if matrix is None or matrix.shape[1] != 1:
        return take(X, np.arange(_POINTS))
    grid = np.unique(matrix, axis=0)
    if len(grid) > _POINTS:
        low, high = np.quantile(matrix, [0.001, 0.999])
        grid = np.linspace(low, high, _POINTS)[:, None]
    return type(X)(grid, columns=X.columns) if hasattr(X, "columns") else grid


def _fits(run: Run, X: Any) -> Floats:
    task = run.request.task
    output: Output = "probability" if task.classifier and "probability" in task.outputs else "prediction"
    inputs = Rows.whole(X, np.zeros(count_rows(X)))
    fits = []
    for draw in range(run.draws):
        for job in run.jobs(run.source.draw(run.request, draw), draw):
            job = replace(job, test=inputs, outputs=frozenset([output]))
            block = refit_block(seeded(run.estimators[0], job.seed), job, job.blocks[0])
            if block.errors:
                raise ValueError(f"A fit on {counted(len(job.train), 'row')} failed: {shortened(block.errors[0])}.")
            fit = block.test[output][0]
            fits.append(fit[:, -1] if output == "probability" else _as_number(fit, task))
    return np.array(fits)


def _as_number(encoded: Any, task: Task) -> Floats:
    return (encoded if task.classes is None else encoded == len(task.classes) - 1).astype(float)


def _truth(source: Simulator | Discrete, task: Task, X: Any) -> Floats | None:
    rows = count_rows(X)
    if isinstance(source, Discrete):
        y = _as_number(task.encode(source.y), task)
        means = {tuple(source.X[g[0]]): np.average(y[g], weights=source.p[g]) for g in source.same_x()}
        return np.array([means.get(tuple(x), np.nan) for x in np.asarray(X, dtype=float)])
    if source.truth is None:
        return None
    truth = np.asarray(source.truth(X), dtype=float)
    if task.classes is not None:
        return class_probabilities(truth, task.classes, rows)[:, -1]
    if truth.size != rows:
        raise ValueError(f"truth(X) must return shape ({rows},), but returned shape {truth.shape}.")
    return truth.ravel()
