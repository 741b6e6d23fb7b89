"""Measure whatever the hindsight set lacks, into scripts/hindsight/truth.csv.gz and samples.npz.

python scripts/measure_hindsight.py [--cache FOLDER]

Delete those two files to measure everything again, which takes a few hours. Each finished step waits in the cache,
so a run that was stopped goes on where it was. Empty the cache after a change to the measurement.
"""

import argparse
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
from hindsight import samples, store, truth
from hindsight.tasks import population, tasks


def cached(folder: Path, name: str, step: Callable[..., Any], *arguments: Any) -> Any:
    path = folder / f"{name.replace('/', '_').replace(':', '_')}.pkl"
    if not path.exists():
        joblib.dump(step(*arguments), partial := path.with_suffix(".partial"))
        partial.replace(path)
        print(f"{name}: {time.process_time():.0f} s so far", file=sys.stderr)
    return joblib.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "samplewise-hindsight")
    cache = parser.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    known_sizes = set(store.read_truth().index.droplevel("loss")) if store.TRUTH.exists() else set()
    stored = store.read_samples() if store.SAMPLES.exists() else ()
    known_samples = {(each.task, each.curves["linear"].setup.rows, each.seed) for each in stored}
    fits, drawn = [], []
    for task in tasks():
        table, name = population(task), task.name
        for size, repeats in truth.plan(len(table.y)).items():
            for repeat in range(repeats * ((name, size) not in known_sizes)):
                risks = cached(cache, f"{name} truth {size} {repeat}", truth.risks, table, size, repeat)
                fits.append({"task": name, "size": size, "risks": risks})
        for rows, seed in samples.plan(len(table.y)):
            if (name, rows, seed) not in known_samples:
                found = cached(cache, f"{name} sample {rows} {seed}", samples.measured, table, rows, seed)
                drawn += [store.Sample(name, seed, curves) for curves in found]
    if fits:
        store.add_truth(fits)
    store.add_samples(drawn)


if __name__ == "__main__":
    main()
