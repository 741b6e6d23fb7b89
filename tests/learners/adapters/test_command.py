import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from support.models import class_rows, linear_rows
from support.running import assert_close, assert_identical, wait_for

import samplewise as sw

X, y = linear_rows(60)
FEW = {"sizes": [12, 40], "repeats": 2}
FILES = ["{train}", "{new}", "{out}"]
READ = """
import csv, os, sys, time
train, new = (list(csv.reader(open(path)))[1:] for path in sys.argv[1:3])
def write(*rows):
    with open(sys.argv[3], "w", newline="") as file:
        csv.writer(file).writerows(rows)
"""
LEAST_SQUARES = """
import numpy as np
train, new = np.array(train, float), np.array(new, float)
root = np.sqrt(np.loadtxt(sys.argv[4], skiprows=1))
line = np.linalg.lstsq(np.c_[train[:, :-1], np.ones(len(train))] * root[:, None], train[:, -1] * root)[0]
write(["guess"], *(np.c_[new, np.ones(len(new))] @ line)[:, None].tolist())
"""
MEAN = "write(['guess'], *[[sum(float(row[-1]) for row in train) / len(train)]] * len(new))"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the fits' folders go. Nothing may stay in it."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    yield folder
    assert not list(folder.glob("samplewise-*"))


def program(code, *more, classify=False, **options):
    Path("my fit.py").write_text(READ + code)
    return sw.CommandModel([sys.executable, "my fit.py", *FILES, *more], classify, **options)


def test_a_program_gives_the_curve_of_the_estimator_that_it_matches():
    table = sw.Table(X, y, weights=np.linspace(0.5, 2, 60))
    measured = sw.learning_curve(program(LEAST_SQUARES, "{weights}"), table, **FEW)
    assert_close(measured, sw.learning_curve(LinearRegression(), table, **FEW))


@pytest.mark.parametrize("names", [["01", "1.5", "NA"], ["a,b", 'say "no"'], [3, 10], [False, True]], ids=str)
def test_probabilities_are_matched_to_the_classes_by_their_headers(names):
    features, codes = class_rows(60, classes=len(names))
    table = sw.Table(features, np.array(names)[codes])
    code = """
labels = [row[-1] for row in train]
classes = sorted(set(labels), reverse=True)
write(classes, *[[labels.count(label) / len(labels) for label in classes]] * len(new))
"""
    measured = sw.learning_curve(program(code, classify=True), table, loss="brier", **FEW)
    assert_close(measured, sw.learning_curve(DummyClassifier(), table, loss="brier", **FEW))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_r_script_of_the_manual_is_logistic_regression():
    features, codes = class_rows(200)
    table = sw.Table(pd.DataFrame(features, columns=["a b", "c", "d"]), np.array(["no", "yes"])[codes])
    script = Path(__file__).parents[3] / "examples" / "fit.R"
    options = {"sizes": [100, 160], "repeats": 2, "loss": "brier"}
    measured = sw.learning_curve(sw.CommandModel(["Rscript", script, *FILES]), table, **options)
    assert_close(
        measured, sw.learning_curve(LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12), table, **options)
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.stderr.write('chatter ' * 999); sys.exit('no such column')", "status 1.*ends: .*no such column"),
        ("print('forgot', file=sys.stderr)", "wrote nothing to {out}.*ends: forgot"),
        ("write(['guess'], [1], [2]); print('short', file=sys.stderr)", "2 rows of predictions for .*ends: short"),
        ("write(*[[1]] * len(new))", "rows of predictions for"),
        ("write(['guess'], *[['high']] * len(new))", "must be a number"),
    ],
)
def test_a_failure_gives_the_end_of_standard_error(code, message):
    with pytest.raises(ValueError, match=message):
        sw.learning_curve(program(code), X, y, **FEW)


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("fit {train} {new}", {}, "lacks {out}"),
        ("fit '{train} {new} {out}", {}, "cannot be split"),
        ("fit {train} {new} {out}", {"timeout": 0}, "positive number of seconds"),
        ("no-such-program {train} {new} {out}", {}, "cannot start no-such-program"),
    ],
)
def test_a_bad_command_is_refused(command, options, message):
    with pytest.raises(ValueError, match=message):
        sw.learning_curve(sw.CommandModel(command, False, **options), X, y, **FEW)


def test_no_shell_reads_the_words_and_each_fit_has_an_empty_folder():
    code = f"assert sys.argv[4] == '$HOME; *' and not os.path.exists('left')\nopen('left', 'w')\n{MEAN}"
    assert np.isfinite(sw.learning_curve(program(code, "$HOME; *"), X, y, **FEW).risk).all()
    assert not Path("left").exists()


def test_a_fit_over_its_time_limit_fails_alone():
    curve = sw.learning_curve(program(f"time.sleep(600 * (len(train) > 20))\n{MEAN}", timeout=2), X, y, **FEW)
    assert np.isnan(curve.risk).tolist() == [False, True]
    assert any("time limit of 2 s" in note for note in curve.notes)


def test_a_checkpoint_notices_a_changed_script():
    first, again = (sw.learning_curve(program(MEAN), X, y, checkpoint="run", **FEW) for _ in range(2))
    assert_identical(first, again)
    assert any("Resumed" in note for note in again.notes)
    with pytest.raises(ValueError, match="differs in its model"):
        sw.learning_curve(program(MEAN + "\nprint()"), X, y, checkpoint="run", **FEW)


def test_a_sweep_fills_in_a_placeholder():
    model = program("write(['guess'], *[[sys.argv[4]]] * len(new))", "{level}", settings={"level": 0})
    swept = sw.complexity_curve(model, X, np.zeros(60), param="level", values=[1, 3], size=12, repeats=2)
    assert swept.risk.tolist() == [1, 9]


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 2)])
def test_a_stop_ends_the_program_too(stop, jobs, tmp_path):
    pd.DataFrame(X).assign(y=y).add_prefix("c").to_csv("rows.csv", index=False)
    (started := tmp_path / "started").mkdir()
    program(f"open(os.path.join({str(started)!r}, str(os.getpid())), 'w'); time.sleep(600)")
    command = f"'{sys.executable}' 'my fit.py' {' '.join(FILES)}"
    flags = ["--target", "cy", "--command", command, "--sizes", "12,40", "--jobs", str(jobs)]
    with subprocess.Popen([sys.executable, "-m", "samplewise", "analyze", "rows.csv", *flags]) as run:
        wait_for(lambda: len(list(started.iterdir())) >= jobs)
        programs = [psutil.Process(int(path.name)) for path in started.iterdir()]
        run.send_signal(stop)
        assert run.wait(60) == 128 + stop
    wait_for(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in programs), 10)
