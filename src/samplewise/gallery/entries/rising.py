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
        "This entry and the next six redraw Chen, Loog and Krijthe, “Explaining Two Strange Learning Curves” (2023), "
        "with exact sums. Least squares fits a line through the origin to a = (1, 1), drawn once in a thousand "
        "times, and b = (1/10, 1).",
        f"Copies of b give the slope 10, near the best slope, {number(np.ravel(best.coef)[0], 4)}. But one a pulls as "
        "hard as a hundred b, and each new row is another chance to draw it. Over 40 rows, bias² falls by "
        f"{number(curve.bias[0] - curve.bias[39], 2)} while the variance grows by "
        f"{number(curve.variance[39] - curve.variance[0], 2)}. The risk starts at {number(risk[0])}, peaks at "
        f"{number(risk.max())} with {peak} rows, is back under its start at {recovered}, and tends to "
        f"{number(best.risk)}.",
        alt=f"The risk rises to a peak at {peak} rows",
    )
