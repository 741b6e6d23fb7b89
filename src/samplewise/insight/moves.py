"""Finds the rises and falls of a curve that its evidence supports."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import Estimate, difference, estimate, winsorised

ALPHA = 0.05
"""The chance of claiming any rise on a curve that has none, and likewise of any fall."""
ROUNDING = 1e-9  # the share of a value that floating point may lose in a badly conditioned fit
_SMALLEST_GAP, _SMALLEST_SQUARE = 1e-13, 1e-22  # what rounding leaves of a perfect fit to targets near 1
EXACT_FIT = 1e-6  # a training risk below this share of the risk is an exact fit, but for a trace of a penalty
CLEAR_Z = 7  # twice the threshold for some hundred pairs, so that a second look seldom misses
_ANCHORS = 24  # up to this many sizes, every pair is compared
_LAGS = (1, 2, 4, 8)  # the neighbours that catch a move too narrow for the anchors
_CELLS_PER_CHUNK = 1_000_000  # bounds the memory of the tests
_SIGMA_PER_MAD = 1.4826  # of a normal distribution
_Test = tuple[Evidence, Callable[[Evidence, Evidence], Estimate]]


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Pairs of points `first < second`, with adjusted p-values that the risk rises or falls between them.

    `level` ranks the points; unlike the mean it is not thrown by one wild repeat.
    """

    first: Ints
    second: Ints
    p_rise: Floats
    p_fall: Floats
    level: Floats
    p_rise_alone: Floats
    """Not adjusted for the other pairs: grounds for a second look, never for a claim."""


def change(evidence: Evidence, first: Ints, second: Ints) -> Estimate:
    """The paired change in risk from each point of `first` to that of `second`."""
    found = _plain_gap(evidence.columns(second), evidence.columns(first))
    if evidence.second_look is None:
        return found
    again, closer = _seen_again(evidence, first, second), change(evidence.second_look, first, second)
    return Estimate(*(np.where(again, *pair) for pair in zip(astuple(closer), astuple(found), strict=True)))


def growth(
    curve: Curve, start: int, end: int, *, training: bool = False, level: float = 1 - ALPHA
) -> tuple[float, float, float]:
    """The risk at the point `end` minus that at `start`, with an interval or proved bounds.

    With `training` the interval also counts which rows the table happens to offer for training.
    """
    if curve.evidence is None:
        height = curve.risk[end] - curve.risk[start]
        return float(height), curve.low[end] - curve.high[start], curve.high[end] - curve.low[start]
    draws = draws_behind(curve.evidence, start, end)
    ends = (draws.columns([end]), draws.columns([start]))
    height, low, high = excess(*ends, heavy=not curve.scale.bounded, level=level, training=training)
    return float(height[0]), float(low[0]), float(high[0])


def z_score(curve: Curve, start: int, end: int) -> float:
    """How many standard errors the point `end` of a measured curve lies above the point `start`."""
    assert curve.evidence is not None
    draws = draws_behind(curve.evidence, start, end)
    upper, lower = draws.columns([end]), draws.columns([start])
    gaps = [_plain_gap(upper, lower), _log_gap(winsorised(upper), lower)]
    return float(np.nanmax([0, *(gap.mean[0] / (gap.error[0] + rounding_error(curve)) for gap in gaps)]))


def repeats_to_show(curve: Curve, start: int, end: int) -> float:
    """How many repeats would make this rise stand well clear of the noise."""
    assert curve.evidence is not None
    return len(curve.evidence.repeat_risks) * (CLEAR_Z / max(z_score(curve, start, end), 1)) ** 2


def excess(
    upper: Evidence, lower: Evidence, *, heavy: bool, level: float = 1 - ALPHA, training: bool = False
) -> tuple[Floats, ...]:
    """How far each column of `upper` lies above that of `lower`: the mean and the ends of its interval.

    Under `heavy` tails, winsorising the larger side gives a second bound, which is often far tighter.
    """

    def bound(first: Evidence, second: Evidence, side: int) -> Floats:
        gap = estimate(difference(first, second), training=training)
        return gap.mean + side * gap.margin(level)

    mean = (upper.repeat_risks - lower.repeat_risks).mean(axis=0)
    low, high = bound(upper, lower, -1), bound(upper, lower, 1)
    if heavy:
        low = np.fmax(low, bound(winsorised(upper), lower, -1))
        high = np.fmin(high, bound(upper, winsorised(lower), 1))
    return mean, low, high


