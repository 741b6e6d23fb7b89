import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplewise as sw
from samplewise.core.storage import value_axis
from samplewise.questions.sweep.regimes import read_sweep, simple_first

LETTERS = {"u": "underfit", "g": "good", "o": "overfit", "i": "interpolating", "f": "failed"}


def exact(values, risk, train_risk):
    risk = np.array(risk, dtype=float)
    bounds = {"low": risk * (1 - 1e-9), "high": risk * (1 + 1e-9), "median": risk}
    return sw.Curve(
        sizes=np.ones(len(risk), dtype=int),
        risk=risk,
        train_risk=np.array(train_risk, dtype=float),
        **bounds,
        loss="squared",
        method="exact",
        param="p",
        values=value_axis(list(values)),
    )


@pytest.mark.parametrize(
    ("values", "train_risk", "expected"),
    [
        ([1, 2, 4, 8], [0.3, 0.1, 0, 0], [1, 2, 4, 8]),
        ([0, 0.1, 1, 10], [0, 0, 0.1, 0.3], [10, 1, 0.1, 0]),
        ([None, 30, 20, 1], [0, 0, 0, 0.3], [1, 20, 30, None]),
        ([10, 50, 100, 200], [0.3, 0.1, 0.101, 0.099], [10, 50, 100, 200]),
        ([1.0, 2, 5, 0.1], [0.01, 0.2, 0.1, 0.3], [0.1, 2, 5, 1.0]),
        (["rbf", "linear", (3, 3)], [0.1, 0.3, 0.2], ["linear", (3, 3), "rbf"]),
        ([True, False], [0.1, 0.2], [False, True]),
    ],
)
def test_the_training_risk_says_which_way_is_simpler(values, train_risk, expected):
    order = simple_first(values, np.array(train_risk), np.ones(len(values)))
    assert [values[i] for i in order] == expected


@pytest.mark.parametrize(
    ("risk", "train_risk", "regimes", "threshold"),
    [
        ([5, 2, 3, 4], [4, 1, 0.5, 0], "ugoi", 3),
        ([5, 5.5, 1, 2], [4, 3.9, 0.7, 0.5], "uugo", None),  # a useless step is not overfitting
        ([5, 3, 40, np.inf, 2], [4, 1, 0.1, 0, 0], "uuoig", 3),  # double descent
        ([5, 1e-30, 3e-30], [4, 1e-31, 1e-31], "ugg", 1),  # no noise, so only rounding is left
        ([3, 2, 1e25], [2, 1, 1e25], "ugu", None),  # a fit that diverged
        ([np.nan, 2, 3], [np.nan, 1, 0.5], "fgo", None),
        ([3, 2, 1], [1e-30, 1e-26, 1e-29], "iig", None),
        ([-1, -3, -2], [-2, -4, -5], "ugo", None),  # a custom loss may be negative
    ],
)
def test_regimes(risk, train_risk, regimes, threshold):
    sweep, _ = read_sweep(exact(range(len(risk)), risk, train_risk))
    assert sweep.regimes == tuple(LETTERS[letter] for letter in regimes)
    assert sweep.interpolation == threshold


@given(st.lists(st.integers(1, 5), min_size=6, max_size=6), st.permutations(range(6)), st.booleans())
def test_the_verdict_ignores_the_order_and_direction_of_the_values(risk, shuffle, mirrored):
    risk, train_risk, values = np.array(risk), np.array([0.9, 0.5, 0.5, 0.1, 0, 0]), np.arange(1.0, 7)
    plain, _ = read_sweep(exact(values, risk, train_risk))
    moved, _ = read_sweep(exact((1 / values if mirrored else values)[shuffle], risk[shuffle], train_risk[shuffle]))
    assert moved.regimes == tuple(plain.regimes[i] for i in shuffle)
    assert shuffle[moved.best] == plain.best == np.argmin(risk)
    assert shuffle[moved.interpolation] == plain.interpolation == 4


@pytest.mark.parametrize(
    ("risk", "train_risk", "note"),
    [
        ([3, 2, 1], [2, 1, 0.5], "at the end of those tried"),
        ([2, 2, 2], [1, 1, 1], "made no difference"),
        ([2, 1, 2], [0, 0, 0], "threshold lies outside"),
    ],
)
def test_notes(risk, train_risk, note):
    (found,) = read_sweep(exact([1, 2, 3], risk, train_risk))[1]
    assert note in found
