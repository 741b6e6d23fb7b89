"""Keeps each slow fit's predictions in a file, so that neither a timing nor a stop throws a fit away."""

import hashlib
import io
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from samplewise.core.files import PathLike, WriteError, scratch_folder, write_atomically
from samplewise.learners.fitting import seeded
from samplewise.measure.resuming.fingerprint import fingerprint
from samplewise.paths.base import Block, Job, blank_block
from samplewise.paths.refit import refit_block

_WORTH_KEEPING = 0.1
"""Seconds. A quicker fit is simply made again."""
_SIDES = ("test", "train")


@dataclass(frozen=True)
class KeptFits:
    """Stands in for refitting. `owner` is a digest of the data and settings, which a file's name depends on."""

    folder: Path
    owner: str

    def predict(self, estimators: Sequence[Any], job: Job) -> Iterator[Block]:
        for estimator in estimators:
            template = seeded(estimator, job.seed)
            for sizes in job.blocks:
                block, fits = blank_block(job, sizes), [self._fit(template, job, size) for size in sizes.tolist()]
                for i, (size, one) in enumerate(zip(sizes.tolist(), fits, strict=True)):
                    for output in job.outputs:
                        block.test[output][i], block.train[output][i, :size] = one.test[output], one.train[output]
                yield replace(
                    block,
                    seconds=np.concatenate([np.asarray(one.seconds) for one in fits]),
                    errors={i: one.errors[0] for i, one in enumerate(fits) if one.errors},
                    warnings=[warning for one in fits for warning in one.warnings],
                )

    def _fit(self, estimator: Any, job: Job, size: int) -> Block:
        # The rows' order in the draw is part of the name, since the training predictions follow it.
        rows = hashlib.sha256(job.train.index[:size].tobytes() + job.test.index.tobytes()).hexdigest()
        name = f"{rows[:32]}-{job.seed}-"
        if any(self.folder.glob(f"{name}*")) and (path := self._path(name, estimator)).exists():
            return _read(path, job)
        started = time.perf_counter()
        block = refit_block(estimator, job, np.array([size]))
        if not block.errors and time.perf_counter() - started > _WORTH_KEEPING:
            with suppress(WriteError):  # the disk is full, or this is a worker on another machine
                write_atomically(self._path(name, estimator), _packed(block))
        return block

    def _path(self, name: str, estimator: Any) -> Path:
        return self.folder / f"{name}{fingerprint([self.owner, estimator])[:32]}.npz"


@contextmanager
def folder_for_fits(checkpoint: PathLike | None) -> Iterator[Path]:
    """Beside a checkpoint it stays until the run is complete."""
    if checkpoint is None:
        with scratch_folder() as folder:
            yield folder
        return
    folder = Path(f"{checkpoint}.fits").resolve()
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
    try:
        yield folder
        for path in folder.glob("*-*-*.npz"):
            path.unlink()
    finally:
        with suppress(OSError):
            folder.rmdir()


def _packed(block: Block) -> bytes:
    arrays: dict[str, Any] = {"seconds": block.seconds, "warnings": np.array(block.warnings, str)}
    for output in block.test:
        arrays |= {f"test {output}": block.test[output], f"train {output}": block.train[output]}
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def _read(path: Path, job: Job) -> Block:
    with np.load(path) as file:
        # A run that asked for less may have kept it.
        arrays = {f"{side} {output}": np.array(np.nan) for side in _SIDES for output in job.optional} | dict(file)
        test, train = ({output: arrays[f"{side} {output}"] for output in job.outputs} for side in _SIDES)
        return Block(test, train, file["seconds"], warnings=file["warnings"].tolist())
