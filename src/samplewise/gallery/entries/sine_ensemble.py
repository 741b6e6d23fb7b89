"""Bias and variance, point by point."""

import samplewise as sw
from samplewise.gallery.exhibit import Exhibit, number, panels


def run() -> Exhibit:
    figure, axes = panels(3)
    terms = []
    for ax, penalty in zip(axes, (15, 0.5, 0.002), strict=True):
        # With unit noise precision, the prior precision is a ridge penalty.
        model = sw.BayesianLinear(bumps=24, width=0.07, prior_precision=penalty, noise_precision=1, standardize=False)
        ensemble = sw.fit_ensemble(model, sw.noisy_sine(), size=25, repeats=100)
        sw.plot(ensemble, ax)
        ax.get_legend().remove()
        ax.set(title=f"Penalty {penalty}", ylim=(-1.9, 1.9))
        terms.append((number(ensemble.bias.mean(), 2), number(ensemble.variance.mean(), 2)))

    strong, middle, weak = terms
    return Exhibit(
        figure,
        "24 Gaussian bumps are fitted to 100 sets of 25 points; 20 fits are drawn. Under a strong penalty they miss "
        f"the truth together: bias² {strong[0]}, variance {strong[1]}. Under a weak one each chases its own noise: "
        f"{weak[0]} and {weak[1]}. The middle penalty has {middle[0]} and {middle[1]}.",
        alt="Fits to a noisy sine under three penalties",
    )
