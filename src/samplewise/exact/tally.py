"""From the models that a learner can output, with their probabilities, to the columns of a curve."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.exact.arithmetic import ROUNDING
from samplewise.exact.split import Split

COLUMNS = ("risk", "error", "dropped", "train_risk", "median", "bias", "variance")
_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class BatchScores:
    """The outcomes at one or more sizes.

    Attributes:
        weights: (sizes, models): the probability of each model.
        risks: (sizes, models).
        gaps: (coordinates, sizes, models), as `Split` describes; None if the loss has no split.
        train_risk: Per size.
        slack: Per size, a bound on the mean error of `risks` that is not relative to them.
        dropped: Per size, a bound on the probability that was pruned.
        rounding: A bound on the relative error of each weight times its risk.
    """

    weights: Floats
    risks: Floats
    gaps: Floats | None
    train_risk: Floats
    slack: Floats
    dropped: Floats
    rounding: float


def summarise(tally: BatchScores, split: Split) -> Floats:
    """The `COLUMNS`, as (columns, sizes). `error` bounds all but the effect of pruning."""
    terms = tally.weights * tally.risks
    models = terms.shape[1]
    # Adding in blocks bounds the rounding by the length of a block, whatever order NumPy adds in.
    risk = np.add.reduceat(terms, np.arange(0, models, _BLOCK), axis=1).sum(axis=1)
    additions = min(models, _BLOCK) + models // _BLOCK + 4
    magnitude = risk if tally.risks.min() >= 0 else np.abs(terms).sum(axis=1)
    error = 1.01 * (tally.slack + magnitude * (tally.rounding + additions * ROUNDING))
    bias = variance = np.full(len(risk), np.nan)
    if tally.gaps is not None:
        bias, variance = split.bias_and_variance(tally.gaps, tally.weights, risk)
    median = _median(tally.risks, tally.weights, min(3 / models**2, 0.01))
    return np.array([risk, error, tally.dropped, tally.train_risk, median, bias, variance])


def _median(risks: Floats, weights: Floats, share: float) -> Floats:
    """The smallest risk that half of the probability does not exceed.

    Sorting is the dearest step, so it starts with the models that have `share` of the largest weight, and
    takes in the rest only where they could move the answer.
    """
    peaks = weights.max(axis=0)
    likely = np.flatnonzero(peaks >= share * peaks.max())
    values, rows = risks[:, likely], np.arange(len(risks))
    order = values.argsort(axis=1)
    running = weights.take(likely[order] + rows[:, None] * weights.shape[1]).cumsum(axis=1)
    half, left_out = 0.5 - 1e-12, 1 - running[:, -1:]
    median, lowest = (values[rows, order[rows, (running >= h).argmax(axis=1)]] for h in (half, half - left_out))
    doubt = (lowest != median) | (running[:, -1] < half)
    if share and doubt.any():
        median[doubt] = _median(risks[doubt], weights[doubt], 0)
    return median
