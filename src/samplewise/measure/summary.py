"""From the totals of a run to the columns of one curve."""

from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.evidence import Evidence
from samplewise.core.losses import Loss
from samplewise.core.uncertainty import risk_interval
from samplewise.measure.totals import LossTotals
from samplewise.sources.base import Source

# The share of Hoeffding's bound that is used. At 0 coverage falls to 85%; at 1 intervals get 1.7 times too wide.
_TRAINING_WEIGHT = 0.6


def summarise(
    totals: LossTotals, points: slice, failed: Array, sizes: Ints, source: Source, loss: Loss
) -> dict[str, Any]:
    """The arrays of a `Curve`. A size at which any fit failed is NaN, since the others are a biased sample."""
    risks = np.vstack([draw.risk[:, points] for draw in totals.draws])
    blank = np.where(failed | ~np.isfinite(risks).all(axis=0), np.nan, 0.0)
    evidence = _evidence(totals, points, risks + blank, sizes, source)
    risk = evidence.repeat_risks.mean(axis=0)
    low, high = risk_interval(evidence, loss.ceiling)
    if loss.ceiling == 1 and source.units:
        # A kind of row that the table happens to lack could be this common (the rule of three, two-sided).
        high = np.maximum(high, 1 - 0.025 ** (1 / source.units))
    columns = {
        "sizes": sizes,
        "risk": risk,
        "low": low,
        "high": high,
        "train_risk": np.vstack([draw.train_risk[:, points] for draw in totals.draws]).mean(axis=0) + blank,
        "median": np.median(evidence.repeat_risks, axis=0),
        "heavy_tail": _heavy_tail(evidence.repeat_risks) & np.isinf(loss.ceiling),
        "evidence": evidence,
    }
    pairs = [draw for draw in totals.draws if len(draw.risk) == 2]
    if loss.has_split and pairs:
        overlapping = np.mean([draw.disagreement[points] for draw in pairs], axis=0) / 2
        noises = [draw.noise for draw in totals.draws if draw.noise is not None]
        columns |= _split(risk, overlapping, sizes, source.pool, float(np.mean(noises)) if noises else None)
    return columns


def _split(
    risk: Floats, paired: Floats, sizes: Ints, pool: int | None, noise: float | None
) -> dict[str, Any]:
    """Above half the pool a pair's training sets overlap, which leaves a bracket on the variance."""
    low = np.minimum(paired, risk)
    high, known = low, np.ones(len(sizes), dtype=bool)
    if pool is not None:
        known = 2 * sizes <= pool
        stretch = np.maximum(sizes / np.maximum(pool - sizes, 1), 1)
        high = np.where(sizes < pool, np.minimum(low * stretch, risk), risk)
    variance = np.where(known, low, np.nan)
    rest = risk - variance
    split = {"variance": variance, "bias_plus_noise": rest, "variance_low": low, "variance_high": high}
    if noise is not None:
        # Where the bias is near zero, sampling error could push the remainder below it.
        split |= {"noise": np.minimum(noise, rest), "bias": np.maximum(rest - noise, 0)}
    return split


def _evidence(totals: LossTotals, points: slice, risks: Floats, sizes: Ints, source: Source) -> Evidence:
    nothing = risks[:0]
    if source.units is None or source.pool is None:
        return Evidence(risks, source.repeats_per_draw, nothing, nothing, nothing)
    facts = source.describe()
    share = 1.0 if facts["own_test"] else facts["test_rows"] / facts["rows"]

    def row_effects(pulls: Any) -> Floats:
        buckets = pulls.shape[1]
        if not buckets or source.units is None:
            return nothing
        # Pulls are measured from their own draw's mean, which shrinks them when few units are tested.
        tested = max(share * source.units, 2)
        unshrunk = tested / (tested - 1) * np.sqrt((source.units - 1) / source.units)
        unshrunk *= np.sqrt((1 - 1 / source.units) / (1 - 1 / buckets))
        # Rows are tested unequally often. The spread over draws already counts that.
        draws = len(totals.draws)
        uneven = 1 + (1 - share) / (share * draws) if draws > 1 else 1.0
        return np.nan_to_num(pulls[points].T / len(risks) * unshrunk / np.sqrt(uneven), posinf=0, neginf=0)

    training = _training_effects(risks, sizes, source.pool, facts["rows"], facts["test_rows"])
    return Evidence(risks, 2, row_effects(totals.pulls), row_effects(totals.relative_pulls), training)


def _training_effects(risks: Floats, sizes: Ints, pool: int, rows: int, test_rows: int) -> Floats:
    """A training set of n of the table's N rows passes on up to n/N of its risk's variance (Hoeffding).

    That variance shows in the gap between the two repeats of a pair, which share their test rows.
    """
    pairs = len(risks) // 2
    if not pairs:
        return risks[:0]
    gaps = (risks[0 : 2 * pairs : 2] - risks[1::2]) / np.sqrt(2 * pairs)
    overlap = np.maximum(sizes / np.maximum(pool - sizes, 1), 1)
    # Past the size of the test set, the gap is mostly the test rows' noise, which must not grow with n.
    effects = gaps * np.sqrt(_TRAINING_WEIGHT * overlap * np.minimum(sizes, test_rows) / rows)
    visible = np.flatnonzero((sizes <= 0.9 * pool) & np.isfinite(risks[0]))
    if len(visible):
        # Nearly equal training sets show no gap, so they borrow the last visible one, in proportion to the risk.
        last, hidden, mean = visible[-1], sizes > 0.9 * pool, risks.mean(axis=0)
        ratio = np.clip(mean[hidden] / mean[last], 0, 1) if mean[last] > 0 else 1.0
        effects[:, hidden] = effects[:, [last]] * ratio
    return effects


def _heavy_tail(risks: Floats) -> Array:
    """Whether the worst tenth of the repeats carries at least 30 points more than its share of the mean."""
    worst = -(-len(risks) // 10)
    ordered = np.sort(np.abs(risks), axis=0)
    return ordered[-worst:].sum(axis=0) > (0.3 + worst / len(risks)) * ordered.sum(axis=0)
