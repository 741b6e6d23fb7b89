"""Workers, checkpoints and budgets."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor
from support.models import Mean, linear_rows
from support.running import assert_identical, count_fits, wait_for
from threadpoolctl import threadpool_info, threadpool_limits

import samplewise as sw
from samplewise.measure.resuming.fingerprint import fingerprint

X, y = linear_rows(200)
SIZES = [10, 40, 160]


@pytest.mark.parametrize("model", [ExtraTreeRegressor(), Ridge()])
def test_workers_change_nothing(model):
    alone, shared = (sw.learning_curve(model, X, y, sizes=SIZES, repeats=9, n_jobs=jobs) for jobs in (None, 2))
    assert_identical(shared, alone)


def test_fits_run_on_one_thread_and_the_limit_is_lifted_after():
    class Threads(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.full(len(X), max(pool["num_threads"] for pool in threadpool_info()))

    with threadpool_limits(2):
        before = threadpool_info()
        assert sw.learning_curve(Threads(), X, 0 * y, sizes=[5], repeats=2).risk[0] == pytest.approx(1)
        assert threadpool_info() == before


def test_more_repeats_compute_only_the_new_ones(tmp_path):
    model, options = Mean(log=str(tmp_path / "fits")), {"sizes": SIZES, "checkpoint": tmp_path / "run"}
    few = sw.learning_curve(model, X, y, repeats=4, **options)
    more = sw.learning_curve(model, X, y, repeats=10, **options)
    assert_identical(sw.learning_curve(model, X, y, repeats=4, **options), few)
    assert count_fits(model) == 10 * len(SIZES)
    assert_identical(more, sw.learning_curve(Mean(), X, y, sizes=SIZES, repeats=10))
    header, *draws = map(json.loads, (tmp_path / "run").read_text().splitlines())
    assert header["format"] == 4 and len(draws) == 5


def test_an_odd_number_of_repeats_extends_too(tmp_path):
    for repeats in (3, 6, 3):
        resumed = sw.learning_curve(Mean(), X, y, sizes=SIZES, repeats=repeats, checkpoint=tmp_path / "run")
        assert_identical(resumed, sw.learning_curve(Mean(), X, y, sizes=SIZES, repeats=repeats))


def test_a_killed_run_resumes_to_the_identical_curve(tmp_path):
    model, path = Mean(seconds=0.02, log=str(tmp_path / "fits")), tmp_path / "run"
    script = (
        "import samplewise as sw; from support.models import *;"
        f"sw.learning_curve(Mean(0.02, log={model.log!r}), *linear_rows(200), sizes={SIZES}, checkpoint={str(path)!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[1]) as child:
        wait_for(lambda: count_fits(model) > 24)
        child.kill()
    with path.open("a") as file:
        file.write('{"number": 19, "sco')  # a line that the kill cut short
    before = count_fits(model)
    resumed = sw.learning_curve(model, X, y, sizes=SIZES, checkpoint=path)
    assert 0 < count_fits(model) - before <= 120 - 24
    assert_identical(resumed, sw.learning_curve(Mean(), X, y, sizes=SIZES))
    assert_identical(sw.learning_curve(model, X, y, sizes=SIZES, checkpoint=path), resumed)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"data": sw.Table(np.where(X[77, 1] == X, 0, X), y)}, "data"),
        ({"data": sw.Table(X, y + 1)}, "data"),
        ({"data": sw.Table(X, y, groups=np.arange(200) // 2)}, "data"),
        ({"data": sw.Table(X, y, weights=np.arange(200))}, "data"),
        ({"estimator": Ridge(alpha=2)}, "model"),
        ({"loss": lambda y, p: abs(y - p) ** 3}, "loss"),
        ({"sizes": [10, 41]}, "sizes"),
        ({"random_state": 1}, "seed"),
    ],
)
def test_a_checkpoint_of_another_run_is_refused_by_name(change, named, tmp_path):
    call = {
        "estimator": Ridge(),
        "data": sw.Table(X, y),
        "sizes": [10, 40],
        "repeats": 2,
        "loss": lambda y, p: abs(y - p) ** 1.5,
    }
    sw.learning_curve(**call, checkpoint=tmp_path / "run")
    kept = (tmp_path / "run").read_bytes()
    with pytest.raises(ValueError, match=f"differs in its {named}"):
        sw.learning_curve(**call | change, checkpoint=tmp_path / "run")
    assert (tmp_path / "run").read_bytes() == kept


def test_another_file_is_never_overwritten(tmp_path):
    (tmp_path / "data.csv").write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match="not a samplewise checkpoint"):
        sw.learning_curve(Ridge(), X, y, checkpoint=tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "a,b\n1,2\n"


def test_a_checkpoint_ignores_a_fit_that_cloning_undoes(tmp_path):
    for model in (Ridge(), Ridge().fit(X, y)):
        curve = sw.learning_curve(model, X, y, sizes=SIZES, repeats=2, checkpoint=tmp_path / "run")
    assert "Resumed from a checkpoint, which held 2 of 2 repeats." in curve.notes


@pytest.mark.parametrize(("budget", "largest"), [(400, 160), (60, 160), (8, 80)])
def test_a_budget_is_kept_and_what_it_cut_is_noted(budget, largest, clock):
    curve = sw.learning_curve(Mean(seconds=0.01, seconds_per_row=0.025), X, y, budget=budget)
    assert 0.5 * budget < clock[0] <= budget
    assert curve.sizes[-1] <= largest and (curve.sizes[-1] == 160) == (largest == 160)
    assert f"budget of {budget} s" in curve.notes[-1] and "left out" in curve.notes[-1]


def test_a_generous_budget_changes_nothing(clock):
    assert_identical(sw.learning_curve(Mean(seconds=0.01), X, y, budget=1e4), sw.learning_curve(Mean(), X, y))


def test_a_resume_keeps_the_sizes_that_the_budget_chose(clock, tmp_path):
    first, again = (sw.learning_curve(Mean(seconds=0.1), X, y, budget=4, checkpoint=tmp_path / "run") for _ in range(2))
    assert_identical(again, first)
    assert clock[0] <= 4


def test_a_fingerprint_sees_what_a_function_captures_or_reads(monkeypatch):
    def picking(columns):
        return lambda X: X[:, columns] * len(SIZES)

    before = fingerprint(picking([1]))
    assert fingerprint(picking([1])) == before != fingerprint(picking([2]))
    monkeypatch.setitem(globals(), "SIZES", [1])
    assert fingerprint(picking([1])) != before
