"""What all one-pass methods share: they answer the sizes that they can vouch for, and the rest is refitted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.learners.fitting import seeded
from samplewise.paths import refit
from samplewise.paths.base import Block, Job, blank_block
from samplewise.paths.inputs import WORKSPACE, UnsuitableRows, in_double_precision, pieces


class Pass(ABC):
    """One estimator's walk along one job's training rows."""

    footprint: int = 1
    """The numbers that `fill` holds for each size, which limits how many sizes it is given at once."""

    @abstractmethod
    def fill(self, sizes: Ints, out: Block) -> Array:
        """Write the predictions at the next sizes, and return a mask of the sizes that must be refitted."""


@dataclass(frozen=True)
class Method:
    """A one-pass method.

    Attributes:
        claims: Whether it supports this estimator on this job, and would not be slower than refitting.
        start: Reads the rows at once, which may raise `UnsuitableRows`, and gives a pass for each estimator.
        family: Neighbours in a sweep that agree on this are started together; None if they share no work.
        sparse: Whether it also reads sparse matrices.
    """

    name: str
    claims: Callable[[Any, Job], bool]
    start: Callable[[Sequence[Any], Job], Iterator[Pass]]
    family: Callable[[Any], Any] | None = None
    sparse: bool = False

    def predict(self, estimators: Sequence[Any], job: Job) -> Iterator[Block]:
        _reuse_memory()
        try:
            with np.errstate(all="ignore"):
                passes = self.start(estimators, job)
        except UnsuitableRows:
            yield from refit.predict(estimators, job)
            return
        for estimator, walk in zip(estimators, passes, strict=True):
            for sizes in job.blocks:
                yield _block(walk, estimator, job, sizes)


def start_each(kind: Callable[[Any, Job], Pass], estimators: Sequence[Any], job: Job) -> Iterator[Pass]:
    return iter([kind(estimator, job) for estimator in estimators])


def _reuse_memory() -> None:
    """glibc keeps freed memory only up to twice the largest allocation that it has seen, of at most 32 MB.

    One untouched array raises that mark. Otherwise faulting in fresh pages takes a quarter of a fast path's time.
    """
    np.empty(30 * 2**20, dtype=np.uint8)


def _block(walk: Pass, estimator: Any, job: Job, sizes: Ints) -> Block:
    block = blank_block(job, sizes)
    doubted = np.zeros(len(sizes), dtype=bool)
    with np.errstate(all="ignore"):
        for part in pieces(len(sizes), WORKSPACE // walk.footprint):
            views = [
                {output: array[part] for output, array in side.items()} for side in (block.test, block.train)
            ]
            doubted[part] = walk.fill(sizes[part], Block(views[0], views[1]))
    if not doubted.any():
        return block
    positions, redone = np.flatnonzero(doubted), sizes[doubted]
    refitted = refit.refit_block(seeded(estimator, job.seed), in_double_precision(job, redone[-1]), redone)
    for output in job.outputs:
        block.test[output][positions] = refitted.test[output]
        block.train[output][positions] = 0
        block.train[output][positions, : redone[-1]] = refitted.train[output]
    errors = {int(positions[i]): message for i, message in refitted.errors.items()}
    return replace(block, errors=errors, warnings=refitted.warnings)
