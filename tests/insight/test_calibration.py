"""The calibration slope and instability, against known truth and plain scikit-learn."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import samplewise as sw
from samplewise.core.calibration import CalibrationSlope
from samplewise.core.losses import make_task
from samplewise.show.pages import page_of

alone = partial(sw.analyze, rivals=False)


def patients(n, rng):
    """Ten features, a prevalence of 0.2 and an AUC of 0.85."""
    X = rng.normal(size=(n, 10))
    return X, (rng.random(n) < expit(X.sum(axis=1) * 1.76 / 10**0.5 - 2.076)).astype(int)


class Stretched(ClassifierMixin, BaseEstimator):
    """The true log-odds times `factor`, so its slope is 1 / factor."""

    def __init__(self, factor=1):
        self.factor = factor

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        chances = expit(self.factor * (X.sum(axis=1) * 1.76 / 10**0.5 - 2.076))
        return np.column_stack([1 - chances, chances])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def calibration(model, *data, **options):
    return alone(model, *data, follow_up=False, **options).calibration


@given(st.integers(0, 999), st.floats(0.3, 1.2))
def test_the_slope_is_that_of_a_logistic_regression(seed, factor):
    X, y = patients(3000, np.random.default_rng(seed))
    chances = Stretched(factor).predict_proba(X)
    slope = CalibrationSlope(make_task(GaussianNB(), y, [None])).score(y, chances[None], np.full(3000, 1 / 3000))[0]
    odds = np.log(chances[:, 1:] / chances[:, :1]).clip(-math.log(9999), math.log(9999))
    assert slope[0] == pytest.approx(LogisticRegression(C=np.inf, tol=1e-8).fit(odds, y).coef_[0, 0], rel=0.01)


@pytest.mark.parametrize(("factor", "finding"), [(1.5, "too extreme"), (1, "sound"), (0.5, "too timid")])
def test_a_known_slope_is_found(factor, finding):
    found = calibration(Stretched(factor), *patients(20_000, np.random.default_rng(0)), sizes=[10, 40], repeats=20)
    assert found.low[-1] < 1 / factor < found.high[-1]
    assert (found.finding, found.instability.max()) == (finding, 0)
    assert found.rows == (math.inf if factor > 1 else 10)


def test_the_rows_for_a_slope_of_nine_tenths_are_the_published_ones():
    """Published for the median: 0.83 at 309 rows, and 0.9 at 535. The mean slope is a little higher."""
    tables = (patients(400, np.random.default_rng(seed)) for seed in range(10))
    found = [calibration(LogisticRegression(C=1e6), *table, sizes=[160, 230, 320]) for table in tables]
    assert np.mean([each.slope[-1] for each in found]) == pytest.approx(0.85, abs=0.03)
    assert np.median([each.rows for each in found]) == pytest.approx(535, rel=0.25)
    assert sum(each.rows_low <= 535 <= each.rows_high for each in found) >= 9


def test_instability_is_the_gap_between_two_plain_fits():
    rng, model = np.random.default_rng(1), GaussianNB()
    new = patients(500, rng)[0]
    fits = np.array([model.fit(*patients(100, rng)).predict_proba(new)[:, 1] for _ in range(200)])
    found = calibration(model, sw.Simulator(patients), sizes=[50, 100], repeats=100)
    assert found.instability[1] == pytest.approx(np.abs(fits[::2] - fits[1::2]).mean(), rel=0.08)


@pytest.mark.parametrize("model", [GaussianNB(), LogisticRegression(tol=1e-8)])
def test_one_pass_gives_the_slopes_of_refitting(model):
    data, few = patients(500, np.random.default_rng(2)), {"sizes": [60, 120, 200, 400], "repeats": 10}
    fast, slow = (calibration(model, *data, fast=way, **few) for way in (True, False))
    for name in ("slope", "low", "instability"):
        np.testing.assert_allclose(getattr(fast, name), getattr(slow, name), atol=2e-3)
    assert np.isnan(fast.instability).tolist() == [False, False, False, True]


def test_without_probabilities_that_vary_there_is_no_slope():
    X, y = patients(200, np.random.default_rng(3))
    assert calibration(Ridge(), X, y, repeats=4) is calibration(LinearSVC(), X, y, repeats=4) is None
    found = alone(DummyClassifier(), X, y, repeats=4, follow_up=False)
    assert found.calibration is None and any("no calibration slope" in note for note in found.notes)


def test_the_answer_speaks_of_risks_that_are_off_and_the_report_of_all():
    (X, y), (flowers, species) = patients(300, np.random.default_rng(4)), load_iris(return_X_y=True)
    cases = [
        (GaussianNB(), np.tile(X, 4), y),
        (LogisticRegression(), X[:, :2], y),
        (GaussianNB(), flowers[:, :2], species),
    ]
    pages = [page_of(alone(*case, follow_up=False)) for case in cases]
    assert ["calibration slope" in " ".join(page.points) for page in pages] == [True, False, False]
    assert all(any("probabilities" in section.title for section in page.sections) for page in pages)


def test_a_checkpoint_without_slopes_says_why_there_is_none(tmp_path):
    X, y = patients(300, np.random.default_rng(0))
    options = {"sizes": [50, 100, 200], "repeats": 6}
    sw.learning_curve(LogisticRegression(), X, y, checkpoint=tmp_path / "plain", **options)
    alone(LogisticRegression(), X, y, checkpoint=tmp_path / "whole", **options)
    for name, lacks in (("plain", True), ("whole", False)):
        found = alone(LogisticRegression(), X, y, checkpoint=tmp_path / name, **options)
        assert (found.calibration is None) == lacks
        assert any("no calibration slope" in note for note in found.curve.notes) == lacks
    more = alone(LogisticRegression(), X, y, checkpoint=tmp_path / "plain", **options | {"repeats": 12})
    assert more.calibration is not None
    assert not any("no calibration slope" in note for note in more.curve.notes)
