"""Whether a distribution is a line plus independent noise, and the nearest one that is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.result import Result
from samplewise.core.words import listed, number
from samplewise.exact.arithmetic import to_fmpq, to_fraction
from samplewise.exact.lines import ExactDesign, Line
from samplewise.exact.problem import check_discrete
from samplewise.sources.discrete import Discrete

_MOST_POINTS = 250_000


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(Result):
    """The best line under squared loss, and its residuals y − prediction. The verdicts are exact.

    Attributes
    ----------
    coef
        A number for one feature, else a tuple.
    intercept
        0 for a line through the origin.
    risk
        The least squared risk of any line.
    residuals
        One per point.
    residual_mean
        Their mean.
    residual_variance
        Their variance.
    x
        The distinct rows of features that have a positive probability.
    mean_at_x
        The mean residual at each of them.
    variance_at_x
        The variance of the residuals at each of them.
    centred
        Whether the mean residual is 0.
    mean_depends_on_x
        Whether `mean_at_x` varies.
    spread_depends_on_x
        Whether `variance_at_x` varies.
    well_specified
        Whether the residuals are centred, with neither mean nor spread depending on x.
    """

    coef: float | tuple[float, ...]
    intercept: float
    risk: float
    residuals: Floats
    residual_mean: float
    residual_variance: float
    x: Floats
    mean_at_x: Floats
    variance_at_x: Floats
    centred: bool
    mean_depends_on_x: bool
    spread_depends_on_x: bool
    well_specified: bool

    def __repr__(self) -> str:
        faults = {
            f"they average {number(self.residual_mean)}": not self.centred,
            "their mean depends on x": self.mean_depends_on_x,
            "their spread depends on x": self.spread_depends_on_x,
        }
        verdict = (
            "The linear model holds: the residuals have mean 0 and the same spread at every x."
            if self.well_specified
            else f"The residuals break the linear model: {listed(f for f, found in faults.items() if found)}."
        )
        coef = ", ".join(number(value, 4) for value in np.ravel(self.coef))
        line = f"coef {coef}, intercept {number(self.intercept, 4)}"
        return f"LinearFit({line}, risk {number(self.risk)})\n{verdict}"


def linear_fit_check(discrete: Discrete, *, fit_intercept: bool = False) -> LinearFit:
    """Check the assumptions under which the variance of least squares can only fall.

    Parameters
    ----------
    discrete
        A distribution with a numeric target.
    fit_intercept
        True to check a line with an intercept, not one through the origin.

    Returns
    -------
    LinearFit
        The best line, and its residuals at each x.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.linear_fit_check(sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999]))
    LinearFit(coef 9.181, intercept 0, risk 0.0736)
    The residuals break the linear model: they average 0.0736 and their mean depends on x.
    """
    line, residuals = _best_line(discrete, fit_intercept)
    p, groups = discrete.exact_p, discrete.same_x()
    mean, variance = _moments(residuals, p)
    means, variances = zip(*(_moments([residuals[i] for i in g], [p[i] for i in g]) for g in groups), strict=True)
    mean_varies, spread_varies = len(set(means)) > 1, len(set(variances)) > 1
    return LinearFit(
        *line.floats(),
        risk=float(variance + mean**2),
        residuals=np.array(residuals, dtype=float),
        residual_mean=float(mean),
        residual_variance=float(variance),
        x=discrete.X[[group[0] for group in groups]],
        mean_at_x=np.array(means, dtype=float),
        variance_at_x=np.array(variances, dtype=float),
        centred=mean == 0,
        mean_depends_on_x=mean_varies,
        spread_depends_on_x=spread_varies,
        well_specified=mean == 0 and not mean_varies and not spread_varies,
    )


def well_specified(discrete: Discrete, *, fit_intercept: bool = False) -> Discrete:
    """The counterpart with the same x and the same best line, whose noise is centred and independent of x.

    The noise is the best line's residual minus its mean, drawn afresh. With one feature that is never 0 and
    no intercept, least squares then has no bias, and its slope has the variance Var(ε)·E[1/Σx²], which only
    falls.

    Parameters
    ----------
    discrete
        A distribution with a numeric target.
    fit_intercept
        True for the best line with an intercept.

    Returns
    -------
    Discrete
        The counterpart.

    Examples
    --------
    >>> import samplewise as sw
    >>> counterpart = sw.well_specified(sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999]))
    >>> counterpart, sw.linear_fit_check(counterpart).well_specified
    (Discrete(4 points, 1 feature), True)
    """
    _, residuals = _best_line(discrete, fit_intercept)
    p, groups = discrete.exact_p, discrete.same_x()
    mean, _ = _moments(residuals, p)
    noise: defaultdict[Fraction, Fraction] = defaultdict(Fraction)
    for point in np.flatnonzero(discrete.p):
        noise[residuals[point] - mean] += p[point]
    if (count := len(groups) * len(noise)) > _MOST_POINTS:
        raise ValueError(f"The counterpart would have {count:,} points, and the limit is {_MOST_POINTS:,}.")
    assert discrete.exact_y is not None
    points = []
    for group in groups:
        on_line, share = discrete.exact_y[group[0]] - residuals[group[0]], sum(p[i] for i in group)
        points += [(discrete.exact_X[group[0]], on_line + e, share * probability) for e, probability in noise.items()]
    return Discrete(*zip(*points, strict=True))


def _best_line(discrete: Discrete, fit_intercept: bool) -> tuple[Line, list[Fraction]]:
    if (y := check_discrete(discrete).exact_y) is None:
        raise ValueError(f"A line needs a numeric target, but y holds labels such as {discrete.y.tolist()[0]!r}.")
    design = ExactDesign([list(map(to_fmpq, row)) for row in discrete.exact_X], list(map(to_fmpq, y)), fit_intercept)
    line = design.fit(list(map(to_fmpq, discrete.exact_p)))
    return line, [-to_fraction(residual) for residual in design.residuals(line)]


def _moments(values: Sequence[Fraction], weights: Sequence[Fraction]) -> tuple[Fraction, Fraction]:
    pairs, total = list(zip(values, weights, strict=True)), sum(weights, Fraction(0))
    mean = sum(value * weight for value, weight in pairs) / total
    return mean, sum((value - mean) ** 2 * weight for value, weight in pairs) / total
