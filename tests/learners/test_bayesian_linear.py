import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.linear_model import BayesianRidge, RidgeCV

import samplewise as sw


def sine(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((n, 1))
    return x, np.sin(2 * np.pi * x[:, 0]) + rng.normal(0, 0.3, n)


bases = st.sampled_from([{"degree": 0}, {"degree": 3}, {"degree": 9}, {"bumps": 24, "width": 0.1}])
precisions = st.floats(0.01, 100)


@given(bases, precisions, precisions, st.integers(1, 40))
def test_textbook_model_matches_the_formulas(basis, a, b, n):
    x, y = sine(n)
    model = sw.BayesianLinear(**basis, prior_precision=a, noise_precision=b, standardize=False).fit(x, y)
    phi, new = model.design(x), model.design([[0.3], [1.5]])
    covariance = np.linalg.inv(a * np.eye(phi.shape[1]) + b * phi.T @ phi)
    mean, std = model.predict([[0.3], [1.5]], return_std=True)
    assert model.covariance_ == pytest.approx(covariance, abs=1e-7)
    assert mean == pytest.approx(new @ (b * covariance @ phi.T @ y), abs=1e-6)
    assert std**2 == pytest.approx(1 / b + np.diag(new @ covariance @ new.T))
    marginal = stats.multivariate_normal(cov=np.eye(n) / b + phi @ phi.T / a)
    assert model.log_evidence_ == pytest.approx(marginal.logpdf(y))


@given(bases, precisions, precisions, st.integers(2, 40))
def test_a_free_constant_has_a_flat_prior(basis, a, b, n):
    x, y = sine(n)
    model = sw.BayesianLinear(**basis, prior_precision=a, noise_precision=b).fit(x, y + 5)
    phi = model.design(x)
    covariance = np.linalg.inv(np.diag([0] + [a] * (phi.shape[1] - 1)) + b * phi.T @ phi)
    assert model.covariance_ == pytest.approx(covariance, abs=1e-6)
    assert model.coef_ == pytest.approx(b * covariance @ phi.T @ (y + 5), abs=1e-6)
    contrasts = linalg.helmert(n)
    spread = contrasts @ (np.eye(n) / b + phi @ phi.T / a) @ contrasts.T
    assert model.log_evidence_ == pytest.approx(stats.multivariate_normal(cov=spread).logpdf(contrasts @ y))


@pytest.mark.parametrize("fixed", [{}, {"prior_precision": 0.2}, {"noise_precision": 5.0}])
def test_no_other_precisions_have_more_evidence(fixed):
    x, y = sine(30)
    model = sw.BayesianLinear(degree=5, **fixed).fit(x, y)
    chosen = {"prior_precision": model.prior_precision_, "noise_precision": model.noise_precision_}
    assert chosen | fixed == pytest.approx(chosen)
    for name in chosen.keys() - fixed.keys():
        for factor in (1e-3, 0.95, 1.05, 1e3):
            other = sw.BayesianLinear(degree=5, **chosen | {name: chosen[name] * factor}).fit(x, y)
            assert other.log_evidence_ < model.log_evidence_


def peer(model, x, y):
    flat = dict.fromkeys(("alpha_1", "alpha_2", "lambda_1", "lambda_2"), 0)
    return BayesianRidge(**flat, fit_intercept=False, compute_score=True, tol=1e-10).fit(model.design(x), y)


def test_agrees_with_bayesian_ridge_where_the_evidence_has_one_maximum():
    x, y = sine(60)
    model = sw.BayesianLinear(bumps=8, width=0.15, standardize=False).fit(x, y)
    theirs = peer(model, x, y)
    assert model.coef_ == pytest.approx(theirs.coef_, rel=1e-4)
    assert (model.prior_precision_, model.noise_precision_) == pytest.approx((theirs.lambda_, theirs.alpha_), rel=1e-4)
    assert model.log_evidence_ == pytest.approx(theirs.scores_[-1])


def test_finds_the_higher_of_two_maxima():
    x, y = sine(25)
    model = sw.BayesianLinear(degree=3, standardize=False).fit(x, y)
    stuck = peer(model, x, y)
    assert stuck.n_iter_ < stuck.max_iter
    assert model.log_evidence_ > stuck.scores_[-1] + 1


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_evidence_recovers_the_degree(degree):
    rng = np.random.default_rng(degree)
    x = rng.uniform(-1, 1, (200, 1))
    y = np.polyval(np.ones(degree + 1), x[:, 0]) + rng.normal(0, 0.1, 200)
    model = sw.BayesianLinear("polynomial").fit(x, y)
    assert model.basis_["degree"] == degree
    assert model.log_evidence_ == pytest.approx(max(c["log_evidence"] for c in model.candidates_))


def test_pure_noise_gives_a_nearly_flat_fit():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (200, 1))
    assert sw.BayesianLinear().fit(x, rng.normal(size=200)).predict(x).var() < 0.03


