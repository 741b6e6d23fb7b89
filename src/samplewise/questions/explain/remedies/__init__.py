"""What fixes a rise. Candidates that suit its cause are measured, and only those that can be used are kept."""

from collections.abc import Iterable
from itertools import groupby

from samplewise.core.words import listed
from samplewise.measure.plans import Plan
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.remedies.candidates import LAST_RESORTS, QUICK_RESORTS, Candidate, Proposal
from samplewise.questions.explain.remedies.gains import SAME, is_no_better_than_a_guess
from samplewise.questions.explain.remedies.trial import (
    Refusal,
    Trial,
    is_free,
    mean_relative_change,
    mean_risk,
    removes,
)
from samplewise.questions.explain.results import Remedy


def find_remedies(suited: list[tuple[Iterable[Proposal], Case]], cases: list[Case], plans: list[Plan]) -> list[Remedy]:
    """In the order of their error at the largest size. For a rise that has long passed, one will do."""
    if not suited:
        return []
    worst, search = suited[0][1], _Search(cases, plans)
    for proposals, case in suited:
        for propose in proposals:
            if case.matters or not search.has_cure(case):
                search.run(propose, case)
    for resort in QUICK_RESORTS:
        cures = [remedy for remedy in search.found if remedy.removes_rise and is_free(remedy)]
        if all(worst.matters and is_no_better_than_a_guess(worst.curve, remedy.price) for remedy in cures):
            search.run(resort, worst)
    for resort in LAST_RESORTS:
        if worst.matters and not any(removes(remedy.curve, worst) for remedy in search.found):
            search.run(resort, worst)
    # One that leaves the worst rise must make up for that, or it would head the list by chance.
    best_cure = min((remedy.price for remedy in search.found if removes(remedy.curve, worst)), default=float("inf"))
    kept = [remedy for remedy in search.found if removes(remedy.curve, worst) or remedy.price < best_cure - SAME]
    refused = search.refused | {remedy.name: Refusal.OUTDONE for remedy in search.found if remedy not in kept}
    # Two causes may each propose a group, such as penalties, of which only one fails.
    served = {search.group_of[remedy.name] for remedy in kept}
    for refusal in Refusal:
        if names := [repr(name) for name, reason in refused.items() if reason is refusal and name not in served]:
            worst.lab.note(f"Tried, {refusal.value}: {listed(names)}.", "info")
    return sorted(kept, key=lambda remedy: (round(remedy.price, 6), mean_risk(worst.curve, remedy.curve)))


class _Search:
    def __init__(self, cases: list[Case], plans: list[Plan]) -> None:
        self._cases, self._plans, self._tried = cases, plans, set[str]()
        self.found: list[Remedy] = []
        self.refused: dict[str, Refusal] = {}
        self.group_of: dict[str, str] = {}

    def has_cure(self, case: Case) -> bool:
        return any(removes(remedy.curve, case) and is_free(remedy) for remedy in self.found)

    def run(self, propose: Proposal, case: Case) -> None:
        candidates = []
        with case.lab.attempt(f"the remedy '{propose.__name__.replace('_', ' ')}'"):
            candidates = [candidate for candidate in propose(case) if candidate.code not in self._tried]
        self._tried.update(candidate.code for candidate in candidates)
        for name, group in groupby(candidates, lambda candidate: candidate.group or candidate.name):
            self._try_group(name, group, case)

    def _try_group(self, name: str, group: Iterable[Candidate], case: Case) -> None:
        """Each gets a sketch, and only the best a whole curve."""
        sketched: list[tuple[Remedy, Trial]] = []
        refusal = None
        for candidate in group:
            with case.lab.attempt(f"the remedy '{candidate.name}'"):
                trial = Trial(candidate, case, self._cases, self._plans)
                if isinstance(outcome := trial.sketch(), Refusal):
                    refusal = outcome
                    continue
                sketched.append((outcome, trial))
                if outcome.removes_rise and is_free(outcome) and not case.matters:
                    break
        if not sketched:
            self.refused |= {name: refusal} if refusal else {}
            return
        cheapest = min(remedy.price for remedy, _ in sketched)

        def rank(remedy: Remedy) -> tuple[bool, bool, bool, float, float]:
            shortfalls = not is_free(remedy), not remedy.removes_rise, not removes(remedy.curve, case)
            return *shortfalls, max(remedy.price, cheapest + SAME), mean_relative_change(case.curve, remedy.curve)

        remedy, trial = min(sketched, key=lambda each: rank(each[0]))
        self.found.append(remedy)
        self.group_of[remedy.name] = name
        with case.lab.attempt(f"the whole curve of the remedy '{remedy.name}'"):
            if isinstance(whole := trial.completed(remedy), Refusal):
                self.found.pop()
                self.refused[name] = whole
            else:
                self.found[-1] = whole
