"""Double descent in model size."""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.feature_selection import SelectKBest
from sklearn.kernel_approximation import RBFSampler
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels

ROWS = 40


def run() -> Exhibit:
    least_squares = sw.LeastSquares(fit_intercept=False)
    X, y = load_breast_cancer(return_X_y=True)
    widths = [2, 4, 8, 16, 24, 32, 36, 38, 40, 42, 44, 50, 64, 100, 200, 500]
    random_features = make_pipeline(StandardScaler(), RBFSampler(gamma=0.02), least_squares)
    table = sw.complexity_curve(
        random_features, X, 2.0 * y - 1, param="n_components", values=widths, size=ROWS, repeats=20
    )

    source = sw.gaussian_linear(100, noise_sd=0.2)
    first_features = make_pipeline(SelectKBest(lambda X, y: -np.arange(X.shape[1])), least_squares)
    counts = [1, 10, 20, 30, 35, 40, 45, 50, 60, 80, 100]
    measured = sw.complexity_curve(first_features, source, param="k", values=counts, size=ROWS, repeats=30)
    theory = sw.minimum_norm_sweep(source, size=ROWS)

    figure, (left, right) = panels(2)
    left.loglog(widths, table.risk, marker=".", label="mean")
    left.loglog(widths, table.median, marker=".", label="median")
    left.set(title="Random features of the breast cancer table", xlabel="random features", ylabel="squared loss")
    right.semilogy(theory.values, theory.risk, color=COLORS[2], label="closed form")
    right.semilogy(counts, measured.risk, "o", color=COLORS[0], label="measured")
    right.set(title="Gaussian linear data", xlabel="features fitted")
    for ax in (left, right):
        ax.axvline(ROWS, color=GREY, linestyle=":", label=f"{ROWS} rows")
        ax.set_ylim(0.25, 100)  # the mean at the peak is far above, and says little

    calm = np.abs(np.array(counts) - ROWS) >= 10
    gap = np.abs(measured.risk / theory.risk[np.array(counts) - 1] - 1)[calm].max()
    return Exhibit(
        figure,
        f"Least squares is fitted to {ROWS} rows of the breast cancer table through random features. From "
        f"{table.interpolation_threshold} features a fit passes through every row, however wild, and the median risk "
        f"peaks at {number(table.median.max())} with {widths[table.median.argmax()]}. With more, the fit of smallest "
        f"norm is tamer: {number(table.risk[-1])} at {widths[-1]}, against "
        f"{number(table.risk[table.values < ROWS].min())} for the best small model.",
        "For Gaussian features, the closed form is infinite within one feature of the rows. Ten or more away, the "
        f"measured points are within {gap:.0%} of it.",
        alt=f"The risk peaks at {ROWS} features",
    )
