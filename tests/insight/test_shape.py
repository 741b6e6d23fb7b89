"""Shapes and rises against curves whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import plants

import samplewise as sw
from samplewise.core.evidence import Evidence
from samplewise.insight import moves


def curve_of(risks):
    """A measured curve with these (repeats, sizes) risks, and no other source of noise."""
    nothing, mean = risks[:0], risks.mean(axis=0)
    return sw.Curve(
        sizes=np.arange(1, len(mean) + 1),
        **dict.fromkeys(("risk", "low", "high", "train_risk", "median"), mean),
        loss="squared",
        method="refit",
        evidence=Evidence(risks, 1, nothing, nothing, nothing),
    )


def noisy(truth, noise, seed=0, repeats=40):
    return curve_of(truth + noise * np.random.default_rng(seed).normal(size=(repeats, len(truth))))


@pytest.mark.parametrize(
    ("truth", "shape", "rises"),
    [
        ([5, 4, 3, 2], "improving", []),
        ([2, 3, 4, 5], "rising", [(1, 4)]),
        ([3, 2, 5, 1], "peak", [(2, 3)]),
        ([5, 2, 3, 4], "dipping", [(2, 4)]),
        ([3, 3, 3, 3], "flat", []),
        ([3, 2, 1] * 4, "periodic", [(3, 4), (6, 7), (9, 10)]),
    ],
)
def test_names_each_shape(truth, shape, rises):
    found = sw.diagnose(noisy(np.array(truth, dtype=float), 0.05))
    assert (found.shape, found.rises) == (shape, rises)
    assert found.period == (3 if shape == "periodic" else None)


def test_weak_evidence_is_unclear_and_says_what_would_settle_it():
    found = sw.diagnose(noisy(np.full(5, 3.0), 1.0, repeats=6))
    assert found.shape == "unclear"
    assert "24 repeats" in found.notes[0]


@pytest.mark.parametrize("points", [8, 80])
@pytest.mark.parametrize("tail", [0.3, 1.5])
def test_flat_curves_rarely_rise_whatever_the_grid_and_the_tails(points, tail):
    draws = (np.random.default_rng(seed).lognormal(0, tail, (30, points)) for seed in range(60))
    assert sum(bool(sw.diagnose(curve_of(risks)).rises) for risks in draws) <= 3


@pytest.mark.parametrize("index", [0.5, 1.5, 4])
def test_many_repeats_with_heavy_tails_rarely_rise(index):
    draws = (np.random.default_rng(seed).pareto(index, (1_000, 3)) for seed in range(100))
    assert sum(bool(sw.diagnose(curve_of(risks)).rises) for risks in draws) <= 5


def test_a_rise_in_the_tail_alone_needs_many_repeats():
    def rises(repeats):
        wild = 0.1 / np.random.default_rng(0).normal(size=repeats) ** 2
        return sw.diagnose(curve_of(np.column_stack([np.ones(repeats), wild]))).rises

    assert (rises(100), rises(2_000)) == ([], [(1, 2)])


def test_the_interval_of_a_rise_covers_its_height():
    rises = [sw.diagnose(noisy(np.array([2.0, 3.0]), 0.5, seed)).evidence[0] for seed in range(200)]
    assert 0.9 <= np.mean([rise.low <= 1 <= rise.high for rise in rises]) < 1
    assert max(rise.p_value for rise in rises) < 0.05


def test_finds_the_peak_of_least_squares_and_blames_the_variance():
    for seed in range(4):
        found = sw.diagnose(sw.learning_curve(sw.LeastSquares(), *plants.linear_rows(seed)))
        rise = found.evidence[-1]
        assert (found.shape, rise.carried_by) == ("peak", "variance")
        assert 19 <= rise.to_size <= 23
        assert rise.low > 0
        assert (found.limit.size, found.limit.part) == (120, "bias + noise")


@given(st.integers(0, 1_000), st.integers(2, 40))
def test_rises_are_ordered_apart_and_significant(seed, points):
    truth = 5 + np.random.default_rng(seed).normal(size=points)
    found = sw.diagnose(noisy(truth, 0.3, seed))
    assert (np.diff(np.ravel(found.rises)) > 0).all()
    assert all(0 < rise.height <= rise.high and rise.p_value < moves.ALPHA for rise in found.evidence)


@pytest.mark.parametrize(("near", "share", "period"), [("1/10", 0.05, 11), ("1/5", 0.1, 6), ("2/5", 0.1, 3.5)])
def test_periods_of_exact_curves(near, share, period):
    points = sw.Discrete([1, near], [1, 1], [share, 1 - share])
    found = sw.diagnose(sw.exact_curve(sw.LeastAbsolute(), points, sizes=range(1, 61), loss="absolute"))
    assert found.period == pytest.approx(period, abs=0.05)
