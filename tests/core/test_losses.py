import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from support.models import Spy, class_rows, linear_rows, watched

import samplewise as sw
from samplewise.core.losses import Buckets, make_loss
from samplewise.core.task import Task

BINARY = Task(True, np.array([0, 1]), frozenset(["prediction", "probability"]))


def on_all_rows(model, rows, test, loss, weights=None):
    table = sw.Table(*rows, test=(*test, weights) if weights is not None else test)
    return sw.learning_curve(model, table, sizes=[1.0], repeats=2, loss=loss)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("loss", "scorer", "best"),
    [
        ("zero-one", "accuracy", 1),
        ("brier", "neg_brier_score", 0),
        ("log", "neg_log_loss", 0),
        ("auc", "roc_auc_ovr", 1),
        ("f1_macro", "f1_macro", 1),
        ("balanced-accuracy", "balanced_accuracy", 1),
        ("neg_log_loss", "neg_log_loss", 0),
    ],
)
def test_classification_losses_match_scikit_learn(loss, scorer, best, weighted, classes):
    rows, test = class_rows(90, classes=classes), class_rows(70, seed=1, classes=classes)
    weights = np.linspace(0.1, 2, 70) if weighted else None
    curve, model = on_all_rows(GaussianNB(), rows, test, loss, weights), GaussianNB().fit(*rows)
    assert curve.risk[0] == pytest.approx(best - metrics.get_scorer(scorer)(model, *test, sample_weight=weights))
    assert curve.train_risk[0] == pytest.approx(best - metrics.get_scorer(scorer)(model, *rows))
    assert curve.low[0] < curve.risk[0] < curve.high[0]


@pytest.mark.parametrize(
    ("loss", "metric"),
    [
        ("squared", metrics.mean_squared_error),
        ("absolute", metrics.mean_absolute_error),
        ("r2", lambda y, p: 1 - metrics.r2_score(y, p)),
        (lambda y, p: np.maximum(y - p, 0), lambda y, p: np.maximum(y - p, 0).mean()),
    ],
)
def test_regression_losses_match_scikit_learn(loss, metric):
    rows, test = linear_rows(50), linear_rows(40, seed=1)
    expected = metric(test[1], Ridge().fit(*rows).predict(test[0]))
    assert on_all_rows(Ridge(), rows, test, loss).risk[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("loss", "scorer"),
    [
        ("f1", "f1"),
        ("average_precision", "average_precision"),
        (metrics.get_scorer("f1"), "f1"),
        (
            metrics.make_scorer(metrics.recall_score, pos_label="no"),
            metrics.make_scorer(metrics.recall_score, pos_label=0),
        ),
    ],
)
def test_scorers_work_on_text_labels(loss, scorer):
    rows, test = ((X, y // 2) for X, y in (class_rows(90, classes=3), class_rows(70, seed=1, classes=3)))  # few "yes"
    spelled = [(X, np.array(["no", "yes"])[y]) for X, y in (rows, test)]
    expected = 1 - metrics.get_scorer(scorer)(GaussianNB().fit(*rows), *test)
    assert on_all_rows(GaussianNB(), *spelled, loss).risk[0] == pytest.approx(expected)


def test_the_jackknife_of_a_scorer_agrees_with_the_loss_it_equals():
    rows, test = class_rows(90), class_rows(20, seed=1)
    by_rows, by_scorer = (on_all_rows(GaussianNB(), rows, test, loss) for loss in ("zero-one", "f1_micro"))
    np.testing.assert_allclose(by_scorer.evidence.row_effects, by_rows.evidence.row_effects, atol=1e-12)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=4, max_size=30))
def test_auc_counts_ties_as_half_and_its_pulls_sum_to_zero(rows):
    y, score = np.array([(False, 1), (True, 1), *rows]).T
    probabilities = np.column_stack([1 - score / 4, score / 4])[None]
    each = np.arange(len(y))
    risk, influence = make_loss("auc", BINARY).score(
        y, probabilities, np.full(len(y), 1 / len(y)), Buckets(each, len(y))
    )
    assert risk[0] == pytest.approx(1 - metrics.roc_auc_score(y, score))
    assert influence.sum() == pytest.approx(0)


def test_several_losses_share_their_fits():
    X, y = linear_rows(100)
    curves = sw.learning_curves(watched(), X, y, losses=["squared", "absolute"], sizes=[10, 20], repeats=4)
    assert len(Spy.fits) == 8
    alone = sw.learning_curve(Spy(), X, y, loss="absolute", sizes=[10, 20], repeats=4)
    np.testing.assert_array_equal(curves["absolute"].high, alone.high)


@pytest.mark.parametrize(
    ("loss", "message"),
    [("sqared", "Did you mean 'squared'"), (metrics.mean_squared_error, "one loss per row"), (3, "must be a name")],
)
def test_a_bad_loss_is_named(loss, message):
    with pytest.raises(ValueError, match=message):
        sw.learning_curve(Ridge(), *linear_rows(50), loss=loss)


@pytest.mark.parametrize("scorer", ["f1", "average_precision"])
def test_a_rare_text_label_is_the_positive_class(scorer):
    X, y = class_rows(600)
    kept = (y == 0) | (np.arange(600) % 5 == 0)
    X, y = X[kept], y[kept]
    coded, spelled = (
        sw.learning_curve(GaussianNB(), X, labels, loss=scorer, sizes=[200], repeats=2)
        for labels in (y, np.where(y, "fraud", "ok"))
    )
    assert spelled.risk == pytest.approx(coded.risk) and "'fraud'" in spelled.notes[0]


@pytest.mark.parametrize(
    ("scorer", "message"),
    [
        (metrics.make_scorer(metrics.mean_absolute_error), "greater_is_better=False"),
        (lambda model, X, y: -np.abs(model.predict(X) - y)[X[:, 0] > 0].mean(), "it reads X"),
    ],
)
def test_a_scorer_that_would_mislead_is_refused(scorer, message):
    with pytest.raises(ValueError, match=message):
        sw.learning_curve(Ridge(), *linear_rows(50), loss=scorer)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("zero-one", "Accuracy"),
        ("zero-one", metrics.make_scorer(metrics.accuracy_score)),
        ("log", "neg_log_loss"),
        ("brier", metrics.get_scorer("neg_brier_score")),
        ("auc", "roc_auc"),
        ("squared", metrics.make_scorer(metrics.mean_squared_error, greater_is_better=False)),
        ("absolute", "neg_mean_absolute_error"),
    ],
)
def test_one_of_our_losses_under_another_name_is_that_loss(ours, theirs):
    first, second = (
        sw.learning_curve(GaussianNB(), *class_rows(60), sizes=[10, 20], repeats=4, loss=loss).to_dict()
        for loss in (ours, theirs)
    )
    assert second["setup"]["baseline"] == first["setup"]["baseline"] > 0
    assert all(second[key] == first[key] for key in ("loss", "risk", "low", "high", "variance", "notes"))


def test_a_metric_that_only_shares_its_name_with_one_of_ours_is_kept():
    def accuracy_score(y, predictions):
        return np.mean(y == predictions) ** 2

    assert make_loss(metrics.make_scorer(accuracy_score), BINARY).name == "1 − accuracy"
