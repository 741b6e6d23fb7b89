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
        "Suppose that y = βx + ε, where the noise ε has mean 0 and has nothing to do with x. The fitted slope then "
        "has the variance Var(ε)·E[1/Σx²]. A new row can only add to Σx², so this variance can only fall, and a rise "
        "proves that one of the assumptions is false.",
        f"The best line leaves {number(fit.residuals[0])} at a and {number(fit.residuals[1])} at b. These residuals "
        f"depend on x, and they average {number(fit.residual_mean)}, not 0. Over 40 rows the variance goes "
        f"{variances[0]}. Centre the same residuals and deal them out regardless of x, and it goes {variances[1]}.",
        "A wrong mean is not the only way. In the last panel the line is right on average, but all the noise sits at "
        f"the rare point, and the variance goes {variances[2]}.",
        alt="The variance rises under a wrong mean, falls under independent noise, and rises under uneven noise",
    )
