"""Double descent in model size, in closed form."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.sizes import check_sizes
from samplewise.exact.minimum_norm import closed_form, linear_law
from samplewise.questions.sweep.regimes import read_sweep


def minimum_norm_sweep(source: Any, *, size: int, values: Iterable[int] | None = None) -> Curve:
    """The complexity curve of `LeastSquares(fit_intercept=False)` on the first p features of the source.

    It is the formula of `minimum_norm_curve` with p for d, where the features left out act as more noise.

    Parameters
    ----------
    source
        What `gaussian_linear` returned.
    size
        Training rows.
    values
        The numbers of features p; by default all from 1 to d.

    Returns
    -------
    Curve
        One point per number of features.

    Examples
    --------
    >>> import samplewise as sw
    >>> curve = sw.minimum_norm_sweep(sw.gaussian_linear(30), size=10)
    >>> curve.values[curve.risk == float("inf")].tolist(), curve.interpolation_threshold
    ([9, 10, 11], 10)
    """
    law = linear_law(source)
    allowed = range(1, len(law.coef) + 1)
    counts = list(values) if isinstance(values, Iterable) else list(allowed) if values is None else []
    if not counts or not all(isinstance(count, Integral) and int(count) in allowed for count in counts):
        raise ValueError(f"values must list numbers of features, each from 1 to {len(allowed)}.")
    features = np.array(counts, dtype=np.int64)
    curve = closed_form(law, np.repeat(check_sizes([size]), len(features)), features)
    curve = replace(curve, param="features", values=features)
    return replace(curve, sweep=read_sweep(curve)[0])
