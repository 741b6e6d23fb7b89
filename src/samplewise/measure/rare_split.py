"""Averages each repeat over whether it draws a rare row, instead of waiting for one to come.

A repeat is fitted twice: on a training set with no rare row, and on one with at least one. Their exact chances
weigh the two. The expected curve is that of plain draws, but it takes tens of repeats, not thousands.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.rows import Rows
from samplewise.sources.base import Draw, Request, Source, Strata, Training
from samplewise.sources.nesting import nest

_RARE_ROWS_IN_REACH = 30  # enough that their share in reach is close to that in the source
_LONGEST_REACH = 200_000  # bounds the memory of one draw from a distribution
_COUNT_STREAM = 8  # keeps the count of rare rows apart from a draw's other random numbers


@dataclass(frozen=True, eq=False)
class RareSplit:
    """Only the first `reach` rows of a repeat are rearranged. In a table those of a pair do not overlap."""

    is_rare: Callable[[Rows], Array]
    reach: int

    @classmethod
    def of(cls, source: Source, is_rare: Callable[[Rows], Array], share: float) -> "RareSplit | None":
        """None unless every order of the rows is equally likely."""
        if not source.exchangeable:
            return None
        most = _LONGEST_REACH if source.pool is None else source.pool // 2
        return cls(is_rare, int(min(most, np.ceil(_RARE_ROWS_IN_REACH / share))))

    def apply(self, draw: Draw, request: Request, number: int, *, is_table: bool) -> Draw:
        """`draw` holds at least `reach` rows per repeat, in the order in which they came."""
        sizes, generator = request.sizes, request.generator(number, _COUNT_STREAM)
        within = np.minimum(sizes, self.reach)
        trainings, probabilities, counts = [], [], []
        for training in draw.trainings:
            rare = self.is_rare(training.rows.select(slice(self.reach)))
            none, some = _counts(self.reach, int(rare.sum()), within, generator.random())
            later = np.arange(self.reach, max(self.reach, sizes[-1]))
            for order in (np.argsort(rare, kind="stable"), _order_with(rare, some, within)):
                rows = training.rows.select(np.concatenate([order, later]))
                trainings.append(nest(rows, request) if is_table else Training(rows.select(slice(sizes[-1])), sizes))
            probabilities += [none, 1 - none]
            counts += [np.zeros_like(some), some]
        return replace(draw, trainings=tuple(trainings), strata=Strata(np.array(probabilities), np.array(counts)))


def _counts(rows: int, rare: int, sizes: Ints, luck: float) -> tuple[Floats, Ints]:
    """For a random subset of each size: the chance of no rare row, and their number given that there is one.

    One uniform `luck` picks that number at every size, so the subsets can be nested.
    """
    count = np.arange(rare + 1)
    ways = _log_choose(rare, count) + _log_choose(rows - rare, sizes[:, None] - count)
    probabilities = special.softmax(ways, axis=1)
    some = np.cumsum(probabilities[:, 1:], axis=1)
    return probabilities[:, 0], (some <= luck * some[:, -1:]).sum(axis=1) + (rare > 0)


def _log_choose(n: int, k: Ints) -> Floats:
    """Minus infinity where k is out of range."""
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def _order_with(rare: Array, counts: Ints, sizes: Ints) -> Ints:
    """An order whose prefix of each size holds that count of rare rows."""
    ranks = np.where(rare, np.cumsum(rare), np.cumsum(~rare))
    joins_at = np.where(rare, np.searchsorted(counts, ranks), np.searchsorted(sizes - counts, ranks))
    return np.lexsort((~rare, joins_at))
