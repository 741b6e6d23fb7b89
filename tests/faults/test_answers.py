"""Inputs on which an answer could be confident and wrong."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from support.models import Mean, class_rows, linear_rows

import samplewise as sw
from samplewise.cli.main import main
from samplewise.sources.checks import column_notes, design_notes

ROWS = 400
DAYS = pd.date_range("2021-01-01", periods=ROWS)


def traps(X, y, classify=False):
    """The column that each kind of note names."""
    X = pd.DataFrame(X)
    notes = [*column_notes(X, y, classify=classify), *design_notes(X, y, classify=classify, grouped=False)]
    return {note.kind: str(note).split("'")[1] for note in notes if note.kind != "id"}


def slipped(values, share):
    wrong = np.random.default_rng(1).random(len(values)) < share
    return np.where(wrong, np.roll(values, 1), values)


def test_the_rarest_class_is_counted_only_where_there_are_classes():
    X, y = linear_rows(100)[0], np.repeat([0, 1, 2], [60, 33, 7])
    classes, quantity = (sw.learning_curve(model, X, y, sizes=[20], repeats=2) for model in (DummyClassifier(), Mean()))
    assert classes.setup["rarest_class_rows"] == 7 and quantity.setup["rarest_class_rows"] is None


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


def test_a_trap_is_named_once_as_the_file_has_it_and_not_after_it_is_dealt_with(tmp_path, capsys):
    unit = np.random.default_rng(0).permutation(ROWS) // 2
    y = np.random.default_rng(1).normal(size=ROWS)[unit] + np.linspace(0, 1.5, ROWS)
    frame = pd.DataFrame({"who": [f"P{i}" for i in unit], "day": DAYS.strftime("%d %b %Y"), "tax": 2 * y, "y": y})
    frame.to_csv(path := tmp_path / "rows.csv", index=False)

    def kinds(*roles):
        quick = ["--no-rivals", "--no-follow-up", "--repeats=2", "--json"]
        assert main(["analyze", str(path), "--target=y", *quick, *roles]) == 0
        found = (finding["kind"] for finding in json.loads(capsys.readouterr().out)["findings"])
        return sorted(kind for kind in found if kind in ("leak", "needs-group", "needs-time"))

    assert kinds().count("leak") == 1
    frame.assign(tax=linear_rows(ROWS)[1]).to_csv(path, index=False)
    assert kinds() == ["needs-group", "needs-time"]
    assert kinds("--group=who") == ["needs-time"] and kinds("--time=day") == []


@pytest.mark.parametrize("design", [{"loss": "r2"}, {"loss": lambda y, p: (y - p) ** 2}, {"time": np.arange(60)}, None])
def test_wild_early_fits_do_not_make_a_risk_negligible(design):
    x = np.random.default_rng(0).random((60, 1))
    y = np.sin(6 * x[:, 0]) + linear_rows(60)[1] / 5
    source = sw.noisy_sine() if design is None else sw.Table(x, y, time=design.get("time"))
    model, loss = make_pipeline(PolynomialFeatures(13), sw.LeastSquares()), (design or {}).get("loss")
    found = sw.analyze(model, source, sizes=[12, 13, 14, 15, 16, 30], repeats=6, loss=loss, follow_up=False)
    assert np.median(found.curve.risk) > 1e4 * found.curve.risk[-1] and found.verdict.action != "stop"
    assert sw.diagnose(found.curve).shape != "flat"


@pytest.mark.parametrize("unit", [1e-30, 1e80])
@pytest.mark.parametrize(("loss", "power"), [("squared", 2), ("absolute", 1), ("neg_root_mean_squared_error", 1)])
@pytest.mark.parametrize("time", [None, np.arange(100)])
def test_the_unit_of_the_target_changes_nothing(unit, loss, power, time):
    X, y = linear_rows(100, features=12)
    options = {"loss": loss, "sizes": [5, 9, 13, 20, 40, 80], "repeats": 4, "follow_up": False}
    plain, scaled = (sw.analyze(sw.LeastSquares(), sw.Table(X, y * k, time=time), **options) for k in (1, unit))
    assert (plain.verdict.reason, plain.verdict.confidence) == (scaled.verdict.reason, scaled.verdict.confidence)
    assert (plain.diagnosis.shape, plain.diagnosis.rises) == (scaled.diagnosis.shape, scaled.diagnosis.rises)
    for part in ("curve", "forecast"):
        for name in ("risk", "low", "high"):
            ours, theirs = (getattr(getattr(each, part), name) for each in (plain, scaled))
            np.testing.assert_allclose(theirs / unit**power, ours, rtol=1e-5)


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_a_perfect_fit_is_a_reason_to_stop_in_any_unit(unit):
    X, y = linear_rows(60, noise=0)
    assert sw.analyze(sw.LeastSquares(), X, unit * y, repeats=4, follow_up=False).verdict.action == "stop"


@pytest.mark.parametrize(
    ("rare", "design"),
    [(1, {}), (8, {"groups": np.arange(200) // 8}), (30, {"time": np.arange(200)})],
)
def test_a_class_that_cannot_be_tested_is_no_reason_to_stop(rare, design):
    table = sw.Table(linear_rows(200)[0], np.arange(200) < rare, **design)
    found = sw.analyze(DummyClassifier(), table, sizes=[70, 140], repeats=4, follow_up=False)
    assert found.verdict.action == "unsure" and "rare-class" in [note.kind for note in found.curve.findings]


class Memoriser:
    """It keeps every row that it has ever been fitted on, unless it forgets."""

    def __init__(self, forgets=False):
        self.known, self.forgets = {}, forgets

    def fit(self, X, y):
        self.known = ({} if self.forgets else self.known) | dict(zip(X[:, 0], y, strict=True))
        return self

    def predict(self, X):
        return np.array([self.known.get(x, 0) for x in X[:, 0]])


def test_a_model_that_was_already_trained_is_named_and_no_reason_to_stop():
    X, y = class_rows(100)
    options = {"loss": "zero-one", "sizes": [30, 60], "repeats": 2, "follow_up": False}
    frozen = CalibratedClassifierCV(FrozenEstimator(KNeighborsClassifier(1).fit(X, y)), cv=2)
    for model in (Memoriser().fit(X, y), frozen):
        found = sw.analyze(model, X, y, **options)
        assert found.verdict.action == "unsure" and "trained already" in " ".join(found.curve.notes)
    for model in (Memoriser(), Memoriser(forgets=True).fit(X, y), KNeighborsClassifier(1).fit(X, y)):
        assert "trained" not in " ".join(sw.analyze(model, X, y, **options).curve.notes)


def test_the_seed_on_record_repeats_an_analysis_with_a_second_look():
    rows, options = linear_rows(60, features=6), {"sizes": [3, 5, 7, 10, 20], "repeats": 10}
    found = sw.analyze(sw.LeastSquares(), *rows, random_state=5, **options).curve
    assert found.setup["repeats"] > 10 and found.setup["seed"] == 5


def test_a_table_tells_when_its_newest_rows_begin():
    X, y = linear_rows(ROWS)
    assert sw.Table(X, y, time=DAYS).time_of_newest(ROWS - 31) == "2021-02-01"
    assert sw.Table(X, y, time=np.arange(ROWS) // 2).time_of_newest(4) == 198
    assert sw.Table(X, y).time_of_newest(4) is None
