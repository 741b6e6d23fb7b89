"""Looks for columns that make a table's curve misleading: copies of the target, ids, and unnamed times or groups."""

import re
import shlex
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import ndtri
from scipy.stats import rankdata

from samplewise.core.arrays import Array, Floats, Ints, numeric_matrix, take
from samplewise.core.findings import Finding

_FEWEST_ROWS = 20
# Every column is screened on a few rows, and only suspects are checked on more. Repeated values take the most.
_SCREENED_ROWS, _COMPARED_ROWS, _CHECKED_ROWS = 300, 2_000, 20_000
_SUSPECTS = 8
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|key|index|rownames)$|[a-z]I[Dd]$|^Unnamed")
_UNIT_NAME = re.compile(r"(?i)(^|[\W_])(patient|subject|participant|person|customer|user|household|device)$")
_BIRTH_NAME = re.compile(r"(?i)birth|born|(^|[\W_])dob$")  # such a date is an age, not when the row was made

# Correlations. A flight's distance has 0.99 with its time, and a diamond's weight 0.96 with its price.
_RELATED, _COPY = 0.7, 0.994
_SLIPS, _COPY_BUT_FOR_SLIPS = 0.05, 0.999  # the same, without this share of the rows
# Errors as a share of those of guessing the commonest class. Petal width makes 0.06 on iris, but has many values.
_RELABELLING, _GIVEAWAY = 0.2, 0.02
_CLEAR_Z = 4  # chance passes this in 1 of 30,000 tries, and a table gets a few dozen
_TREND = 0.15  # a weaker correlation with time explains under 2% of the target
_ALIKE, _VERY_ALIKE = 0.3, 0.5  # the correlation of two rows of one unit; a doubtful identifier needs more
_FEWEST_UNITS, _MOST_ROWS_PER_UNIT = 25, 30  # short of these, a column is an ordinary category
_FEWEST_COMPANIONS = 0.8  # other rows with a row's value; fewer are coincidences


def column_notes(X: Any, y: Any, *, classify: bool, dates: Collection[str] = ()) -> list[Finding]:
    """A note for each column that nearly copies the target or looks like an id. `dates` hold dates as numbers."""
    if (rows := _Sample.of(X, y, classify)) is None:
        return []
    leaks = [j for j in rows.suspects if _copies(rows, j)]
    distinct = [j for j in rows.codes_with(len(rows.screened)) if not rows.is_date(j, dates)]
    ids = [j for j in distinct if _is_id(rows.column(j), len(rows.X))]
    leak = "copies the target, or nearly. Unless it is known before the target is, drop it."
    unique = "looks like an id: each row has its own value. It can leak the rows' order; drop it."
    return [
        *(Finding("leak", f"Column {rows.name(j)!r} {leak}", "critical", (rows.name(j),)) for j in leaks),
        *(Finding("id", f"Column {rows.name(j)!r} {unique}") for j in ids),
    ]


