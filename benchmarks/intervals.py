"""Intervals, the variance and false rises against known truth: make benchmark-intervals [ARGS="TABLES WORD"]

With WORD, only the settings whose name holds it: "repeats:" for coverage by the number of repeats, "pooled:" for F1
and its like on few rows.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, f1_score, matthews_corrcoef, r2_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import samplewise as sw
from samplewise.insight.moves import growth

GROUP = 5
HALVINGS = [6, 12, 25, 50, 100, 200, 400]
TRUTH_FITS, TRUTH_TEST_ROWS = 1_200, 2_000
ON_PROBABILITIES = ("auc", "average_precision", "log", "brier")
LOSSES = {
    "squared": lambda y, given: np.mean((y - given) ** 2),
    "absolute": lambda y, given: np.mean(np.abs(y - given)),
    "zero-one": lambda y, given: np.mean(y != given),
    "log": lambda y, given: -np.mean(np.log(given[np.arange(len(y)), y])),
    "brier": lambda y, given: np.mean(np.sum((given - np.eye(3)[y]) ** 2, axis=1)),
    "auc": lambda y, given: 1 - roc_auc_score(y, given[:, 1]),
    "average_precision": lambda y, given: 1 - average_precision_score(y, given[:, 1]),
    "f1": lambda y, given: 1 - f1_score(y, given),
    "matthews_corrcoef": lambda y, given: 1 - matthews_corrcoef(y, given),
    "r2": lambda y, given: 1 - r2_score(y, given),
}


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


def events(n, rng):
    """Six correlated features, and an event in 13% of the rows."""
    X = rng.normal(size=(n, 6)) + 0.6 * rng.normal(size=(n, 1))
    return X, (X @ [1.2, -0.9, 0.7, 0.5, 0, 0] + rng.logistic(size=n) > 3).astype(int)


def three_kinds(n, rng):
    y = rng.choice(3, size=n, p=[0.45, 0.3, 0.25])
    return rng.normal(size=(n, 5)) * (1 + y[:, None] / 4) + 1.6 * np.eye(5)[y], y


def rings(n, rng):
    X = rng.normal(size=(n, 3))
    return X, (X[:, 0] ** 2 + X[:, 1] ** 2 + 0.5 * rng.normal(size=n) > 1.4).astype(int)


def bumps(n, rng):
    X = rng.random((n, 4))
    return X, 3 * np.sin(3 * X[:, 0] * X[:, 1]) + 6 * (X[:, 2] - 0.5) ** 2 + 0.6 * rng.normal(size=n)


def outliers(n, rng):
    X = rng.uniform(-2, 2, size=(n, 9))
    return X, X[:, :4].sum(axis=1) + rng.standard_t(4, size=n)


def schools(n, rng):
    """Runs of GROUP rows, with a slope and a level of their own."""
    group, X = np.arange(n) // GROUP, rng.normal(size=(n, 4))
    return X, (1 + 0.5 * rng.normal(size=n)[group]) * X[:, 0] + 0.6 * rng.normal(size=n)[group] + rng.normal(size=n)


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
    time: bool = False
    segments: int = 0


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
# No constant of the interval was chosen on these.
REPEATS = (2, 4, 6, 10, 40)
UNSEEN = [
    Setting("repeats: logistic, log loss", LogisticRegression(), events, 1_500, [75, 300, 600, 1_200], "log"),
    Setting("repeats: logistic, AUC", LogisticRegression(), events, 1_000, [50, 200, 400, 800], "auc"),
    Setting("repeats: LDA, F1", LinearDiscriminantAnalysis(), events, 1_000, [100, 200, 400, 800], "f1"),
    Setting("repeats: naive Bayes, Brier", GaussianNB(), three_kinds, 800, [40, 80, 320, 640], "brier"),
    Setting("repeats: 9-NN, error rate", KNeighborsClassifier(9), three_kinds, 600, [30, 120, 240, 480], "zero-one"),
    Setting("repeats: tree, error rate", DecisionTreeClassifier(), rings, 2_000, [25, 200, 800, 1_600], "zero-one"),
    Setting("repeats: forest, squared", RandomForestRegressor(5), bumps, 400, [20, 80, 160, 320]),
    Setting("repeats: kernel, squared", KernelRidge(0.1, kernel="rbf"), bumps, 400, [20, 80, 160, 320]),
    Setting("repeats: ridge, absolute", Ridge(), outliers, 8_000, [25, 100, 1_600, 6_400], "absolute"),
    Setting("repeats: ridge, 120 groups", Ridge(), schools, 600, [30, 120, 240, 480]),
    Setting("repeats: ridge, time", Ridge(), bumps, 1_000, [25, 100, 400, 800], time=True),
]
POOLED = [
    Setting(f"pooled: {loss}, {name}", model, draw, sizes=[size], loss=loss, repeats=10, **design)
    for model, draw, losses in (
        (LinearDiscriminantAnalysis(), events, ("f1", "matthews_corrcoef", "average_precision")),
        (Ridge(), bumps, ("r2",)),
    )
    for loss in losses
    for name, size, design in (
        ("30 test rows", 100, {"rows": 150}),
        ("blocks of 20 rows", 400, {"rows": 1_000, "time": True}),
        ("a segment with 20 test rows", 400, {"rows": 1_000, "segments": 10}),
    )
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
            models = [clone(setting.model).fit(*with_every_class(setting, size, y, rng)) for _ in range(2)]
            first, second = (m.predict_proba(X) if setting.loss in ON_PROBABILITIES else m.predict(X) for m in models)
            risks[pair, i] = (LOSSES[setting.loss](y, first) + LOSSES[setting.loss](y, second)) / 2
            variances[pair, i] = np.mean((first - second) ** 2) / 2
    return risks.mean(axis=0), variances.mean(axis=0)


def with_every_class(setting, size, y, rng):
    while True:
        X, labels = setting.draw(size, rng)
        if y.dtype.kind == "f" or len(set(labels)) == len(set(y)):
            return X, labels


def measured(setting, seed):
    rng = np.random.default_rng([2, seed])
    X, y = setting.draw(setting.rows, rng)
    runs = np.arange(len(y)) // GROUP
    table = sw.Table(
        X,
        y,
        groups={patients: runs, schools: runs, clinics: X[:, -1]}.get(setting.draw),
        time=np.arange(len(y)) if setting.time else None,
        segments=np.arange(len(y)) % setting.segments == 0 if setting.segments else None,
        test=setting.draw(setting.own_test, rng) if setting.own_test else None,
    )
    options = {"sizes": setting.sizes, "loss": setting.loss, "repeats": setting.repeats, "random_state": seed}
    curve = sw.learning_curve(setting.model, table, **options)
    return curve.segments.get(True) if setting.segments else curve


def held(curves, true_risk):
    """At each size: the bias, the coverage, and the median width over that which the spread of the estimates needs."""
    risk, low, high = (np.array([getattr(c, name) for c in curves if c]) for name in ("risk", "low", "high"))
    width = np.median(high - low, axis=0) / (2 * 1.96 * risk.std(axis=0, ddof=1))
    return risk.mean(axis=0) - true_risk, ((low <= true_risk) & (true_risk <= high)).mean(axis=0), width


def by_repeats(setting, tables):
    true_risk, cells = truth(setting, setting.sizes)[0], []
    for repeats in REPEATS:
        curves = [measured(replace(setting, repeats=repeats), 20_000 + seed) for seed in range(tables)]
        _, covered, width = held(curves, true_risk)
        cells.append(f"{covered.mean():.1%}, {covered.min():.1%}, {width.mean():.2f}")
    return f"| {setting.name.removeprefix('repeats: ')} | {' | '.join(cells)} |"


def pooled(setting, tables):
    true_risk = truth(setting, setting.sizes)[0]
    (bias,), (covered,), (width,) = held([measured(setting, seed) for seed in range(tables)], true_risk)
    name = setting.name.removeprefix("pooled: ")
    return f"| {name} | {1 - true_risk[0]:.3f} | {-bias:+.3f} | {covered:.1%} | {width:.2f} |"


def row(setting, curves, true_risk, true_variance):
    _, covered, width = held(curves, true_risk)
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
        (" | ".join(["mean coverage, at the worst size, width", *map(str, REPEATS)]), by_repeats, UNSEEN),
        ("setting | true score | bias | coverage | width / required", pooled, POOLED),
        ("setting | false rises", false_rises, FLAT),
    ):
        print(f"\n| {header} |\n{'| --- ' * (header.count('|') + 1)}|")
        work = (delayed(line_of)(setting, tables) for setting in settings if word in setting.name)
        for line in Parallel(-1, return_as="generator")(work):
            print(line, flush=True)
