"""Pairs of repeats: set test rows aside in turn, shuffle the rest, and read the pool from both ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplewise.core.arrays import Array, Ints
from samplewise.core.rows import Rows
from samplewise.core.setup import ENOUGH_GROUPS
from samplewise.sources.base import Draw, Request
from samplewise.sources.nesting import encoded, nest

_MOST_SHUFFLES = 100


@dataclass(frozen=True, eq=False)
class ShuffledPairs:
    rows: Rows
    own_test: Rows | None
    test_rows: int
    groups: Ints | None
    stratify: bool

    def __post_init__(self) -> None:
        if self._few_groups and self.pool < 2:
            raise ValueError(
                "Too few groups: without the largest, no two rows are left to train on. Check the column of groups."
            )

    @property
    def _few_groups(self) -> bool:
        return self.groups is not None and self.groups.max() + 1 < ENOUGH_GROUPS

    @property
    def pool(self) -> int:
        """With groups, the pool of one draw differs from this by up to a group. With few, it is never smaller."""
        if self.groups is None or self.own_test is not None:
            return len(self.rows) - self.test_rows
        if self._few_groups:
            return len(self.rows) - int(np.bincount(self.groups).max())
        return round(len(self.rows) * (1 - self._test_groups / self.units))

    @property
    def units(self) -> int:
        if self.own_test is not None:
            return len(self.own_test)
        return len(self.rows) if self.groups is None else int(self.groups.max()) + 1

    @property
    def _test_groups(self) -> int:
        if self._few_groups:
            return 1
        # A fixed count gives every group the same chance of being tested, whatever its size.
        return int(np.clip(round(self.units * self.test_rows / len(self.rows)), 2, self.units - 2))

    @property
    def folds(self) -> int:
        return 1 if self.own_test is not None else round(self.units / self._tested)

    @property
    def _tested(self) -> int:
        """The rows, or groups, that one draw sets aside."""
        return self.test_rows if self.groups is None or self.own_test is not None else self._test_groups

    def draw(self, request: Request, number: int) -> Draw:
        if self.stratify and request.task.classes is None:
            raise ValueError("stratify needs classes, but this is a regression. Leave it out.")
        rows = encoded(self.rows, request.task)
        generator, turn = request.generator(number, 0), number % self.folds if request.rotate else 0
        for attempt in range(_MOST_SHUFFLES):
            if turn and not attempt:
                # The cycle's first draw set the order in which the units take their turns.
                order = np.roll(self._shuffle(request.generator(number - turn, 0), rows.y), -turn * self._tested)
                pooled = order[self._tested :]
                pooled[:] = pooled[self._shuffle(generator, rows.y, pooled)]
            else:
                order = self._shuffle(generator, rows.y)
            tested, pool = self._split(order)
            if not request.task.classifier or np.ptp(rows.y[pool]) > 0:
                break
        pool, whole = (generator.permutation(pool), None) if self._few_groups else (pool, self.groups)
        orders = [pool, pool[::-1]][: request.repeats_in_pair(number)]
        trainings = tuple(nest(rows.select(each), request, None if whole is None else whole[each]) for each in orders)
        ranks = request.generator().permutation(self.units)
        if self.own_test is not None:
            test = encoded(self.own_test, request.task)
        else:
            test, ranks = rows.select(tested), ranks[tested if self.groups is None else self.groups[tested]]
        by_rank = np.argsort(ranks, kind="stable")
        return Draw(trainings, test.select(by_rank), ranks[by_rank])

    def _shuffle(self, generator: np.random.Generator, y: Array, among: Ints | slice = slice(None)) -> Ints:
        """A random order of the rows or groups, or of the positions `among` them."""
        y = (y if self.groups is None else y[self._first_rows])[among]
        if self.stratify:
            return _stratified(generator, y)
        return generator.permutation(len(y)) if self.groups is None else np.argsort(generator.permutation(len(y)))

    @cached_property
    def _first_rows(self) -> Ints:
        return np.unique(np.asarray(self.groups), return_index=True)[1]

    def _split(self, order: Ints) -> tuple[Ints, Ints]:
        """The test rows and the pool, from an order of the rows or groups."""
        if self.groups is None:
            return order[: self._tested], order[self._tested :]
        places = np.argsort(order)[self.groups]
        rows, cut = np.argsort(places, kind="stable"), np.count_nonzero(places < self._tested)
        return rows[:cut], rows[cut:]


def _stratified(generator: np.random.Generator, y: Array) -> Ints:
    """A random order in which each class is spread evenly, so that every stretch has the table's shares."""
    places = np.empty(len(y))
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        places[members] = (generator.permutation(len(members)) + generator.random()) / len(members)
    return np.argsort(places)
