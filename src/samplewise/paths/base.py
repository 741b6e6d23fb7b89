"""The seam between measuring and fitting: a job goes in, blocks of predictions come out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.rows import Rows
from samplewise.core.task import Output

Schedule = Callable[[int, Callable[[], Any]], Callable[[], Any]]
"""Takes a fit of some size that any thread may make, and gives the call that has its result."""


def on_demand(size: int, fit: Callable[[], Any]) -> Callable[[], Any]:
    return fit


@dataclass(frozen=True, eq=False)
class Job:
    """Fit on each prefix of `train` and predict `test` and the prefix itself.

    Attributes:
        blocks: The prefix lengths, cut into blocks that fit in memory. They never fall, but may repeat.
        classes: The sorted labels for a classifier, else None. A prefix may lack some of them.
        seed: For an estimator whose `random_state` is None.
        from_distribution: No class was swapped in, so a prefix with one class must not be an error.
        time: Sorts the training rows for a fit. Prefixes grow into the past, but a model expects the oldest first.
        fit_params: Further arguments for `fit`, for the whole table. Only refitting passes them on.
        optional: Those of `outputs` that are NaN, and no error, where a model cannot give them.
        legacy: Weights reach the last step alone, as in the draws of the old checkpoint that this run finishes.
    """

    train: Rows
    test: Rows
    blocks: Sequence[Ints]
    classes: Array | None
    outputs: frozenset[Output]
    seed: int
    from_distribution: bool = False
    time: Ints | None = None
    fit_params: Mapping[str, Any] = field(default_factory=dict)
    optional: frozenset[Output] = frozenset()
    legacy: bool = False
    schedule: Schedule = on_demand

    @property
    def sizes(self) -> Ints:
        return np.concatenate(self.blocks)

    @property
    def largest(self) -> int:
        return int(self.blocks[-1][-1])

    def order(self, size: int) -> Ints:
        """The first training rows, as a fit takes them."""
        return np.arange(size) if self.time is None else np.argsort(self.time[:size], kind="stable")


@dataclass(frozen=True, eq=False)
class Block:
    """What the models of one block of sizes predict, with one leading row per size.

    Attributes:
        test: For each output, (sizes, test rows), and a last axis of classes for probabilities and scores.
        train: The same for the training rows up to the block's largest size. Entries past a model's own
            size are ignored, but must be valid values.
        seconds: Time spent fitting, per size; None to share the block's whole time among its sizes.
        errors: The message of each fit that raised, by position in the block. Its predictions are ignored.
        warnings: What the fits warned of.
    """

    test: dict[Output, Array]
    train: dict[Output, Array]
    seconds: Floats | None = None
    errors: dict[int, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()


Predict = Callable[[Sequence[Any], Job], Iterator[Block]]
"""Yields every block of the first estimator, then of the second, and so on."""


@dataclass(frozen=True)
class Path:
    """One way to answer a job.

    Attributes:
        has_cheap_sizes: Further sizes cost so little that the default grid is dense.
        has_quick_fits: It hands its fits to the job's `schedule`, as soon as `predict` is called.
    """

    name: str
    predict: Predict
    has_cheap_sizes: bool = False
    has_quick_fits: bool = False


@dataclass(frozen=True)
class Method:
    """A quicker way to what refitting predicts, for some kinds of estimator.

    Attributes:
        models: The exact types that it stands for, alone or after the steps that `unwrap` knows.
        claims: Whether it supports such an estimator on this job, and would not be slower than refitting.
        family: Neighbours in a sweep that agree on this are predicted together; None if they share no work.
        sparse: Whether it also reads sparse matrices.
        any_rows: Whether it takes rows in any form, as the model itself does.
        has_cheap_sizes: Whether, on this job, a size costs a small part of a refit.
        has_quick_fits: Whether `predict` is that of `quick`, and will hardly have to refit on this job.
        size_cost: The least work that a size adds, in fits of a bare model on a few rows. A rough ratio of timings.
        trial_classes: How many classes show that an estimator's settings are valid; None if one may list them all.
        start_seconds: What it may take to get ready for a model. A run with a smaller budget does without it.
    """

    name: str
    models: tuple[type, ...]
    predict: Predict
    claims: Callable[[Any, Job], bool] = lambda estimator, job: True
    family: Callable[[Any], Any] | None = None
    sparse: bool = False
    any_rows: bool = False
    has_cheap_sizes: Callable[[Any, Job], bool] = lambda estimator, job: True
    has_quick_fits: Callable[[Any, Job], bool] = lambda estimator, job: False
    size_cost: float = 0.05
    trial_classes: int | None = None
    start_seconds: Callable[[Any], float] = lambda model: 0


def blank_block(job: Job, sizes: Ints) -> Block:
    """A block in the shapes that `job` asks for. Test entries are unset; training entries are 0."""

    def array(new: Callable[..., Array], output: Output, rows: int) -> Array:
        if job.classes is None:
            return new((len(sizes), rows))
        if output == "prediction":
            return new((len(sizes), rows), dtype=np.int64)
        return new((len(sizes), rows, len(job.classes)))

    return Block(
        {output: array(np.empty, output, len(job.test)) for output in job.outputs},
        {output: array(np.zeros, output, sizes[-1]) for output in job.outputs},
    )


def part_of(block: Block, part: slice) -> Block:
    """A view of some of its sizes."""
    test, train = ({output: array[part] for output, array in side.items()} for side in (block.test, block.train))
    return Block(test, train)
