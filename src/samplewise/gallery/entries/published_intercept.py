"""A rise with an intercept."""

import samplewise as sw
from samplewise.gallery.exhibit import Exhibit, number, panels, plot_split, shade_rise

PAPER, LAST = 40, 400


def run() -> Exhibit:
    points = sw.Discrete([1, "1/10", -1], [1, -1, 1], [0.01, 0.01, 0.98])
    curve = sw.exact_curve(sw.LeastSquares(), points, sizes=range(1, LAST + 1))
    (rise,) = sw.diagnose(curve).evidence
    n, risk = curve.sizes, curve.risk

    figure, (left, right) = panels(2)
    left.plot(n[:PAPER], risk[:PAPER], ".-")
    left.set(title="The risk rises, with an intercept", ylabel="squared error")
    plot_split(right, curve)
    shade_rise(right, rise, "proved rise")
    right.set(title="Variance carries the rise", ylim=(0, None))
    right.legend(frameon=False, loc="upper right")

    return Exhibit(
        figure,
        "This is Figure 1d of Loog, Viering and Mey (2019). The point (−1, 1) is drawn 98 times in 100, and (1, 1) "
        "and (1/10, −1) once each. Least squares fits a line with an intercept.",
        "Most small training sets give the flat line y = 1, which is right at two of the three points. A set that "
        "holds (1/10, −1) but not (1, 1) gives a steep line, which misses (1, 1) by far. At first, each new row makes "
        "such a set more likely.",
        f"The risk rises at every step from {rise.from_size} rows to {rise.to_size}, from "
        f"{number(risk[rise.from_size - 1])} to {number(risk[rise.to_size - 1])}. It falls once a training set tends "
        f"to hold both rare points, and is {number(risk[-1])} at {LAST} rows.",
        alt=f"The risk of a line with an intercept rising up to {rise.to_size} rows, and its bias and variance",
    )
