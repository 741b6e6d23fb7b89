"""A model of the wrong form settles on a bad answer. The experiment takes away the columns that it gets wrong."""

from dataclasses import replace

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.words import number
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes import blame
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.columns import changed
from samplewise.questions.explain.remedies.candidates import without_blamed_columns
from samplewise.questions.explain.results import Cause

_MOST_COLUMNS = 60  # each takes two fits
_ROWS = 2_000  # enough for a fit of such a model to stand for its limit


def explain(case: Case) -> Cause | None:
    lab, top = case.lab, case.points(case.curve)[1]
    if case.fits_own_rows:
        return None
    varying = np.flatnonzero(lab.columns.commonest_share() < 1)
    without = np.full(len(lab.columns), np.inf)
    without[varying] = [_limit(case, np.array([j])) for j in varying]
    order = np.argsort(without, kind="stable")[: len(varying) - 1]
    if not len(order):
        return None
    # Columns that say the same hide each other's harm, so they go together: the fewest that undo most of the rise.
    limits = np.array([_limit(case, order[:count]) for count in range(1, len(order) + 1)])
    blamed = order[: 1 + int(np.argmax(limits <= limits.min() + case.rise.height / 5))]
    if not (curve := blame.cure_without(case, blamed)):
        return None
    summary = (
        f"The model's form does not suit {blame.named(case, blamed)}. More rows only make it surer of a wrong answer: "
        f"at {case.ends[1]:,} rows its loss is {number(case.curve.train_risk[top])} even on its own training rows. "
        f"{case.story}; {blame.without(blamed)} it {case.move(curve)}."
    )
    evidence = blame.evidence(case, blamed, training_loss_without_it=without)
    return Cause("misspecification", summary, evidence, {blame.without(blamed): curve})


def _limit(case: Case, held: Ints) -> float:
    """The training loss of a fit to many rows, in which these columns do not vary."""
    lab = case.lab
    rows = lab.sample(lab.population, _ROWS)
    rows = replace(rows, X=changed(rows.features(), lab.columns.held(held)), index=np.arange(len(rows)))
    return lab.loss_of(lab.fit(rows), rows)


MISSPECIFICATION = Explanation(
    "misspecification",
    explain,
    (without_blamed_columns,),
    applies=lambda lab: lab.family.linear and 1 < len(lab.columns) <= _MOST_COLUMNS,
    fallback=True,
)
