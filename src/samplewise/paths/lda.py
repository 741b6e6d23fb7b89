"""Linear discriminant analysis from running class means and a running within-class scatter matrix."""

from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.base import Block, Job, Method
from samplewise.paths.cholesky import SMALLEST_EIGENVALUE, Cholesky
from samplewise.paths.inputs import read, width_of
from samplewise.paths.onepass import Pass, alone
from samplewise.paths.scores import class_scores, has_few_classes, tiles, write_classes
from samplewise.paths.steps import Preparation, unwrap
from samplewise.paths.sums import RunningGram, RunningSums, first_rows

MOST_FEATURES = 2_500

_Planes = tuple[Floats, Floats]


class _DiscriminantPass(Pass):
    def __init__(self, estimator: Any, job: Job) -> None:
        assert job.classes is not None
        preparation, self._model = unwrap(estimator)
        self._prepared = preparation != Preparation()
        self._train, self._test = train, test = read(job.train, job.largest), read(job.test, len(job.test))
        labels, classes, width = job.train.y[: job.largest], len(job.classes), train.shape[1]
        self._raw_origins = train[np.minimum(first_rows(labels, classes), len(train) - 1)]
        self._shift = train[0].copy()
        train -= self._shift
        test -= self._shift
        self._origins = origins = self._raw_origins - self._shift
        self._surprises = _surprises(train, labels)
        self._scatter = RunningGram(self._surprises.__getitem__, width)
        self._sums = RunningSums(
            lambda part: np.column_stack([np.ones(len(labels[part])), train[part] - origins[labels[part]]]),
            width + 1,
            labels=labels,
            classes=classes,
        )
        self.footprint = (4 * classes + width) * (width + 1)

    def fill(self, sizes: Ints, out: Block) -> Array:
        sums = self._sums.at(sizes)
        counts, seen = sums[:, :, 0], sums[:, :, 0] > 0
        means = sums[:, :, 1:] / counts[:, :, None] + self._origins
        means[~seen] = 0
        model, found = self._model, seen.sum(axis=1)
        priors = counts / sizes[:, None] if model.priors is None else np.zeros(seen.shape) + model.priors
        doubted = (found < 2) | (found >= sizes)
        if model.priors is not None or model.n_components is not None:
            doubted |= ~seen.all(axis=1)
        solve = self._by_whitening if model.solver == "svd" else self._by_covariance
        slopes, offsets = solve(sizes, seen, means, priors, doubted)
        offsets += np.log(priors)
        models, (first, second) = _pairs(seen)
        for terms in (slopes, offsets):
            difference = terms[models, second] - terms[models, first]
            terms[models, first], terms[models, second] = -difference, difference
        test, train = self._test.__getitem__, self._train.__getitem__
        for rows, tile, views in tiles(out, sizes, test, train, *means.shape[1:]):
            scores = class_scores(slopes[tile], rows)
            scores += offsets[tile, :, None]
            write_classes(views, scores, partial(_probabilities, seen[tile]))
        return doubted

    def _by_whitening(self, sizes: Ints, seen: Array, means: Floats, priors: Floats, doubted: Array) -> _Planes:
        """Slopes, and offsets without the priors. Sizes that cannot be solved are added to `doubted`."""
        whiteners = np.zeros((len(sizes), means.shape[2], means.shape[2]))
        for i in np.flatnonzero(~doubted):
            doubted[i] = not self._whiten(int(sizes[i]), seen[i], whiteners[i])
        centres = priors[:, None] @ means
        whitened = (means - centres) @ whiteners
        _, spread, axes = np.linalg.svd(np.sqrt(priors)[:, :, None] * whitened, full_matrices=False)
        doubted |= ~(spread[:, 0] > 1e-8)
        axes *= (spread > self._model.tol * spread[:, :1])[:, :, None]
        placed = whitened @ axes.mT
        slopes = placed @ (axes @ whiteners.mT)
        return slopes, -0.5 * np.square(placed).sum(axis=2) - (slopes @ centres.mT)[:, :, 0]

    def _whiten(self, size: int, seen: Array, out: Floats) -> bool:
        """Write W such that rows·W have unit scatter, and say whether that could be done."""
        scatter, freedom = self._scatter.at(size), size - np.count_nonzero(seen) * _subtracts_classes()
        varying = scatter.diagonal().nonzero()[0]
        if len(varying) < len(scatter):
            if not len(varying) or not self._ignores(self._raw_origins[seen][:, scatter.diagonal() == 0]):
                return False
            scatter = scatter.take(varying, axis=0).take(varying, axis=1)
        whitener = _whitener(scatter / freedom, self._model.tol**2 * freedom / size)
        if whitener is not None:
            out[varying, : len(whitener)] = whitener.T
        return whitener is not None

    def _ignores(self, constants: Floats) -> bool:
        """Whether the estimator drops columns with these values, one for each class.

        It does only if their class means come out exact; otherwise it scales up the rounding error.
        """
        exact = (constants * 256 % 1 == 0) & (np.abs(constants) < 1e6)
        return bool(exact.all() and not (self._prepared and np.ptp(constants, axis=0).any()))

    def _by_covariance(self, sizes: Ints, seen: Array, means: Floats, priors: Floats, doubted: Array) -> _Planes:
        shrinkage, width = self._model.shrinkage or 0.0, means.shape[2]
        means, slopes = (means + self._shift) * seen[:, :, None], np.zeros(means.shape)
        for i in np.flatnonzero(~doubted):
            covariance = self._scatter.at(int(sizes[i])) / sizes[i]
            trace = covariance.trace()
            covariance *= 1 - shrinkage
            covariance.flat[:: width + 1] += shrinkage * trace / width
            factor = Cholesky(covariance, np.full(width, trace))  # the estimator does not equilibrate
            doubted[i] = not factor.smallest > SMALLEST_EIGENVALUE / 10
            if not doubted[i]:
                slopes[i] = factor.solve(means[i].T).T
        distances = (slopes * means).sum(axis=2)
        doubted |= distances.max(axis=1) > 1e7  # the estimator does not centre, so its scores cancel
        return slopes, slopes @ self._shift - 0.5 * distances


