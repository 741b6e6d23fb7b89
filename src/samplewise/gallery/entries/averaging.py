"""Averaging fits against pooling data."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels

ROWS, SETS = 25, np.array([1, 2, 4, 8, 16])


class Averaged(RegressorMixin, BaseEstimator):
    """Fits `model` to each run of 25 rows, and predicts the mean of the fits."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: Any) -> Self:
        self.fits_ = [clone(self.model).fit(X[i : i + ROWS], y[i : i + ROWS]) for i in range(0, len(y), ROWS)]
        return self

    def predict(self, X: Any) -> Any:
        return np.mean([fit.predict(X) for fit in self.fits_], axis=0)


def run() -> Exhibit:
    stiff = sw.BayesianLinear(bumps=12, width=0.1, prior_precision=3, noise_precision=1, standardize=False)
    models = {"Penalised bumps": stiff, "Fully grown tree": DecisionTreeRegressor()}
    figure, axes = panels(2, xlabel=f"data sets of {ROWS} rows")
    ends = []
    for ax, (title, model) in zip(axes, models.items(), strict=True):
        pooled, averaged = (
            sw.learning_curve(learner, sw.noisy_sine(), sizes=ROWS * SETS, repeats=30)
            for learner in (model, Averaged(model))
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
        "Averaging the fits from m independent data sets divides the variance by m, and keeps the bias of a fit on "
        f"{ROWS} rows. Pooling the rows lowers the bias too, because a fixed penalty weighs less against more data. "
        f"So for penalised bumps on a noisy sine, {SETS[-1]} sets give a risk of {bumps[0]} averaged and {bumps[1]} "
        "pooled.",
        "A fully grown tree is the opposite case. It has little bias, and copies the noise of the nearest row however "
        f"many rows there are. Averaging gives {tree[0]}, and pooling {tree[1]}.",
        alt="Risk against the number of data sets: pooling wins for a penalised model, averaging for a tree",
    )
