"""What fixes a rise. Candidates that suit its cause are measured, and only those that help are kept."""

from collections.abc import Callable, Iterable
from functools import partial

from samplewise.core.curve import Curve
from samplewise.core.words import listed
from samplewise.experiment.plans import Plan
from samplewise.explain.case import Case
from samplewise.explain.findings import Cause, Remedy
from samplewise.explain.remedies.candidates import LAST_RESORTS, SUITED, Proposal
from samplewise.explain.remedies.trial import mean_relative_change, mean_risk, removes, trial


def find_remedies(explained: list[tuple[Cause, Case]], cases: list[Case], plans: list[Plan]) -> list[Remedy]:
    """First those that remove every rise, then the worst one; within each, by the risk averaged over the sizes."""
    if not explained:
        return []
    worst = explained[0][1]
    helped: dict[str, list[Remedy]] = {}
    tried: dict[str, str] = {}

    def rank(remedy: Remedy, score: Callable[[Curve, Curve], float]) -> tuple[bool, bool, float]:
        return not remedy.removes_rise, not removes(remedy.curve, worst), score(worst.curve, remedy.curve)

    def run(proposals: Iterable[Proposal], case: Case) -> None:
        for propose in proposals:
            candidates = []
            with case.lab.attempt(f"the remedy '{propose.__name__.replace('_', ' ')}'"):
                candidates = [candidate for candidate in propose(case) if candidate.code not in tried]
            for candidate in candidates:
                with case.lab.attempt(f"the remedy '{candidate.name}'"):
                    remedy = trial(candidate, case, cases, plans)
                    tried[candidate.code] = family = candidate.family or candidate.name
                    if remedy:
                        helped.setdefault(family, []).append(remedy)

    for cause, case in explained:
        run(SUITED[cause.kind], case)
    for resort in LAST_RESORTS:
        if not any(remedy.removes_rise for family in helped.values() for remedy in family):
            run([resort], worst)
    if useless := [family for family in dict.fromkeys(tried.values()) if family not in helped]:
        worst.lab.note(f"Tried, with no clear gain: {listed(repr(family) for family in useless)}.")
    best = (min(family, key=partial(rank, score=mean_relative_change)) for family in helped.values())
    return sorted(best, key=partial(rank, score=mean_risk))
