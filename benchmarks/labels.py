"""The estimated share of wrong labels against the truth, and the cost of picking from a million rows.

python benchmarks/labels.py wrong [SEEDS]
python benchmarks/labels.py million
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

import samplewise as sw

ROWS = 1_000
TABLES = {
    "classes apart": lambda seed: normal_classes(seed, 5),
    "classes that overlap": lambda seed: normal_classes(seed, 1.5),
    "moons": lambda seed: datasets.make_moons(ROWS, noise=0.3, random_state=seed),
    "four classes": lambda seed: datasets.make_classification(
        ROWS, 10, n_informative=5, n_classes=4, flip_y=0, random_state=seed
    ),
    "breast cancer": lambda seed: datasets.load_breast_cancer(return_X_y=True),
    "wine": lambda seed: datasets.load_wine(return_X_y=True),
}
NOISES = {"none": (0, 0), "5%": (0.05, 0.05), "15%": (0.15, 0.15), "25% and 3% by class": (0.25, 0.03)}
"""The share of labels that move to the next class, in even and in odd classes."""


def normal_classes(seed, apart):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=ROWS)
    return rng.normal(size=(ROWS, 5)) + np.outer(y, [apart, 0, 0, 0, 0]), y


def one_estimate(table, noise, seed):
    X, y = TABLES[table](seed)
    is_wrong = np.random.default_rng([seed, 1]).random(len(y)) < np.take(NOISES[noise], y % 2)
    found = sw.recheck(sw.named_model("linear", classify=True), (X, (y + is_wrong) % (y.max() + 1)), random_state=seed)
    return {
        "table": table,
        "noise": noise,
        "true": is_wrong.mean(),
        "estimate": found.wrong_share,
        "miss": abs(found.wrong_share - is_wrong.mean()),
        "width": found.wrong_high - found.wrong_low,
        "covered": found.wrong_low <= is_wrong.mean() <= found.wrong_high,
        "shown": found.wrong_low > 0,
    }


def wrong(seeds=5):
    cases = pd.DataFrame(
        one_estimate(table, noise, seed) for table in TABLES for noise in NOISES for seed in range(int(seeds))
    )
    for by in (["noise", "table"], "noise"):
        print(cases.groupby(by, sort=False).mean(numeric_only=True).round(3).to_string(), end="\n\n")


def million():
    """The whole command with the blend, on one core: 2,000 labelled rows of 20 columns, and 1,000 to pick."""
    X, y = datasets.make_classification(1_002_000, 20, n_informative=8, random_state=0)
    table = pd.DataFrame(X.round(3)).add_prefix("x").assign(y=np.where(np.arange(len(y)) < 2_000, y, np.nan))
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        flags = ["--target", "y", "--add", "1000", "--save-rows", "picked.csv", "--jobs", "1", "--json", "--quiet"]
        command, started = [sys.executable, "-m", "samplewise", "pick", "table.csv", *flags], time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
            rows, used = json.load(child.stdout)["rows"], os.wait4(child.pid, 0)[2]
    seconds, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    print(f"{len(rows):,} rows in {seconds:.0f} s ({cpu:.0f} s of CPU), with a peak of {used.ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    {"wrong": wrong, "million": million}[sys.argv[1]](*sys.argv[2:])
