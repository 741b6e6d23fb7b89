"""Each claim about the rising curve."""

import numpy as np
import pytest
from scipy import stats
from support.exact import through_origin, two_points

import samplewise as sw

RISING = two_points(0.001)


def curve(alpha=0, last=40, points=RISING):
    return sw.exact_curve(through_origin(alpha), points, sizes=range(1, last + 1))


def test_it_peaks_at_70_and_is_back_under_its_start_at_630():
    plain = curve(last=10_000)
    assert plain.step_signs.tolist() == [1] * 69 + [-1] * 9_930
    assert plain.risk[[0, 69]].round(4).tolist() == [0.0817, 0.0960]
    assert plain.sizes[plain.high < plain.low[0]][0] == 630
    assert (plain.low[1:629] > plain.high[0]).all()
    diagnosis = sw.diagnose(plain)
    assert (diagnosis.shape, list(diagnosis.rises)) == ("peak", [(1, 70)])
    assert sw.diagnose(curve()).shape == "rising"


def test_the_pruned_sum_equals_the_full_one():
    sizes = [1_000, 5_000, 10_000]
    full = []
    for n in sizes:
        k = np.arange(n + 1)
        slope = (k + (n - k) / 10) / (k + (n - k) / 100)
        full.append(stats.binom.pmf(k, n, 0.001) @ (0.001 * (slope - 1) ** 2 + 0.999 * (slope / 10 - 1) ** 2))
    np.testing.assert_allclose(curve(last=10_000).risk[np.array(sizes) - 1], full, rtol=1e-12)


def test_variance_grows_faster_than_bias_falls():
    plain = curve(last=70)
    assert (np.diff(plain.bias) < 0).all()
    assert (np.diff(plain.variance) > -np.diff(plain.bias)).all()


def test_the_best_line_leaves_residuals_that_break_the_linear_model():
    fit = sw.linear_fit_check(RISING)
    assert (round(fit.coef, 3), round(fit.risk, 4)) == (9.181, 0.0736)
    assert fit.residuals == pytest.approx([1 - fit.coef, 1 - fit.coef / 10])
    assert fit.residual_mean == pytest.approx(RISING.p @ fit.residuals)
    assert (fit.centred, fit.mean_depends_on_x, fit.spread_depends_on_x) == (False, True, False)
    assert not fit.well_specified


def test_the_well_specified_counterpart_has_a_variance_that_only_falls():
    counterpart, noise = sw.well_specified(RISING), sw.linear_fit_check(RISING).residual_variance
    assert sw.linear_fit_check(counterpart).well_specified
    assert sw.linear_fit_check(counterpart).coef == sw.linear_fit_check(RISING).coef
    calm = curve(last=80, points=counterpart)
    k, n = np.arange(81)[:, None], calm.sizes
    inverse_spread = (stats.binom.pmf(k, n, 0.001) / (k + np.abs(n - k) / 100)).sum(axis=0)
    mean_square = RISING.p @ RISING.X[:, 0] ** 2
    np.testing.assert_allclose(calm.variance, noise * inverse_spread * mean_square, rtol=1e-11)
    np.testing.assert_allclose(calm.bias, 0, atol=1e-25)
    np.testing.assert_allclose(calm.noise, noise)
    assert (calm.step_signs == -1).all()


def test_a_right_mean_with_more_noise_at_the_rare_point_makes_the_variance_rise():
    points = sw.Discrete([1, 1, 0.1], [-9, 11, 0.1], [0.0005, 0.0005, 0.999])
    fit = sw.linear_fit_check(points)
    assert (fit.centred, fit.mean_depends_on_x, fit.spread_depends_on_x) == (True, False, True)
    assert (np.diff(curve(points=points).variance) > 0).all()


@pytest.mark.parametrize("alpha", [0.05, 0.1, 0.25, 0.5])
def test_ridge_gives_falling_curves_up_to_40_by_damping_the_variance(alpha):
    assert (curve(alpha).step_signs == -1).all()
    assert (curve(alpha).variance < curve().variance).all()


@pytest.mark.parametrize(("alpha", "first"), [(0.05, 26), (0.1, 55)])
def test_where_ridge_starts_to_win(alpha, first):
    wins = curve(alpha, 100).high < curve(0, 100).low
    assert wins.tolist() == [n >= first for n in range(1, 101)]


def rising_into(result):
    return result.sizes[1:][result.step_signs == 1].tolist()


def test_the_smallest_penalty_rises_again_past_42():
    assert rising_into(curve(0.05, 2_000)) == list(range(43, 106))


@pytest.mark.parametrize("alpha", [0.075, 0.1, 0.25, 0.5])
def test_larger_penalties_never_rise(alpha):
    assert (curve(alpha, 2_000).step_signs == -1).all()


def test_ridge_can_cause_a_rise():
    points = two_points(0.01)
    assert rising_into(curve(0.01, 200, points)) == list(range(2, 23))
    assert rising_into(curve(0, 200, points)) == []
