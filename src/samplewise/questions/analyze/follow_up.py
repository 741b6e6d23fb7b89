"""From a finished curve to an analysis: follow-up experiments, and what needs no fit."""

from collections.abc import Sequence

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.insight.forecast import look_ahead, rows_needed
from samplewise.insight.shape import diagnose
from samplewise.insight.verdict import judge
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.explain.case import cases_of
from samplewise.questions.explain.causes import find_causes, remedies_for
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.refine import refine
from samplewise.questions.explain.remedies import find_remedies
from samplewise.questions.explain.results import Cause, Remedy


def explain(lab: Lab, curve: Curve, goal: float | None = None) -> Analysis:
    """Follow a finished curve up: a second look at any rise, then its causes and remedies."""
    causes: list[Cause] = []
    remedies: list[Remedy] = []
    curve, plans = refine(lab, curve)
    if lab.options.fit_params:
        if diagnose(curve).rises:
            lab.note(
                "No causes or remedies were tried: they change the model or its rows, which fit_params may not suit."
            )
        return conclude(curve, goal=goal, findings=lab.findings())
    with lab.attempt("the search for causes and remedies"):
        cases = cases_of(lab, curve, diagnose(curve), plans)
        explained = find_causes(cases)
        causes = [cause for cause, _ in explained]
        remedies = find_remedies([(remedies_for(cause), case) for cause, case in explained], cases, plans)
    return conclude(curve, goal=goal, causes=causes, remedies=remedies, findings=lab.findings())


def conclude(
    curve: Curve,
    *,
    goal: float | None = None,
    causes: Sequence[Cause] = (),
    remedies: Sequence[Remedy] = (),
    findings: Sequence[Finding] = (),
) -> Analysis:
    """Everything that follows from a finished curve without fitting."""
    diagnosis, outlook, needed = diagnose(curve), None, None
    try:
        outlook = look_ahead(curve)
        needed = None if goal is None else rows_needed(curve, goal)
    except ValueError as error:
        missing = "forecast" if outlook is None else "answer for the goal"
        findings = [*findings, Finding("no-forecast", f"There is no {missing}. {error}")]
    return Analysis(
        curve=curve,
        diagnosis=diagnosis,
        causes=list(causes),
        remedies=list(remedies),
        forecast=outlook,
        goal=needed,
        verdict=judge(curve, diagnosis, outlook),
        findings=(*curve.findings, *findings),
    )
