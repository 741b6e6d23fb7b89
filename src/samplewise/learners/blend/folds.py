"""Which rows the members learn from, and which they are judged on."""

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints, deviation

_FOLDS = 5
_FITTED = {4_500: 5, 12_000: 3, 66_000: 2}
"""How many folds are fitted on up to so many rows, and one above. That sets the cost, and long tables need few."""
_MOST_COPIES = 4
"""On average. Rows that recur more often will recur among new rows too, and a member may learn them by heart."""


class Folds:
    """Deals whole groups into lots, in the order of their targets. Fold k is judged on lot k and learns from the rest.

    Attributes:
        Y: A standardised quantity, or a 0/1 column for each class. Two classes have only the second's.
        constant: The mean of Y. `mean` and `unit` are those of the target as given.
    """

    def __init__(self, y: Array, classes: int, weights: Array, groups: Array | None) -> None:
        self.weights, self.classify = weights / weights.mean(), classes > 0
        Y, first = np.equal.outer(y, np.arange(classes)) if classes else y[:, None], int(classes == 2)
        self.mean, self.unit = np.average(Y, axis=0, weights=weights), 1 if classes else deviation(Y)[0] or 1
        self.Y = (Y[:, first:] if classes else (Y - self.mean) / self.unit).astype(np.float32)
        self.constant = self.mean[first:].clip(1e-9, 1 - 1e-9) if classes else np.zeros(1)
        codes = np.zeros(len(y), int) if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
        self.groups = codes if codes.any() else np.arange(len(y))
        targets = y[np.unique(self.groups, return_index=True)[1]]
        fitted = next((count for rows, count in _FITTED.items() if len(y) <= rows), 1)
        self.lots = (np.argsort(np.argsort(targets, kind="stable")) % (2 * _FOLDS - fitted))[self.groups]
        self.held = [np.flatnonzero(self.lots == lot) for lot in range(min(fitted, len(targets)))]
        self.train = [np.flatnonzero(self.lots != lot).astype(np.uint32) for lot in range(len(self.held))]
        self.judged = np.concatenate(self.held)


def shuffled_rows(columns: list[Array], y: Array, generator: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows to keep, in a random order that does not depend on the given one, and each row's place among them.

    Copies become one row, unless equal features come with unequal targets too, which shows that they are chance.
    """
    keys = np.zeros(len(y), dtype=np.uint64)
    for column in (*columns, y.astype(float)):
        features, keys = keys, keys * np.uint64(31) + pd.util.hash_array(column)
    _, kept, places = np.unique(keys, return_index=True, return_inverse=True)
    if len(y) > _MOST_COPIES * len(kept) or len(kept) > len(pd.unique(features)):
        kept = np.argsort(keys, kind="stable")
        places = np.argsort(kept)
    order = generator.permutation(len(kept))
    return kept[order], np.argsort(order)[places]
