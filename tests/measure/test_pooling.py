"""Scores such as F1 on few rows, against their value on all the rows that were tested."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge
from support.models import linear_rows

import samplewise as sw


class Threshold(ClassifierMixin, BaseEstimator):
    """It learns nothing, so its true score is known."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.exp((X[:, :1] - 1.2) * [1, -1]))

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def events(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.1).astype(int)
    return rng.normal(size=(rows, 1)) + 1.8 * y[:, None], y


def risk_on(loss, X, y):
    return 1 - metrics.get_scorer(loss)(Threshold().fit(X, y), X, y)


@pytest.mark.parametrize(
    "loss",
    ["f1", "precision", "matthews_corrcoef", "average_precision", metrics.make_scorer(metrics.cohen_kappa_score)],
)
def test_the_table_its_segments_and_its_time_blocks_score_as_one_set_of_rows(loss):
    X, y = events(500)
    site, options = np.arange(500) % 5 == 0, {"sizes": [100], "repeats": 10, "loss": loss}
    curve = sw.learning_curve(Threshold(), sw.Table(X, y, segments=site), **options)
    assert curve.risk[0] == pytest.approx(risk_on(loss, X, y))
    assert curve.segments[True].risk[0] == pytest.approx(risk_on(loss, X[site], y[site]))
    in_time = sw.learning_curve(Threshold(), sw.Table(X, y, time=range(500)), **options)
    assert in_time.risk[0] == pytest.approx(risk_on(loss, X[400:], y[400:]))
    for each in (curve, curve.segments[True], in_time):
        assert 0 <= each.low[0] < each.risk[0] < each.high[0]
        assert not {"small-test", "undefined-repeats"} & {note.kind for note in each.findings}


def test_the_interval_of_a_pooled_score_holds_the_truth():
    truth = risk_on("f1", *events(400_000, seed=999))
    curves = [
        sw.learning_curve(Threshold(), *events(200, seed), sizes=[20], repeats=6, loss="f1") for seed in range(150)
    ]
    assert np.mean([curve.low[0] <= truth <= curve.high[0] for curve in curves]) >= 0.91
    assert np.mean([curve.risk[0] for curve in curves]) == pytest.approx(truth, abs=0.03)


def test_pooled_scores_resume_and_extend(tmp_path):
    X, y = events(200)
    table, options = sw.Table(X, y, segments=X[:, 0] > 0.5), {"sizes": [20, 80], "loss": "f1"}
    sw.learning_curve(Threshold(), table, repeats=4, checkpoint=tmp_path / "run", **options)
    resumed = sw.learning_curve(Threshold(), table, repeats=10, checkpoint=tmp_path / "run", **options)
    whole = sw.learning_curve(Threshold(), table, repeats=10, **options)
    np.testing.assert_array_equal([resumed.high, resumed.segments[True].risk], [whole.high, whole.segments[True].risk])


def test_the_worst_error_is_not_pooled():
    """It would grow with the repeats."""
    curve = sw.learning_curve(Ridge(), *linear_rows(100), sizes=[50], repeats=10, loss="neg_max_error")
    assert curve.risk[0] < curve.evidence.repeat_risks.max() and "20 test rows at a time" in curve.notes[0]


def test_a_model_that_never_found_an_event_may_yet_find_some():
    X, y = events(200)
    curve = sw.learning_curve(Threshold(), X - 9, y, sizes=[20], repeats=10, loss="f1")
    assert curve.risk[0] == 1 and curve.low[0] == pytest.approx(0.025 ** (1 / y.sum()))
