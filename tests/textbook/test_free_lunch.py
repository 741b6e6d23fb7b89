import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import samplewise as sw


class Rule(ClassifierMixin, BaseEstimator):
    """Cheap learners on one feature, with curves that can be worked out."""

    def __init__(self, kind):
        self.kind = kind

    def fit(self, X, y):
        self.x_, self.y_ = X[:, 0], y
        return self

    def predict(self, X):
        x, ones = X[:, 0], self.x_[self.y_ == 1]
        return {
            "memorise": np.isin(x, ones),
            "majority": np.full(len(x), self.y_.mean() > 0.5),
            "last": np.full(len(x), self.y_[-1]),
            "threshold": x >= ones.min(initial=np.inf),
        }[self.kind].astype(int)


def brute_force(kind, labelling, n):
    X = np.arange(len(labelling), dtype=float)[:, None]
    samples = map(list, itertools.product(range(len(X)), repeat=n))
    return np.mean([Rule(kind).fit(X[rows], labelling[rows]).predict(X) != labelling for rows in samples])


@pytest.mark.parametrize("domain", [2, 4, [[0, 0], [0, 1], [5, 2]]])
def test_one_nearest_neighbour_meets_the_bound(domain):
    lunch = sw.no_free_lunch(KNeighborsClassifier(1), domain, sizes=[1, 2, 4])
    expected = (1 - 1 / len(lunch.X)) ** np.array([1, 2, 4]) / 2
    assert lunch.risk == pytest.approx(expected, abs=1e-14)
    assert lunch.bound == pytest.approx(expected, abs=1e-14)


@given(st.sampled_from(["memorise", "majority", "last", "threshold"]), st.integers(2, 4), st.integers(1, 3))
def test_every_risk_equals_brute_force_and_the_average_obeys_the_bound(kind, k, n):
    lunch = sw.no_free_lunch(Rule(kind), k, sizes=[n], ordered=kind == "last")
    assert lunch.risks[0] == pytest.approx([brute_force(kind, labels, n) for labels in lunch.labellings])
    assert lunch.risk[0] >= lunch.bound[0] - 1e-12
    assert lunch.worst_risk[0] == pytest.approx(brute_force(kind, lunch.worst_labelling[0], n))
    assert not lunch.notes


def test_the_worst_labelling_of_a_learner_that_guesses_zero_is_all_ones():
    lunch = sw.no_free_lunch(Rule("memorise"), 5, sizes=[2])
    assert lunch.worst_labelling.tolist() == [[1] * 5]
    assert lunch.worst_risk == pytest.approx(0.8**2)
    assert "11111" in repr(lunch)
    assert json.loads(json.dumps(lunch.to_dict()))["worst_labelling"] == [[1] * 5]


def test_only_a_learner_restricted_to_thresholds_gains_from_threshold_labellings():
    options = {"sizes": [1, 2, 3], "labellings": "thresholds"}
    restricted = sw.no_free_lunch(Rule("threshold"), 7, **options)
    assert len(restricted.labellings) == 8
    assert (restricted.risk < 0.7 * restricted.bound).all()
    assert sw.no_free_lunch(Rule("memorise"), 7, **options).risk == pytest.approx(restricted.bound)
    anywhere = sw.no_free_lunch(Rule("threshold"), 7, sizes=[2, 3])
    assert (anywhere.risk > anywhere.bound).all()


def test_dependence_on_row_order_is_noted():
    assert "ordered=True" in sw.no_free_lunch(Rule("last"), 3, sizes=[3]).notes[0]


def test_a_classifier_that_refuses_one_class_predicts_it():
    lunch = sw.no_free_lunch(LogisticRegression(random_state=0), 3, sizes=[1])
    assert lunch.risk == pytest.approx(lunch.bound)
    assert "one class" in lunch.notes[0]


def test_an_unseeded_classifier_is_seeded_and_noted():
    lunch = sw.no_free_lunch(DecisionTreeClassifier(), 2, sizes=[1], labellings=[[0, 1]])
    assert lunch.risk.tolist() == [0.5]
    assert "fixed seed" in lunch.notes[0]


def test_a_size_that_fails_is_nan_with_a_note():
    lunch = sw.no_free_lunch(KNeighborsClassifier(3), 2, sizes=[2, 3])
    assert np.isnan(lunch.risk).tolist() == [True, False]
    assert lunch.worst_labelling[0].tolist() == [-1, -1]
    assert "failed at size 2" in lunch.notes[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimator": Ridge()}, "needs a classifier"),
        ({"estimator": KNeighborsClassifier(5)}, "failed at every size"),
        ({"domain": 1}, "from 2 to"),
        ({"domain": 10**12}, "from 2 to"),
        ({"domain": 30}, "too many labellings"),
        ({"domain": [1, 1, 2]}, "twice"),
        ({"domain": 12, "sizes": [2, 12]}, "Stop at size 2"),
        ({"sizes": [10**9], "ordered": True}, "past the limit"),
        ({"labellings": "threshold"}, "'thresholds'"),
        ({"labellings": [[0, 1, 2]]}, "3 zeros and ones"),
        ({"domain": np.eye(3), "labellings": "thresholds"}, "one feature"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        sw.no_free_lunch(**{"estimator": Rule("majority"), "domain": 3, "sizes": [2]} | changes)


def test_a_function_may_predict_a_class_that_it_has_not_seen():
    memoriser = sw.FunctionModel(lambda X, y, new: np.isin(new[:, 0], X[y == 1]).astype(int))
    lunch = sw.no_free_lunch(memoriser, 4, sizes=[1, 2], labellings="thresholds")
    assert lunch.risk == pytest.approx(lunch.bound)
