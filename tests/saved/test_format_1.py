"""Files that a released version wrote. They must open, whole, in every later one: never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
from support.models import Mean

import samplewise as sw

HERE = Path(__file__).parent
X, y = np.arange(20.0)[:, None], np.arange(20.0) ** 2 % 7


def test_a_saved_curve_opens_whole(tmp_path):
    sw.load(HERE / "curve-1.json").save(tmp_path / "again.json")
    old, new = (json.loads(path.read_text()) for path in (HERE / "curve-1.json", tmp_path / "again.json"))
    assert {name: new[name] for name in old if name != "format"} | {"format": 1} == old


def test_a_checkpoint_resumes_without_a_fit(tmp_path, monkeypatch):
    path = shutil.copy(HERE / "checkpoint-1.jsonl", tmp_path)
    monkeypatch.setattr(Mean, "fit", None)
    curve = sw.learning_curve(Mean(), X, y, sizes=[2, 8, 16], repeats=4, checkpoint=path)
    np.testing.assert_allclose(curve.high, sw.load(HERE / "curve-1.json").high)
