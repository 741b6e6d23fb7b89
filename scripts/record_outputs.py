"""Records what a set of varied commands print, to show that a change to the code leaves the answers alone.

    python scripts/record_outputs.py record FOLDER [NAME ...]
    python scripts/record_outputs.py compare BEFORE AFTER [NAME ...]

A NAME selects the commands whose name contains it. `compare` exits with 1 if anything differs.
"""

import argparse
import contextlib
import difflib
import io
import json
import math
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

COMMANDS = {
    "regression": "analyze amounts.csv --target y --repeats 10 --goal 1.1",
    "classes": "analyze classes.csv --target y --repeats 4",
    "multiclass-losses": "analyze --example wine --model naive-bayes --loss log --loss brier --no-follow-up",
    "regression-losses": "analyze amounts.csv --target y --model knn --loss absolute --loss squared --repeats 6",
    "auc": "analyze classes.csv --target y --model naive-bayes --loss auc --stratify --repeats 6",
    "scorer-f1": "analyze classes.csv --target y --model tree --loss f1 --sizes 20,60,180 --repeats 2 --no-follow-up",
    "scorer-accuracy": "analyze classes.csv --target y --model lda --loss accuracy --sizes 10,20,40,80,160 --repeats 4",
    "groups": "analyze visits.csv --target y --group patient --drop day --drop weight --repeats 6",
    "time": "analyze visits.csv --target y --time day --drop patient --drop weight",
    "weights": "analyze visits.csv --target y --weight weight --drop patient --drop day --no-follow-up",
    "messy": "analyze messy.csv --target Paid --repeats 4 --sizes 12,25,50,100,0.99",
    "peak": "analyze wide.csv --target y --model least-squares --sizes 5,10,21,40,90 --repeats 6 --max-fits 1200",
    "leverage": "analyze outliers.csv --target y --model least-squares --sizes 8,32,128,512 --max-fits 2000",
    "exact-rising": "exact rising.csv",
    "exact-periodic": "exact periodic.csv --model least-absolute",
    "compare": "compare classes.csv --target y --model lda --model knn --model tree --repeats 6",
    "sweep": "sweep amounts.csv --target y --model tree --param max_depth --values 1,2,4,None --repeats 6",
    "map": "sweep amounts.csv --target y --param alpha --values 0.1,10,1000 --sizes 10,40,160 --repeats 6",
    "forecast": "forecast curve.csv --at 3200,16000 --goal 0.125",
}
UNSTABLE_KEYS = ("fit_time", "versions")
MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
RELATIVE_TOLERANCE = 1e-9
LINES_SHOWN = 8
"""Per file, so that one changed curve does not bury the other differences."""


def write_tables() -> None:
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)

    def features(rows: int, columns: int) -> pd.DataFrame:
        return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")

    def save(name: str, table: pd.DataFrame, **columns: Any) -> None:
        table.assign(**columns).round(4).to_csv(f"{name}.csv", index=False)

    X = features(240, 4)
    signal = X.x0 + X.x1 / 2 + X.x2**2 / 3
    save("amounts", X, y=signal + rng.normal(size=240))
    save("classes", X, y=(signal + rng.normal(size=240) > 0.5).astype(int))
    patient, day = rng.integers(40, size=240), pd.date_range("2023-01-01", periods=240)
    outcome = signal + rng.normal(size=40)[patient] + X.x3 * np.linspace(-2, 2, 240)
    save("visits", X, patient=patient, day=day.date, weight=rng.integers(1, 5, size=240), y=outcome)
    messy = {
        "Customer ID": [f"C{i:04}" for i in range(240)],
        "Joined": rng.permutation(day.strftime("%d.%m.%Y")),
        "Région": rng.choice(["Nord", "Süd", "Ouest", ""], size=240),
        "Income": [f"{3000 + 500 * x:.2f} €".replace(".", ",") if i % 11 else "n/a" for i, x in enumerate(X.x0)],
        "Share": [f"{50 + 10 * x:.0f}%" if i % 17 else "" for i, x in enumerate(X.x1)],
        "Paid": np.where(signal + rng.normal(size=240) > 0, "yes", "no"),
    }
    pd.DataFrame(messy).to_csv("messy.csv", sep=";", index=False, encoding="cp1252")
    X = features(120, 20)
    save("wide", X, y=X.sum(axis=1) / 4 + rng.normal(size=120))
    far = np.arange(8000) % 800 == 0
    X = pd.DataFrame({"x": np.where(far, 10, rng.normal(size=8000))})
    save("outliers", X, y=np.where(far, -20, 2 * X.x) + rng.normal(size=8000) / 4)
    Path("rising.csv").write_text("x,y,p\n1,1,0.001\n1/10,1,0.999\n")
    Path("periodic.csv").write_text("x,y,p\n1,1,0.1\n1/10,1,0.9\n")
    sizes = 25 * 2 ** np.arange(7)
    save("curve", pd.DataFrame({"size": sizes}), risk=0.1 + sizes**-0.45, train_risk=0.1 - 0.4 * sizes**-0.5)


