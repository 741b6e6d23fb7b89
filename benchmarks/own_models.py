"""What a function and a program cost us per fit, and how well a dozen fits forecast.

python benchmarks/own_models.py [overhead] [dozen]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from forecast_common import print_table
from hindsight.cases import Truth
from hindsight.store import Sample
from hindsight.tasks import MODELS, population, tasks
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import ShuffleSplit, learning_curve

import samplewise as sw

COLUMNS, REPEATS = 20, 10
ROWS, FACTOR = 1_000, 4
PLANS = {
    "default": {},
    "12 fits, as a budget plans them: 4 sizes, 3 repeats": {"sizes": [100, 200, 400, 800], "repeats": 3},
    "12 fits: 6 sizes, 2 repeats": {"sizes": [25, 50, 100, 200, 400, 800], "repeats": 2},
}
ZEROS = ["awk", "-v", "out={out}", 'FILENAME == ARGV[2] { print (FNR == 1 ? "guess" : 0) > out }', "{train}", "{new}"]


def milliseconds(work: Callable[[], object], fits: int) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started) / fits


def overhead(rows: int) -> dict[str, str]:
    """Models that do next to nothing, so that the time is ours. The program's own time is taken off."""
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(rows, COLUMNS)).round(4)).add_prefix("x"), rng.normal(size=rows)
    sizes = [rows // 10, rows // 5, 2 * rows // 5, 4 * rows // 5]

    def ours(model: object) -> float:
        return milliseconds(lambda: sw.learning_curve(model, X, y, sizes=sizes, repeats=REPEATS), len(sizes) * REPEATS)

    cuts = ShuffleSplit(REPEATS, test_size=0.2, random_state=0)
    peer = milliseconds(
        lambda: learning_curve(DummyRegressor(), X, y, train_sizes=sizes, cv=cuts), len(sizes) * REPEATS
    )
    function = ours(sw.FunctionModel(lambda X_train, y_train, X_new: np.zeros(len(X_new)), classify=False))
    by_hand = np.mean([by_hand_with_files(X, size) for size in sizes], axis=0)
    command = ours(sw.CommandModel(ZEROS, classify=False)) - by_hand[1]
    return {
        "scikit-learn's loop": f"{peer:.1f} ms",
        "function": f"{function:.1f} ms ({function / peer:.1f}×)",
        "pandas writing the two files": f"{by_hand[0]:.0f} ms",
        "command": f"{command:.0f} ms ({command / by_hand[0]:.1f}×)",
    }


def by_hand_with_files(X: pd.DataFrame, size: int) -> tuple[float, float]:
    """The time to write one fit's files, and the time that the program then takes."""
    with tempfile.TemporaryDirectory() as folder:
        files = {f"{{{name}}}": str(Path(folder) / name) for name in ("train", "new", "out")}
        parts = {files["{train}"]: X[:size], files["{new}"]: X[: size + len(X) // 5]}
        writing = milliseconds(lambda: [part.to_csv(path, index=False) for path, part in parts.items()], 1)
        words = [files.get(word, word.replace("{out}", files["{out}"])) for word in ZEROS]
        return writing, milliseconds(lambda: subprocess.run(words, check=True), 1)


def forecasts() -> Iterator[dict]:
    """One task of each family that was set aside. The family of the model is hidden, as a function's is."""
    truth = Truth()
    for task in {task.family: task for task in tasks() if task.role == "test"}.values():
        table = population(task)
        X, y = table.X[:ROWS], table.y[:ROWS]
        for name in MODELS:
            model = sw.named_model(name, classify=bool(table.classes), impute=bool(np.isnan(X).any()))
            for plan, options in PLANS.items():
                curve = sw.learning_curve(model, X, y, **options)
                size = FACTOR * curve.last_size
                logs = truth.logs(Sample(task.name, 0, {MODELS[0]: curve}), np.array([size]))
                true = curve.scale.error(np.exp(logs[MODELS.index(name), 0]))
                ahead = sw.forecast(replace(curve, setup=replace(curve.setup, family=None)), size)
                risk, low, high = (curve.scale.error(line[0]) for line in (ahead.risk, ahead.low, ahead.high))
                if np.isfinite(true):
                    yield {
                        "plan": plan,
                        "fits": len(curve.sizes) * curve.setup.repeats,
                        "error": abs(risk / true - 1),
                        "no change": abs(curve.scale.error(curve.last_risk) / true - 1),
                        "covered": low <= true <= high,
                        "width": (high - low) / true,
                    }


def summary(found: pd.DataFrame) -> pd.Series:
    return pd.Series(
        {
            "curves": len(found),
            "median fits": f"{found['fits'].median():.0f}",
            "median error": f"{found['error'].median():.1%}",
            "mean error": f"{found['error'].mean():.1%}",
            "mean error of no change": f"{found['no change'].mean():.1%}",
            "covered": f"{found['covered'].mean():.0%}",
            "median width": f"{found['width'].median():.0%}",
        }
    )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["overhead", "dozen"]
    if "overhead" in parts:
        overhead(100)  # loads everything
        table = pd.DataFrame({f"{rows:,}": overhead(rows) for rows in (1_000, 20_000)}).T
        print_table("Overhead per fit", table.rename_axis("rows"))
    if "dozen" in parts:
        print_table("A dozen fits", pd.DataFrame(forecasts()).groupby("plan", sort=False).apply(summary))
