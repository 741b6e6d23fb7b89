"""Curves by segment against known truth: make benchmark-segments [ARGS=TABLES]"""

import sys

import numpy as np
from sklearn.base import clone

import samplewise as sw
from samplewise.insight.segments import judge_segments

SHARES = np.array([0.5, 0.25, 0.13, 0.08, 0.04])
TRUTH_FITS, TRUTH_TEST_ROWS = 300, 4_000


def sites(n, rng):
    """Each site has its own level and its own noise."""
    site, X = rng.choice(len(SHARES), n, p=SHARES), rng.normal(size=(n, 4))
    y = X.sum(axis=1) / 2 + site / 2 + rng.normal(size=n) * (1 + site / 4)
    return np.column_stack([X, np.eye(len(SHARES))[site]]), y, site


def markets(n, rng):
    X, amount, market = sites(n, rng)
    return X, (amount > 0.8).astype(int), market


def classes(n, rng):
    y = rng.choice(3, n, p=[0.65, 0.27, 0.08])
    return rng.normal(size=(n, 5)) + 1.4 * np.eye(5)[y], y, y


def rare_class(n, rng):
    y = (rng.random(n) < 0.1).astype(int)
    return rng.normal(size=(n, 4)) + 0.9 * y[:, None], y, y


COVERAGE = [
    ("linear", sites, 800, "squared"),
    ("knn", sites, 800, "absolute"),
    ("linear", markets, 800, "zero-one"),
    ("naive-bayes", markets, 1500, "brier"),
    ("lda", classes, 600, "zero-one"),
    ("knn", classes, 600, "zero-one"),
    ("tree", classes, 600, "zero-one"),
    ("linear", rare_class, 500, "zero-one"),
    ("linear", rare_class, 500, "log"),
]


def losses(loss, model, X, y):
    if loss in ("log", "brier"):
        right = model.predict_proba(X)[np.arange(len(y)), y]
        return -np.log(right) if loss == "log" else (1 - right) ** 2
    gap = model.predict(X) - y
    return {"squared": gap**2, "absolute": np.abs(gap), "zero-one": gap != 0}[loss]


def truth(model, draw, sizes, loss):
    """Each segment's risk at each size, from fresh rows and plain scikit-learn calls."""
    rng, risks = np.random.default_rng(1), []
    for _ in range(TRUTH_FITS):
        X, y, segment = draw(TRUTH_TEST_ROWS, rng)
        fits = (clone(model).fit(*draw(size, rng)[:2]) for size in sizes)
        risks.append([np.bincount(segment, losses(loss, fit, X, y)) / np.bincount(segment) for fit in fits])
    return np.mean(risks, axis=0).T


def coverage(tables):
    print("| model | table | loss | coverage | of the worst segment |\n| --- | --- | --- | --- | --- |")
    for name, draw, rows, loss in COVERAGE:
        model, sizes = sw.named_model(name, classify=draw is not sites), [rows // 5, 2 * rows // 5, 4 * rows // 5]
        true, covered = truth(model, draw, sizes, loss), []
        for seed in range(tables):
            X, y, segment = draw(rows, np.random.default_rng([2, seed]))
            table = sw.Table(X, y, segments=segment)
            curves = sw.learning_curve(model, table, sizes=sizes, loss=loss, random_state=seed).segments
            covered.append([(curves[k].low <= risk) & (risk <= curves[k].high) for k, risk in enumerate(true)])
        each = np.mean(covered, axis=(0, 2))
        print(f"| {name} | {draw.__name__} | {loss} | {each.mean():.1%} | {each.min():.1%} |", flush=True)


def findings(tables):
    """Segments are dealt at random, so none lags. Labels are coin flips, so no curve moves."""
    print("| model | segments | tables with a false finding |\n| --- | --- | --- |")
    for name, classify in (("naive-bayes", True), ("knn", True), ("linear", False)):
        for shares in ([0.96, 0.04], SHARES, np.full(30, 1 / 30)):
            false = []
            for seed in range(tables):
                rng = np.random.default_rng([3, seed])
                X, y = (
                    rng.normal(size=(1000, 4)),
                    rng.integers(2, size=1000) if classify else rng.exponential(size=1000),
                )
                table = sw.Table(X, y, segments=rng.choice(len(shares), 1000, p=shares))
                curve = sw.learning_curve(sw.named_model(name, classify=classify), table, sizes=[400, 800])
                # A line fitted to noise does improve a little.
                wrong = ("improving", "worsening") if classify else ("worsening",)
                false.append(any(each.lags or each.trend in wrong for each in judge_segments(curve).values()))
            print(f"| {name} | {len(shares)} | {np.mean(false):.1%} |", flush=True)


if __name__ == "__main__":
    for part in (coverage, findings):
        part(int(sys.argv[1]) if sys.argv[1:] else 40)
