"""Measure the curves behind forecasts of losses other than the error rate, into forecasting/measured.csv.gz.

python scripts/measure_forecast_curves.py
"""

import sys
import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from forecasting.corpus import MEASURED
from forecasting.tables import Problem, problems
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw
from samplewise.insight.forecast.history import read_history

REGRESSION_LOSSES = ("squared", "absolute")
CLASSIFICATION_LOSSES = ("zero-one", "brier", "log", "auc")
SIMULATED_SIZES = np.unique(np.geomspace(4, 2048, 19).round().astype(int))


def models_for(problem: Problem, turn: int) -> dict[str, tuple[Any, int]]:
    """Models with their repeats: the quick ones on every problem, and the slow ones in turn."""
    if problem.classify:
        quick = {"linear": (LogisticRegression(), 8), "naive-bayes": (GaussianNB(), 20)}
        slow = {"knn": (KNeighborsClassifier(), 8), "forest": (RandomForestClassifier(8), 6)}
    else:
        quick = {
            "linear": (Ridge(), 40),
            "least-squares": (sw.LeastSquares(), 20),
            "knn": (KNeighborsRegressor(), 10),
            "tree": (DecisionTreeRegressor(), 10),
        }
        slow = {
            "forest": (RandomForestRegressor(8, max_features=1 / 3), 8),
            "kernel": (KernelRidge(kernel="rbf"), 8),
            "boosting": (HistGradientBoostingRegressor(max_iter=12, learning_rate=0.3, max_bins=31), 8),
        }
    chosen = list(slow)[turn % len(slow)]
    return quick | {chosen: slow[chosen]}


def measure(problem: Problem, turn: int) -> list[pd.DataFrame]:
    frames = []
    losses = CLASSIFICATION_LOSSES if problem.classify else REGRESSION_LOSSES
    sizes = SIMULATED_SIZES if isinstance(problem.source, sw.Simulator) else None
    for learner, (model, repeats) in models_for(problem, turn).items():
        curves = sw.learning_curves(
            model, problem.source, losses=losses, sizes=sizes, repeats=repeats, random_state=turn
        )
        for loss, curve in curves.items():
            history = read_history(curve)
            columns = ("sizes", "risk", "low", "high", "train_risk", "variance")
            frame = pd.DataFrame({name: getattr(curve, name) for name in columns})[np.isfinite(curve.risk)]
            labels = {"table": problem.name, "role": problem.role, "learner": learner, "loss": loss}
            frames.append(frame.assign(jitter=history.jitter, **labels))
    return frames


def main() -> None:
    warnings.simplefilter("ignore")
    frames = []
    for turn, problem in enumerate(problems()):
        frames += measure(problem, turn)
        print(f"{problem.name}: {time.process_time():.0f} s so far", file=sys.stderr)
    compression = {"method": "gzip", "mtime": 0}
    pd.concat(frames).to_csv(MEASURED, index=False, float_format="%.5g", compression=compression)


if __name__ == "__main__":
    main()
