"""How many labels are wrong. Overlap fades as a model grows sure, and wrong labels leave a floor that does not."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from samplewise.core.arrays import Array, Floats
from samplewise.questions.labels.opinion import Opinion

_SHARES = np.linspace(0, 0.5, 101)
_MOST_WRONG = 0.45  # at a half, two classes would only have changed their names
_NONE_WRONG = 0.3  # the prior chance of a clean table
_BINS = 25
_AT_BOUNDARY, _FADING = np.linspace(0.3, 0.9, 7), np.geomspace(0.15, 40, 24)
"""Overlap is taken to miss so often in the least sure rows, and to fade as such a power of a row's rank."""
_TAILS, _WIDTHS = (1.5, 2, 3, 5, 10, 30), np.geomspace(0.6, 1.6, 8)
_UNSEEN = 1.4  # such tails pass off about three wrong quantities in ten as right
_MOST_MISSES = 5_000
_MOST_TIED = 0.2  # misses of a quantity that takes one value more often are too lumpy to show wrong ones
_SLACK = 0.01  # real tables follow neither shape exactly; with this the range held the errors planted in 22 of them


class Share(NamedTuple):
    """With its 90% interval."""

    share: float
    low: float
    high: float


def wrong_share(opinion: Opinion) -> Share:
    """A floor shows wrong labels only in so far as the model removes the error above it: a weak one is never sure."""
    if not opinion.has_signal:
        return Share(0.0, 0.0, 1.0)
    floor, skill = _of_classes(opinion) if opinion.classify else _of_quantity(opinion)
    skill = float(np.clip(skill, 0, 1))
    low, high = max(floor.low * skill - _SLACK, 0), floor.high + _SLACK / 2
    return Share(max(floor.share * min(2 * skill, 1), low), low, high)


def chance_wrong(opinion: Opinion, share: float) -> Floats:
    """For each row, if this share of all labels is wrong."""
    share = min(share, _MOST_WRONG)
    if not opinion.classify:
        return opinion.chance_random(opinion.y, share)
    classes, own = opinion.said.shape[1], opinion.likelihood(opinion.y)
    stray = share / (classes - 1)
    right = np.clip((own - stray) / (1 - classes * stray), 0, 1)
    return stray * (1 - right) / np.maximum(np.maximum(own, stray), 1e-300)


def _of_classes(opinion: Opinion) -> tuple[Share, float]:
    """The surest rows of all favour the cleanest class, and those of each class count a hard one's overlap."""
    missed, sureness = opinion.expected != opinion.y, pd.Series(opinion.said.max(axis=1))
    overall, by_class = (_floor(missed, each.rank(pct=True)) for each in (sureness, sureness.groupby(opinion.expected)))
    guessing = 1 - np.bincount(opinion.y).max() / len(missed)
    skill = (guessing - missed.mean()) / max(guessing - (overall.share + by_class.share) / 2 + _SLACK, _SLACK)
    return Share(by_class.share, (overall.low + by_class.low) / 2, max(overall.high, by_class.high)), skill


def _floor(missed: Array, ranks: pd.Series) -> Share:
    bins = np.ceil(ranks.to_numpy() * _BINS).astype(int) - 1
    rows, misses = np.bincount(bins, minlength=_BINS), np.bincount(bins, missed, _BINS)
    floor, start, power, doubt = np.ix_(_SHARES, _AT_BOUNDARY, _FADING, 1 - (np.arange(_BINS) + 0.5) / _BINS)
    rate = (floor + np.maximum(start - floor, 0) * doubt**power).clip(1e-6)
    return _posterior((misses * np.log(rate) + (rows - misses) * np.log1p(-rate)).sum(axis=-1))


def _of_quantity(opinion: Opinion) -> tuple[Share, float]:
    """A right label misses by a Student's t, and a wrong one is like any other row's."""
    y, misses = (each[:: 1 + len(each) // _MOST_MISSES] for each in (opinion.y, opinion.y - opinion.said[:, 0]))
    right = np.vstack([stats.t.pdf(misses, tails, 0, opinion.spread * _WIDTHS[:, None]) for tails in _TAILS])
    wrong = stats.norm.pdf(y)
    floor = _posterior(np.array([np.log(right + share * (wrong - right) + 1e-300).sum(axis=1) for share in _SHARES]))
    floor = Share(floor.share * _UNSEEN, floor.low, floor.high * _UNSEEN)
    is_smooth = np.unique(y, return_counts=True)[1].max() <= _MOST_TIED * len(y)
    return floor, 1 - np.abs(misses).sum() / np.abs(y - np.median(y)).sum() if is_smooth else 0


def _posterior(log_likelihoods: Floats) -> Share:
    """The first axis is that of `_SHARES`. The high end owes nothing to the belief that many tables are clean."""
    mass = np.exp(log_likelihoods - log_likelihoods.max()).reshape(len(_SHARES), -1).sum(axis=1)
    below, clean = mass.cumsum(), mass[0] * _NONE_WRONG / (1 - _NONE_WRONG) * len(mass)
    share, low = _SHARES[np.searchsorted((below + clean) / (below[-1] + clean), [0.5, 0.05])].tolist()
    return Share(share, low, float(_SHARES[np.searchsorted(below / below[-1], 0.95)]))
