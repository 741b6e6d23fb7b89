"""Naive Bayes from running sums. Log-likelihoods are linear in x and x², so all sizes share one product."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.rows import Rows
from samplewise.paths.base import Block, Job, Method
from samplewise.paths.inputs import UnsuitableRows, read, read_sparse
from samplewise.paths.onepass import Pass, alone
from samplewise.paths.scores import class_scores, tiles, write_classes
from samplewise.paths.steps import RunningColumns, bare, split_terms, unwrap
from samplewise.paths.sums import RunningSums, first_rows

# Expanding (x − mean)²/variance loses about 1e-16·mean²/variance. Past these limits it is left unexpanded.
_SHARPEST_FOR_PROBABILITIES = 1e6
_SHARPEST_FOR_LABELS = 1e10


class _Classes:
    """Which classes a prefix has, their weights and their priors."""

    def __init__(self, job: Job, priors: Any) -> None:
        assert job.classes is not None
        self.count, self.labels, self._priors = len(job.classes), job.train.y[: job.largest], priors
        self.sums = partial(RunningSums, weights=job.train.weights, labels=self.labels, classes=self.count)
        self._first = first_rows(self.labels, self.count)
        self._mass = self.sums(lambda part: np.ones((part.stop - part.start, 1)), 1)

    def at(self, sizes: Ints) -> tuple[Array, Floats, Floats, Array]:
        """Whether each class is seen, its weight and log prior, and the sizes to refit."""
        seen, mass = self._first < sizes[:, None], self._mass.at(sizes)[:, :, 0]
        # GaussianNB skips a class of next to no weight.
        doubted = np.count_nonzero(seen & (mass < 1e-7), axis=1) > 0
        if self._priors is None:
            return seen, mass, np.log(mass) - np.log(mass.sum(axis=1, keepdims=True)), doubted
        return seen, mass, np.log(self._priors) + np.zeros(seen.shape), doubted | ~seen.all(axis=1)


class _GaussianPass(Pass):
    """A scaler changes only the floor on each variance. A filled gap is one more term, since it is the same value."""

    def __init__(self, estimator: Any, job: Job) -> None:
        self._preparation, self._model = unwrap(estimator)
        self._classes = classes = _Classes(job, self._model.priors)
        reader = partial(read, gaps=self._preparation.impute)
        self._train, self._test = train, test = reader(job.train, job.largest), reader(job.test, len(job.test))
        self._gapped = np.flatnonzero(np.isnan(train).any(axis=0) | np.isnan(test).any(axis=0))
        # Centring on a typical value keeps the means small, and exactly zero in a mostly constant column.
        sample, columns = np.sort(train[:101], axis=0), np.arange(train.shape[1])
        self._typical = np.nan_to_num(sample[np.isfinite(sample).sum(axis=0) // 2, columns])
        train -= self._typical
        test -= self._typical
        first = first_rows(classes.labels, classes.count, job.train.weights)
        self._origins = origins = np.nan_to_num(train[np.minimum(first, len(train) - 1)])
        self._origin = origin = np.nan_to_num(train[np.isnan(train).argmin(axis=0), columns])
        width = 2 * train.shape[1] + len(self._gapped)
        self._within = classes.sums(lambda part: self._terms(train[part] - origins[classes.labels[part]]), width)
        self._weighted = job.train.weights is not None
        self._overall = RunningColumns(
            lambda part: self._terms(train[part] - origin), self._gapped, job.train.weights, origin + self._typical
        )
        self._sharpest = _SHARPEST_FOR_PROBABILITIES if "probability" in job.outputs else _SHARPEST_FOR_LABELS
        self.footprint = 4 * classes.count * width

    def fill(self, sizes: Ints, out: Block) -> Array:
        seen, mass, log_prior, doubted = self._classes.at(sizes)
        fills, floors, empty = self._columns(sizes)
        sums, squares, gaps = split_terms(self._within.at(sizes) / np.where(seen, mass, 1)[:, :, None], self._gapped)
        filled = fills - self._origins
        means = sums + gaps * filled
        variances = np.maximum(squares + gaps * filled**2 - means**2, 0) + floors
        means += self._origins
        variances[~seen] = 1
        doubted |= empty | ~(variances > 0).all(axis=(1, 2))

        precisions = 0.5 / variances
        sharp = (means**2 * precisions > self._sharpest) & (seen & ~doubted[:, None])[:, :, None]
        expanded = np.where(sharp, 0, precisions)
        in_gaps = ((2 * means - fills) * fills * expanded)[:, :, self._gapped]
        coefficients = np.concatenate([2 * means * expanded, -expanded, in_gaps], axis=2)
        offsets = log_prior - (0.5 * np.log(2 * np.pi * variances) + means**2 * expanded).sum(axis=2)
        unexpanded = [(i, c, np.flatnonzero(sharp[i, c])) for i, c in np.argwhere(sharp.any(axis=2))]
        test, train = self._test.__getitem__, self._train.__getitem__
        for rows, models, views in tiles(out, sizes, test, train, *coefficients.shape[1:]):
            scores = class_scores(coefficients[models], self._terms(rows))
            scores += offsets[models, :, None]
            for i, c, columns in unexpanded:
                if models.start <= i < models.stop:
                    values = rows[:, columns]
                    if len(self._gapped):
                        values = np.where(np.isnan(values), fills[i, 0, columns], values)
                    scores[i - models.start, c] -= (values - means[i, c, columns]) ** 2 @ precisions[i, c, columns]
            write_classes(views, scores, _posterior)
        return doubted

    def _columns(self, sizes: Ints) -> tuple[Floats, Floats, Array]:
        """At each size: the value in a column's gaps, the floor on its variance, and whether a column is empty."""
        observed, offset, variances, _, gain = self._overall.at(sizes)
        variances, units = np.maximum(variances, 0), np.ones(gain.shape)
        if self._preparation.scale:
            units = np.where(gain > 0, gain, 1) ** -2.0
            variances = variances / units * ((gain > 0) | self._weighted)
        floors = self._model.var_smoothing * variances.max(axis=1, keepdims=True) * units
        fills = np.where(observed > 0, offset + self._origin, -self._typical)
        return fills[:, None], floors[:, None], (observed == 0).any(axis=1)

    def _terms(self, rows: Floats) -> Floats:
        """The values, their squares, and a mark for each gap."""
        gaps = np.isnan(rows[:, self._gapped])
        values = np.where(np.isnan(rows), 0, rows) if gaps.any() else rows
        return np.hstack([values, values**2, gaps])


