import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import lapack
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from support.models import behind_encoder, class_rows, linear_rows
from support.path_cases import assert_matches_refit, make_job, table

import samplewise as sw
from samplewise.core.rows import Rows
from samplewise.paths import kernel
from samplewise.paths.base import Job
from samplewise.paths.choose import choose_path


class Shifted(Ridge):
    def predict(self, X):
        return super().predict(X) + 1


class OwnKernel(RBF):
    pass


@pytest.mark.parametrize(
    "model",
    [
        Shifted(),
        Ridge(positive=True),
        Ridge(solver="sag"),
        Ridge(alpha=-1),
        Ridge(fit_intercept="yes"),
        sw.LeastSquares(alpha=np.nan),
        RidgeClassifier(class_weight="balanced"),
        make_pipeline(MinMaxScaler(), Ridge()),
        make_pipeline(SimpleImputer(strategy="median"), Ridge()),
        make_pipeline(StandardScaler(), MultinomialNB()),
        KernelRidge(kernel=np.dot),
        KernelRidge(kernel="rbf", gamma=-1),
        GaussianProcessRegressor(RBF()),
        GaussianProcessRegressor(OwnKernel(), optimizer=None),
        KNeighborsClassifier(metric="cosine"),
        KNeighborsClassifier(0),
        KNeighborsClassifier(weights=np.exp),
        GaussianNB(priors=[0.5, 0.5]),
        MultinomialNB(alpha=0),
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
        LinearDiscriminantAnalysis(shrinkage=0.5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_what_is_unsupported_or_invalid_is_refitted(model):
    assert choose_path([model], make_job(model, *table("plain"))).name == "refit"


@pytest.mark.parametrize("form", [csr_array, lambda X: X.astype(str), lambda X: X * np.inf])
def test_other_input_is_refitted(form):
    X, signal, _ = table("plain")
    assert choose_path([Ridge()], make_job(Ridge(), form(X), signal)).name == "refit"


def test_test_columns_in_another_order_are_matched_by_name():
    X, y, _ = table("one-hot frame")
    tables = (sw.Table(X[:60], y[:60], test=(test, y[60:])) for test in (X[60:], X.iloc[60:, ::-1]))
    np.testing.assert_array_equal(*(sw.learning_curve(Ridge(), each, sizes=[50], repeats=2).risk for each in tables))


def test_weights_that_are_routed_to_a_scaler_are_refitted():
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(*(step.set_fit_request(sample_weight=True) for step in (StandardScaler(), Ridge())))
        assert choose_path([model], make_job(model, *table("weights"))).name == "refit"


@pytest.mark.parametrize("model", [Ridge(), KernelRidge(), KNeighborsRegressor(), GaussianNB()])
def test_a_later_sample_with_a_gap_fails_as_the_estimator_does(model):
    X, signal, _ = table("plain")
    path = choose_path([model], make_job(model, X, signal))
    X[40, 0] = np.nan
    job = make_job(model, X, signal)
    assert list(path.predict([model], job))[-1].errors
    assert_matches_refit(path, [model], job)


def test_sparse_counts_are_one_pass():
    X, signal, weights = table("weights")
    job = make_job(MultinomialNB(), csr_array(np.floor(X / 2) * X), signal, weights)
    path = choose_path([MultinomialNB()], job)
    assert path.name == "multinomial-naive-bayes"
    assert_matches_refit(path, [MultinomialNB()], job)


@pytest.mark.parametrize(
    ("name", "expected"), [("least-squares", "ridge"), ("lda", "lda"), ("naive-bayes", "gaussian-naive-bayes")]
)
def test_a_model_that_makes_sparse_rows_dense_keeps_its_path(name, expected):
    X, signal, _ = table("plain")
    model = behind_encoder(name, classify=True, gaps=False, rows=csr_array(X))
    job = make_job(model, csr_array(X * (X > 1)), signal, sizes=[30, 150])
    path = choose_path([model], job)
    assert path.name == expected
    assert_matches_refit(path, [model], job)


@pytest.mark.parametrize("name", ["linear", "least-squares", "lda"])
@pytest.mark.parametrize(("classes", "columns"), [(1_000, 3), (2, 5_000)])
def test_many_classes_and_large_wide_tables_are_refitted(name, classes, columns):
    X = np.broadcast_to(np.random.default_rng(0).random(columns), (4_010, columns))
    rows = Rows.whole(X, np.arange(4_010) % classes)
    job = Job(rows, rows.select(slice(10)), [np.array([4_000])], np.arange(classes), frozenset({"prediction"}), 0)
    assert choose_path([behind_encoder(name, classify=True, gaps=False)], job).name == "refit"


def test_the_default_grid_is_dense_only_where_sizes_are_cheap():
    X, signal, _ = table("plain")
    named = sw.named_model("knn", classify=False)
    shared, scaled, refitted = (
        sw.learning_curve(model, X, signal, repeats=2, fast=fast)
        for model, fast in [(KNeighborsRegressor(), True), (named, True), (named, False)]
    )
    assert shared.method == scaled.method == "nearest-neighbours"
    assert len(shared.sizes) > 2 * len(scaled.sizes) and scaled.sizes.tolist() == refitted.sizes.tolist()


@pytest.mark.parametrize("model", [Ridge(), KernelRidge()])
def test_the_first_block_does_not_wait_for_the_last(model, monkeypatch):
    """A run can be stopped between blocks, so a large job must not work ahead."""
    monkeypatch.setattr(kernel, "_SHORTEST_STAGE", 0)
    X = np.random.default_rng(0).random((1_000, 30))
    job = make_job(model, X, X[:, 0], sizes=[40, 900], blocks=2, tested=1)
    blocks, factored, factor = choose_path([model], job).predict([model], job), [], lapack.dpotrf
    monkeypatch.setattr(lapack, "dpotrf", lambda matrix, **how: factored.append(len(matrix)) or factor(matrix, **how))
    next(blocks)
    assert len(factored) == 1 and factored[0] < 80


def test_a_mixed_list_keeps_its_order_and_survives_pickling():
    models = [Ridge(1), Ridge(2), DecisionTreeRegressor(), Ridge(3, fit_intercept=False), LinearRegression()]
    job = make_job(models[0], *table("plain"))
    path = pickle.loads(pickle.dumps(choose_path(models, job)))
    assert path.name == "ridge + refit + least-squares"
    assert_matches_refit(path, models, job)


def test_a_kernel_matrix_past_the_limit_is_refused():
    job = replace(make_job(KernelRidge(), *table("plain")), blocks=[np.array([kernel.MOST_ROWS + 1])])
    with pytest.raises(ValueError, match="limit is 15,000 rows"):
        choose_path([KernelRidge()], job)


def test_neighbours_are_left_to_a_tree_where_it_is_faster():
    X = np.random.default_rng(0).random((50_000, 2))
    job = make_job(KNeighborsRegressor(), X, X[:, 0], sizes=[1_000, 40_000])
    assert choose_path([KNeighborsRegressor()], job).name == "refit"


@pytest.mark.parametrize("loss", ["zero-one", "log", "brier", "auc"])
def test_curves_agree_end_to_end_with_groups(loss):
    X, signal, _ = table("plain")
    rows = sw.Table(pd.DataFrame(X), np.where(signal > np.median(signal), "yes", "no"), groups=np.arange(190) // 4)
    fast, slow = (
        sw.learning_curve(GaussianNB(), rows, sizes=[8, 9, 30, 100], repeats=4, loss=loss, fast=fast)
        for fast in (True, False)
    )
    assert (fast.method, slow.method) == ("gaussian-naive-bayes", "refit")
    for field in ("risk", "train_risk", "low", "high"):
        np.testing.assert_allclose(getattr(fast, field), getattr(slow, field), rtol=1e-6, atol=1e-12)


def test_a_kernel_model_that_would_be_refitted_is_refused_too():
    rows = np.random.default_rng(0).normal(size=(20_000, 2))
    with pytest.raises(ValueError, match="KernelRidge on 16,000 rows"):
        sw.learning_curve(sw.named_model("kernel", classify=False), rows, rows[:, 0], sizes=[1.0])


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_trees_give_the_refitted_curve_on_any_scikit_learn(name, classify):
    model, rows = sw.named_model(name, classify=classify), (class_rows if classify else linear_rows)(100)
    quick, plain = (sw.learning_curve(model, *rows, sizes=[60], repeats=2, fast=fast) for fast in (True, False))
    assert quick.risk == pytest.approx(plain.risk, rel=1e-9)
