"""Least squares on two points gets worse with more data, because its variance grows."""

import numpy as np

import samplewise as sw
from samplewise.core.words import number
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import COLORS, GREY, new_figure


def run() -> Exhibit:
    points = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    curve = sw.exact_curve(sw.LeastSquares(fit_intercept=False), points, sizes=range(1, 10_001))
    best = sw.linear_fit_check(points)
    n, risk = curve.sizes, curve.risk
    peak, recovered = n[risk.argmax()], n[risk < risk[0]][0]

    figure, (left, middle, right) = new_figure(1, 3, width=3.8, height=3.4)
    left.plot(n[:40], risk[:40], ".-")
    left.set(title="Figure 1a: the risk rises", xlabel="training rows", ylabel="squared error")
    for name, part in {"risk": risk, "bias²": curve.bias, "variance": curve.variance}.items():
        middle.plot(n[:40], part[:40], label=name)
    middle.set(title="Figure 2: variance carries the rise", xlabel="training rows", ylim=(0, None))
    middle.legend(frameon=False)
    right.semilogx(n, risk)
    right.plot([peak, recovered], risk[[peak - 1, recovered - 1]], "o", color=COLORS[3])
    right.axhline(best.risk, color=GREY, linestyle="--", label="best slope")
    right.set(title="Past the paper: a peak", xlabel="training rows")
    right.legend(frameon=False, loc=(0.03, 0.07))

    return Exhibit(
        "The rising curve",
        [
            "The entries on the rising and the periodic curve redraw the figures of Chen, Loog and Krijthe, "
            "“Explaining Two Strange Learning Curves” (2023), whose examples come from Loog, Viering and Mey "
            "(2019). Every curve is an exact sum over training sets, with no sampling.",
            "The world has two points: a = (1, 1), drawn once in a thousand times, and b = (1/10, 1). Least "
            "squares fits a line through the origin. A training set of b alone gives the slope 10, which is "
            f"close to the best slope, {number(np.ravel(best.coef)[0], 4)}. But a row pulls on the fit in "
            "proportion to x², so one copy of a weighs as much as a hundred of b. In a small set it "
            "drags the slope near 1.",
            "Each new row is one more chance to draw a, and for a long while there are too few copies of b "
            f"to resist it. From 1 row to 40, bias² falls by {number(curve.bias[0] - curve.bias[39], 2)} "
            f"while the variance grows by {number(curve.variance[39] - curve.variance[0], 2)}.",
            f"The rise does end. The risk starts at {number(risk[0])}, peaks at {number(risk.max())} with "
            f"{peak} rows, and needs {recovered} rows to get back under its start. From there it sinks "
            f"towards the risk of the best slope, {number(best.risk)}.",
        ],
        figure,
        f"The risk rising over 40 rows, its bias and variance, and the whole curve with its peak at {peak}",
    )
