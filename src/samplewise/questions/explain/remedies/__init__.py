"""What fixes a rise. Candidates that suit its cause are measured, and only those that can be used are kept."""

from collections.abc import Iterable

from samplewise.core.words import listed
from samplewise.insight.shape import matters
from samplewise.measure.plans import Plan
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.remedies.candidates import LAST_RESORTS, QUICK_RESORTS, Candidate, Proposal
from samplewise.questions.explain.remedies.gains import SAME, is_no_better_than_a_guess
from samplewise.questions.explain.remedies.trial import Refusal, Trial, run_trial
from samplewise.questions.explain.results import Remedy


def find_remedies(suited: list[tuple[Iterable[Proposal], Case]], cases: list[Case], plans: list[Plan]) -> list[Remedy]:
    """In the order of their error at the largest size."""
    if not suited:
        return []
    worst, search = suited[0][1], _Search(cases, plans)
    for proposals, case in suited:
        for propose in proposals:
            search.run(propose, case)
    for resort in QUICK_RESORTS:
        cures = [trial for trial in search.best if trial.cures_all and trial.price.mean <= SAME]
        if all(is_no_better_than_a_guess(worst.curve, trial.price.mean) for trial in cures):
            search.run(resort, worst)
    for resort in LAST_RESORTS if matters(worst.curve, *worst.ends) else ():
        if not any(worst.is_gone_from(trial.curve) for trial in search.best):
            search.run(resort, worst)
    # One that leaves the worst rise must make up for that, or it would head the list by chance.
    best_cure = min((each.price.mean for each in search.best if worst.is_gone_from(each.curve)), default=float("inf"))
    kept, refused = [], search.refused
    for trial in (each.without_luck(search.helpful) for each in search.best):
        is_outdone = not worst.is_gone_from(trial.curve) and trial.price.mean >= best_cure - SAME
        if refusal := Refusal.OUTDONE if is_outdone else trial.refusal_by_price():
            refused[trial.candidate.name] = refusal
        else:
            kept.append(trial)
    for refusal in Refusal:
        if names := [repr(name) for name, reason in refused.items() if reason is refusal]:
            worst.lab.note(f"Tried, {refusal.value}: {listed(names)}.", "detail")
    return [trial.remedy() for trial in sorted(kept, key=lambda each: (round(each.price.mean, 6), each.mean_change))]


class _Search:
    def __init__(self, cases: list[Case], plans: list[Plan]) -> None:
        self._cases, self._plans, self._tried = cases, plans, set[str]()
        self.helpful: list[Trial] = []
        self.best: list[Trial] = []
        self.refused: dict[str, Refusal] = {}

    def run(self, propose: Proposal, case: Case) -> None:
        """Of several candidates each gets a sketch, and only the best a whole curve."""
        with case.lab.attempt(f"the remedy '{propose.__name__.replace('_', ' ')}'"):
            candidates = [candidate for candidate in propose(case) if candidate.code not in self._tried]
            self._tried.update(candidate.code for candidate in candidates)
            outcomes = {each.name: self._try(each, case, sketch=len(candidates) > 1) for each in candidates}
            if not (trials := [each for each in outcomes.values() if isinstance(each, Trial)]):
                self.refused |= {name: each for name, each in outcomes.items() if isinstance(each, Refusal)}
                return
            cheapest = min(trial.price.mean for trial in trials)

            def rank(trial: Trial) -> tuple[bool, bool, bool, float, float]:
                shortfalls = trial.price.mean > SAME, not trial.cures_all, not case.is_gone_from(trial.curve)
                return *shortfalls, max(trial.price.mean, cheapest + SAME), trial.mean_change

            best = min(trials, key=rank)
            whole = len(candidates) > 1 and self._try(best.candidate, case, sketch=False)
            self.helpful += trials
            if isinstance(whole, Refusal):
                self.refused[best.candidate.name] = whole
            else:
                self.best.append(whole or best)

    def _try(self, candidate: Candidate, case: Case, *, sketch: bool) -> Trial | Refusal | None:
        with case.lab.attempt(f"the remedy '{candidate.name}'"):
            return run_trial(candidate, case, self._cases, self._plans, sketch)
        return None
