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
        f"A tree is fitted to {ROWS} points of a noisy sine. Its training error falls with depth and reaches zero at "
        f"{curve.interpolation_threshold}. The risk is lowest at depth {curve.best_value}, at "
        f"{number(curve.risk[best])}. A stump has {number(curve.risk[0])}, with a bias² of {number(curve.bias[0])}; "
        f"the deepest tree has {number(curve.risk[-1])}, with a variance of {number(curve.variance[-1])}.",
        f"The best depth belongs to a training size. In the map it moves from {grid.best_values[0]} at {sizes[0]} "
        f"rows to {grid.best_values[-1]} at {sizes[-1]:,}.",
        alt="Risk and training error against tree depth, and a heat map of risk over depth and training size",
    )
