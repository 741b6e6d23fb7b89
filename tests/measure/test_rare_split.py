"""Averaging over rare rows must give the curve of plain draws, with less noise."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.naive_bayes import GaussianNB
from support import plants

import samplewise as sw
from samplewise.core.losses import make_task
from samplewise.core.rows import Rows
from samplewise.measure.options import Options
from samplewise.measure.rare_split import RareSplit
from samplewise.questions.explain.lab import Lab
from samplewise.sources.base import Draw, Request, Training

SIZES = np.array([2, 20, 70, 300])


is_far = lambda rows: rows.features()[:, 0] == 1  # noqa: E731 - workers cannot import this module's functions


def measured(source, share, repeats, estimator=plants.THROUGH_ORIGIN, sizes=SIZES, seed=0, **options):
    first = sw.learning_curve(estimator, source, sizes=sizes, repeats=2, random_state=seed)
    lab = Lab(estimator, source, None, first, Options(**options))
    return lab.measure("", lab.fresh(sizes, repeats, RareSplit.of(source, is_far, share)))


@cache
def sampled_and_exact():
    sampled = [measured(plants.RISING, 0.001, 60, seed=seed) for seed in range(10)]
    return sampled, sw.exact_curve(plants.THROUGH_ORIGIN, plants.RISING, sizes=SIZES)


def two_point_table(rows, rare):
    return sw.Table(np.where(np.arange(rows) < rare, 1, 0.1)[:, None], np.ones(rows))


def table_risk(rows, rare, n):
    """Over every training set of n rows, and every other row as the test row."""
    k = np.arange(min(rare, n) + 1)
    slope = (k + 0.1 * (n - k)) / (k + 0.01 * (n - k))
    share = (rare - k) / (rows - n)
    return stats.hypergeom.pmf(k, rows, rare, n) @ (share * (slope - 1) ** 2 + (1 - share) * (slope / 10 - 1) ** 2)


@pytest.mark.parametrize("column", ["risk", "train_risk", "variance", "median"])
def test_every_column_agrees_with_the_exact_curve(column):
    sampled, exact = sampled_and_exact()
    ratios = np.array([getattr(curve, column) / getattr(exact, column) for curve in sampled])
    assert (stats.sem(ratios) < 0.04).all()
    assert (np.abs(ratios.mean(axis=0) - 1) < 3 * stats.sem(ratios) + 1e-9).all()


def test_the_noise_is_far_below_that_of_plain_draws():
    (split, *_), _ = sampled_and_exact()
    plain = sw.learning_curve(plants.THROUGH_ORIGIN, plants.RISING, sizes=SIZES, repeats=60)
    assert (split.high - split.low)[2] < (plain.high - plain.low)[2] / 8


@pytest.mark.parametrize("rare", [1, 4])
def test_a_table_gives_its_exact_mean_even_with_one_rare_row_and_past_half_the_pool(rare):
    curve = measured(two_point_table(400, rare), rare / 400, 600)
    pairs = curve.evidence.repeat_risks.reshape(-1, 2, len(SIZES)).mean(axis=1)
    truth = np.array([table_risk(400, rare, n) for n in SIZES])
    assert (np.abs(curve.risk - truth) < 3.5 * stats.sem(pairs)).all()


def test_the_interval_counts_the_luck_of_how_many_rare_rows_the_table_has():
    rows, rare = 4_000, 16
    curve = measured(two_point_table(rows, rare), rare / rows, 100, sizes=np.array([2, 20]))
    per_row = table_risk(rows, rare + 1, 20) - table_risk(rows, rare, 20)
    as_a_test_row = table_risk(rows, rare, 20) / rare
    assert 0 < curve.evidence.training_effects[-1, 1] < (per_row + as_a_test_row) * rare**0.5
    (rise,) = sw.diagnose(curve).evidence
    assert rise.high - rise.low > 2 * rise.height / rare**0.5


def test_one_pass_refitting_and_workers_agree():
    table = two_point_table(1_000, 5)
    quick, slow = measured(table, 0.005, 5), measured(table, 0.005, 5, fast=False, n_jobs=2)
    assert (quick.method, slow.method) == ("least-squares", "refit")
    assert quick.risk == pytest.approx(slow.risk, rel=1e-9)


def test_a_classifier_still_gets_every_class():
    X = np.random.default_rng(0).random((300, 1)) / 2
    X[:3] = 1
    curve = measured(sw.Table(X, np.arange(300) % 10 == 5), 0.01, 6, GaussianNB(), np.array([4, 40]))
    assert np.isfinite(curve.risk).all()
    assert any("swapped in" in note for note in curve.notes)


@pytest.mark.parametrize("design", [{"groups": np.arange(100) // 2}, {"time": np.arange(100)}, {"stratify": True}])
def test_rows_that_cannot_be_reordered_are_not_split(design):
    assert RareSplit.of(sw.Table(np.eye(100), np.arange(100) % 2, **design), is_far, 0.01) is None


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=1, max_size=30), st.sets(st.integers(1, 40), min_size=1), st.integers(0, 99))
def test_the_subsets_hold_the_stated_rare_rows_whatever_other_sizes_are_asked(marks, sizes, seed):
    X = np.array([*marks, *[False] * (40 - len(marks))], dtype=float)[:, None]
    rows, sizes = Rows.whole(X, np.zeros(40)), np.array(sorted(sizes))
    request = Request(make_task(plants.THROUGH_ORIGIN, rows.y, [None]), sizes, 1, seed)
    natural, split = Draw((Training(rows, np.array([40])),), rows), RareSplit(is_far, len(marks))
    draw = split.apply(natural, request, 0, is_table=False)
    within = np.minimum(sizes, len(marks))
    assert draw.strata.probabilities[0] == pytest.approx(
        stats.hypergeom.pmf(0, len(marks), sum(marks), within), abs=1e-12
    )
    for i, size in enumerate(sizes):
        alone = split.apply(natural, replace(request, sizes=sizes[[i]]), 0, is_table=False)
        for side in np.flatnonzero(draw.strata.probabilities[:, i]):
            subset = draw.trainings[side].rows.index[:size]
            assert len(set(subset)) == size
            assert X[subset].sum() == draw.strata.rare_counts[side, i]
            assert set(subset) == set(alone.trainings[side].rows.index)
