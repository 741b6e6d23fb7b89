"""Bias and variance, point by point."""

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, Exhibit, number, panels


def run() -> Exhibit:
    figure, axes = panels(3, xlabel="x")
    terms = []
    for ax, penalty in zip(axes, (15, 0.5, 0.002), strict=True):
        # With unit noise precision, the prior precision is a ridge penalty.
        model = sw.BayesianLinear(bumps=24, width=0.07, prior_precision=penalty, noise_precision=1, standardize=False)
        ensemble = sw.fit_ensemble(model, sw.noisy_sine(), size=25, repeats=100)
        ax.plot(ensemble.X, ensemble.fits[:20].T, color=COLORS[5], alpha=0.45, linewidth=0.8)
        ax.plot(ensemble.X, ensemble.mean, color=COLORS[0], linewidth=2.2, label="mean fit")
        ax.plot(ensemble.X, ensemble.truth, color=COLORS[3], linestyle="--", label="truth")
        ax.set(title=f"Penalty {penalty}", ylim=(-1.9, 1.9))
        terms.append((number(ensemble.bias.mean(), 2), number(ensemble.variance.mean(), 2)))
    axes[0].set_ylabel("y")

    strong, middle, weak = terms
    return Exhibit(
        figure,
        "A model of 24 Gaussian bumps is fitted to 100 sets of 25 points from a noisy sine; 20 of the fits are drawn. "
        f"Under a strong penalty they agree with each other and miss the truth together: bias² is {strong[0]} and "
        f"variance {strong[1]}. Under a weak one their mean is right but each fit chases its own noise: bias² "
        f"{weak[0]}, variance {weak[1]}. The middle penalty keeps both small, at {middle[0]} and {middle[1]}.",
        alt="Fits to a noisy sine under three penalties, from flat and alike to wiggly and scattered",
    )
