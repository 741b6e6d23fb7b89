"""A table's rows as the checks see them, whatever form they came in."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import ndtri
from scipy.stats import rankdata

from samplewise.core.arrays import Array, Floats, Ints, count_features, count_rows, numeric_matrix
from samplewise.core.frames import Kind, as_frame, kind_of, numbers_of
from samplewise.core.rows import Rows
from samplewise.core.task import holds_classes

FEWEST_ROWS = 20
CLEAR_Z = 4  # chance passes this in 1 of 30,000 tries, and a table gets a few dozen
STRAY = 0.01  # fewer copies than this share of the rows move no risk by much
_SCREENED_ROWS, _SAMPLED_ROWS = 300, 20_000  # every column is screened on a few rows, and suspects are checked on more
_SUSPECTS = 8
_DIMENSIONS = 16  # a random projection to this many keeps a distance to about a fifth
_UNIX_YEARS = (6e8, 2.2e9)  # 1989 to 2039, in seconds
_DENSE_CELLS = 5_000_000
_Found = TypeVar("_Found")


class Cells:
    """The first `trained` rows are the table's, and the rest the user's test rows. `matrix` has them as numbers."""

    def __init__(self, X: Any, y: Array, trained: int) -> None:
        self.has_columns = not issparse(X) and count_features(X) is not None
        if issparse(X):
            X = X.toarray() if np.prod(X.shape) <= _DENSE_CELLS else X @ _directions(X.shape[1])
        self.frame, self.y, self.trained = as_frame(X), y, trained
        self.names = list(self.frame.columns)
        self.has_columns &= self.frame.columns.is_unique
        self.kinds: list[Kind] = ["number"] * len(self.names)
        if (matrix := numeric_matrix(self.frame)) is None:
            columns, self.kinds = map(list, zip(*(_read(column) for _, column in self.frame.items()), strict=True))
            matrix = np.stack(columns).T
        self.matrix: Array = matrix
        self.levels, self.targets = pd.factorize(y, sort=True)
        self.classify = holds_classes(y[:_SAMPLED_ROWS]) and holds_classes(self.targets.repeat(2))
        self.sample = np.random.default_rng(0).choice(trained, min(trained, _SAMPLED_ROWS), replace=False)
        by_target = self.sample[np.argsort(self.levels[self.sample], kind="stable")]
        self.screened = matrix[by_target[:: -(-len(by_target) // _SCREENED_ROWS)]].astype(float)
        self.distinct = 1 + (np.diff(np.sort(self.screened, axis=0), axis=0) > 0).sum(axis=0)
        self.whole = ~(np.abs(self.screened - self.screened.round()) > 0).any(axis=0)
        self._found: dict[Any, Any] = {}

    @classmethod
    def of(cls, rows: Rows, test: Rows | None, y: Array) -> "Cells | None":
        """None for features that make no table, such as graphs or series of several lengths."""
        try:
            X = rows.features_with(test) if test else rows.X if len(rows) == count_rows(rows.X) else rows.features()
            return cls(X, y, len(rows))
        except (TypeError, ValueError):
            return None

    def once(self, find: "Callable[[Cells, Any], _Found]", design: Any) -> _Found:
        """For a search that several checks need."""
        return self._found[find] if find in self._found else self._found.setdefault(find, find(self, design))

    def is_text(self, j: int) -> bool:
        return self.kinds[j] in ("category", "identifier", "prose")

    def is_unique(self, j: int) -> bool:
        """Whether nearly every row of the table has its own value. A slip or a gap changes nothing."""
        known = np.isfinite(self.screened[:, j]).sum()
        return (
            self.distinct[j] >= 0.9 * known
            and pd.Series(self.matrix[: self.trained, j]).nunique() >= 0.97 * self.trained
        )

    @cached_property
    def scores(self) -> Floats:
        """The normal score of each row's target: free of outliers, but a linear relation stays about linear."""
        counts = np.bincount(self.levels)
        return standardised(ndtri((counts.cumsum() - counts / 2) / len(self.y))[self.levels])

    def unlike(self, first: Ints, second: Ints) -> Floats:
        """How much the targets of these pairs of rows differ. Unrelated rows average 1."""
        if not self.classify:
            return (self.scores[first] - self.scores[second]) ** 2 / 2
        by_chance = 1 - np.sum((np.bincount(self.levels) / len(self.y)) ** 2)
        return (self.levels[first] != self.levels[second]) / (by_chance or 1)

    @cached_property
    def dates(self) -> list[int]:
        """The columns of dates, of Unix times in any unit, and of numbers such as 20240131."""
        low, high = np.fmin.reduce(self.screened), np.fmax.reduce(self.screened)
        unix = np.any(
            [(low > _UNIX_YEARS[0] * unit) & (high < _UNIX_YEARS[1] * unit) for unit in (1, 1e3, 1e6, 1e9)], 0
        )
        digits = (low > 19e6) & (high < 21e6) & ~((self.screened % 100 > 31) | (self.screened % 1e4 > 1231)).any(axis=0)
        return [j for j, kind in enumerate(self.kinds) if kind == "date" or (kind == "number" and (unix | digits)[j])]

    @cached_property
    def suspects(self) -> list[int]:
        """The columns whose values, or gaps, differ most between stretches of the sorted target."""
        gaps = np.isnan(self.screened)
        ranks = rankdata(np.where(gaps, np.inf, self.screened), axis=0)
        middle = (len(gaps) - gaps.sum(axis=0) + 1) / 2
        between = [
            sum(part.sum(axis=0) ** 2 / len(part) for part in np.array_split(standardised(each), FEWEST_ROWS))
            for each in (np.where(gaps, middle, ranks), gaps)
        ]
        return sorted(np.argsort(-np.max(between, axis=0), kind="stable")[:_SUSPECTS].tolist())

    def points(self, rows: Ints, columns: list[int]) -> Floats:
        """These cells in a few dimensions, with every column on one scale and labels in no order."""
        text = np.array([self.is_text(j) for j in columns])

        def numbers(part: Ints) -> Floats:
            values = self.matrix[part][:, columns].astype(float, copy=False)
            values[:, text] = np.sin(values[:, text] ** 2 + 1)
            return values

        typical = np.ma.masked_invalid(numbers(self.sample[: 10 * _SCREENED_ROWS]))
        mean, spread = typical.mean(axis=0).filled(0), typical.std(axis=0).filled(0)
        onto = _directions(len(columns)) / np.where(spread > 0, spread, np.inf)[:, None]
        parts = (numbers(part) - mean for part in np.array_split(rows, 1 + len(rows) * len(columns) // 250_000))
        return np.vstack([np.where(np.isfinite(part), part, 0) @ onto for part in parts])


def standardised(columns: Array) -> Floats:
    centred = columns - columns.mean(axis=0)
    return np.nan_to_num(centred / centred.std(axis=0), posinf=0, neginf=0)


def neighbouring(labels: Array) -> tuple[Ints, Ints]:
    """Pairs of rows with one label: each row, and the next with its label."""
    order = np.argsort(labels, kind="stable")
    same = labels[order[1:]] == labels[order[:-1]]
    return order[:-1][same], order[1:][same]


def _directions(columns: int) -> Floats:
    return np.eye(columns) if columns <= _DIMENSIONS else np.random.default_rng(0).normal(size=(columns, _DIMENSIONS))


def _read(column: pd.Series) -> tuple[Floats, Kind]:
    """Labels are numbered as they come."""
    codes = pd.factorize(column)[0] if column.dtype.kind in "OSU" else None
    if (kind := kind_of(column)) in ("number", "date", "duration") or codes is None:
        return numbers_of(column, kind), kind
    return np.where(codes < 0, np.nan, codes), kind
