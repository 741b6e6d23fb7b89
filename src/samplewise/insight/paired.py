"""Which of two curves on the same draws is lower, and where that changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.evidence import Evidence
from samplewise.core.uncertainty import difference, estimate, winsorised
from samplewise.insight.moves import ALPHA, rounding_error


@dataclass(frozen=True, eq=False)
class Difference:
    """The risk of `names[0]` minus that of `names[1]`, paired, at each size.

    Attributes
    ----------
    low, high
        The ends of the 95% interval.
    sign
        -1 where the first is shown to be better, 1 where the second is, and 0 for a tie.
    """

    names: tuple[str, str]
    sizes: Ints
    mean: Floats
    low: Floats
    high: Floats
    sign: Ints


@dataclass(frozen=True)
class Crossing:
    """`names[0]` is better up to about `size` rows and `names[1]` after that; the change lies in `low` to `high`."""

    names: tuple[str, str]
    size: int
    low: int
    high: int


def paired_difference(names: tuple[str, str], first: Curve, second: Curve) -> tuple[Difference, list[Crossing]]:
    sizes, mean, ours, theirs = first.sizes, first.risk - second.risk, first.evidence, second.evidence
    assert ours is not None and theirs is not None
    margin, p_value = np.full(len(sizes), np.nan), np.ones(len(sizes))
    if len(ours.repeat_risks) > 1:
        margin = estimate(difference(ours, theirs)).margin()
        p_value = np.where(
            mean > 0, _p_worse(ours, theirs, first.heavy_tail), _p_worse(theirs, ours, second.heavy_tail)
        )
    direction = np.where(np.abs(mean) > rounding_error(first), np.sign(mean), 0).astype(np.int64)
    found = Difference(names, sizes, mean, mean - margin, mean + margin, direction * (p_value < ALPHA / 2))
    # Neighbouring sizes share most of their rows, so a dense grid holds about one look per doubling.
    looks = min(len(sizes), 1 + np.log2(sizes[-1] / sizes[0]))
    return found, list(_crossings(found, found.sign * (p_value * looks < ALPHA)))


def _p_worse(worse: Evidence, better: Evidence, heavy: Array | None) -> Floats:
    """One-sided. Wild fits would hide their own model's defeat in a wide interval, so they are winsorised."""
    robust = estimate(difference(winsorised(worse), better), training=False).p_above_zero()
    return np.where(False if heavy is None else heavy, robust, estimate(difference(worse, better)).p_above_zero())


def _crossings(found: Difference, firm: Ints) -> Iterator[Crossing]:
    """A crossing needs a firm lead on both sides. Its interval runs between the nearest sizes with a leader."""
    for before, after in pairwise(np.flatnonzero(firm)):
        if firm[before] == firm[after]:
            continue
        high = before + int(np.argmax(found.sign[before:] == firm[after]))
        low = int(np.flatnonzero(found.sign[:high] == firm[before])[-1])
        span = [i for i in range(low, high + 1) if np.isfinite(found.mean[i])]
        x, gap = np.log(found.sizes[span]), found.mean[span]
        turns = np.flatnonzero((gap[:-1] > 0) != (gap[1:] > 0))
        zeros = x[turns] + (x[turns + 1] - x[turns]) * gap[turns] / (gap[turns] - gap[turns + 1])
        names = found.names if firm[before] < 0 else (found.names[1], found.names[0])
        yield Crossing(names, round(np.exp(np.median(zeros))), int(found.sizes[low]), int(found.sizes[high]))
