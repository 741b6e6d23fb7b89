"""Each segment's curve, against refits and known truth."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeRegressor
from support.running import assert_close, assert_identical

import samplewise as sw
from samplewise.core.segments import MOST_SEGMENTS

FEW = {"sizes": [20, 60, 160], "repeats": 10}
NOISE = np.array([0.5, 1, 2])


def sites(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    X, site = rng.normal(size=(rows, 3)), rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    return X, X.sum(axis=1) + NOISE[site] * rng.normal(size=rows), site


def test_segments_leave_the_whole_curve_as_it_was():
    X, y, site = sites()
    split = sw.learning_curve(Ridge(), sw.Table(X, y, segments=site), **FEW)
    assert_identical(split, whole := sw.learning_curve(Ridge(), X, y, **FEW))
    assert (list(split.segments), whole.segments) == ([0, 1, 2], {})


@given(st.integers(0, 999), st.sampled_from(["squared", "absolute"]))
def test_once_every_row_is_tested_the_segments_average_to_the_whole(seed, loss):
    X, y, site = sites(200, seed)
    curve = sw.learning_curve(Ridge(), sw.Table(X, y, segments=site), sizes=[10, 160], repeats=10, loss=loss)
    risks = [segment.risk for segment in curve.segments.values()]
    np.testing.assert_allclose(np.average(risks, axis=0, weights=np.bincount(site)), curve.risk)


@pytest.mark.parametrize("loss", ["squared", "zero-one", "log", "auc", "f1"])
def test_one_pass_gives_the_segments_of_refitting(loss):
    X, y, site = sites()
    model, y = (Ridge(), y) if loss == "squared" else (GaussianNB(), y > 0)
    fast, slow = (
        sw.learning_curve(model, sw.Table(X, y, segments=site), loss=loss, fast=way, **FEW) for way in (True, False)
    )
    assert fast.method != slow.method
    for label in range(3):
        assert_close(fast.segments[label], slow.segments[label])


def test_with_test_rows_of_ones_own_a_segment_scores_as_scikit_learn_does():
    X, y, site = sites(400)
    table = sw.Table(X[:150], y[:150] > 0, test=(X[150:], y[150:] > 0), segments=site)
    curve = sw.learning_curve(GaussianNB(), table, sizes=[150], repeats=2, loss="auc")
    chances = GaussianNB().fit(X[:150], y[:150] > 0).predict_proba(X[150:])[:, 1]
    for label, segment in curve.segments.items():
        inside = site[150:] == label
        assert segment.risk[0] == pytest.approx(1 - roc_auc_score(y[150:][inside] > 0, chances[inside]))


def test_row_weights_count_inside_a_segment():
    X, y, site = sites()
    weights, zero = np.arange(300) % 4 + 1.0, DummyRegressor(strategy="constant", constant=0)
    curve = sw.learning_curve(zero, sw.Table(X, y, weights=weights, segments=site), **FEW)
    for label, segment in curve.segments.items():
        assert segment.risk[-1] == pytest.approx(np.average(y[site == label] ** 2, weights=weights[site == label]))


def test_intervals_cover_the_closed_form():
    """Least squares on d normal features adds about mean noise × d / (n − d − 1) to each site's own noise."""
    true = NOISE**2 + (NOISE**2 @ [0.5, 0.3, 0.2]) * 3 / (100 - 4)
    covered = []
    for seed in range(60):
        X, y, site = sites(400, seed)
        table = sw.Table(X, y, segments=site)
        curves = sw.learning_curve(sw.LeastSquares(fit_intercept=False), table, sizes=[100], repeats=20).segments
        covered += [curves[k].low[0] <= true[k] <= curves[k].high[0] for k in range(3)]
    assert 0.91 <= np.mean(covered) < 1


def test_classes_as_segments_give_each_class_its_error():
    X, y, _ = sites()
    labels = np.where(y > 1.5, "rare", "common")
    curve = sw.learning_curve(DummyClassifier(), sw.Table(X, labels, segments=labels), sizes=[200], repeats=10)
    assert {label: each.risk[0] for label, each in curve.segments.items()} == {"common": 0, "rare": 1}
    assert curve.segments["common"].high[0] > 0


def test_a_score_that_needs_two_classes_says_why_a_class_has_no_curve():
    X, y, _ = sites()
    curve = sw.learning_curve(LogisticRegression(), sw.Table(X, y > 0, segments=y > 0), loss="auc", **FEW)
    assert curve.segments == {}
    assert any("needs two classes" in note for note in curve.notes)


def test_tiny_segments_are_pooled_and_named_and_gaps_are_a_segment():
    X, y, _ = sites()
    labels = pd.Series(["big"] * 260 + [None] * 30 + ["tiny"] * 6 + ["wee"] * 4)
    curve = sw.learning_curve(Ridge(), sw.Table(X, y, segments=labels), **FEW)
    rows = {label: each.setup.segment_rows for label, each in curve.segments.items()}
    assert rows == {"big": 260, "(missing)": 30, "(small segments)": 10}
    assert any("'tiny' and 'wee'" in note for note in curve.notes)


