"""The whole answer for one model."""

from dataclasses import dataclass, field, replace
from typing import Any

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Noted
from samplewise.core.result import unlisted
from samplewise.core.words import counted
from samplewise.insight.advice.decision import advise
from samplewise.insight.advice.money import Prices, Purchase, purchase
from samplewise.insight.advice.results import Advice
from samplewise.insight.advice.verdict import Verdict, verdict_of
from samplewise.insight.advice.window import Window
from samplewise.insight.calibration import Calibration
from samplewise.insight.forecast import Forecast, RowsNeeded
from samplewise.insight.segments import Segment
from samplewise.insight.shape import Diagnosis
from samplewise.questions.allocate.allocation import Allocation
from samplewise.questions.explain.results import Cause, Remedy


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Noted):
    """The whole answer.

    `curve`, `diagnosis`, `causes`, `remedies`, `forecast`, `goal` and `verdict` are about the given model alone, or
    without one about the advised model. `window`, `segments`, `allocation` and `calibration` are about the advised one.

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
    rivals
        The curves of the other models, by name, on the same rows. One that was dropped ends early.
    advice
        Rows or model? The decision over all the models. None for an exact curve.
    purchase
        The new rows behind the advice and the goal: what they cost and return, and a ladder of budgets.
    window
        With `time`, the best length of history.
    segments
        For a table with segments, each one's curve, forecast and findings, by label.
    allocation
        With segments and `add`, how many of the new rows to get from each.
    calibration
        For a classifier with probabilities, how far they can be trusted at each size.
    other_curves
        The curves under any further losses, by name.
    findings
        What was noticed and done about the table and the run.
    notes
        The sentences of those that are not among the curve's own.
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
    rivals: dict[str, Curve] = field(default_factory=dict)
    advice: Advice | None = None
    purchase: Purchase | None = None
    window: Window | None = None
    segments: dict[Any, Segment] = field(default_factory=dict)
    allocation: Allocation | None = None
    calibration: Calibration | None = None
    findings: tuple[Finding, ...] = ()
    goal_risk: float | None = unlisted(default=None)
    asked: dict[str, Any] = unlisted(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(str(finding) for finding in self.findings if finding not in self.curve.findings)

    def priced(self, *, cost_per_row: float | None = None, value_per_point: float | None = None) -> "Analysis":
        """The same analysis at other prices, with no new fit.

        Returns
        -------
        Analysis
            With a new `advice` and `purchase`.
        """
        prices = Prices(cost_per_row, value_per_point)
        if self.advice is None:
            return self
        standing = self.advice.standing
        advice = replace(advise(standing, self.asked.get("add"), prices), estimator=self.advice.estimator)
        rows, open_to_rows = advice.size - advice.size_today, standing.obstacle is None
        bought = purchase(standing.prospect, rows, prices, self.goal_risk, rows_help=open_to_rows)
        verdict = self.verdict if standing.given and len(standing.curves) > 1 else verdict_of(advice, self.curve)
        return replace(
            self, advice=advice, purchase=bought, verdict=verdict, asked=self.asked and self.asked | vars(prices)
        )

    def __repr__(self) -> str:
        lines = [f"Analysis({self.verdict.action!r}, with {self.verdict.confidence} confidence)"]
        if self.advice:
            lines = [f"Analysis with {counted(len(self.rivals), 'rival')}", repr(self.advice)]
        parts: tuple[Any, ...] = (self.curve, self.diagnosis, *self.causes, *self.remedies, self.forecast, self.goal)
        parts += (self.calibration, *self.segments.values(), self.allocation)
        return "\n".join([*lines, *(repr(part) for part in parts if part), *(f"Note: {n}" for n in self.notes)])
