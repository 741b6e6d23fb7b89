"""Bayesian regression on basis functions, with every free choice made by the evidence."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from samplewise.core.arrays import Floats
from samplewise.core.words import nearest
from samplewise.learners.bases import MOST_FUNCTIONS, Bumps, Polynomial, gaussians, polynomials
from samplewise.learners.evidence import find_posterior

_BASES = ("auto", "polynomial", "gaussian")
# A later, larger basis must win by more than the optimiser's own error.
_EVIDENCE_TIE = 1e-6


class BayesianLinear(RegressorMixin, BaseEstimator):
    """Linear regression on basis functions φ(x), with a Gaussian prior on the weights.

    With prior precision a and noise precision b, the posterior has covariance S = (aI + bΦᵀΦ)⁻¹ and mean
    bSΦᵀy, and a new target has variance 1/b + φᵀSφ. Whatever is left at None is chosen by maximising the
    evidence p(y | X), which needs no held-out rows. It takes dense numeric features and no row weights.

    Parameters
    ----------
    basis
        "polynomial", "gaussian" or "auto". "auto" tries both, unless `degree`, `bumps` or `width` says which is meant.
    degree
        Of the polynomial. None tries 0 to 9, up to a third of the rows and 300 terms.
    bumps
        The number of Gaussian bumps, evenly spaced over one feature, or at k-means centres of several.
    width
        The standard deviation of a bump, after any rescaling.
    prior_precision
        a.
    noise_precision
        b.
    standardize
        Rescale each feature to [-1, 1] and give the constant a flat prior, so that units and offsets do not matter.
        False is the textbook model, exactly as in the formulas above.

    Attributes
    ----------
    coef_
        The posterior mean, one weight per column of `design(X)`; the constant comes first.
    covariance_
        The posterior covariance.
    prior_precision_
        a, as given or chosen.
    noise_precision_
        b, as given or chosen.
    log_evidence_
        log p(y | X). With `standardize`, that of y around its own mean.
    basis_
        The settings of the basis that won.
    candidates_
        The settings and `log_evidence` of every basis that was tried.

    Examples
    --------
    >>> import numpy as np, samplewise as sw
    >>> x = np.linspace(-1, 1, 40)[:, None]
    >>> y = x[:, 0] ** 2 + np.random.default_rng(0).normal(0, 0.1, 40)
    >>> model = sw.BayesianLinear("polynomial").fit(x, y)
    >>> model.basis_
    {'basis': 'polynomial', 'degree': 2}
    >>> mean, std = model.predict([[0.0], [3.0]], return_std=True)
    >>> bool(std[1] > 3 * std[0])
    True
    """

    def __init__(
        self,
        basis: str = "auto",
        *,
        degree: int | None = None,
        bumps: int | None = None,
        width: float | None = None,
        prior_precision: float | None = None,
        noise_precision: float | None = None,
        standardize: bool = True,
    ) -> None:
        self.basis = basis
        self.degree = degree
        self.bumps = bumps
        self.width = width
        self.prior_precision = prior_precision
        self.noise_precision = noise_precision
        self.standardize = standardize

    def fit(self, X: Any, y: Any) -> Self:
        self._check_settings()
        fewest = 2 if self.noise_precision is None else 1  # one row says nothing about the noise
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=fewest)
        self._scaler = MinMaxScaler((-1, 1)).fit(X) if self.standardize else None
        X, y = self._rescaled(X), y.astype(float)
        self.candidates_: list[dict[str, Any]] = []
        best = None
        for basis in self._bases(X):
            posterior = find_posterior(
                basis.design(X), y, self.prior_precision, self.noise_precision, free_constant=self.standardize
            )
            self.candidates_.append(basis.describe() | {"log_evidence": posterior.log_evidence})
            if best is None or posterior.log_evidence > best.log_evidence + _EVIDENCE_TIE:
                best, self._basis = posterior, basis
        assert best is not None
        self.basis_ = self._basis.describe()
        self.coef_, self.covariance_, self._root = best.mean, best.root @ best.root.T, best.root
        self.prior_precision_, self.noise_precision_ = best.prior_precision, best.noise_precision
        self.log_evidence_ = best.log_evidence
        return self

    def design(self, X: Any) -> Floats:
        """Φ: the value of each basis function at each row."""
        check_is_fitted(self)
        return self._basis.design(self._rescaled(validate_data(self, X, dtype=np.float64, reset=False)))

    def predict(self, X: Any, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The predictive mean and, if asked, the standard deviation of a new target, noise included."""
        design = self.design(X)
        mean = design @ self.coef_
        if not return_std:
            return mean
        return mean, np.sqrt(1 / self.noise_precision_ + np.square(design @ self._root).sum(axis=1))

    def _rescaled(self, X: Floats) -> Floats:
        return X if self._scaler is None else self._scaler.transform(X)

    def _bases(self, X: Floats) -> Iterator[Polynomial | Bumps]:
        polynomial, gaussian = self.degree is not None, self.bumps is not None or self.width is not None
        if self.basis == "polynomial" or (self.basis == "auto" and (polynomial or not gaussian)):
            yield from polynomials(X, self.degree)
        if self.basis == "gaussian" or (self.basis == "auto" and (gaussian or not polynomial)):
            yield from gaussians(X, self.bumps, self.width)

    def _check_settings(self) -> None:
        if self.basis not in _BASES:
            raise ValueError(f"There is no basis named {self.basis!r}. {nearest(str(self.basis), _BASES)}")
        for name, least in (("degree", 0), ("bumps", 1)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and least <= int(value) < MOST_FUNCTIONS):
                raise ValueError(
                    f"{name} must be None or a whole number from {least} to {MOST_FUNCTIONS - 1:,}, not {value!r}."
                )
        for name in ("width", "prior_precision", "noise_precision"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < np.inf):
                raise ValueError(f"{name} must be None or a finite number above 0, not {value!r}.")
