"""A larger class holds a better model, and makes it harder to find."""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

import samplewise as sw
from samplewise.core.words import number
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import COLORS, GREY, new_figure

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

    figure, axes = new_figure(1, 2)
    for ax, size, rest in zip(axes, SIZES, estimation, strict=True):
        labels = ["approximation: noise", "approximation: the class", "estimation"]
        ax.stackplot(STEPS, noise, approximation - noise, rest, labels=labels, colors=[GREY, *COLORS], alpha=0.7)
        ax.set(title=f"{size} rows", xlabel="steps", xlim=(STEPS[0], STEPS[-1]), ylim=(0, 0.34))
    axes[0].set_ylabel("squared loss")
    axes[1].legend(frameon=False, reverse=True)

    few, many = (STEPS[i] for i in (approximation + estimation).argmin(axis=1))
    return Exhibit(
        "Approximation against estimation",
        [
            "A step function is fitted to a noisy sine. The approximation error is the risk of the best "
            "function with that many steps. It does not depend on the rows, and falls from "
            f"{number(approximation[0])} to {number(approximation[-1])}, next to a noise of "
            f"{number(noise[0])}. The estimation error is what a finite sample adds. It grows with the "
            f"steps and shrinks with the rows, so the best class grows with the data: {few} steps for "
            f"{SIZES[0]} rows, {many} for {SIZES[1]}."
        ],
        figure,
        "Risk stacked as approximation and estimation error against the number of steps, at two sizes",
    )
