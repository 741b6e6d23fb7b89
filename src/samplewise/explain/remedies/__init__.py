"""What fixes a rise. Candidates that suit its cause are measured, and only those that help are kept."""

from collections.abc import Callable, Iterable
from functools import partial

from samplewise.core.curve import Curve
from samplewise.core.words import listed
from samplewise.experiment.plans import Plan
from samplewise.explain.case import Case
from samplewise.explain.findings import Remedy
from samplewise.explain.remedies.candidates import LAST_RESORTS, Proposal
from samplewise.explain.remedies.trial import mean_relative_change, mean_risk, removes, trial


def find_remedies(suited: list[tuple[Iterable[Proposal], Case]], cases: list[Case], plans: list[Plan]) -> list[Remedy]:
    """First those that remove every rise, then the worst one; within each, by the risk averaged over the sizes."""
    if not suited:
        return []
    worst = suited[0][1]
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
                    tried[candidate.code] = group = candidate.group or candidate.name
                    if remedy:
                        helped.setdefault(group, []).append(remedy)

    for proposals, case in suited:
        run(proposals, case)
    for resort in LAST_RESORTS:
        if not any(remedy.removes_rise for group in helped.values() for remedy in group):
            run([resort], worst)
    if useless := [group for group in dict.fromkeys(tried.values()) if group not in helped]:
        worst.lab.note(f"Tried, with no clear gain: {listed(repr(group) for group in useless)}.")
    best = (min(group, key=partial(rank, score=mean_relative_change)) for group in helped.values())
    return sorted(best, key=partial(rank, score=mean_risk))
