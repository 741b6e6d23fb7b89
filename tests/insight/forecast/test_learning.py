"""The scripts that fit the forecast, and the shipped fit on real tables that it never saw."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import samplewise as sw
from samplewise.insight.forecast import fan


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "scripts")
    return lambda name: import_module(f"forecasting.{name}")


def at_four_times(records):
    """The median error as a share of the last value's, and the coverage."""
    ratios, covered = [], []
    for curve in (record.curve for record in records if record.curve.loss == "squared"):
        shown, truth = curve.sizes <= curve.sizes[-1] / 4, curve.risk[-1]
        part = sw.Curve.from_points(curve.sizes[shown], curve.risk[shown], loss="squared")
        ahead = sw.forecast(part, curve.sizes[-1])
        ratios.append(abs(ahead.risk[0] - truth) / abs(part.risk[-1] - truth))
        covered.append(ahead.low[0] <= truth <= ahead.high[0])
    return np.median(ratios), np.mean(covered)


def test_the_shipped_fit_holds_on_unseen_regression_tables(script):
    corpus = script("corpus")
    unseen = corpus.read_measured("evaluation")
    assert not {r.family for r in unseen} & {r.family for r in corpus.read_measured("calibration")}
    ratio, coverage = at_four_times(unseen)
    assert ratio < 0.5
    assert 0.85 <= coverage <= 0.97


def test_a_small_fit_learns_and_is_calibrated(script, monkeypatch):
    corpus = script("corpus")
    records = corpus.read_measured("calibration")[::7]
    examples = script("examples").cut_examples(records, error_rate=False, variations=0, formulas=50)
    ensemble = script("training").fit_ensemble(examples, records, np.ones(len(records)), members=2, steps=150)
    monkeypatch.setattr(fan, "shipped", lambda error_rate: ensemble)
    ratio, coverage = at_four_times(corpus.read_measured("evaluation"))
    assert ratio < 0.7
    assert 0.8 <= coverage < 1


def test_folds_never_split_a_family(script):
    corpus = script("corpus")
    records = [corpus.Record(f"family {i % 13}", str(i), "tree", None) for i in range(100)]
    folds = corpus.deal_families([r.family for r in records], 4, seed=0)
    assert len({(record.family, fold) for record, fold in zip(records, folds, strict=True)}) == 13
    assert set(folds) == {0, 1, 2, 3}
