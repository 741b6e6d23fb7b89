"""Why a curve rises. A cause is a module with two functions, and a line in `EXPLANATIONS`.

- `explain(case)` runs its experiment on one rise. It returns a `Cause` if that confirms it, else None.
- `suspect(lab, curve)`, if the cause can hide from a first curve, returns where to look, else None.
"""

from collections.abc import Callable
from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.core.words import listed
from samplewise.experiment.lab import Lab
from samplewise.explain.case import Case, Suspicion
from samplewise.explain.causes import drift, interpolation, leverage, surrogate, switching
from samplewise.explain.findings import Cause


@dataclass(frozen=True)
class Explanation:
    """`unless` names the causes that make this one's experiment say nothing new about the same rise."""

    kind: str
    explain: Callable[[Case], Cause | None]
    suspect: Callable[[Lab, Curve], Suspicion | None] | None = None
    unless: tuple[str, ...] = ()
    applies: Callable[[Lab], bool] = lambda lab: True


# Where several explain one rise, the earlier experiment is the more specific.
EXPLANATIONS = (
    Explanation("drift", drift.explain, applies=drift.applies),
    Explanation("interpolation", interpolation.explain, interpolation.suspect),
    Explanation("surrogate", surrogate.explain, unless=("drift", "interpolation")),
    Explanation("switching", switching.explain, switching.suspect, unless=("drift", "interpolation")),
    Explanation("leverage", leverage.explain, leverage.suspect, unless=("drift", "interpolation", "switching")),
)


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
        causes, tried = _causes_of(case)
        for cause in causes:
            found.setdefault(cause.kind, (cause, case))
        if not causes:
            unexplained.append((_unknown(case, tried), case))
    if found:
        for _, case in unexplained:
            case.lab.note(f"No experiment explains the rise from {case.ends[0]:,} to {case.ends[1]:,} rows.")
    return list(found.values()) or unexplained[:1]


def _that_apply(lab: Lab) -> list[Explanation]:
    return [explanation for explanation in EXPLANATIONS if explanation.applies(lab)]


def _causes_of(case: Case) -> tuple[list[Cause], list[str]]:
    causes: list[Cause] = []
    tried = []
    for explanation in _that_apply(case.lab):
        if not any(cause.kind in explanation.unless for cause in causes):
            with case.lab.attempt(f"the experiment for {explanation.kind}"):
                causes += filter(None, [explanation.explain(case)])
                tried.append(explanation.kind)
    # Only switching accounts for a rise that keeps coming back.
    return sorted(causes, key=lambda cause: not (case.periodic and cause.kind == "switching")), tried


def _unknown(case: Case, tried: list[str]) -> Cause:
    untried = [explanation.kind for explanation in _that_apply(case.lab) if explanation.kind not in tried]
    summary = f"{case.story}. No experiment confirmed a cause."
    if tried:
        summary += f" The checks for {listed(tried)} found nothing."
    if untried:
        summary += f" The checks for {listed(untried)} could not be run; see the notes."
    evidence = {"from_size": case.ends[0], "to_size": case.ends[1], "checked": tried, "not_checked": untried}
    return Cause("unknown", summary, evidence)
