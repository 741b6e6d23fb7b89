import json

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import samplewise as sw

DIABETES = load_diabetes(return_X_y=True)
RISING = sw.Discrete([1, "1/10"], [1, 1], ["1/1000", "999/1000"])


@pytest.mark.parametrize("data", [DIABETES, (sw.gaussian_linear(5),)])
def test_each_point_is_the_learning_curve_of_that_value_on_the_same_draws(data):
    model = make_pipeline(StandardScaler(), Ridge())
    options = {"repeats": 6, "random_state": 3}
    curve = sw.complexity_curve(model, *data, param="ridge__alpha", values=[100.0, 0.1], size=40, **options)
    assert model.get_params()["ridge__alpha"] == 1.0
    assert (curve.values.tolist(), curve.sizes.tolist()) == ([100.0, 0.1], [40, 40])
    for i, alpha in enumerate(curve.values):
        alone = sw.learning_curve(model.set_params(ridge__alpha=alpha), *data, sizes=[40], **options)
        for column in ("risk", "low", "high", "train_risk", "variance", "bias_plus_noise"):
            assert getattr(curve, column)[i] == pytest.approx(getattr(alone, column)[0]), column


def test_few_neighbours_are_the_complex_end():
    curve = sw.complexity_curve(
        KNeighborsRegressor(), sw.noisy_sine(), param="n_neighbors", values=[1, 2, 9, 60], repeats=10
    )
    assert curve.sweep.regimes == ("interpolating", "overfit", "good", "underfit")
    assert (curve.best_value, curve.interpolation_threshold) == (9, 1)
    assert curve.variance[0] > 3 * curve.variance[2] and curve.bias[3] > 10 * curve.bias[2]


def test_the_best_penalty_is_the_one_that_theory_names():
    values = [5 / 64, 5 / 8, 5.0, 40.0, 320.0]  # dσ²/‖β‖² = 5
    model = sw.LeastSquares(fit_intercept=False)
    curve = sw.complexity_curve(model, sw.gaussian_linear(20), param="alpha", values=values, size=25)
    assert curve.sweep.regimes == ("overfit", "overfit", "good", "underfit", "underfit")


def test_the_simplest_value_is_within_noise_and_the_default_size_has_a_split():
    curve = sw.complexity_curve(
        DecisionTreeClassifier(), *load_iris(return_X_y=True), param="max_depth", values=[None, 1, 2, 3, 12]
    )
    assert curve.simplest_value in (2, 3)
    assert curve.sweep.regimes[1] == "underfit"
    assert curve.interpolation_threshold == 12
    assert curve.sizes[0] == 60 and np.isfinite(curve.variance).all()
    assert "60 of the 120 rows" in curve.notes[0]


def test_the_default_size_is_the_whole_pool_where_half_would_pick_a_worse_value():
    X = np.random.default_rng(0).normal(size=(100, 40))
    y = X.sum(axis=1) + np.random.default_rng(1).normal(size=100)
    options = {"param": "alpha", "values": [0, 30]}
    assert sw.complexity_curve(sw.LeastSquares(), X, y, size=40, **options).best_value == 30
    curve = sw.complexity_curve(sw.LeastSquares(), X, y, **options)
    assert (curve.sizes[0], curve.best_value) == (80, 0)


def test_a_wild_fit_is_never_within_noise_and_the_peak_is_at_the_number_of_rows():
    model = make_pipeline(RBFSampler(gamma=10), sw.LeastSquares(fit_intercept=False))
    values = [8, 20, 28, 29, 30, 31, 32, 60, 300]
    curve = sw.complexity_curve(model, *DIABETES, param="n_components", values=values, size=30, repeats=16)
    assert values[np.argmax(curve.median)] == curve.interpolation_threshold == 30
    assert curve.sweep.regimes[2:7] == ("overfit", "overfit", *["interpolating"] * 3)


def test_values_may_be_tuples_strings_and_whole_steps(tmp_path):
    model = make_pipeline(PolynomialFeatures(), sw.LeastSquares())
    options = {"size": 50, "repeats": 6}
    curve = sw.complexity_curve(model, sw.noisy_sine(), param="degree", values=[(1, 3), (1, 1)], **options)
    assert curve.best_value == (1, 3)
    curve.save(tmp_path / "sweep.json")
    assert sw.load(tmp_path / "sweep.json").best_value == (1, 3)
    steps = ["passthrough", PolynomialFeatures(3)]
    swapped = sw.complexity_curve(model, sw.noisy_sine(), param="polynomialfeatures", values=steps, **options)
    assert swapped.risk == pytest.approx(curve.risk[::-1])
    assert json.dumps(swapped.to_dict(), allow_nan=False) and "passthrough" in repr(swapped)