class _MultinomialPass(Pass):
    def __init__(self, estimator: Any, job: Job) -> None:
        self._model = bare(estimator)
        self._classes = _Classes(job, self._model.class_prior)
        self._train, self._test = _read_counts(job.train, job.largest), _read_counts(job.test, len(job.test))
        if self._train.min() < 0:
            raise UnsuitableRows
        self._counts = self._classes.sums(self._train.__getitem__, self._train.shape[1])
        self.footprint = self._classes.count * self._train.shape[1]

    def fill(self, sizes: Ints, out: Block) -> Array:
        seen, _, log_prior, doubted = self._classes.at(sizes)
        if not self._model.fit_prior and self._model.class_prior is None:
            log_prior = np.where(seen, -np.log(seen.sum(axis=1, keepdims=True)), -np.inf)
        counts = self._counts.at(sizes) + self._model.alpha
        log_shares = np.log(counts) - np.log(counts.sum(axis=2, keepdims=True))
        width = 1 if issparse(self._train) else counts.shape[2]
        test, train = self._test.__getitem__, self._train.__getitem__
        for rows, models, views in tiles(out, sizes, test, train, counts.shape[1], width):
            write_classes(views, class_scores(log_shares[models], rows) + log_prior[models, :, None], _posterior)
        return doubted


def _read_counts(rows: Rows, stop: int) -> Any:
    return read_sparse(rows, stop) if issparse(rows.X) else read(rows, stop)


def _posterior(scores: Floats) -> Floats:
    """Rounded as scikit-learn rounds it, since probabilities that reach 1 are ties to a ranking loss."""
    top = scores.max(axis=1, keepdims=True)
    below = scores < top
    others = (np.exp(scores - top) * below).sum(axis=1, keepdims=True) + ((~below).sum(axis=1, keepdims=True) - 1)
    return np.exp(scores - (np.log1p(others) + top))


def _claims_multinomial(estimator: Any, job: Job) -> bool:
    model = bare(estimator)
    return model is not None and isinstance(model.alpha, Real) and float(model.alpha) >= 1e-10


GAUSSIAN_NAIVE_BAYES = Method("gaussian-naive-bayes", (GaussianNB,), alone(_GaussianPass))
MULTINOMIAL_NAIVE_BAYES = Method(
    "multinomial-naive-bayes", (MultinomialNB,), alone(_MultinomialPass), _claims_multinomial, sparse=True
)
