"""What a cause says of itself, and the experiment that most causes share: change one thing, and measure again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from samplewise.core.curve import Curve
from samplewise.insight import moves
from samplewise.questions.explain.case import Case, Suspicion
from samplewise.questions.explain.columns import Altered
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import Proposal
from samplewise.questions.explain.results import Cause
from samplewise.sources.base import Source


@dataclass(frozen=True)
class Explanation:
    kind: str
    explain: Callable[[Case], Cause | None]  # its experiment on one rise, and its sentence if that confirms it
    remedies: tuple[Proposal, ...] = ()
    suspect: Callable[[Lab, Curve], Suspicion | None] | None = None  # where it may hide from a first curve


@dataclass(frozen=True)
class Change:
    """Another model, source or loss. If the rise goes with it, `story` is true."""

    label: str  # it fits the sentence "... it goes from 0.2 to 0.1"
    story: str = ""
    evidence: dict[str, Any] = field(default_factory=dict)
    estimator: Any = None
    source: Source | None = None
    loss: Any = None
    must_fall: bool = False  # whether the curve must fall where it rose, and not just stay level


def cured(case: Case, change: Change) -> Curve | None:
    """The curve with the change, if that has no rise.

    On the same test rows and loss it must also take half the rise off the top, since a worse start hides one too.
    """
    is_comparable = change.loss is None and (change.source is None or isinstance(change.source, Altered))
    for plan in case.rounds(case.around(change.source), change.estimator):
        curve = case.lab.curve("Testing a cause", plan, change.estimator, source=change.source, loss=change.loss)
        start, top = case.levels(curve)
        if is_comparable and not top <= case.levels(case.curve).mean():
            break
        falls = moves.growth(curve, *case.points(curve))[2] < -moves.rounding_error(curve)
        if falls if change.must_fall else case.is_gone_from(curve):
            return curve
        if top - start > (0 if change.must_fall else case.rise.height / 2):
            break
    return None


def by_change(kind: str, changes: Callable[[Case], Iterator[Change]], *remedies: Proposal) -> Explanation:
    """A cause that holds if one of its changes removes the rise. One that leaves no peak on the way is preferred."""

    def explain(case: Case) -> Cause | None:
        found = None
        for change in changes(case):
            if curve := cured(case, change):
                summary = f"{change.story} {case.story}; {change.label} it {case.move(curve)}."
                cause = Cause(kind, summary, case.span | change.evidence, {change.label: curve}, gist=change.story)
                if case.peak_within(curve) is None:
                    return cause
                found = found or cause
        return found

    return Explanation(kind, explain, remedies)