def printed(arguments: list[str]) -> tuple[str, str]:
    """Standard output and standard error."""
    from samplewise.cli.main import main

    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        failed = main([*arguments, "--quiet"])
    if failed:
        sys.exit(f"samplewise {' '.join(arguments)} failed:\n{err.getvalue()}")
    return out.getvalue(), err.getvalue()


def stable(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in UNSTABLE_KEYS}


def record(folder: Path, names: list[str]) -> None:
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["COLUMNS"] = "120"
    with tempfile.TemporaryDirectory() as tables, contextlib.chdir(tables):
        write_tables()
        for name in names:
            started, arguments = time.process_time(), COMMANDS[name].split()
            answer = json.loads(MEMORY_ADDRESS.sub("", printed([*arguments, "--json"])[0]), object_hook=stable)
            (folder / f"{name}.json").write_text(json.dumps(answer, indent=1))
            (folder / f"{name}.txt").write_text("".join(printed(arguments)), encoding="utf-8")
            print(f"{name}: {time.process_time() - started:.1f} CPU seconds", flush=True)


def differences(before: Any, after: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each path that differs, and how."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            if key in before and key in after:
                yield from differences(before[key], after[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}", "removed" if key in before else "added"
    elif isinstance(before, list) and isinstance(after, list):
        if len(before) != len(after):
            yield path, f"{len(before)} entries -> {len(after)}"
        else:
            for i, pair in enumerate(zip(before, after, strict=True)):
                yield from differences(*pair, f"{path}[{i}]")
    elif {type(before), type(after)} <= {int, float}:
        if not math.isclose(before, after, rel_tol=RELATIVE_TOLERANCE):
            yield path, f"{before} -> {after}"
    elif before != after:
        old, new = repr(before), repr(after)
        start = max(next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0) - 30, 0)
        yield path, f"{old[start:]:.100} -> {new[start:]:.100}"


def json_changes(before: str, after: str) -> list[str]:
    """One line for all the entries of a list."""
    found = defaultdict(list)
    for path, change in differences(json.loads(before), json.loads(after)):
        found[re.sub(r"\[\d+\]", "[]", path)].append(f"{path}: {change}")
    return [first + (f" (and {len(rest)} like it)" if rest else "") for first, *rest in found.values()]


def text_changes(before: str, after: str) -> list[str]:
    return [line for line in difflib.ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


def compare(before: Path, after: Path, names: list[str]) -> bool:
    """Whether all that both folders hold is the same."""
    shared = [name for name in names if all((folder / f"{name}.txt").exists() for folder in (before, after))]
    changed = set()
    for name in shared:
        for file, changes in ((f"{name}.json", json_changes), (f"{name}.txt", text_changes)):
            if lines := changes(*((folder / file).read_text(encoding="utf-8") for folder in (before, after))):
                changed.add(name)
                more = [f"... and {len(lines) - LINES_SHOWN} more"] * (len(lines) > LINES_SHOWN)
                print(file, *lines[:LINES_SHOWN], *more, sep="\n  ")
    print(f"{len(changed)} of {len(shared)} commands differ; {len(names) - len(shared)} are not in both folders.")
    return bool(shared) and not changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    for action, folders in {"record": ["folder"], "compare": ["before", "after"]}.items():
        add = actions.add_parser(action).add_argument
        for folder in folders:
            add(folder, type=Path)
        add("names", nargs="*", metavar="NAME", help=", ".join(COMMANDS))
    given = parser.parse_args()
    names = [name for name in COMMANDS if any(part in name for part in given.names or [""])]
    if not names:
        parser.error(f"No command matches. The names are {', '.join(COMMANDS)}.")
    if given.action == "record":
        record(given.folder, names)
    elif not compare(given.before, given.after, names):
        sys.exit(1)


if __name__ == "__main__":
    main()
