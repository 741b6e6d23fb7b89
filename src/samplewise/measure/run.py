"""Everything that a worker needs to measure one draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats, Ints, count_features
from samplewise.core.findings import Finding
from samplewise.core.losses import Loss
from samplewise.measure import twins
from samplewise.paths.base import Block, Job, Path
from samplewise.paths.refit import REFIT
from samplewise.sources.base import Draw, Request, Source

_CELLS_PER_BLOCK = 2_000_000
_SLOW_CELLS = 250_000
"""A one-pass path needs a noticeable time for this many rows times columns, and a fit for as many times classes."""


@dataclass(frozen=True, eq=False)
class Run:
    """Its points are every size of the first estimator, then of the second, and so on."""

    estimators: tuple[object, ...]
    source: Source
    request: Request
    losses: tuple[Loss, ...]
    path: Path
    asked: tuple[object, ...]
    """Each loss as the caller gave it, or the name of the default."""
    default_sizes: bool = False
    budget: float | None = None
    fit_params: Mapping[str, Any] = field(default_factory=dict)
    given: tuple[object, ...] = ()
    """The estimators as the caller gave them, before their encoder moved into the rows."""
    kept: Path | None = None
    """Stands in for refitting, where fits are kept on disk."""
    calibration: Loss | None = None
    """Measured on the side: it changes neither the plan nor a checkpoint, and no fit fails for its sake."""
    findings: tuple[Finding, ...] = ()
    """What was settled for the caller."""
    brief: bool = False
    """Whether its default sizes are only the last few, by choice."""

    @property
    def points(self) -> int:
        return len(self.estimators) * len(self.request.sizes)

    @property
    def draws(self) -> int:
        return -(-self.request.repeats // self.source.repeats_per_draw)

    def asking(self, **changes: Any) -> "Run":
        """With other sizes, repeats or rules in its request."""
        return replace(self, request=replace(self.request, **changes))

    def repeats_in(self, number: int) -> int:
        return 1 if self.source.repeats_per_draw == 1 else self.request.repeats_in_pair(number)

    def positions_in(self, whole: "Run") -> list[int]:
        """Where its estimators stand among those of the run that it was cut from."""
        kept = set(map(id, self.given))
        return [i for i, estimator in enumerate(whole.given) if id(estimator) in kept]

    def jobs(self, draw: Draw, number: int) -> list[Job]:
        """One job per training of the draw, all cut into the same blocks."""
        task = self.request.task
        classes = task.classes if task.classifier else None
        needed = frozenset(loss.output for loss in self.losses)
        outputs = needed | {self.calibration.output} if self.calibration else needed
        width = 1 if classes is None or outputs == {"prediction"} else len(classes) + 1
        sizes = self.request.sizes
        cells, refits = sizes * (count_features(draw.test.X) or 1), self.path.name == REFIT.name
        alone = refits & (cells * (1 if classes is None else len(classes)) > _SLOW_CELLS)
        spans = np.select([alone, refits | (cells > _SLOW_CELLS)], [1, 2], np.inf)
        edges = _block_edges(sizes, (sizes + len(draw.test)) * width, spans)
        endless = self.source.pool is None
        seeds = self.request.generator(number, 1).integers(2**63, size=2).repeat(2 if draw.strata else 1)
        job = partial(Job, classes=classes, outputs=outputs, from_distribution=endless, fit_params=self.fit_params)
        job = partial(job, optional=outputs - needed, legacy=self.request.legacy)
        jobs = [
            job(each.rows, draw.test, np.split(each.cuts, edges), seed=int(seed), time=each.time)
            for each, seed in zip(draw.trainings, seeds, strict=False)
        ]
        return [twins.with_last_size_apart(job) for job in jobs] if self._shares_last_fit(jobs) else jobs

    def predictions(self, jobs: Sequence[Job]) -> list[Iterator[Block]]:
        """The blocks of each job of a draw, to be read in step."""
        path = self.kept if self.kept and self.path == REFIT else self.path
        if self._shares_last_fit(jobs):
            return twins.predict_pair(path, self.estimators, *jobs)
        return [path.predict(self.estimators, job) for job in jobs]

    def _shares_last_fit(self, jobs: Sequence[Job]) -> bool:
        """Not under a checkpoint of release 0.1.0, whose other draws made both fits."""
        return self.request.rotate and self.is_deterministic and twins.end_alike(jobs)

    @cached_property
    def is_deterministic(self) -> bool:
        return all(map(twins.is_deterministic, self.estimators))


def _block_edges(sizes: Ints, cells: Ints, spans: Floats) -> list[int]:
    """Where blocks begin. A block's predictions take its number of sizes times the cells of its largest.

    Its sizes differ by less than the factor `spans`, so that where fits are slow the first blocks show the pace.
    """
    edges, start, rows = [], 0, sizes.tolist()
    for i, (needed, least) in enumerate(zip(cells.tolist(), (sizes / spans).tolist(), strict=True)):
        if i > start and ((i + 1 - start) * needed > _CELLS_PER_BLOCK or least >= rows[start]):
            edges.append(start := i)
    return edges
