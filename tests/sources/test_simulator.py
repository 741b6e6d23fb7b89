import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from support.models import Mean

import samplewise as sw


def coins(n, rng):
    return rng.normal(size=(n, 1)), np.where(rng.random(n) < 0.3, 1, -1)


def test_a_generator_that_sorts_its_rows_still_gives_random_subsets():
    def sorted_line(n, rng):
        x = np.sort(rng.normal(size=n))
        return x[:, None], x

    curve = sw.learning_curve(Mean(), sw.Simulator(sorted_line), sizes=[5, 100])
    assert curve.low[0] < 1 + 1 / 5 < curve.high[0] < 1.5


@pytest.mark.parametrize(
    "truth",
    [lambda X: np.full(len(X), 0.3), lambda X: np.full(len(X), -0.4), lambda X: np.tile([0.7, 0.3], (len(X), 1))],
)
@pytest.mark.parametrize("loss", ["zero-one", "brier"])
def test_the_noise_of_classes_comes_from_any_form_of_the_truth(truth, loss):
    curve = sw.learning_curve(GaussianNB(), sw.Simulator(coins, truth=truth), sizes=[40], repeats=20, loss=loss)
    assert curve.noise[0] == pytest.approx(0.3 * 0.7, abs=0.005)
    assert curve.noise + curve.bias + curve.variance == pytest.approx(curve.risk)


@pytest.mark.parametrize(
    ("draw", "truth", "message"),
    [
        (lambda n, rng: np.zeros(n), None, r"must return \(X, y\)"),
        (lambda n, rng: (np.zeros((3, 1)), np.zeros(n)), None, r"X has shape \(3, 1\)"),
        (lambda n, rng: (np.zeros(n), np.zeros(n)), None, r"features\), but X has shape"),
        (lambda n, rng: (np.zeros((n, 1)), np.zeros((n, 2))), None, "y has shape"),
        (lambda n, rng: (np.zeros((n, 1)), np.zeros(n)), lambda X: [0, 1], r"truth\(X\) must return shape"),
    ],
)
def test_a_wrong_shape_is_named(draw, truth, message):
    with pytest.raises(ValueError, match=message):
        sw.learning_curve(Mean(), sw.Simulator(draw, truth=truth), sizes=[5])


def test_sampling_and_enumeration_agree_where_a_classifier_refuses_one_class():
    points = sw.Discrete([0, 1, 1], ["a", "b", "a"], [0.5, 0.4, 0.1])
    exact = sw.exact_curve(LogisticRegression(), points, sizes=[1, 3], loss="brier")
    sampled = sw.learning_curve(LogisticRegression(), points, sizes=[1, 3], loss="brier", repeats=200)
    assert ((sampled.low < exact.risk) & (exact.risk < sampled.high)).all()
    assert "one class" in sampled.notes[0]
