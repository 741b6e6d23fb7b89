"""Inputs on which an answer could be confident and wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from support.models import Mean, class_rows, linear_rows

import samplewise as sw
from samplewise.reading import ReadOptions, read_dataset
from samplewise.sources.checks import column_notes, design_notes

ROWS = 400
DAYS = pd.date_range("2021-01-01", periods=ROWS)


def traps(X, y, classify=False):
    """The column that each kind of note names."""
    X = pd.DataFrame(X)
    notes = [*column_notes(X, y, classify=classify), *design_notes(X, y, classify=classify, grouped=False)]
    return {note.kind: note.split("'")[1] for note in notes if note.kind != "id"}


def slipped(values, share):
    wrong = np.random.default_rng(1).random(len(values)) < share
    return np.where(wrong, np.roll(values, 1), values)


def test_the_rarest_class_is_counted_only_where_there_are_classes():
    X, y = linear_rows(100)[0], np.repeat([0, 1, 2], [60, 33, 7])
    classes, quantity = (sw.learning_curve(model, X, y, sizes=[20], repeats=2) for model in (DummyClassifier(), Mean()))
    assert classes.setup["rarest_class_rows"] == 7 and "rarest_class_rows" not in quantity.setup


@pytest.mark.parametrize(
    "copy",
    [
        lambda y, noise: 1e-9 * (y + 0.1 * noise),
        lambda y, noise: -np.exp(3 * y + 0.1 * noise),
        lambda y, noise: slipped(y, 0.03),
        lambda y, noise: np.where(noise > 0, np.nan, y.round(1)),
    ],
)
def test_a_near_copy_of_a_quantity_is_named_among_many_columns(copy):
    X, y = linear_rows(ROWS, features=30)
    frame = pd.DataFrame(X).assign(tax=copy(y / y.std(), np.random.default_rng(5).normal(size=ROWS) / 2))
    assert traps(frame, y) == {"leak": "tax"}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "copy",
    [
        lambda y, noise: slipped(np.array(list("qazb"))[y], 0.05),
        lambda y, noise: slipped(np.array([7, 1, 9, 3])[y], 0.05),
        lambda y, noise: y + 0.1 * noise,
    ],
)
def test_a_relabelling_of_the_classes_is_named(copy, classes):
    X, y = class_rows(ROWS, features=30, classes=classes)
    frame = pd.DataFrame(X).assign(status=copy(y, np.random.default_rng(5).normal(size=ROWS)))
    assert traps(frame, y, classify=True) == {"leak": "status"}


def test_a_column_that_is_filled_in_for_one_class_alone_is_a_leak():
    X, y = class_rows(ROWS)
    assert traps(pd.DataFrame(X).assign(refund=np.where(y, X[:, 0], np.nan)), y, classify=True) == {"leak": "refund"}


def test_strong_honest_features_are_no_trap():
    X, y = linear_rows(ROWS, features=1, noise=0.15)
    age = np.random.default_rng(0).integers(20, 80, ROWS)
    assert not traps(*load_iris(return_X_y=True, as_frame=True), classify=True)
    assert not traps({"x": X[:, 0], "date": DAYS, "id": np.arange(ROWS) // 4}, y)
    assert not traps({"age": age, "birth_date": DAYS[-1] - pd.to_timedelta(365 * age, "D")}, age / 20 + y)


@pytest.mark.parametrize("dates", [DAYS, DAYS.strftime("%Y-%m-%d"), DAYS.date, DAYS.tz_localize("UTC")])
@pytest.mark.parametrize(
    "change", [lambda t, x: 2 * t, lambda t, x: np.sin(40 * t) + 9 * x, lambda t, x: 4 * (t - 0.5) * x]
)
def test_a_trend_a_season_or_a_changing_slope_calls_for_time(dates, change):
    x, noise, shuffle = np.random.default_rng(0).normal(size=(3, ROWS))
    frame = pd.DataFrame({"x": x, "sold": dates, "y": change(np.linspace(0, 1, ROWS), x) + noise})
    frame = frame.iloc[np.argsort(shuffle)]
    assert traps(frame[["x", "sold"]], frame.y) == {"needs-time": "sold"}


@pytest.mark.parametrize("rows_each", [2, 10])
@pytest.mark.parametrize("spell", [lambda unit: 1000 + 7 * unit, lambda unit: [f"P{i}" for i in unit]])
@pytest.mark.parametrize("classify", [False, True])
def test_a_repeated_identifier_calls_for_groups(rows_each, spell, classify):
    (X, noise), unit = linear_rows(ROWS), np.arange(ROWS) // rows_each
    y = np.random.default_rng(1).normal(size=ROWS)[unit] + 0.2 * noise
    assert traps(pd.DataFrame(X).assign(code=spell(unit)), y > 0 if classify else y, classify) == {
        "needs-group": "code"
    }


def test_a_trap_is_named_once_as_the_file_has_it_and_not_after_it_is_dealt_with(tmp_path):
    unit = np.random.default_rng(0).permutation(ROWS) // 2
    y = np.random.default_rng(1).normal(size=ROWS)[unit] + np.linspace(0, 1.5, ROWS)
    frame = pd.DataFrame({"who": [f"P{i}" for i in unit], "day": DAYS.strftime("%d %b %Y"), "tax": 2 * y, "y": y})
    frame.to_csv(path := tmp_path / "rows.csv", index=False)

    def kinds(**roles):
        notes = read_dataset(path, target="y", options=ReadOptions(), **roles).notes
        return sorted(note.kind for note in notes if hasattr(note, "kind"))

    assert kinds().count("leak") == 1
    frame.assign(tax=linear_rows(ROWS)[1]).to_csv(path, index=False)
    assert kinds() == ["needs-group", "needs-time"]
    assert kinds(group="who") == ["needs-time"] and kinds(time="day") == []
