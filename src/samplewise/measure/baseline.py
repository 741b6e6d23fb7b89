"""The risk of ignoring the features, which tells a reader whether a risk is good."""

import numpy as np

from samplewise.core.losses import NAMED, Loss
from samplewise.sources.base import Source
from samplewise.sources.table import Table


def baseline_risk(source: Source, loss: Loss) -> float | None:
    """The risk of the best constant prediction on a table's rows. With `time` there is no single one."""
    if not isinstance(source, Table) or source.time is not None or loss.name not in NAMED:
        return None
    rows = source.rows if source.test is None else source.test
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    if loss.name in ("squared", "absolute"):
        y = rows.y.astype(float)
        if loss.name == "squared":
            return float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))
        median = np.quantile(y, 0.5, weights=weights, method="inverted_cdf")
        return float(np.average(np.abs(y - median), weights=weights))
    shares = np.bincount(np.unique(rows.y, return_inverse=True)[1], weights) / weights.sum()
    shares = shares[shares > 0]
    by_loss = {
        "zero-one": 1 - shares.max(),
        "brier": (1 - shares @ shares) * loss.ceiling / 2,
        "log": -shares @ np.log(shares),
        "auc": 0.5,
    }
    return float(by_loss[loss.name])
