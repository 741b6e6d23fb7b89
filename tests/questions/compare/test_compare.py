import json

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import ExtraTreeRegressor
from support.models import Mean, Spy, class_rows, linear_rows, numbered, watched

import samplewise as sw
from samplewise.measure import defaults


def test_a_crossing_that_is_known_in_closed_form_is_found():
    """Least squares has risk 1 + 10/(n − 11) and the mean 1.5(1 + 1/n), which cross at n = 29.1."""

    def draw(n, rng):
        X = rng.normal(size=(n, 10))
        return X, X.sum(axis=1) * np.sqrt(0.05) + rng.normal(size=n)

    models = {"line": sw.LeastSquares(fit_intercept=False), "mean": Mean()}
    found = sw.compare(models, sw.Simulator(draw), sizes=[16, 20, 25, 32, 40, 60, 100], repeats=200)
    (crossing,) = found.crossings
    assert crossing.names == ("mean", "line") and crossing.low <= 29.1 <= crossing.high
    assert crossing.size == pytest.approx(29.1, abs=2)
    assert (found.leaders[0], found.leaders[-1], found.outlook.leader, found.outlook.size) == (
        "mean",
        "line",
        "line",
        400,
    )
    truth = 1 + 10 / (found.sizes - 11) - 1.5 * (1 + 1 / found.sizes)
    (gap,) = found.differences
    assert ((gap.low <= truth) & (truth <= gap.high)).sum() >= 6


def test_naive_bayes_leads_first_and_logistic_regression_later():
    def draw(n, rng):
        y = rng.integers(2, size=n)
        X = rng.normal(size=(n, 10)) * (1 + 0.6 * y[:, None]) + 0.4 * y[:, None]
        X[:, 1] = X[:, 0] + 0.08 * (rng.normal(size=n) + 4 * y)
        return X, y

    models = {"bayes": GaussianNB(), "logistic": LogisticRegression()}
    X, y = draw(4000, np.random.default_rng(0))
    found = sw.compare(models, X, y, sizes=[40, 80, 160, 640, 3200])
    assert [crossing.names for crossing in found.crossings] == [("bayes", "logistic")]


def test_copies_of_one_model_tie_and_never_cross():
    for seed in range(10):
        models = {name: ExtraTreeRegressor(random_state=state) for name, state in (("a", None), ("b", None), ("c", 1))}
        found = sw.compare(models, *linear_rows(200, seed=seed), sizes=[10, 20, 40, 80, 160], repeats=10)
        assert found.crossings == [] and found.leaders == [None] * 5 and not found.differences[0].mean.any()


def test_all_models_see_the_same_rows_even_without_a_seed():
    sw.compare({"a": watched(), "b": Spy()}, numbered(50), np.zeros(50), sizes=[5], repeats=2, random_state=None)
    np.testing.assert_array_equal(*np.split(np.array([train for train, _ in Spy.splits()]), 2))


def test_a_wild_model_loses_at_its_peak():
    found = sw.compare(
        {"plain": sw.LeastSquares(), "ridge": Ridge(10)}, *linear_rows(300, 20, noise=3), sizes=[21, 200]
    )
    assert found.leaders[0] == "ridge"


def test_a_failing_model_does_not_lose_the_others():
    models = {
        "no probabilities": LinearSVC(),
        "too many": KNeighborsClassifier(999),
        "bayes": GaussianNB(),
        "knn": KNeighborsClassifier(),
    }
    found = sw.compare(models, *class_rows(100), loss="brier", repeats=4)
    assert list(found.curves) == ["bayes", "knn"] and list(found.failures) == ["no probabilities", "too many"]
    assert "n_neighbors" in found.notes[1] and found.sizes[0] == 5
    json.dumps(found.to_dict(), allow_nan=False)


def test_several_losses_and_checkpoints(tmp_path):
    models, options = (
        {"a": watched(), "knn": KNeighborsRegressor()},
        {"sizes": [10, 40], "repeats": 4, "checkpoint": tmp_path / "run"},
    )
    for _ in range(2):
        found = sw.compare(models, *linear_rows(100), loss=["squared", "absolute"], **options)
    assert len(Spy.fits) == 8 and found.other_losses["absolute"].curves["knn"].loss == "absolute"
    with pytest.raises(ValueError, match="differs in its data"):
        sw.compare(models, *linear_rows(101), loss=["squared", "absolute"], **options)


def test_a_budget_gives_all_models_one_plan():
    found = sw.compare({"slow": Mean(seconds=0.02), "quick": Ridge()}, *linear_rows(100), budget=1)
    slow, quick = found.curves.values()
    assert slow.sizes.tolist() == quick.sizes.tolist() and slow.setup["repeats"] == quick.setup["repeats"] < 40
    assert "budget" in found.notes[0]


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"one": Ridge()}, "needs 2 to"),
        ({"a": Ridge(), "b": GaussianNB()}, "different default losses"),
        ({"a": KNeighborsClassifier(999), "b": "tree"}, "Every model failed"),
    ],
)
def test_a_bad_comparison_is_named(models, message):
    with pytest.raises(ValueError, match=message):
        sw.compare(models, *class_rows(100))


def test_all_models_stop_where_a_kernel_model_does(monkeypatch):
    monkeypatch.setattr(defaults, "KERNEL_ROWS", 150)
    found = sw.compare(
        {"line": LogisticRegression(), "svm": SVC()}, *make_moons(400, noise=0.1, random_state=0), repeats=4
    )
    assert (found.sizes[-1], found.leaders[-1]) == (150, "svm") and "kernel" in found.notes[0]


def test_sizes_may_be_a_generator_and_one_repeat_gives_no_interval():
    found = sw.compare({"a": Ridge(), "b": Mean()}, *linear_rows(100), sizes=(n for n in (10, 40)), repeats=1)
    assert found.failures == {} and found.leaders == [None, None] and np.isnan(found.differences[0].low).all()


def test_a_slow_model_sets_the_default_repeats_of_all():
    found = sw.compare({"forest": RandomForestRegressor(2), "ridge": Ridge()}, *linear_rows(100), sizes=[20])
    assert [curve.setup["repeats"] for curve in found.curves.values()] == [10, 10]
