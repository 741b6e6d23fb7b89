"""The records that an analysis is made of."""

from dataclasses import dataclass, field
from typing import Any

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.result import Result, unlisted
from samplewise.insight.forecast import Forecast, RowsNeeded
from samplewise.insight.shape import Diagnosis
from samplewise.insight.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class Cause(Result):
    """Why a curve rises, as an experiment showed.

    Attributes:
        kind: "interpolation", "leverage", "switching", "surrogate", "drift" or "unknown".
        summary: The experiment and its numbers, in plain sentences.
        evidence: Those numbers by name. A list of dicts is a table.
        curves: The curves that the experiment measured, by label.
        lines: Other quantities against the size, such as a solution's probability: label -> (sizes, values).
        lines_label: What `lines` measure.
    """

    kind: str
    summary: str
    evidence: dict[str, Any] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    lines: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    lines_label: str = ""

    def __repr__(self) -> str:
        return f"Cause({self.kind!r}: {self.summary})"


@dataclass(frozen=True, eq=False, repr=False)
class Remedy(Result):
    """A change that helped, measured on the same draws as the original model.

    Attributes:
        name: What it is, in a few words.
        estimator: The changed model, unfitted.
        curve: Its learning curve.
        code: The Python that builds it from `model`, the original.
        summary: What it gains and costs, in plain sentences.
        removes_rise: Whether its curve is free of the rise.
        gain: The original's risk minus its risk, at each size of `curve`. A negative gain is a cost.
        gain_low: Lower end of the 95% interval of the gain.
        gain_high: Upper end of the same.
    """

    name: str
    estimator: Any
    curve: Curve
    code: str
    summary: str
    removes_rise: bool
    gain: Floats
    gain_low: Floats
    gain_high: Floats

    def __repr__(self) -> str:
        return f"Remedy({self.name!r}: {self.summary})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Result):
    """The whole answer for one model.

    Attributes:
        curve: The learning curve, under the first loss.
        diagnosis: Its shape.
        causes: Why it rises, strongest first; empty for a healthy curve.
        remedies: What helped; those that remove the rise come first.
        forecast: The risk at 2 and 10 times the largest size; None if the curve has too few points.
        goal: The rows needed for the risk asked for with `goal`, else None.
        verdict: Collect data, change the model or stop, and how sure that is.
        other_curves: The curves under any further losses, by name.
        notes: What the follow-up experiments did or left out.
        asked: The keyword arguments of the call, for the report's "how to reproduce".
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
