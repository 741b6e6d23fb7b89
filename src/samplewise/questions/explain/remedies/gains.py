"""What a changed model gains over the original at each size, and those gains in words."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import estimate
from samplewise.core.words import counted, number
from samplewise.insight import moves
from samplewise.insight.choice import luck
from samplewise.insight.gain import WORTHWHILE
from samplewise.questions.explain.case import Case, measured_sizes, place

SAME = 0.01
"""Errors that differ by less than this share are the same to a user."""


class Gains(NamedTuple):
    """With their 95% interval. A price is one such figure: the share by which the error at the largest size rises."""

    mean: Any
    low: Any
    high: Any


def gains(original: Curve, changed: Curve, level: float = 1 - moves.ALPHA) -> Gains:
    """One entry per size of `changed`. Measured curves are paired on the repeats that both have."""
    at = np.searchsorted(original.sizes, changed.sizes)
    mean = original.risk[at] - changed.risk
    if changed.evidence is None:
        return Gains(mean, original.low[at] - changed.high, original.high[at] - changed.low)
    if original.evidence is None:
        margin = estimate(changed.evidence).margin(level)
        return Gains(mean, mean - margin, mean + margin)
    found = np.full((3, len(at)), np.nan)
    for ours in filter(None, (changed.evidence, changed.evidence.second_look)):
        # A curve that was only tried around the rise has the draws of the second look as its first.
        closer = ours is not changed.evidence or changed.setup.draws_seed != original.setup.draws_seed
        theirs = original.evidence.second_look if closer else original.evidence
        assert theirs is not None
        count = min(len(ours.repeat_risks), len(theirs.repeat_risks))
        sides = (_first(theirs.columns(at), count), _first(ours, count))
        mean, low, high = moves.excess(*sides, heavy=not original.scale.bounded, level=level)
        mean = mean + _unshared_luck(original.risk[at], *(side.repeat_risks for side in sides))
        found = np.where(np.isnan(mean), found, [mean, np.fmin(low, mean), np.fmax(high, mean)])
    return Gains(*found)


def _unshared_luck(risk: Floats, original: Floats, changed: Floats) -> Floats:
    """How far the original's `risk` lies above its mean on the shared repeats, less the part that the change follows.

    Without this, a steady model with few repeats would be credited with the luck of a noisy original.
    """
    ours, theirs = (side - side.mean(axis=0) for side in (changed, original))
    with np.errstate(all="ignore"):
        slope = np.nan_to_num((ours * theirs).sum(axis=0) / (theirs**2).sum(axis=0), nan=1)
        return np.nan_to_num((1 - np.clip(slope, 0, 1)) * (risk - original.mean(axis=0)), posinf=0, neginf=0)


def _first(evidence: Evidence, repeats: int) -> Evidence:
    """The risks carry their weights, which must again average 1."""
    weights = np.array(evidence.repeat_weights[:repeats])
    scale = weights.mean() if len(weights) else 1.0
    return replace(
        evidence,
        repeat_risks=evidence.repeat_risks[:repeats] / scale,
        repeat_weights=tuple(weights / scale),
        training_effects=evidence.row_effects[:0],
    )


def luck_against(chosen: Curve, others: list[Curve]) -> Floats:
    """At each size of a measured curve, how much too low its risk is for having beaten the others."""
    others, points = [each for each in others if each.evidence], np.flatnonzero(np.isfinite(chosen.risk))
    shared = [size for size in chosen.sizes[points] if all(size in measured_sizes(each) for each in others)]
    if not (chosen.evidence and others and shared):
        return np.zeros(len(chosen.sizes))

    def column(curve: Curve, point: int) -> Evidence:
        assert curve.evidence is not None
        return moves.draws_behind(curve.evidence, point, point).columns([point])

    def at(size: int) -> float:
        field = [column(each, place(each, size)) for each in (chosen, *others)]
        field = [_first(each, min(len(other.repeat_risks) for other in field)) for each in field]
        risks = [each.repeat_risks.mean() for each in field]
        return luck(Evidence.side_by_side(field).columns(np.flatnonzero(risks >= risks[0])))

    return np.interp(chosen.sizes, shared, [at(size) for size in shared])


def price_of(original: Curve, changed: Curve, found: Gains) -> Gains:
    """Of the error as people are shown it: its root, under squared loss. NaN if the change has no risk there."""
    before, point = original.last_risk, place(changed, original.last_size)
    size = abs(before) + moves.rounding_error(original)  # a loss may be negative, or all but zero
    gained = (found.mean[point], found.high[point], found.low[point])
    return Gains(*(-original.scale.gain(size, size - gain) + 0.0 if gain == gain else np.nan for gain in gained))


def is_no_better_than_a_guess(original: Curve, price: float) -> bool:
    """Whether at the largest size a change with that price does as badly as ignoring the features."""
    baseline = original.setup.baseline
    return bool(baseline and original.scale.after(original.last_risk, -price) >= baseline)


def in_words(case: Case, changed: Curve, found: Gains, removes_rise: bool) -> str:
    before = case.curve.risk[np.searchsorted(case.curve.sizes, changed.sizes)]
    floor, price = moves.rounding_error(case.curve), price_of(case.curve, changed, found)
    top, last = place(changed, case.rise.to_size), place(changed, case.curve.last_size)

    def at(point: int) -> str:
        # A candidate may have had fewer repeats. Away from wild fits, its gain then says more than its mean.
        is_tame = case.curve.scale.bounded or point == last
        after = before[point] - found.mean[point] if is_tame else changed.risk[point]
        rows = counted(int(changed.sizes[point]), "row")
        return f"{rows} the risk is {number(after if abs(after) > floor else 0)} instead of {number(before[point])}"

    opening = "It removes the rise." if removes_rise else "It helps, but is not shown to remove every rise."
    sentences = [
        opening,
        *([f"At {at(top)}."] if top != last else []),
        f"At {at(last)}, {_priced(price, case.curve.scale.rooted)}.",
    ]
    if is_no_better_than_a_guess(case.curve, price.mean):
        sentences.append("That is no better than ignoring the features.")
    costly = np.flatnonzero(found.high < -floor)
    if not len(costly):
        sentences.append("It is not clearly worse at any size.")
    elif (worst := costly[np.argmin(found.mean[costly] / np.maximum(np.abs(before[costly]), floor))]) != last:
        sentences.append(f"It is worse at {len(costly):,} of {len(changed.sizes):,} sizes; at {at(worst)}.")
    return " ".join(sentences)


def _priced(price: Gains, rooted: bool) -> str:
    error = "the typical error, its root," if rooted else "the error there"
    if abs(price.mean) <= SAME:
        doubt = f", but may be up to {price.high:.0%} higher" if price.high > WORTHWHILE else ""
        return f"so {error} is about the same{doubt}"
    doubt = ", which may be chance" if price.low < 0 < price.high else ""
    amount = "over 99%" if price.mean < -0.99 else f"{abs(price.mean):.0%}"
    return f"so {error} is {amount} {'higher' if price.mean > 0 else 'lower'}{doubt}"
