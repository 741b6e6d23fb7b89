"""Why a curve rises. A cause is a row of `EXPLANATIONS`."""

from dataclasses import replace

from samplewise.core.curve import Curve
from samplewise.core.words import listed
from samplewise.questions.explain.case import Case, Suspicion
from samplewise.questions.explain.causes import changes, interpolation, leverage, switching
from samplewise.questions.explain.causes.base import Explanation, by_change
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies import candidates as fix
from samplewise.questions.explain.results import Cause

# A rise gets the first that is confirmed, so the more specific experiment comes first.
EXPLANATIONS = [
    by_change("drift", changes.shuffled_time, fix.recent_window),
    by_change("variance-collapse", changes.no_steady_columns, fix.variance_floor),
    Explanation("interpolation", interpolation.explain, (fix.stronger_penalty, fix.tuned_ridge), interpolation.suspect),
    by_change("surrogate", changes.its_own_loss, fix.scored_loss, fix.intercept),
    Explanation("switching", switching.explain, (fix.intercept,), switching.suspect),
    by_change("rare-category", changes.no_rare_values, fix.stronger_penalty, fix.tuned_ridge, fix.fewer_columns),
    Explanation("leverage", leverage.explain, (fix.intercept, fix.heavy_penalty, fix.clipping), leverage.suspect),
    by_change("heavy-tails", changes.no_long_tails, fix.ranks),
    by_change("overfitting", changes.held_back, fix.stronger_penalty),
    by_change("misspecification", changes.no_misfit_columns, fix.fewer_columns),
    by_change("imbalance", changes.level_classes, fix.stronger_penalty, fix.variance_floor),
]
_UNKNOWN = "unknown"


def remedies_for(cause: Cause) -> tuple[fix.Proposal, ...]:
    """With no known cause, the two cheapest changes are tried."""
    cheapest = fix.intercept, fix.stronger_penalty
    return next((each.remedies for each in EXPLANATIONS if each.kind == cause.kind), cheapest)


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
    every = [(_cause_of(case), case) for case in cases]
    found: dict[str, tuple[Cause, Case]] = {}
    for cause, case in every:
        if cause.kind != _UNKNOWN:
            found.setdefault(cause.kind, (cause, replace(case, cause=cause)))
        elif any(other.kind != _UNKNOWN for other, _ in every):
            case.lab.note(f"No experiment explains the rise from {case.ends[0]:,} to {case.ends[1]:,} rows.")
    return list(found.values()) or every[:1]


def _cause_of(case: Case) -> Cause:
    checked, unchecked = [], []
    for explanation in EXPLANATIONS:
        spent = case.lab.budget.spent
        unchecked.append(explanation.kind)
        with case.lab.attempt(f"the experiment for {explanation.kind}"):
            if cause := explanation.explain(case):
                return cause
            unchecked.pop()
            checked += [explanation.kind] if case.lab.budget.spent > spent else []
    summary = f"{case.story}. No experiment confirmed a cause."
    if checked:
        summary += f" The checks for {listed(checked)} found nothing."
    if unchecked:
        summary += f" The checks for {listed(unchecked)} could not be run; see the notes."
    return Cause(_UNKNOWN, summary, case.span | {"checked": checked, "not_checked": unchecked})
