"""Models and data with a known answer that the diagnosis was not tuned on. Keep it so: tune on tests/support/plants.py.

Each takes a seed, which also picks its sizes and strengths, and returns `(estimator, source, options)`.
"""

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import samplewise as sw


def _correlated(rng, rows, features):
    lags = np.abs(np.subtract.outer(np.arange(features), np.arange(features)))
    return rng.multivariate_normal(np.zeros(features), rng.uniform(0.2, 0.7) ** lags, rows)


def _levels(rng, rows, shares):
    return np.eye(len(shares))[rng.choice(len(shares), rows, p=np.divide(shares, np.sum(shares)))]


def peak_on_correlated_features(seed):
    rng = np.random.default_rng(seed)
    X = _correlated(rng, 500, rng.integers(12, 45))
    return LinearRegression(), sw.Table(X, X[:, :5].sum(axis=1) + rng.uniform(1, 3) * rng.laplace(size=500)), {}


def peak_of_lda_with_categories(seed):
    rng = np.random.default_rng(seed)
    numbers = _correlated(rng, 600, rng.integers(15, 30))
    X = np.hstack([numbers, _levels(rng, 600, [3, 2, 2, 1]), _levels(rng, 600, [1, 1])])
    return LinearDiscriminantAnalysis(), sw.Table(X, numbers[:, :8].sum(axis=1) + rng.normal(size=600) > 0), {}


def mistyped_decimal_point(seed):
    """A few rows have a feature ten or more times too large."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0.9, 1.1, 10_000)
    y = 5 * x + 0.2 * rng.normal(size=len(x))
    x[rng.choice(len(x), rng.integers(8, 16), replace=False)] *= rng.uniform(8, 12)
    return LinearRegression(fit_intercept=False), sw.Table(x[:, None], y), {}


def far_point_of_three(seed):
    rng = np.random.default_rng(seed)
    far, share = int(rng.integers(12, 25)), round(rng.uniform(0.0003, 0.0006), 4)
    points = sw.Discrete([1, 2, far], [1, 2, 1], [0.6, round(0.4 - share, 4), share])
    return sw.LeastSquares(fit_intercept=False), points, {"sizes": range(1, 61)}


def two_slopes_of_unlike_targets(seed):
    rng = np.random.default_rng(seed)
    far, share = int(rng.integers(3, 9)), round(rng.uniform(0.05, 0.4), 2)
    points = sw.Discrete([far, 1], [2, int(rng.integers(3, 7))], [share, round(1 - share, 2)])
    return sw.LeastAbsolute(), points, {"loss": "absolute", "sizes": range(1, 41)}


def two_slopes_of_opposite_sign(seed):
    rng = np.random.default_rng(seed)
    far, share = int(rng.integers(3, 6)), rng.uniform(0.35, 0.45)

    def draw(n, rng):
        return np.where(rng.random(n) < share, far, -1.0)[:, None], np.ones(n)

    return sw.LeastAbsolute(), sw.Simulator(draw), {"loss": "absolute", "sizes": range(1, 13), "repeats": 60}


def _flanked(rng):
    """A small, distant part of one class draws its mean to the wrong side, or onto the other's."""
    y, share = rng.integers(2, size=1_500), rng.uniform(0.1, 0.2)
    distant = -rng.uniform(1, 1.3) * (1 - share) / share
    x = y * np.where(rng.random(len(y)) < share, distant, 1) + rng.uniform(0.1, 0.25) * rng.normal(size=len(y))
    return sw.Table(x[:, None], y)


def flanked_class_in_logistic_regression(seed):
    return LogisticRegression(C=100), _flanked(np.random.default_rng(seed)), {}


def flanked_class_in_scaled_ridge(seed):
    return make_pipeline(StandardScaler(), RidgeClassifier(0.1)), _flanked(np.random.default_rng(seed)), {}


