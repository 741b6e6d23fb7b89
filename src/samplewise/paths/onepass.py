"""What one-pass methods share: each answers the sizes that it can vouch for, and the rest are refitted."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.learners.fitting import seeded
from samplewise.paths import refit
from samplewise.paths.base import Block, Job, blank_block, part_of
from samplewise.paths.inputs import WORKSPACE, UnsuitableRows, in_double_precision, pieces


class Pass(ABC):
    """One estimator's walk along one job's training rows."""

    footprint: int = 1
    """The numbers that `fill` holds for each size, which limits how many sizes it is given at once."""
    lookahead: int = 0
    """`fill` is given several blocks at once while together they have no more cells than this."""

    @abstractmethod
    def fill(self, sizes: Ints, outs: Sequence[Block]) -> Array:
        """Write the predictions at the next sizes, and return a mask of the sizes that must be refitted."""


def _always(estimator: Any, job: Job) -> bool:
    return True


def _no_time(model: Any) -> float:
    return 0


@dataclass(frozen=True)
class Method:
    """A one-pass method.

    Attributes:
        models: The exact types that it stands for, alone or after the steps that `unwrap` knows.
        claims: Whether it supports such an estimator on this job, and would not be slower than refitting.
        start: Gives a pass for each estimator. It, and they, may raise `UnsuitableRows`.
        family: Neighbours in a sweep that agree on this are started together; None if they share no work.
        sparse: Whether it also reads sparse matrices.
        any_rows: Whether it takes rows in any form, as the model itself does.
        has_cheap_sizes: Whether, on this job, a size costs a small part of a refit.
        size_cost: The least work that a size adds, in fits of a bare model on a few rows. A rough ratio of timings.
        trial_classes: How many classes show that an estimator's settings are valid; None if one may list them all.
        start_seconds: What it may take to get ready for a model. A run with a smaller budget does without it.
    """

    name: str
    models: tuple[type, ...]
    claims: Callable[[Any, Job], bool]
    start: Callable[[Sequence[Any], Job], Iterator[Pass]]
    family: Callable[[Any], Any] | None = None
    sparse: bool = False
    any_rows: bool = False
    has_cheap_sizes: Callable[[Any, Job], bool] = _always
    size_cost: float = 0.05
    trial_classes: int | None = None
    start_seconds: Callable[[Any], float] = _no_time

    def predict(self, estimators: Sequence[Any], job: Job) -> Iterator[Block]:
        _reuse_memory()
        try:
            with np.errstate(all="ignore"):
                passes = self.start(estimators, job)
        except UnsuitableRows:
            yield from refit.predict(estimators, job)
            return
        for estimator, walk in zip(estimators, passes, strict=True):
            yield from _blocks(walk, estimator, job)


def start_alone(kind: Callable[[Any, Job], Pass], estimators: Sequence[Any], job: Job) -> Iterator[Pass]:
    (estimator,) = estimators
    return iter([kind(estimator, job)])


@cache
def _reuse_memory() -> None:
    """glibc keeps freed memory only up to twice the largest allocation that it has seen, of at most 32 MB.

    One untouched array raises that mark for good. Otherwise page faults take a quarter of a fast path's time.
    """
    np.empty(30 * 2**20, dtype=np.uint8)


def _blocks(walk: Pass, estimator: Any, job: Job) -> Iterator[Block]:
    most = max(WORKSPACE // walk.footprint, 1)
    for group in _groups(job, walk.lookahead, most):
        blocks = deque(blank_block(job, sizes) for sizes in group)
        doubted = np.split(_fill(walk, np.concatenate(group), blocks, most), np.cumsum([*map(len, group)]))
        for sizes, redo in zip(group, doubted, strict=False):
            yield _with_refits(blocks.popleft(), estimator, job, sizes, redo)


def _groups(job: Job, cells: int, most_sizes: int) -> Iterator[list[Ints]]:
    """Runs of blocks with no more than these cells and sizes together; at least one block each."""
    per_row = 1 if job.classes is None or job.outputs == {"prediction"} else len(job.classes) + 1
    group: list[Ints] = []
    for sizes in job.blocks:
        longer = [*group, sizes]
        held = per_row * sum(len(block) * (block[-1] + len(job.test)) for block in longer)
        if group and (held > cells or sum(map(len, longer)) > most_sizes):
            yield group
            longer = [sizes]
        group = longer
    yield group


def _fill(walk: Pass, sizes: Ints, blocks: Sequence[Block], most: int) -> Array:
    try:
        with np.errstate(all="ignore"):
            if len(sizes) <= most:
                return walk.fill(sizes, blocks)
            parts = pieces(len(sizes), most)
            return np.concatenate([walk.fill(sizes[part], [part_of(blocks[0], part)]) for part in parts])
    except UnsuitableRows:
        return np.ones(len(sizes), dtype=bool)


def _with_refits(block: Block, estimator: Any, job: Job, sizes: Ints, doubted: Array) -> Block:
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