@pytest.mark.parametrize("source", [sw.two_gaussians(), sw.Discrete([0, 1], [0, 1], [0.5, 0.5])])
def test_a_value_that_fails_is_nan_with_a_note(source):
    curve = sw.complexity_curve(KNeighborsClassifier(), source, param="n_neighbors", values=[50, 3], size=8, repeats=4)
    assert np.isnan(curve.risk).tolist() == np.isnan(curve.variance).tolist() == [True, False]
    assert curve.sweep.regimes == ("failed", "good")
    assert any(note.startswith("With n_neighbors = 50:") for note in curve.notes)
    with pytest.raises(ValueError, match="n_neighbors"):
        sw.complexity_curve(KNeighborsClassifier(), source, param="n_neighbors", values=[50, 60], size=8)


def test_a_discrete_distribution_is_exact():
    model, values = sw.LeastSquares(fit_intercept=False), [0, 0.05, 0.5]
    curve = sw.complexity_curve(model, RISING, param="alpha", values=values, size=40)
    alone = [sw.exact_curve(model.set_params(alpha=alpha), RISING, sizes=[40]).risk[0] for alpha in values]
    assert curve.method == "exact"
    assert curve.risk.tolist() == alone
    assert curve.sweep.regimes == ("overfit", "good", "underfit")


def test_a_classifier_on_a_discrete_distribution_gets_zero_one_loss_and_a_default_size():
    source = sw.Discrete([0, 1], ["a", "b"], [0.7, 0.3])
    curve = sw.complexity_curve(DummyClassifier(), source, param="strategy", values=["prior"])
    assert (curve.loss, curve.sizes[0]) == ("zero-one", 20)


def test_rolling_origins_use_the_whole_pool():
    table = sw.Table(*DIABETES, time=np.arange(442))
    curve = sw.complexity_curve(Ridge(), table, param="alpha", values=[0.1, 100], repeats=5)
    assert (curve.sizes[0], curve.variance, curve.best_value) == (table.pool, None, 0.1)


def test_one_repeat_still_gives_a_verdict():
    curve = sw.complexity_curve(Ridge(), sw.gaussian_linear(), param="alpha", values=[1, 1e4], repeats=1)
    assert curve.sweep.regimes == ("good", "underfit")


def test_the_map_shows_deeper_trees_winning_with_more_rows():
    options = {"param": "max_depth", "values": [1, 3, 5], "repeats": 10}
    grid = sw.complexity_map(DecisionTreeRegressor(), sw.noisy_sine(), sizes=[1000, 40], **options)
    assert grid.risk.shape == (3, 2) and grid.sizes.tolist() == [40, 1000]
    assert grid.best_values == [3, 5]
    column = sw.complexity_curve(DecisionTreeRegressor(), sw.noisy_sine(), size=1000, **options)
    assert grid.risk[:, 1] == pytest.approx(column.risk)
    assert json.loads(json.dumps(grid.to_dict()))["risk"] == grid.risk.tolist()
    assert "best max_depth" in repr(grid)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"param": "alhpa"}, "no parameter 'alhpa'. Did you mean 'ridge__alpha'"),
        ({"param": "depth_of_tree"}, "'depth_of_tree'. Its parameters are .*'ridge__alpha'"),
        ({"param": "copy"}, "Several steps"),
        ({"param": ["alpha"]}, "name of one parameter"),
        ({"estimator": DummyRegressor}, "not its class"),
        ({"values": "1,2"}, "values must be a list"),
        ({"values": []}, "from 1 to"),
        ({"values": range(10**12)}, "from 1 to"),
        ({"size": [10, 20]}, "complexity_map"),
        ({"size": 400}, "largest allowed size is 354"),
    ],
)
def test_mistakes_are_named(changes, message):
    model = make_pipeline(StandardScaler(), StandardScaler(), Ridge())
    with pytest.raises(ValueError, match=message):
        sw.complexity_curve(
            **{"estimator": model, "data": sw.Table(*DIABETES), "param": "alpha", "values": [1]} | changes
        )