def design_notes(X: Any, y: Any, *, classify: bool, grouped: bool, dates: Collection[str] = ()) -> Iterator[Finding]:
    """For a table that is split at random: the column, if any, that should be its time, and its groups."""
    if (rows := _Sample.of(X, y, classify)) is None:
        return
    dated = [j for j in range(rows.X.shape[1]) if rows.is_date(j, dates)]
    moments = [j for j in dated if not _BIRTH_NAME.search(str(rows.name(j)))]
    if (j := _strongest(moments, lambda j: _drift(rows, j, dated))) is not None:
        yield Finding(
            "needs-time",
            f"The target changes with the dates in column {rows.name(j)!r}, so a random split lets the model see the "
            f"future. To predict later rows, give --time {shlex.quote(str(rows.name(j)))} (in Python, Table's time).",
        )
    codes = [] if grouped else [j for j in rows.codes_with(_FEWEST_UNITS // 2) if j not in dated]
    if (j := _strongest(codes, lambda j: _clustering(rows, j))) is not None:
        yield Finding(
            "needs-group",
            f"Column {rows.name(j)!r} looks like a repeated identifier, and rows that share one have alike targets, so "
            f"a random split flatters the model. To predict for new ones, "
            f"give --group {shlex.quote(str(rows.name(j)))} (in Python, Table's groups).",
        )


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some rows of a table, in random order."""

    X: Any
    index: Ints
    share: float
    """Of the rows that have a target."""
    levels: Ints
    """The rank of each row's target among the distinct ones."""
    numbers: Floats | None
    classify: bool
    screened: Floats
    """A few of the rows as numbers, in the order of their targets."""

    @classmethod
    def of(cls, X: Any, y: Any, classify: bool) -> "_Sample | None":
        X, y = X if isinstance(X, pd.DataFrame) else numeric_matrix(X), np.asarray(y)
        known = np.flatnonzero(pd.notna(y))
        if X is None or not X.shape[1] or len(known) < _FEWEST_ROWS:
            return None
        index = known[np.random.default_rng(0).choice(len(known), min(len(known), _CHECKED_ROWS), replace=False)]
        numbers = y[index].astype(float) if y.dtype.kind in "fiub" else None
        levels = pd.factorize(y[index], sort=numbers is not None)[0]
        few = take(X, index[np.argsort(levels, kind="stable")[:: -(-len(index) // _SCREENED_ROWS)]])
        if (screened := numeric_matrix(few)) is None:
            screened = np.column_stack([_as_numbers(column) for _, column in few.items()])
        return cls(X, index, len(index) / len(known), levels, numbers, classify, screened.astype(float))

    def name(self, j: int) -> Any:
        return self.X.columns[j] if isinstance(self.X, pd.DataFrame) else j

    def column(self, j: int, rows: int | None = None) -> pd.Series:
        index = self.index[:rows]
        return self.X.iloc[index, j] if isinstance(self.X, pd.DataFrame) else pd.Series(self.X[index, j])

    def is_date(self, j: int, dates: Collection[str]) -> bool:
        if not isinstance(self.X, pd.DataFrame) or pd.api.types.is_numeric_dtype(self._dtypes[j]):
            return self.name(j) in dates
        return bool(self.column(j, _SCREENED_ROWS).dropna().astype(str).str.match(r"\d{4}-\d\d-\d\d").mean() == 1)

    @cached_property
    def _dtypes(self) -> list[Any]:
        return list(self.X.dtypes)

    def codes_with(self, distinct: int) -> list[int]:
        """The columns of labels or whole numbers with at least this many values among the screened rows."""
        whole = np.flatnonzero(~(np.abs(self.screened - np.round(self.screened)) > 0).any(axis=0))
        steps = np.diff(np.sort(self.screened[:, whole], axis=0), axis=0)
        return list(whole[1 + (steps > 0).sum(axis=0) >= distinct].tolist())

    @cached_property
    def suspects(self) -> list[int]:
        """The columns whose values, or gaps, differ most between stretches of the sorted target."""
        gaps = np.isnan(self.screened)
        ranks = rankdata(np.where(gaps, np.inf, self.screened), axis=0)
        middle = (len(gaps) - gaps.sum(axis=0) + 1) / 2
        between = [
            sum(part.sum(axis=0) ** 2 / len(part) for part in np.array_split(_standardised(each), _FEWEST_ROWS))
            for each in (np.where(gaps, middle, ranks), gaps)
        ]
        return sorted(np.argsort(-np.max(between, axis=0), kind="stable")[:_SUSPECTS].tolist())

    @cached_property
    def signals(self) -> Floats:
        """The target as standardised columns: its normal score, or whether it is each of the commonest classes."""
        if not self.classify:
            return _standardised(_normal_scores(self.levels)[:, None])
        return _standardised(self.levels[:, None] == np.argsort(-np.bincount(self.levels), kind="stable")[:4])


def _is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column.dtype)


def _as_numbers(column: pd.Series) -> Floats:
    """Labels are numbered in sorted order, which for dates is the order of time."""
    if not _is_text(column):
        return column.to_numpy(float, na_value=np.nan)
    return np.where(column.isna(), np.nan, pd.factorize(column.astype(str), sort=True)[0])


def _standardised(columns: Array) -> Floats:
    centred = columns - columns.mean(axis=0)
    return centred / np.where((spread := centred.std(axis=0)) > 0, spread, 1)


def _correlation(first: Floats, second: Floats) -> float:
    with np.errstate(all="ignore"):
        return abs(float(np.mean(_standardised(first) * _standardised(second))))


def _strongest(columns: list[int], strength: Callable[[int], float]) -> int | None:
    found = {j: value for j in columns if (value := strength(j)) > 0}
    return max(found, key=found.__getitem__, default=None)


def _normal_scores(values: Array) -> Floats:
    """Free of outliers and skew, like ranks, but a linear relation stays about linear."""
    return ndtri(rankdata(values) / (len(values) + 1))


def _copies(rows: _Sample, j: int) -> bool:
    column = rows.column(j, _COMPARED_ROWS)
    values, text = _as_numbers(column), _is_text(column)
    if rows.numbers is not None and not text and _follows(values, rows.numbers[: len(values)]):
        return True
    return bool(2 * rows.levels.max() < len(values)) and _renames(values, text, rows.levels[: len(values)])


def _follows(values: Floats, target: Floats) -> bool:
    """Whether one is a monotone function of the other, but for a little noise or a few slips."""
    known = np.isfinite(values)
    if known.sum() < max(_FEWEST_ROWS, len(known) / 4):
        return False
    pair = np.column_stack([values, target])[known]
    # One far row can make any two columns correlate, so their ranks must agree too.
    if _correlation(*rankdata(pair[:_SCREENED_ROWS], axis=0).T) < _RELATED:
        return False
    ranks = _standardised(rankdata(pair, axis=0))
    if max(_correlation(*ranks.T), _correlation(*pair.T)) >= _COPY:
        return True
    gaps = np.abs(ranks[:, 0] - np.sign(ranks[:, 0] @ ranks[:, 1]) * ranks[:, 1])
    kept = pair[gaps <= np.quantile(gaps, 1 - _SLIPS)]
    return _correlation(*rankdata(kept, axis=0).T) >= _COPY_BUT_FOR_SLIPS


def _renames(values: Floats, text: bool, classes: Ints) -> bool:
    """Whether the column alone gives the class: by its labels, by thresholds, or by where it is missing."""
    codes = np.unique(values, return_inverse=True)[1]
    guessing = len(classes) - np.bincount(classes).max()
    errors = len(classes) - coo_array((np.ones(len(codes)), (codes, classes))).tocsr().max(axis=1).sum()
    if codes.max() <= classes.max() + 1:
        return bool(guessing > 1 and errors <= _RELABELLING * guessing and errors <= 1.5 * _SLIPS * len(classes))
    if not text:
        # Along the sorted column, each row that is out of place adds up to two changes of class.
        errors = (np.count_nonzero(np.diff(classes[np.argsort(codes, kind="stable")])) - classes.max() - 1) / 2
    elif codes.max() >= _FEWEST_UNITS and len(codes) < _MOST_ROWS_PER_UNIT * codes.max():
        return False  # an identifier
    return bool(guessing >= _FEWEST_ROWS and errors <= _GIVEAWAY * guessing)


def _is_id(column: pd.Series, rows: int) -> bool:
    text = _is_text(column)
    if (column.astype(str) if text else column).duplicated().any():
        return False
    if _ID_NAME.search(str(column.name)):
        return True
    if text:
        return bool(column.astype(str).str.count(" ").median() < 2)
    return float(column.max()) - float(column.min()) < 2 * rows


def _if_clear(products: Floats, least: float) -> float:
    """The largest correlation among these columns of products, if it is at least `least` and beyond chance."""
    if len(products) < _FEWEST_ROWS:
        return 0.0
    means = products.mean(axis=0)
    chance = _CLEAR_Z * np.maximum(np.sqrt((products**2).mean(axis=0)), 1) / np.sqrt(len(products))
    return float(np.max(means * (means >= np.maximum(chance, least))))


def _drift(rows: _Sample, j: int, dated: list[int]) -> float:
    """How far the target, what other columns leave of it, or its slope on one of them, follows this date."""
    dates = _as_numbers(rows.column(j))
    order = np.argsort(dates, kind="stable")[: np.isfinite(dates).sum()]
    if len(order) < _FEWEST_ROWS or dates[order[0]] == dates[order[-1]]:
        return 0.0
    target = rows.signals[order]
    others = [k for k in rows.suspects if k not in dated]
    columns = [_normal_scores(np.nan_to_num(_as_numbers(rows.column(k))[order])) for k in others]
    features = _standardised(np.column_stack([np.zeros(len(order)), *columns]))
    left = target - features @ np.linalg.lstsq(features, target)[0]
    series = _standardised(np.hstack([target, left, features * left[:, :1]]))
    trend = series * _standardised(np.arange(len(order)))[:, None]
    return _if_clear(np.hstack([trend, -trend]), _TREND) or _if_clear(series[1:] * series[:-1], _TREND)


def _clustering(rows: _Sample, j: int) -> float:
    """How alike the targets of two rows with one value are, if the column looks like an identifier."""
    column = rows.column(j)
    values = _as_numbers(column)
    order = np.argsort(values, kind="stable")[: np.isfinite(values).sum()]
    counts = np.unique(values[order], return_counts=True)[1]
    named = bool(_ID_NAME.search(str(column.name)) or _UNIT_NAME.search(str(column.name)))
    companions = counts @ (counts - 1) / counts.sum() / rows.share
    if not named and (len(counts) < _FEWEST_UNITS or not _FEWEST_COMPANIONS <= companions <= _MOST_ROWS_PER_UNIT):
        return 0.0
    products, same = rows.signals[order[1:]] * rows.signals[order[:-1]], np.diff(values[order]) == 0
    likely = (named or _is_text(column)) and len(counts) >= _FEWEST_UNITS
    alike = _if_clear(products[same], _ALIKE if likely else _VERY_ALIKE)
    # In a quantity, such as an age, the next value has alike targets too.
    means = np.add.reduceat(rows.signals[order], np.cumsum(counts) - counts) / counts[:, None]
    if not named and not _is_text(column) and (means[1:] * means[:-1]).mean(axis=0).max() > alike / 2:
        return 0.0
    return alike and alike + named
