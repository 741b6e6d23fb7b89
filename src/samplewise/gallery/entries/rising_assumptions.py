"""What it takes for the variance to rise."""

import samplewise as sw
from samplewise.gallery.exhibit import Exhibit, number, panels


def run() -> Exhibit:
    points = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    uneven = sw.Discrete([1, 1, "1/10"], [0, 20, 1], [0.0005, 0.0005, 0.999])
    worlds = {
        "Wrong mean (the paper)": points,
        "Right mean, even noise": sw.well_specified(points),
        "Right mean, noise at a alone": uneven,
    }
    line = sw.LeastSquares(fit_intercept=False)
    figure, axes = panels(3)
    variances = []
    for ax, (name, world) in zip(axes, worlds.items(), strict=True):
        curve = sw.exact_curve(line, world, sizes=range(1, 41))
        ax.plot(curve.sizes, curve.variance, ".-")
        ax.set(title=name, ylim=(0, None))
        variances.append(f"from {number(curve.variance[0], 2)} to {number(curve.variance[-1], 2)}")
    axes[0].set_ylabel("variance")

    fit = sw.linear_fit_check(points)
    return Exhibit(
        figure,
        "If y = βx + ε, with ε centred and independent of x, the slope has the variance Var(ε)·E[1/Σx²], which can "
        f"only fall. On the rising curve the residuals are {number(fit.residuals[0])} at a and "
        f"{number(fit.residuals[1])} at b, with mean {number(fit.residual_mean)}, and over 40 rows the variance goes "
        f"{variances[0]}. Centre them and deal them out regardless of x, and it goes {variances[1]}. With a right "
        f"mean but all the noise at a, it goes {variances[2]}.",
        alt="The variance under three kinds of noise",
    )