def draws_behind(evidence: Evidence, start: int, end: int) -> Evidence:
    """The best draws that hold both points."""
    again = _seen_again(evidence, np.array([start]), np.array([end]))[0]
    return evidence.second_look if evidence.second_look and again else evidence


def steady_level(curve: Curve) -> Floats:
    """The risk, but with the worst repeats winsorised where a few of them carry the mean."""
    if curve.evidence is None or curve.heavy_tail is None:
        return curve.risk
    steady = winsorised(curve.evidence).repeat_risks.mean(axis=0)
    if curve.evidence.second_look is not None:
        closer = winsorised(curve.evidence.second_look).repeat_risks.mean(axis=0)
        steady = np.where(np.isnan(closer), steady, closer)
    return np.where(curve.heavy_tail, steady, curve.risk)


def _seen_again(evidence: Evidence, first: Ints, second: Ints) -> Array:
    if evidence.second_look is None:
        return np.zeros(len(first), dtype=bool)
    measured = np.isfinite(evidence.second_look.repeat_risks[0])
    return measured[first] & measured[second]


def risk_scale(curve: Curve) -> float:
    """The size of a risk on this problem. Wild fits on a few rows do not set it, where the target's is known."""
    risks, setup = np.abs(curve.risk[np.isfinite(curve.risk)]), curve.setup
    usual = float(np.median(risks)) if len(risks) else 0.0
    if not (known := setup.baseline or setup.typical_risk or setup.original_risk):
        return usual
    return max(known, min([usual, *risks[-1:]]))


def rounding_error(curve: Curve) -> float:
    """Changes below this can come from floating point alone."""
    # Where nothing tells the target's size, a curve of all but zeros is taken to have one of about 1.
    blind = curve.method != "imported" and not any(map(curve.setup.get, ("baseline", "typical_risk")))
    least = (_SMALLEST_GAP if curve.scale.power == 1 else _SMALLEST_SQUARE) if blind else np.finfo(float).tiny
    return ROUNDING * risk_scale(curve) + float(least)


def compare_measured(curve: Curve, evidence: Evidence, points: Ints) -> Comparisons:
    """A pair that was measured again is judged by the fresh draws alone, at the whole curve's threshold."""
    first, second, multiplicity = _pairs(points)
    again = _seen_again(evidence, first, second)
    p_rise, p_fall = np.ones((2, len(first)))
    for draws, chosen in ((evidence, ~again), (evidence.second_look, again)):
        if draws is None or not chosen.any():
            continue
        tests = [(draws, _plain_gap)] + ([] if curve.scale.bounded else [(winsorised(draws), _log_gap)])
        for p, higher, lower in ((p_rise, second, first), (p_fall, first, second)):
            each = [_p_exceeds(test, higher[chosen], draws, lower[chosen], curve) for test in tests]
            p[chosen] = np.min(each, axis=0) * len(tests)
    rise, fall = np.minimum([p_rise * multiplicity, p_fall * multiplicity], 1)
    return Comparisons(first, second, rise, fall, steady_level(curve), p_rise)


def compare_imported(curve: Curve, points: Ints) -> Comparisons:
    """Without paired draws, a move must stand out from the points' own intervals, or else their roughness."""
    first, second, _ = _pairs(points)
    off_line = wobbles(np.log(curve.sizes[points]), curve.risk[points])
    roughness = _SIGMA_PER_MAD * np.median(off_line) if len(off_line) else np.inf
    errors = np.nan_to_num((curve.high - curve.low) / 4, nan=roughness)
    threshold = 1 + np.sqrt(2 * np.log(2 * max(len(first), 1)))
    bar = threshold * np.hypot(errors[first], errors[second]) + rounding_error(curve)
    step = curve.risk[second] - curve.risk[first]
    p_rise, p_fall = np.where(step > bar, 0.0, 1.0), np.where(-step > bar, 0.0, 1.0)
    return Comparisons(first, second, p_rise, p_fall, curve.risk, p_rise)


