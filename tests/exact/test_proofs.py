"""Steps that floats cannot see."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.exact import (
    distributions,
    enumerate_size,
    least_absolute,
    least_squares,
    signs_of,
    through_origin,
    two_points,
)

import samplewise as sw
from samplewise.exact.counts import count_vectors, every_vector
from samplewise.exact.problem import Problem
from samplewise.exact.proof.base import Prover
from samplewise.exact.proof.slopes import Slopes
from samplewise.exact.proof.sums import Balls, Rationals
from samplewise.exact.rules.choose import choose_rule


def rule_for(estimator, points, loss, largest):
    return choose_rule(estimator, Problem(estimator, points, loss), np.arange(1, largest + 1))


def invisible(curve):
    return (curve.low[1:] <= curve.high[:-1]) & (curve.low[:-1] <= curve.high[1:])


@given(distributions(), st.sampled_from(["absolute", "squared", "zero-one"]))
def test_no_prover_contradicts_the_plain_enumeration(points, loss):
    rule = rule_for(sw.LeastAbsolute(), points, loss, 5)
    truth = signs_of([enumerate_size(least_absolute, points, n, loss, split=False)["risk"] for n in range(1, 6)])
    for prover in (Slopes(rule), Balls(rule, 1e-40), Rationals(rule)):
        for n, expected in enumerate(truth, start=1):
            found = prover.sign(n, n + 1)
            assert found == expected or (np.isnan(found) and expected == 0 and type(prover) is not Rationals)


def test_three_slopes_far_below_float_precision():
    points = sw.Discrete([1, -0.5, 0.25], [1, -2, 2], [0.9, 0.05, 0.05])
    curve = sw.exact_curve(sw.LeastAbsolute(), points, sizes=range(60, 76), loss="absolute")
    rationals = Rationals(rule_for(sw.LeastAbsolute(), points, "absolute", 75))
    assert invisible(curve).all()
    assert curve.step_signs.tolist() == [rationals.sign(n, n + 1) for n in range(60, 75)]


def test_the_tilted_sum_agrees_with_the_recurrence_beyond_the_range_of_floats():
    points, sizes = two_points(0.5), range(5_000, 5_030)
    curve = sw.exact_curve(sw.LeastAbsolute(), points, sizes=sizes, loss="absolute")
    slopes = Slopes(rule_for(sw.LeastAbsolute(), points, "absolute", 5_030))
    expected = [1 if n % 11 == 0 else -1 for n in sizes[:-1]]
    assert curve.step_signs.tolist() == [slopes.sign(n, n + 1) for n in sizes[:-1]] == expected


def test_a_few_huge_sizes():
    sizes = [11 * 10**6 - 1, 11 * 10**6, 11 * 10**6 + 1]
    curve = sw.exact_curve(sw.LeastAbsolute(), two_points(0.1), sizes=sizes, loss="absolute")
    assert curve.step_signs.tolist() == [-1, 1]


def test_an_exact_line_is_learnt_exponentially_fast():
    points = sw.Discrete([1, 2], [1, 3], [0.5, 0.5])
    curve = sw.exact_curve(sw.LeastSquares(), points, sizes=[*range(1, 700), 5_000, 5_001])
    np.testing.assert_allclose(curve.risk[:699], 4 * 0.5 ** curve.sizes[:699], rtol=1e-11)
    assert curve.risk[-1] == 0
    assert (curve.step_signs == -1).all()


@pytest.mark.parametrize(
    ("estimator", "points", "loss"),
    [
        (sw.LeastSquares(), two_points(0.001), "squared"),
        (sw.LeastSquares(alpha=1), two_points(0.001), "squared"),
        (through_origin(), sw.Discrete([2], [3], [1]), "squared"),
        (through_origin(), sw.Discrete([0, 0], [1, 3], [0.3, 0.7]), "squared"),
        (through_origin(), sw.Discrete([1, 1], [0, 1], [0.5, 0.5]), "absolute"),
        (sw.LeastAbsolute(), sw.Discrete([0, 0], [1, 3], [0.3, 0.7]), "absolute"),
    ],
)
def test_flat_curves_are_proved_flat(estimator, points, loss):
    curve = sw.exact_curve(estimator, points, sizes=range(1, 41), loss=loss)
    assert curve.step_signs.tolist() == [0] * 39
    assert sw.diagnose(curve).shape == "flat"


def test_a_tiny_signal_on_a_large_risk():
    tiny = Fraction(1, 10**20)
    points = sw.Discrete([1, "1/10", 0], [tiny, tiny, 1], [0.0005, 0.4995, 0.5])
    curve = sw.exact_curve(through_origin(), points, sizes=range(1, 16))
    risks = [enumerate_size(least_squares(), points, n, "squared", split=False)["risk"] for n in range(1, 16)]
    assert invisible(curve).all()
    assert curve.step_signs.tolist() == signs_of(risks)
    assert set(curve.step_signs) == {-1, 1}


def test_balls_decide_where_the_size_is_too_large_for_floats_and_for_rationals():
    curve = sw.exact_curve(through_origin(), two_points(0.001), sizes=[10**7, 10**7 + 1])
    assert invisible(curve).all()
    assert curve.step_signs.tolist() == [-1]


def test_a_sign_that_is_not_proved_is_reported(monkeypatch):
    monkeypatch.setattr(Prover, "budget", 0)
    curve = sw.exact_curve(through_origin(), two_points(0.001), sizes=[1, 10**7, 10**7 + 1])
    np.testing.assert_array_equal(curve.step_signs, [-1, np.nan])
    assert "1 step is not proved" in curve.notes[0]


@pytest.mark.parametrize(("size", "points"), [(3, 1), (5, 2), (2, 30), (90, 4)])
def test_every_vector_comes_once(size, points):
    vectors = np.array(list(every_vector(size, points))).T
    assert (vectors.sum(axis=0) == size).all()
    assert vectors.shape[1] == len(set(map(tuple, vectors.T.tolist()))) == count_vectors(size, points)