def test_a_lone_tiny_segment_keeps_its_name_with_a_warning():
    X, y, _ = sites()
    curve = sw.learning_curve(Ridge(), sw.Table(X, y, segments=["big"] * 297 + ["tiny"] * 3), **FEW)
    assert list(curve.segments) == ["big", "tiny"]
    assert "The segment 'tiny' has 3 rows, too few to judge." in curve.notes


def test_only_the_largest_of_very_many_segments_get_a_curve():
    X, y, _ = sites(2000)
    curve = sw.learning_curve(Ridge(), sw.Table(X, y, segments=(np.arange(2000) % 80).astype(str)), **FEW)
    assert len(curve.segments) == MOST_SEGMENTS
    assert sum(each.setup.segment_rows for each in curve.segments.values()) == 2000


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 300, "same label"),
        (np.arange(300).astype(str), "bands"),
        ([0, 1], "has 2 values"),
        ("site", "one column"),
    ],
)
def test_useless_segments_are_refused(labels, message):
    X, y, _ = sites()
    with pytest.raises(ValueError, match=message):
        sw.Table(X, y, segments=labels)


def test_rows_without_a_target_leave_their_labels_behind():
    X, y, site = sites()
    known = np.arange(300) % 7 > 0
    gaps = sw.learning_curve(Ridge(), sw.Table(X, np.where(known, y, np.nan), segments=site), **FEW)
    clean = sw.learning_curve(Ridge(), sw.Table(X[known], y[known], segments=site[known]), **FEW)
    for label in range(3):
        assert_close(gaps.segments[label], clean.segments[label])


def test_a_segment_of_few_groups_gets_no_interval():
    X, y, _ = sites()
    groups = np.arange(300) // 10
    curve = sw.learning_curve(Ridge(), sw.Table(X, y, groups=groups, segments=groups < 3), repeats=10)
    assert np.isnan(curve.segments[True].high).all() and np.isfinite(curve.segments[False].high[-1])


def test_a_segment_in_one_test_block_gets_no_interval_no_finding_and_no_sure_plan():
    X, y, _ = sites(400)
    table = sw.Table(X, y, time=np.arange(400), segments=np.where(np.arange(-2, 398) % 396 < 150, "old", "new"))
    found = sw.analyze(Ridge(), table, add=100, follow_up=False)
    old, new = found.segments["old"], found.segments["new"]
    assert np.isnan(old.curve.high).all() and (old.trend, old.forecast) == ("unclear", None)
    assert new.curve.low[-1] < new.curve.high[-1] and new.forecast
    assert np.isnan(found.allocation.proportional.low)
    assert any("5 test blocks" in note for note in found.curve.notes)


def test_a_scorer_names_the_segment_that_is_too_small_for_it():
    X, y, _ = sites(1000)
    table = sw.Table(X, y, segments=["big"] * 960 + ["small"] * 39 + ["one"])
    curve = sw.learning_curve(Ridge(), table, loss="r2", **FEW)
    assert list(curve.segments) == ["big", "small"]
    assert "No curve for 1 segment ('one'): the loss is not defined on so few test rows." in curve.notes


def test_labels_that_read_alike_are_one_segment_and_blanks_are_missing():
    X, y, _ = sites()
    table = sw.Table(X, y, segments=[1, "1", "", " ", None, "(missing)"] * 50)
    saved = sw.learning_curve(Ridge(), table, **FEW).to_dict()["segments"]
    assert {label: each["setup"]["segment_rows"] for label, each in saved.items()} == {"1": 100, "(missing)": 200}


def test_whole_numbers_stay_whole_beside_a_gap():
    table = sw.Table(np.arange(90.0)[:, None], np.arange(90.0), segments=[1, 2, None] * 30)
    assert [str(label) for label in table.segments.labels] == ["1", "2", "(missing)"]


def test_segments_survive_saving_workers_and_a_resume(tmp_path):
    X, y, site = sites()
    table, model, path = sw.Table(X, y, segments=site), DecisionTreeRegressor(max_depth=2), tmp_path / "run"
    curve = sw.learning_curve(model, table, checkpoint=path, **FEW)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:3]))
    curve.save(tmp_path / "curve.json")
    for other in (
        sw.load(tmp_path / "curve.json"),
        sw.learning_curve(model, table, n_jobs=2, **FEW),
        sw.learning_curve(model, table, checkpoint=path, **FEW),
    ):
        for label in range(3):
            assert_identical(other.segments[label], curve.segments[label])
    assert list(json.loads(json.dumps(curve.to_dict(), allow_nan=False))["segments"]) == ["0", "1", "2"]
    with pytest.raises(ValueError, match="segments"):
        sw.learning_curve(model, sw.Table(X, y, segments=site[::-1]), checkpoint=path, **FEW)


def test_a_quantity_is_cut_into_bands_in_their_own_order():
    ages = np.r_[np.tile(np.arange(1.0, 101), 4), [np.nan] * 40]
    segments = sw.Table(np.random.default_rng(0).normal(size=(440, 2)), np.arange(440) % 7.5, segments=ages).segments
    assert segments.labels[:4] == ("1 to 25", "26 to 50", "51 to 75", "76 to 100")
    assert segments.counts.tolist() == [100, 100, 100, 100, 40]
