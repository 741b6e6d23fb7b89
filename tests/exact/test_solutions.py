from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from support.exact import distributions, least_absolute, least_squares, training_sets, two_points

import samplewise as sw

LEARNERS = [
    (sw.LeastAbsolute(), least_absolute),
    (sw.LeastSquares(), least_squares(0, True)),
    (sw.LeastSquares(0.5, False), least_squares(0.5)),
]


@given(distributions(), st.sampled_from(LEARNERS), st.integers(1, 4))
def test_each_solution_is_listed_once_with_its_chance(points, learner, size):
    (estimator, fit), probabilities = learner, Counter()
    for rows, weight in training_sets(points.exact_p, size):
        (coef,), intercept = fit([points.exact_X[i] for i in rows], [points.exact_y[i] for i in rows])
        probabilities[coef, intercept] += weight
    table = sw.solutions(estimator, points, size=size)
    assert table.coef.tolist() == [float(coef) for coef, _ in sorted(probabilities)]
    assert table.probability.tolist() == pytest.approx(
        [probabilities[line] for line in sorted(probabilities)], rel=1e-12
    )
    assert table.probability @ table.risk == pytest.approx(sw.exact_curve(estimator, points, sizes=[size]).risk[0])


def test_several_features_and_an_intercept():
    table = sw.solutions(sw.LeastSquares(), sw.Discrete([[0, 0], [1, 1]], [1, 3], [0.5, 0.5]), size=2)
    assert table.to_dict("list") == {
        "coef": [(0, 0), (0, 0), (1, 1)],
        "intercept": [1, 3, 1],
        "probability": [0.25, 0.25, 0.5],
        "risk": [2, 2, 0],
    }


def test_fits_that_differ_by_rounding_are_one_solution():
    points = sw.Discrete([0.1, 0.7], [0.3, 1.9], [0.4, 0.6])
    table = sw.solutions(make_pipeline(sw.LeastSquares()), points, size=9)
    assert table.probability.tolist() == pytest.approx([1 - 0.6**9 - 0.4**9, 0.6**9, 0.4**9])
    assert table.predictions[0] == pytest.approx((0.3, 1.9))


def test_a_classifier_is_told_by_its_predictions():
    table = sw.solutions(DummyClassifier(), sw.Discrete([0, 1], ["no", "yes"], [0.3, 0.7]), size=3)
    assert table.predictions.tolist() == [("yes", "yes"), ("no", "no")]
    np.testing.assert_allclose(table[["probability", "risk"]], [[0.784, 0.3], [0.216, 0.7]])


def test_a_tiny_chance_keeps_its_precision():
    table = sw.solutions(sw.LeastAbsolute(), two_points(0.1), size=100_000)
    assert table.probability[1] == pytest.approx(sw.step_ledger(two_points(0.1), size=100_000).after, rel=1e-10, abs=0)
    assert 0 < table.probability[1] < 1e-20
