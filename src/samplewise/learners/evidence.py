"""The posterior of a linear model with a Gaussian prior, at the precisions that maximise its evidence."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from samplewise.core.arrays import Floats

_EPS = np.finfo(float).eps
# Steps in the log of prior precision / noise precision. The evidence can have two maxima in this ratio,
# and the fixed-point updates of scikit-learn's BayesianRidge stop at the nearer one.
_LOG_RATIOS = np.linspace(-60, 30, 181)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The covariance of the weights is `root @ root.T`, a form in which no variance can round below zero."""

    mean: Floats
    root: Floats
    prior_precision: float
    noise_precision: float
    log_evidence: float


@dataclass(frozen=True, eq=False)
class _Spectrum:
    """A regression in the singular directions of its design, where the evidence costs one short sum."""

    singular: Floats
    along: Floats
    unexplained: float
    rows: int
    prior: float | None
    noise: float | None

    @property
    def mean_square(self) -> float:
        return float(self.along @ self.along + self.unexplained) / max(self.rows, 1) or _EPS

    def evidence(self, ratios: Floats) -> tuple[Floats, Floats]:
        """The log evidence at each ratio of the precisions, and the noise precision that goes with it."""
        widening = 1 + self.singular**2 / ratios[:, None]
        misfit = self.unexplained + (self.along**2 / widening).sum(axis=1)
        if self.noise is not None:
            noise = np.full(len(ratios), self.noise)
        elif self.prior is not None:
            noise = self.prior / ratios
        else:
            noise = 1 / np.maximum(misfit / self.rows, _EPS * self.mean_square)
        logs = self.rows * np.log(noise / (2 * np.pi)) - np.log(widening).sum(axis=1) - noise * misfit
        return logs / 2, noise

    def best_ratio(self) -> float:
        if self.prior is not None and self.noise is not None:
            return self.prior / self.noise
        unit = self.prior * self.mean_square if self.prior else self.singular.max(initial=0) ** 2 or 1.0
        top = int(np.argmax(self.evidence(unit * np.exp(_LOG_RATIOS))[0]))
        found = optimize.minimize_scalar(
            lambda step: -self.evidence(unit * np.exp([step]))[0][0],
            bounds=_LOG_RATIOS.take([top - 1, top + 1], mode="clip"),
            method="bounded",
        )
        return float(unit * np.exp(found.x))


def find_posterior(
    design: Floats, y: Floats, prior: float | None, noise: float | None, *, free_constant: bool
) -> Posterior:
    """A precision that is None is set by the evidence. Column 0 of `design` is the constant.

    With `free_constant` its weight has a flat prior, and the evidence is that of y around its own mean.
    """
    free = int(free_constant)
    level = float(y.mean()) if free_constant else 0.0
    # Past its first row and column, this triangle is the same regression with the constant integrated out.
    triangle = np.asarray(np.linalg.qr(np.column_stack([design, y - level]), mode="r"))
    left, singular, right = np.linalg.svd(triangle[free:, free:-1])
    singular[singular <= np.abs(triangle[:, :-1]).max() * max(design.shape) * _EPS] = 0
    along, across = np.split(left.T @ triangle[free:, -1], [len(singular)])
    spectrum = _Spectrum(singular, along, float(across @ across), len(y) - free, prior, noise)

    ratio = spectrum.best_ratio()
    (log_evidence,), (precision,) = spectrum.evidence(np.array([ratio]))
    mean = right[: len(singular)].T @ (singular * along / (singular**2 + ratio))
    squares = np.pad(singular**2, (0, len(right) - len(singular)))
    root = right.T / np.sqrt(precision * (ratio + squares))
    if free_constant:
        centre = triangle[0, 1:-1] / triangle[0, 0]
        mean = np.append(level - centre @ mean, mean)
        root = np.pad(root, (1, 0))
        root[0] = np.append(1 / np.sqrt(precision * len(y)), -centre @ root[1:, 1:])
    return Posterior(mean, root, float(ratio * precision), float(precision), float(log_evidence))
