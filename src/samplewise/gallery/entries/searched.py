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
        "The command “samplewise search --alpha 1” looks for the two points on which ridge through the origin gets "
        f"worst with data. Among {found.tried:,} distributions it chose ({x_a:g}, {y_a:g}), with probability "
        f"{rare:g}, and ({x_b:g}, {y_b:g}). The risk goes from {number(curve.risk[found.from_size - 1])} with "
        f"{counted(found.from_size, 'row')} to {number(curve.risk[found.to_size - 1])} with {found.to_size}, and the "
        "rise is proved.",
        f"The common point asks for the slope {y_b / x_b:g}. With one copy of it, the penalty shrinks that to "
        f"{number(without[0], 2)}, which happens to be close to the {number(y_a / x_a, 2)} that the far point needs. "
        "With more copies the penalty loses its hold, and the line misses the far point by more and more.",
        "So the harm comes from the training sets that lack the rare point. In the first rising curve it comes from "
        f"those that hold it. At {found.to_size} rows, {(1 - rare) ** found.to_size:.0%} of sets still lack it. As "
        "they die out, the risk falls.",
        alt=f"The risk of ridge rising {found.rise}, and the fitted slope drifting from the one that the rare point needs",
    )
