"""The whole answer for one model."""

from dataclasses import dataclass, field
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.result import Result, unlisted
from samplewise.explain.findings import Cause, Remedy
from samplewise.insight.forecast import Forecast, RowsNeeded
from samplewise.insight.shape import Diagnosis
from samplewise.insight.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Result):
    """The whole answer for one model.

    Attributes
    ----------
    curve
        The learning curve, under the first loss.
    diagnosis
        Its shape.
    causes
        Why it rises, strongest first; empty for a healthy curve.
    remedies
        What helped; those that remove the rise come first.
    forecast
        The risk at 2 and 10 times the largest size; None if the curve has too few points.
    goal
        The rows needed for the risk asked for with `goal`, else None.
    verdict
        Collect data, change the model or stop, and how sure that is.
    other_curves
        The curves under any further losses, by name.
    notes
        What the follow-up experiments did or left out.
    asked
        The keyword arguments of the call, for the report's "how to reproduce".
    """

    curve: Curve
    diagnosis: Diagnosis
    causes: list[Cause]
    remedies: list[Remedy]
    forecast: Forecast | None
    goal: RowsNeeded | None
    verdict: Verdict
    other_curves: dict[str, Curve] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    asked: dict[str, Any] = unlisted(default_factory=dict)

    def __repr__(self) -> str:
        lines = [f"Analysis({self.verdict.action!r}, with {self.verdict.confidence} confidence)"]
        parts = (self.curve, self.diagnosis, *self.causes, *self.remedies, self.forecast, self.goal)
        return "\n".join([*lines, *(repr(part) for part in parts if part), *(f"Note: {n}" for n in self.notes)])
