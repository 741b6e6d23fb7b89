"""A row of weight k counts as k copies, in every step that can take weights."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import samplewise as sw
from samplewise.learners.fitting import fresh
from samplewise.learners.routing import fit_rows

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 2)) * np.where(np.arange(80) < 20, 10, 1)[:, None]
y, WEIGHTS = X @ [1, -2] + RNG.normal(size=80), np.where(np.arange(80) < 20, 1, 6)
SCALED = make_pipeline(StandardScaler(), Ridge(300))


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        SCALED,
        make_pipeline(make_pipeline(StandardScaler()), make_pipeline(Ridge(300))),
        make_pipeline(make_column_transformer((StandardScaler(), [0]), remainder=StandardScaler()), Ridge(300)),
        GridSearchCV(SCALED, {}, cv=2),
        sw.named_model("linear", classify=False).set_params(ridge__alpha=300),
    ],
)
def test_a_curve_with_weights_is_that_of_copied_rows(model, fast):
    table = sw.Table(X, y, weights=WEIGHTS, test=(X, y))
    copied = fresh(model).fit(X.repeat(WEIGHTS, axis=0), y.repeat(WEIGHTS))
    curve = sw.learning_curve(model, table, sizes=[1.0], repeats=1, fast=fast)
    assert curve.risk[0] == pytest.approx(np.mean((copied.predict(X) - y) ** 2))


@pytest.mark.parametrize("more", [{}, {"kind": [f"k{i % 30}" for i in range(80)]}])
def test_the_encoder_scales_by_the_weights(more):
    frame, model = pd.DataFrame(X).add_prefix("x").assign(**more), sw.named_model("linear", classify=False)
    fit_rows(weighted := fresh(model.set_params(ridge__alpha=300)), frame, y, WEIGHTS)
    copied = fresh(model).fit(frame.loc[frame.index.repeat(WEIGHTS)], y.repeat(WEIGHTS))
    np.testing.assert_allclose(weighted.predict(frame), copied.predict(frame), atol=1e-4)


def test_the_encoder_scales_by_the_weights_beside_prose():
    frame = pd.DataFrame({"x": X[:, 0], "said": [f"the word{i % 5} was here {i}" for i in range(80)]})
    fit_rows(model := sw.named_model("linear", classify=False, free_text=["said"], sparse=False), frame, y, WEIGHTS)
    assert np.average(model[0].transform(frame)[:, -1] ** 2, weights=WEIGHTS) == pytest.approx(1)


def test_a_last_step_without_routing_still_gets_its_weights():
    catboost = pytest.importorskip("catboost").CatBoostRegressor(iterations=5, verbose=0, allow_writing_files=False)
    model = make_pipeline(make_column_transformer((StandardScaler(), [0, 1])), catboost)
    fit_rows(weighted := fresh(model), X, y, WEIGHTS)
    expected = fresh(model).fit(X, y, catboostregressor__sample_weight=WEIGHTS)
    np.testing.assert_allclose(weighted.predict(X), expected.predict(X))


def test_an_old_checkpoint_is_finished_as_it_was_begun(tmp_path):
    model, path = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)), tmp_path / "run"
    table, options = (
        sw.Table(X, y > 0, weights=WEIGHTS, test=(X, y > 0)),
        {"sizes": [1.0], "repeats": 2, "loss": "brier"},
    )
    sw.learning_curve(model, table, checkpoint=path, **options)
    path.write_text(json.dumps(json.loads(path.read_text().splitlines()[0]) | {"format": 3}) + "\n")
    released = fresh(model).fit(X, y > 0, logisticregression__sample_weight=WEIGHTS).predict_proba(X)[:, 1]
    for _ in range(2):  # the first rewrites the header
        found = sw.learning_curve(model, table, checkpoint=path, **options | {"repeats": 2 + 2 * _})
        assert found.risk[0] == pytest.approx(np.mean((released - (y > 0)) ** 2), rel=1e-3)
