import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.models import Mean, class_rows, linear_rows
from support.running import assert_close

import samplewise as sw
from samplewise.learners.boosters import BOOSTERS

FEW = {"sizes": [60, 240], "repeats": 2}


@pytest.mark.parametrize("classify", [True, False])
@pytest.mark.parametrize("library", BOOSTERS)
def test_a_booster_learns_from_categories_and_gaps_under_any_names(library, classify):
    pytest.importorskip(library)
    rng = np.random.default_rng(0)
    site, gap = rng.choice(["north", "south", None], 300), rng.random(300) < 0.5
    X = pd.DataFrame({"site [a]": site, 'dose<"mg">': np.where(gap, np.nan, rng.normal(size=300)), "{}": 1.0})
    y = (site == "north") + 2 * gap
    y = np.array(["a b", "3", "x", "é"])[y] if classify else y + 0.0
    curve = sw.learning_curve(sw.named_model(library, classify=classify), X, y, **FEW)
    assert curve.risk[-1] < 0.02


def test_a_missing_booster_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(ValueError, match="pip install xgboost"):
        sw.named_model("xgboost", classify=True)


class Offset(Mean):
    def fit(self, X, y, offsets, pair):
        assert (offsets == 2 * X[:, 0]).all() and pair == [1, 2]
        return super().fit(X, y)


@pytest.mark.parametrize("kind", [np.array, list, pd.Series])
def test_fit_params_with_a_value_per_row_follow_their_rows(kind):
    X, y = np.arange(300.0)[:, None], np.random.default_rng(0).normal(size=300)
    curve = sw.learning_curve(Offset(), X, y, fit_params={"offsets": kind(2 * X[:, 0]), "pair": [1, 2]}, **FEW)
    assert_close(curve, sw.learning_curve(Mean(), X, y, **FEW))


@pytest.mark.parametrize("name", ["sample_weight", "ridge__sample_weight"])
def test_fit_params_reach_a_pipelines_last_step_and_bypass_the_one_pass_path(name):
    X, y = linear_rows(300)
    spoiled = np.arange(300) % 3 == 0
    model, options = make_pipeline(StandardScaler(), Ridge()), {"sizes": [240], "repeats": 2}
    table = sw.Table(X, y + 100 * spoiled, test=(X, y))
    assert sw.learning_curve(model, table, fit_params={name: 1.0 - spoiled}, **options).risk[0] < 1.5
    assert sw.learning_curve(model, table, **options).risk[0] > 500


def test_rivals_get_no_fit_params_and_the_report_names_them(tmp_path):
    X, y = np.arange(300.0)[:, None], np.random.default_rng(0).normal(size=300)
    given = {"offsets": 2 * X[:, 0], "pair": [1, 2]}
    found = sw.analyze(Offset(), X, y, fit_params=given, rivals={"linear": Ridge()}, repeats=2)
    assert np.isfinite(found.rivals["linear"].risk).all()
    sw.report(found, tmp_path / "report.html")
    assert "fit_params=fit_params" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_checkpoint_notices_other_fit_params(tmp_path):
    def measured(weights):
        return sw.learning_curve(Ridge(), X, y, fit_params={"sample_weight": weights}, checkpoint=tmp_path / "c", **FEW)

    X, y = linear_rows(300)
    measured(np.ones(300))
    with pytest.raises(ValueError, match="differs in its model"):
        measured(np.arange(300.0))


class Stopping(Mean):
    """Has a booster's arguments, and logs the rows of both parts."""

    seen = []  # noqa: RUF012

    def fit(self, X, y, eval_set=None):
        self.seen.append((set(X[:, 0]), set(eval_set[0][0][:, 0])))
        return super().fit(X, y)

    def predict(self, X):
        self.seen[-1] += (set(X[:, 0]),)
        return super().predict(X)


@pytest.mark.parametrize("groups", [None, np.arange(300) // 3])
def test_early_stopping_validates_on_rows_of_the_subset_even_if_others_were_given(groups):
    X, y = np.arange(300.0)[:, None], np.random.default_rng(0).normal(size=300)
    Stopping.seen.clear()
    curve = sw.learning_curve(Stopping(), sw.Table(X, y, groups=groups), fit_params={"eval_set": [(X, y)]}, **FEW)
    assert len(Stopping.seen) >= 3 and any("Early stopping validated on 20%" in note for note in curve.notes)
    for fitted, checked, tested, subset, *_ in Stopping.seen:
        assert fitted | checked == subset and not fitted & checked and not subset & tested
        assert len(checked) == len(subset) // 5
        assert groups is None or {row // 3 for row in fitted}.isdisjoint(row // 3 for row in checked)


@pytest.mark.parametrize("how", ["callback", "parameter", "pipeline", "xgboost"])
def test_early_stopping_keeps_a_booster_from_learning_noise(how):
    X, y = class_rows(300)
    y = np.random.default_rng(0).permutation(y)
    settings = {"n_estimators": 200, "learning_rate": 0.3, "n_jobs": 1}
    if how == "xgboost":
        model = pytest.importorskip("xgboost").XGBClassifier(**settings, early_stopping_rounds=3)
    else:
        model = lightgbm.LGBMClassifier(**settings, verbose=-1, early_stopping_round=3 * (how != "callback"))
    given = {"callbacks": [lightgbm.early_stopping(3, verbose=False)]} if how == "callback" else None
    model = make_pipeline(StandardScaler(), model) if how == "pipeline" else model
    unstopped = lightgbm.LGBMClassifier(**settings, verbose=-1)
    stopped = sw.learning_curve(model, X, y, loss="log", fit_params=given, **FEW)
    assert stopped.risk[-1] < 0.8 < 1.0 < sw.learning_curve(unstopped, X, y, loss="log", **FEW).risk[-1]


def test_a_booster_reads_dates_in_their_order():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=300, tz="UTC")})
    curve = sw.learning_curve(sw.named_model("lightgbm", classify=True), days, days["day"] > "2020-06-01", **FEW)
    assert curve.risk[-1] < 0.1


@pytest.mark.parametrize("where", ["constructor", "fit_params"])
def test_catboost_takes_a_list_of_categories_and_stops_early(where):
    catboost = pytest.importorskip("catboost")
    X = pd.DataFrame(np.random.default_rng(0).choice(["p", "q"], (100, 10))).add_prefix("x")
    y, columns = X["x0"] == "p", {"cat_features": list(X)}
    settings = BOOSTERS["catboost"][1] | {"iterations": 10} | (columns if where == "constructor" else {})
    given = {"eval_set": catboost.Pool(X, y, **columns)} | (columns if where == "fit_params" else {})
    model = catboost.CatBoostClassifier(**settings)
    curve = sw.learning_curve(model, X, y, fit_params=given, sizes=[10, 80], repeats=2)
    assert np.isfinite(curve.risk).all() and curve.risk[-1] == 0


def test_a_sweep_reaches_a_setting_that_catboost_was_not_given():
    pytest.importorskip("catboost")
    model = sw.named_model("catboost", classify=False).set_params(booster__estimator__iterations=10)
    curve = sw.complexity_curve(model, *linear_rows(100), param="depth", values=[1, 4], size=60, repeats=2)
    assert np.isfinite(curve.risk).all() and curve.risk[0] != curve.risk[1]


def test_validation_rows_that_cannot_be_replaced_are_refused():
    X, y = class_rows(300)
    search = GridSearchCV(lightgbm.LGBMClassifier(early_stopping_round=3), {"max_depth": [2]})
    with pytest.raises(ValueError, match="rows for free"):
        sw.learning_curve(search, X, y, fit_params={"eval_set": [(X, y)]}, **FEW)
