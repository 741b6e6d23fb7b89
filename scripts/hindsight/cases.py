"""Pairs each measured sample with what more rows really bought."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from hindsight.store import Sample, read_truth
from hindsight.tasks import MODELS, tasks
from scipy.interpolate import PchipInterpolator

from samplewise.insight.hindsight.lessons import FACTORS
from samplewise.insight.hindsight.standings import Standings, standings_of, to_risk

SMALLEST_SIZE = 80
_OVERREACH = 1.3
"""The truth at a table's largest size also stands for sizes up to so many times that."""
_TINY = 1e-4


class Cases(NamedTuple):
    """One row per case. `truth` is each model's log error today and at each of `FACTORS`; NaN if the table ends."""

    labels: pd.DataFrame
    standings: Standings
    truth: np.ndarray

    def rows(self, index: np.ndarray) -> "Cases":
        return Cases(self.labels[index], Standings(*(part[index] for part in self.standings)), self.truth[index])

    def falls(self, kept: np.ndarray) -> np.ndarray:
        """How far the lowest true log error among the `kept` models falls, as (cases, factors)."""
        lowest = np.where(kept[..., None], self.truth, np.inf).min(axis=1)
        return lowest[:, :1] - lowest[:, 1:]

    @property
    def weights(self) -> np.ndarray:
        """A task with many losses and samples counts for more than one with few, but not in proportion."""
        return self.labels.groupby("task")["task"].transform("size").to_numpy() ** -0.7


class Truth:
    """Each model's true risk at any size that its table allows."""

    def __init__(self) -> None:
        self._lines = {
            key: PchipInterpolator(np.log(rows.index.get_level_values("size")), np.log(rows + _TINY))
            for key, rows in read_truth().groupby(["task", "loss"])
        }

    def logs(self, sample: Sample, sizes: np.ndarray) -> np.ndarray:
        """Log risks as (models, sizes)."""
        line, x = self._lines[sample.task, sample.curves[MODELS[0]].loss], np.log(sizes)
        return np.where(x <= line.x[-1] + np.log(_OVERREACH), line(np.minimum(x, line.x[-1])).T, np.nan)


def cases_of(samples: list[Sample]) -> Cases:
    """A sample gives a case at its pool, and a `halved` one. `sample` is its position in the list."""
    truth, about = Truth(), {task.name: task for task in tasks()}
    labels, standings, later = [], [], []
    for position, sample in enumerate(samples):
        curves, task = list(sample.curves.values()), about[sample.task]
        setup = curves[0].setup
        for size in (setup.pool, setup.pool // 2):
            if SMALLEST_SIZE <= size <= min(curve.last_size for curve in curves):
                labels.append(
                    (position, task.name, task.family, task.role, curves[0].loss, setup.rows, size < setup.pool)
                )
                standings.append(standings_of(curves, MODELS, size))
                later.append(truth.logs(sample, size * np.append(1, FACTORS)) / to_risk(curves[0].scale))
    table = pd.DataFrame(labels, columns=["sample", "task", "family", "role", "loss", "rows", "halved"])
    return Cases(table, Standings(*map(np.concatenate, zip(*standings, strict=True))), np.array(later))
