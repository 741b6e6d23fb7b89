"""Other libraries' and programs' own conventions."""

import os
import shutil

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from support.models import linear_rows

import samplewise as sw
from samplewise.learners.routing import fit_rows
from samplewise.learners.stopping import stops_early

X, y = linear_rows(400, 3)


def lightgbm(**settings):
    return pytest.importorskip("lightgbm").LGBMClassifier(n_estimators=60, verbose=-1, n_jobs=1, **settings)


def catboost(**settings):
    return pytest.importorskip("catboost").CatBoostRegressor(iterations=8, allow_writing_files=False, **settings)


@pytest.mark.parametrize("labels", [(3, 7), ("late", "on time")])
def test_lightgbm_validates_on_the_right_classes(labels):
    coded, named = lightgbm(early_stopping_round=5), lightgbm(early_stopping_round=5)
    fit_rows(coded, X, (y > 0).astype(int))
    fit_rows(named, X, np.array(labels)[(y > 0).astype(int)])
    assert named.best_iteration_ == coded.best_iteration_ > 5


def test_a_patience_below_one_is_none():
    assert [stops_early(lightgbm(early_stopping_round=rounds), {}) for rounds in (-5, 0, 1)] == [False, False, True]


def test_a_resampler_never_sees_the_validation_rows():
    sampler = pytest.importorskip("imblearn.over_sampling").RandomOverSampler(random_state=0)
    model = pytest.importorskip("imblearn.pipeline").make_pipeline(
        StandardScaler(), sampler, lightgbm(early_stopping_round=5)
    )
    rare = (y > np.quantile(y, 0.85)).astype(int)
    fit_rows(fitted := clone(model), X, rare)
    assert fitted[1].sample_indices_.max() < 320
    chances = fitted.predict_proba(X[320:])[np.arange(80), rare[320:]]
    assert fitted[-1].best_score_["valid_0"]["binary_logloss"] == pytest.approx(-np.log(chances).mean())


@pytest.mark.parametrize(
    ("settings", "given"),
    [
        ({"use_best_model": True}, {}),
        ({"od_wait": 2}, {"silent": True}),
        ({"od_wait": 2}, {"baseline": y / 2}),
    ],
)
def test_catboost_gets_validation_rows(settings, given):
    fit_rows(model := catboost(**settings), X, y, fit_params=given)
    errors = y[320:] - model.predict(X[320:]) - given.get("baseline", 0 * y)[320:]
    assert model.best_score_["validation"]["RMSE"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)


def test_a_solver_that_stalls_on_rare_events_is_refitted():
    features, signal = linear_rows(5000, 2)
    unscaled = np.column_stack([features, 4e9 + 1e6 * np.arange(5000) % 7e7])
    rare = signal > np.quantile(signal, 0.99)
    assert sw.learning_curve(LogisticRegression(), unscaled, rare, sizes=[3000], repeats=2).method == "refit"
    assert sw.learning_curve(LogisticRegression(), features, rare, sizes=[3000], repeats=2).method == "logistic"


def test_a_backslash_is_part_of_a_path_on_windows(monkeypatch):
    model = sw.CommandModel(r'"D:\my tools\fit.exe" .\a#1.cfg {train} {new} {out}')
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        words = model._words()
    assert words[:2] == [r"D:\my tools\fit.exe", r".\a#1.cfg"]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_keeps_the_gaps_of_a_lone_column_and_may_spell_out_t_and_f():
    code = "f <- commandArgs(TRUE); write.csv(is.na(read.csv(f[2])[[1]]), f[3])"
    gaps = np.where(y > 0, np.nan, 1.0)[:12, None]
    model = sw.CommandModel(["Rscript", "-e", code, "{train}", "{new}", "{out}"])
    labels = np.where(y[:12] > 0, "T", "F")
    assert model.fit(gaps, labels).predict(gaps).tolist() == labels.tolist()


def test_workers_start_with_the_user_s_initializer():
    def marked(X, y, new):
        return np.full(len(new), float(os.environ.get("SAMPLEWISE_MARK", 0)))

    with joblib.parallel_config(
        "loky", initializer=lambda mark: os.environ.update(SAMPLEWISE_MARK=mark), initargs=["5"]
    ):
        model = sw.FunctionModel(marked, classify=False)
        assert sw.learning_curve(model, X, 0 * y + 5, sizes=[9], repeats=4, n_jobs=2).risk[0] == 0
