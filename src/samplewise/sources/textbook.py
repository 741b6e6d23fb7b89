"""The usual simulators. Each is a record rather than a closure, so it can be sent to workers and compared."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import special

from samplewise.core.arrays import Floats, Ints
from samplewise.sources.simulator import Simulator

MOST_FEATURES = 100_000


@dataclass(frozen=True)
class NoisySine:
    noise_sd: float

    def __call__(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        X = rng.random((n, 1))
        return X, self.truth(X) + rng.normal(0, self.noise_sd, n)

    def truth(self, X: Floats) -> Floats:
        return np.sin(2 * np.pi * np.asarray(X)[:, 0])


@dataclass(frozen=True)
class GaussianLinear:
    coef: tuple[float, ...]
    noise_sd: float

    def __call__(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        X = rng.standard_normal((n, len(self.coef)))
        return X, self.truth(X) + rng.normal(0, self.noise_sd, n)

    def truth(self, X: Floats) -> Floats:
        return np.asarray(X) @ np.array(self.coef)


@dataclass(frozen=True)
class TwoGaussians:
    features: int
    distance: float
    prior: float

    def __call__(self, n: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        y = (rng.random(n) < self.prior).astype(np.int64)
        return rng.standard_normal((n, self.features)) + (y[:, None] - 0.5) * self._step, y

    def truth(self, X: Floats) -> Floats:
        return special.expit(self._step * np.asarray(X).sum(axis=1) + special.logit(self.prior))

    @property
    def _step(self) -> float:
        return self.distance / self.features**0.5


def noisy_sine(*, noise_sd: float = 0.3) -> Simulator:
    """y = sin(2πx) plus Gaussian noise, with x uniform on [0, 1].

    Parameters
    ----------
    noise_sd
        The standard deviation of the noise.

    Returns
    -------
    Simulator
        It knows the truth.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.noisy_sine().truth([[0.25]]).tolist()
    [1.0]
    """
    return _simulator(NoisySine(_not_negative("noise_sd", noise_sd)))


def gaussian_linear(features: int | None = None, *, coef: Any = None, noise_sd: float = 0.5) -> Simulator:
    """y = β·x plus Gaussian noise, with x ~ N(0, I). `minimum_norm_curve` gives its curve in closed form.

    Parameters
    ----------
    features
        How many; by default the length of `coef`, or else 20.
    coef
        β; by default equal entries with ‖β‖ = 1.
    noise_sd
        The standard deviation of the noise.

    Returns
    -------
    Simulator
        It knows the truth.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.gaussian_linear(coef=[2, 1]).truth([[1, 1]]).tolist()
    [3.0]
    """
    if coef is None:
        count = _feature_count(20 if features is None else features)
        coef = np.full(count, count**-0.5)
    beta = np.asarray(coef)
    if beta.ndim != 1 or beta.dtype.kind not in "fiu" or not beta.size or not np.isfinite(beta).all():
        raise ValueError("coef must be a flat list of finite numbers, one per feature.")
    if features is not None and features != len(beta):
        raise ValueError(f"features is {features!r}, but coef has {len(beta)} entries. Give only one of them.")
    return _simulator(GaussianLinear(tuple(beta.astype(float).tolist()), _not_negative("noise_sd", noise_sd)))


def two_gaussians(features: int = 2, *, distance: float = 2.0, prior: float = 0.5) -> Simulator:
    """Classes 0 and 1, each N(mean, I). With equal priors, the lowest error rate is Φ(−distance / 2).

    Parameters
    ----------
    features
        How many. Each carries an equal part of the signal.
    distance
        Between the two means, which lie on the diagonal, either side of the origin.
    prior
        The share of class 1.

    Returns
    -------
    Simulator
        It knows the truth.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.two_gaussians().truth([[0, 0]]).tolist()
    [0.5]
    """
    if not isinstance(prior, Real) or not 0 < float(prior) < 1:
        raise ValueError(f"prior is the share of class 1, above 0 and below 1, not {prior!r}.")
    return _simulator(TwoGaussians(_feature_count(features), _not_negative("distance", distance), float(prior)))


def _simulator(law: NoisySine | GaussianLinear | TwoGaussians) -> Simulator:
    return Simulator(law, truth=law.truth)


def _not_negative(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}.")
    return float(value)


def _feature_count(features: Any) -> int:
    if not isinstance(features, Integral) or not 1 <= int(features) <= MOST_FEATURES:
        raise ValueError(f"features must be a whole number from 1 to {MOST_FEATURES:,}, not {features!r}.")
    return int(features)
