"""At the whole pool both repeats of a pair have the same rows, which a deterministic model need fit only once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.learners.families import family_of
from samplewise.learners.fitting import parts_of
from samplewise.paths.base import Block, Job, Path


def end_alike(jobs: Sequence[Job]) -> bool:
    """Whether the jobs are a pair whose last fits have the same rows."""
    if len(jobs) != 2 or jobs[0].from_distribution or jobs[0].train.X is not jobs[1].train.X:
        return False
    first, second = (job.train.index[: job.largest] for job in jobs)
    return np.array_equal(np.sort(first), np.sort(second))


def is_deterministic(estimator: Any) -> bool:
    family = family_of(estimator)
    others = (part for part in parts_of(estimator) if part is not family.model)
    return family.deterministic and not any(hasattr(part, "random_state") for part in others)


def with_last_size_apart(job: Job) -> Job:
    *earlier, last = job.blocks
    return job if len(last) == 1 else replace(job, blocks=[*earlier, last[:-1], last[-1:]])


def predict_pair(path: Path, estimators: Sequence[Any], first: Job, second: Job) -> list[Iterator[Block]]:
    """Each job's blocks, to be read in step. The last block must hold one size; the second job copies it."""
    latest: list[Block] = []
    places = np.argsort(first.train.index[: first.largest])[np.argsort(np.argsort(second.train.index[: first.largest]))]

    def leading(blocks: Iterator[Block]) -> Iterator[Block]:
        for block in blocks:
            latest[:] = [block]
            yield block

    def following(blocks: Iterator[Block]) -> Iterator[Block]:
        for _ in estimators:
            yield from (next(blocks) for _ in own)
            yield replace(latest[0], train={output: values[:, places] for output, values in latest[0].train.items()})

    own = second.blocks[:-1]
    return [leading(path.predict(estimators, first)), following(path.predict(estimators, replace(second, blocks=own)))]
