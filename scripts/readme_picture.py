"""Draws the README's picture. Every cause and remedy in it is the one that `analyze` finds."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw

POINTS = [1, "1/10"], [1, 1]
origin = sw.LeastSquares(fit_intercept=False)
strange = {
    "Worse with more rows": sw.analyze(origin, sw.Discrete(*POINTS, [0.001, 0.999]), sizes=range(1, 201)),
    "Worse again and again": sw.analyze(sw.LeastAbsolute(), sw.Discrete(*POINTS, [0.1, 0.9])),
    "Double descent": sw.analyze(origin, sw.gaussian_linear(20, noise_sd=0.5), sizes=range(2, 61, 2), repeats=100),
}

figure = Figure(figsize=(11, 8), layout="constrained")
first, second, third, fourth = figure.subplots(2, 2).flat
for ax, (title, found) in zip((first, second, fourth), strange.items(), strict=True):
    sw.plot(found, ax, panel="risk")
    ax.set_title(f"{title}. Cause: {found.causes[0].kind}.\nRemedy: {found.remedies[0].name}.", loc="left")
sw.plot(sw.learning_curve(DecisionTreeRegressor(max_depth=3), sw.noisy_sine(), repeats=200), third, panel="split")
third.set_title("Bias, variance and noise of a shallow tree", loc="left")
for ax in figure.axes:
    ax.legend(frameon=False, fontsize=9)
figure.savefig(Path(__file__).parents[1] / "docs" / "curves.png", dpi=90)
