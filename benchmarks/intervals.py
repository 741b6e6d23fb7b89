"""How often the 95% interval holds the true risk, and how wide it is: python benchmarks/intervals.py [TABLES]"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import samplewise as sw

GROUP = 5
TRUTH_FITS = 1_500


def linear(n, rng):
    X = rng.normal(size=(n, 5))
    return X, X.sum(axis=1) / 2 + rng.normal(size=n)


def wavy(n, rng):
    X = rng.uniform(-2, 2, size=(n, 2))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] / 2 + rng.normal(scale=0.5, size=n)


def classes(n, rng):
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 4)) + 0.9 * y[:, None], y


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
    sizes: list
    loss: str = "squared"
    repeats: int | None = None
    own_test: int = 0


SETTINGS = [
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


def true_risk(setting):
    """From fresh training and test rows, with plain scikit-learn calls."""
    rng = np.random.default_rng(1)
    risks = np.empty((TRUTH_FITS, len(setting.sizes)))
    for fit in range(TRUTH_FITS):
        X_test, y_test = setting.draw(500, rng)
        for i, size in enumerate(setting.sizes):
            model = clone(setting.model).fit(*setting.draw(size, rng))
            if setting.loss == "auc":
                risks[fit, i] = 1 - roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])
            elif setting.loss == "f1":
                risks[fit, i] = 1 - f1_score(y_test, model.predict(X_test))
            else:
                risks[fit, i] = np.mean((model.predict(X_test) - y_test) ** 2)  # 0-1 loss too, for labels 0 and 1
    return risks.mean(axis=0)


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


def row(setting, tables):
    truth = true_risk(setting)
    curves = [measured(setting, seed) for seed in range(tables)]
    risk, low, high = (np.array([getattr(c, name) for c in curves]) for name in ("risk", "low", "high"))
    covered = ((low <= truth) & (truth <= high)).mean(axis=0)
    width = (high - low).mean(axis=0) / (2 * 1.96 * risk.std(axis=0, ddof=1))
    return (
        f"| {setting.name} | {setting.rows:,} | {covered.mean():.1%} | {covered.min():.1%} "
        f"| {width.mean():.2f} | {width.max():.2f} |"
    )


if __name__ == "__main__":
    tables = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    print("| setting | rows | coverage | at the worst size | width / required | at the worst size |")
    print("| --- | --- | --- | --- | --- | --- |")
    for line in Parallel(-1, return_as="generator")(delayed(row)(setting, tables) for setting in SETTINGS):
        print(line, flush=True)