def _surprises(X: Floats, labels: Ints) -> Floats:
    """Rows less their class's mean so far, scaled so that their Gram matrix is the scatter (Welford)."""
    surprises = np.zeros(X.shape)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        rows, before = X[members] - X[members[0]], np.arange(1, len(members))[:, None]
        rows[1:] -= rows[:-1].cumsum(axis=0) / before
        surprises[members[1:]] = rows[1:] * np.sqrt(before / (before + 1))
    return surprises


def _whitener(covariance: Floats, cutoff: float) -> Floats | None:
    """Whitens the directions in which the correlation matrix has an eigenvalue above `cutoff`."""
    factor = Cholesky(covariance, covariance.diagonal())
    if factor.is_accurate and factor.smallest > 10 * cutoff:
        return factor.whitener()
    values, vectors = np.linalg.eigh(covariance * factor.unit * factor.unit.T)
    kept = values > cutoff
    if not kept.any() or values[kept][0] < SMALLEST_EIGENVALUE * values[-1]:
        return None
    return (vectors[:, kept] * factor.unit / np.sqrt(values[kept])).T


def _pairs(seen: Array) -> tuple[Ints, Ints]:
    """The models that saw just two classes, and those classes. Their scores are −f and f."""
    pairs = seen.sum(axis=1) == 2
    return np.flatnonzero(pairs), np.nonzero(seen[pairs])[1].reshape(-1, 2).T


def _probabilities(seen: Array, scores: Floats) -> Floats:
    models, (first, second) = _pairs(seen)
    probabilities = np.zeros(scores.shape) if len(models) == len(seen) else softmax(scores, axis=1)
    chance = expit(scores[models, second])
    probabilities[models, first], probabilities[models, second] = 1 - chance, chance
    return probabilities


@cache
def _subtracts_classes() -> bool:
    """Whether this version of scikit-learn divides the scatter by n − classes, and not by n."""
    return bool(LinearDiscriminantAnalysis().fit([[-1], [1], [3], [5]], [0, 0, 1, 1]).coef_[0, 0] < 3)


def _claims(estimator: Any, job: Job) -> bool:
    preparation, model = unwrap(estimator)
    if model.covariance_estimator is not None or not has_few_classes(job):
        return False
    if model.priors is not None and not np.isclose(np.sum(model.priors), 1, rtol=0, atol=1e-12):
        return False
    if model.solver != "svd":
        fixed = model.shrinkage is None or isinstance(model.shrinkage, Real)
        return fixed and model.priors is None and preparation == Preparation() and width_of(job) <= MOST_FEATURES
    # On wide rows the estimator's own SVD, of about 8·n·d·min(n, d) operations, beats a d × d eigenproblem.
    sizes, width = job.sizes.astype(float), width_of(job)
    quicker = width <= 100 or len(sizes) * width**2 < 2 * (sizes * np.minimum(sizes, width)).sum()
    return quicker and width <= MOST_FEATURES and not preparation.impute


LDA = Method("lda", (LinearDiscriminantAnalysis,), alone(_DiscriminantPass), _claims)
