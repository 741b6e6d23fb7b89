"""Two runs never mix their draws, and a saved curve loses nothing."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from support.models import class_rows, linear_rows

import samplewise as sw
from samplewise.measure.resuming.checkpoint import locked

HOLDER = """
import sys
from samplewise.measure.resuming.checkpoint import locked
with locked(sys.argv[1]):
    print("held", flush=True)
    sys.stdin.read()
"""


def measured(checkpoint=None, seed=0, repeats=4):
    return sw.learning_curve(
        Ridge(), *linear_rows(60, seed=seed), sizes=[9, 30], repeats=repeats, checkpoint=checkpoint
    )


def test_a_second_run_is_refused_until_the_first_is_killed(tmp_path):
    (tmp_path / "alias").symlink_to(path := tmp_path / "run")
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline().strip() == b"held"
        with pytest.raises(ValueError, match="in use by another run"):
            measured(tmp_path / "alias")
        first.kill()
    np.testing.assert_array_equal(measured(path).risk, measured().risk)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["alias", "run"]


def test_a_run_in_another_thread_is_refused(tmp_path):
    with locked(tmp_path / "run"), ThreadPoolExecutor(1) as threads:
        measured(tmp_path / "run")
        assert "in use" in str(threads.submit(measured, tmp_path / "run").exception())


def test_the_draws_of_another_run_count_for_nothing(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    measured(ours, repeats=2)
    measured(theirs, seed=1)
    with ours.open("a") as file:
        file.writelines(theirs.read_text().splitlines(keepends=True)[1:])
    resumed = measured(ours)
    np.testing.assert_array_equal(resumed.risk, measured().risk)
    assert resumed.findings[0].values == {"reused": 2, "repeats": 4}


def test_a_saved_curve_keeps_its_calibration_and_findings(tmp_path):
    X, y = class_rows(900)
    kept = (y == 0) | (np.arange(900) % 7 == 0)
    curve = sw.analyze(LogisticRegression(), X[kept], y[kept], rivals=False, repeats=4, follow_up=False).curve
    curve.save(tmp_path / "curve.json")
    loaded = sw.load(tmp_path / "curve.json")
    assert np.isfinite(curve.slopes.slope).any() and "default-loss" in [each.kind for each in curve.findings]
    assert [vars(each) for each in loaded.findings] == [vars(each) for each in curve.findings]
    np.testing.assert_array_equal(loaded.slopes.slope, curve.slopes.slope)
    loaded.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads((tmp_path / "curve.json").read_text())
