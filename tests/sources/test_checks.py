"""What a table does about identifiers, dates, copies and leaks when it is told nothing."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB
from support.models import Mean, Spy, class_rows, linear_rows, watched

import samplewise as sw
from samplewise.core.frames import as_frame
from samplewise.core.task import Task
from samplewise.sources import checks
from samplewise.sources.base import Request

ROWS = 400
DAYS = pd.date_range("2021-01-01", periods=ROWS)
CASES = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "guards.py"))["CASES"]


def found(X, y, **design):
    """The first column of each kind of finding."""
    table = sw.Table(pd.DataFrame(X), y, **design)
    return {each.kind: next(iter(each.columns), None) for each in table.remarks}


def splits(table, repeats=4):
    """The positions in X of the training and the test rows."""
    request = Request(Task(False, None, frozenset()), np.array([table.pool]), repeats, 0)
    draws = [table.draw(request, number) for number in range(repeats // table.repeats_per_draw)]
    return [(draw.trainings[0].rows.index, draw.test.index) for draw in draws]


def slipped(values, share):
    wrong = np.random.default_rng(1).random(len(values)) < share
    return np.where(wrong, np.roll(values, 1), values)


def drifting(dates=DAYS):
    X, y = linear_rows(ROWS)
    return pd.DataFrame(X).assign(sold=dates), y + np.linspace(0, 6, ROWS)


@pytest.mark.parametrize("name", CASES)
def test_a_simulated_table_gets_the_findings_that_it_was_made_for(name):
    expected, make = CASES[name]
    kinds = [{each.kind for each in sw.Table(*make(np.random.default_rng(seed), 900)).remarks} for seed in (1, 2)]
    assert kinds == [set(expected.split())] * 2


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
    assert found(frame, y) == {"leak": "tax"} and not found(frame, y, keep=["tax"])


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
    assert found(pd.DataFrame(X).assign(status=copy(y, np.random.default_rng(5).normal(size=ROWS))), y) == {
        "leak": "status"
    }


def test_a_column_that_is_filled_in_for_one_class_alone_is_a_leak():
    X, y = class_rows(ROWS)
    assert found(pd.DataFrame(X).assign(refund=np.where(y, X[:, 0], np.nan)), y) == {"leak": "refund"}


def test_strong_honest_features_are_no_trap():
    X, y = linear_rows(ROWS, features=1, noise=0.15)
    age = np.random.default_rng(0).integers(20, 80, ROWS)
    assert not found(*load_iris(return_X_y=True, as_frame=True))
    assert not found({"x": X[:, 0], "date": DAYS, "id": np.arange(ROWS) // 4}, y)
    assert not found({"age": age, "birth_date": DAYS[-1] - pd.to_timedelta(365 * age, "D")}, age / 20 + y)


def test_yesterdays_value_is_no_leak_but_todays_is():
    price = np.random.default_rng(0).normal(0.5, 1, ROWS + 1).cumsum()
    X = pd.DataFrame({"day": DAYS, "before": price[:-1], "x": linear_rows(ROWS)[1]})
    assert (
        found(X, price[1:]) == {"timed": "day"} and found(X.assign(cents=100 * price[1:]), price[1:])["leak"] == "cents"
    )


@pytest.mark.parametrize("name", ["SMOTE", "one class repeated"])
def test_oversampling_is_critical_until_the_target_is_kept(name):
    X, y = CASES[name][1](np.random.default_rng(0), ROWS)
    (finding,) = (each for each in sw.Table(X, pd.Series(y, name="fraud"), groups="none").remarks)
    assert (finding.severity, finding.columns, finding.values["label"]) == ("critical", ("fraud",), "1")
    assert "oversampled" not in {*found(X, pd.Series(y, name="fraud"), keep=["fraud"]), *found(X, y, keep="y")}


@pytest.mark.parametrize(
    "dates",
    [DAYS, DAYS.strftime("%Y-%m-%d"), DAYS.date, DAYS.tz_localize("UTC"), DAYS.strftime("%Y%m%d").astype(int)],
)
@pytest.mark.parametrize(
    "change", [lambda t, x: 2 * t, lambda t, x: np.sin(40 * t) + 9 * x, lambda t, x: 4 * (t - 0.5) * x]
)
def test_a_trend_a_season_or_a_changing_slope_is_tested_on_later_rows(dates, change):
    x, noise, shuffle = np.random.default_rng(0).normal(size=(3, ROWS))
    frame = pd.DataFrame({"x": x, "sold": dates, "y": change(np.linspace(0, 1, ROWS), x) + noise})
    frame = frame.iloc[np.argsort(shuffle)]
    table = sw.Table(frame[["x", "sold"]], frame.y)
    assert table.describe().automatic == {"time": "sold"} and not table.left_out
    assert all(frame.index[train].max() < frame.index[test].min() for train, test in splits(table))


@pytest.mark.parametrize("design", [{"time": "none"}, {"keep": ["sold"]}])
def test_a_date_can_stay_a_plain_feature(design):
    table = sw.Table(*drifting(), **design)
    assert not table.describe().time and not table.remarks


@pytest.mark.parametrize(
    ("dates", "design", "kind"),
    [
        (DAYS.where(np.arange(ROWS) % 10 > 0), {}, "timed"),
        (DAYS.where(np.arange(ROWS) % 5 < 2), {}, "needs-time"),
        (DAYS[np.arange(ROWS) // 34], {}, "timed"),
        (DAYS[np.arange(ROWS) // 200], {}, "needs-time"),
        (DAYS, {"stratify": True}, "timed"),
        (DAYS, {"groups": np.arange(ROWS) % 10}, "needs-time"),
    ],
)
def test_an_automatic_time_is_never_an_error(dates, design, kind):
    X, y = drifting(dates)
    table = sw.Table(X, y > 3, **design)
    curve = sw.learning_curve(sw.named_model("tree", classify=True), table, sizes=[1.0], repeats=6)
    assert kind in [each.kind for each in curve.findings] and np.isfinite(curve.risk).all()


def test_shops_that_go_on_through_time_stay_a_feature_and_each_repeats_its_own_last_value():
    rng, shop, day = np.random.default_rng(0), np.arange(800) % 20, np.arange(800) // 20
    y = 9 * rng.normal(size=20)[shop] + day / 2
    curve = sw.learning_curve(Mean(), pd.DataFrame({"shop_id": shop, "day": DAYS[day]}), y, sizes=[100])
    assert (curve.setup.left_out, curve.setup.groups) == (None, None)
    assert curve.setup.naive_risk == pytest.approx(0.25)


@pytest.mark.parametrize(("loss", "risk"), [("zero-one", 0.1), ("brier", 0.1), ("auc", 0.1), ("log", None)])
def test_the_last_class_is_scored_by_the_loss(loss, risk):
    table = sw.Table(linear_rows(ROWS)[0], np.arange(ROWS) // 10 % 2, time=DAYS)
    assert sw.learning_curve(GaussianNB(), table, loss=loss, sizes=[50], repeats=2).setup.naive_risk == pytest.approx(
        risk
    )


@pytest.mark.parametrize("rows_each", [2, 10])
@pytest.mark.parametrize("spell", [lambda unit: 1000 + 7 * unit, lambda unit: [f"P{i}" for i in unit]])
@pytest.mark.parametrize("classify", [False, True])
def test_a_repeated_identifier_is_the_group_and_no_feature(rows_each, spell, classify):
    (X, noise), unit = linear_rows(ROWS), np.arange(ROWS) // rows_each
    y = np.random.default_rng(1).normal(size=ROWS)[unit] + 0.2 * noise
    X, y = pd.DataFrame(X).assign(code=spell(unit)), y > 0 if classify else y
    facts = (table := sw.Table(X, y)).describe()
    assert (facts.groups, facts.automatic, table.left_out) == (ROWS // rows_each, {"groups": "code"}, ("code",))
    assert not any(set(unit[train]) & set(unit[test]) for train, test in splits(table))
    assert not found(X, y, groups="none") and not found(X, y, keep=["code"])


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pa.table, np.asarray, lambda X: X.to_numpy().tolist()])
def test_a_row_number_is_blanked_in_the_form_that_was_given(form):
    X, y = linear_rows(100, 2)
    given = form(frame := pd.DataFrame({"a": X[:, 0], "n": np.arange(100) + 1, "b": X[:, 1]}))
    table = sw.Table(given, y)
    assert type(table.rows.X) is type(given) and table.left_out in (("n",), (1,))
    np.testing.assert_array_equal(as_frame(table.rows.X), frame.assign(n=0))
    np.testing.assert_array_equal(as_frame(given), frame)
    assert sw.named_model("linear", classify=False, drop=table.left_out).fit(given, y)[-1].coef_.shape == (2,)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, lambda X: X[:, None], lambda X: list(map(str, X))])
def test_copies_are_found_in_any_form(form):
    X, y = linear_rows(100)
    facts = sw.Table(form(np.tile(X, (2, 1))), np.tile(y, 2)).describe()
    assert (facts.copies, facts.groups, facts.automatic) == (100, None, {"groups": None})


@given(
    st.integers(0, 1000), st.sampled_from(["groups", "time", "both", "test", "stratify"]), st.sampled_from([0, 1e-3])
)
def test_no_copy_is_on_both_sides_whatever_else_decides_the_split(seed, design, jitter):
    rng, (X, y) = np.random.default_rng(seed), class_rows(150, 5, seed)
    origin = rng.permutation(np.arange(300) % 150)
    X, y, block = X[origin] + jitter * rng.normal(size=(300, 5)), y[origin], np.arange(300) // 5
    if design == "test":
        table = sw.Table(X[:150], y[:150], test=(X[150:], y[150:]))
        assert set(origin[150:][table.test.index]) == set(origin[150:]) - set(origin[:150])
        return
    options = {"groups": block, "time": np.arange(300), "stratify": True}
    table = sw.Table(X, y, **{name: options[name] for name in (["groups", "time"] if design == "both" else [design])})
    assert set(origin[table.rows.index]) == set(origin)
    if design == "stratify":
        sw.learning_curve(GaussianNB(), table, sizes=[50], repeats=2)
        table.stratify = False
        table._split()
    assert not any(set(origin[train]) & set(origin[test]) for train, test in splits(table))


def test_a_test_set_of_nothing_but_copies_is_critical():
    X, y = linear_rows(100)
    assert [each.severity for each in sw.Table(X, y, test=(X[:30], y[:30])).remarks] == ["critical"]


def test_the_checks_run_once_for_all_models(monkeypatch):
    calls = []
    monkeypatch.setattr(checks, "CHECKS", [lambda cells, design: calls.append(1)])
    sw.analyze(None, *linear_rows(60), sizes=[10, 20, 30, 40], repeats=2)
    assert calls == [1]


def test_one_of_our_models_is_measured_without_the_columns_that_are_left_out():
    X, y = linear_rows(100)
    numbered, model = np.column_stack([X, np.arange(100)]), sw.named_model("least-squares", classify=False)
    plain, blanked = (sw.learning_curve(model, each, y, repeats=2) for each in (X, numbered))
    assert blanked.setup.features == 3 and blanked.risk == pytest.approx(plain.risk)


def test_a_model_gets_the_columns_that_it_counts_on():
    X, y = drifting()
    sw.learning_curve(watched(), X.assign(id=np.arange(ROWS)), y, sizes=[20], repeats=2)
    assert all(list(fit["X"]) == [0, 1, 2, "sold", "id"] and fit["X"]["sold"].dtype == DAYS.dtype for fit in Spy.fits)


COLUMNS = {
    "empty": lambda n: np.full(n, np.nan),
    "constant": lambda n: np.ones(n),
    "infinite": lambda n: np.where(np.arange(n) % 3, np.sqrt(np.arange(n)), np.inf),
    "huge": lambda n: 1e300 * np.sin(np.arange(n)),
    "id": lambda n: pd.array([None, *range(1, n)], "Int64"),
    "user": lambda n: [f"u{i // 3}" if i % 7 else None for i in range(n)],
    "flag": lambda n: np.arange(n) % 2 == 0,
    "day": lambda n: DAYS[:n].where(np.arange(n) % 5 > 0),
    "span": lambda n: DAYS[:n] - DAYS[0],
    "kind": lambda n: pd.Categorical(np.arange(n) % 4),
    "lists": lambda n: [[i] for i in range(n)],
    "x": lambda n: np.cos(np.arange(n) // 2),
}


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(st.sets(st.sampled_from(list(COLUMNS)), min_size=1), st.integers(10, 120), st.sampled_from([1, 2, 3, 30, 500]))
def test_no_table_makes_a_check_fail(names, rows, run):
    table = sw.Table(pd.DataFrame({name: COLUMNS[name](rows) for name in sorted(names)}), np.arange(rows) // run)
    assert table.pool >= 8 and len(table.left_out) < len(names)


@pytest.mark.parametrize(
    ("design", "message"),
    [({"keep": ["sald"]}, "no column 'sald' to keep. Did you mean 'sold'"), ({"groups": "sold"}, r"X\['sold'\]")],
)
def test_a_mistaken_argument_is_named(design, message):
    with pytest.raises(ValueError, match=message):
        sw.Table(*drifting(), **design)


def test_a_class_that_fixes_some_columns_is_not_oversampled():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, refused = rng.lognormal(size=(600, 5)), np.arange(600) < 200
        X[refused, 2:] = 1e-4 * rng.random((200, 3))
        assert "oversampled" not in found(pd.DataFrame(X), refused)
