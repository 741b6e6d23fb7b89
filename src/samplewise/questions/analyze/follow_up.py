"""From a finished curve to an analysis: follow-up experiments, and what needs no fit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Severity
from samplewise.insight.advice.decision import advise
from samplewise.insight.advice.standing import Standing, standing_of
from samplewise.insight.advice.verdict import verdict_of
from samplewise.insight.calibration import judge_calibration
from samplewise.insight.forecast import look_ahead, rows_needed
from samplewise.insight.goals import Goal
from samplewise.insight.segments import judge_segments
from samplewise.insight.shape import diagnose
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.explain.case import cases_of
from samplewise.questions.explain.causes import find_causes, remedies_for
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.refine import refine
from samplewise.questions.explain.remedies import find_remedies
from samplewise.questions.explain.results import Cause, Remedy


class Explained(NamedTuple):
    """A curve, with what the experiments on its rises found."""

    curve: Curve
    causes: Sequence[Cause] = ()
    remedies: Sequence[Remedy] = ()
    findings: Sequence[Finding] = ()
    followed_up: bool = True


def explain(lab: Lab, curve: Curve) -> Explained:
    """Follow a finished curve up: a second look at any rise, then its causes and remedies."""
    causes: list[Cause] = []
    remedies: list[Remedy] = []
    curve, plans = refine(lab, curve)
    if lab.options.fit_params:
        if diagnose(curve).rises:
            lab.note(
                "No causes or remedies were tried: they change the model or its rows, which fit_params may not suit."
            )
        return Explained(curve, findings=lab.findings())
    with lab.attempt("the search for causes and remedies"):
        cases = cases_of(lab, curve, diagnose(curve), plans)
        explained = find_causes(cases)
        causes = [cause for cause, _ in explained]
        remedies = find_remedies([(remedies_for(cause), case) for cause, case in explained], cases, plans)
    return Explained(curve, causes, remedies, lab.findings())


def conclude(
    explained: Explained,
    name: str = "",
    *,
    standing: Standing | None = None,
    goal: Goal | None = None,
    findings: Sequence[Finding] = (),
) -> Analysis:
    """Everything that follows from finished curves without fitting. `standing` is that of a race, if there was one."""
    curve, findings = explained.curve, [*findings, *explained.findings]
    name, diagnosis = name or curve.setup.name, diagnose(curve)
    alone = standing_of({name: curve}, name, constant=standing.constant if standing else None, findings=findings)
    # Alone, the advice reads the curve as it is after any second look. Beside rivals it needs their common draws.
    standing = standing if standing and (len(standing.curves) > 1 or not standing.given) else alone
    advised = standing.curve if standing and standing.model != name else curve
    risk, remarks = goal.on(advised) if goal else (None, [])
    findings += [Finding("goal", remark, "info") for remark in remarks]
    if diagnosis.rises and not explained.followed_up:
        findings.append(
            Finding("follow-up", "Follow-ups are off, so the rise was not checked again or explained.", "detail")
        )
    forecast = needed = calibration = None
    with _optional("forecast", findings):
        forecast = look_ahead(curve)
        needed = None if risk is None else rows_needed(curve, risk)
    with _optional("calibration slope", findings, "detail"):
        if advised.slopes:
            calibration = judge_calibration(advised.slopes, self_calibrating=advised.setup.self_calibrating)
    advice = advise(standing) if standing and curve.method != "exact" else None
    if not standing:
        findings.append(Finding("no-advice", "There is no advice: this loss has no known best value to measure from."))
    return Analysis(
        curve=curve,
        diagnosis=diagnosis,
        causes=list(explained.causes),
        remedies=list(explained.remedies),
        forecast=forecast,
        goal=needed,
        verdict=verdict_of(advise(alone) if alone else None, curve),
        advice=advice,
        segments=judge_segments(advised),
        calibration=calibration,
        findings=tuple(dict.fromkeys([*curve.findings, *advised.findings, *findings])),
        goal_risk=risk,
    ).priced()


@contextmanager
def _optional(answer: str, findings: list[Finding], severity: Severity = "warning") -> Iterator[None]:
    """A further answer that cannot be given costs a finding, and not the analysis."""
    try:
        yield
    except ValueError as error:
        findings.append(Finding("no-answer", f"There is no {answer}. {error}", severity))