def wandering_coefficients(seed):
    rng = np.random.default_rng(seed)
    X, time = rng.normal(size=(1_500, 4)), np.linspace(0, 1, 1_500)
    angles = rng.uniform(2, 4) * time[:, None] + rng.uniform(0, 6, 4)
    return Ridge(), sw.Table(X, (X * np.sin(angles)).sum(axis=1) + 0.3 * rng.normal(size=1_500), time=time), {}


def flipped_rule_for_neighbours(seed):
    rng = np.random.default_rng(seed)
    X, time = rng.normal(size=(1_500, 2)), np.arange(1_500)
    y = (X[:, 0] + 0.2 * rng.normal(size=1_500) > 0) ^ (time < rng.integers(800, 1_000))
    return KNeighborsClassifier(), sw.Table(X, y, time=time), {}


def long_list_of_levels(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(3, 1_500, p=[0.6, 0.3, 0.1])
    levels = _levels(rng, len(y), 1 / np.arange(1, rng.integers(8, 16)) ** 2)
    return GaussianNB(), sw.Table(np.hstack([rng.normal(size=(len(y), 3)) + y[:, None], levels]), y), {}


def mostly_zero_amounts(seed):
    rng = np.random.default_rng(seed)
    y, shape = rng.random(1_200) < rng.uniform(0.1, 0.3), (1_200, rng.integers(3, 8))
    amounts = rng.uniform(50, 100, shape) * (rng.random(shape) < rng.uniform(0.01, 0.04))
    return GaussianNB(), sw.Table(np.hstack([rng.normal(size=(len(y), 2)) + 1.2 * y[:, None], amounts]), y), {}


def pareto_amounts(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=2_000)
    amount = (1 + rng.pareto(rng.uniform(0.6, 0.9), len(y))) * np.where(y, rng.uniform(5, 10), 1)
    return GaussianNB(), sw.Table(np.column_stack([amount, rng.normal(size=len(y))]), y), {}


def lognormal_sizes_of_three_classes(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=2_000)
    sizes = np.exp(rng.uniform(2, 3) * (rng.normal(size=(len(y), 2)) + 0.8 * y[:, None]))
    return GaussianNB(), sw.Table(sizes, y), {}


def _shops(rng, rows):
    """Half the rows are of one large shop. The small shops have no effect, but their sales are erratic."""
    count = rng.integers(60, 120)
    levels, x = _levels(rng, rows, [count, *np.ones(count)]), rng.normal(size=rows)
    return np.column_stack([x, levels[:, 1:]]), 2 * x + np.where(levels[:, 0], 0.2, 1.5) * rng.normal(size=rows)


def small_shops_in_scaled_ridge(seed):
    table = sw.Table(*_shops(np.random.default_rng(seed), 3_000))
    return sw.named_model("linear", classify=False), table, {"repeats": 20}


def rare_tags_in_least_squares(seed):
    rng = np.random.default_rng(seed)
    x, tags = rng.normal(size=3_000), rng.random((3_000, rng.integers(40, 80))) < 0.004
    y = 3 * x + np.where(tags.any(axis=1), 2, 0.3) * rng.normal(size=len(x))
    return sw.LeastSquares(), sw.Table(pd.DataFrame(tags, dtype=float).add_prefix("tag").assign(x=x), y), {}


def boosting_on_a_faint_signal(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(600, rng.integers(5, 12)))
    return HistGradientBoostingRegressor(), sw.Table(X, rng.uniform(0, 0.2) * X[:, 0] + rng.normal(size=600)), {}


def tree_on_noisy_labels(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(600, 5))
    y = rng.random(600) < rng.uniform(0.2, 0.3) + 0.03 * np.sign(X[:, 0])
    return DecisionTreeClassifier(min_samples_split=int(rng.integers(15, 25))), sw.Table(X, y), {"repeats": 20}


def one_sensor_read_many_times(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(2_000) < rng.uniform(0.08, 0.15)
    sensor = rng.uniform(-2, 2, len(y)) + rng.uniform(0.6, 0.9) * y
    readings = sensor[:, None] * rng.uniform(1, 9, rng.integers(10, 18))
    X = np.column_stack([readings + 0.2 * rng.normal(size=readings.shape), rng.normal(size=len(y)) + 1.5 * y])
    return GaussianNB(), sw.Table(X, y), {}


def items_of_one_questionnaire(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(2_000) < rng.uniform(0.1, 0.15)
    items = (rng.normal(size=len(y)) + 0.7 * y)[:, None] + 0.3 * rng.normal(size=(len(y), rng.integers(15, 25)))
    return GaussianNB(), sw.Table(np.column_stack([items, rng.normal(size=len(y)) + y]), y), {}


def balanced_weights_in_logistic_regression(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(1_000) < rng.uniform(0.05, 0.1)
    X = rng.normal(size=(len(y), rng.integers(6, 12))) + 0.1 * y[:, None]
    return LogisticRegression(class_weight="balanced"), sw.Table(X, y), {}


def level_priors_for_three_classes(seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(3, 1_200, p=[0.84, 0.1, 0.06])
    X = rng.uniform(size=(len(y), 2)) + rng.uniform(0.05, 0.15) * y[:, None]
    return GaussianNB(priors=[1 / 3] * 3), sw.Table(X, y), {}


def ridge_on_correlated_features(seed):
    rng = np.random.default_rng(seed)
    X = _correlated(rng, 400, rng.integers(5, 25))
    return Ridge(alpha=X.shape[1]), sw.Table(X, X.mean(axis=1) * 3 + rng.normal(size=400)), {}


def naive_bayes_on_its_own_model(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=500)
    return GaussianNB(), sw.Table(rng.normal(size=(500, 4)) * (1 + y[:, None] / 2) + y[:, None], y), {}


def logistic_regression_with_rare_levels(seed):
    rng = np.random.default_rng(seed)
    X = np.hstack([rng.normal(size=(500, 3)), _levels(rng, 500, 1 / np.arange(1, 9) ** 2)])
    return LogisticRegression(), sw.Table(X, X[:, :3].sum(axis=1) + rng.logistic(size=500) > 0), {}


def neighbours_on_a_smooth_target(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (400, 2))
    return KNeighborsRegressor(), sw.Table(X, np.sin(X).sum(axis=1) + 0.5 * rng.standard_t(4, 400)), {}


def ridge_on_skewed_features(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(sigma=0.8, size=(600, 3))
    return Ridge(alpha=3), sw.Table(X, X.sum(axis=1) + rng.normal(size=600)), {}


def lda_on_coin_flips(seed):
    """Whatever is fitted, half the new rows are wrong."""
    rng = np.random.default_rng(seed)
    return LinearDiscriminantAnalysis(), sw.Table(_correlated(rng, 400, 4), rng.integers(2, size=400)), {}


PLANTS = {
    "interpolation": [peak_on_correlated_features, peak_of_lda_with_categories],
    "leverage": [mistyped_decimal_point, far_point_of_three],
    "switching": [two_slopes_of_unlike_targets, two_slopes_of_opposite_sign],
    "surrogate": [flanked_class_in_logistic_regression, flanked_class_in_scaled_ridge],
    "drift": [wandering_coefficients, flipped_rule_for_neighbours],
    "variance-collapse": [long_list_of_levels, mostly_zero_amounts],
    "heavy-tails": [pareto_amounts, lognormal_sizes_of_three_classes],
    "rare-category": [small_shops_in_scaled_ridge, rare_tags_in_least_squares],
    "overfitting": [boosting_on_a_faint_signal, tree_on_noisy_labels],
    "misspecification": [one_sensor_read_many_times, items_of_one_questionnaire],
    "imbalance": [balanced_weights_in_logistic_regression, level_priors_for_three_classes],
}
HEALTHY = [
    *(ridge_on_correlated_features, naive_bayes_on_its_own_model, logistic_regression_with_rare_levels),
    *(neighbours_on_a_smooth_target, ridge_on_skewed_features, lda_on_coin_flips),
]
