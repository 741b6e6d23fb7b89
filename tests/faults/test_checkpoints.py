"""A checkpoint notices every change, and keeps all the work that is still good."""

import errno
import json
import runpy
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from release import calls
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.metrics import d2_pinball_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from support.models import Mean, linear_rows
from support.running import assert_identical, count_fits

import samplewise as sw
from samplewise.measure import defaults
from samplewise.measure.resuming.fingerprint import fingerprint

X, y = linear_rows(200)
CODES = pd.DataFrame({"a": X[:, 0], "b": np.arange(200) % 3})


@pytest.fixture
def measure(tmp_path):
    def measure(estimator=None, data=None, **options):
        options = {"sizes": [10, 40], "repeats": 2, "checkpoint": tmp_path / "run"} | options
        return sw.learning_curve(Mean() if estimator is None else estimator, data or sw.Table(X, y), **options)

    return measure


def was_resumed(curve):
    return any(note.startswith("Resumed from a checkpoint") for note in curve.notes)


def one_cell(changed):
    return np.where((X[100, 1] == X) & changed, 0, X)


def as_polars(changed):
    return sw.Table(pytest.importorskip("polars").DataFrame(one_cell(changed)), y)


def scaled_by(factor):
    return make_scorer(lambda y, guess: factor * np.mean(np.abs(y - guess)), greater_is_better=False)


def priced(prices):
    return lambda y, guess: np.array([prices["miss"] * abs(gap) for gap in y - guess])


class Tariff:
    def __init__(self, price):
        self.price = price

    def loss(self, y, guess):
        return self.price * np.abs(y - guess)

    def __call__(self, model, X, y):
        return -self.loss(y, model.predict(X)).mean()


def stacked_on(teacher):
    return make_pipeline(FunctionTransformer(lambda X: teacher.predict(X)[:, None]), Ridge())


def typed(dtype):
    return sw.Table(CODES.astype({"b": dtype}), y)


CALLS = {
    "data: categorical": lambda new: {"data": typed("category" if new else int)},
    "data: nullable": lambda new: {"data": typed("Int64" if new else int)},
    "data: order of categories": lambda new: {"data": typed(pd.CategoricalDtype([0, 1, 2], ordered=new))},
    "data: polars": lambda new: {"data": as_polars(new)},
    "data: text like an address": lambda new: {"data": sw.Table([f"fault at 0x{new:d}"] * 200, y)},
    "data: tied times": lambda new: {"data": sw.Table(X, y, time=np.minimum(np.arange(200), 200 - 20 * new))},
    "model: frozen": lambda new: {
        "estimator": make_pipeline(FrozenEstimator(StandardScaler().fit(X[: 50 + new])), Ridge())
    },
    "model: fitted tree": lambda new: {"estimator": stacked_on(DecisionTreeRegressor(random_state=0).fit(X, y + new))},
    "model: fitted search": lambda new: {"estimator": stacked_on(GridSearchCV(Ridge(), {}, cv=2).fit(X, y + new))},
    "model: output": lambda new: {
        "estimator": make_pipeline(StandardScaler().set_output(transform="pandas" if new else "default"), Ridge())
    },
    "loss: closure": lambda new: {"loss": scaled_by(1 + new)},
    "loss: scorer's setting": lambda new: {"loss": make_scorer(d2_pinball_score, alpha=0.5 + 0.4 * new)},
    "loss: scorer object": lambda new: {"loss": Tariff(1 + new)},
    "loss: series": lambda new: {"loss": priced(pd.Series([1, 5], ["hit", "miss"][:: 1 - 2 * new]))},
    "loss: method": lambda new: {"loss": Tariff(1 + new).loss},
    "loss: partial": lambda new: {"loss": partial(Tariff.loss, Tariff(1 + new))},
    "sizes: default": lambda new: {"sizes": None if new else [10, 40]},
}


@pytest.mark.parametrize("name", CALLS)
def test_an_equal_call_resumes_and_a_changed_one_is_refused(name, measure):
    assert not was_resumed(measure(**CALLS[name](False)))
    assert was_resumed(measure(**CALLS[name](False)))
    with pytest.raises(ValueError, match=f"differs in its {name.partition(':')[0]}"):
        measure(**CALLS[name](True))


def test_arrow_tables_differ_by_value_and_type_but_not_by_chunks():
    pa = pytest.importorskip("pyarrow")
    table, changed = (pa.table({"x": one_cell(new)[:, 1], "n": np.arange(200)}) for new in (False, True))
    assert fingerprint(pa.concat_tables([table[:70], table[70:]])) == fingerprint(table) != fingerprint(changed)
    assert fingerprint(table.set_column(1, "n", table["n"].cast("uint8"))) != fingerprint(table)


OWN = """
from sklearn.linear_model import Ridge
SHIFT = 1
def shifted(y):
    return y + SHIFT
class Own(Ridge):
    power, calls = 1, 0
    def fit(self, X, y):
        type(self).calls += 1
        return super().fit(X * 1, shifted(y) ** self.power)
unused = 1
"""


