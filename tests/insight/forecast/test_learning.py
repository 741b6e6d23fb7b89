"""The scripts that train the forecaster, on a small part of the stored curves."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from samplewise.insight.advice.standing import standing_of
from samplewise.insight.forecast import network
from samplewise.learners.named import USUAL_RIVALS


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "scripts")
    return lambda name: import_module(f"forecasting.{name}")


def scores(samples):
    """The miss of the gain from ten times the rows, as a share of the best constant guess's, and the coverage."""
    cases = []
    for sample in samples:
        prospect = standing_of({name: sample.curves[name] for name in USUAL_RIVALS}, constant=sample.constant).prospect
        gain = prospect.gain(10 * prospect.today)
        true = prospect.scale.gain(*sample.true_risk(USUAL_RIVALS, np.array([gain.from_size, gain.to_size])))
        cases.append((true, gain.share, gain.low, gain.high))
    true, share, low, high = np.array(cases)[np.isfinite(cases).all(axis=1)].T
    return np.abs(share - true).mean() / np.abs(np.median(true) - true).mean(), np.mean((low <= true) & (true <= high))


def test_a_small_fit_holds_on_other_families_and_the_shipped_one_is_closer(script, monkeypatch):
    stored, examples = script("stored"), script("examples")
    samples = list(stored.samples())[::5]
    is_unseen = stored.fold_of([sample.family for sample in samples], 3, seed=0) == 0
    unseen, seen = ([s for s, out in zip(samples, is_unseen, strict=True) if out == side] for side in (True, False))
    shipped_miss, _ = scores(unseen)
    found = examples.gathered(list(examples.of_tables(seen)))
    train = script("train")
    monkeypatch.setattr(train, "CALIBRATED", {(kind,): 0.05 for kind in ("race", "alone", "cut", "in time")})
    weights = train.fit(found, np.ones(len(found.labels), bool), networks=3, steps=150)
    monkeypatch.setattr(network, "shipped", lambda: weights)
    miss, coverage = scores(unseen)
    assert shipped_miss < miss < 0.8
    assert 0.8 <= coverage <= 0.97


def test_folds_never_split_a_family(script):
    families = [f"family {i % 13}" for i in range(100)]
    folds = script("stored").fold_of(families, 4, seed=0)
    assert len(set(zip(families, folds, strict=True))) == 13
    assert set(folds) == {0, 1, 2, 3}
