"""Double descent in the number of rows."""

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels

FEATURES, NOISE_SD = 20, 0.5


def run() -> Exhibit:
    source, sizes = sw.gaussian_linear(FEATURES, noise_sd=NOISE_SD), range(2, 61, 2)
    alpha = FEATURES * NOISE_SD**2  # dσ² / ‖β‖², and ‖β‖ is 1
    grid = sw.complexity_map(
        sw.LeastSquares(fit_intercept=False), source, param="alpha", values=[0, alpha], sizes=sizes, repeats=200
    )
    plain, ridge = grid.curves
    theory = sw.minimum_norm_curve(source, sizes=range(1, 61))

    figure, ax = panels(1, width=7)
    ax.semilogy(theory.sizes, theory.risk, color=COLORS[2], label="least squares, closed form")
    ax.semilogy(plain.sizes, plain.risk, "o", markersize=4, color=COLORS[0], label="least squares, measured")
    ax.semilogy(ridge.sizes, ridge.risk, color=COLORS[1], label=f"ridge, α = {alpha:g}")
    ax.set(ylabel="squared loss", ylim=(0.3, 10))
    ax.set_yticks([0.3, 0.5, 1, 2, 5, 10], ["0.3", "0.5", "1", "2", "5", "10"])
    ax.axvspan(FEATURES - 1, FEATURES + 1, color=GREY, alpha=0.2, linewidth=0, label="infinite risk")

    peak = plain.risk.argmax()
    return Exhibit(
        figure,
        f"With {FEATURES} Gaussian features, the measured risk of least squares peaks at {plain.sizes[peak]} rows, "
        f"where the true variance is infinite. Ridge with α = dσ²/‖β‖² = {alpha:g} has a risk of "
        f"{number(ridge.risk[peak])} there. The diagnoses are “{sw.diagnose(plain).shape}” and "
        f"“{sw.diagnose(ridge).shape}”.",
        alt="Least squares peaks, and ridge falls throughout",
    )