@pytest.mark.parametrize("n", [3, 5, 8])
def test_a_handful_of_rows_gives_no_wild_fit(n):
    x_new, y_new = sine(200, seed=99)
    fits = [sw.BayesianLinear().fit(*sine(n, seed)).predict(x_new) for seed in range(20)]
    assert np.mean((np.array(fits) - y_new) ** 2) < 3 * y_new.var()


def test_evidence_prefers_bumps_for_a_local_feature():
    rng = np.random.default_rng(0)
    x = rng.random((300, 1))
    y = np.exp(-((x[:, 0] - 0.5) ** 2) / 0.002) + rng.normal(0, 0.05, 300)
    assert sw.BayesianLinear().fit(x, y).basis_["basis"] == "gaussian"


def test_predictive_intervals_cover_new_targets():
    x_new, y_new = sine(500, seed=99)
    inside = []
    for seed in range(20):
        mean, std = sw.BayesianLinear().fit(*sine(50, seed)).predict(x_new, return_std=True)
        inside.append(np.mean(np.abs(y_new - mean) < 1.96 * std))
    assert 0.92 < np.mean(inside) < 0.97


def test_units_and_offsets_do_not_matter():
    x, y = sine(40)
    mean, std = sw.BayesianLinear().fit(x, y).predict(x, return_std=True)
    moved = sw.BayesianLinear().fit(1e4 * x + 2000, 1e-6 * y + 3).predict(1e4 * x + 2000, return_std=True)
    assert (moved[0] - 3) * 1e6 == pytest.approx(mean, abs=1e-4)
    assert moved[1] * 1e6 == pytest.approx(std, rel=1e-4)


@pytest.mark.parametrize("target", [lambda x: 0 * x, lambda x: 0 * x + 0.1, lambda x: 1 + x**2])
@pytest.mark.parametrize("standardize", [True, False])
def test_noiseless_targets_are_reproduced(target, standardize):
    x = np.linspace(0, 1, 15)
    model = sw.BayesianLinear(standardize=standardize).fit(x[:, None], target(x))
    mean, std = model.predict([[0.33]], return_std=True)
    assert mean == pytest.approx(target(0.33), abs=1e-6)
    assert 0 < std[0] < 1e-4


def test_constant_features_give_the_mean():
    assert sw.BayesianLinear().fit(np.ones((4, 2)), [1, 2, 3, 6]).predict([[1, 1]]) == pytest.approx(3)


@pytest.mark.parametrize(
    ("data", "ratio"), [(load_diabetes(return_X_y=True), 1.05), (make_friedman1(442, 5, random_state=0), 0.3)]
)
def test_with_several_features_it_holds_its_own_against_tuned_ridge(data, ratio):
    X, y = data
    ours, ridge = (
        np.mean((model.fit(X[:300], y[:300]).predict(X[300:]) - y[300:]) ** 2)
        for model in (sw.BayesianLinear(), RidgeCV(np.logspace(-4, 2)))
    )
    assert ours < ratio * ridge


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"basis": "gausian"}, "Did you mean 'gaussian'"),
        ({"degree": 2.5}, "degree must be"),
        ({"bumps": 0}, "bumps must be"),
        ({"noise_precision": 0}, "noise_precision must be"),
        ({"degree": 9}, "Lower the degree"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        sw.BayesianLinear(**settings).fit(np.eye(10), np.arange(10))
