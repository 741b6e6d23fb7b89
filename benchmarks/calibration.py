"""The calibration slope against plain refits: make benchmark-calibration [ARGS=TABLES]"""

import sys

import numpy as np
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import samplewise as sw

SIZES = 30 * 2 ** np.arange(8)
GIVEN, TEST_ROWS = 600, 5_000


def correlated(n, rng):
    X = rng.normal(size=(n, 12)) + 0.7 * rng.normal(size=(n, 1))
    return X, (rng.random(n) < expit(X[:, :4].sum(axis=1) / 3 - 1.5)).astype(int)


def yes_or_no(n, rng):
    X = (rng.random((n, 15)) < np.linspace(0.1, 0.5, 15)).astype(float)
    return X, (rng.random(n) < expit(X @ np.cos(np.arange(15)))).astype(int)


def bent(n, rng):
    """No straight line is right."""
    X = rng.normal(size=(n, 6))
    return X, (rng.random(n) < expit(X[:, 0] + X[:, 1] ** 2 / 2 + X[:, 2] * X[:, 3] - 1)).astype(int)


def true_slopes(model, draw, fits):
    """The mean slope at `SIZES`. `draw(n, rng)` gives n rows that are all different."""
    rng, slopes = np.random.default_rng(1), np.full((fits, len(SIZES)), np.nan)
    for fit in range(fits):
        X, y = draw(SIZES[-1] + TEST_ROWS, rng)
        for i, size in enumerate(SIZES):
            if len(set(y[:size])) == 2:
                chances = clone(model).fit(X[:size], y[:size]).predict_proba(X[SIZES[-1] :])[:, 1:]
                odds = logit(np.clip(chances, 1e-4, 1 - 1e-4))
                slopes[fit, i] = LogisticRegression(C=np.inf).fit(odds, y[SIZES[-1] :]).coef_[0, 0]
    return np.nanmean(slopes, axis=0)


def score(model, X, y, true):
    """Whether the last slope's interval holds, whether that of the rows does, and their ratio to the true rows."""
    if (found := sw.analyze(model, X, y, rivals=False, follow_up=False).calibration) is None:
        return [np.nan] * 3
    held = found.low[-1] <= np.interp(np.log(found.sizes[-1]), np.log(SIZES), true) <= found.high[-1]
    last_short = np.flatnonzero(true < 0.9).max(initial=-1)
    if last_short == len(SIZES) - 1:
        return [held, found.rows_high > SIZES[-1], np.nan]
    if last_short < 0:
        return [held, found.rows_low <= max(SIZES[0], found.sizes[0]), np.nan]
    around = slice(last_short, last_short + 2)
    rows = np.exp(np.interp(0.9, true[around], np.log(SIZES[around])))
    return [held, found.rows_low <= rows <= found.rows_high, found.rows / rows]


def show(name, scores):
    slope, rows, ratio = np.transpose(scores)
    low, middle, high = np.nanquantile(np.minimum(ratio, 99), [0.1, 0.5, 0.9])
    shares = f"{np.nanmean(slope):.0%} | {np.nanmean(rows):.0%}"
    print(f"| {name} | {np.isfinite(slope).sum()} | {shares} | {middle:.2f} ({low:.2f} to {high:.2f}) |", flush=True)


def simulated(tables):
    for name, draw in [("linear", correlated), ("linear", yes_or_no), ("linear", bent), ("lda", bent)]:
        model = sw.named_model(name, classify=True)
        true = true_slopes(model, draw, 150)
        drawn = (draw(GIVEN, np.random.default_rng([2, seed])) for seed in range(tables))
        show(f"{name}, {draw.__name__}", [score(model, X, y, true) for X, y in drawn])


if __name__ == "__main__":
    print("| model, data | tables | slope's 95% holds | rows' 90% holds | rows over the truth (middle 80%) |")
    print("| --- | --- | --- | --- | --- |")
    simulated(int(sys.argv[1]) if sys.argv[1:] else 20)
