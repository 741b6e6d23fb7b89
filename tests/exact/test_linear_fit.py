import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.exact import distributions

import samplewise as sw


@given(st.integers(1, 2).flatmap(distributions), st.booleans())
def test_the_best_line_is_the_weighted_least_squares_fit(points, intercept):
    fit = sw.linear_fit_check(points, fit_intercept=intercept)
    model = sw.LeastSquares(fit_intercept=intercept).fit(points.X, points.y, sample_weight=points.p)
    np.testing.assert_allclose(fit.residuals, points.y - model.predict(points.X), atol=1e-8)
    assert fit.risk == pytest.approx(points.p @ fit.residuals**2)
    json.dumps(fit.to_dict(), allow_nan=False)


@given(st.integers(1, 2).flatmap(distributions), st.booleans())
def test_the_counterpart_keeps_the_line_and_the_noise_and_is_well_specified(points, intercept):
    before = sw.linear_fit_check(points, fit_intercept=intercept)
    after = sw.linear_fit_check(sw.well_specified(points, fit_intercept=intercept), fit_intercept=intercept)
    assert after.well_specified
    assert (after.coef, after.intercept, after.risk) == (before.coef, before.intercept, before.residual_variance)


def test_a_constant_offset_is_the_only_fault():
    fit = sw.linear_fit_check(sw.Discrete([-1, 1], [0, 2], [0.5, 0.5]))
    assert (fit.centred, fit.mean_depends_on_x, fit.well_specified) == (False, False, False)


def test_labels_are_refused():
    with pytest.raises(ValueError, match="numeric target"):
        sw.linear_fit_check(sw.Discrete([0, 1], ["a", "b"], [0.5, 0.5]))
