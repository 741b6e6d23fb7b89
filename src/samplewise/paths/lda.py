"""Linear discriminant analysis from running class means and a running within-class scatter matrix."""

from collections.abc import Sequence
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.base import Block, Job
from samplewise.paths.cholesky import SMALLEST_EIGENVALUE, Cholesky
from samplewise.paths.inputs import read, width_of
from samplewise.paths.onepass import Method, Pass, start_alone
from samplewise.paths.scores import class_scores, tiles, write_classes
from samplewise.paths.steps import Preparation, unwrap
from samplewise.paths.sums import RunningGram, RunningSums, first_rows

MOST_FEATURES = 4_000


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
        self.footprint = classes * (width + 1)

    def fill(self, sizes: Ints, outs: Sequence[Block]) -> Array:
        sums = self._sums.at(sizes)
        counts, seen = sums[:, :, 0], sums[:, :, 0] > 0
        means = sums[:, :, 1:] / counts[:, :, None] + self._origins
        slopes, offsets = np.zeros(means.shape), np.where(seen, 0.0, -np.inf)
        doubted = np.zeros(len(sizes), dtype=bool)
        for i, size in enumerate(sizes.tolist()):
            if (found := self._solve(size, seen[i], counts[i, seen[i]], means[i, seen[i]])) is None:
                doubted[i] = True
            elif len(found[0]) == 2:
                slopes[i, seen[i]], offsets[i, seen[i]] = (part - part[::-1] for part in found)
            else:
                slopes[i, seen[i]], offsets[i, seen[i]] = found
        test, train = self._test.__getitem__, self._train.__getitem__
        for rows, models, views in tiles(outs, sizes, test, train, *means.shape[1:]):
            scores = class_scores(slopes[models], rows)
            scores += offsets[models, :, None]
            write_classes(views, scores, partial(_probabilities, seen[models]))
        return doubted

    def _solve(self, size: int, seen: Array, counts: Floats, means: Floats) -> tuple[Floats, Floats] | None:
        """The slopes and offsets of the classes seen."""
        model = self._model
        whole = model.priors is not None or model.n_components is not None
        if not 1 < len(counts) < size or (whole and not seen.all()):
            return None
        priors = counts / size if model.priors is None else np.asarray(model.priors, dtype=float)
        scatter = self._scatter.at(size)
        if model.solver != "svd":
            return self._by_covariance(scatter / size, means + self._shift, priors)
        varying = scatter.diagonal() > 0
        if not varying.all() and not (varying.any() and self._ignores(self._raw_origins[seen][:, ~varying])):
            return None
        freedom = size - len(counts) * _subtracts_classes()
        whitener = _whitener(scatter[varying][:, varying] / freedom, model.tol**2 * freedom / size)
        if whitener is None:
            return None
        centre = priors @ means
        whitened = (means - centre)[:, varying] @ whitener.T
        _, spread, axes = np.linalg.svd(np.sqrt(priors)[:, None] * whitened, full_matrices=False)
        if not spread[0] > 1e-8:
            return None
        axes = axes[spread > model.tol * spread[0]]
        placed, slopes = whitened @ axes.T, np.zeros(means.shape)
        slopes[:, varying] = placed @ axes @ whitener
        return slopes, np.log(priors) - 0.5 * np.square(placed).sum(axis=1) - slopes @ centre

    def _ignores(self, constants: Floats) -> bool:
        """Whether the estimator drops columns with these values, one for each class.

        It does only if their class means come out exact; otherwise it scales up the rounding error.
        """
        exact = (constants * 256 % 1 == 0) & (np.abs(constants) < 1e6)
        return bool(exact.all() and not (self._prepared and np.ptp(constants, axis=0).any()))

    def _by_covariance(self, covariance: Floats, means: Floats, priors: Floats) -> tuple[Floats, Floats] | None:
        shrinkage, trace = self._model.shrinkage or 0.0, covariance.trace()
        covariance *= 1 - shrinkage
        covariance.flat[:: len(covariance) + 1] += shrinkage * trace / len(covariance)
        factor = Cholesky(covariance, np.full(len(covariance), trace))  # the estimator does not equilibrate
        if not factor.smallest > SMALLEST_EIGENVALUE / 10:
            return None
        slopes = factor.solve(means.T).T
        distances = (slopes * means).sum(axis=1)
        if distances.max() > 1e7:  # the estimator does not centre, so its scores cancel
            return None
        return slopes, np.log(priors) - 0.5 * distances + slopes @ self._shift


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


def _probabilities(seen: Array, scores: Floats) -> Floats:
    pairs = seen.sum(axis=1) == 2
    probabilities = np.zeros(scores.shape) if pairs.all() else softmax(scores, axis=1)
    models, (first, second) = np.flatnonzero(pairs), np.nonzero(seen[pairs])[1].reshape(-1, 2).T
    chance = expit(scores[models, second])
    probabilities[models, first], probabilities[models, second] = 1 - chance, chance
    return probabilities


@cache
def _subtracts_classes() -> bool:
    """Whether this version of scikit-learn divides the scatter by n − classes, and not by n."""
    return bool(LinearDiscriminantAnalysis().fit([[-1], [1], [3], [5]], [0, 0, 1, 1]).coef_[0, 0] < 3)


def _claims(estimator: Any, job: Job) -> bool:
    preparation, model = unwrap(estimator)
    if model.covariance_estimator is not None:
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


LDA = Method("lda", (LinearDiscriminantAnalysis,), _claims, partial(start_alone, _DiscriminantPass))
