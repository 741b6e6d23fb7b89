"""Pairs each measured sample with what more rows really bought."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from samplewise.insight.advice.standings import Standings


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
