"""Whether some rows have worse labels than the rest, or are only other rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse import issparse
from sklearn.metrics import roc_auc_score

from samplewise.core.arrays import Array, Ints
from samplewise.core.frames import as_frame, kind_of
from samplewise.core.rows import Rows
from samplewise.insight.gain import Z90
from samplewise.questions.labels.opinion import QUICK_ROWS, Opinion, error_of_sum, flat
from samplewise.questions.labels.wrong import Share
from samplewise.sources.columns import blanked

CLEAR_Z = 3.0
"""For worse labels beside a shift, where matching is rough, and wherever chance gets several tries."""
_LEAST_SHIFT = 0.55  # the AUC with which the features must tell the rows from the rest
_LEAST_SPOILED = 0.03
_STRATA, _SHUFFLES = 8, 20


@dataclass(frozen=True)
class Contrast:
    """`spoiled` is the share of the rows' labels that would have to be random to explain their misses."""

    spoiled: Share
    is_worse: bool
    is_shifted: bool


def stands_out(opinion: Opinion, chosen: Array) -> bool:
    """Whether these rows' labels are clearly more often missed, for any reason. It needs no fit."""
    gap, error = _gap(opinion.chance_random(opinion.y), chosen, _strata(opinion), opinion.rows.groups)
    return gap > CLEAR_Z * error


def contrast(rows: Rows, chosen: Array, *, classify: bool, seed: int) -> Contrast:
    """A column that names the `chosen` rows, as a vendor's does, lets a model excuse their labels, so it is hidden.

    Labels that are as good once it is shown follow a rule of their own, as a new city's prices do.
    """
    order = np.random.default_rng(seed).permutation(len(rows))
    some = np.concatenate([order[side][: QUICK_ROWS // 2] for side in (chosen[order], ~chosen[order])])
    rows, chosen = rows.select(some), chosen[some]
    rows = replace(rows, X=flat(rows.features()), index=np.arange(len(rows)))
    columns = [] if issparse(rows.X) else [cells for _, cells in as_frame(rows.X).items()]
    names = [j for j, cells in enumerate(columns) if _names_them(cells, chosen)]
    dates = [j for j, cells in enumerate(columns) if kind_of(cells) == "date"]
    typical = _typicality(_without(rows, names + dates), chosen, seed)
    found = _of_labels(Opinion.of(_without(rows, names), seed, classify=classify), chosen, typical)
    if not (names and found.is_worse):
        return found
    excused = _of_labels(Opinion.of(rows, seed, classify=classify), chosen, typical)
    return found if excused.is_worse else replace(excused, is_shifted=True)


def _of_labels(opinion: Opinion, chosen: Array, typical: Array | None) -> Contrast:
    """Sets the rows beside others that have the same label and, after a shift, look as typical of them."""
    suspicion, strata, groups = opinion.chance_random(opinion.y), _strata(opinion), opinion.rows.groups
    gap, error = _gap(suspicion, chosen, strata, groups)
    if typical is not None:
        matched = _gap(suspicion, chosen, strata * _STRATA + _bands(typical), groups)
        gap, error = min((gap, error), matched, key=lambda each: each[0] / each[1])
    generator = np.random.default_rng(0)
    shuffled = np.mean([opinion.chance_random(generator.permutation(opinion.y)) for _ in range(_SHUFFLES)], axis=0)
    if not (opinion.has_signal and error < np.inf and (if_all := (shuffled - suspicion)[~chosen].mean()) > 0):
        return Contrast(Share(0.0, 0.0, 1.0), False, typical is not None)
    spoiled = Share(*np.clip((gap + Z90 * error * np.array([0, -1, 1])) / if_all, 0, 1).tolist())
    is_clear = gap > error * (Z90 if typical is None else CLEAR_Z)
    return Contrast(spoiled, is_clear and spoiled.share >= _LEAST_SPOILED, typical is not None)


def _typicality(rows: Rows, chosen: Array, seed: int) -> Array | None:
    """How much each row looks like a chosen one; None if the features hardly tell."""
    told = Opinion.of(replace(rows, y=chosen), seed, classify=True)
    return told.said[:, 1] if told.has_signal and roc_auc_score(chosen, told.said[:, 1]) > _LEAST_SHIFT else None


def _names_them(cells: pd.Series, chosen: Array) -> bool:
    ours, others = cells[chosen], cells[~chosen]
    return not ours.isin(others).any() and (kind_of(cells) == "category" or max(ours.nunique(), others.nunique()) <= 1)


def _without(rows: Rows, columns: list[int]) -> Rows:
    return replace(rows, X=blanked(rows.X, columns)) if columns else rows


def _strata(opinion: Opinion) -> Ints:
    return opinion.y if opinion.classify else _bands(opinion.y)


def _bands(values: Array) -> Ints:
    return np.asarray(stats.rankdata(values) * _STRATA // (len(values) + 1), np.int64)


def _gap(values: Array, chosen: Array, strata: Ints, groups: Ints | None) -> tuple[float, float]:
    """By how much the chosen rows' values are higher within their strata, and its standard error."""
    both = pd.DataFrame({"value": values, "chosen": chosen}, dtype=float)
    value, side = (both - both.groupby(strata).transform("mean")).to_numpy().T
    if not (weight := side @ side):
        return 0.0, np.inf
    error = max(error_of_sum(value * side, groups), value.std() * weight**0.5)  # a few rows may agree by chance
    return float(value @ side / weight), error / weight or np.inf
