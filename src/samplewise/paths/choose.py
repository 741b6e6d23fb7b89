"""Picks the fastest path that gives the same predictions as refitting."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import is_classifier

from samplewise.learners.routing import fit_rows
from samplewise.paths.base import Block, Job, Method, Path
from samplewise.paths.blend import BLEND
from samplewise.paths.inputs import WORKSPACE, Matrices, is_readable, width_of
from samplewise.paths.kernel import GAUSSIAN_PROCESS, KERNEL_RIDGE, check_rows
from samplewise.paths.lda import LDA
from samplewise.paths.linear.method import LEAST_SQUARES, RIDGE
from samplewise.paths.logistic.method import LOGISTIC
from samplewise.paths.naive_bayes import GAUSSIAN_NAIVE_BAYES, MULTINOMIAL_NAIVE_BAYES
from samplewise.paths.neighbours import NEAREST_NEIGHBOURS
from samplewise.paths.refit import REFIT
from samplewise.paths.steps import Preparation, densifies, unwrap
from samplewise.paths.trees.method import TREES, for_trial

METHODS = (
    RIDGE,
    LEAST_SQUARES,
    LOGISTIC,
    KERNEL_RIDGE,
    GAUSSIAN_PROCESS,
    NEAREST_NEIGHBOURS,
    GAUSSIAN_NAIVE_BAYES,
    MULTINOMIAL_NAIVE_BAYES,
    LDA,
    TREES,
    BLEND,
)


def choose_path(estimators: Sequence[Any], job: Job, budget: float | None = None) -> Path:
    """The path for these estimators on jobs like `job`, whose last size is the largest that will be asked."""
    readable = cache(partial(is_readable, job))

    def method_for(estimator: Any) -> Method | None:
        check_rows(estimator, job)
        preparation, model = unwrap(estimator)
        method = next((method for method in METHODS if type(model) in method.models), None)
        if method is None or (budget and budget < method.start_seconds(model)) or not _is_valid(estimator, job, method):
            return None
        routed = get_config()["enable_metadata_routing"]  # the user then says whether a scaler gets the weights
        if preparation != Preparation() and job.train.weights is not None and (job.legacy or routed):
            return None
        stays_sparse = issparse(job.train.X) and not densifies(estimator)
        takes_rows = method.any_rows or (method.sparse if stays_sparse else readable(gaps=preparation.impute))
        return method if takes_rows and method.claims(estimator, job) else None

    methods = [method_for(estimator) for estimator in estimators]
    if not any(methods):
        return REFIT
    names = dict.fromkeys((method or REFIT).name for method in methods)
    pairs = list(zip(methods, estimators, strict=True))
    quick = all(method and method.has_quick_fits(estimator, job) for method, estimator in pairs)
    cheap = all(method.has_cheap_sizes(estimator, job) for method, estimator in pairs if method)
    places = [METHODS.index(method) if method else None for method in methods]
    return Path(
        " + ".join(names),
        partial(_predict, places, Matrices()),
        cheap,
        quick,
    )


def size_cost(path: str) -> float:
    """That of the one-pass method with this name."""
    return next((method.size_cost for method in METHODS if method.name == path), Method.size_cost)


def _predict(places: list[int | None], matrices: Matrices, estimators: Sequence[Any], job: Job) -> Iterator[Block]:
    """The methods come as their `places` in METHODS, which any pickler can send to a worker."""
    methods = [None if place is None else METHODS[place] for place in places]

    def family(position: int) -> Any:
        method = methods[position]
        return (method, method.family(estimators[position])) if method and method.family else position

    streams = []
    for _, group in groupby(range(len(estimators)), family):
        positions = list(group)
        method, chosen = methods[positions[0]], [estimators[i] for i in positions]
        streams.append(
            (method or REFIT).predict(chosen, matrices.in_job(job) if method and not method.any_rows else job)
        )
    return chain.from_iterable(streams)


def _is_valid(estimator: Any, job: Job, method: Method) -> bool:
    """Fit a few harmless rows. If the estimator rejects its parameters or weights, refitting reports it."""
    if not width_of(job) or is_classifier(estimator) != (job.classes is not None):
        return False
    y = np.arange(3.0) if job.classes is None else np.tile(job.classes[: method.trial_classes], 3)
    width = min(width_of(job), WORKSPACE // len(y) ** 2 + 1)  # fewer columns, so that many classes stay cheap
    X = np.random.default_rng(0).random((len(y), width))
    weights = None if job.train.weights is None else np.ones(len(y))
    with warnings.catch_warnings(action="ignore"):
        try:
            fit_rows(for_trial(estimator, 0), X, y, weights)
        except np.linalg.LinAlgError:
            pass  # the fault of these few rows
        except Exception:
            return False
    return True
