from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import estimator_checks_generator
from support.exact import least_absolute

import samplewise as sw

VALUES = st.sampled_from([0.1, 0.2, 0.3, -0.1, 0.0, 1.0, -0.7])


@settings(max_examples=100)
@given(st.lists(st.tuples(VALUES, VALUES, st.integers(1, 4)), min_size=1, max_size=8))
def test_the_slope_is_the_smallest_with_the_least_loss(rows):
    x, y, weights = map(np.array, zip(*rows, strict=True))
    long_x, long_y = np.repeat(x, weights), np.repeat(y, weights)
    (slope,), _ = least_absolute([[Fraction(str(v))] for v in long_x], [Fraction(str(v)) for v in long_y])
    assert sw.LeastAbsolute().fit(long_x[:, None], long_y).coef_ == pytest.approx([slope])
    assert sw.LeastAbsolute().fit(x[:, None], y, sample_weight=weights).coef_ == pytest.approx([slope])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("k", [1, 2, 3, 4, 1_000])
def test_ten_tenths_tie_with_one(k, dtype):
    for extra, slope in ((0, 1), (1, 10)):
        X = np.array([[0.1]] * (10 * k + extra) + [[1]] * k, dtype=dtype)
        assert sw.LeastAbsolute().fit(X, np.ones(len(X))).predict([[1]]) == pytest.approx(slope)


def test_scikit_learns_checks_fail_only_on_several_features():
    passed = 0
    for estimator, check in estimator_checks_generator(sw.LeastAbsolute()):
        try:
            check(estimator)
            passed += 1
        except Exception as error:
            assert "one feature" in f"{error} {error.__context__}" or type(error).__name__ == "SkipTest", check
    assert passed > 10