@pytest.mark.parametrize(
    ("old", "new", "resumes"),
    [
        ("X * 1", "X * 2", False),
        ("calls = 1, 0", "calls = 3, 0", False),
        ("SHIFT = 1", "SHIFT = 22", False),
        ("y + SHIFT", "y  - SHIFT", False),
        ("unused = 1", "unused = 22", True),
        ("+= 1", "+= 1  # a comment", True),
    ],
)
def test_an_edited_class_is_noticed(old, new, resumes, measure, tmp_path, monkeypatch):
    def load(name, text):
        (path := tmp_path / name).write_text(text)
        monkeypatch.setitem(sys.modules, "own", module := ModuleType("own"))
        module.__file__ = str(path)
        return runpy.run_path(str(path), run_name="own")["Own"]()

    measure(first := load("first.py", OWN))
    assert was_resumed(measure(first))
    edited = load("second.py", OWN.replace(old, new))
    if resumes:
        assert was_resumed(measure(edited))
    else:
        with pytest.raises(ValueError, match="differs in its model"):
            measure(edited)


def awkward_values():
    boosted = HistGradientBoostingRegressor(max_iter=2, random_state=0).fit(X, y)
    tree = DecisionTreeRegressor(random_state=0).fit(X, y)
    return [stacked_on(boosted), FrozenEstimator(tree), scaled_by(2), Tariff({"a", "b", "c"}).loss, Mean(), CODES]


def test_a_fingerprint_is_the_same_in_another_process():
    script = "from faults.test_checkpoints import *; print(*map(fingerprint, awkward_values()))"
    first, again = (
        subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1]) for _ in range(2)
    )
    assert first == again and len(set(first.split())) == 6


def test_a_resume_redoes_only_the_draws_whose_failure_has_passed(measure, tmp_path):
    class Hungry(Mean):
        def fit(self, X, y):
            if len(y) == 2 or (len(y) == 40 and short and count_fits(self) > 6):
                raise MemoryError
            return super().fit(X, y)

    model, options, short = Hungry(log=str(tmp_path / "fits")), {"sizes": [2, 10, 40], "repeats": 4}, True
    assert np.isnan(measure(model, **options).risk).tolist() == [True, False, True]
    short, before = False, count_fits(model)
    mended = measure(model, **options)
    assert count_fits(model) - before == 1 + 4  # one trial, and the second draw
    assert_identical(measure(model, **options), mended)
    assert count_fits(model) - before == 1 + 4
    assert_identical(mended, measure(model, checkpoint=None, **options))


def test_a_full_disk_costs_the_checkpoint_and_not_the_curve(measure, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    measure()
    monkeypatch.setattr("os.fsync", no_room)
    curve = measure(repeats=8)
    np.testing.assert_array_equal(curve.risk, measure(repeats=8, checkpoint=None).risk)
    assert sum("No space left" in note for note in curve.notes) == 1


@pytest.mark.parametrize(("time", "repeats"), [(None, 4), (np.arange(200), 8)])
def test_a_checkpoint_keeps_its_plan_when_the_defaults_change(time, repeats, measure, monkeypatch):
    measure = partial(measure, data=sw.Table(X, y, time=time))
    first = measure(sizes=None, repeats=None)
    monkeypatch.setattr(defaults, "default_repeats", lambda *_: repeats)
    monkeypatch.setattr(defaults, "default_grids", lambda run, try_fits: (np.array([5, run.source.pool]),) * 2)
    assert_identical(measure(sizes=None, repeats=None), first)


def test_refitted_draws_are_continued_by_refitting_and_others_are_refused_to_it(measure, tmp_path):
    measure(Ridge(), fast=False)
    assert measure(Ridge(), repeats=4).method == "refit"
    measure(Ridge(), checkpoint=tmp_path / "quick")
    with pytest.raises(ValueError, match="differs in its method"):
        measure(Ridge(), checkpoint=tmp_path / "quick", fast=False)


def test_format_1_is_migrated_and_then_sees_what_it_could_not(tmp_path):
    path = Path(shutil.copy(calls.FILES / "checkpoint-1.jsonl", tmp_path))
    rows, draws = np.arange(20.0), path.read_text().splitlines()[1:]
    resume = partial(sw.learning_curve, data=rows[:, None], y=rows**2 % 7, sizes=[2, 8, 16], repeats=4, checkpoint=path)
    first = resume(Mean())
    header, *kept = path.read_text().splitlines()
    assert json.loads(header)["format"] == 4
    assert list(map(json.loads, kept)) == [{"run": json.loads(header)["run"]} | json.loads(line) for line in draws]
    assert_identical(resume(Mean()), first)
    with pytest.raises(ValueError, match="differs in its model"):
        resume(type("Mean", (Mean,), {"predict": lambda self, X: 0 * X[:, 0]})())
