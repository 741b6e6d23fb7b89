"""Intervals, the variance and false rises against known truth: python benchmarks/intervals.py [TABLES] [WORD]

With WORD, only the settings whose name holds it.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import samplewise as sw
from samplewise.insight.moves import growth

GROUP = 5
HALVINGS = [6, 12, 25, 50, 100, 200, 400]
TRUTH_FITS, TRUTH_TEST_ROWS = 600, 2_000


def linear(n, rng):
    X = rng.normal(size=(n, 5))
    return X, X.sum(axis=1) / 2 + rng.normal(size=n)


def wavy(n, rng):
    X = rng.uniform(-2, 2, size=(n, 2))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] / 2 + rng.normal(scale=0.5, size=n)


def classes(n, rng):
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 4)) + 0.9 * y[:, None], y


def coin(n, rng):
    """Every model's error rate is one half at every size."""
    return rng.normal(size=(n, 4)), rng.integers(2, size=n)


def patients(n, rng):
    """Consecutive runs of GROUP rows share part of their features and of their noise."""
    group = np.arange(n) // GROUP
    X = 0.7 * rng.normal(size=(n, 3))[group] + 0.7 * rng.normal(size=(n, 3))
    return X, X.sum(axis=1) + rng.normal(size=n)[group] + 0.5 * rng.normal(size=n)


def clinics(n, rng):
    """Groups of 2 rows or, a fifth of the time, of 20 noisier ones. The last feature names the group."""
    large = rng.random(n) < 0.2
    group = np.repeat(np.arange(n), np.where(large, 20, 2))[:n]
    X = rng.normal(size=(n, 3))
    return np.column_stack([X, group * 1e-9]), X.sum(axis=1) + rng.normal(size=n) * np.where(large, 2, 1)[group]


@dataclass
class Setting:
    name: str
    model: object
    draw: Callable
    rows: int
    sizes: list | None = None
    loss: str = "squared"
    repeats: int | None = None
    own_test: int = 0


# Few trees keep these quick. They get the default plan of any forest or boosting.
FOREST, BOOSTING = RandomForestClassifier(5), HistGradientBoostingClassifier(max_iter=5, learning_rate=0.5)
LOGISTIC = sw.named_model("linear", classify=True)
SETTINGS = [
    Setting("forest, default plan", FOREST, classes, 500, loss="zero-one"),
    Setting("boosting, default plan", BOOSTING, classes, 500, loss="zero-one"),
    Setting("logistic, 10 repeats", LOGISTIC, classes, 500, [25, 100, 200, 400], "zero-one", 10),
    Setting("regression tree, 10 repeats", DecisionTreeRegressor(), wavy, 500, [25, 100, 200, 400], repeats=10),
    Setting("ridge, 6 repeats", Ridge(), linear, 12_000, [75, 600, 4_800, 9_600], repeats=6),
    Setting("ridge, 4 repeats", Ridge(), linear, 32_000, [100, 1_600, 12_800, 25_600], repeats=4),
    Setting("regression tree, 4 repeats", DecisionTreeRegressor(), wavy, 2_000, [100, 400, 800, 1_600], repeats=4),
    Setting("least squares", sw.LeastSquares(), linear, 200, [15, 40, 80, 160]),
    Setting("ridge, 10 repeats", Ridge(), linear, 1000, [20, 100, 400, 800], repeats=10),
    Setting("ridge, own test set", Ridge(), linear, 200, [15, 40, 100, 200], own_test=2000),
    Setting("1-NN regression", KNeighborsRegressor(1), wavy, 300, [10, 40, 120, 240]),
    Setting("regression tree", DecisionTreeRegressor(random_state=0), wavy, 300, [10, 40, 120, 240]),
    Setting("LDA", LinearDiscriminantAnalysis(), classes, 300, [20, 50, 120, 240], "zero-one"),
    Setting("5-NN classifier", KNeighborsClassifier(), classes, 300, [20, 50, 120, 240], "zero-one"),
    Setting("classification tree", DecisionTreeClassifier(random_state=0), classes, 300, [20, 120, 240], "zero-one"),
    Setting("naive Bayes, AUC", GaussianNB(), classes, 300, [20, 50, 120, 240], "auc"),
    Setting("naive Bayes, F1", GaussianNB(), classes, 300, [30, 240], "f1", repeats=6),
    Setting("ridge, groups of 2 and 20", Ridge(), clinics, 600, [100, 240]),
    Setting("ridge, 60 groups", Ridge(), patients, 300, [25, 60, 120, 240]),
]
FLAT = [
    Setting("flat: forest, default plan", FOREST, coin, 500, loss="zero-one"),
    Setting("flat: boosting, default plan", BOOSTING, coin, 500, loss="zero-one"),
    Setting("flat: 1-NN, 10 repeats", KNeighborsClassifier(1), coin, 500, HALVINGS, "zero-one", 10),
    Setting("flat: 1-NN, 4 repeats", KNeighborsClassifier(1), coin, 500, HALVINGS, "zero-one", 4),
    Setting("flat: LDA, 6 repeats", LinearDiscriminantAnalysis(), coin, 500, HALVINGS, "zero-one", 6),
    Setting("flat: LDA, default plan", LinearDiscriminantAnalysis(), coin, 500, loss="zero-one"),
]


