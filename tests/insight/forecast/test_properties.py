"""What holds for every curve, however odd."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samplewise as sw

pytestmark = pytest.mark.filterwarnings("error")


@st.composite
def points(draw):
    sizes = np.sort(draw(st.lists(st.integers(1, 10**6), min_size=4, max_size=25, unique=True)))
    column = st.lists(st.integers(0, 1000), min_size=len(sizes), max_size=len(sizes)).map(np.array)
    risk = draw(column) / 1000
    if draw(st.booleans()):
        risk = np.sort(risk)[::-1]
    return sizes, risk, draw(column) / 1000 if draw(st.booleans()) else None


@st.composite
def curves(draw):
    sizes, risk, train_risk = draw(points())
    loss = draw(st.sampled_from(["zero-one", "auc", "squared"]))
    return sw.Curve.from_points(sizes, risk, train_risk=train_risk, loss=loss)


@settings(max_examples=150)
@given(curves())
def test_the_fan_joins_the_curve_stays_in_range_and_widens(curve):
    inside = sw.forecast(curve, curve.sizes)
    np.testing.assert_allclose(inside.risk, curve.risk, atol=1e-9)
    ahead = sw.forecast(curve, curve.sizes[-1] * np.geomspace(1, 1e8, 60))
    assert np.isfinite([ahead.risk, ahead.low, ahead.high]).all()
    assert ((ahead.low >= 0) & (ahead.low <= ahead.risk) & (ahead.risk <= ahead.high)).all()
    assert curve.loss == "squared" or ahead.high.max() <= 1
    width = ahead.high - ahead.low
    assert (np.diff(width) >= -1e-12 * max(width.max(), 1)).all()
    json.dumps(ahead.to_dict(), allow_nan=False)


@settings(max_examples=150)
@given(curves(), st.floats(0, 1))
def test_rows_needed_agrees_with_the_forecast(curve, share):
    goal = min(curve.risk[-1] * 1.3 * share, 1)
    needed = sw.rows_needed(curve, goal)
    assert needed.low <= needed.size <= needed.high
    assert math.isinf(needed.size) == (goal < needed.floor)
    for size, line in ((needed.size, "risk"), (needed.low, "low"), (needed.high, "high")):
        if curve.sizes[0] < size < math.inf:
            before, there = getattr(sw.forecast(curve, [size - 1, size]), line)
            assert there <= goal + 1e-9
            assert before >= goal - 1e-9


@given(points(), st.sampled_from([2.0**-40, 2.0**30]), st.sampled_from(["squared", "absolute", "my loss"]))
def test_the_unit_of_the_target_does_not_matter(drawn, unit, loss):
    sizes, risk, train_risk = drawn
    risk = risk + np.linspace(2e-4, 1e-4, len(risk)) ** 1.1  # no exact ties, which rounding would break
    plain, scaled = (
        sw.forecast(
            sw.Curve.from_points(
                sizes, risk * k, train_risk=train_risk if train_risk is None else train_risk * k, loss=loss
            ),
            [4 * sizes[-1], 100 * sizes[-1]],
        )
        for k in (1, unit)
    )
    for line in ("risk", "low", "high"):
        np.testing.assert_allclose(getattr(scaled, line) / unit, getattr(plain, line), rtol=1e-6, atol=1e-12)
