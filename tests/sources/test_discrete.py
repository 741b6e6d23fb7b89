from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import samplewise as sw
from samplewise.core.losses import make_loss, make_task
from samplewise.sources.base import Request

LABELS = sw.Discrete([0, 0, 1, 2], ["b", "a", "a", "c"], [0.2, 0.3, 0.5, 0])
TASK = make_task(DummyClassifier(), LABELS.y, [None])


@pytest.mark.parametrize(
    "X",
    [
        [0.1, 2],
        ["1/10", "2"],
        [[Fraction(1, 10)], [Decimal(2)]],
        np.array([0.1, 2], dtype=np.float32),
        pd.Series([0.1, 2], index=[7, 3]),
        pd.DataFrame({"x": np.array([0.1, 2], dtype=np.float32)}),
    ],
)
def test_every_spelling_of_a_number_is_read_exactly(X):
    points = sw.Discrete(X, [["1/3"], [1]], (0.7, "3/10"))
    assert points.exact_X == ((Fraction(1, 10),), (2,))
    assert points.exact_y == (Fraction(1, 3), 1)
    assert points.exact_p == (Fraction(7, 10), Fraction(3, 10))
    assert points.X.tolist() == [[0.1], [2]]


def test_probabilities_close_to_summing_to_1_are_scaled():
    assert sw.Discrete([1, 2, 3], [1, 2, 3], [1 / 3] * 3).exact_p == (Fraction(1, 3),) * 3


@pytest.mark.parametrize(
    ("X", "y", "p", "message"),
    [
        ([1, 2], [1, 2], [1.5, -0.5], "negative"),
        ([1, 2], [1, 2], [0.5, 0.4], "sum to 0.9"),
        ([1, 2], [1], [0.5, 0.5], "2, 1 and 2"),
        ([[1, 2], [1]], [1, 2], [0.5, 0.5], "same length"),
        ([], [], [], "empty"),
        (1, [1], [1], "list"),
        (["one"], [1], [1], "'one'"),
        ([1], [np.nan], [1], "finite"),
        ([1], [None], [1], "None"),
        ([1], [[1, 2]], [1], "one value"),
        ([1], [1], ["1/0"], "'1/0'"),
        (["1e999999999"], [1], [1], "finite"),
    ],
)
def test_bad_input(X, y, p, message):
    with pytest.raises(ValueError, match=message):
        sw.Discrete(X, y, p)


def draw(sizes, number=0, repeats=3):
    return LABELS.draw(Request(TASK, np.array(sizes), repeats, seed=1), number)


def test_draws_follow_p_and_are_independent():
    first, second = (training.rows for training in draw([20_000]).trainings)
    assert np.bincount(first.index, minlength=4) / 20_000 == pytest.approx(LABELS.p, rel=0.05)
    assert np.mean(first.index == second.index) == pytest.approx(LABELS.p @ LABELS.p, rel=0.05)
    assert (TASK.decode(first.y) == LABELS.y[first.index]).all()


def test_the_first_rows_do_not_depend_on_how_many_follow():
    for short, long in zip(draw([10]).trainings, draw([10, 50]).trainings, strict=True):
        assert short.rows.index.tolist() == long.rows.index[:10].tolist()


def test_the_last_draw_of_an_odd_number_of_repeats_is_single():
    assert [len(draw([5], number).trainings) for number in (0, 1)] == [2, 1]


@pytest.mark.parametrize(("loss", "noise"), [("zero-one", 0.12), ("brier", 0.24), ("log", None)])
def test_noise(loss, noise):
    assert LABELS.noise(make_loss(loss, TASK), draw([5]).test) == pytest.approx(noise)
