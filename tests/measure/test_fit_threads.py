"""Threads share out the quick fits of a draw, and change no number."""

import threading

import numpy as np
import pytest
from sklearn import config_context, get_config
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

import samplewise as sw
from samplewise.core.abandon import abandoned
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare
from samplewise.measure.running import workers
from samplewise.measure.running.fit_threads import count_threads, fit_threads, in_threads
from samplewise.measure.tally import tally_draw
from samplewise.paths import quick

RNG = np.random.default_rng(0)
X = RNG.normal(size=(900, 8))
Y = np.rint(9 * (X[:, 0] * X[:, 1] + RNG.normal(size=900)))


def run_of(model, sizes=(50, 720), X=X, y=Y):
    return prepare([model], sw.Table(X, y), sizes, [None], Options(repeats=2))


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("name", ["blend", "forest", "boosting"])
def test_one_pair_of_repeats_is_shared_out_and_gives_the_same_curve(name, classify, monkeypatch):
    model, y = sw.named_model(name, classify=classify), np.digitize(Y, [-4, 4]) if classify else Y
    alone = sw.learning_curve(model, X, y, sizes=[90, 180, 720], repeats=2, n_jobs=1)
    threads, block = set(), quick._block
    monkeypatch.setattr(quick, "_block", lambda *call: threads.add(threading.current_thread()) or block(*call))
    shared = sw.learning_curve(model, X, y, sizes=[90, 180, 720], repeats=2, n_jobs=2)
    assert len(threads - {threading.main_thread()}) == 2
    for column in ("risk", "low", "high", "train_risk", "variance"):
        np.testing.assert_array_equal(getattr(shared, column), getattr(alone, column))
    assert shared.notes == alone.notes and (shared.fit_time > 0).all()


def test_a_fit_that_fails_is_reported_as_without_threads():
    wild = np.where(np.arange(900)[:, None] == 7, 1e60, X)  # too large for a forest
    run = run_of(RandomForestRegressor(2), X=wild)
    with fit_threads(2) as schedule:
        shared = tally_draw(run, 0, schedule=schedule)
    assert shared.failed.any() and "float32" in shared.errors[0]
    assert shared.errors == (alone := tally_draw(run, 0)).errors and shared.warnings == alone.warnings


@pytest.mark.parametrize(
    ("model", "draws", "cores", "threads"),
    [
        (RandomForestRegressor(2), 1, 2, 2),
        (RandomForestRegressor(2), 2, 64, 4),
        (RandomForestRegressor(2), 1, 1, 1),
        (RandomForestRegressor(2), 50, 2, 1),
        (RandomForestRegressor(2, max_samples=0.5), 1, 2, 1),
        (HistGradientBoostingRegressor(early_stopping=True), 1, 2, 1),
    ],
)
def test_threads_are_left_out_where_workers_do_better(model, draws, cores, threads):
    assert count_threads(run_of(model), draws, cores) == threads


@pytest.mark.parametrize(("sizes", "first"), [([1, 2, 4, 1, 2], {4, 1}), ([1, 2, 4, 1, 2, 4], {1})])
def test_a_lone_largest_fit_starts_at_once(sizes, first):
    begun, both = [], threading.Barrier(2, timeout=30)

    def fit_of(size):
        def fit():
            if threading.current_thread() not in dict(begun):
                begun.append((threading.current_thread(), size))
                both.wait()
            return size

        return fit

    with fit_threads(2) as schedule:
        results = [schedule(size, fit_of(size)) for size in sizes]
        assert [result() for result in results] == sizes
    assert set(dict(begun).values()) == first


@pytest.mark.parametrize("name", ["blend", "forest", "boosting"])
def test_an_interruption_ends_the_fits_that_have_started(name, monkeypatch):
    run, before, ends, block = run_of(sw.named_model(name, classify=False)), threading.active_count(), [], quick._block
    begun = threading.Event()

    def late_fit(*call):
        begun.set()
        abandoned.get().wait(30)
        try:
            block(*call)
        except KeyboardInterrupt:
            ends.append("abandoned")
        else:
            ends.append("finished")

    def interrupted(future):
        begun.wait(30)
        raise KeyboardInterrupt

    monkeypatch.setattr(quick, "_block", late_fit)
    monkeypatch.setattr("concurrent.futures.Future.result", interrupted)
    with pytest.raises(KeyboardInterrupt), fit_threads(2) as schedule:
        tally_draw(run, 0, schedule=schedule)
    assert set(ends) == {"abandoned"} and threading.active_count() <= before


def test_threads_have_the_callers_configuration():
    with config_context(working_memory=7):
        assert in_threads([lambda: get_config()["working_memory"]], 2) == [7]


def test_a_short_analysis_on_two_cores_starts_no_workers(monkeypatch):
    monkeypatch.setattr(workers, "_dispatch", lambda *_: pytest.fail("Workers were started."))
    alone, shared = (sw.analyze(None, X[:300], Y[:300], repeats=4, n_jobs=cores).advice for cores in (1, 2))
    assert shared.to_dict() == alone.to_dict()


@pytest.mark.parametrize("gaps", [False, True])
def test_transformers_that_give_frames_change_no_advice(gaps):
    rows = np.where(X[:200] > 2, np.nan, X[:200]) if gaps else X[:200]
    plain = sw.analyze(None, rows, Y[:200], repeats=2, n_jobs=2).advice
    with config_context(transform_output="pandas"):
        assert sw.analyze(None, rows, Y[:200], repeats=2, n_jobs=2).advice.to_dict() == plain.to_dict()
