"""A long tail spoils a mean and a variance more as more of it is drawn. The experiment takes the tail away."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats

from samplewise.core.arrays import Array, Floats
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes import blame
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.columns import Altered
from samplewise.questions.explain.remedies.candidates import ranked_features
from samplewise.questions.explain.results import Cause

_LONG_TAIL = 6  # the excess kurtosis of an exponential distribution
_FEWEST_VALUES = 10  # a column with fewer is a category, whose ranks are no more normal than it is


def explain(case: Case) -> Cause | None:
    lab = case.lab
    numbers = {
        j: np.sort(values.dropna().to_numpy(float))
        for j, (_, values) in enumerate(lab.columns.frame.items())
        if pd.api.types.is_numeric_dtype(values) and values.nunique() >= _FEWEST_VALUES
    }
    kurtosis = np.array([stats.kurtosis(numbers[j]) if j in numbers else 0 for j in range(len(lab.columns))])
    blamed = np.argsort(-kurtosis, kind="stable")[: np.count_nonzero(kurtosis > _LONG_TAIL)]
    if not len(blamed):
        return None
    source = Altered(lab.source, {int(j): partial(_made_normal, numbers[j]) for j in blamed})
    if not (curve := case.cure("Shortening long tails", source=source)):
        return None
    summary = (
        f"Long tails mislead the model, in {blame.named(case, blamed)}. More rows bring more extreme values, and those "
        f"decide the fit. {case.story}. With the same values in the same order, but spaced as on a bell curve, it "
        f"{case.move(curve)}."
    )
    evidence = blame.evidence(case, blamed, excess_kurtosis=kurtosis)
    return Cause("heavy-tails", summary, evidence, {"without the long tails": curve})


def _made_normal(known: Floats, values: Array) -> Floats:
    """Normal scores with the column's own mean and spread, so that only its shape changes. Gaps stay."""
    values = pd.Series(values).to_numpy(float, na_value=np.nan)
    ranks = np.searchsorted(known, values) + np.searchsorted(known, values, side="right")
    scores = special.ndtri((ranks + 1) / (2 * len(known) + 2))
    return np.where(np.isnan(values), np.nan, known.mean() + known.std() * scores)


HEAVY_TAILS = Explanation(
    "heavy-tails",
    explain,
    (ranked_features,),
    unless=("drift", "variance-collapse", "interpolation", "switching", "leverage"),
    applies=lambda lab: len(lab.columns) > 0,
)
