"""A source's own columns, and its draws with some of those changed.

Changing the rows instead of the model leaves the model its one-pass path, and any step that picks columns by name.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from samplewise.core.arrays import Array, Floats, Ints, count_features
from samplewise.core.rows import Rows
from samplewise.measure.plans import View
from samplewise.questions.explain.inputs import MOST_COLUMNS
from samplewise.sources.base import Draw, Request, Source

_FEWEST_VALUES = 10  # a column with fewer is a category, whose ranks are no more normal than it is

Changes = Mapping[int, Callable[[Array], Array]]
"""By the position of a column: its new values, given its old ones."""


class Columns:
    """What some rows show of each column. There are none if the features are no table, or too wide a one."""

    def __init__(self, rows: Rows) -> None:
        X, self.y = _in_pandas(rows.features()), rows.y
        is_table = isinstance(X, pd.DataFrame | np.ndarray | list) or sparse.issparse(X)
        if not (is_table and len(rows) and 0 < (count_features(X) or 0) <= MOST_COLUMNS):
            X = np.empty((len(rows), 0))
        self.frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X)
        self.is_named = isinstance(X, pd.DataFrame)
        self._codes = [pd.factorize(values) for _, values in self.frame.items()]

    def __len__(self) -> int:
        return len(self._codes)

    @cached_property
    def quantities(self) -> list[Floats]:
        """The sorted values of each column; none for a category."""
        return [
            np.sort(values.dropna().to_numpy(float))
            if pd.api.types.is_numeric_dtype(values) and values.nunique() >= _FEWEST_VALUES
            else np.empty(0)
            for _, values in self.frame.items()
        ]

    def commonest_share(self, among: Array | slice = slice(None)) -> Floats:
        """For each column, the share of these rows that have its commonest value, or a gap."""
        counts = [np.bincount(codes[among] + 1, minlength=2) for codes, _ in self._codes]
        return np.array([(each[0] + each[1:].max()) / each.sum() for each in counts])

    def rare_share(self) -> Floats:
        """The share of the rows that a rare value has: of numbers any but the commonest, of labels the typical one."""
        shares = 1 - self.commonest_share()
        for j, counts in self._label_counts(slice(None)):
            shares[j] = np.median(np.sort(counts)[:-1]) / len(self.y)
        return shares

    def chance_of_one_value(self, rows: int) -> Floats:
        """That among this many rows some class has one value in a column; 0 for a column that never varies."""
        chances = [np.zeros(len(self))]
        for members in (self.y == label for label in np.unique(self.y)):
            count, shares = members.sum(), self.commonest_share(members)
            for j, counts in self._label_counts(members):  # a model gets a 0/1 column for the rarest label
                shares[j] = 1 - counts.min() / count
            # A row does not repeat itself, or a class of a few rows would make every column a suspect.
            repeated = np.maximum(shares * count - 1, 0) / max(count - 1, 1)
            chances.append(repeated ** max(rows * members.mean(), 2))
        return np.max(chances, axis=0) * (self.commonest_share() < 1)

    def _label_counts(self, among: Array | slice) -> Iterator[tuple[int, Ints]]:
        for j, (codes, values) in enumerate(self._codes):
            if len(values) > 1 and not pd.api.types.is_numeric_dtype(self.frame.iloc[:, j].infer_objects()):
                yield j, np.bincount(codes[among] + 1, minlength=len(values) + 1)[1:]

    def held(self, positions: Ints) -> Changes:
        """The changes that give every row a column's commonest value, so that a model can learn nothing from it."""
        known = {int(j): self._codes[j] for j in positions if len(self._codes[j][1])}
        return {j: filled_with(values[np.bincount(codes[codes >= 0]).argmax()]) for j, (codes, values) in known.items()}

    def made_normal(self, positions: Ints) -> Changes:
        return {int(j): partial(_normal_scores, self.quantities[j]) for j in positions}


def _normal_scores(known: Floats, values: Array) -> Floats:
    """With the column's own mean and spread, so that only its shape changes. Gaps stay."""
    values = pd.Series(values).to_numpy(float, na_value=np.nan)
    ranks = np.searchsorted(known, values) + np.searchsorted(known, values, side="right")
    scores = special.ndtri((ranks + 1) / (2 * len(known) + 2))
    return np.where(np.isnan(values), np.nan, known.mean() + known.std() * scores)


def _in_pandas(X: Any) -> Any:
    return X.to_pandas() if hasattr(X, "to_pandas") else X


def filled_with(value: Any) -> Callable[[Array], Array]:
    return partial(np.full_like, fill_value=value)


def changed(X: Any, changes: Changes) -> Any:
    """A copy of `X` in the same form, but for an Arrow or Polars table, which becomes a DataFrame."""
    X = _in_pandas(X)
    if sparse.issparse(X):
        by_column = X.tocsc()
        columns = [by_column[:, [j]] for j in range(X.shape[1])]
        for j, change in changes.items():
            columns[j] = sparse.csc_matrix(change(columns[j].toarray()[:, 0])[:, None])
        return type(X)(sparse.hstack(columns))
    frame = pd.DataFrame(X, copy=True)
    for j, change in changes.items():
        old = frame.iloc[:, j]
        new = pd.Series(change(old.to_numpy()), frame.index)
        frame.isetitem(j, new if pd.api.types.is_numeric_dtype(old) else new.astype(old.dtype))
    return frame.copy() if isinstance(X, pd.DataFrame) else frame.to_numpy()


class Altered(View):
    """The very draws of a source, with changes to its columns."""

    def __init__(self, source: Source, changes: Changes) -> None:
        super().__init__(source)
        self.units, self.folds, self._changes = source.units, source.folds, changes
        self._before = source.example()[0]
        self._after = changed(self._before, changes)

    def draw(self, request: Request, number: int) -> Draw:
        draw = self._source.draw(request, number)
        trainings = tuple(replace(training, rows=self._changed(training.rows)) for training in draw.trainings)
        return replace(draw, trainings=trainings, test=self._changed(draw.test))

    def _changed(self, rows: Rows) -> Rows:
        """All draws of a table point into the same features, which are changed once."""
        return replace(rows, X=self._after if rows.X is self._before else changed(rows.X, self._changes))
