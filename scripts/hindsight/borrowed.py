"""LCDB's error rates as further cases: they add other kinds of model, harder tables and larger sizes."""

from pathlib import Path

import numpy as np
import pandas as pd
from hindsight.cases import Cases

from samplewise.insight.hindsight.lessons import FACTORS
from samplewise.insight.hindsight.standings import FAMILIES, LAGS, Standings

LEARNERS = {
    "linear": ("LogisticRegression", "LinearDiscriminantAnalysis", "RidgeClassifier", "SVC_linear"),
    "forest": ("RandomForestClassifier", "ExtraTreesClassifier"),
    "boosting": ("GradientBoostingClassifier",),
}
OTHERS = ("KNeighborsClassifier", "DecisionTreeClassifier", "SVC_rbf", "MLPClassifier", "SVC_poly", "BernoulliNB")
OTHER_SHARE = 0.25
LINE_UPS = 4
_OFFSET = 0.001


def read_borrowed(path: Path) -> Cases:
    """For each data set and size, a few line-ups of three learners."""
    rng, labels, rows = np.random.default_rng(0), [], []
    for (family, dataset), points in pd.read_parquet(path).groupby(["family", "dataset"]):
        curves = {name: each.sort_values("size") for name, each in points.groupby("learner")}
        for _ in range(LINE_UPS):
            known = rng.random(len(FAMILIES)) > OTHER_SHARE
            names = [rng.choice(LEARNERS[name] if ours else OTHERS) for name, ours in zip(FAMILIES, known, strict=True)]
            if all(name in curves for name in names):
                found = _cut([curves[name] for name in names], known)
                rows += found
                labels += [(f"lcdb/{dataset}", f"lcdb/{family}")] * len(found)
    logs, train, family, size, truth = map(np.array, zip(*rows, strict=True))
    models, table = np.full(logs.shape[:2], np.nan), np.full(len(logs), np.nan)
    kind = np.tile([1.0, 0, 0, 0], (len(logs), 1))
    standings = Standings(
        logs, train, 0 * logs[..., 0], models, models, family, np.nan * family, size, *[table] * 3, kind
    )
    return Cases(pd.DataFrame(labels, columns=["task", "family"]), standings, truth)


def _cut(curves: list[pd.DataFrame], known: np.ndarray) -> list[tuple]:
    def read(column: str, sizes: np.ndarray) -> np.ndarray:
        values = [np.interp(np.log(sizes), np.log(c["size"]), c[column], right=np.nan) for c in curves]
        return np.array(values) + _OFFSET

    found, last = [], min(curve["size"].max() for curve in curves)
    for size in 2.0 ** np.arange(7, min(np.log2(last) - 0.99, 16)):
        errors = read("error", size / 2.0**LAGS)
        truth = np.log(read("error", size * np.append(1, FACTORS)))
        found.append(
            (np.log(errors), read("train_error", size / 2.0**LAGS) / errors, np.diag(1.0 * known), size, truth)
        )
    return found
