"""What a plan should buy: the forecast for so many rows, and the measured effect of their mix."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import combined, estimate
from samplewise.insight.gain import Gain, Outlook
from samplewise.questions.allocate.objective import Objective
from samplewise.questions.allocate.trials import Trials

_LEVEL = 0.9
_SMALL_SHARE = 0.004
"""Added to an error rate before its log is taken, as in a forecast, since a few rows may happen to hold no error."""

# These were set in hindsight, on cases from the "fit" tasks of scripts/hindsight/tasks.csv.
_DOUBT_BY_CLASS, _DOUBT = 0.1, 2.0
"""A measured gap counts by half where its square is this multiple of its margin's. Between classes most are real."""
_DRIFT = 0.1
"""The doubt in a gap grows by this share of it with each doubling that it is carried over."""
_LEVEL_IN_GROWTH = 0.45
"""A segment with few rows has a rough curve, so this share of the level's margin joins that of a doubling."""


class Change(NamedTuple):
    """Of the log of the risk, with the distances to the ends of its 90% interval."""

    centre: float
    below: float
    above: float

    def then(self, other: "Change") -> "Change":
        """Both, with independent errors."""
        return Change(self.centre + other.centre, *np.hypot(self[1:], other[1:]))


class Prospects:
    """`curve` is in today's proportions, and today is the whole table, test rows included."""

    def __init__(self, objective: Objective, curve: Curve) -> None:
        self._objective, self._curve, self.rows = objective, curve, max(curve.setup.rows or 0, curve.last_size)
        self.today = float(objective.ahead(curve, [self.rows])[0, 0])
        self._offset = _SMALL_SHARE if curve.scale.error_rate else _SMALL_SHARE * self.today or 1e-300
        self.has_interval = objective.has_interval(curve)
        self._level = self._margin([objective.at_end(curve)], [1])

    def growth(self, rows: int) -> Change:
        """From so many more rows in today's proportions."""
        before, after = np.log(self._objective.ahead(self._curve, [self.rows, self.rows + rows]) + self._offset).T
        centre, low, high = after - before
        rough = _LEVEL_IN_GROWTH * self._level * min(np.log2(1 + rows / self.rows), 1)
        return Change(centre, abs(centre - low), abs(high - centre)).then(Change(0, rough, rough))

    def mix_effect(self, trials: Trials, counts: Floats, rows: int, *, by_class: bool) -> Change:
        """From having these counts after `rows` new rows, rather than as many in today's proportions.

        The table holds the mix only in miniature. Its gap to today's proportions may last, as that from a class prior
        does. It may fade as one over the rows, as variance does. Or the mix's own curve may go on as forecast.
        """
        small, size = counts * trials.reach(counts), self.rows + rows
        mixed = trials.growing(small)
        gap, share = self.between(trials.today(small.sum()), mixed), mixed.last_size / size
        lasting = forecast = gap.centre
        with suppress(ValueError):  # too few of its sizes could be fitted
            own, usual = (self._objective.ahead(curve, [size])[0, 0] for curve in (mixed, self._curve))
            forecast = np.log((own + self._offset) / (usual + self._offset))
        doubt = (_DOUBT_BY_CLASS if by_class else _DOUBT) * np.nan_to_num(gap.above) ** 2
        trust = lasting**2 / (lasting**2 + doubt) if lasting else 0.0
        centre = trust * float(np.median([lasting, forecast] + [lasting * share] * (not by_class)))
        noise = gap.above * (1 if by_class else share ** ((1 - trust) / 2))
        margin = float(np.linalg.norm([noise, trust * (lasting - forecast) / 2, _DRIFT * centre * np.log2(share)]))
        return Change(centre, margin, margin)

    def between(self, first: Curve, second: Curve) -> Change:
        """As measured, from the end of one trial to that of another."""
        before, after = self._objective.at_end(first), self._objective.at_end(second)
        margin = self._margin([before, after], [-1, 1])
        return Change(np.log(self._height(after) / self._height(before)), margin, margin)

    def outcome(self, change: Change) -> Outlook:
        risks = self._risks(self.today, change.then(Change(0, self._level, self._level)))
        return Outlook(risks[0], risks[1], risks[2], self.saving(self.today, change))

    def saving(self, risk: float, change: Change) -> Gain:
        centre, low, high = (self._curve.scale.gain(risk, after) for after in self._risks(risk, change))
        return Gain(centre, high, low)

    def _risks(self, risk: float, change: Change) -> list[float]:
        ends = (-change.below, change.above) if self.has_interval else (np.nan, np.nan)
        factors = np.exp(change.centre + np.array([0, *ends]))
        return np.clip((risk + self._offset) * factors - self._offset, 0, self._curve.scale.ceiling).tolist()

    def _height(self, evidence: Evidence) -> float:
        return float(evidence.repeat_risks.mean()) + self._offset

    def _margin(self, parts: list[Evidence], signs: list[int]) -> float:
        """Of a sum of logs, by the delta method."""
        slopes = [sign / self._height(part) for sign, part in zip(signs, parts, strict=True)]
        return float(estimate(combined(parts, slopes)).margin(_LEVEL)[0])
