"""What a quicker way to an estimator's own fit needs: it answers the sizes that it can, and the rest are refitted."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.core.task import Output
from samplewise.learners.fitting import seeded
from samplewise.paths.base import Block, Job, blank_block
from samplewise.paths.refit import with_refits

Answers = dict[Output, Array]
"""Each output, for the training rows and then the test rows."""
QuickFit = Callable[[int], Answers | None]
"""The fit at a size; None where only the estimator can say."""
Shortcut = Callable[[Any, Job, int], QuickFit | None]
"""Gets ready for quick fits of an estimator up to some size, if it can. It must not change the estimator."""


def predict(shortcut: Shortcut, estimators: Sequence[Any], job: Job) -> Iterator[Block]:
    blocks = list(product([seeded(estimator, job.seed) for estimator in estimators], job.blocks))
    fits = [job.schedule(sizes[-1], partial(_block, shortcut, estimator, job, sizes)) for estimator, sizes in blocks]
    return (
        with_refits(estimator, job, sizes, *_quietly(fit)) for (estimator, sizes), fit in zip(blocks, fits, strict=True)
    )


def _quietly(fit: Callable[[], Any]) -> Any:
    """Warnings are caught in the thread that asks, since their filters belong to the whole process."""
    with warnings.catch_warnings(action="ignore"):
        return fit()


def _block(shortcut: Shortcut, estimator: Any, job: Job, sizes: Ints) -> tuple[Block, Array]:
    """With a mask of the sizes that are left."""
    block, seconds, left = blank_block(job, sizes), np.zeros(len(sizes)), np.ones(len(sizes), dtype=bool)
    with suppress(Exception), np.errstate(all="ignore"):  # refitting then says what is wrong
        quick_fit = shortcut(estimator, job, sizes[-1])
        for i, size in enumerate(sizes.tolist()):
            started = time.perf_counter()
            if quick_fit and (answers := quick_fit(size)):
                for output in job.outputs:
                    block.train[output][i, :size], block.test[output][i] = np.split(answers[output], [size])
                seconds[i], left[i] = time.perf_counter() - started, False
    return replace(block, seconds=seconds), left
