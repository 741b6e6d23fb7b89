"""Claims a logistic regression only where its own solver is seen to reach the optimum."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from samplewise.core.outputs import ask
from samplewise.learners.routing import fit_rows
from samplewise.paths.base import Job, Method, blank_block
from samplewise.paths.inputs import UnsuitableRows, in_double_precision, width_of
from samplewise.paths.logistic.objective import MOST_FACTORED
from samplewise.paths.logistic.walk import FELT_PENALTY, LogisticPass
from samplewise.paths.onepass import alone
from samplewise.paths.scores import has_few_classes
from samplewise.paths.steps import unwrap

_CHEAP_WORK, _CHEAP_COEFFICIENTS = 500_000, 200
"""Up to this much work a step, on dense rows, a refit is mostly overhead, and the path is many times quicker."""
_TRIALS = 3
_FEWEST_TRIAL_ROWS = 300
_TRIAL_TEST_ROWS = 500
_SHARE_OF_MAX_ITER = 0.75
"""Other draws need other numbers of iterations, so a trial must leave some to spare."""
_MOST_DISAGREEMENT = 0.02
"""Mean total variation between the two fits' probabilities. The default `tol` leaves up to 0.015 on wide tables."""
_MOST_WITHIN_CLASS = 0.2
"""The same as a share of each class's mean probability. For a rare class, any two fits are within 0.02."""


def _claims(estimator: Any, job: Job) -> bool:
    preparation, model = unwrap(estimator)
    supported = preparation.suits(model.fit_intercept) and _is_smooth_l2(model)
    return supported and _is_quicker(model, job) and _passes_trials(estimator, job)


def _is_quicker(model: Any, job: Job) -> bool:
    """Without a Hessian the path saves only overhead, and it loses that where sizes are solved and then refitted."""
    felt = FELT_PENALTY * model.tol * model.C * job.largest <= 1
    return has_few_classes(job) and (felt or width_of(job) * _scores(job) < MOST_FACTORED)


def _scores(job: Job) -> int:
    assert job.classes is not None
    return 1 if len(job.classes) == 2 else len(job.classes)


def _work_per_row(job: Job) -> float:
    """About the operations that one step of a solver spends on a row."""
    X = job.train.X
    return ((X.nnz / X.shape[0] if issparse(X) else width_of(job)) + 10) * _scores(job)


def _has_cheap_sizes(estimator: Any, job: Job) -> bool:
    few = width_of(job) * _scores(job) <= _CHEAP_COEFFICIENTS and not issparse(job.train.X)
    return few and job.largest * _work_per_row(job) <= _CHEAP_WORK


def _is_smooth_l2(model: Any) -> bool:
    """scikit-learn 1.8 moved the choice of penalty from `penalty` to `l1_ratio`, and dropped `multi_class`."""
    return bool(
        model.solver in ("lbfgs", "newton-cg", "newton-cholesky")
        and getattr(model, "penalty", "l2") in ("l2", "deprecated")
        and not model.l1_ratio
        and np.isfinite(model.C)
        and getattr(model, "multi_class", "auto") in ("auto", "deprecated")
    )


def _passes_trials(estimator: Any, job: Job) -> bool:
    """Fit the estimator itself at a few sizes. On unscaled features it often runs out of iterations."""
    assert job.classes is not None
    affordable = int(_CHEAP_WORK / _work_per_row(job)) + _FEWEST_TRIAL_ROWS
    spaced = job.sizes[:: -max(len(job.sizes) // _TRIALS, 1)][:_TRIALS]
    sizes = np.unique(np.minimum(spaced, affordable))
    trial = replace(job, test=job.test.select(slice(_TRIAL_TEST_ROWS)), outputs=frozenset({"probability"}))
    trial = replace(in_double_precision(trial, sizes[-1]), blocks=[sizes])
    block = blank_block(trial, sizes)
    try:
        with np.errstate(all="ignore"):
            doubted = LogisticPass(estimator, trial).fill(sizes, block)
    except UnsuitableRows:
        return False
    vouched = zip(sizes[~doubted], block.test["probability"][~doubted], strict=True)
    return not doubted[-1] and all(_agrees(estimator, trial, size, found) for size, found in vouched)


def _agrees(estimator: Any, job: Job, size: int, probabilities: Any) -> bool:
    assert job.classes is not None
    rows, fitted = job.train.select(slice(size)), clone(estimator)
    with warnings.catch_warnings(action="ignore"):
        try:
            fit_rows(fitted, rows.features(), job.classes[rows.y], rows.weights)
            expected = ask(fitted, "probability", job.test.features(), job.classes)
        except ValueError:
            return False
    model = unwrap(fitted)[1]
    gaps = np.abs(probabilities - expected).mean(axis=0)
    close = gaps.sum() / 2 <= _MOST_DISAGREEMENT and (gaps <= _MOST_WITHIN_CLASS * probabilities.mean(axis=0)).all()
    return bool(close and model.n_iter_.max() <= _SHARE_OF_MAX_ITER * model.max_iter)


LOGISTIC = Method(
    "logistic",
    (LogisticRegression,),
    alone(LogisticPass),
    _claims,
    sparse=True,
    has_cheap_sizes=_has_cheap_sizes,
    size_cost=0.7,
)
