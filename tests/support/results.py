"""One result of each kind, with markup in every name that a user can choose."""

from functools import cache

import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support.models import linear_rows

import samplewise as sw

MARKUP = '<img src=x onerror="console.error(1)"> $x^$ {{7*7}} ' + "long" * 20
PERIODIC = ([1, "1/10"], [1, 1], ["1/10", "9/10"])


def table():
    X, y = linear_rows(150, 12, noise=3)
    return sw.Table(pd.DataFrame(X).assign(**{MARKUP: range(150)}).rename(columns=str), pd.Series(y, name=MARKUP))


def imported():
    return sw.Curve.from_points([10, 20, 40, 80, 160, 320], [0.4, 0.3, 0.24, 0.2, 0.17, 0.15])


_MAKERS = {
    "analysis": lambda: sw.analyze(sw.LeastSquares(), table(), goal=9, loss=["squared", "absolute"]),
    "curve": lambda: sw.learning_curve(Ridge(), table(), sizes=[30], repeats=1),
    "comparison": lambda: sw.compare(
        {MARKUP: Ridge(), "_tree": DecisionTreeRegressor()}, table(), repeats=6, loss=["squared", "absolute"]
    ),
    "sweep": lambda: sw.complexity_curve(
        DecisionTreeRegressor(), table(), param="max_depth", values=[1, 3, None], repeats=6
    ),
    "map": lambda: sw.complexity_map(Ridge(), table(), param="alpha", values=[0.1, 10], repeats=4),
    "exact": lambda: sw.exact_curve(sw.LeastAbsolute(), sw.Discrete(*PERIODIC), sizes=range(1, 41), loss="absolute"),
    "exact analysis": lambda: sw.analyze(
        sw.LeastAbsolute(), sw.Discrete(*PERIODIC), sizes=range(1, 41), loss="absolute"
    ),
    "closed form": lambda: sw.minimum_norm_curve(sw.gaussian_linear(5), sizes=range(1, 20)),
    "imported": imported,
    "forecast": lambda: sw.forecast(imported(), [1000]),
    "goal": lambda: sw.rows_needed(imported(), 0.13),
    "diagnosis": lambda: result("analysis").diagnosis,
    "cause": lambda: result("analysis").causes[0],
    "remedy": lambda: result("analysis").remedies[0],
    "ledger": lambda: sw.step_ledger(sw.Discrete(*PERIODIC), size=12),
    "linear fit": lambda: sw.linear_fit_check(sw.Discrete(*PERIODIC)),
    "ensemble": lambda: sw.fit_ensemble(Ridge(), sw.noisy_sine(), size=10, repeats=6),
    "approximation": lambda: sw.approximation_error(Ridge(), sw.noisy_sine(), sizes=[5, 20], repeats=6),
    "free lunch": lambda: sw.no_free_lunch(DecisionTreeClassifier(random_state=0), 3, sizes=[1, 2]),
}
KINDS = list(_MAKERS)


@cache
def result(kind):
    return _MAKERS[kind]()
