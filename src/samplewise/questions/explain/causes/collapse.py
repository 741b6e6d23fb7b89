"""A column that hardly varies within a class gets a variance of zero. The experiment takes such columns away."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes import blame
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.remedies.candidates import variance_floor, with_floor
from samplewise.questions.explain.results import Cause

_OFTEN, _AT_TIMES = 0.2, 0.01  # the chances of a collapse from which a column is blamed: the worst first, then all
_FLOOR = 1.0  # a column's whole variance, beside which no class's own can make it sure


class _Cure(NamedTuple):
    blamed: Ints
    change: str
    curve: Curve
    singles_out: bool = True  # whether the experiment changed the blamed columns alone


def explain(case: Case) -> Cause | None:
    chances, found = _chances(case), None
    for cure in _cures(case, chances):
        # Without the rarest values, commoner ones collapse on fewer rows. An experiment that leaves no peak is clearer.
        is_clean = case.peak_within(cure.curve) is None
        found = cure if is_clean else found or cure
        if is_clean:
            break
    if found is None:
        return None
    blamed, change, curve, singles_out = found
    summary = (
        f"Rare values make the model too sure. In {blame.named(case, blamed)}, the training rows of a class can all "
        "have the same value. The model then takes the variance for zero, and lets that one column outvote the rest. "
        f"{case.story}; {change} it {case.move(curve)}."
    )
    if not singles_out:
        summary += " No experiment singled out the columns to blame: those named are only the likeliest."
    evidence = blame.evidence(case, blamed, chance_of_collapse=chances) | {"columns_confirmed": singles_out}
    return Cause("variance-collapse", summary, evidence, {change: curve})


def _cures(case: Case, chances: Floats) -> Iterator[_Cure]:
    lab, order = case.lab, np.argsort(-chances, kind="stable")
    worst, suspects = order[chances[order] > _OFTEN], order[chances[order] > _AT_TIMES]
    varying = np.count_nonzero(lab.columns.commonest_share() < 1)
    for blamed in (worst, suspects)[len(worst) == len(suspects) :]:
        if not 0 < len(blamed) < varying:  # with no column left any rise would go, which shows nothing
            continue
        if curve := blame.cure_without(case, blamed):
            yield _Cure(blamed, blame.without(blamed), curve)
    if len(suspects) and (curve := case.cure("Raising the variances", with_floor(case, _FLOOR).estimator)):
        yield _Cure(suspects, "with a floor under every variance", curve, singles_out=False)


def _chances(case: Case) -> Floats:
    """That at the top of the rise some class has one value in a column; 0 for a column that never varies."""
    columns = case.lab.columns
    chances = [np.zeros(len(columns))]
    for label in np.unique(columns.y):
        members = columns.y == label
        if (count := members.sum()) > 1:
            # A row does not repeat itself, or a class of a few rows would make every column a suspect.
            repeated = np.maximum(columns.steady_share(members) * count - 1, 0) / (count - 1)
            chances.append(repeated ** max(case.rise.to_size * members.mean(), 2))
    return np.max(chances, axis=0) * (columns.commonest_share() < 1)


COLLAPSE = Explanation(
    "variance-collapse",
    explain,
    (variance_floor,),
    unless=("drift",),
    applies=lambda lab: bool(lab.family.variance_floor and len(lab.columns)),
)
