"""A goal as people write it, such as "F1 0.8" or "RMSE 500", as a risk."""

import math
import re
from numbers import Real
from typing import Any, NamedTuple

from samplewise.core.curve import Curve
from samplewise.core.losses import Scale, loss_called

_NUMBER = r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_WRITTEN = re.compile(rf"\s*(?:(?P<measure>.*?[^\s=:])[\s=:]+)?{_NUMBER}\s*(?P<percent>%?)\s*")
_ROOTS = ("rmse", "typical error", "root mean squared error")


class Goal(NamedTuple):
    """`measure` is empty for a bare number, and None for one that is a risk for certain."""

    measure: str | None
    value: float

    def risk(self, scale: Scale) -> float:
        if not self.measure or self.measure in _spellings("risk", scale.name, scale.risk_name) - _spellings(
            scale.score
        ):
            return self.value
        if self.measure in _spellings(_score_of(scale), (scale.score or "").removesuffix(" macro")):
            if self.value > 1:
                raise ValueError(f"The {_score_of(scale)} is at most 1, or 100%, but the goal is {self.value:g}.")
            return round(1 - self.value, 15)
        if scale.power and scale.rooted and self.measure in _spellings(*_ROOTS):
            return self.value**scale.power
        if loss_called(self.measure) == scale.name and self.measure not in _spellings(*_ROOTS):
            return self.value
        example = f"{scale.score} 0.8" if scale.score else "RMSE 50" if scale.rooted else "0.05"
        raise ValueError(
            f"The goal must be in the measure of the curve, {scale.score or scale.risk_name}. Write it as {example!r}."
        )

    def on(self, curve: Curve) -> tuple[float, list[str]]:
        """The risk, and a note if a bare number could be read both ways."""
        scale, score = curve.scale, _score_of(curve.scale)
        if self.measure == "" and scale.rooted:
            note = f"The goal {self.value:g} was read as a {scale.risk_name}. For a typical error, write "
            return self.value, [f"{note}'RMSE {self.value:g}'."]
        if self.measure != "" or not score:
            return self.risk(scale), []
        # Nobody asks for rows to reach a poor score that they already have.
        if max(0.5, curve.last_risk) < self.value <= 1:
            return round(1 - self.value, 15), [f"The goal {self.value:g} was read as the {score}."]
        if not scale.score:
            return self.value, []
        note = f"The goal {self.value:g} was read as a risk, 1 − {scale.score}. For that {scale.score}, write "
        return self.value, [f"{note}'{scale.score} {self.value:g}'."]


def read_goal(goal: Any, name: str = "The goal") -> Goal:
    """
    >>> read_goal("Accuracy = 95%"), read_goal(0.05)
    (Goal(measure='accuracy', value=0.95), Goal(measure=None, value=0.05))
    """
    if isinstance(goal, str) and (found := _WRITTEN.fullmatch(goal)) and math.isfinite(float(found["number"])):
        return Goal(_bare(found["measure"] or ""), float(found["number"]) / (100 if found["percent"] else 1))
    if isinstance(goal, Real) and 0 <= float(goal) < math.inf:
        return Goal(None, float(goal))
    raise ValueError(
        f"{name} must be a risk of at least 0, such as 0.05 or 5%, or a score such as 'F1 0.8', not {goal!r}."
    )


def _score_of(scale: Scale) -> str | None:
    return scale.score or ("accuracy" if scale.error_rate else None)


def _spellings(*names: str | None) -> set[str]:
    return {_bare(name) for name in names if name}


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold().replace("²", "2"))
