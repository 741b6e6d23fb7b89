"""What a cause says of itself."""

from collections.abc import Callable
from dataclasses import dataclass

from samplewise.core.curve import Curve
from samplewise.questions.explain.case import Case, Suspicion
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import Proposal
from samplewise.questions.explain.results import Cause


@dataclass(frozen=True)
class Explanation:
    kind: str
    explain: Callable[[Case], Cause | None]  # its experiment on one rise, and its sentence if that confirms it
    remedies: tuple[Proposal, ...] = ()
    suspect: Callable[[Lab, Curve], Suspicion | None] | None = None  # where it may hide from a first curve
    unless: tuple[str, ...] = ()  # the causes after which its experiment says nothing new about the same rise
    applies: Callable[[Lab], bool] = lambda lab: True
    fallback: bool = False  # whether it is tried only on a rise that nothing has explained
    recurs: bool = False  # whether it accounts for a rise that keeps coming back
