import numpy as np
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyRegressor
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw

RISING = sw.Discrete([1, "1/10"], [1, 1], ["1/1000", "999/1000"])


def test_a_line_on_the_sine_misses_what_calculus_says():
    split = sw.approximation_error(sw.LeastSquares(), sw.noisy_sine(), sizes=[10, 100])
    assert split.approximation == pytest.approx(0.09 + 0.5 - 3 / np.pi**2, rel=0.015)
    assert split.noise == pytest.approx(0.09, rel=0.02)
    assert split.approximation + split.estimation == pytest.approx(split.curve.risk)
    assert split.estimation_low[0] > split.estimation_high[1] > split.estimation_low[1] > 0
    assert not split.notes


def test_estimation_error_matches_the_closed_form():
    source, sizes = sw.gaussian_linear(5), np.array([15, 50, 200])
    split = sw.approximation_error(sw.LeastSquares(fit_intercept=False), source, sizes=sizes)
    expected = 0.25 * 5 / (sizes - 6)
    assert split.approximation == pytest.approx(0.25, rel=0.02)
    assert ((split.estimation_low < expected) & (expected < split.estimation_high)).all()
    assert split.estimation_high[-1] - split.estimation_low[-1] < 0.4 * expected[-1]


def test_a_discrete_distribution_gives_the_exact_best_slope():
    split = sw.approximation_error(sw.LeastSquares(fit_intercept=False), RISING, sizes=[1, 70])
    assert split.approximation == pytest.approx(1 - 0.1009**2 / 0.01099, rel=1e-12)
    assert split.curve.method == "exact"
    assert split.noise == 0
    assert "best in the class 0.0736" in repr(split)


def test_a_least_leaf_size_does_not_shrink_the_class():
    source = sw.Discrete([0, 1], [0, 1], ["1/3", "2/3"])
    assert (
        sw.approximation_error(
            DecisionTreeRegressor(min_samples_leaf=4, random_state=0), source, sizes=[3]
        ).approximation
        == 0
    )


def test_a_classifier_reaches_the_bayes_risk_with_a_caution():
    split = sw.approximation_error(LinearDiscriminantAnalysis(), sw.two_gaussians(), sizes=[30], repeats=40)
    assert split.approximation == pytest.approx(stats.norm.cdf(-1), abs=0.008)
    assert split.noise is None
    assert "upper bound" in split.notes[-1]


def test_a_learner_that_minimises_another_loss_is_caught_and_can_be_corrected():
    source = sw.Discrete([0, 0], [0, 1], ["9/10", "1/10"])
    options = {"sizes": [2], "loss": "absolute"}
    split = sw.approximation_error(sw.LeastSquares(fit_intercept=False), RISING, sizes=[1], loss="absolute")
    assert "not the best in the class" in split.notes[-1]
    median = sw.approximation_error(DummyRegressor(), source, best=DummyRegressor(strategy="median"), **options)
    assert (median.approximation, median.estimation[0]) == pytest.approx((0.1, 0.08))


def test_a_reference_fit_that_is_still_improving_is_noted():
    split = sw.approximation_error(sw.LeastSquares(), sw.gaussian_linear(), sizes=[200], reference_size=200)
    assert any("Raise reference_size" in note for note in split.notes)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="known distribution"):
        sw.approximation_error(sw.LeastSquares(), sw.Table(np.eye(12), range(12)), sizes=[3])
    with pytest.raises(ValueError, match="reference_size must be"):
        sw.approximation_error(sw.LeastSquares(), RISING, sizes=[3], reference_size=0.5)
