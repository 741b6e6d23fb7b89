"""One table of models and one of awkward data hold every one-pass path to what refitting predicts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.gaussian_process import GaussianProcessRegressor as Process
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.models import behind_encoder
from support.path_cases import CONVERGED, SIZES, assert_matches_refit, make_job, table

import samplewise as sw
from samplewise.learners.fitting import final_step
from samplewise.learners.routing import takes_weights
from samplewise.paths import inputs, kernel, nearest, neighbours, onepass, refit, scores
from samplewise.paths.choose import choose_path
from samplewise.paths.linear import design


def scaled(model, **options):
    return make_pipeline(StandardScaler(**options), model)


MODELS = {
    "ridge": [
        Ridge(),
        Ridge(1e-3, fit_intercept=False),
        scaled(Ridge(3.0)),
        scaled(Ridge(fit_intercept=False)),
        RidgeClassifier(),
        behind_encoder("linear", classify=False),
        behind_encoder("least-squares", classify=True),
    ],
    "least-squares": [
        LinearRegression(),
        sw.LeastSquares(),
        sw.LeastSquares(fit_intercept=False),
        sw.LeastSquares(0.5),
        scaled(LinearRegression(), with_mean=False),
        behind_encoder("least-squares", classify=False),
        make_pipeline(SimpleImputer(), LinearRegression(fit_intercept=False)),
    ],
    "logistic": [
        make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), LogisticRegression(**CONVERGED)),
        scaled(LogisticRegression(C=5, class_weight="balanced", fit_intercept=False, **CONVERGED)),
    ],
    "kernel-ridge": [KernelRidge(alpha=0.1, kernel="rbf"), KernelRidge(kernel="poly", degree=2)],
    "gaussian-process": [
        Process(ConstantKernel(2.0) * Matern(3.0) + WhiteKernel(0.1), optimizer=None, normalize_y=True),
        Process(RBF(2.0, "fixed")),
    ],
    "nearest-neighbours": [
        KNeighborsRegressor(3),
        KNeighborsRegressor(weights="distance", p=1),
        KNeighborsClassifier(),
        KNeighborsClassifier(20, weights="distance"),
        behind_encoder("knn", classify=True),
        scaled(KNeighborsRegressor(3, weights="distance", p=1), with_mean=False),
    ],
    "gaussian-naive-bayes": [
        GaussianNB(),
        GaussianNB(priors=[0.2, 0.3, 0.5], var_smoothing=1e-3),
        behind_encoder("naive-bayes", classify=True),
        make_pipeline(SimpleImputer(), StandardScaler(), GaussianNB(var_smoothing=0.1)),
        scaled(GaussianNB(var_smoothing=1e-3), with_mean=False),
    ],
    "multinomial-naive-bayes": [MultinomialNB(), MultinomialNB(alpha=0.1, fit_prior=False)],
    "lda": [LDA(), scaled(LDA(priors=[0.2, 0.3, 0.5])), LDA(solver="lsqr", shrinkage=0.2)],
}
TABLES = [
    "plain",
    "wide",
    "collinear",
    "badly scaled",
    "far from zero",
    "constant",
    "inexact constant",
    "float32",
    "one-hot frame",
    "weights",
    "zero weights",
    "gaps",
    "gaps and weights",
]
CASES = [
    pytest.param(name, model, id=f"{name}-{i}") for name, models in MODELS.items() for i, model in enumerate(models)
]


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(("name", "model"), CASES)
def test_predictions_and_errors_are_those_of_refitting(name, model, kind):
    job = make_job(model, *table(kind))
    path = choose_path([model], job)
    imputes = "simpleimputer" in getattr(model, "named_steps", ())
    if ("gaps" in kind and not imputes) or ("weights" in kind and not takes_weights(model)):
        assert path.name == "refit"
    else:
        assert path.name == name
        assert_matches_refit(path, [model], job)


@pytest.mark.parametrize("model", [RidgeClassifier(), GaussianNB(), MultinomialNB(), LDA(), KNeighborsClassifier()])
def test_two_classes(model):
    job = make_job(model, *table("plain"), classes=2)
    assert_matches_refit(choose_path([model], job), [model], job)


@pytest.mark.parametrize("kind", ["plain", "collinear", "constant", "one-hot frame"])
@pytest.mark.parametrize(("name", "model"), CASES)
def test_ordinary_sizes_are_not_quietly_refitted(name, model, kind, monkeypatch):
    # Before it had `tol`, LinearRegression could fit its own rounding on fewer rows than features.
    rounds = type(final_step(model)) is LinearRegression and not hasattr(LinearRegression(), "tol")
    job = make_job(model, *table(kind), sizes=SIZES[(40 if is_classifier(model) or rounds else 5) <= SIZES])
    path = choose_path([model], job)
    monkeypatch.setattr(refit, "refit_block", lambda _, __, sizes: pytest.fail(f"{name} refitted {sizes}"))
    assert all(np.isfinite(block.test["prediction"]).all() for block in path.predict([model], job))


@pytest.mark.parametrize("kind", ["gaps and weights", "plain"])
@pytest.mark.parametrize("model", [models[0] for models in MODELS.values()] + MODELS["ridge"][-2:])
def test_small_workspaces_change_nothing(model, kind, monkeypatch):
    """Drives the code that only large tables reach: tiles, split blocks, rows that are read again."""
    for module, name, value in [
        (inputs, "CACHE", 64),
        (inputs, "WORKSPACE", 32),
        (onepass, "WORKSPACE", 150),
        (scores, "CACHE", 1),
        (design, "LARGEST_KEPT", 0),
        (kernel, "_PANEL", 32),
        (kernel, "_SHORTEST_STAGE", 8),
        (neighbours, "_QUERIES", 32),
        (nearest, "_LONGEST_STAGE", 40),
        (nearest, "WORKSPACE", 1),
    ]:
        monkeypatch.setattr(module, name, value)
    job = make_job(model, *table(kind), blocks=6)
    assert_matches_refit(choose_path([model], job), [model], job)


@given(
    model=st.sampled_from([model for models in MODELS.values() for model in models]),
    kind=st.sampled_from(TABLES[:9]),
    seed=st.integers(1, 1000),
    sizes=st.lists(st.integers(1, 150), min_size=1, max_size=8).map(sorted),
    blocks=st.integers(1, 8),
)
def test_any_grid_in_any_blocks(model, kind, seed, sizes, blocks):
    job = make_job(model, *table(kind, seed), sizes=sizes, blocks=blocks)
    assert_matches_refit(choose_path([model], job), [model], job)
