"""Pairs of repeats: shuffle, set test rows aside, and read the pool from both ends."""

from dataclasses import dataclass

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.core.rows import Rows
from samplewise.sources.base import Draw, Request
from samplewise.sources.nesting import encoded, nest

FEWEST_GROUPS = 5
_MOST_SHUFFLES = 100


@dataclass(frozen=True, eq=False)
class ShuffledPairs:
    rows: Rows
    own_test: Rows | None
    test_rows: int
    groups: Ints | None
    stratify: bool

    def __post_init__(self) -> None:
        if self.groups is not None and (count := self.groups.max() + 1) < FEWEST_GROUPS:
            raise ValueError(f"Too few groups: there are {count}, and at least {FEWEST_GROUPS} are needed.")

    @property
    def pool(self) -> int:
        """With groups, the pool of one draw differs from this by up to a group."""
        if self.groups is None or self.own_test is not None:
            return len(self.rows) - self.test_rows
        return round(len(self.rows) * (1 - self._test_groups / self.units))

    @property
    def units(self) -> int:
        if self.own_test is not None:
            return len(self.own_test)
        return len(self.rows) if self.groups is None else int(self.groups.max()) + 1

    @property
    def _test_groups(self) -> int:
        # A fixed count gives every group the same chance of being tested, whatever its size.
        return int(np.clip(round(self.units * self.test_rows / len(self.rows)), 2, self.units - 2))

    def draw(self, request: Request, number: int) -> Draw:
        if self.stratify and request.task.classes is None:
            raise ValueError("stratify needs classes, but this is a regression. Leave it out.")
        rows = encoded(self.rows, request.task)
        generator = request.generator(number, 0)
        for _ in range(_MOST_SHUFFLES):
            tested, pool = self._split(generator, rows.y)
            if not request.task.classifier or np.ptp(rows.y[pool]) > 0:
                break
        orders = [pool, pool[::-1]][: request.repeats_in_pair(number)]
        trainings = tuple(
            nest(rows.select(order), request, None if self.groups is None else self.groups[order]) for order in orders
        )
        ranks = request.generator().permutation(self.units)
        if self.own_test is not None:
            test = encoded(self.own_test, request.task)
        else:
            test, ranks = rows.select(tested), ranks[tested if self.groups is None else self.groups[tested]]
        by_rank = np.argsort(ranks, kind="stable")
        return Draw(trainings, test.select(by_rank), ranks[by_rank])

    def _split(self, generator: np.random.Generator, y: Array) -> tuple[Ints, Ints]:
        if self.groups is None:
            order = _stratified(generator, y) if self.stratify else generator.permutation(len(y))
            return order[: self.test_rows], order[self.test_rows :]
        places = generator.permutation(self.groups.max() + 1)[self.groups]
        order = np.argsort(places, kind="stable")
        cut = 0 if self.own_test is not None else np.count_nonzero(places < self._test_groups)
        return order[:cut], order[cut:]


def _stratified(generator: np.random.Generator, y: Array) -> Ints:
    """A random order in which each class is spread evenly, so that every stretch has the table's shares."""
    places = np.empty(len(y))
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        places[members] = (generator.permutation(len(members)) + generator.random()) / len(members)
    return np.argsort(places)
