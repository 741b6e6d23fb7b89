"""Files that a release wrote open whole, and resume, in every later one."""

import base64
import json
import shutil
import zlib

import numpy as np
import pytest
from release import calls, calls_with_rivals, calls_with_visits, interface
from release.calls import FILES
from support.models import Mean

import samplewise as sw

_MORE = ("leak-and-segments", "json-output")
CURVES = [*(FILES / "curves" / f"{name}.json" for name in (*calls.CURVES, *_MORE)), FILES / "curve-1.json"]
RESUMED = {version: json.loads((FILES / f"resumed-{version}.json").read_text()) for version in (1, 2, 3)}
WITH_RIVALS = json.loads((FILES / "resumed-with-rivals.json").read_text())
PLANTED_SECONDS = 1e6


def assert_holds(now, stored, path="curve"):
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(now[key], value, f"{path}.{key}")
    else:
        assert now == stored, path


@pytest.mark.parametrize("path", CURVES, ids=lambda path: path.stem)
def test_a_saved_curve_opens_whole(path, tmp_path):
    sw.load(path).save(tmp_path / "again.json")
    stored, again = (json.loads(file.read_text()) for file in (path, tmp_path / "again.json"))
    assert_holds(again | {"format": 1}, stored.get("curve", stored))


@pytest.mark.parametrize("path", CURVES[:-1], ids=lambda path: path.stem)
def test_a_saved_curve_is_diagnosed_forecast_and_reported(path, tmp_path, monkeypatch):
    # Drawing is most of the cost, and has its own tests.
    monkeypatch.setattr("matplotlib.figure.Figure.draw", lambda figure, renderer: None)
    curve = sw.load(path)
    sw.report(curve, tmp_path / "report.html")
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
    if curve.param:
        assert curve.best_value == curve.values[np.argmin(curve.risk)]
        return
    assert bool(sw.diagnose(curve).rises) == (path.stem in ("exact", "closed-form", "second-look"))
    outlook = sw.forecast(curve, [2 * curve.sizes[-1]])
    assert 0 <= outlook.low[0] <= outlook.risk[0] <= outlook.high[0] < np.inf


def test_the_saved_curves_hold_the_optional_records():
    assert sw.load(FILES / "curves" / "second-look.json").evidence.second_look.repeat_risks.size
    assert sw.load(FILES / "curves" / "noise-floor.json").noise_floor.value > 0


def plant_fit_times(path):
    """Gives each stored fit a time that no real fit takes, and returns the number of stored draws."""
    header, *draws = map(json.loads, path.read_text().splitlines())
    for seconds in (draw["seconds"] for draw in draws):
        planted = np.full(seconds["shape"], PLANTED_SECONDS, seconds["dtype"])
        seconds["bytes"] = base64.b64encode(zlib.compress(planted.tobytes())).decode()
    path.write_text("".join(json.dumps(line) + "\n" for line in (header, *draws)))
    return len(draws)


@pytest.mark.parametrize("version", RESUMED)
@pytest.mark.parametrize("name", calls.CHECKPOINTS)
def test_a_half_finished_checkpoint_keeps_its_draws_and_gives_the_released_curve(name, version, tmp_path):
    released, (estimators, run) = RESUMED[version][name], calls.CHECKPOINTS[name]
    if interface.settings(estimators) != released["settings"]:
        pytest.skip("This scikit-learn has other defaults, so the checkpoint is of another model.")
    folder = shutil.copytree(FILES / f"checkpoints-{version}" / name, tmp_path / name)
    repeats = released["curves"][0]["setup"]["repeats"]
    (kept,) = {2 * plant_fit_times(folder / file) / repeats for file in released["draws"]}  # a draw has two repeats
    assert 0 < kept < 1
    for curve, expected in zip(run(folder / "run"), released["curves"], strict=True):
        assert (curve["sizes"], curve["setup"]["repeats"]) == (expected["sizes"], expected["setup"]["repeats"])
        np.testing.assert_allclose(curve["fit_time"], kept * PLANTED_SECONDS, rtol=1e-3)
        # The interval is worked out from the draws by today's method. It is checked below.
        for column in ("risk", "train_risk", "median", "variance", "bias_plus_noise"):
            if expected[column] is not None:
                found, wanted = (np.array(each[column], dtype=float) for each in (curve, expected))
                np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=1e-9, err_msg=column)
    for file, draws in released["draws"].items():
        assert len((folder / file).read_text().splitlines()) == 1 + draws


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", ["explicit-sizes", "logistic", "forest", "categories"])
def test_the_stored_draws_give_the_interval_of_a_fresh_run(name, version, tmp_path, monkeypatch):
    estimators, run = calls.CHECKPOINTS[name]
    if interface.settings(estimators) != RESUMED[version][name]["settings"]:
        pytest.skip("This scikit-learn has other defaults, so the checkpoint is of another model.")
    folder = shutil.copytree(FILES / f"checkpoints-{version}" / name, tmp_path / name)
    (resumed,), measure = run(folder / "run"), sw.learning_curve
    same_sizes = {"sizes": resumed["sizes"]}  # the default ones have changed since
    monkeypatch.setattr(sw, "learning_curve", lambda *data, **options: measure(*data, **options | same_sizes))
    (fresh,) = run(None)
    np.testing.assert_allclose([resumed["low"], resumed["high"]], [fresh["low"], fresh["high"]], rtol=1e-6)


