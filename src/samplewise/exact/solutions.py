"""What a learner can output at one size."""

from typing import Any

import pandas as pd

from samplewise.exact.arithmetic import refusing_overflow
from samplewise.exact.problem import Problem, check_size
from samplewise.exact.rules.choose import choose_rule
from samplewise.sources.discrete import Discrete


def solutions(estimator: Any, discrete: Discrete, *, size: int, loss: Any = None) -> pd.DataFrame:
    """Every model that training on `size` rows can give, with its probability and its risk.

    The columns are `coef` (a number for one feature, else a tuple), `intercept` if the learner has one,
    `probability` and `risk`, in order of `coef`. An estimator that is fitted in floating point adds
    `predictions`, one per point, which tell its solutions apart; they come likeliest first, and `coef` is NaN
    if it has none. A long list leaves out training sets 1e18 times less likely than the likeliest.

    Parameters
    ----------
    estimator
        As for `exact_curve`.
    discrete
        The distribution.
    size
        The number of training rows.
    loss
        As for `exact_curve`.

    Returns
    -------
    pandas.DataFrame
        One row per distinct fit, with its probability and risk.

    Examples
    --------
    >>> import samplewise as sw
    >>> points = sw.Discrete([1, "1/10"], [1, 1], [0.1, 0.9])
    >>> sw.solutions(sw.LeastAbsolute(), points, size=2, loss="absolute")
       coef  probability  risk
    0   1.0         0.19  0.81
    1  10.0         0.81  0.90
    """
    rule = choose_rule(estimator, Problem(estimator, discrete, loss), check_size(size))
    with refusing_overflow():
        return pd.DataFrame(rule.solutions())
