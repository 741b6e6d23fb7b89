"""A density estimate that gets worse."""

import numpy as np

import samplewise as sw
from samplewise.gallery.exhibit import GREY, Exhibit, number, panels, shade_rise

RARE, SHOWN, LAST = 0.0001, 100, 2_000


def log_loss(square: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Minus the log density of a normal with mean 0, at a point whose square is given."""
    return (np.log(2 * np.pi * variance) + square / variance) / 2


def run() -> Exhibit:
    # The likeliest variance is the mean of z², which is what least squares fits to y = z² at a constant x.
    points = sw.Discrete([1, 1], [1, "1/100"], [RARE, 1 - RARE])
    curve = sw.exact_curve(sw.LeastSquares(fit_intercept=False), points, sizes=range(1, LAST + 1), loss=log_loss)
    (rise,) = sw.diagnose(curve).evidence
    n, risk = curve.sizes, curve.risk
    best = points.p @ log_loss(points.y, points.p @ points.y)

    figure, (left, right) = panels(2)
    left.plot(n[:SHOWN], risk[:SHOWN])
    shade_rise(left, rise, "risk rises")
    left.set(title="The log loss rises", ylabel="log loss")
    left.legend(frameon=False, loc="lower right")
    right.semilogx(n, risk)
    right.axhline(best, color=GREY, linestyle="--", label="best variance")
    right.set(title="The long way back")
    right.legend(frameon=False, loc=(0.03, 0.07))
    for ax in (left, right):
        ax.ticklabel_format(axis="y", useOffset=False)

    return Exhibit(
        figure,
        "Loog, Viering and Mey also fit the variance of a normal with mean 0 to z = 0.1, or once in 10,000 draws z = "
        f"1. One z = 1 makes the density far too wide. The log loss rises up to {rise.to_size} rows, by "
        f"{number(rise.height, 2)}, and is back under its start at {n[risk < risk[0]][0]:,}. These steps are "
        "numerical, not proved.",
        alt="The log loss rises, and slowly falls",
    )
