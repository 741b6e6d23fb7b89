"""A user's rows, and the rules for splitting them."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints, count_features, count_rows
from samplewise.core.curve import NoiseFloor
from samplewise.core.findings import Finding
from samplewise.core.frames import spelled
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.core.segments import Segments
from samplewise.core.setup import Setup
from samplewise.core.task import Task, class_positions, find_label
from samplewise.core.words import counted
from samplewise.sources import columns
from samplewise.sources.base import Draw, Request, Source
from samplewise.sources.checks import column_notes, design_notes
from samplewise.sources.duplicates import duplicate_notes, row_hashes, rows_to_hold
from samplewise.sources.noise_floor import noise_floor
from samplewise.sources.rolling import RollingOrigins
from samplewise.sources.shuffled import ShuffledPairs

FEWEST_ROWS = 10
_FEW_GROUPS = 20
_FEW_CLASS_ROWS = 5  # with fewer, a test set of a fifth of the rows has less than one on average


class Table(Source):
    """Rows from an unknown population. Those not set aside for testing are the pool.

    Parameters
    ----------
    X
        Features in any form that the estimator takes: array, DataFrame, sparse matrix, list of texts.
    y
        The target. Rows where it is missing are dropped and counted.
    groups
        One label per row, such as a patient. No group is split between training and test rows.
    time
        One number or date per row. Training rows then always precede test rows.
    weights
        One weight per row, used in the fit and in the loss.
    stratify
        Keep the class shares in every subset. This measures a kinder curve than new rows would give.
    test_size
        The share of the rows to test on, or their number.
    test
        Your own `(X_test, y_test)`, or with weights `(X_test, y_test, weights)`. All of X is then the pool.
    positive
        Which of two classes a score such as F1 is about. By default it is the rarer, but 1 for labels 0 and 1.
    segments
        One label per row, such as a site, or `y` for the classes. Each segment then gets its own curve; tiny ones are
        pooled. With `test`, the labels of X are followed by those of X_test.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.Table([[row] for row in range(50)], range(50)).pool
    40
    """

    pool: int
    _encoding: tuple[Finding, ...] = ()
    unencoded: "Table | None"

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        time: Any = None,
        weights: Any = None,
        stratify: bool = False,
        test_size: float = 0.2,
        test: tuple[Any, ...] | None = None,
        positive: Any = None,
        segments: Any = None,
    ) -> None:
        self.rows = _known_rows(X, y, weights)
        given, kept = count_rows(self.rows.X), self.rows.index
        self.dropped = given - len(kept)
        self.target = _name_of(y)
        self.groups = None if groups is None else columns.group_numbers(groups, given, kept)
        self.time: Ints | None = None
        if time is not None:
            self.time, self._moments = columns.time_ranks(time, given, kept)
        if self.groups is not None:
            self.rows = replace(self.rows, groups=self.groups)
        self.stratify, self.test_size = bool(stratify), test_size
        self.test = None if test is None else self._own_test(test)
        self.positive = None if positive is None else _positive_label(self.example()[1], positive)
        self.remarks: tuple[Finding, ...] = ()
        self._lossy = False
        self._screened: dict[bool, list[Finding]] = {}
        self._check_design()
        self.segments = None if segments is None else self._segments(segments)
        self._split()

    def _split(self) -> None:
        wanted = 0 if self.test is not None else _test_rows(self.test_size, len(self.rows))
        self._splits = (
            ShuffledPairs(self.rows, self.test, wanted, self.groups, self.stratify)
            if self.time is None
            else RollingOrigins(self.rows, self.test, wanted, self.groups, self.time)
        )
        self.pool, self.units = self._splits.pool, self._splits.units
        self.repeats_per_draw = 2 if self.time is None else 1
        self.exchangeable = self.groups is None and self.time is None and not self.stratify
        if isinstance(self._splits, RollingOrigins):
            self.most_repeats = self._splits.moments  # each repeat needs a test block of its own
        else:
            self.folds = self._splits.folds

    @cached_property
    def hashes(self) -> Array | None:
        return row_hashes(self.unencoded.rows if self._lossy and self.unencoded else self.rows)

    @cached_property
    def repeated_share(self) -> float | None:  # type: ignore[override]
        if self.hashes is None or self.groups is not None or self.test is not None:
            return None
        return 1 - len(pd.unique(self.hashes)) / len(self.hashes)

    def example(self) -> tuple[Any, Array]:
        return self.rows.X, self.rows.y if self.test is None else np.concatenate([self.rows.y, self.test.y])

    def all_features(self) -> list[Any]:
        return [rows.X for rows in (self.rows, self.test) if rows is not None]

    def with_features(self, change: Callable[[Any], Any], findings: Sequence[Finding], *, lossy: bool) -> "Table":
        table = copy(self)
        table.rows, table.test = (
            replace(self.rows, X=change(self.rows.X)),
            self.test and replace(self.test, X=change(self.test.X)),
        )
        table.unencoded, table._encoding, table._lossy = (
            self.unencoded or self,
            (*self._encoding, *findings),
            lossy or self._lossy,
        )
        table._split()
        return table

    def draw(self, request: Request, number: int) -> Draw:
        return self._splits.draw(request, number)

    def describe(self) -> Setup:
        return Setup(
            source="table",
            target=self.target,
            rows=len(self.rows),
            features=count_features(self.rows.X),
            pool=self.pool,
            test_rows=len(self.rows) - self.pool if self.test is None else len(self.test),
            test_size=None if self.test is not None else np.asarray(self.test_size).item(),
            own_test=self.test is not None,
            groups=None if self.groups is None else int(self.groups.max()) + 1,
            time=self.time is not None,
            weights=self.rows.weights is not None,
            stratify=self.stratify,
            segments=len(self.segments.labels) if self.segments else None,
        )

    def class_rows(self, task: Task) -> list[int]:
        if task.classes is None:
            return []
        counts = np.bincount(class_positions(task.classes, self.rows.y), minlength=len(task.classes))
        return sorted(counts.tolist())

    def baseline(self, loss: Loss) -> float | None:
        """With `time` there is no single best constant."""
        if self.time is not None:
            return None
        rows = self.rows if self.test is None else self.test
        values, which = np.unique(loss.task.encode(rows.y), return_inverse=True)
        mass = np.bincount(which, rows.weights)
        return loss.constant_risk(values, mass / mass.sum())

    def noise_floor(self, loss: Loss) -> NoiseFloor | None:
        """Rows of one group or period are more alike than their features show, so such tables give no estimate.

        Nor do features that lack some of what the rows say, which would pass for noise.
        """
        plain = self.groups is None and self.time is None and self.rows.weights is None and not self._lossy
        return noise_floor(self.rows, self.hashes, loss) if plain else None

    def findings(self, task: Task) -> Iterator[Finding]:
        y = self.rows.y
        yield from (*(self.unencoded or self).remarks, *self._encoding)
        if self.dropped:
            yield Finding("missing-target", f"Dropped {counted(self.dropped, 'row')} with a missing target.", "info")
        if task.classes is None and np.ptp(y.astype(float)) == 0:
            yield Finding("constant-target", f"The target is constant: it is {y[0]:g} in every row.")
        elif task.classes is None and not (y % 1).any():
            yield Finding(
                "integer-target",
                "The target holds whole numbers. The task is regression, so predictions are not rounded; "
                "the loss zero-one would score them as classes.",
                "detail",
            )
        elif task.classifier and y.dtype.kind in "fiu" and (count := len(np.unique(y))) > 2:
            text = f"The target's {count} numbers were read as classes. The loss squared would read them as a quantity."
            yield Finding("numbered-classes", text, "info")
        yield from (
            Finding("duplicates", note) for note in duplicate_notes(self.rows, self.hashes, self.test, self.groups)
        )
        yield from self._class_notes(task)
        yield from self._column_notes(task.classes is not None)
        yield from self._group_notes()
        if self.stratify:
            text = "Subsets are stratified, which gives a kinder curve than rows that arrive at random."
            yield Finding("stratified", text)

    def _group_notes(self) -> Iterator[Finding]:
        facts = self.describe()
        if facts.few_groups and self.test is None:
            yield Finding(
                "very-few-groups",
                f"Only {facts.groups} groups: each is tested in turn, on a model of up to {self.pool:,} rows from the "
                "rest. So few prove little about a new group, and the interval is wide and rough. The curve shows "
                "what more rows from the same groups would buy; more groups may buy far more.",
            )
        elif facts.groups and not facts.time and facts.groups < _FEW_GROUPS:
            yield Finding(
                "few-groups", f"With only {counted(facts.groups, 'group')}, the interval is itself uncertain."
            )

    def _class_notes(self, task: Task) -> Iterator[Finding]:
        """A class must be both learned and tested, or a low risk says nothing about it."""
        if task.classes is None:
            return
        y = class_positions(task.classes, self.rows.y)
        units = pd.Series(np.arange(len(y)) if self.groups is None else self.groups).groupby(y).nunique()
        fewest, noun = (_FEW_CLASS_ROWS, "row") if self.groups is None else (2, "group")
        latest = self.rows.y if self.time is None else self.rows.y[np.argsort(self.time)[self.pool :]]
        tested = latest if self.test is None else self.test.y
        if units.min() < fewest:
            label = spelled(task.classes.tolist()[int(units.idxmin())])
            text = f"The class {label!r} is in only {counted(units.min(), noun)}, too few to learn it and test on it"
            yield Finding("rare-class", f"{text}. The risk says little about that class.")
        elif (tested == tested[0]).all():
            yield Finding(
                "rare-class", "The test rows are all of one class, so the risk says nothing about the others."
            )

    def _column_notes(self, classify: bool) -> list[Finding]:
        """Kept, since every follow-up asks again."""
        if classify not in self._screened:
            y = self.rows.y
            rows = (self.unencoded or self).rows
            X = rows.features() if len(y) < count_rows(rows.X) else rows.X
            self._screened[classify] = column_notes(X, y, classify=classify)
            if self.time is None and self.test is None:
                self._screened[classify] += design_notes(X, y, classify=classify, grouped=self.groups is not None)
        return self._screened[classify]

    def time_of_newest(self, rows: int) -> str | float | None:
        if self.time is None:
            return None
        moment = self._moments[np.sort(self.time)[-min(max(rows, 1), len(self.time))]]
        if isinstance(moment, Real):
            return round(float(moment)) if float(moment).is_integer() else float(moment)
        return str(moment).removesuffix("+00:00").removesuffix(" 00:00:00")

    def population(self, generator: np.random.Generator) -> Rows:
        return self.rows

    def rows_to_hold(self, distinct: int, generator: np.random.Generator) -> int:
        return rows_to_hold(self.hashes, distinct, generator)

    def without(self, is_dropped: Callable[[Rows], Array]) -> "Table":
        kept = np.flatnonzero(~is_dropped(self.rows))
        return self._rebuilt(kept, None if self.time is None else self.time[kept])

    def with_shuffled_time(self, generator: np.random.Generator) -> "Table":
        """Groups move as wholes. Spread over all times, each would be in every test block, leaving no pool."""
        if self.time is None:
            return self
        if self.groups is None:
            return self._rebuilt(np.arange(len(self.rows)), generator.permutation(self.time))
        order = np.argsort(generator.permutation(self.groups.max() + 1)[self.groups], kind="stable")
        return self._rebuilt(np.arange(len(self.rows)), np.sort(self.time)[np.argsort(order)])

    def _rebuilt(self, kept: Ints, time: Array | None) -> "Table":
        """The rows at positions `kept`, each with a `time`, split by the same rules."""
        rows, own = self.rows.select(kept), self.test
        test = None if own is None else (own.features(), own.y, own.weights)
        groups = None if self.groups is None else self.groups[kept]
        design: dict[str, Any] = {"stratify": self.stratify, "test_size": self.test_size, "test": test}
        design["positive"] = self.positive
        return Table(rows.features(), rows.y, groups=groups, time=time, weights=rows.weights, **design)

    def __repr__(self) -> str:
        facts = (f"{name}={value!r}" for name, value in self.describe().items() if value and name != "source")
        return f"Table({', '.join(facts)})"

    def _own_test(self, test: tuple[Any, ...]) -> Rows:
        if not isinstance(test, tuple | list) or len(test) not in (2, 3):
            raise ValueError("test must be (X_test, y_test) or (X_test, y_test, weights).")
        rows = _known_rows(test[0], test[1], test[2] if len(test) == 3 else None, "y_test")
        self.dropped += count_rows(rows.X) - len(rows)
        if count_features(rows.X) != count_features(self.rows.X):
            raise ValueError(f"X_test has {count_features(rows.X)} columns but X has {count_features(self.rows.X)}.")
        if (rows.y.dtype.kind == "U") != (self.rows.y.dtype.kind == "U"):
            raise ValueError("One of y and y_test holds text and the other numbers; spell them the same way.")
        return rows

    def _segments(self, segments: Any) -> Segments:
        given, kept = count_rows(self.rows.X), self.rows.index
        if self.test is None:
            return Segments.pooling(*columns.segment_codes(segments, given, kept), None, self.groups)
        both = given + count_rows(self.test.X)
        if (found := count_rows(columns.indexable(segments, "segments"))) != both:
            raise ValueError(
                f"With test rows of your own, segments needs {both:,} labels, those of X and then of X_test, "
                f"but has {found:,}."
            )
        labels, codes = columns.segment_codes(segments, both, np.append(kept, given + self.test.index))
        return Segments.pooling(labels, codes[:given], codes[given:], self.groups)

    def _check_design(self) -> None:
        if len(self.rows) < (fewest := FEWEST_ROWS if self.test is None else 2):
            raise ValueError(
                f"Too few rows: {len(self.rows)} have a target, and a learning curve needs at least {fewest}."
            )
        if self.stratify and (self.groups is not None or self.time is not None):
            raise ValueError("stratify cannot be combined with groups or time, which decide the subsets.")


def _known_rows(X: Any, y: Any, weights: Any, name: str = "y") -> Rows:
    X = columns.indexable(X)
    kept, targets = columns.known_targets(y, count_rows(X), name)
    if not len(kept):
        raise ValueError(f"Too few rows: {name} is empty or missing in every row.")
    return Rows(X, kept, targets, None if weights is None else columns.row_weights(weights, count_rows(X), kept))


def _positive_label(y: Array, label: Any) -> Any:
    if len(classes := np.unique(y)) != 2:
        raise ValueError(
            f"A positive class needs a target with two classes, but this one has {counted(len(classes), 'value')}. "
            "Leave it out, or recode the target."
        )
    return classes[find_label(classes, label)].item()


def _name_of(y: Any) -> str | None:
    name = y.columns[0] if hasattr(y, "columns") else getattr(y, "name", None)
    return None if name is None else str(name)


def _test_rows(test_size: Any, rows: int) -> int:
    if isinstance(test_size, Real) and 0 < float(test_size) < 1:
        return min(max(2, round(float(test_size) * rows)), rows - 2)
    if isinstance(test_size, int | np.integer) and 2 <= test_size <= rows - 2:
        return int(test_size)
    raise ValueError(f"test_size must be a share between 0 and 1, or from 2 to {rows - 2} rows, not {test_size!r}.")
