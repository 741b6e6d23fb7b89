"""What each model family says of itself."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import HuberRegressor, LogisticRegression, QuantileRegressor, Ridge, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import plants

import samplewise as sw
from samplewise.core.losses import make_task
from samplewise.learners.families import FAMILIES, Family, family_of
from samplewise.learners.families.objectives import own_loss


def objective(model):
    return own_loss(family_of(model), make_task(model, np.arange(3), [None]))


@pytest.mark.parametrize("classify", [False, True])
def test_the_named_models_have_their_families(classify):
    names = {name: name for name in ("linear", "forest", "boosting", "tree", "kernel")}
    for name, family in (names | {"knn": "neighbours", "svm": "kernel", "least-squares": "linear"}).items():
        assert family_of(sw.named_model(name, classify=classify, impute=True)).name == family


def test_a_wrapper_has_the_name_and_the_costs_of_what_it_holds():
    search, guarded = family_of(GridSearchCV(SVC(), {})), family_of(sw.Monotone(Ridge()))
    assert (search.name, search.slow, search.quadratic, search.linear) == ("kernel", True, True, False)
    assert (guarded.name, guarded.slow, guarded.shuffles, guarded.linear) == ("linear", False, True, True)


def test_a_new_family_is_one_entry(monkeypatch):
    estimator, source, _ = plants.tiring(0)
    before = sw.learning_curve(estimator, source, sizes=[10]).setup
    monkeypatch.setattr(
        "samplewise.learners.families.FAMILIES", [*FAMILIES, Family("tiring", (plants.Tiring,), slow=True)]
    )
    after = sw.learning_curve(estimator, source, sizes=[10]).setup
    assert (before["family"], after["family"]) == ("other", "tiring")
    assert after["repeats"] < before["repeats"]


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Ridge(), "squared"),
        (HuberRegressor(), "absolute"),
        (DummyRegressor(), "squared"),
        (DummyRegressor(strategy="median"), "absolute"),
        (DummyRegressor(strategy="quantile", quantile=0.9), "quantile 0.9"),
        (DecisionTreeRegressor(criterion="absolute_error"), "absolute"),
        (QuantileRegressor(), "absolute"),
        (HistGradientBoostingRegressor(quantile=0.9), "squared"),
        (LogisticRegression(), "log"),
        (SGDClassifier(), "hinge"),
        (LinearSVC(), "squared hinge"),
        (DecisionTreeClassifier(), None),
    ],
)
def test_the_loss_that_a_model_minimises(model, name):
    loss = objective(model)
    assert getattr(loss, "name", loss) == name


def test_the_multiclass_squared_hinge_averages_the_squares():
    scores = np.array([[[0.5, 1.0, -3.0], [-0.5, 0.0, 2.0]]])
    expected = [(0.5**2 + 2**2 + 0) / 3, (0.5**2 + 1**2 + 0) / 3]
    assert objective(LinearSVC()).per_row(np.array([0, 2]), scores)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        (Ridge(), {"alpha": 20}),
        (Ridge(alpha=50), {}),
        (LogisticRegression(), {"C": 0.05}),
        (QuadraticDiscriminantAnalysis(), {"reg_param": 0.5}),
        (GradientBoostingRegressor(), {}),
    ],
)
def test_a_stronger_penalty(model, setting):
    assert family_of(model).stronger_penalty(20, 1) == setting


def test_only_a_plain_average_is_trusted_to_stay_among_the_targets():
    class Shifted(KNeighborsRegressor):
        pass

    models = (KNeighborsRegressor(), Shifted(), KNeighborsRegressor(weights=np.negative), Ridge())
    assert [family_of(model).stays_among_targets for model in models] == [True, False, False, False]
