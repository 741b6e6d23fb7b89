"""What a source hands to a path: rows in order, not yet copied."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse, vstack

from samplewise.core.arrays import Array, Floats, Ints, take


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows `index` of `X`, in that order. `y`, `weights` and `groups` are already in that order.

    For a classifier `y` holds positions in the sorted classes; for a regressor, floats.
    """

    X: Any
    index: Ints
    y: Array
    weights: Floats | None = None
    groups: Ints | None = None
    unlabelled: Ints | None = None
    """Other rows of `X`, for a semi-supervised model. The labelled ones are `labelled_share` of them all."""
    labelled_share: float = 1.0

    @classmethod
    def whole(cls, X: Any, y: Array, weights: Floats | None = None) -> "Rows":
        return cls(X, np.arange(len(y)), y, weights)

    def __len__(self) -> int:
        return len(self.index)

    def features(self, start: int = 0, stop: int | None = None) -> Any:
        """A copy of the features of rows `start` to `stop`, in the form that the user gave."""
        return take(self.X, self.index[start:stop])

    def features_with(self, others: "Rows") -> Any:
        """The features of these rows and then of `others`, which may be from another table of the same form."""
        if self.X is others.X:
            return take(self.X, np.concatenate([self.index, others.index]))
        first, second = self.features(), others.features()
        if isinstance(first, list):
            return [*first, *second]
        if issparse(first):
            return vstack([first, second], format="csr")
        if isinstance(first, np.ndarray):
            return np.concatenate([first, second])
        parts = [part.to_pandas() if hasattr(part, "to_pandas") else part for part in (first, second)]
        return pd.concat(parts, ignore_index=True)

    def followed_by(self, others: "Rows") -> "Rows":
        """Of the same X. Weights and groups are kept where both have them."""
        pairs: Any = (self.weights, others.weights), (self.groups, others.groups)
        weights, groups = (None if own is None or more is None else np.append(own, more) for own, more in pairs)
        index, y = np.append(self.index, others.index), np.append(self.y, others.y)
        return replace(self, index=index, y=y, weights=weights, groups=groups)

    def select(self, positions: Ints | slice) -> "Rows":
        weights = None if self.weights is None else self.weights[positions]
        groups = None if self.groups is None else self.groups[positions]
        return replace(self, index=self.index[positions], y=self.y[positions], weights=weights, groups=groups)
