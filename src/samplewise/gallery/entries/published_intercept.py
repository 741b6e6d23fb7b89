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
        "Figure 1d of Loog, Viering and Mey (2019) draws (−1, 1) 98 times in 100, and (1, 1) and (1/10, −1) once "
        "each. A set with the last point but not (1, 1) gives a steep line, and such sets first grow more likely. "
        f"The risk rises from {number(risk[rise.from_size - 1])} at {rise.from_size} rows to "
        f"{number(risk[rise.to_size - 1])} at {rise.to_size}, and is {number(risk[-1])} at {LAST}.",
        alt="The risk, bias and variance of a line with an intercept",
    )