@pytest.mark.parametrize("name", calls_with_rivals.CHECKPOINTS)
def test_every_model_on_a_table_with_categories_keeps_its_draws_and_gives_the_released_curve(name, tmp_path):
    if interface.settings(calls.CHECKPOINTS["command-line"][0]) != RESUMED[3]["command-line"]["settings"]:
        pytest.skip("This scikit-learn has other defaults, so the checkpoints are of other models.")
    folder = shutil.copytree(FILES / "checkpoints-3" / name, tmp_path / name)
    assert {plant_fit_times(file) for file in folder.iterdir()} == {1}  # of two draws
    curves = calls_with_rivals.CHECKPOINTS[name](folder / "run")
    for model, expected in WITH_RIVALS[name].items():
        curve = curves[model]
        assert curve["sizes"] == expected["sizes"], model
        np.testing.assert_allclose(curve["fit_time"], PLANTED_SECONDS / 2, rtol=1e-3, err_msg=model)
        np.testing.assert_allclose(curve["risk"], expected["risk"], rtol=1e-6, err_msg=model)


@pytest.mark.parametrize(
    ("name", "way_back", "flags", "design"),
    [
        ("command", "--group none --time none --keep row ", ["--group=none", "--time=none", "--keep=row"], {}),
        ("python", 'groups="none", time="none"', [], {"groups": "none", "time": "none"}),
    ],
)
def test_draws_of_another_split_are_not_mixed_in_and_the_refusal_says_how_to_resume(
    name, way_back, flags, design, tmp_path, capsys
):
    if interface.settings(calls.CHECKPOINTS["command-line"][0]) != RESUMED[3]["command-line"]["settings"]:
        pytest.skip("This scikit-learn has other defaults, so the checkpoints are of other models.")
    path = shutil.copytree(FILES / "checkpoints-3" / f"{name}-visits", tmp_path / name) / "run"
    assert plant_fit_times(path) == 1  # of two draws
    call, stored = getattr(calls_with_visits, name), path.read_bytes()
    with pytest.raises((AssertionError, ValueError)) as refusal:
        call(path)
    assert way_back in f"{refusal.value} {capsys.readouterr().err}" and path.read_bytes() == stored
    curve = call(path, *flags, **design)
    np.testing.assert_allclose(curve["fit_time"], PLANTED_SECONDS / 2, rtol=1e-3)
    np.testing.assert_allclose(curve["risk"], json.loads((FILES / "resumed-visits.json").read_text())[name], rtol=1e-6)


def test_a_finished_checkpoint_resumes_without_a_fit(tmp_path, monkeypatch):
    path = shutil.copy(FILES / "checkpoint-1.jsonl", tmp_path)
    monkeypatch.setattr(Mean, "fit", None)
    X, y = np.arange(20.0)[:, None], np.arange(20.0) ** 2 % 7
    curve = sw.learning_curve(Mean(), X, y, sizes=[2, 8, 16], repeats=4, checkpoint=path)
    released = sw.load(FILES / "curve-1.json").evidence
    for name in ("repeat_risks", "row_effects", "training_effects"):
        np.testing.assert_allclose(getattr(curve.evidence, name), getattr(released, name), atol=1e-12)
