"""What a function and a program cost us per fit: python benchmarks/own_models.py"""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import ShuffleSplit, learning_curve

import samplewise as sw

COLUMNS, REPEATS = 20, 10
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


if __name__ == "__main__":
    overhead(100)  # loads everything
    print(pd.DataFrame({f"{rows:,} rows": overhead(rows) for rows in (1_000, 20_000)}).to_string())
