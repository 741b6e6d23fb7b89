"""Models and data with a known answer: a planted cause, or no rise at all.

Each takes a seed and returns the arguments of `analyze`: `(estimator, source, options)`.
"""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw

THROUGH_ORIGIN = sw.LeastSquares(fit_intercept=False)
RISING = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
PERIODIC = sw.Discrete([1, "1/10"], [1, 1], [0.1, 0.9])


def linear_rows(seed, rows=300, features=20, noise=0.5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    return X, X.sum(axis=1) / features**0.5 + noise * rng.normal(size=rows)


def class_rows(seed, rows=400, features=20, distance=3.0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    X = rng.normal(size=(rows, features)) + (y[:, None] - 0.5) * distance / features**0.5
    return X, np.array(["no", "yes"])[y]


def rising_rows(seed, rows=20_000, share=0.001):
    return np.where(np.random.default_rng(seed).random(rows) < share, 1, 0.1)[:, None], np.ones(rows)


def least_squares_table(seed):
    return sw.LeastSquares(), sw.Table(*linear_rows(seed)), {}


def little_noise(seed):
    """The median risk only falls. The mean is still infinite at 21 rows."""
    return LinearRegression(), sw.Table(*linear_rows(seed, noise=0.03)), {}


def scaled_frame(seed):
    X, y = linear_rows(seed, features=12)
    frame = pd.DataFrame(X * np.geomspace(1, 1000, 12)).add_prefix("x")
    return make_pipeline(StandardScaler(), LinearRegression()), sw.Table(frame, y), {}


def ridge_classifier_peak(seed):
    return RidgeClassifier(alpha=1e-6), sw.Table(*class_rows(seed)), {}


def lda_peak(seed):
    return LinearDiscriminantAnalysis(), sw.Table(*class_rows(seed, features=30)), {}


def polynomial_coarse_grid(seed):
    model = make_pipeline(PolynomialFeatures(2), LinearRegression())
    return model, sw.gaussian_linear(4), {"sizes": [4, 8, 30, 60], "repeats": 20}


def rising_table(seed):
    return THROUGH_ORIGIN, sw.Table(*rising_rows(seed)), {}


def rare_point(seed):
    rng = np.random.default_rng(seed)
    near = round(rng.uniform(0.06, 0.2), 2)
    share = round(rng.uniform(0.04, 0.12) * near**2, 4)
    return THROUGH_ORIGIN, sw.Discrete([1, near], [1, 1], [share, round(1 - share, 4)]), {}


def far_rows_off_the_line(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(8_000, 2))
    y = 2 * X[:, 0] - X[:, 1] + 0.3 * rng.normal(size=len(X))
    far = rng.choice(len(X), 10, replace=False)
    X[far, 0], y[far] = 10, -20
    frame = pd.DataFrame(X, columns=["a", "b"], index=np.arange(len(X)) + 1)
    return LinearRegression(), sw.Table(frame, y), {"sizes": [8, 16, 32, 64, 128, 256, 512, 1024]}


def noisy_rare_simulator(seed):
    def draw(n, rng):
        x = np.where(rng.random(n) < 0.002, 1, rng.uniform(0.14, 0.16, n))
        return x[:, None], 1 + 0.05 * rng.normal(size=n)

    return LinearRegression(fit_intercept=False), sw.Simulator(draw), {}


def two_slopes(seed):
    rng = np.random.default_rng(seed)
    ratio, share = int(rng.integers(4, 16)), round(rng.uniform(0.03, 0.3), 2)
    points = sw.Discrete([1, f"1/{ratio}"], [1, 1], [share, round(1 - share, 2)])
    return sw.LeastAbsolute(), points, {"loss": "absolute"}


def two_slopes_simulator(seed):
    def draw(n, rng):
        return np.where(rng.random(n) < 0.3, 1, 0.25)[:, None], np.ones(n)

    return sw.LeastAbsolute(), sw.Simulator(draw), {"loss": "absolute", "sizes": range(1, 13), "repeats": 40}


def two_slopes_table(seed):
    return (sw.LeastAbsolute(), sw.Table(*rising_rows(seed, 3_000, 0.2)), {"sizes": range(8, 26), "repeats": 20})


def _dipping(n, rng):
    """One class lies either side of the other, so the fit that suits the means is no better than chance."""
    y = rng.integers(2, size=n)
    x = np.where(y == 1, np.where(rng.random(n) < 0.8, 1.0, -5.0), 0.0) + 0.1 * rng.normal(size=n)
    return x[:, None], y


def dipping_ridge(seed):
    return RidgeClassifier(), sw.Table(*_dipping(2_000, np.random.default_rng(seed))), {}


def dipping_lda(seed):
    return LinearDiscriminantAnalysis(), sw.Table(*_dipping(2_000, np.random.default_rng(seed))), {}


def mean_scored_by_hits(seed):
    """The mean of a skewed target settles where no row is."""

    def draw(n, rng):
        return np.ones((n, 1)), np.where(rng.random(n) < 0.1, 20.0, 0.0) + 0.1 * rng.normal(size=n)

    def misses(y, prediction):
        return (np.abs(y - prediction) > 1).astype(float)

    return THROUGH_ORIGIN, sw.Simulator(draw), {"loss": misses, "sizes": [2, 4, 8, 16, 32, 64]}


def _timed(seed, rows, target):
    rng = np.random.default_rng(seed)
    X, time = rng.normal(size=(rows, 3)), np.arange(rows)
    return sw.Table(X, target(X, time / rows, rng.normal(size=rows)), time=time)


def turning_slope(seed):
    return Ridge(), _timed(seed, 2_000, lambda X, t, e: X[:, 0] * (4 * t - 2) + X[:, 1] + 0.5 * e), {}


def changed_regime(seed):
    table = _timed(seed, 1_500, lambda X, t, e: X[:, 0] * np.where(t < 0.6, -1, 1) + 0.5 * e)
    return LinearRegression(), table, {}


def turning_boundary(seed):
    table = _timed(seed, 2_000, lambda X, t, e: X[:, 0] * np.cos(3 * t) + X[:, 1] * np.sin(3 * t) > 0.2 * e)
    return GaussianNB(), table, {}


def drifting_level(seed):
    return _timed(seed, 2_000, lambda X, t, e: X[:, 0] + 4 * t + 0.5 * e)


def rare_levels_in_naive_bayes(seed):
    """Two honest columns, and four rare flags that say nothing."""
    rng = np.random.default_rng(seed)
    y = rng.random(1_000) < 0.2
    frame = pd.DataFrame(rng.normal(size=(len(y), 2)) + y[:, None], columns=["age", "income"])
    frame[[f"flag_{letter}" for letter in "abcd"]] = (rng.random((len(y), 4)) < 0.02).astype(float)
    return GaussianNB(), sw.Table(frame, y), {}


def flags_and_copies():
    """Rare flags make naive Bayes rise, and near copies keep it worse than a guess once the rise is cured."""
    rng = np.random.default_rng(1)
    y = rng.random(1_000) < 0.15
    honest, rare = rng.normal(size=len(y)) + 3 * y, rng.random((len(y), 8)) < 0.003
    copies = (rng.random((len(y), 1)) < 0.4 + 0.3 * y[:, None]) ^ (rng.random((len(y), 12)) < 0.02)
    return np.column_stack([honest, rare, copies]), y


def rare_levels_in_a_line(seed):
    """Two honest columns, and a category that says nothing, of one common level and 100 rare, noisy ones."""
    rng = np.random.default_rng(seed)
    X, y = linear_rows(seed, 3_000, 2, noise=0.3)
    levels = np.where(rng.random(len(y)) < 0.3, rng.integers(100, size=len(y)), -1)
    y += (levels >= 0) * rng.normal(size=len(y))
    frame = pd.DataFrame(X, columns=["age", "income"]).join(pd.get_dummies(levels, "town", dtype=float).iloc[:, 1:])
    return Ridge(alpha=0.01), sw.Table(frame, y), {"sizes": [30, 80, 200, 500, 2_400], "repeats": 20}


def long_tail_in_naive_bayes(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=2_000)
    frame = pd.DataFrame({"age": rng.normal(size=len(y)), "income": np.exp(3 * (rng.normal(size=len(y)) + 1.5 * y))})
    return GaussianNB(), sw.Table(frame, y), {}


def noisy_labels_in_a_tree(seed):
    """Below 20 rows it cannot split."""
    X, y = linear_rows(seed, 400, 4, noise=3)
    return DecisionTreeRegressor(min_samples_split=20), sw.Table(X, y), {"sizes": [8, 16, 40, 100, 320], "repeats": 20}


def copies_in_naive_bayes(seed):
    """Twelve near copies of a weak column outvote a strong one, once the rarer class is well enough known."""
    rng = np.random.default_rng(seed)
    y = rng.random(2_000) < 0.15
    weak = rng.normal(size=len(y)) + 0.7 * y
    frame = pd.DataFrame({f"copy_{i}": weak + 0.05 * rng.normal(size=len(y)) for i in range(12)})
    return GaussianNB(), sw.Table(frame.assign(strong=rng.normal(size=len(y)) + y), y), {"loss": "zero-one"}


def rare_class_by_equal_odds(seed):
    """A lone row of the rare class claims little room. Once its spread is known, equal priors give it half."""
    rng = np.random.default_rng(seed)
    y = rng.random(1_000) < 0.1
    return (
        GaussianNB(priors=[0.5, 0.5]),
        sw.Table(rng.normal(size=(len(y), 1)) + 0.5 * y[:, None], y),
        {"loss": "zero-one"},
    )


class Tiring(RegressorMixin, BaseEstimator):
    """Predicts the mean, plus an error that grows with the rows."""

    def fit(self, X, y):
        self.value_ = np.mean(y) + len(y) / 100
        return self

    def predict(self, X):
        return np.full(len(X), self.value_)


def tiring(seed):
    return Tiring(), sw.Table(*linear_rows(seed, features=3)), {}


def ridge_table(seed):
    return Ridge(alpha=5), sw.Table(*linear_rows(seed)), {}


def naive_bayes_table(seed):
    return GaussianNB(), sw.Table(*class_rows(seed, features=5)), {}


def logistic_table(seed):
    return (LogisticRegression(), sw.Table(*class_rows(seed, features=5)), {"sizes": [8, 30, 100, 320], "repeats": 10})


def far_rows_on_the_line(seed):
    X, _ = rising_rows(seed, 5_000, 0.004)
    return THROUGH_ORIGIN, sw.Table(X, 3 * X[:, 0] + np.random.default_rng(seed + 1).normal(size=len(X))), {}


def damped_rising_table(seed):
    """The rising distribution's exact curve only falls under this penalty."""
    return sw.LeastSquares(0.1, fit_intercept=False), sw.Table(*rising_rows(seed)), {}


def common_far_rows(seed):
    """So does its curve without a penalty, once one row in twenty is far out."""
    return THROUGH_ORIGIN, sw.Table(*rising_rows(seed, 1_000, 0.05)), {}


def heavy_tailed_features(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(2.5, size=(2_000, 3))
    return sw.LeastSquares(), sw.Table(X, X.sum(axis=1) + rng.standard_t(2.5, len(X))), {"sizes": 2 ** np.arange(4, 11)}


def far_rows_in_wide_noise(seed):
    """Ten rows are off the line, but each ordinary row helps more than its chance of being one of them hurts."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(8_000, 2))
    y = 2 * X[:, 0] - X[:, 1] + 2 * rng.normal(size=len(X))
    far = rng.random(len(X)) < 10 / len(X)
    X[far, 0], y[far] = 10, -20
    return LinearRegression(), sw.Table(X, y), {"sizes": 2 ** np.arange(3, 11)}


def steady_time(seed):
    return Ridge(alpha=2), _timed(seed, 1_000, lambda X, t, e: X[:, 0] + 0.5 * e), {}


def heavy_tailed_noise(seed):
    X, y = linear_rows(seed, features=5, noise=0)
    return Ridge(alpha=20), sw.Table(X, y + np.random.default_rng(seed + 1).standard_t(2.5, len(y))), {}


def dense_improving(seed):
    return sw.LeastSquares(), sw.Table(*linear_rows(seed, features=5)), {"sizes": range(8, 241)}


def flat_labels(seed):
    X, y = class_rows(seed, 300, 5, distance=0)
    return KNeighborsClassifier(1), sw.Table(X, y), {}


def flat_dense(seed):
    return GaussianNB(), sw.Table(*class_rows(seed, 300, 5, distance=0)), {"sizes": range(6, 241)}


def flat_heavy_tails(seed):
    rng = np.random.default_rng(seed)
    return KNeighborsRegressor(1), sw.Table(rng.normal(size=(300, 3)), rng.lognormal(size=300)), {}


def flat_constant(seed):
    model = DummyRegressor(strategy="constant", constant=0.0)
    return model, sw.Table(*linear_rows(seed, features=2)), {"sizes": [5, 50, 200], "repeats": 6}


PLANTS = {
    "interpolation": [least_squares_table, scaled_frame, ridge_classifier_peak, lda_peak, polynomial_coarse_grid],
    "leverage": [rare_point, far_rows_off_the_line, noisy_rare_simulator, rising_table],
    "switching": [two_slopes, two_slopes_simulator, two_slopes_table],
    "surrogate": [dipping_ridge, dipping_lda, mean_scored_by_hits],
    "drift": [turning_slope, changed_regime, turning_boundary],
    "variance-collapse": [rare_levels_in_naive_bayes],
    "rare-category": [rare_levels_in_a_line],
    "heavy-tails": [long_tail_in_naive_bayes],
    "overfitting": [noisy_labels_in_a_tree],
    "misspecification": [copies_in_naive_bayes],
    "imbalance": [rare_class_by_equal_odds],
    "unknown": [tiring],
}
IMPROVING = [
    *(ridge_table, naive_bayes_table, logistic_table, far_rows_on_the_line),
    *(steady_time, heavy_tailed_noise, dense_improving),
]
IMPROVING_WITH_RARE_ROWS = [damped_rising_table, common_far_rows, heavy_tailed_features, far_rows_in_wide_noise]
FLAT = [flat_labels, flat_dense, flat_heavy_tails, flat_constant]
