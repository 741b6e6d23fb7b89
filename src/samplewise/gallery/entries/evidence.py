"""Evidence against maximum likelihood."""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, GREY, Exhibit, number, panels

ROWS, DEGREES = 15, range(10)


def run() -> Exhibit:
    source = sw.noisy_sine()
    X, y = source.generate(ROWS, np.random.default_rng(0))
    likeliest = [make_pipeline(PolynomialFeatures(d), sw.LeastSquares()).fit(X, y) for d in DEGREES]
    misfits = np.array([np.mean((model.predict(X) - y) ** 2) for model in likeliest])
    likelihoods = -ROWS / 2 * (np.log(2 * np.pi * misfits) + 1)
    bayesian = [sw.BayesianLinear(degree=d).fit(X, y) for d in DEGREES]
    evidences = [model.log_evidence_ for model in bayesian]
    by_likelihood, by_evidence = np.argmax(likelihoods), np.argmax(evidences)

    figure, (left, right) = panels(2)
    left.plot(DEGREES, likelihoods, marker="o", color=COLORS[1], label="maximum likelihood")
    left.plot(DEGREES, evidences, marker="o", color=COLORS[0], label="evidence")
    left.set(title="What each criterion prefers", xlabel="degree", ylabel="log probability of the rows")
    grid = np.linspace(0, 1, 200)
    mean, std = bayesian[by_evidence].predict(grid[:, None], return_std=True)
    right.fill_between(grid, mean - 2 * std, mean + 2 * std, color=COLORS[0], alpha=0.15, linewidth=0)
    right.plot(grid, mean, color=COLORS[0], label=f"degree {by_evidence}, ± 2 sd")
    right.plot(grid, likeliest[by_likelihood].predict(grid[:, None]), color=COLORS[1], label=f"degree {by_likelihood}")
    right.plot(grid, source.truth(grid[:, None]), color=COLORS[3], linestyle="--", label="truth")
    right.plot(X, y, "o", color=GREY, markersize=4)
    right.set(title="The fits that they choose", xlabel="x", ylabel="y", ylim=(-2.4, 2.4))

    largest, automatic = (
        sw.learning_curve(model, source, sizes=[ROWS], repeats=40).median[0]
        for model in (likeliest[-1], sw.BayesianLinear("polynomial"))
    )
    return Exhibit(
        figure,
        f"Polynomials are fitted to {ROWS} points of a noisy sine. The likelihood only grows with the degree, and "
        f"picks {by_likelihood}. The evidence averages it over the prior, and picks {by_evidence} without held-out "
        f"rows. Over 40 training sets, their median risks are {number(largest)} and {number(automatic)}.",
        alt="Likelihood and evidence by degree, and the fits they choose",
    )
