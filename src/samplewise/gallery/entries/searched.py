"""A curve that the search found."""

import samplewise as sw
from samplewise.gallery.exhibit import GREY, Exhibit, counted, number, panels, plot_split


def run() -> Exhibit:
    ridge = sw.LeastSquares(alpha=1, fit_intercept=False)
    found = sw.search(ridge, points=2, sizes=range(1, 41), follow_up=False)
    curve, points = found.curve, found.source
    (x_a, x_b), (y_a, y_b), rare = points.X[:, 0], points.y, points.p[0]
    n = curve.sizes
    without = n * x_b * y_b / (n * x_b**2 + 1)  # the slope fitted to n copies of the common point

    figure, (left, right) = panels(2)
    plot_split(left, curve)
    left.set(title=f"The risk rises {found.rise}", ylabel="squared error")
    right.plot(n, without, ".-", label="fitted without the rare point")
    right.axhline(y_a / x_a, color=GREY, linestyle="--", label="right for the rare point")
    right.set(title="The penalty loses its hold", ylabel="slope")

    return Exhibit(
        figure,
        f"Among {found.tried:,} distributions, “samplewise search --alpha 1” chose ({x_a:g}, {y_a:g}), with "
        f"probability {rare:g}, and ({x_b:g}, {y_b:g}). The risk has a proved rise from "
        f"{number(curve.risk[found.from_size - 1])} with {counted(found.from_size, 'row')} to "
        f"{number(curve.risk[found.to_size - 1])} with {found.to_size}. Here the harm comes from sets that lack the "
        f"rare point. The penalty shrinks the common point's slope of {y_b / x_b:g} to {number(without[0], 2)}, near "
        f"the {number(y_a / x_a, 2)} that the rare one needs, but loses its hold as copies arrive.",
        alt="The risk of ridge rises as its slope drifts",
    )
