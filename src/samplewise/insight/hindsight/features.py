"""What the networks see of the standings: the lowest curve, the two that matter most, and each known family."""

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.insight.hindsight.standings import FAMILIES, Standings

_MOVE = 0.05
"""A typical move of the log error over a halving. Larger ones are compressed."""
FEWEST_ROWS = 50
_SIZES, _FEATURES = (FEWEST_ROWS, 20_000), (2, 100)
"""About the ranges that were learned from. Values outside them are read as their ends."""


def describe(standings: Standings) -> Floats:
    """One row per case. A model whose logs are NaN is absent."""
    logs = np.nan_to_num(standings.logs, nan=np.inf)
    lowest, cases = logs.min(axis=1), np.arange(len(logs))
    leader = logs[..., 0].argmin(axis=1)
    with np.errstate(invalid="ignore"):
        # The challenger would lead two doublings on, if the last two repeated themselves.
        onward = np.nan_to_num(2 * logs[..., 0] - logs[..., 2], nan=np.inf)
    challenger = onward.argmin(axis=1)
    columns = [
        _moves(np.diff(lowest)),
        _moves((lowest[:, 2] - lowest[:, 0]) / 2),
        *_of_table(standings, lowest[:, 0]),
        *_or_missing(np.log(standings.noise[cases, leader] + 0.005) + 3),
        *_of_model(standings, lowest, leader, np.ones(len(logs), bool)),
        *_of_model(standings, lowest, challenger, np.ones(len(logs), bool)),
        leader == challenger,
    ]
    for family in range(len(FAMILIES)):
        members = np.where(standings.family[..., family] == 1, logs[..., 0], np.inf)
        present = np.isfinite(members.min(axis=1))
        columns += [present, *_of_model(standings, lowest, members.argmin(axis=1), present)]
    return np.nan_to_num(np.column_stack(columns)).clip(-6, 6)


def _of_table(standings: Standings, lowest: Floats) -> list[Array]:
    return [
        standings.kind,
        np.log(standings.size.clip(*_SIZES) / 400),
        *_or_missing(np.log(standings.features.clip(*_FEATURES) / 15)),
        np.log(np.minimum(standings.events, 200) / 200),
        *_or_missing(np.arcsinh((standings.baseline - lowest) / 0.1)),
    ]


def _of_model(standings: Standings, lowest: Floats, model: Ints, present: Array) -> list[Array]:
    def own(values: Floats) -> Floats:
        return np.where(present, values[np.arange(len(model)), model].T, np.nan).T

    logs, train = own(standings.logs), own(standings.train).clip(0, 1.2)
    return [
        _moves(np.diff(logs)),
        _moves((logs[:, 2] - logs[:, 0]) / 2),
        _moves((logs - lowest)[:, :3]),
        *_or_missing(train[:, 0] - 0.5),
        np.log(np.maximum(1.05 - train[:, 0], 0.05)),
        train[:, 0] - train[:, 1],
        own(standings.variance).clip(0, 1) - 0.4,
        _moves(own(standings.skew)),
    ]


def _moves(changes: Floats) -> Floats:
    return np.arcsinh(changes / _MOVE)


def _or_missing(values: Floats) -> list[Array]:
    return [values, np.isnan(values)]
