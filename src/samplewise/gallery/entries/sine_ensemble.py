"""The same bumps under three penalties: what bias and variance look like."""

import samplewise as sw
from samplewise.core.words import number
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import COLORS, new_figure


def run() -> Exhibit:
    figure, axes = new_figure(1, 3, width=3.7, height=3.3)
    terms = []
    for ax, penalty in zip(axes, (15, 0.5, 0.002), strict=True):
        # With unit noise precision, the prior precision is a ridge penalty.
        model = sw.BayesianLinear(bumps=24, width=0.07, prior_precision=penalty, noise_precision=1, standardize=False)
        ensemble = sw.fit_ensemble(model, sw.noisy_sine(), size=25, repeats=100)
        ax.plot(ensemble.X, ensemble.fits[:20].T, color=COLORS[5], alpha=0.45, linewidth=0.8)
        ax.plot(ensemble.X, ensemble.mean, color=COLORS[0], linewidth=2.2, label="mean fit")
        ax.plot(ensemble.X, ensemble.truth, color=COLORS[3], linestyle="--", label="truth")
        ax.set(title=f"Penalty {penalty}", xlabel="x", ylim=(-1.9, 1.9))
        terms.append((number(ensemble.bias.mean(), 2), number(ensemble.variance.mean(), 2)))
    axes[0].set_ylabel("y")
    axes[0].legend(frameon=False)

    strong, middle, weak = terms
    return Exhibit(
        "Bias and variance, point by point",
        [
            "A model of 24 Gaussian bumps is fitted to 100 sets of 25 points from a noisy sine; 20 of the "
            "fits are drawn. Under a strong penalty they agree with each other and miss the truth "
            f"together: bias² is {strong[0]} and variance {strong[1]}. Under a weak one their mean is right "
            f"but each fit chases its own noise: bias² {weak[0]}, variance {weak[1]}. The middle penalty "
            f"keeps both small, at {middle[0]} and {middle[1]}."
        ],
        figure,
        "Fits to a noisy sine under three penalties, from flat and alike to wiggly and scattered",
    )
