"""What measuring needs from any source of rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.core.task import Task


@dataclass(frozen=True, eq=False)
class Training:
    """One repeat's training rows in order, and where to cut them for each size.

    `swapped` marks the sizes at which a row was moved in so that no class is missing.
    `time` is each row's, if it has one.
    """

    rows: Rows
    cuts: Ints
    swapped: Array | None = None
    time: Ints | None = None


@dataclass(frozen=True, eq=False)
class Strata:
    """Makes each repeat a weighted mean of two consecutive trainings. The arrays are (trainings, sizes).

    Attributes:
        chances: The weights, which add up to 1 within a repeat.
        rare_counts: How many rare rows each training set holds: none in a repeat's first, some in its second.
    """

    probabilities: Floats
    rare_counts: Ints


@dataclass(frozen=True, eq=False)
class Draw:
    """Repeats that share their test rows.

    Attributes:
        test_units: For test rows that other draws reuse, the rank of each row's unit (itself, or its group)
            in one fixed random order of the units. None when test rows are fresh or cover the population.
    """

    trainings: tuple[Training, ...]
    test: Rows
    test_units: Ints | None = None
    strata: Strata | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """What stays the same for all draws of one run."""

    task: Task
    sizes: Ints
    repeats: int
    seed: int

    def generator(self, *key: int) -> np.random.Generator:
        """Randomness that depends on the seed and `key` alone, not on what was drawn before."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def repeats_in_pair(self, number: int) -> int:
        """Two, except for the last draw of an odd number of repeats."""
        return min(2, self.repeats - 2 * number)


class Source(ABC):
    pool: int | None = None
    """The most rows that one training set can have; None for a distribution."""
    units: int | None = None
    """How many rows or groups the draws' test rows are taken from, where draws reuse them."""
    repeats_per_draw: int = 2

    @abstractmethod
    def example(self) -> tuple[Any, Array]:
        """Features and targets that show the form of the rows and every class."""

    @abstractmethod
    def draw(self, request: Request, number: int) -> Draw:
        """Draw number `number`. Its randomness comes from `request.generator(number, ...)`."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Plain facts about the source, for `Curve.setup`."""

    def noise(self, loss: Loss, task: Task, test: Rows) -> float | None:
        """The noise term of the split, E L(y, y′) / 2, if the source knows the truth."""
        return None
