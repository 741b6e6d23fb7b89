import json
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor
from support.models import class_rows, linear_rows

import samplewise as sw
from samplewise.core.files import write_atomically
from samplewise.core.sizes import geometric_sizes
from samplewise.core.words import number

RISING = ([1, "1/10"], [1, 1], ["1/1000", "999/1000"])
CURVES = {
    "with failures": lambda: sw.learning_curve(KNeighborsClassifier(), *class_rows(60), sizes=[3, 9, 40], repeats=3),
    "simulated": lambda: sw.learning_curve(sw.LeastSquares(), sw.noisy_sine(), sizes=[5, 9], repeats=4),
    "refined": lambda: sw.analyze(sw.LeastSquares(), *linear_rows(100, 8)).curve,
    "exact": lambda: sw.exact_curve(sw.LeastSquares(fit_intercept=False), sw.Discrete(*RISING), sizes=[1, 2, 3]),
    "infinite": lambda: sw.minimum_norm_curve(sw.gaussian_linear(5), sizes=[2, 5, 9]),
    "imported": lambda: sw.Curve.from_points([1, 2], [0.5, 0.4]),
    "sweep": lambda: sw.complexity_curve(
        DecisionTreeRegressor(), *linear_rows(60), param="max_depth", values=[1, None], repeats=4
    ),
}


@pytest.mark.parametrize("kind", CURVES)
def test_a_curve_round_trips_through_strict_json(kind, tmp_path):
    curve, path = CURVES[kind](), tmp_path / "curve.json"
    curve.save(path)
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["format"] == 1
    loaded = sw.load(path)
    for name in (field.name for field in fields(curve) if field.name != "evidence"):
        np.testing.assert_equal(getattr(loaded, name), getattr(curve, name), err_msg=name)
    if curve.values is None:
        assert sw.diagnose(loaded).to_dict() == sw.diagnose(curve).to_dict()
    assert len(curve.to_frame()) == len(curve.sizes) and curve.loss in repr(curve)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda saved: "{", "not valid JSON"),
        (lambda saved: "[]", "no .format. number"),
        (lambda saved: json.dumps(saved | {"format": 2}), "format 2"),
        (lambda saved: json.dumps(saved | {"risk": [1]}), "risk should have 2 entries"),
        (lambda saved: json.dumps({"format": 1}), "'sizes' is missing"),
    ],
)
def test_a_bad_file_is_refused(spoil, message, tmp_path):
    (tmp_path / "bad.json").write_text(spoil(CURVES["imported"]().to_dict()))
    with pytest.raises(ValueError, match=message):
        sw.load(tmp_path / "bad.json")


def test_a_curve_is_frozen():
    with pytest.raises(ValueError, match="read-only"):
        CURVES["imported"]().risk[0] = 0


@pytest.mark.parametrize(
    ("sizes", "risk", "message"),
    [
        ([1, -2], [0.1, 0.1], "positive whole"),
        ([1, 2], [0.1, np.nan], "finite"),
        ([1, 2], [0.1], "one per size"),
        ([1, 2], [30, 20], "at most 1"),
    ],
)
def test_bad_points_are_refused(sizes, risk, message):
    with pytest.raises(ValueError, match=message):
        sw.Curve.from_points(sizes, risk)


@given(st.integers(1, 50), st.integers(1, 10**6), st.integers(2, 40), st.integers(1, 2000))
def test_a_default_grid_holds_its_ends_and_landmarks(smallest, span, points, landmark):
    sizes = geometric_sizes(smallest, smallest + span, points, [landmark])
    assert (sizes[0], sizes[-1]) == (smallest, smallest + span) and (np.diff(sizes) > 0).all()
    assert (landmark in sizes) == (smallest <= landmark <= smallest + span)


@given(st.floats(1e-30, 1e30))
def test_a_written_number_is_within_its_digits(value):
    assert float(number(value).replace(",", "")) == pytest.approx(value, rel=0.0051, abs=0)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "report.html").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(ValueError, match="No space left"):
        write_atomically(tmp_path / "report.html", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
