from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.exact import distributions, enumerate_size, least_absolute, least_squares, signs_of

import samplewise as sw
from samplewise.exact.rules import base, squares

LOSS = st.sampled_from(["squared", "absolute", "zero-one"])
ALPHA = st.sampled_from([0, 0, 0.1, 3])


def assert_matches(estimator, fit, points, sizes, loss):
    curve = sw.exact_curve(estimator, points, sizes=sizes, loss=loss)
    truths = [enumerate_size(fit, points, size, loss) for size in sizes]
    for name in truths[0]:
        expected = [float(truth[name]) for truth in truths]
        floor = 1e-14 * (curve.risk.max() + 1e-10)
        np.testing.assert_allclose(getattr(curve, name), expected, rtol=1e-11, atol=floor, err_msg=name)
    for low, truth, high in zip(curve.low, truths, curve.high, strict=True):
        assert Fraction(low) <= truth["risk"] <= Fraction(high)
    assert curve.step_signs.tolist() == signs_of([truth["risk"] for truth in truths])


@settings(max_examples=60)
@given(st.integers(1, 3).flatmap(distributions), ALPHA, st.booleans(), LOSS)
def test_least_squares(points, alpha, intercept, loss):
    assert_matches(sw.LeastSquares(alpha, intercept), least_squares(alpha, intercept), points, [1, 2, 4], loss)


@settings(max_examples=60)
@given(distributions(), LOSS)
def test_least_absolute(points, loss):
    assert_matches(sw.LeastAbsolute(), least_absolute, points, [1, 2, 3, 4, 6], loss)


@given(st.integers(1, 2).flatmap(distributions), ALPHA, st.booleans(), LOSS)
def test_least_squares_solved_one_count_vector_at_a_time(points, alpha, intercept, loss):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(squares, "_MOST_SUBSETS", 1)
        assert_matches(sw.LeastSquares(alpha, intercept), least_squares(alpha, intercept), points, [1, 2, 3], loss)


@given(distributions(most_points=3), st.booleans(), st.sampled_from([0.3, 1e-2, 1e-4]))
def test_bounds_hold_however_much_is_pruned(points, absolute, cutoff):
    estimator, fit = (sw.LeastAbsolute(), least_absolute) if absolute else (sw.LeastSquares(), least_squares(0, True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(base, "VANISHING", cutoff)
        patch.setattr("samplewise.exact.curve._WORST_PRUNING", 1e100)
        curve = sw.exact_curve(estimator, points, sizes=[9, 10])
    risks = [enumerate_size(fit, points, size, "squared", split=False)["risk"] for size in (9, 10)]
    assert all(Fraction(a) <= r <= Fraction(b) for a, r, b in zip(curve.low, risks, curve.high, strict=True))
    assert curve.step_signs.tolist() == signs_of(risks)


@pytest.mark.parametrize(
    ("X", "alpha"),
    [
        ([[1, 1], [2, "2.000000000001"], [3, 3]], 0),
        ([[1e9 + 1], [1e9 + 2], [1e9 + 4]], 0),
        ([[1e-80, 1], [1e-90, 1], [1, 0]], 0),
        ([[1], [3], [0]], 1e-130),
    ],
)
@pytest.mark.parametrize("intercept", [False, True])
def test_ill_conditioned_features_lose_no_precision(X, alpha, intercept):
    points = sw.Discrete(X, [1, -2, 0.5], [0.2, 0.3, 0.5])
    assert_matches(sw.LeastSquares(alpha, intercept), least_squares(alpha, intercept), points, [1, 2, 5], "squared")


def test_ties_between_numbers_too_long_for_machine_integers():
    x = Fraction(10**25 + 1, 10**25)
    points = sw.Discrete([x, 2 * x, 1], [5, 1, 3], [0.5, 0.25, 0.25])
    assert_matches(sw.LeastAbsolute(), least_absolute, points, range(1, 8), "absolute")


def test_the_median_is_the_risk_of_the_middle_training_set():
    points = sw.Discrete([1, 2, 3], [1, 0, 4], [0.2, 0.3, 0.5])
    table = sw.solutions(sw.LeastSquares(), points, size=6).sort_values("risk")
    expected = table.risk[table.probability.cumsum() >= 0.5].iloc[0]
    assert sw.exact_curve(sw.LeastSquares(), points, sizes=[6]).median[0] == pytest.approx(expected)
