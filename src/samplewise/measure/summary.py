"""From the totals of a run to the columns of one curve."""

from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.calibration import Slopes
from samplewise.core.evidence import Evidence
from samplewise.core.losses import Loss
from samplewise.core.uncertainty import risk_interval, unseen_share
from samplewise.measure.run import Run
from samplewise.measure.strata import median_risk, rarity_effects
from samplewise.measure.totals import LossTotals

# The share of Hoeffding's bound that is used. At 0 coverage falls to 85%; at 1 intervals get 1.7 times too wide.
_TRAINING_WEIGHT = 0.6
# How much of the rows' variance is taken out of the spread over draws. At 1, gains were covered under 94% of the time.
_SHARED_WEIGHT = 0.7
# A table that is lucky in its rarer class trains a better model and tests it more kindly, and the two effects add up.
# So the rows' variance of a score such as F1 is raised by this share. At 0, 40 repeats covered as little as 88%.
_CLASS_LUCK = 0.6


def summarise(
    totals: LossTotals, points: slice, failed: Array, run: Run, loss: Loss, segment_units: int | None = None
) -> dict[str, Any]:
    """The arrays of a `Curve`. A size at which any fit failed is NaN, since the others are a biased sample."""
    sizes, source = run.request.sizes, run.source
    risks = np.vstack([draw.risk[:, points] for draw in totals.draws])
    blank = np.where(failed | ~np.isfinite(risks).all(axis=0), np.nan, 0.0)
    risks += blank
    evidence = _evidence(totals, points, risks, run, loss, segment_units)
    risk = evidence.repeat_risks.mean(axis=0)
    floor = -np.inf if not loss.scale.score and (risks < 0).any() else 0
    low, high = risk_interval(evidence, loss.scale.ceiling, floor)
    if loss.scale.ceiling == 1 and source.units:
        units: float = segment_units or source.units
        if not loss.by_row and (counts := loss.task.counts) is not None and len(counts) == 2:
            units = max(units * counts.min() / counts.sum(), 1)  # such a score rests on the rarer class
            low = np.where(risk == 1, 1 - unseen_share(units), low)
        high = np.maximum(high, unseen_share(units))
    if source.describe().few_groups and len(totals.draws) == 1:  # one group cannot show how groups differ
        low, high = np.full((2, len(sizes)), np.nan)
    columns = {
        "sizes": sizes,
        "risk": risk,
        "low": low,
        "high": high,
        "train_risk": np.vstack([draw.train_risk[:, points] for draw in totals.draws]).mean(axis=0) + blank,
        "median": np.clip(median_risk(totals.draws, points), floor, loss.scale.ceiling) + blank,
        "heavy_tail": _heavy_tail(risks) & (not loss.scale.bounded),
        "evidence": evidence,
    }
    if loss.has_split and (gap := _disagreement(totals, points)) is not None:
        noises = [draw.noise for draw in totals.draws if draw.noise is not None]
        columns |= _split(risk, gap / 2, sizes, source.pool, float(np.mean(noises)) if noises else None)
    return columns


def slopes_of(totals: LossTotals, points: slice, failed: Array, run: Run) -> Slopes | None:
    if not (run.calibration and totals.draws):
        return None
    sizes, found = run.request.sizes, summarise(totals, points, failed, run, run.calibration)
    gap = _disagreement(totals, points)
    disjoint = ~failed & (2 * sizes <= (run.source.pool or np.inf))
    instability = np.where(disjoint, np.nan if gap is None else gap, np.nan)
    classes = run.request.task.classes
    assert classes is not None
    return Slopes(sizes, found["risk"], instability, found["evidence"], len(classes))


def _disagreement(totals: LossTotals, points: slice) -> Floats | None:
    if not (pairs := [draw for draw in totals.draws if len(draw.risk) == 2 and draw.mass]):
        return None
    return np.average([draw.disagreement[points] for draw in pairs], axis=0, weights=[draw.mass for draw in pairs])


def _split(risk: Floats, paired: Floats, sizes: Ints, pool: int | None, noise: float | None) -> dict[str, Any]:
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


def _evidence(
    totals: LossTotals, points: slice, risks: Floats, run: Run, loss: Loss, segment_units: int | None
) -> Evidence:
    """Each draw counts by the mass of its test rows, or large groups would count for too little."""
    sizes, source = run.request.sizes, run.source
    masses = np.array([draw.mass for draw in totals.draws for _ in draw.risk])
    weights = tuple((masses / masses.mean()).tolist()) if np.ptp(masses) > 1e-12 * masses[0] else ()
    weighted, nothing = risks * np.reshape(weights or 1.0, (-1, 1)), risks[:0]
    evidence = Evidence(weighted, source.repeats_per_draw, nothing, nothing, nothing, repeat_weights=weights)
    facts = source.describe()
    if not (source.units and source.pool and facts.rows and facts.test_rows):
        return evidence
    training = _training_effects(weighted, sizes, source.pool, facts.rows, facts.test_rows)
    training = np.vstack([training, *rarity_effects(totals.draws, points, sizes, facts.rows)])
    shares = np.array([draw.bucket_shares for draw in totals.draws for _ in draw.risk]) * masses[:, None]
    if not (buckets := shares.shape[1]):
        return replace(evidence, training_effects=training)
    # Influence is measured from its own repeat's risk, which a large group sets by itself. Measure it from the mean.
    influence = np.asarray(totals.influence)[points].T + shares.T @ (risks - weighted.mean(axis=0))
    tested, draws = 1.0 if facts.own_test else facts.test_rows / facts.rows, len(totals.draws)
    if run.request.rotate and source.folds > 1:
        kept, shared = 1.0, _SHARED_WEIGHT / _tests_of_a_tested_row(tested, source.folds, draws)
        if loss.scale.score and loss.task.classes is not None:
            kept += _CLASS_LUCK * min(tested * draws, 1) ** 2  # until all rows are tested, their own luck outweighs it
    else:
        # Rows are tested unequally often. The spread over draws already counts that.
        kept, shared = tested * draws / _tests_of_a_tested_row(tested, 1, draws) if draws > 1 else 1.0, 0.0
    occupied = max(min(buckets, segment_units or buckets), 2)
    scale = np.sqrt(occupied / (occupied - 1) * kept) / masses.sum()
    rows, relative = (
        np.nan_to_num(each * scale, posinf=0, neginf=0)
        for each in (influence, np.asarray(totals.relative_influence)[points].T)
    )
    return replace(
        evidence, row_effects=rows, relative_row_effects=relative, training_effects=training, shared_row_variance=shared
    )


def _tests_of_a_tested_row(tested: float, folds: int, draws: int) -> float:
    """E[k²] / E[k], where k is how often a row is tested, when each draw tests this share of the rows.

    The spread over draws takes each test of a row for a fresh row, so it holds one over this of the rows' variance.
    """
    cycles = np.diff([*range(0, draws, folds), draws]) * tested
    return float(cycles.sum() + np.sum(cycles % 1 * (1 - cycles % 1)) / cycles.sum())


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
