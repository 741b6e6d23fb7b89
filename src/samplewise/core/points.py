"""Checks and averages the points of a curve that was measured elsewhere."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from samplewise.core.arrays import Floats
from samplewise.core.findings import Finding
from samplewise.core.losses import scale_of

_LARGEST_SIZE = 10**15


def average_points(
    sizes: ArrayLike, risk: ArrayLike, train_risk: ArrayLike | None, loss: str
) -> tuple[dict[str, Any], tuple[Finding, ...]]:
    """The columns of an imported curve, one entry per distinct size, and its findings."""
    n = _column("sizes", sizes)
    risks = _column("risk", risk, len(n))
    training = np.full(len(n), np.nan) if train_risk is None else _column("train_risk", train_risk, len(n))
    whole = (n >= 1) & (n <= _LARGEST_SIZE) & (n == np.round(n))
    _require(whole, n, "Sizes must be positive whole numbers of rows")
    _require(np.isfinite(risks), risks, "Risks must be finite")
    _require(risks >= 0, risks, "Risks cannot be negative (flip the sign of a negated score)")
    _require(~np.isinf(training) & ~(training < 0), training, "Training risks must be finite and not negative")
    ceiling = scale_of(loss).ceiling
    _require(
        risks <= ceiling, risks, f"Under {loss} loss a risk is at most {ceiling:g} (for another kind, name the loss)"
    )

    runs = pd.DataFrame({"risk": risks, "training": training}, n).sort_values("risk").groupby(level=0)
    counts, mean, error, median = runs["risk"].agg(["size", "mean", "sem", "median"]).to_numpy().T
    margin = special.stdtrit(counts - 1, 0.975) * error
    columns = {
        "sizes": np.unique(n).astype(np.int64),
        "risk": mean,
        "low": np.maximum(mean - margin, 0),
        "high": np.minimum(mean + margin, ceiling),
        "train_risk": runs["training"].mean().to_numpy(),
        "median": median,
    }
    note = "Repeated sizes were averaged. Their intervals cover the spread of those runs, not of the data."
    return columns, (Finding("averaged", note, "info"),) if counts.max() > 1 else ()


def _column(name: str, values: ArrayLike, length: int | None = None) -> Floats:
    try:
        column = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error
    if column.ndim != 1 or not column.size:
        raise ValueError(f"{name} must be a flat list with at least one number, not of shape {column.shape}.")
    if length is not None and len(column) != length:
        raise ValueError(f"{name} has {len(column)} entries but sizes has {length}; give one per size.")
    return column


def _require(holds: np.ndarray, values: Floats, rule: str) -> None:
    if not holds.all():
        position = int(np.argmin(holds))
        raise ValueError(f"{rule}, but point {position + 1} has {values[position]:g}.")
