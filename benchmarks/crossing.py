"""Whether compare finds a known crossing, and invents none: make benchmark-crossing [ARGS=TABLES]"""

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

import samplewise as sw

SIZES = [40, 80, 160, 320, 640, 1280, 3200]
MODELS = {"bayes": GaussianNB(), "logistic": LogisticRegression()}


def draw(n, rng):
    """The classes differ in spread, which suits naive Bayes, and in a small gap between two twin features."""
    y = rng.integers(2, size=n)
    X = rng.normal(size=(n, 10)) * (1 + 0.6 * y[:, None]) + 0.4 * y[:, None]
    X[:, 1] = X[:, 0] + 0.08 * (rng.normal(size=n) + 4 * y)
    return X, y


def true_crossing():
    """From fresh rows, with plain scikit-learn calls."""
    rng, sizes = np.random.default_rng(0), np.geomspace(80, 320, 7).astype(int)
    gaps = np.zeros(len(sizes))
    for _ in range(150):
        test = draw(2000, rng)
        for i, size in enumerate(sizes):
            rows = draw(size, rng)
            gaps[i] += MODELS["logistic"].fit(*rows).score(*test) - MODELS["bayes"].fit(*rows).score(*test)
    after = np.flatnonzero(gaps < 0)[-1] + 1
    return np.exp(np.interp(0, gaps[after - 1 : after + 1], np.log(sizes[after - 1 : after + 1])))


if __name__ == "__main__":
    tables = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    truth, found, false = true_crossing(), [], 0
    for seed in range(tables):
        rows = draw(4000, np.random.default_rng([1, seed]))
        crossings = sw.compare(MODELS, *rows, sizes=SIZES, random_state=seed).crossings
        found += [crossing for crossing in crossings if crossing.names == ("bayes", "logistic")]
        copies = {name: ExtraTreeClassifier(random_state=state) for name, state in (("a", 1), ("b", None))}
        false += bool(sw.compare(copies, *rows, sizes=SIZES, random_state=seed).crossings)
    print("| true crossing | found | median size | interval holds it | two copies cross |")
    print("| --- | --- | --- | --- | --- |")
    holds = sum(crossing.low <= truth <= crossing.high for crossing in found)
    size = np.median([crossing.size for crossing in found])
    print(f"| {truth:.0f} | {len(found)} of {tables} | {size:.0f} | {holds} of {len(found)} | {false} of {tables} |")
