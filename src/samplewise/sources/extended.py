"""A table with further rows behind its own. They are encoded with it, and never drawn."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.frames import as_frame
from samplewise.core.rows import Rows
from samplewise.sources.columns import blanked
from samplewise.sources.table import Table


class Extended(Table):
    further: Rows

    @classmethod
    def of(cls, table: Table, further: Rows, left_out: tuple[Any, ...] = ()) -> Self:
        """`further` has the table's columns. Any that were `left_out` of it are left out of all."""
        self, own = cls.__new__(cls), len(table.rows)
        vars(self).update(table.__getstate__(), segments=None, left_out=(*table.left_out, *left_out))
        X = table.rows.features_with(further)
        if hasattr(table.rows.X, "select_dtypes"):  # two sets of categories join as plain objects
            X = X.astype(dict.fromkeys(table.rows.X.select_dtypes("category"), "category"))
        if self.left_out:
            X = blanked(X, as_frame(X[:1]).columns.isin(self.left_out).nonzero()[0].tolist())
        self.rows = replace(table.rows, X=X, index=np.arange(own))
        further = replace(further, X=None, index=own + np.arange(len(further)))
        if self.rows.weights is not None and further.weights is None:
            further = replace(further, weights=np.full(len(further), self.rows.weights.mean()))
        if self.rows.groups is not None and further.groups is None:
            further = replace(further, groups=further.index)
        self.further = further
        self.picked = None if table.picked is None else table.picked[table.rows.index]
        self._split()
        return self

    def example(self) -> tuple[Any, Array]:
        """A class that only the further rows have is one of the task's."""
        X, y = super().example()
        return X, np.concatenate([y, np.setdiff1d(self.further.y, y)])

    def after(self, own: Rows) -> Rows:
        """These rows of the table, and then the further ones."""
        if own.groups is None and self.further.groups is not None:
            own = replace(own, groups=own.index)
        return own.followed_by(self.further)
