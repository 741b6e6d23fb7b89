"""Averaging fits against pooling data."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels

ROWS, SETS = 25, np.array([1, 2, 4, 8, 16])


def mean_of_fits(X: Any, y: Any, new: Any, model: Any) -> Any:
    """Fits `model` to each run of 25 rows."""
    fits = [clone(model).fit(X[i : i + ROWS], y[i : i + ROWS]) for i in range(0, len(y), ROWS)]
    return np.mean([fit.predict(new) for fit in fits], axis=0)


def run() -> Exhibit:
    stiff = sw.BayesianLinear(bumps=12, width=0.1, prior_precision=3, noise_precision=1, standardize=False)
    models = {"Penalised bumps": stiff, "Fully grown tree": DecisionTreeRegressor()}
    figure, axes = panels(2, xlabel=f"data sets of {ROWS} rows")
    ends = []
    for ax, (title, model) in zip(axes, models.items(), strict=True):
        pooled, averaged = (
            sw.learning_curve(learner, sw.noisy_sine(), sizes=ROWS * SETS, repeats=30)
            for learner in (model, sw.FunctionModel(mean_of_fits, classify=False, settings={"model": model}))
        )
        predicted = pooled.bias_plus_noise[0] + pooled.variance[0] / SETS
        ax.plot(SETS, pooled.risk, marker="o", color=COLORS[0], label="pooled")
        ax.plot(SETS, averaged.risk, marker="o", color=COLORS[1], label="averaged")
        ax.plot(SETS, predicted, color=COLORS[3], linestyle="--", label="noise + bias² + variance / sets")
        ax.axhline(pooled.noise[0], color=GREY, linestyle=":", label="noise")
        ax.set(title=title, xticks=SETS, ylim=(0, 0.24))
        ends.append((number(averaged.risk[-1]), number(pooled.risk[-1])))
    axes[0].set_ylabel("squared loss")
    axes[0].legend(frameon=False, ncols=2, loc="lower center")

    bumps, tree = ends
    return Exhibit(
        figure,
        "Averaging the fits to m data sets divides the variance by m and keeps the bias. Pooling the rows also "
        f"lowers a penalty's bias: for bumps, {SETS[-1]} sets give {bumps[0]} averaged and {bumps[1]} pooled. A full "
        f"tree copies the nearest row's noise at any size, and gives {tree[0]} and {tree[1]}.",
        alt="Pooling wins for a penalised model, averaging for a tree",
    )
