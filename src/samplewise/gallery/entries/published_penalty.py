"""Even the best penalty can fail."""

import numpy as np
from scipy import optimize

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, Exhibit, counted, panels

SIZES = range(1, 9)
ALPHAS = np.geomspace(0.02, 20, 61)


def run() -> Exhibit:
    points = sw.Discrete([[1, 0], [0, 1], [0, 1]], [1, 20, -20], [0.98, 0.01, 0.01])

    def risks(alpha: float, sizes: range | list[int] = SIZES) -> np.ndarray:
        return sw.exact_curve(sw.LeastSquares(alpha, fit_intercept=False), points, sizes=sizes).risk

    table = np.array([risks(alpha) for alpha in ALPHAS])
    best = [
        optimize.minimize_scalar(lambda alpha, n=n: risks(alpha, [n])[0], bracket=tuple(ALPHAS[i - 1 : i + 2]))
        for n, i in zip(SIZES, table.argmin(axis=0), strict=True)
    ]
    least = np.array([found.fun for found in best])
    peak = SIZES[int(least.argmax())]

    figure, (left, right) = panels(2)
    for n, color in zip((1, 2), COLORS, strict=False):
        left.semilogx(ALPHAS, table[:, n - 1], color=color, label=counted(n, "row"))
        left.plot(best[n - 1].x, best[n - 1].fun, "o", color=color)
    left.set(title="Every penalty, and the best", xlabel="penalty α", ylabel="squared error", ylim=(8.14, 8.34))
    left.legend(frameon=False, loc="lower right")
    right.plot(SIZES, least, "o-", color=COLORS[2])
    right.set(title="The risk with the best penalty at each size")

    return Exhibit(
        figure,
        "In Theorem 4 of Nakkiran and others (2021), 98 rows of 100 have x = (1, 0) and y = 1, and the others x = "
        "(0, 1) and y = ±20. The first coefficient needs no penalty and the second an endless one. With one row the "
        f"best α is {best[0].x:.4f}, for a risk of {least[0]:.6f}. With two it is {best[1].x:.4f}, for "
        f"{least[1]:.6f}. The least risk peaks at {counted(peak, 'row')}.",
        alt="The risk by penalty, and the least risk by size",
    )
