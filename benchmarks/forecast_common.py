"""The task, the baselines and the printing that the forecast benchmarks share."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls

import samplewise as sw
from samplewise.core.curve import Curve

# The benchmarks train with the code that builds the shipped files, in scripts/forecasting.
sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

FACTORS = (4, 16)
FEWEST_SHOWN = 6
FOLDS = 5


def tasks(curve: Curve) -> Iterator[tuple[int, np.ndarray]]:
    """For each factor, the positions to show before the last size is forecast."""
    for factor in FACTORS:
        shown = np.flatnonzero(curve.sizes <= curve.sizes[-1] / factor)
        if len(shown) >= FEWEST_SHOWN:
            yield factor, shown


def showing(curve: Curve, shown: np.ndarray, *, training: bool = True, errors: bool = False) -> Curve:
    """Some of the points, with or without the training risk, and the standard errors and variance."""
    train_risk = curve.train_risk[shown] if training else None
    part = sw.Curve.from_points(curve.sizes[shown], curve.risk[shown], train_risk=train_risk, loss=curve.loss)
    if not errors:
        return part
    return replace(
        part,
        low=curve.low[shown],
        high=curve.high[shown],
        variance=None if curve.variance is None else curve.variance[shown],
        evidence=curve.evidence and curve.evidence.columns(shown),
    )


def power_law(sizes: np.ndarray, risk: np.ndarray) -> tuple[float, float, float]:
    """a, b and c of a + b·n^−c: non-negative least squares, weighted by n, at the best of 30 exponents."""
    root = np.sqrt(sizes)
    fits = [(nnls(np.column_stack([root, root * sizes**-c]), root * risk), c) for c in np.geomspace(0.05, 2, 30)]
    ((a, b), _), c = min(fits, key=lambda fit: fit[0][1])
    return a, b, c


def scored(part: Curve, whole: Curve) -> dict[str, float]:
    """The forecast of the last size of `whole`, beside the truth and the last value seen."""
    ahead = sw.forecast(part, whole.sizes[-1])
    low, high, truth = ahead.low[0], ahead.high[0], whole.risk[-1]
    return {
        "truth": truth,
        "last": abs(part.risk[-1] - truth),
        "ours": abs(ahead.risk[0] - truth),
        "covered": low <= truth <= high,
        "width": high - low,
        "worse": truth - part.risk[-1],
    }


def power_law_error(part: Curve, whole: Curve) -> float:
    a, b, c = power_law(part.sizes, part.risk)
    return abs(a + b * whole.sizes[-1] ** -c - whole.risk[-1])


def print_table(title: str, table: pd.DataFrame) -> None:
    table = table.reset_index()
    print(f"\n### {title}\n")
    for cells in (table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)):
        print("| " + " | ".join(map(str, cells)) + " |")
