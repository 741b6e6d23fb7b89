"""What measuring needs from any source of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints, MaybeNone
from samplewise.core.curve import NoiseFloor
from samplewise.core.findings import Finding
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.core.segments import Segments
from samplewise.core.setup import Setup
from samplewise.core.task import Task

_TYPICAL_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Training:
    """One repeat's training rows in order, and where to cut them for each size.

    `swapped` marks the sizes at which a row was moved in so that no class is missing.
    `time` sorts the rows into the order in which a fit should see them, if that is another.
    """

    rows: Rows
    cuts: Ints
    swapped: Array | None = None
    time: Ints | None = None


@dataclass(frozen=True, eq=False)
class Strata:
    """Makes each repeat a weighted mean of two consecutive trainings. The arrays are (trainings, sizes).

    Attributes:
        probabilities: The weights, which add up to 1 within a repeat.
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
    rotate: bool = True
    """False only under a checkpoint of release 0.1.0, which chose every draw's test rows afresh."""
    legacy: bool = False
    """True only under a checkpoint of 0.3.0 or earlier, whose draws were scored and weighted as they were then."""

    def generator(self, *key: int) -> np.random.Generator:
        """Randomness that depends on the seed and `key` alone, not on what was drawn before."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def by_rules_of(self, other: "Request") -> "Request":
        return replace(self, rotate=other.rotate, legacy=other.legacy)

    def repeats_in_pair(self, number: int) -> int:
        """Two, except for the last draw of an odd number of repeats."""
        return min(2, self.repeats - 2 * number)


class Source(ABC):
    """A subclass draws rows, and overrides whatever else it knows. Callers ask it, and never test its type."""

    pool: int | None = None
    """The most rows that one training set can have; None for a distribution."""
    units: int | None = None
    """How many rows or groups the draws' test rows are taken from, where draws reuse them."""
    folds: int = 1
    """How many consecutive draws take turns in testing those units, so that each is tested about once."""
    repeats_per_draw: int = 2
    most_repeats: int | None = None
    repeated_share: float | None = None
    """The share of rows whose features an earlier row has too, where such twins can straddle a split."""
    exchangeable: bool = True
    """Whether every order of the rows is equally likely."""
    fresh_rows: bool = False
    """Whether each draw has new rows, so that no row can be named."""
    positive: Any = None
    """The label of the positive class, if the user chose one."""
    segments: Segments | None = None
    """The parts of the test rows whose risks are measured apart."""
    left_out: tuple[Any, ...] = ()
    """The names of the columns that no model is to use, or of an array their positions. They are blank in the rows."""
    unencoded: "Source | None" = None
    """The source that `with_features` made this one from."""
    support: MaybeNone = None
    """The `Discrete` with the points of a finite distribution, over which a curve can be summed exactly."""

    @abstractmethod
    def example(self) -> tuple[Any, Array]:
        """Features and targets that show the form of the rows and every class."""

    @abstractmethod
    def draw(self, request: Request, number: int) -> Draw:
        """Draw number `number`. Its randomness comes from `request.generator(number, ...)`."""

    @abstractmethod
    def describe(self) -> Setup:
        """Plain facts about the source, for `Curve.setup`."""

    def all_features(self) -> list[Any]:
        """Those of `example`, and of any test rows of the user's own."""
        return [self.example()[0]]

    def with_features(
        self, change: Callable[[Any], Any], findings: Sequence[Finding], *, lossy: bool
    ) -> "Source | None":
        """The same draws with the features in another form, which may be `lossy`. None if there is no table."""
        return None

    def remembered(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """What `make` gave the first time, for work on all the rows that several models need."""
        known = vars(self).setdefault("_remembered", {})
        return known[key] if key in known else known.setdefault(key, make())

    def __getstate__(self) -> dict[str, Any]:
        """Neither a worker nor a changed copy is to get what was remembered."""
        return {name: value for name, value in vars(self).items() if name != "_remembered"}

    def class_rows(self, task: Task) -> list[int]:
        """For a table with classes, the rows of each, from the fewest."""
        return []

    def noise(self, loss: Loss, test: Rows) -> float | None:
        """The noise term of the split, E L(y, y′) / 2, if the source knows the truth."""
        return None

    def noise_floor(self, loss: Loss) -> NoiseFloor | None:
        """An estimate of that noise, where it is not known."""
        return None

    def baseline(self, loss: Loss) -> float | None:
        """The risk of ignoring the features."""
        return None

    def naive_risk(self, loss: Loss) -> float | None:
        """The risk of repeating the last value, where the rows are in time order."""
        return None

    def typical_risk(self, loss: Loss) -> float | None:
        """The size of a risk here, for where the baseline is unknown or zero."""
        y = self.example()[1]
        y = y[:: 1 + len(y) // _TYPICAL_ROWS]
        return loss.typical_risk(loss.task.encode(y), np.full(len(y), 1 / len(y)))

    def findings(self, task: Task) -> Iterator[Finding]:
        """What to distrust about the rows."""
        return iter(())

    def time_of_newest(self, rows: int) -> str | float | None:
        """When the oldest of this many newest rows was made: a date such as "2019-03-01", or the user's number."""
        return None

    def population(self, generator: np.random.Generator) -> Rows:
        """A table's rows, a distribution's points weighted by their probabilities, or a large sample."""
        return Rows.whole(*self.example())

    def rows_to_hold(self, distinct: int, generator: np.random.Generator) -> int:
        """The usual size of a training set with this many distinct rows."""
        return distinct

    def without(self, is_dropped: Callable[[Rows], Array]) -> "Source":
        """The same source, restricted to the other rows."""
        raise ValueError(f"A {type(self).__name__} cannot leave rows out.")

    def with_shuffled_time(self, generator: np.random.Generator) -> "Source":
        """The same rows and design, in no order."""
        return self


class Distribution(Source):
    """A source of endless independent rows, for which the textbook quantities are defined."""

    @abstractmethod
    def stand_in(self, count: int, generator: np.random.Generator) -> Rows:
        """About `count` rows, perhaps with weights, whose fit stands for a fit to the distribution itself."""

    @abstractmethod
    def typical_inputs(self) -> Any:
        """Inputs at which to compare fits."""

    @abstractmethod
    def mean_target(self, X: Any, task: Task) -> Floats | None:
        """E[y | x], or for classes the probability of the last one; None if it is not known."""
