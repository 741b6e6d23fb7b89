"""The formulas for common scorers give what scikit-learn's own give, on the awkward samples too."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samplewise.core.losses import Buckets, make_loss
from samplewise.core.losses.formulas import FOR_CLASSES, FOR_QUANTITIES
from samplewise.core.task import Task

TWO_CLASSES_ONLY = ("precision", "recall", "f1", "jaccard")


def assert_agrees(loss, y, predictions, rng, weighted):
    shares = rng.uniform(0.1, 3, len(y)) if weighted else np.ones(len(y))
    arguments = (
        y,
        predictions,
        shares / shares.sum(),
        Buckets(np.repeat([0, 2, 3], np.diff([0, 1, len(y) // 2, len(y)])), 5),
    )
    assert loss.formula
    for ours, theirs in zip(loss.score(*arguments), replace(loss, formula=None).score(*arguments), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("name", FOR_CLASSES)
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(4, 30), st.sampled_from(["ab", "ba", "cab"]), st.booleans())
def test_scores_of_classes(name, seed, rows, by_count, weighted):
    rng, by_count = np.random.default_rng(seed), by_count[: 2 if name in TWO_CLASSES_ONLY else 3]
    classes, counts = np.array(sorted(by_count)), np.argsort(list(by_count)) + 1
    loss = make_loss(name, Task(True, classes, frozenset(["prediction", "probability"]), counts))
    y, guesses = (rng.choice(len(classes), shape, p=rng.dirichlet(counts / 3)) for shape in (rows, (2, rows)))
    tied = rng.integers(1, 4, (2, rows, len(classes)))
    probabilities = tied / tied.sum(axis=2, keepdims=True)
    assert_agrees(loss, y, guesses if loss.output == "prediction" else probabilities, rng, weighted)


@pytest.mark.parametrize("name", FOR_QUANTITIES)
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(4, 30), st.booleans())
def test_scores_of_quantities(name, seed, rows, weighted):
    rng = np.random.default_rng(seed)
    y = 0.1 + rng.poisson(rng.choice([0.05, 5]), rows)
    loss = make_loss(name, Task(False, None, frozenset(["prediction"])))
    assert_agrees(loss, y, rng.normal(y, size=(2, rows)), rng, weighted)
