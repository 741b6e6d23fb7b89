"""A category's effect is fitted to the first row or two that have it. The experiment takes such columns away."""

import numpy as np

from samplewise.core.words import number
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes import blame
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.remedies.candidates import stronger_penalty, tuned_ridge, without_blamed_columns
from samplewise.questions.explain.results import Cause

_FEW_ROWS = 5  # the mean of fewer rows has over a fifth of the noise of one
_RARE = 0.1  # of the rows; in a tiny training set even a common value is in few


def explain(case: Case) -> Cause | None:
    lab, top = case.lab, case.rise.to_size
    shares = lab.columns.rare_share()
    rare = (shares > 0) & (shares < min(_RARE, _FEW_ROWS / top))
    blamed = np.flatnonzero(rare)[np.argsort(-shares[rare], kind="stable")]
    if not len(blamed):
        return None
    if not (curve := blame.cure_without(case, blamed)):
        return None
    summary = (
        f"Rare categories are learned from too few rows. In {blame.named(case, blamed)}, a rare value is typically in "
        f"{number(top * np.median(shares[blamed]), 2)} of {top:,} training rows. Until one is drawn it does no harm; "
        f"then the model fits the noise of those few rows. {case.story}; {blame.without(blamed)} it "
        f"{case.move(curve)}."
    )
    evidence = blame.evidence(case, blamed, rows_per_rare_value=top * shares)
    return Cause("rare-category", summary, evidence, {blame.without(blamed): curve})


RARE_CATEGORY = Explanation(
    "rare-category",
    explain,
    (stronger_penalty, tuned_ridge, without_blamed_columns),
    applies=lambda lab: len(lab.columns) > 0,
    fallback=True,
)
