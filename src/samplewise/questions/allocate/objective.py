"""What a plan is to lower: one number from the segments' risks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.setup import ENOUGH_GROUPS
from samplewise.core.uncertainty import combined
from samplewise.insight.forecast import forecast
from samplewise.insight.segments import has_interval
from samplewise.questions.allocate.market import Market

OBJECTIVES = ("overall", "balanced", "worst")
USUAL_OBJECTIVE = "balanced"
_NEGLIGIBLE = 0.1
"""Segments that make up no more of a mean than this move it by less than its usual margin."""


@dataclass(frozen=True, eq=False)
class Objective:
    """Its methods take a whole curve. A segment that could not be scored there counts for nothing."""

    name: str
    market: Market

    @cached_property
    def stakes(self) -> dict[Any, float]:
        """What each segment that counts at all counts for. The pooled one counts for the labels that it holds."""
        segments = self.market.segments
        stakes = segments.counts if self.name == "overall" else self.market.claims
        return {label: stake for label, stake in zip(segments.labels, stakes.tolist(), strict=True) if stake}

    def parts(self, whole: Curve) -> dict[Any, Curve]:
        """The curves of the segments that count."""
        return {label: curve for label, curve in whole.segments.items() if label in self.stakes}

    def importance(self, whole: Curve) -> Floats:
        """The share of each of the `parts` in a mean."""
        stakes = np.array([self.stakes[label] for label in self.parts(whole)], dtype=float)
        return stakes / stakes.sum()

    def has_interval(self, whole: Curve) -> bool:
        """Not if it rests on segments with too few rows, groups or test blocks to show a spread."""
        segments, parts = self.market.segments, self.parts(whole)
        units = dict(zip(segments.labels, segments.units, strict=True))
        thin = np.array([units[label] < ENOUGH_GROUPS or not has_interval(parts[label]) for label in parts], dtype=bool)
        if self.name == "worst":
            return not thin[np.argmax([curve.last_risk for curve in parts.values()])]
        return self.name == "overall" or bool(self.importance(whole) @ thin <= _NEGLIGIBLE)

    def at_end(self, whole: Curve) -> Evidence:
        """Its value at the curve's last size."""
        return last_evidence(max(self._curves(whole), key=lambda curve: curve.last_risk))

    def ahead(self, whole: Curve, sizes: list[int]) -> Floats:
        """As (forecast / low / high, sizes). The interval is that of the change alone, as if the level were known."""
        found = [forecast(replace(curve, low=curve.risk, high=curve.risk), sizes) for curve in self._curves(whole)]
        return np.max([(each.risk, each.low, each.high) for each in found], axis=0)

    def _curves(self, whole: Curve) -> list[Curve]:
        """The objective is the highest of these."""
        if self.name == "overall":
            return [whole]
        parts, factors = list(self.parts(whole).values()), self.importance(whole)
        if self.name == "worst":
            return parts
        evidence = combined([part.evidence for part in parts if part.evidence], factors)
        risk = factors @ [part.risk for part in parts]
        # A forecast reads these as shares of the risk, which are known for the whole curve alone.
        ratio = np.divide(risk, whole.risk, out=np.ones_like(risk), where=whole.risk != 0)
        shares = {name: getattr(whole, name) for name in ("train_risk", "median", "variance")}
        scaled: dict[str, Any] = {name: column * ratio for name, column in shares.items() if column is not None}
        baseline = whole.setup.baseline and whole.setup.baseline * ratio[whole.sizes == whole.last_size][0]
        setup = replace(whole.setup, baseline=baseline)
        return [replace(whole, risk=risk, evidence=evidence, segments={}, setup=setup, **scaled)]


def last_evidence(curve: Curve) -> Evidence:
    assert curve.evidence is not None
    return curve.evidence.columns(np.flatnonzero(curve.sizes == curve.last_size))
