"""The estimators that remedies are made of."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import plants

import samplewise as sw


def expected_failures(estimator):
    if not isinstance(estimator, sw.Monotone):
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": "copies of a row can be split by the holdout"}


@parametrize_with_checks(
    [
        sw.TunedRidge(),
        sw.Monotone(sw.LeastSquares(), random_state=0),
        sw.Monotone(GaussianNB(), random_state=0),
        sw.RecentWindow(sw.LeastSquares()),
        sw.RecentWindow(GaussianNB()),
    ],
    expected_failed_checks=expected_failures,
)
def test_passes_scikit_learns_check(estimator, check):
    check(estimator)


@given(st.integers(0, 1_000), st.integers(1, 40))
def test_monotone_never_moves_to_a_fit_with_a_higher_held_out_loss(seed, rows):
    X, y = plants.linear_rows(seed, rows, features=6)
    model = sw.Monotone(sw.LeastSquares(), random_state=seed).fit(X, y)
    best, kept = np.inf, rows
    for size, loss, accepted in model.history_:
        assert accepted == (loss <= best)
        if accepted:
            best, kept = loss, size
    assert model.n_rows_ == kept


def test_monotone_cuts_the_peak_of_least_squares():
    options = {"sizes": [14, 15, 16], "repeats": 20}  # three quarters of these are 10 to 12 rows
    source = sw.gaussian_linear(10)
    guarded = sw.learning_curve(sw.Monotone(sw.LeastSquares()), source, **options)
    peak = sw.learning_curve(sw.LeastSquares(), source, sizes=[11], repeats=20)
    assert guarded.risk.max() < 2.5 < peak.median[0]


def test_a_higher_confidence_keeps_smaller_fits():
    def rows_kept(confidence):
        model = sw.Monotone(sw.LeastSquares(), confidence=confidence, random_state=0)
        return sum(model.fit(*plants.linear_rows(seed, 100, 2)).n_rows_ for seed in range(8))

    assert rows_kept(0.999) < rows_kept(0.5)


def test_monotone_takes_named_columns_text_labels_and_any_loss():
    X, y = plants.class_rows(0, 80, 3)
    frame = pd.DataFrame(X, columns=list("abc"))
    inner = make_pipeline(make_column_transformer(("passthrough", ["a", "c"])), LogisticRegression())
    model = sw.Monotone(inner, loss="log", random_state=0).fit(frame, pd.Series(y))
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.score(frame, y) > 0.75


def test_monotone_skips_sizes_that_the_estimator_refuses():
    model = sw.Monotone(KNeighborsRegressor(5), random_state=0).fit(*plants.linear_rows(0, 40, 2))
    assert [size for size, _, _ in model.history_] == [8, 16, 30]


def test_recent_window_keeps_the_newest_rows():
    model = sw.RecentWindow(sw.LeastSquares(), 2).fit(np.zeros((10, 1)), np.arange(10))
    assert model.predict([[0]]) == pytest.approx(8.5)


@pytest.mark.parametrize(
    "model",
    [
        sw.Monotone(GaussianNB(), holdout=1),
        sw.Monotone(GaussianNB(), confidence=0.2),
        sw.RecentWindow(GaussianNB(), 0),
    ],
)
def test_bad_parameters_are_named(model):
    with pytest.raises(ValueError, match=r"^(holdout|confidence|rows) must"):
        model.fit(*plants.class_rows(0, 20, 2))


def test_tuned_ridge_is_close_to_the_best_penalty_at_the_peak():
    source, options = sw.gaussian_linear(20), {"sizes": [10, 21, 40], "repeats": 30}
    best = sw.learning_curve(sw.LeastSquares(alpha=20 * 0.5**2), source, **options)
    tuned = sw.learning_curve(sw.TunedRidge(), source, **options)
    assert (tuned.risk < 1.2 * best.risk).all()
    assert (np.diff(tuned.risk) < 0).all()


@given(st.integers(0, 100), st.sampled_from([1e-6, 1e3]))
def test_tuned_ridge_ignores_units(seed, unit):
    X, y = plants.linear_rows(seed, 12, 8)
    scaled = sw.TunedRidge().fit(X * unit, y / unit).predict(X * unit) * unit
    assert scaled == pytest.approx(sw.TunedRidge().fit(X, y).predict(X), abs=1e-7)
