"""The U-shaped curve."""

from sklearn.tree import DecisionTreeRegressor

import samplewise as sw
from samplewise.gallery.exhibit import Exhibit, number, panels

ROWS = 60


def run() -> Exhibit:
    tree, source = DecisionTreeRegressor(), sw.noisy_sine()
    depths = [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20]
    curve = sw.complexity_curve(tree, source, param="max_depth", values=depths, size=ROWS, repeats=60)
    sizes = [20, 50, 120, 300, 800, 2000]
    grid = sw.complexity_map(tree, source, param="max_depth", values=range(1, 9), sizes=sizes, repeats=14)

    figure, (left, right) = panels(2, height=4)
    sw.plot(curve, left).set_xticks([1, 5, 10, 15, 20])
    sw.plot(grid, right)

    best = curve.sweep.best
    return Exhibit(
        figure,
        f"A tree on {ROWS} points of a noisy sine has no training error from depth {curve.interpolation_threshold}, "
        f"and its least risk, {number(curve.risk[best])}, at depth {curve.best_value}. A stump has "
        f"{number(curve.risk[0])}, with bias² {number(curve.bias[0])}; the deepest tree has {number(curve.risk[-1])}, "
        f"with variance {number(curve.variance[-1])}. The best depth moves from {grid.best_values[0]} at {sizes[0]} "
        f"rows to {grid.best_values[-1]} at {sizes[-1]:,}.",
        alt="Risk against depth, and over depth and size",
    )