def alternating(found: Comparisons) -> list[tuple[int, int]]:
    """(direction, comparison) for the longest chain of significant moves that alternate and do not overlap.

    Each is then widened to the largest significant move of its direction in its stretch of the curve.
    """
    direction = (found.p_rise < ALPHA).astype(int) - (found.p_fall < ALPHA)
    significant = np.flatnonzero(direction)
    chain: list[int] = []
    for move in significant[np.lexsort((-found.first[significant], found.second[significant]))]:
        if not chain or (direction[move] != direction[chain[-1]] and found.first[move] >= found.second[chain[-1]]):
            chain.append(move)
    height = direction * (found.level[found.second] - found.level[found.first])
    widened, begin = [], 0
    for move, following in zip(chain, [*chain[1:], None], strict=False):
        end = np.inf if following is None else found.second[following]
        inside: Array = (direction == direction[move]) & (found.first >= begin) & (found.second < end)
        widened.append((int(direction[move]), int(np.argmax(np.where(inside, height, -np.inf)))))
        begin = found.second[move]
    return widened


def _pairs(points: Ints) -> tuple[Ints, Ints, Floats]:
    """Which points to compare, and each pair's Bonferroni factor.

    On a dense grid half the error rate goes to pairs of a few anchors, so that density costs broad moves no
    power. The rest goes to each point against the anchors and its neighbours, which finds narrow ones.
    """
    count = len(points)
    if count <= _ANCHORS:
        first, second = np.triu_indices(count, 1)
        return points[first], points[second], np.full(len(first), float(len(first)))
    every = np.arange(count)
    anchors = np.unique(np.linspace(0, count - 1, _ANCHORS).round().astype(int))
    groups = [np.sort(np.column_stack([every, np.full(count, anchor)])) for anchor in anchors]
    groups += [np.column_stack([every[:-lag], every[lag:]]) for lag in _LAGS]
    keys = np.sort(np.vstack(groups) @ [count, 1])
    pairs = np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], count))
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    coarse = np.isin(pairs, anchors).all(axis=1)
    return points[pairs[:, 0]], points[pairs[:, 1]], 2.0 * np.where(coarse, coarse.sum(), (~coarse).sum())


def _plain_gap(upper: Evidence, lower: Evidence) -> Estimate:
    return estimate(difference(upper, lower), training=False)


def _log_gap(upper: Evidence, lower: Evidence) -> Estimate:
    """The log of the ratio of two positive risks, in units of the lower one.

    For a small gap this is the plain one. For a high peak it has far more power, since the peak's noise grows
    with its height.
    """
    top, base = upper.repeat_risks.mean(axis=0), lower.repeat_risks.mean(axis=0)
    positive = (top > 0) & (base > 0) & (np.minimum(upper.repeat_risks, lower.repeat_risks) >= 0).all(axis=0)
    ratio = np.divide(top, base, out=np.ones_like(top), where=positive)
    shrunk = replace(upper, repeat_risks=upper.repeat_risks / ratio, row_effects=upper.row_effects / ratio)
    gap = _plain_gap(shrunk, lower)
    return replace(gap, mean=np.where(positive, base * np.log(ratio), gap.mean))


def _p_exceeds(test: _Test, higher: Ints, raw: Evidence, lower: Ints, curve: Curve) -> Floats:
    (upper, measure_gap), tolerance = test, rounding_error(curve)
    draws = -(-len(raw.repeat_risks) // raw.repeats_per_draw)
    chunks = 1 + len(higher) * (len(raw.repeat_risks) + len(raw.row_effects)) // _CELLS_PER_CHUNK
    p_values = []
    for part in np.array_split(np.arange(len(higher)), chunks):
        gap = measure_gap(upper.columns(higher[part]), raw.columns(lower[part]))
        # Draws that all agree have no spread to test against; all they give is their common sign.
        p = np.where(gap.error <= tolerance, 0.5**draws, gap.p_above_zero())
        p_values.append(np.where((gap.mean > tolerance) & (len(raw.repeat_risks) > 1), p, 1.0))
    return np.concatenate(p_values)


def wobbles(x: Floats, y: Floats) -> Floats:
    """How far each inner point lies from the line between its neighbours, scaled to one point's noise."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    return np.abs(y[1:-1] - (1 - share) * y[:-2] - share * y[2:]) / np.sqrt(1 + share**2 + (1 - share) ** 2)
