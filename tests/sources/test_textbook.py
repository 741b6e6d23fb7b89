import pickle

import numpy as np
import pytest
from scipy import stats

import samplewise as sw

ROWS = 40_000


@pytest.mark.parametrize("source", [sw.noisy_sine(noise_sd=0.2), sw.gaussian_linear(coef=[1, -2, 0], noise_sd=0.2)])
def test_targets_scatter_around_the_truth(source):
    X, y = source.generate(ROWS, np.random.default_rng(0))
    residual = y - source.truth(X)
    assert residual.std() == pytest.approx(0.2, rel=0.02)
    assert np.abs(residual @ np.column_stack([X, np.ones(ROWS)]) / ROWS).max() < 0.005


def test_the_default_signal_has_unit_variance():
    source = sw.gaussian_linear(7)
    assert source.truth(source.generate(ROWS, np.random.default_rng(0))[0]).var() == pytest.approx(1, rel=0.03)


@pytest.mark.parametrize("prior", [0.5, 0.2])
def test_class_probabilities_are_calibrated(prior):
    source = sw.two_gaussians(3, distance=1.5, prior=prior)
    X, y = source.generate(ROWS, np.random.default_rng(0))
    probability = source.truth(X)
    for fifth in np.array_split(np.argsort(probability), 5):
        assert y[fifth].mean() == pytest.approx(probability[fifth].mean(), abs=0.02)


def test_the_best_rule_errs_as_documented():
    source = sw.two_gaussians(5, distance=2)
    X, y = source.generate(ROWS, np.random.default_rng(0))
    assert np.mean((source.truth(X) > 0.5) != y) == pytest.approx(stats.norm.cdf(-1), abs=0.006)


@pytest.mark.parametrize("make", [sw.noisy_sine, sw.gaussian_linear, sw.two_gaussians])
def test_they_can_be_pickled(make):
    source = make()
    copy = pickle.loads(pickle.dumps(source))
    X, y = source.generate(5, np.random.default_rng(0))
    assert copy.generate(5, np.random.default_rng(0))[1].tolist() == y.tolist()
    assert copy.truth(X).tolist() == source.truth(X).tolist()


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (sw.noisy_sine, {"noise_sd": -1}, "noise_sd must be"),
        (sw.gaussian_linear, {"features": 0}, "features must be"),
        (sw.gaussian_linear, {"coef": [[1, 2]]}, "flat list"),
        (sw.gaussian_linear, {"features": 3, "coef": [1, 2]}, "2 entries"),
        (sw.two_gaussians, {"prior": 1}, "share of class 1"),
    ],
)
def test_mistakes_are_named(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(**arguments)
