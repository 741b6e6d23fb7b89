import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import samplewise as sw


def test_the_sample_mean_has_its_known_bias_and_variance():
    ensemble = sw.fit_ensemble(DummyRegressor(), sw.noisy_sine(), size=10, repeats=401)
    assert ensemble.fits.shape == (401, 200)
    assert (np.diff(ensemble.X[:, 0]) > 0).all()
    assert ensemble.truth == pytest.approx(np.sin(2 * np.pi * ensemble.X[:, 0]))
    assert ensemble.bias == pytest.approx(ensemble.truth**2, abs=0.06)
    assert ensemble.variance == pytest.approx((0.5 + 0.09) / 10, rel=0.2)
    assert ensemble.bias + ensemble.variance == pytest.approx(((ensemble.fits - ensemble.truth) ** 2).mean(0))


def test_pointwise_terms_average_to_the_closed_form():
    source = sw.gaussian_linear(20)
    ensemble = sw.fit_ensemble(sw.LeastSquares(fit_intercept=False), source, size=8, repeats=200)
    theory = sw.minimum_norm_curve(source, sizes=[8])
    assert ensemble.bias.mean() == pytest.approx(theory.bias[0] * np.mean(ensemble.truth**2), rel=0.1)
    assert ensemble.variance.mean() == pytest.approx(theory.variance[0], rel=0.1)


def test_a_classifier_is_compared_with_the_true_probability():
    ensemble = sw.fit_ensemble(GaussianNB(), sw.two_gaussians(1), size=300, repeats=20, at=[-1, 0, 1])
    assert ensemble.truth == pytest.approx(1 / (1 + np.exp([2, 0, -2])))
    assert ensemble.mean == pytest.approx(ensemble.truth, abs=0.03)


def test_a_discrete_distribution_gives_its_conditional_means():
    source = sw.Discrete([2, 1, 1], ["b", "a", "b"], [0.2, 0.6, 0.2])
    ensemble = sw.fit_ensemble(DummyClassifier(), source, size=50)
    assert ensemble.X.tolist() == [[1], [2]]
    assert ensemble.truth == pytest.approx([0.25, 1])
    assert ensemble.mean == pytest.approx(0.4, abs=0.03)


def test_named_columns_reach_the_model_and_truth_may_be_unknown():
    def draw(n, rng):
        return pd.DataFrame({"dose": (x := rng.random(n))}), 2 * x

    model = make_pipeline(make_column_transformer(("passthrough", ["dose"])), sw.LeastSquares())
    ensemble = sw.fit_ensemble(model, sw.Simulator(draw), size=5, repeats=2)
    assert ensemble.mean == pytest.approx(2 * ensemble.X[:, 0])
    assert ensemble.truth is None and ensemble.bias is None
    assert "variance" in repr(ensemble)
    assert np.shape(json.loads(json.dumps(ensemble.to_dict()))["X"]) == (200, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": sw.Table(np.eye(12), range(12))}, "Simulator or a Discrete"),
        ({"estimator": KNeighborsRegressor(9)}, "A fit on 5 rows failed"),
        ({"at": []}, "at must list"),
        ({"source": sw.Simulator(sw.noisy_sine().generate, truth=lambda X: 0)}, r"shape \(200,\)"),
        ({"source": sw.Simulator(lambda n, rng: (np.zeros((n, 1)), np.zeros(3)))}, r"y has shape \(3,\)"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        sw.fit_ensemble(**{"estimator": DummyRegressor(), "source": sw.noisy_sine(), "size": 5} | changes)
