"""A loss or a source is one new file and one line, exactly as docs/architecture.md gives it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.datasets import load_diabetes
from support.models import Mean, linear_rows

import samplewise as sw
from samplewise.cli.main import main
from samplewise.core import losses


def from_the_manual(name):
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", page, re.S) if f"class {name}(" in block)
    exec(code, file := {})
    return file[name]


def test_a_new_loss_reaches_the_terminal_the_report_the_baseline_and_the_forecast(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(losses, "LOSSES", [*losses.LOSSES, from_the_manual("Huber")])
    report, saved = tmp_path / "report.html", tmp_path / "curve.json"
    flags = ["--loss", "huber", "--repeats", "4", "--no-follow-up", "--out", str(report), "--save", str(saved)]
    assert main(["analyze", "--example", "diabetes", *flags]) == 0
    y = load_diabetes().target
    baseline = optimize.minimize_scalar(lambda guess: special.huber(1, y - guess).mean(), (y.min(), y.max())).fun
    for text in (" ".join(capsys.readouterr().out.split()), report.read_text(encoding="utf-8")):
        assert "Huber loss" in text and f"Ignoring the features would give {baseline:.1f}" in text
    assert main(["forecast", str(saved), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert 0.8 * found["curve"]["risk"][-1] < found["forecast"]["risk"][-1] < found["curve"]["risk"][-1] < baseline


def test_a_new_source_is_measured_analysed_and_reported(tmp_path):
    X, y = linear_rows(200, 6)
    source = from_the_manual("Resampled")(X, y)
    curve = sw.learning_curve(Mean(), source, sizes=[2, 5], repeats=600)
    assert curve.variance == pytest.approx(np.var(y) / curve.sizes, rel=0.2)
    found = sw.analyze(sw.LeastSquares(), source, sizes=[3, 5, 7, 10, 20, 40, 80], repeats=40, max_fits=3000)
    assert found.causes[0].kind == "interpolation" and "failed" not in " ".join(found.notes)
    sw.report(found, tmp_path / "report.html")
    assert "resampled" in (tmp_path / "report.html").read_text(encoding="utf-8")
