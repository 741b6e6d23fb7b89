"""Bias and variance point by point: many fits, their mean, and the truth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, MaybeNone, count_rows
from samplewise.core.result import Result
from samplewise.core.rows import Rows
from samplewise.core.task import Output
from samplewise.core.words import counted, number
from samplewise.learners.fitting import seeded
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare
from samplewise.measure.run import Run
from samplewise.paths.refit import refit_block
from samplewise.sources.resolve import as_distribution

_MOST_PREDICTIONS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ensemble(Result):
    """One learner, fitted to many independent training sets. For a classifier, a fit is P(last class | x).

    `bias + variance` is the mean squared distance of the fits from the truth, at each point.

    Attributes
    ----------
    X
        The inputs at which the fits are compared, one per row.
    fits
        Fits × inputs.
    mean
        The average fit.
    truth
        E[y | x]; None if the source does not know it.
    bias
        Bias², (mean − truth)²; None without the truth. With r fits it is too high by variance / r.
    variance
        The spread of the fits around their mean.
    size
        Rows per training set.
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

    Parameters
    ----------
    estimator
        Any estimator. A classifier without probabilities gives 1 where it predicts the last class.
    source
        A `Simulator` or a `Discrete`.
    size
        Rows per training set.
    repeats
        Training sets. They are those of `learning_curve` with the same seed and this one size.
    at
        The inputs to predict. The default is an even grid over one feature, 200 random rows for several, and the
        distinct inputs of a `Discrete`.
    random_state
        The seed.

    Returns
    -------
    Ensemble
        Every fit, and their mean, bias and variance at each input.

    Examples
    --------
    >>> import samplewise as sw
    >>> lines = sw.fit_ensemble(sw.LeastSquares(), sw.noisy_sine(), size=25, repeats=50)
    >>> lines.fits.shape, bool(lines.bias.mean() > lines.variance.mean())
    ((50, 200), True)
    """
    source = as_distribution(
        source,
        "fit_ensemble needs independent training sets, so pass a Simulator or a Discrete. "
        "For the variance on a table, use learning_curve.",
    )
    options = Options(repeats=repeats, random_state=random_state, fast=False)
    run = prepare([estimator], source, [size], [None], options)
    X = source.typical_inputs() if at is None else _given_inputs(at)
    if run.request.repeats * count_rows(X) > _MOST_PREDICTIONS:
        raise ValueError(f"repeats × inputs is past the limit of {_MOST_PREDICTIONS:,}. Use fewer of either.")
    fits = _fits(run, X)
    truth, mean = source.mean_target(X, run.request.task), fits.mean(axis=0)
    bias = None if truth is None else (mean - truth) ** 2
    inputs = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
    return Ensemble(X=inputs, fits=fits, mean=mean, truth=truth, bias=bias, variance=fits.var(axis=0), size=int(size))


def _given_inputs(at: Any) -> Any:
    X = at if hasattr(at, "tocsr") or hasattr(at, "columns") else np.asarray(at)
    if not X.ndim or not count_rows(X):
        raise ValueError(f"at must list the inputs to predict, one per row, not {at!r}.")
    return X[:, None] if X.ndim == 1 and X.dtype.kind in "fiub" else X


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
            fits.append(fit[:, -1] if output == "probability" else task.as_number(fit))
    return np.array(fits)
