"""The rising curve."""

import numpy as np

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels, plot_split


def run() -> Exhibit:
    points = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    curve = sw.exact_curve(sw.LeastSquares(fit_intercept=False), points, sizes=range(1, 10_001))
    best = sw.linear_fit_check(points)
    n, risk = curve.sizes, curve.risk
    peak, recovered = n[risk.argmax()], n[risk < risk[0]][0]

    figure, (left, middle, right) = panels(3)
    left.plot(n[:40], risk[:40], ".-")
    left.set(title="Figure 1a: the risk rises", ylabel="squared error")
    plot_split(middle, curve, 40)
    middle.set(title="Figure 2: variance carries the rise", ylim=(0, None))
    right.semilogx(n, risk)
    right.plot([peak, recovered], risk[[peak - 1, recovered - 1]], "o", color=COLORS[3])
    right.axhline(best.risk, color=GREY, linestyle="--", label="best slope")
    right.set(title="Past the paper: a peak")
    right.legend(frameon=False, loc=(0.03, 0.07))

    return Exhibit(
        figure,
        "The entries on the rising and the periodic curve redraw the figures of Chen, Loog and Krijthe, “Explaining "
        "Two Strange Learning Curves” (2023), whose examples come from Loog, Viering and Mey (2019). Every curve is "
        "an exact sum over training sets, with no sampling.",
        "The world has two points: a = (1, 1), drawn once in a thousand times, and b = (1/10, 1). Least squares fits "
        "a line through the origin. A training set of b alone gives the slope 10, which is close to the best slope, "
        f"{number(np.ravel(best.coef)[0], 4)}. But a row pulls on the fit in proportion to x², so one copy of a "
        "weighs as much as a hundred of b. In a small set it drags the slope near 1.",
        "Each new row is one more chance to draw a, and for a long while there are too few copies of b to resist it. "
        f"From 1 row to 40, bias² falls by {number(curve.bias[0] - curve.bias[39], 2)} while the variance grows by "
        f"{number(curve.variance[39] - curve.variance[0], 2)}.",
        f"The rise does end. The risk starts at {number(risk[0])}, peaks at {number(risk.max())} with {peak} rows, "
        f"and needs {recovered} rows to get back under its start. From there it sinks towards the risk of the best "
        f"slope, {number(best.risk)}.",
        alt=f"The risk rising over 40 rows, its bias and variance, and the whole curve with its peak at {peak}",
    )
