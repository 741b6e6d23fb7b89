"""What the manual of a release shows keeps working. Later releases may add, but not take away."""

import inspect
import json
import subprocess
import sys
from operator import attrgetter

import pytest
from release import calls, interface
from release.calls import AMOUNT, FILES, X
from sklearn.linear_model import Ridge

import samplewise as sw

SIGNATURES, RECORDS, FLAGS, KEYS, DICTS = (
    json.loads((FILES / f"{name}.json").read_text()) for name in ("signatures", "records", "flags", "keys", "dicts")
)
NAMES = [name for name in SIGNATURES if "." not in name]


def positional(parameters):
    return [name for name, parameter in parameters.items() if parameter["kind"] == "POSITIONAL_OR_KEYWORD"]


def assert_calls_still_bind(function, released):
    now = interface.parameters(function)
    assert positional(now)[: len(positional(released))] == positional(released)
    for name, parameter in released.items():
        assert name in now, f"{name} is gone"
        if parameter["default"] == "factory":
            assert now[name]["default"] is not None, f"{name} is now required"
        elif parameter["default"] is not None:
            assert now[name]["default"] == parameter["default"], f"{name} has another default"
    added = [name for name in now if name not in released and not now[name]["kind"].startswith("VAR")]
    assert [name for name in added if now[name]["default"] is None] == []


def test_every_name_is_still_exported():
    assert set(NAMES) <= set(sw.__all__) & set(dir(sw))
    assert isinstance(sw.__version__, str)


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_released_call_still_binds(name):
    assert_calls_still_bind(attrgetter(name)(sw), SIGNATURES[name])


@pytest.mark.parametrize(
    "call",
    [
        lambda **options: sw.learning_curves(Ridge(), X, AMOUNT, losses=["squared"], **options)["squared"],
        lambda **options: sw.complexity_map(Ridge(), X, AMOUNT, param="alpha", values=[1, 9], **options).curves[0],
        lambda **options: sw.approximation_error(Ridge(), sw.noisy_sine(), reference_size=500, **options).curve,
        lambda **options: sw.analyze(Ridge(), X, AMOUNT, follow_up=False, **options).curve,
        lambda **options: sw.compare({"a": Ridge(), "b": Ridge(9)}, X, AMOUNT, **options).curves["a"],
    ],
    ids=["learning_curves", "complexity_map", "approximation_error", "analyze", "compare"],
)
def test_the_shared_options_still_act(call, tmp_path):
    options = {"repeats": 4, "random_state": 7, "n_jobs": 1, "fast": False, "progress": False}
    for more in ({"budget": 600}, {"checkpoint": tmp_path / "run"}):
        curve = call(sizes=[10, 20], **options, **more)
        assert (curve.setup["repeats"], curve.setup["seed"], curve.method) == (4, 7, "refit")
    assert list(tmp_path.glob("run*"))


def test_no_subpackage_hides_a_function():
    """Importing a subpackage binds its name on the package. Only a fresh process has yet to import them."""
    program = f"""
import inspect, samplewise as sw
for name in sorted(sw.__all__, key=lambda name: name == "compare"):
    getattr(sw, name)
import samplewise.cli.main
samplewise.cli.main.main({[*calls.COMMANDS["compare"].split(), "--json"]})
from samplewise import compare
assert inspect.isfunction(compare) and compare is sw.compare
assert not [name for name in {NAMES} if not callable(getattr(sw, name))]
"""
    finished = subprocess.run([sys.executable, "-c", program], cwd=FILES, capture_output=True, check=False)
    assert finished.returncode == 0, finished.stderr.decode(errors="replace")


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_keeps_its_members(name):
    released = RECORDS[name]
    record = interface.follow(calls.results(), released["route"])
    for member in released["members"]:
        assert inspect.isroutine(getattr(record, member)) == (member in released["methods"]), member
    for method, parameters in released["methods"].items():
        assert_calls_still_bind(getattr(record, method), parameters)


@pytest.mark.parametrize("name", [name for name, record in RECORDS.items() if "to_dict" in record["methods"]])
def test_a_result_shows_itself_in_a_notebook(name, monkeypatch):
    # Drawing is most of the cost, and has its own tests.
    monkeypatch.setattr("matplotlib.figure.Figure.draw", lambda figure, renderer: None)
    assert "</" in interface.follow(calls.results(), RECORDS[name]["route"])._repr_html_()


def test_every_flag_keeps_its_meaning_and_default():
    now = {f"{name} {flag}": found for name, flags in interface.flags().items() for flag, found in flags.items()}
    assert set(FLAGS) - set(now) == set()
    commands = {flag.split()[0] for flag in FLAGS}
    required = [flag for flag in now if now[flag]["required"] and flag.split()[0] in commands]
    assert [flag for flag in required if not FLAGS.get(flag, {}).get("required")] == []
    for flag, released in FLAGS.items():
        assert (now[flag]["values"], now[flag]["default"]) == (released["values"], released["default"]), flag
        assert now[flag]["repeats"] or not released["repeats"], flag
        assert not now[flag]["choices"] or set() < set(released["choices"]) <= set(now[flag]["choices"]), flag


@pytest.mark.parametrize("name", KEYS)
def test_json_keeps_its_keys(name):
    assert set(KEYS[name]) - interface.key_paths(calls.json_of(calls.COMMANDS[name])) == set()


@pytest.mark.parametrize("name", DICTS)
def test_to_dict_keeps_its_keys(name):
    assert set(DICTS[name]) - interface.key_paths(calls.results()[name].to_dict()) == set()


@pytest.mark.parametrize("name", [name for name in calls.CURVES if name not in ("second-look", "scorer")])
def test_setup_reads_as_the_same_mapping(name):
    released = json.loads((FILES / "curves" / f"{name}.json").read_text())["setup"]
    setup = calls.CURVES[name]().setup
    written = json.loads(json.dumps(dict(setup)))
    if name == "accuracy":  # it is the zero-one loss, whose baseline the release gave under that name alone
        released["baseline"] = min(calls.LABEL.mean(), 1 - calls.LABEL.mean())
    for key in released.keys() - {"versions"}:
        expected = pytest.approx(released[key]) if isinstance(released[key], float) else released[key]
        assert written[key] == expected, key
        assert key in setup and setup.get(key, "absent") == setup[key]
    assert released.get("versions", {}).keys() <= (setup["versions"] or {}).keys()
    assert (setup.get("mine"), setup.get("mine", 3)) == (None, 3)


def test_a_function_of_the_users_script_that_names_the_package_reaches_a_worker():
    script = (
        "import joblib, samplewise as sw\nprint(*joblib.Parallel(2)([joblib.delayed(lambda: sw.compare.__name__)()]))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.stdout == "compare\n", run.stderr
