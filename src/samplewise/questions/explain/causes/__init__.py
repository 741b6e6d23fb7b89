"""Why a curve rises. A cause is a file with an `Explanation`, and a line in `EXPLANATIONS`."""

from dataclasses import replace

from samplewise.core.curve import Curve
from samplewise.core.words import listed
from samplewise.questions.explain.case import Case, Suspicion
from samplewise.questions.explain.causes import (
    collapse,
    drift,
    heavy_tails,
    imbalance,
    interpolation,
    leverage,
    misspecification,
    overfitting,
    rare_category,
    surrogate,
    switching,
)
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import Proposal, intercept, stronger_penalty
from samplewise.questions.explain.results import Cause

# Where several explain one rise, the earlier experiment is the more specific.
EXPLANATIONS = [
    drift.DRIFT,
    collapse.COLLAPSE,
    interpolation.INTERPOLATION,
    surrogate.SURROGATE,
    switching.SWITCHING,
    leverage.LEVERAGE,
    heavy_tails.HEAVY_TAILS,
    rare_category.RARE_CATEGORY,
    overfitting.OVERFITTING,
    misspecification.MISSPECIFICATION,
    imbalance.IMBALANCE,
]
_UNKNOWN = "unknown"


def remedies_for(cause: Cause) -> tuple[Proposal, ...]:
    """With no known cause, the two cheapest changes are tried."""
    return next((each.remedies for each in EXPLANATIONS if each.kind == cause.kind), (intercept, stronger_penalty))


def screen(lab: Lab, curve: Curve) -> list[Suspicion]:
    """Where a rise may hide from `curve`."""
    found = []
    for explanation in EXPLANATIONS:
        with lab.attempt(f"the screen for {explanation.kind}"):
            if explanation.suspect and (suspicion := explanation.suspect(lab, curve)):
                found.append(suspicion)
    return found


def find_causes(cases: list[Case]) -> list[tuple[Cause, Case]]:
    """Each confirmed kind with the worst rise that it explains, in the order of the cases."""
    found: dict[str, tuple[Cause, Case]] = {}
    unexplained = []
    for case in cases:
        causes = _causes_of(case)
        if causes[0].kind == _UNKNOWN:
            unexplained.append((causes[0], case))
        else:
            found |= {cause.kind: (cause, replace(case, cause=cause)) for cause in causes if cause.kind not in found}
    for _, case in unexplained if found else ():
        case.lab.note(f"No experiment explains the rise from {case.ends[0]:,} to {case.ends[1]:,} rows.")
    return list(found.values()) or unexplained[:1]


def _causes_of(case: Case) -> list[Cause]:
    """Those that are confirmed, or else one that says what was tried. A rise that has long passed gets one."""
    causes: list[Cause] = []
    tried, apt = [], [each for each in EXPLANATIONS if each.applies(case.lab)]
    for explanation in apt:
        one_will_do = explanation.fallback or not case.matters
        if not any(one_will_do or cause.kind in explanation.unless for cause in causes):
            with case.lab.attempt(f"the experiment for {explanation.kind}"):
                if cause := explanation.explain(case):
                    causes.insert(0 if case.periodic and explanation.recurs else len(causes), cause)
                tried.append(explanation.kind)
    untried = [each.kind for each in apt if each.kind not in tried]
    summary = f"{case.story}. No experiment confirmed a cause."
    if tried:
        summary += f" The checks for {listed(tried)} found nothing."
    if untried:
        summary += f" The checks for {listed(untried)} could not be run; see the notes."
    evidence = case.span | {"checked": tried, "not_checked": untried}
    return causes or [Cause(_UNKNOWN, summary, evidence)]
