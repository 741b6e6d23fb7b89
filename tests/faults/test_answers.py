"""Inputs on which an answer could be confident and wrong."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.semi_supervised import SelfTrainingClassifier
from support.models import Mean, class_rows, linear_rows

import samplewise as sw
from samplewise.cli.main import main

ROWS = 400
DAYS = pd.date_range("2021-01-01", periods=ROWS)


def test_the_rarest_class_is_counted_only_where_there_are_classes():
    X, y = linear_rows(100)[0], np.repeat([0, 1, 2], [60, 33, 7])
    classes, quantity = (sw.learning_curve(model, X, y, sizes=[20], repeats=2) for model in (DummyClassifier(), Mean()))
    assert classes.setup["rarest_class_rows"] == 7 and quantity.setup["rarest_class_rows"] is None


def coin_flips(rows=150, times=3, jitter=0.0):
    rng = np.random.default_rng(4)
    X, y = np.tile(rng.normal(size=(rows, 5)), (times, 1)), np.tile(rng.integers(2, size=rows), times)
    return pd.DataFrame(X + jitter * rng.normal(size=X.shape)).add_prefix("x"), y


def nearest_row(*data, **options):
    return sw.learning_curve(KNeighborsClassifier(1), *data, sizes=[1.0], repeats=10, **options)


@pytest.mark.parametrize(
    "rows",
    [
        coin_flips(),
        coin_flips(jitter=0.01),
        (coin_flips()[0].assign(line=np.arange(450) % 150 * 3 + np.arange(450) // 150), coin_flips()[1]),
        (coin_flips(jitter=0.1)[0].assign(patient=np.arange(450) % 150), coin_flips()[1]),
    ],
    ids=["copies", "near copies", "behind a row number", "visits"],
)
def test_coin_flips_cannot_be_learned_by_heart(rows):
    assert 0.4 < nearest_row(*rows).risk[0] < 0.6
    assert nearest_row(sw.Table(*rows, groups="none")).risk[0] < 0.1


def test_rows_that_agree_by_chance_can_be_learned():
    X = np.random.default_rng(0).integers(2, size=(400, 4))
    assert nearest_row(X, X.sum(axis=1) % 2).risk[0] == 0


def test_a_random_walk_is_tested_on_its_future_beside_its_last_value():
    steps = np.random.default_rng(0).normal(size=ROWS)
    X = pd.DataFrame({"at": 1_700_000_000_000 + 60_000 * np.arange(ROWS), "x": linear_rows(ROWS, seed=1)[1]})
    curve = sw.learning_curve(Mean(), X, steps.cumsum(), sizes=[50])
    assert curve.setup.time and curve.setup.automatic == {"time": "at"}
    assert curve.setup.naive_risk == pytest.approx(np.mean(steps[-80:] ** 2))


@pytest.mark.parametrize("kept", [False, True])
def test_a_leak_is_critical_until_it_is_kept(kept, tmp_path, capsys):
    X, y = class_rows(200)
    pd.DataFrame(X).add_prefix("x").assign(Refund=y, y=y).to_csv(path := tmp_path / "rows.csv", index=False)
    quick = ["--no-rivals", "--no-follow-up", "--repeats=2", "--json", *["--keep=refund"] * kept]
    assert main(["analyze", str(path), "--target=y", *quick]) == 0
    found = json.loads(capsys.readouterr().out)["findings"]
    assert [each["columns"] for each in found if each["severity"] == "critical"] == [["Refund"]] * (not kept)


@pytest.mark.parametrize("flag", ["--group", "--time", "--weight", "--target", "--test", "--by", "--positive"])
def test_a_flag_given_twice_is_refused(flag, capsys):
    assert main(["analyze", "rows.csv", flag, "a", flag, "b"]) == 2
    assert f"{flag} takes one value, but was given 'a' and 'b'" in capsys.readouterr().err


def test_unlabelled_rows_are_trained_on_and_never_scored():
    class Counting(SelfTrainingClassifier):
        def fit(self, X, y):
            fits.append((len(y), np.mean(y == -1)))
            return super().fit(X, y)

    (X, y), fits = class_rows(ROWS), []
    partly = np.where(np.arange(ROWS) % 4, -1, y)
    curve = sw.learning_curve(Counting(GaussianNB()), X, partly, sizes=[80, 320], repeats=10, loss="auc")
    assert set(fits) == {(80, 0.75), (320, 0.75)} and curve.risk[-1] < 0.2 and curve.setup.rows == ROWS
    assert sw.learning_curve(GaussianNB(), X, partly, sizes=[320], repeats=2).setup.rarest_class_rows < 60  # a class


@pytest.mark.parametrize("name", ["y", "groups", "weights"])
def test_one_index_in_two_orders_is_refused_with_both_ways_out(name):
    X, y = linear_rows(50)
    given = {"y": y} | {name: pd.Series(np.abs(y))}
    with pytest.raises(ValueError, match=rf"{name}.loc\[X.index\].*{name}.to_numpy"):
        sw.Table(pd.DataFrame(X).sort_values(0), **given)


@pytest.mark.parametrize(("spelling", "critical"), [(["Low.", " HIGH"], False), (["lo", "hi"], True)])
def test_test_labels_are_matched_or_else_named(spelling, critical):
    X, y = class_rows(300)
    table = sw.Table(X[:200], np.array(["low", "high"])[y[:200]], test=(X[200:], np.array(spelling)[y[200:]]))
    curve = sw.learning_curve(GaussianNB(), table, sizes=[200], repeats=2)
    named = [each for each in curve.findings if each.severity == "critical" and "'hi' and 'lo'" in str(each)]
    assert bool(named) == critical == (curve.risk[0] > 0.3)


class Lifetime(BaseEstimator):
    def __init__(self, sign=1):
        self.sign = sign

    def fit(self, X, y):
        self.line_ = sw.LeastSquares().fit(X[y["died"]], np.log(y["days"][y["died"]]))
        return self

    def predict(self, X):
        return self.sign * self.line_.predict(X)


@pytest.mark.parametrize("sign", [1, -1], ids=["times", "hazards"])
def test_a_survival_target_gives_a_curve_of_concordance(sign):
    def concordance(y, answer):
        earlier = (y["days"][:, None] < y["days"]) & y["died"][:, None]
        return np.mean((sign * answer[:, None] < sign * answer)[earlier])

    X, y = linear_rows(300)
    y = np.rec.fromarrays([np.arange(300) % 3 > 0, np.exp(y)], names="died,days")
    table, scorer = sw.Table(X[:200], y[:200], test=(X[200:], y[200:])), make_scorer(concordance)
    curve = sw.learning_curve(Lifetime(sign), table, loss=scorer, sizes=[200], repeats=2)
    assert curve.risk[0] == pytest.approx(1 - scorer(Lifetime(sign).fit(X[:200], y[:200]), X[200:], y[200:]))
    assert curve.loss == "1 − concordance"
    with pytest.raises(ValueError, match="needs a scorer"):
        sw.learning_curve(Lifetime(), X, y)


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
    found = sw.analyze(DummyClassifier(), table, sizes=[70, 140], repeats=4, loss="zero-one", follow_up=False)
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
