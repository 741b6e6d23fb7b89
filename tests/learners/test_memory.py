"""A model that was trained beforehand is named, and no other."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from support.models import linear_rows

import samplewise as sw

X, y = linear_rows(120, 3)
NEAREST, FOREST = KNeighborsRegressor(1).fit(X, y), RandomForestRegressor(3).fit(X, y)
CONTINUED = SGDRegressor(random_state=0).fit(X, y)
FEW = {"sizes": [20, 60], "repeats": 2}


def function(fit_predict):
    return sw.FunctionModel(fit_predict, classify=False)


def trained(curve):
    return [each.severity for each in curve.findings if each.kind == "trained"]


@pytest.mark.parametrize(
    "model",
    [
        FrozenEstimator(NEAREST),
        make_pipeline(FrozenEstimator(SelectKBest(f_regression, k=1).fit(X, y)), Ridge()),
        make_pipeline(FunctionTransformer(lambda rows: NEAREST.predict(rows)[:, None]), Ridge()),
        function(lambda X, y, new: NEAREST.predict(new)),
        function(lambda X, y, new: CONTINUED.partial_fit(X, y).predict(new)),
    ],
)
def test_a_model_that_saw_the_targets_gets_a_warning_and_no_upper_bound(model):
    with pytest.warns(UserWarning, match="trained already"):
        curve = sw.learning_curve(model, X, y, **FEW)
    assert trained(curve) == ["critical"] and np.isnan(curve.high).all()


def test_so_does_a_booster_that_goes_on_from_a_trained_one():
    model = pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=3, verbose=-1)
    with pytest.warns(UserWarning, match="trained already"):
        sw.learning_curve(model, X, y, fit_params={"init_model": clone(model).fit(X, y)}, **FEW)


@pytest.mark.parametrize(
    "model",
    [
        NEAREST,
        RandomForestRegressor(3, warm_start=True).fit(X, y),
        make_pipeline(FrozenEstimator(StandardScaler().fit(X)), FrozenEstimator(PCA().fit(X)), Ridge()),
        make_pipeline(FrozenEstimator(KMeans(2, n_init=1).fit(X)), Ridge()),
        function(lambda X, y, new: FOREST.fit(X, y).predict(new)),
        function(lambda X, y, new: clone(NEAREST).fit(X, y).predict(new)),
        function(lambda X, y, new: new.sum(axis=1)),
    ],
)
def test_a_model_that_starts_afresh_or_saw_no_target_is_not_named(model):
    assert trained(sw.learning_curve(model, X, y, **FEW)) == []


def test_only_test_rows_of_one_s_own_give_a_firm_answer():
    model, options = FrozenEstimator(NEAREST), {"rivals": False, "follow_up": False, "repeats": 4}
    assert sw.analyze(model, X, y, **options).advice.action == "unsure"
    curve = sw.learning_curve(model, sw.Table(X, y, test=linear_rows(50, 3, seed=1)), **FEW)
    assert trained(curve) == ["warning"] and np.isfinite(curve.high).all()
