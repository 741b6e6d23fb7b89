"""Approximation against estimation."""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels

STEPS, SIZES = [2, 4, 6, 8, 12, 16, 24, 32], [50, 200]


def run() -> Exhibit:
    splits = [
        sw.approximation_error(
            make_pipeline(KBinsDiscretizer(steps, encode="onehot-dense", strategy="uniform"), sw.LeastSquares()),
            sw.noisy_sine(),
            sizes=SIZES,
            repeats=30,
        )
        for steps in STEPS
    ]
    noise = np.array([split.noise for split in splits])
    approximation = np.array([split.approximation for split in splits])
    estimation = np.array([split.estimation for split in splits]).T

    figure, axes = panels(2, xlabel="steps")
    for ax, size, rest in zip(axes, SIZES, estimation, strict=True):
        labels = ["approximation: noise", "approximation: the class", "estimation"]
        ax.stackplot(STEPS, noise, approximation - noise, rest, labels=labels, colors=[GREY, *COLORS], alpha=0.7)
        ax.set(title=f"{size} rows", xlim=(STEPS[0], STEPS[-1]), ylim=(0, 0.34))
    axes[0].set_ylabel("squared loss")
    axes[1].legend(frameon=False, reverse=True)

    few, many = (STEPS[i] for i in (approximation + estimation).argmin(axis=1))
    return Exhibit(
        figure,
        "The approximation error is the risk of the best step function for a noisy sine. It falls with the steps "
        f"from {number(approximation[0])} to {number(approximation[-1])}; the noise is {number(noise[0])}. The "
        f"estimation error grows with the steps and shrinks with the rows, so {few} steps are best for {SIZES[0]} "
        f"rows, and {many} for {SIZES[1]}.",
        alt="Approximation and estimation error at two sizes",
    )
