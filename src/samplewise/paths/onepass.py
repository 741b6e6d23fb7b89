"""What one-pass methods share: each answers the sizes that it can vouch for, and the rest are refitted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.paths import refit
from samplewise.paths.base import Block, Job, Predict, blank_block, part_of
from samplewise.paths.inputs import WORKSPACE, UnsuitableRows, in_double_precision, pieces


class Pass(ABC):
    """One estimator's walk along one job's training rows. It may raise `UnsuitableRows`."""

    footprint: int = 1
    """The numbers that `fill` holds for each size, which limits how many sizes it is given at once."""

    @abstractmethod
    def fill(self, sizes: Ints, out: Block) -> Array:
        """Write the predictions at the next sizes, and return a mask of the sizes that must be refitted."""


def predict(start: Callable[[Sequence[Any], Job], Iterator[Pass]], estimators: Any, job: Job) -> Iterator[Block]:
    """`start` gives a pass for each estimator."""
    _reuse_memory()
    try:
        with np.errstate(all="ignore"):
            passes = start(estimators, job)
    except UnsuitableRows:
        yield from refit.predict(estimators, job)
        return
    for estimator, walk in zip(estimators, passes, strict=True):
        yield from (_block(walk, estimator, job, sizes) for sizes in job.blocks)


def alone(kind: Callable[[Any, Job], Pass]) -> Predict:
    """For a method whose estimators share no work."""
    return partial(predict, partial(_start_alone, kind))


def _start_alone(kind: Callable[[Any, Job], Pass], estimators: Sequence[Any], job: Job) -> Iterator[Pass]:
    return iter([kind(estimator, job) for estimator in estimators])


@cache
def _reuse_memory() -> None:
    """glibc keeps freed memory only up to twice the largest allocation that it has seen, of at most 32 MB.

    One untouched array raises that mark for good. Otherwise page faults take a quarter of a fast path's time.
    """
    np.empty(30 * 2**20, dtype=np.uint8)


def _block(walk: Pass, estimator: Any, job: Job, sizes: Ints) -> Block:
    block, doubted = blank_block(job, sizes), np.ones(len(sizes), dtype=bool)
    with suppress(UnsuitableRows), np.errstate(all="ignore"):
        parts = pieces(len(sizes), WORKSPACE // walk.footprint)
        doubted = np.concatenate([walk.fill(sizes[part], part_of(block, part)) for part in parts])
    if not doubted.any():
        return block
    return refit.with_refits(estimator, in_double_precision(job, sizes[doubted][-1]), sizes, block, doubted)
