"""How the columns of a frame become numbers. The target plays no part, so one schema can serve every subset."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Floats, Ints
from samplewise.core.findings import Finding
from samplewise.core.frames import MANY_CATEGORIES, Kind, kind_of, labels_of, numbers_of
from samplewise.core.words import counted, listed, unique_names

_MISSING, _OTHER = "(missing)", "(other)"
_MOST_COLUMNS, _MOST_CELLS = 50_000, 250_000_000
"""Of the expanded table. Past them, columns keep fewer categories."""
# A matrix is made sparse if it is this wide, this large (40 MB) and no fuller than this. Else it gains little.
_SPARSE_COLUMNS, _SPARSE_CELLS, _SPARSE_SHARE = 500, 5_000_000, 0.1


@dataclass(frozen=True)
class Feature:
    """One column that is used. `levels` are the categories that get a 0/1 column each."""

    position: int
    name: Any
    kind: Kind
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schema:
    """The columns that are used, in their order. `is_lossy` says that what is left of a row tells less than the row."""

    names: tuple[Any, ...]
    features: tuple[Feature, ...]
    findings: tuple[Finding, ...]
    is_lossy: bool
    mostly_zeros: bool

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        *,
        drop: Collection[Any] = (),
        free_text: Collection[Any] = (),
        prose: bool = True,
        pool: bool = True,
    ) -> "Schema":
        """Without `prose`, such columns are left out. Without `pool`, every category stays apart."""
        used, findings, counts, lossy = [], [], {}, False
        for position, (name, column) in enumerate(frame.items()):
            kind = "prose" if name in free_text else kind_of(column)
            if kind == "category":
                counts[position] = _counts(labels_of(column))
            if name in drop:
                continue
            if reason := _why_unused(column, kind, counts.get(position), prose=prose):
                findings.append(Finding("left-out", f"Column {name!r} was left out: {reason}.", "info", (name,)))
                lossy |= kind == "prose"
            else:
                used.append((position, name, kind))
        if not used:
            raise ValueError(f"No column is left to predict from. {' '.join(map(str, findings[:3]))}".strip())
        needs = np.array([len(counts.get(position, "1")) for position, _, _ in used])
        room = min(_MOST_CELLS // max(len(frame), 1), _MOST_COLUMNS)
        most = next((most for most in range(MANY_CATEGORIES, 2, -1) if np.minimum(needs, most).sum() <= room), 2)
        features = []
        for position, name, kind in used:
            levels, pooled = (
                _levels(name, counts[position], most if pool else needs.max()) if kind == "category" else ((), [])
            )
            features.append(Feature(position, name, kind, levels))
            findings += pooled
            lossy |= bool(pooled) or kind == "prose"
        return cls(tuple(frame.columns), tuple(features), tuple(findings), lossy, _mostly_zeros(frame, features))

    @property
    def prose(self) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == "prose"]

    @property
    def coded_categories(self) -> list[int]:
        """Their columns in what `coded` gives."""
        return [i for i, each in enumerate(each for each in self.features if each.kind != "prose") if each.levels]

    def expand(self, frame: pd.DataFrame, *, as_sparse: bool = False) -> Any:
        """Floats, with a 0/1 column named `column=value` for each category. Prose follows, as it is."""
        if self.prose or not as_sparse:
            return self._expanded_frame(frame)
        blocks = (sparse.csc_matrix(self._block(feature, column)) for feature, column in self._columns(frame))
        return sparse.hstack(list(blocks), "csc").tocsr()

    def typed(self, frame: pd.DataFrame, kept: Collection[str] = ("prose",)) -> pd.DataFrame:
        """The same, but each column of categories stays one, of pandas' type for them. An unknown one is a gap."""

        def values(feature: Feature, column: pd.Series) -> Any:
            if feature.kind == "category":
                return labels_of(column).set_categories([level for level in feature.levels if level != _MISSING])
            return column.array if feature.kind in kept else numbers_of(column, feature.kind)

        columns = {i: values(feature, column) for i, (feature, column) in enumerate(self._columns(frame))}
        return pd.DataFrame(columns, frame.index).set_axis([feature.name for feature in self.features], axis=1)

    def coded(self, frame: pd.DataFrame) -> tuple[Floats, list[pd.Series]]:
        """Floats, in which a category is its place among the levels, or -1; and apart from those, the prose.

        The last floats say where each date lies in its day, week and year.
        """
        columns = list(self._columns(frame))
        used = [(each, column) for each, column in columns if each.kind != "prose"]
        lines: Any = [_places(each, column) if each.levels else numbers_of(column, each.kind) for each, column in used]
        dates = [line for line, (each, _) in zip(lines, used, strict=True) if each.kind == "date"]
        lines += [part for days in dates for part in ((days % 1).round(8), np.floor(days) % 7, days % 365.2425)]
        return np.reshape(lines, (-1, len(frame))).T, [column for each, column in columns if each.kind == "prose"]

    def _expanded_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        only_floats = all(isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in frame.dtypes)
        if only_floats and tuple(frame.columns) == self.names and len(self.features) == len(self.names):
            return frame
        columns = list(self._columns(frame))
        lines = [self._block(feature, column) for feature, column in columns if feature.kind != "prose"]
        lines = [(line.astype(bool).toarray() if sparse.issparse(line) else line).T for line in lines]
        names = [name for feature in self.features if feature.kind != "prose" for name in _names(feature)]
        names = unique_names([*names, *(str(feature.name) for feature in self.prose)])
        matrix = np.concatenate([np.empty((0, len(frame))), *lines], dtype=float).T
        texts = (column.array for feature, column in columns if feature.kind == "prose")
        numbers = pd.DataFrame(matrix, frame.index, names[: matrix.shape[1]], copy=False)
        return numbers.assign(**dict(zip(names[matrix.shape[1] :], texts, strict=True)))

    def _columns(self, frame: pd.DataFrame) -> Iterator[tuple[Feature, pd.Series]]:
        """By name, in any order and among any others. Where either table has no names, by position."""
        numbered = tuple(range(len(self.names)))
        by_position = tuple(frame.columns) in (self.names, numbered) or self.names == numbered
        if by_position and frame.shape[1] != len(self.names):
            raise ValueError(f"X has {frame.shape[1]} features, but the model was fitted on {len(self.names)}.")
        if not by_position and (absent := [each.name for each in self.features if each.name not in frame]):
            raise ValueError(f"The new rows lack {listed(map(repr, absent))}, which the model was fitted on.")
        return ((each, frame.iloc[:, each.position] if by_position else frame[each.name]) for each in self.features)

    def _block(self, feature: Feature, column: pd.Series) -> Any:
        if feature.kind != "category":
            return numbers_of(column, feature.kind)[:, None]
        return sparse.eye(len(feature.levels) + 1, len(feature.levels), format="csr")[_places(feature, column)]


