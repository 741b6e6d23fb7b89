"""Workers, signals, full disks, budgets and long runs."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest
import sklearn
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.models import Mean, linear_rows
from support.running import assert_identical, wait_for
from threadpoolctl import threadpool_info

import samplewise as sw
from samplewise.cli.main import main
from samplewise.core import files, progress
from samplewise.measure.running import workers
from samplewise.measure.running.budget import Budget
from samplewise.paths import choose

X, y = linear_rows(200)
FEW = {"sizes": [10, 40], "repeats": 6}
QUICK = ("sweep", "--example", "iris", "--model", "tree", "--param", "max_depth", "--values", "1,2", "--repeats", "2")


def test_workers_get_scikit_learns_configuration():
    weights = np.where(np.arange(200) % 2, 1, 0.01)
    table = sw.Table(X / weights[:, None], y, weights=weights)
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_pipeline(*(step.set_fit_request(sample_weight=True) for step in (StandardScaler(), Ridge(10))))
        assert_identical(*(sw.learning_curve(model, table, n_jobs=n, **FEW) for n in (1, 2)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_other_back_ends_give_the_same_curve_and_leave_warnings_alone(backend):
    options, before = FEW | {"loss": lambda y, guess: abs(y - guess) ** 3}, list(warnings.filters)
    with joblib.parallel_config(backend, n_jobs=2):
        shared = sw.learning_curve(Mean(seconds_per_row=2e-4), X, y, **options)
    assert warnings.filters == before
    assert_identical(shared, sw.learning_curve(Mean(), X, y, **options))


def test_lightgbm_is_capped_at_one_thread_wherever_it_is_called():
    pytest.importorskip("lightgbm")

    def cap():
        return next(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "lightgbm")

    class Cap(Mean):
        def predict(self, X):
            return np.full(len(X), cap())

    before = cap()
    assert sw.learning_curve(Cap(), X, 0 * y + 1, **FEW).risk.tolist() == [0, 0]
    assert cap() == before


class Homebound(Mean):
    """Dies in any process but the one that made it."""

    def __init__(self, home=None):
        super().__init__()
        self.home = home

    def fit(self, X, y):
        return super().fit(X, y) if os.getpid() == self.home else os._exit(9)


def test_a_dead_worker_gets_a_message_or_is_done_without_if_none_was_asked_for(monkeypatch):
    with pytest.raises(ValueError, match="worker process died"):
        sw.learning_curve(Homebound(os.getpid()), X, y, n_jobs=2, **FEW)
    monkeypatch.setattr("samplewise.measure.running.pace.Pace.seconds_per_draw", lambda pace, done: 100.0)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    curve = sw.learning_curve(Homebound(os.getpid()), X, y, n_jobs=workers.AsNeeded(), **FEW)
    assert_identical(curve, sw.learning_curve(Mean(), X, y, **FEW))


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_workers_end_with_the_command(stop, code, tmp_path):
    log = tmp_path / "fits"
    (tmp_path / "own.py").write_text(
        "import time\nclass Slow:\n  predict = None\n"
        f"  def fit(self, X, y):\n    open({str(log)!r}, 'w')\n    time.sleep(200)\n"
    )
    command = "-m samplewise analyze --example diabetes --model own:Slow --sizes 20 --jobs 2 --quiet"
    folders = os.pathsep.join([str(tmp_path), str(Path(sw.__file__).parents[1])])
    with subprocess.Popen([sys.executable, *command.split()], env=os.environ | {"PYTHONPATH": folders}) as parent:
        wait_for(log.exists)
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(stop)
    assert parent.returncode == code and len(children) >= 2

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_for(lambda: not any(map(is_alive, children)))


@pytest.fixture
def handed_over(monkeypatch):
    """The draws of each hand-over to workers, which are played by this process."""
    calls = []

    def dispatch(run, numbers, count):
        calls.append(numbers)
        yield from (workers.tally_draw(run, number) for number in numbers)

    monkeypatch.setattr(workers, "_dispatch", dispatch)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    return calls


def test_workers_are_started_for_a_long_run_alone_and_then_reused(clock, handed_over):
    def measure(seconds_per_row, repeats):
        curve = sw.learning_curve(Mean(seconds_per_row=seconds_per_row), X, y, repeats=repeats, n_jobs=job)
        assert_identical(curve, sw.learning_curve(Mean(), X, y, repeats=repeats))

    job = workers.AsNeeded()
    measure(0.001, 10)  # 5 s in all
    assert handed_over == []
    measure(0.05, 4)  # two draws of 50 s: waiting for the first would leave nothing to share
    assert handed_over == [[0, 1]]
    measure(0.001, 10)
    assert len(handed_over) == 2


def test_a_long_run_says_how_long_after_its_first_fits(clock, monkeypatch):
    lines = []
    monkeypatch.setattr(progress, "tell", lambda line: lines.append((clock[0], line)))
    sw.learning_curve(Mean(seconds=0.001), X, y, progress=True)
    assert [line for _, line in lines] == ["Measuring..."]
    sw.learning_curve(Mean(seconds_per_row=0.1), X, y, progress=True)
    (when, line), total = lines[2], clock[0] / 60
    assert when < 10 and "--budget" in line
    assert 0.5 * total < int(line.removeprefix("Measuring will take about ").split(" min")[0]) < 2 * total
    assert sum("--budget" in line for _, line in lines) == 1 and len(lines) < 40


def test_the_time_left_beside_a_slow_model_does_not_take_its_rivals_to_be_as_slow(clock, monkeypatch):
    lines = []
    monkeypatch.setattr(progress, "tell", lines.append)
    fit = KernelRidge.fit
    monkeypatch.setattr(KernelRidge, "fit", lambda model, X, y: time.sleep(0.1 * len(y)) or fit(model, X, y))
    sw.analyze(KernelRidge(), X, y, repeats=10, fast=False, follow_up=False, progress=True)
    told = next(int(line.split("will take about ")[1].split(" min")[0]) for line in lines if "will take" in line)
    assert 0.5 * clock[0] < 60 * told < 2 * clock[0]


def test_a_silence_is_broken(monkeypatch):
    lines = []
    monkeypatch.setattr(progress, "tell", lines.append)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    with progress.heartbeat(limited=False):
        wait_for(lambda: lines)
    assert lines[0].startswith("Still working: ")


def test_a_sweep_keeps_its_budget_by_leaving_values_out(clock, tmp_path):
    def sweep():
        values = np.linspace(0.5, 1.5, 50)
        return sw.complexity_curve(Mean(), X, y, param="seconds", values=values, budget=30, checkpoint=tmp_path / "run")

    curve = sweep()
    assert 15 < clock[0] <= 30 and curve.values[[0, -1]].tolist() == [0.5, 1.5] and np.isfinite(curve.risk).all()
    assert f"{50 - len(curve.values)} of the values were left out" in " ".join(curve.notes)
    assert sweep().values.tolist() == curve.values.tolist() and clock[0] <= 30


def test_a_sweep_sees_that_its_fits_grow_with_the_rows(clock):
    model, rows = Mean(seconds=1, seconds_per_row=0.004), linear_rows(4000)
    sw.complexity_curve(model, *rows, param="log", values=[None] * 20, budget=32)
    assert clock[0] < 45  # planned on the first timing alone, it takes twice the budget or more


@pytest.mark.parametrize("sweep", [sw.complexity_curve, partial(sw.complexity_map, sizes=[20])])
def test_a_short_budget_does_not_even_check_most_values_of_a_long_sweep(sweep, clock):
    found = sweep(Ridge(), X, y, param="alpha", values=range(1, 10_001), repeats=2, budget=1)
    assert found.values[[0, -1]].tolist() == [1, 10_000] and len(found.values) <= 100
    assert "no more than 100 of the 10,000 values" in " ".join(found.notes)


def test_a_one_pass_run_keeps_its_budget(clock, monkeypatch):
    predict = choose._predict
    monkeypatch.setattr(choose, "_predict", lambda *given: time.sleep(given[-1].largest / 10) or predict(*given))
    curve = sw.learning_curve(Ridge(), X, y, budget=20)
    assert curve.method == "ridge" and 10 < clock[0] < 23 and 16 <= curve.sizes[-1] < 160


def test_a_part_of_a_budget_ends_sooner_under_the_same_name(clock):
    whole = Budget(10)
    time.sleep(2)
    assert (whole.part(0.25).seconds, whole.part(0.25).seconds_left, whole.seconds_left) == (10, 2, 8)


def test_a_rewritten_file_keeps_its_mode(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    files.write_atomically(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_on_a_full_disk_the_answer_is_printed_and_each_failed_file_is_named_once(tmp_path, monkeypatch, capsys):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", no_room)
    Path("old.json").write_text("kept")
    flags = "--sizes 20,80 --repeats 2 --no-follow-up --json --save old.json --plot new.png --checkpoint run.jsonl"
    assert main(["analyze", "--example", "iris", "--model", "lda", *flags.split()]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["curve"]["sizes"] == [20, 80] and "Cannot write run.jsonl" in out
    assert err.count("old.json") == err.count("new.png") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_files_are_written_though_the_reader_of_the_answer_and_the_log_has_gone(flags, tmp_path, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as out, open(os.dup(writing), "w") as err, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "stderr", err)
        assert main([*QUICK, *flags, "--plot", str(tmp_path / "plot.svg")]) == 0
    assert (tmp_path / "plot.svg").stat().st_size