def truth(setting, sizes):
    """The risk and the variance, from fresh training and test rows, with plain scikit-learn calls."""
    rng = np.random.default_rng(1)
    risks, variances = np.empty((2, TRUTH_FITS // 2, len(sizes)))
    for pair in range(TRUTH_FITS // 2):
        X, y = setting.draw(TRUTH_TEST_ROWS, rng)
        for i, size in enumerate(sizes):
            models = [clone(setting.model).fit(*setting.draw(size, rng)) for _ in range(2)]
            first, second = (m.predict_proba(X)[:, 1] if setting.loss == "auc" else m.predict(X) for m in models)
            risks[pair, i] = (risk_of(setting.loss, y, first) + risk_of(setting.loss, y, second)) / 2
            variances[pair, i] = np.mean((first - second) ** 2) / 2
    return risks.mean(axis=0), variances.mean(axis=0)


def risk_of(loss, y, answers):
    if loss in ("auc", "f1"):
        return 1 - (roc_auc_score if loss == "auc" else f1_score)(y, answers)
    return np.mean((answers - y) ** 2)  # 0-1 loss too, for labels 0 and 1


def measured(setting, seed):
    rng = np.random.default_rng([2, seed])
    X, y = setting.draw(setting.rows, rng)
    table = sw.Table(
        X,
        y,
        groups={patients: np.arange(len(y)) // GROUP, clinics: X[:, -1]}.get(setting.draw),
        test=setting.draw(setting.own_test, rng) if setting.own_test else None,
    )
    options = {"sizes": setting.sizes, "loss": setting.loss, "repeats": setting.repeats, "random_state": seed}
    return sw.learning_curve(setting.model, table, **options)


def row(setting, curves, true_risk, true_variance):
    risk, low, high = (np.array([getattr(c, name) for c in curves]) for name in ("risk", "low", "high"))
    covered = ((low <= true_risk) & (true_risk <= high)).mean(axis=0)
    width = (high - low).mean(axis=0) / (2 * 1.96 * risk.std(axis=0, ddof=1))
    last = len(true_risk) - 1
    _, least, most = np.transpose([growth(curve, last - 1, last) for curve in curves])
    gain = true_risk[last] - true_risk[last - 1]
    variance = "–"
    if curves[0].variance is not None:
        variance = f"{np.nanmean(np.mean([curve.variance for curve in curves], axis=0) / true_variance):.3f}"
    return (
        f"| {setting.name} | {setting.rows:,} | {covered.mean():.1%} | {covered.min():.1%} | {width.mean():.2f} "
        f"| {np.mean((least <= gain) & (gain <= most)):.1%} | {variance} |"
    )


def coverage(setting, tables):
    curves = [measured(setting, seed) for seed in range(tables)]
    return row(setting, curves, *truth(setting, curves[0].sizes))


def false_rises(setting, tables):
    found = np.mean([bool(sw.diagnose(measured(setting, seed)).rises) for seed in range(tables)])
    return f"| {setting.name} | {found:.1%} |"


if __name__ == "__main__":
    tables, word = int(sys.argv[1]) if len(sys.argv) > 1 else 200, "".join(sys.argv[2:])
    for header, line_of, settings in (
        ("setting | rows | coverage | at the worst size | width / required | last step | variance", coverage, SETTINGS),
        ("setting | false rises", false_rises, FLAT),
    ):
        print(f"\n| {header} |\n{'| --- ' * (header.count('|') + 1)}|")
        work = (delayed(line_of)(setting, tables) for setting in settings if word in setting.name)
        for line in Parallel(-1, return_as="generator")(work):
            print(line, flush=True)
