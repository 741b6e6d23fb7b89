"""The risk of minimum-norm least squares on Gaussian linear data, in closed form."""

from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.setup import Setup
from samplewise.core.sizes import check_sizes
from samplewise.sources.textbook import GaussianLinear

# Far above the rounding of a few products and one running sum.
_ROUNDING = 1e-10


def minimum_norm_curve(source: Any, *, sizes: Any) -> Curve:
    """The learning curve of `LeastSquares(fit_intercept=False)` on a `gaussian_linear` source.

    With d features the variance is σ²d / (n − d − 1) for n ≥ d + 2, infinite for n = d − 1, d and d + 1,
    and ‖β‖²(n/d)(1 − n/d) + σ²n / (d − n − 1) below that, where bias² is ‖β‖²(1 − n/d)².

    Parameters
    ----------
    source
        What `gaussian_linear` returned.
    sizes
        Training sizes.

    Returns
    -------
    Curve
        The risk and its split, in closed form.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.minimum_norm_curve(sw.gaussian_linear(20, noise_sd=1), sizes=[20, 41]).risk.tolist()
    [inf, 2.0]
    """
    law, rows = linear_law(source), check_sizes(sizes)
    curve = closed_form(law, rows, np.full(len(rows), len(law.coef)))
    rises, falls = curve.low[1:] > curve.high[:-1], curve.high[1:] < curve.low[:-1]
    level = (curve.risk[1:] == curve.risk[:-1]) & np.isin(curve.risk[1:], (0, np.inf))
    return replace(curve, step_signs=np.select([rises, falls, level], [1.0, -1.0, 0.0], np.nan))


def linear_law(source: Any) -> GaussianLinear:
    law = getattr(source, "generate", None)
    if not isinstance(law, GaussianLinear):
        raise ValueError("The closed form holds only for a source made by samplewise.gaussian_linear(...).")
    return law


def closed_form(law: GaussianLinear, n: Ints, p: Ints) -> Curve:
    """One point for each pair of n rows and the first p features."""
    squares = np.square(law.coef)
    used = np.cumsum(squares)[p - 1]
    unused = np.append(np.cumsum(squares[::-1])[::-1], 0)[p]
    noise = np.full(len(n), law.noise_sd**2)
    unexplained = noise + unused  # features that are left out act on the fit as noise does
    spanned = np.minimum(n / p, 1)

    room = np.abs(n - p) - 1
    fitted_noise = np.where(room > 0, unexplained * np.minimum(n, p) / np.maximum(room, 1), np.inf)
    variance = used * spanned * (1 - spanned) + np.where(unexplained > 0, fitted_noise, 0)
    bias = used * (1 - spanned) ** 2 + unused
    risk = bias + variance + noise
    infinite = (
        "The risk is infinite where rows and fitted features differ by at most 1. "
        "A measured mean is finite there, but does not settle as repeats are added."
    )
    return Curve(
        sizes=n,
        risk=risk,
        low=risk * (1 - _ROUNDING),
        high=risk * (1 + _ROUNDING),
        train_risk=unexplained * np.maximum(1 - p / n, 0),
        median=np.full(len(n), np.nan),
        variance=variance,
        bias_plus_noise=bias + noise,
        variance_low=variance,
        variance_high=variance,
        bias=bias,
        noise=noise,
        loss="squared",
        method="exact",
        findings=(Finding("infinite-risk", infinite),) if np.isinf(risk).any() else (),
        setup=Setup(estimator="LeastSquares(fit_intercept=False)", closed_form=True),
    )
