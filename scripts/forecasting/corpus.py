"""The curves that forecasts are learned from and scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import samplewise as sw
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence

MEASURED = Path(__file__).with_name("measured.csv.gz")


@dataclass(frozen=True)
class Record:
    """A curve and its origin. Curves of one `family` come from related tables and are never split."""

    family: str
    dataset: str
    learner: str
    curve: Curve


def read_lcdb(path: Path) -> list[Record]:
    records = []
    table = pd.read_parquet(path).sort_values("size")
    for (family, dataset, learner), rows in table.groupby(["family", "dataset", "learner"]):
        bare = sw.Curve.from_points(rows["size"], rows["error"], train_risk=rows["train_error"])
        curve = _with_jitter(bare, (rows["error_sd"] / np.sqrt(rows["repeats"])).to_numpy())
        records.append(Record(family, str(dataset), learner, curve))
    return records


@cache
def read_measured(role: str) -> list[Record]:
    """The curves of `measure_forecast_curves.py` whose role is "calibration" or "evaluation"."""
    records = []
    table = pd.read_csv(MEASURED)
    for (name, learner, loss), rows in table[table["role"] == role].groupby(["table", "learner", "loss"]):
        columns = {column: rows[column].to_numpy() for column in ("low", "high", "variance")}
        bare = sw.Curve.from_points(rows["sizes"], rows["risk"], train_risk=rows["train_risk"], loss=loss)
        # Two repeats, a standard error either side of the mean, stand for all that were run.
        runs = bare.risk + np.outer([-1, 1], rows["jitter"])
        nothing = np.empty((0, len(rows)))
        evidence = Evidence(runs, 1, nothing, nothing, nothing)
        records.append(Record(name, name, learner, replace(bare, evidence=evidence, **columns)))
    return records


def _with_jitter(curve: Curve, standard_error: np.ndarray) -> Curve:
    return replace(curve, low=curve.risk - 1.96 * standard_error, high=curve.risk + 1.96 * standard_error)


def deal_families(families: Sequence[str], hands: int, seed: int) -> np.ndarray:
    """For each entry, one of `hands` groups of about equal size, with every family in one group."""
    names, family, counts = np.unique(families, return_inverse=True, return_counts=True)
    hand_of, load = np.zeros(len(names), int), np.zeros(hands)
    for i in np.argsort(-counts * np.random.default_rng(seed).uniform(0.5, 1.5, len(names))):
        hand_of[i] = load.argmin()
        load[hand_of[i]] += counts[i]
    return hand_of[family]
