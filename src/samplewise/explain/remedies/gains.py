"""What a changed model gains over the original at each size, and those gains in words."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import estimate
from samplewise.core.words import counted, number
from samplewise.explain.case import Case, place
from samplewise.insight import moves


class Gains(NamedTuple):
    mean: Floats
    low: Floats
    high: Floats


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
        paired = np.array(moves.excess(*sides, heavy=not original.scale.bounded, level=level))
        found = np.where(np.isnan(paired[0]), found, paired)
    return Gains(*found)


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


def in_words(case: Case, changed: Curve, found: Gains, removes_rise: bool) -> str:
    before = case.curve.risk[np.searchsorted(case.curve.sizes, changed.sizes)]
    floor = moves.rounding_error(case.curve)

    def at(point: int) -> str:
        after = changed.risk[point] if abs(changed.risk[point]) > floor else 0
        rows = counted(int(changed.sizes[point]), "row")
        return f"{rows} the risk is {number(after)} instead of {number(before[point])}"

    top, last = place(changed, case.rise.to_size), int(np.flatnonzero(np.isfinite(changed.risk))[-1])
    opening = "It removes the rise." if removes_rise else "It helps, but is not shown to remove every rise."
    sentences = [opening, f"At {at(top)}."]
    costly = np.flatnonzero(found.high < -floor)
    worst = costly[np.argmin(found.mean[costly] / np.maximum(np.abs(before[costly]), floor))] if len(costly) else None
    if last not in (top, worst):
        sentences.append(f"At {at(last)}.")
    if worst is None:
        sentences.append("It is not clearly worse at any size.")
    else:
        sentences.append(f"It is worse at {len(costly):,} of {len(changed.sizes):,} sizes; at {at(worst)}.")
    return " ".join(sentences)
