import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from support.path_cases import make_job, table

from samplewise.paths.refit import refit_block

SIZES = np.array([30, 60, 150])


class CountsRows(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        assert isinstance(X, pd.DataFrame)

    def predict(self, X):
        return np.full(len(X), len(X))


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(max_depth=3, random_state=0),
        Lasso(0.01, warm_start=True, max_iter=3, tol=1),
        make_pipeline(StandardScaler(copy=False), Ridge(copy_X=False)),
        HistGradientBoostingRegressor(max_iter=2, categorical_features=("level 0",)),
    ],
)
def test_shortcuts_give_what_a_fresh_clone_predicts(model):
    X, y, _ = table("one-hot frame")
    block = refit_block(model, make_job(model, X, y), SIZES)
    for i, size in enumerate(SIZES):
        fresh = clone(model).fit(X[:size].copy(), y[:size])
        np.testing.assert_allclose(block.test["prediction"][i], fresh.predict(X[150:].copy()))
        np.testing.assert_allclose(block.train["prediction"][i, :size], fresh.predict(X[:size].copy()))


def test_an_unknown_estimator_gets_frames_and_separate_calls():
    block = refit_block(CountsRows(), make_job(CountsRows(), *table("one-hot frame")), SIZES)
    assert block.test["prediction"][:, 0].tolist() == [40, 40, 40]
    assert block.train["prediction"][:, 0].tolist() == SIZES.tolist()


def test_an_invalid_parameter_fails_at_every_size():
    model = DecisionTreeRegressor(max_depth=-1)
    errors = refit_block(model, make_job(model, *table("plain")), SIZES).errors
    assert len(errors) == 3 and all("max_depth" in message for message in errors.values())
