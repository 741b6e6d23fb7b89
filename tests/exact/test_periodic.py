"""Each claim about the periodic curve."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import betainc
from support.exact import two_points

import samplewise as sw

PERIODIC = two_points(0.1)


def curve(points=PERIODIC, last=60):
    return sw.exact_curve(sw.LeastAbsolute(), points, sizes=range(1, last + 1), loss="absolute")


def jumps(result, sign=1):
    return result.sizes[1:][result.step_signs == sign].tolist()


def pmf(k, n, p):
    return math.comb(n, k) * p**k * (1 - p) ** (n - k)


def test_there_are_two_solutions_and_the_curve_follows_the_chance_of_the_steep_one():
    risks = curve().risk
    for n in (1, 11, 12, 22, 33, 44, 60):
        table = sw.solutions(sw.LeastAbsolute(), PERIODIC, size=n, loss="absolute")
        steep = float(sum(pmf(k, n, Fraction(1, 10)) for k in range(n) if k < Fraction(n, 11)))
        assert list(table) == ["coef", "probability", "risk"]
        np.testing.assert_allclose(table, [[1, 1 - steep, 0.81], [10, steep, 0.9]], rtol=1e-13)
        assert risks[n - 1] == pytest.approx(0.81 + 0.09 * steep, rel=1e-13)


def test_all_9090_rises_are_proved_though_floats_cannot_see_them():
    long = curve(last=100_000)
    assert jumps(long) == list(range(12, 100_001, 11))
    assert len(jumps(long)) == 9_090
    assert len(jumps(long, -1)) == 99_999 - 9_090
    assert np.ptp(long.risk[-100:]) < 1e-15
    assert 1e-25 < sw.step_ledger(PERIODIC, size=99_991).risk_change < 1e-23


def test_the_diagnosis():
    diagnosis = sw.diagnose(curve(last=40))
    assert (diagnosis.shape, diagnosis.period) == ("periodic", 11)
    assert list(diagnosis.rises) == [(11, 12), (22, 23), (33, 34)]


@pytest.mark.parametrize("p_a", [0.01, 0.05, 0.1, 0.2, 0.9])
def test_the_old_counts_lose_k_over_n_of_what_the_new_count_adds(p_a):
    p = Fraction(str(p_a))
    for k in (1, 2, 3, 20):
        n = 11 * k + 1
        ledger = sw.step_ledger(two_points(p_a), size=n)
        lost = sum(pmf(j, n - 1, p) - pmf(j, n, p) for j in range(k))
        assert lost == Fraction(k, n) * pmf(k, n, p)
        assert ledger.new_count == k
        assert [ledger.lost, ledger.added] == pytest.approx([lost, pmf(k, n, p)], rel=1e-13, abs=0)
        assert ledger.after == pytest.approx(ledger.before - ledger.lost + ledger.added, rel=1e-13, abs=0)
        assert ledger.added > ledger.lost


def test_the_chance_falls_while_no_count_joins():
    risks = curve().risk
    for n in (2, 11, 13, 22, 33, 44):
        ledger = sw.step_ledger(PERIODIC, size=n)
        assert (ledger.new_count, ledger.added) == (None, 0)
        assert ledger.before - ledger.after == pytest.approx(ledger.lost)
        assert ledger.risk_change == pytest.approx(risks[n - 1] - risks[n - 2])
        assert ledger.risk_change < 0


@pytest.mark.parametrize("p_a", [0.05, 0.1, 0.2])
def test_both_incomplete_beta_identities(p_a):
    x = 1 - p_a
    for n in range(2, 60):
        ledger, k = sw.step_ledger(two_points(p_a), size=n), (n - 1) // 11
        assert ledger.after == pytest.approx(betainc(n - k, k + 1, x), rel=1e-11)
        a, b = (n - k, k) if ledger.new_count else (n - 1 - k, k + 1)
        term = math.comb(a + b, a) * b / (a + b) * x**a * (1 - x) ** b
        assert betainc(a + 1, b, x) == pytest.approx(betainc(a, b, x) - term, rel=1e-11)
        assert ledger.lost == pytest.approx(term, rel=1e-11)


@pytest.mark.parametrize(("x_b", "period"), [("1/5", 6), ("1/10", 11), ("1/20", 21)])
def test_a_whole_ratio_gives_the_period_r_plus_1(x_b, period):
    assert jumps(curve(two_points(0.3, x_b), 100)) == list(range(period + 1, 101, period))


def test_any_other_ratio_gives_uneven_jumps():
    found = jumps(curve(two_points(0.3, "2/5"), 100))
    assert found[:5] == [4, 8, 11, 15, 18]
    assert found == [math.floor(k * Fraction(7, 2)) + 1 for k in range(1, 29)]


def test_the_risk_mirrors_the_chance_when_the_steep_slope_is_the_better_one():
    assert (curve(two_points(0.05)).step_signs == -curve().step_signs).all()


def test_the_curve_is_flat_when_both_slopes_are_equally_good():
    assert not curve(two_points(Fraction(1, 11))).step_signs.any()


@pytest.mark.parametrize(
    ("points", "size", "message"),
    [
        (PERIODIC, 1, "from 2"),
        (PERIODIC, 2.5, "whole number"),
        (sw.Discrete([1, 2], [1, 2], [0.5, 0.5]), 5, "different slopes"),
        (sw.Discrete([1, 2, 3], [1, 1, 1], [0.5, 0.25, 0.25]), 5, "two points"),
    ],
)
def test_a_ledger_refuses(points, size, message):
    with pytest.raises(ValueError, match=message):
        sw.step_ledger(points, size=size)
