"""Training error only falls as a tree deepens. The risk turns round."""

from sklearn.tree import DecisionTreeRegressor

import samplewise as sw
from samplewise.core.words import number
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import new_figure

ROWS = 60


def run() -> Exhibit:
    tree, source = DecisionTreeRegressor(), sw.noisy_sine()
    depths = [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20]
    curve = sw.complexity_curve(tree, source, param="max_depth", values=depths, size=ROWS, repeats=60)
    sizes = [20, 50, 120, 300, 800, 2000]
    grid = sw.complexity_map(tree, source, param="max_depth", values=range(1, 9), sizes=sizes, repeats=14)

    figure, (left, right) = new_figure(1, 2, height=4)
    sw.plot(curve, left).set_xticks([1, 5, 10, 15, 20])
    sw.plot(grid, right)

    best = curve.sweep.best
    return Exhibit(
        "The U-shaped curve",
        [
            f"A tree is fitted to {ROWS} points of a noisy sine. Its training error falls with depth and "
            f"reaches zero at {curve.interpolation_threshold}. The risk is lowest at depth "
            f"{curve.best_value}, at {number(curve.risk[best])}. A stump has {number(curve.risk[0])}, with "
            f"a bias² of {number(curve.bias[0])}; the deepest tree has {number(curve.risk[-1])}, with a "
            f"variance of {number(curve.variance[-1])}.",
            f"The best depth belongs to a training size. In the map it moves from {grid.best_values[0]} at "
            f"{sizes[0]} rows to {grid.best_values[-1]} at {sizes[-1]:,}.",
        ],
        figure,
        "Risk and training error against tree depth, and a heat map of risk over depth and training size",
    )
