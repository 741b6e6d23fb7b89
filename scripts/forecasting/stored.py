"""The stored curves: samples of large tables beside what the whole tables show, and LCDB's.

LCDB's credit and MIT licence are in src/samplewise/insight/forecast/learned/NOTICE.txt.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator

from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.setup import Setup

MEASURED, THREE_MODELS, LCDB = (Path(__file__).with_name(f"{n}.parquet") for n in ("measured", "three_models", "lcdb"))
"""The second has linear, forest and boosting alone, as release 0.3.0 measured them on all of hindsight/tasks.csv."""
TRUTH, OWN = -1, "own"
"""The number of the sample that is the whole table, and the name of the model that stands for a user's."""
FACTS = ("rows", "features", "minority_rows", "baseline", "time", "groups")
EFFECTS = ("effect 1", "effect 2", "effect 3", "effect 4")
_NAMES = {"f1": "1 − f1", "f1_macro": "1 − f1_macro"}


class Sample(NamedTuple):
    """Under one loss. `whole` has the curves of the whole table."""

    task: str
    family: str
    role: str
    curves: dict[str, Curve]
    constant: Curve | None
    whole: dict[str, Curve]

    def true_risk(self, models: list[str], sizes: np.ndarray, *, constant: bool = True) -> np.ndarray:
        """The lowest among the models; NaN where the table is too small to show it."""
        lines = [np.full(len(sizes), (constant and self.whole[models[0]].setup.baseline) or np.inf)]
        for curve in (self.whole[model] for model in models):
            x, known = np.log(curve.sizes), np.isfinite(curve.risk)
            line = _line(curve) if known.sum() > 1 and known[-1] else lambda at: np.nan * at
            within = (np.log(sizes) >= x[known].min(initial=99)) & (sizes <= 1.25 * curve.sizes[-1])
            lines.append(np.where(within, np.exp(line(np.minimum(np.log(sizes), x[-1]))), np.nan))
        return np.min(lines, axis=0)


@cache
def _line(curve: Curve) -> PchipInterpolator:
    known = np.isfinite(curve.risk)
    return PchipInterpolator(np.log(curve.sizes[known]), np.log(curve.risk[known] + 1e-6))


def samples(path: Path = MEASURED) -> Iterator[Sample]:
    table = pd.read_parquet(path)
    columns = {name: table[name].to_numpy(float) for name in table.select_dtypes("number")}
    found: dict = {}
    keys = ["task", "family", "role", "loss", "sample", "model"]
    for (*case, number, model), rows in table.groupby(keys, sort=False).indices.items():
        found.setdefault(tuple(case), {}).setdefault(number, {})[model] = _curve(columns, rows, case[-1])
    for (*labels, _), by_number in found.items():
        whole = by_number.pop(TRUTH)
        for curves in by_number.values():
            yield Sample(*labels, curves, curves.pop("constant", None), whole)


def _curve(columns: dict[str, np.ndarray], rows: np.ndarray, loss: str) -> Curve:
    facts = {name: None if np.isnan(value := columns[name][rows[0]]) else value for name in FACTS}
    facts |= {name: int(facts[name]) for name in FACTS if name != "baseline" and facts[name] is not None}
    points = {name: columns[name][rows] for name in ("risk", "low", "high", "train_risk", "variance")}
    curve = Curve(
        sizes=columns["size"][rows].astype(int),
        median=points["risk"],
        **points,
        loss=_NAMES.get(loss, loss),
        method="refit",
        setup=Setup(**facts, ceiling=1.0 if loss in _NAMES else None),
    )
    effects = np.outer([columns[name][rows[0]] for name in EFFECTS], curve.risk) * (curve.scale.power or 1)
    return replace(curve, evidence=Evidence(np.tile(curve.risk, (4, 1)), 2, effects, effects, effects[:0]))


def lcdb() -> Iterator[tuple[str, dict[str, Curve]]]:
    """The family of each data set, and its curves by learner. Their intervals are of the spread over splits."""
    for (family, _), points in pd.read_parquet(LCDB).sort_values("size").groupby(["family", "dataset"]):
        curves = {}
        for learner, rows in points.groupby("learner"):
            curve = Curve.from_points(rows["size"], rows["error"], train_risk=rows["train_error"])
            margin = (1.96 * rows["error_sd"] / np.sqrt(rows["repeats"])).to_numpy()
            curves[learner] = replace(curve, low=curve.risk - margin, high=curve.risk + margin)
        yield f"LCDB {family}", curves


def fold_of(families: list[str], folds: int, seed: int) -> np.ndarray:
    """For each entry, one of several groups of about equal size, with every family in one group."""
    names, family, counts = np.unique(families, return_inverse=True, return_counts=True)
    fold, load = np.zeros(len(names), int), np.zeros(folds)
    for i in np.argsort(-counts * np.random.default_rng(seed).uniform(0.5, 1.5, len(names))):
        fold[i] = load.argmin()
        load[fold[i]] += counts[i]
    return fold[family]
