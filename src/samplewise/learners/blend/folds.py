"""Which rows the members learn from, and which they are judged on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Floats, Ints

_FOLDS = 5
_ROWS_FOR_ONE_FOLD = 150_000
"""Fewer folds are fitted as a table grows, so that the cost rises as the root of the rows: 5 to 7,000, 3 at 16,000."""
_MOST_COPIES = 4
"""On average. Rows that recur more often will recur among new rows too, and a member may learn them by heart."""


@dataclass(frozen=True)
class Folds:
    """The rows are dealt into lots, and fold k is judged on lot k and learns from the others. Weights average 1."""

    lots: Ints
    groups: Ints
    weights: Floats
    train: list[Ints]
    held: list[Ints]

    @classmethod
    def of(cls, y: Array, weights: Floats, groups: Array | None) -> "Folds":
        """Whole groups are dealt in the order of their targets, so that the lots are alike."""
        units = np.arange(len(y)) if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
        units = units if units.any() else np.arange(len(y))
        first = np.unique(units, return_index=True)[1]
        fitted = int(np.clip(round((_ROWS_FOR_ONE_FOLD / len(y)) ** 0.5), 1, _FOLDS))
        lots = (np.argsort(np.argsort(y[first], kind="stable")) % (2 * _FOLDS - fitted))[units]
        is_held = [lots == lot for lot in range(min(fitted, len(first)))]
        train, held = [np.flatnonzero(~mask) for mask in is_held], list(map(np.flatnonzero, is_held))
        return cls(lots, units, weights / weights.mean(), train, held)


def shuffled_rows(columns: list[Array], y: Array, generator: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows to keep, in a random order that does not depend on the given one, and each row's place among them.

    Copies become one row, unless equal features come with unequal targets too, which shows that they are chance.
    """
    features = np.zeros(len(y), dtype=np.uint64)
    for column in columns:
        features = features * np.uint64(31) + pd.util.hash_array(column)
    keys = features * np.uint64(31) + pd.util.hash_array(y.astype(float))
    _, kept, places = np.unique(keys, return_index=True, return_inverse=True)
    if len(y) > _MOST_COPIES * len(kept) or len(kept) > len(pd.unique(features)):
        kept = np.argsort(keys, kind="stable")
        places = np.argsort(kept)
    order = generator.permutation(len(kept))
    return kept[order], np.argsort(order)[places]