def _places(feature: Feature, column: pd.Series) -> Ints:
    """A category that the schema does not know counts as one of the pooled, or else as none."""
    labels, levels = labels_of(column), pd.Index(feature.levels)
    places = levels.get_indexer([*labels.categories, _MISSING])
    places[places < 0] = levels.get_indexer([_OTHER])[0]
    return places[labels.codes]


def _counts(labels: pd.Categorical) -> pd.Series:
    """Of each category, and last of the gaps, which are a category too."""
    counts = pd.Series(np.roll(np.bincount(labels.codes + 1, minlength=len(labels.categories) + 1), -1))
    counts.index = [*labels.categories, _MISSING]
    return counts.iloc[: None if counts.iloc[-1] else -1].groupby(level=0, sort=False).sum()


def _why_unused(column: pd.Series, kind: Kind, counts: pd.Series | None, *, prose: bool) -> str:
    if not column.count():
        return "it is empty"
    if counts is not None and len(counts) == 1:
        return "it has the same text in every row"
    if kind == "identifier":
        distinct = f"{counted(column.astype(str).nunique(), 'distinct value')} in {counted(column.count(), 'row')}"
        return f"with {distinct}, it looks like an identifier (--text, or pandas' type for categories, keeps it)"
    return "it is prose, which your own model sees only with --raw" if kind == "prose" and not prose else ""


def _levels(name: Any, counts: pd.Series, most: int) -> tuple[tuple[str, ...], list[Finding]]:
    if len(counts) <= most:
        return tuple(counts.index), []
    rare = counts.sort_values(ascending=False, kind="stable").iloc[most - 1 :]
    text = (
        f"Column {name!r} has {len(counts):,} categories. The {len(rare):,} rarest, in "
        f"{counted(rare.sum(), 'row')}, were pooled into one."
    )
    return tuple(counts.index.drop(rare.index).union([_OTHER], sort=False)), [Finding("pooled", text, "info", (name,))]


def _names(feature: Feature) -> list[str]:
    return [f"{feature.name}={level}" for level in feature.levels] or [str(feature.name)]


def _mostly_zeros(frame: pd.DataFrame, features: list[Feature]) -> bool:
    width = sum(len(feature.levels) or 1 for feature in features)
    if width < _SPARSE_COLUMNS or len(frame) * width < _SPARSE_CELLS:
        return False

    def filled(feature: Feature) -> int:
        column = frame.iloc[:, feature.position]
        return int(np.count_nonzero(numbers_of(column, "number"))) if feature.kind == "number" else len(frame)

    return bool(sum(map(filled, features)) <= _SPARSE_SHARE * len(frame) * width)
