"""Dense curves beside scikit-learn's `learning_curve`: make benchmark-speed"""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_diabetes, load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import learning_curve
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import samplewise as sw


@dataclass(frozen=True)
class Case:
    """The first `sizes[-1]` rows are the pool, and the rest are the test rows."""

    name: str
    estimator: Any
    data: tuple[np.ndarray, np.ndarray]
    sizes: np.ndarray
    repeats: int
    target: float | None = None

    def ours(self) -> Any:
        (X, y), pool = self.data, self.sizes[-1]
        table = sw.Table(X[:pool], y[:pool], test=(X[pool:], y[pool:]))
        return sw.learning_curve(self.estimator, table, sizes=self.sizes, repeats=self.repeats)

    def theirs(self) -> None:
        (X, y), pool, rng = self.data, self.sizes[-1], np.random.default_rng(0)
        splits = [(rng.permutation(pool), np.arange(pool, len(y))) for _ in range(self.repeats)]
        scoring = "accuracy" if is_classifier(self.estimator) else "neg_mean_squared_error"
        with warnings.catch_warnings(action="ignore"):
            learning_curve(self.estimator, X, y, train_sizes=self.sizes, cv=splits, scoring=scoring)

    def one_fit(self) -> None:
        """A fit at the largest size, and its predictions for the test and training rows."""
        (X, y), pool = self.data, self.sizes[-1]
        model = clone(self.estimator).fit(X[:pool], y[:pool])
        model.predict(X[pool:])
        model.predict(X[:pool])


def gaussian(rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, features))
    return X, X @ rng.standard_normal(features) + rng.standard_normal(rows)


def shuffled(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.random.default_rng(0).permutation(len(y))
    return X[order], y[order]


def cases() -> list[Case]:
    digits, diabetes = shuffled(*load_digits(return_X_y=True)), shuffled(*load_diabetes(return_X_y=True))
    linear, every_n = gaussian(1_000, 50), np.arange(2, 501)
    to_1500, to_1437 = np.linspace(8, 1500, 200, dtype=int), np.linspace(20, 1437, 200, dtype=int)
    tree, to_353 = DecisionTreeRegressor(max_depth=3), np.linspace(10, 353, 50, dtype=int)
    return [
        Case("ridge, d = 50, every n from 2 to 500", Ridge(), linear, every_n, 10, 250),
        Case("RBF kernel ridge, 200 sizes to 1,500", KernelRidge(kernel="rbf"), gaussian(2_000, 10), to_1500, 2, 40),
        Case("5-NN on digits, 200 sizes", KNeighborsClassifier(5), digits, to_1437, 4, 50),
        Case("Gaussian naive Bayes on digits, 200 sizes", GaussianNB(), digits, to_1437, 4, 10),
        Case("depth-3 tree on diabetes, 50 sizes", tree, diabetes, to_353, 10, 1.5),
        Case("`LinearRegression`, d = 50, every n", LinearRegression(), linear, every_n, 4),
        Case("scaled ridge, d = 50, every n", sw.named_model("linear", classify=False), linear, every_n, 4),
        Case("multinomial naive Bayes on digits, 200 sizes", MultinomialNB(), digits, to_1437, 4),
        Case("LDA on digits, 200 sizes", LinearDiscriminantAnalysis(), digits, to_1437, 4),
        Case("scaled 5-NN on digits, 20 sizes", sw.named_model("knn", classify=True), digits, to_1437[9::10], 4),
    ]


def seconds(work: Callable[[], Any], runs: int = 1, clock: Callable[[], float] = time.process_time) -> float:
    """The median time."""
    times = []
    for _ in range(runs):
        started = clock()
        work()
        times.append(clock() - started)
    return float(np.median(times))


def dense() -> None:
    print("| work | method | repeats | scikit-learn | samplewise | speed-up | target | cost in fits |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for case in cases():
        method = case.ours().method
        ours, theirs, fit = seconds(case.ours, 5), seconds(case.theirs), seconds(case.one_fit, 9)
        target = f"{case.target:g}×" if case.target else ""
        print(
            f"| {case.name} | {method} | {case.repeats} | {theirs:.2f} s | {ours * 1000:,.0f} ms "
            f"| {theirs / ours:,.1f}× | {target} | {ours / case.repeats / fit:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        dense()
