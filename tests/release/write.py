"""Records what a release promises, with that release's own code. Unreleased code must never write `files`.

The interface is that of 0.2.0 (commit a34a8f0), which holds all of 0.1.0's (commit 8818119). Saved curves and
checkpoints come from the first release of each format.

PYTHONPATH=RELEASE/src:tests python -m release.write
"""

import inspect
import json
import shutil
import time
from unittest import mock

import numpy as np
from release import calls, interface
from release.calls import FILES

import samplewise as sw
from samplewise.measure.resuming.checkpoint import FORMAT

OPTIONS = ("repeats", "random_state", "n_jobs", "fast", "checkpoint", "budget", "progress")
# Of a source's or an estimator's methods, those that are meant for users.
METHODS = ("from_points", "fit", "predict", "predict_proba", "decision_function", "design")


def write(name, entries):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    (FILES / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_tables():
    loans = calls.FRAME.assign(paid=np.where(calls.LABEL, "yes", "no"))
    loans.assign(a=loans.a.mask(calls.ROW % 9 == 4), colour=loans.colour.mask(calls.ROW % 14 == 5)).to_csv(
        FILES / "loans.csv", index=False
    )
    (FILES / "rising.csv").write_text("x,y,p\n1,1,0.001\n1/10,1,0.999\n")
    calls.imported().to_frame()[["size", "risk", "train_risk"]].round(4).to_csv(FILES / "errors.csv", index=False)


def signatures():
    shared, found = interface.parameters(sw.learning_curve), {}
    for name in sw.__all__:
        found[name] = interface.parameters(public := getattr(sw, name))
        if found[name].pop("options", None):
            found[name] |= {option: shared[option] | {"in_options": True} for option in OPTIONS}
        for method in filter(lambda method: hasattr(public, method), METHODS):
            found[f"{name}.{method}"] = interface.parameters(getattr(public, method))
    return found


def records():
    found = {}
    for name, route in interface.records(calls.results()).items():
        record = interface.follow(calls.results(), route)
        members = {member: getattr(record, member) for member in interface.members(record)}
        methods = {member: interface.parameters(value) for member, value in members.items() if inspect.isroutine(value)}
        found[name] = {"route": route, "members": list(members), "methods": methods}
    return found


def write_checkpoint(name, estimators, run):
    folder = FILES / f"checkpoints-{FORMAT}" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # Fits that seem slow make the budget cut the plan, which a resume on a faster machine must still follow.
    clock, slowdown = time.perf_counter, 3000 if name == "budget" else 1
    with mock.patch("time.perf_counter", lambda: slowdown * clock()):
        curves = run(folder / "run")
    draws = {}
    for path in folder.iterdir():
        header, *lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join([header, *lines[: len(lines) // 2]]))
        draws[path.name] = len(lines)
    return {"settings": interface.settings(estimators), "draws": draws, "curves": curves}


def main():
    assert sw.__version__ in ("0.1.0", "0.2.0")
    write_tables()
    write("signatures.json", signatures())
    write("records.json", records())
    write("flags.json", {f"{name} {k}": v for name, flags in interface.flags().items() for k, v in flags.items()})
    answers = {name: calls.json_of(command) for name, command in calls.COMMANDS.items()}
    dicts = {name: sorted(interface.key_paths(result.to_dict())) for name, result in calls.results().items()}
    write("dicts.json", dicts)
    write("keys.json", {name: sorted(interface.key_paths(answer)) for name, answer in answers.items()})
    if not (FILES / "curves").exists():
        (FILES / "curves").mkdir()
        for name, make in calls.CURVES.items():
            make().save(FILES / "curves" / f"{name}.json")
        (FILES / "curves" / "json-output.json").write_text(json.dumps(answers["analyze"]))
    write(f"resumed-{FORMAT}.json", {name: write_checkpoint(name, *case) for name, case in calls.CHECKPOINTS.items()})


if __name__ == "__main__":
    main()
