"""A user's rows, and the rules for splitting them."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints, count_features, count_rows
from samplewise.core.curve import NoiseFloor
from samplewise.core.findings import Finding
from samplewise.core.frames import as_frame
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.core.segments import Segments
from samplewise.core.setup import Setup
from samplewise.core.survival import fields_of
from samplewise.core.task import Task, class_positions, find_label
from samplewise.core.words import counted
from samplewise.sources import columns, remarks
from samplewise.sources.base import Draw, Request, Source
from samplewise.sources.checks import checked_design
from samplewise.sources.duplicates import row_hashes, rows_to_hold
from samplewise.sources.noise_floor import noise_floor
from samplewise.sources.own_test import own_test
from samplewise.sources.rolling import RollingOrigins
from samplewise.sources.shuffled import ShuffledPairs

FEWEST_ROWS = 10


class Table(Source):
    """Rows from an unknown population. Those not set aside for testing are for training; `pool` counts them.

    Parameters
    ----------
    X
        Features in any form that the estimator takes: array, DataFrame, sparse matrix, list of texts.
    y
        The target. Rows where it is missing are dropped and counted.
    groups
        One label per row, such as a patient. No group is split between training and test rows. By default an
        identifier that repeats with related targets is the group, and copies of a row stay together; "none" says that
        the rows are independent. With `test`, the labels of X_test may follow those of X.
    time
        One number or date per row. Training rows then always precede test rows. By default it is a column of dates
        with which the target drifts; "none" says that the order does not matter.
    keep
        Columns to use as plain features, though they look like an identifier, a time or a copy of the target: their
        names, or for an array their positions. The target's name, or "y", says that no class was oversampled.
    weights
        One weight per row, used in the fit and in the loss.
    stratify
        Keep the class shares in every subset. This measures a kinder curve than new rows would give.
    test_size
        The share of the rows to test on, or their number.
    test
        Your own `(X_test, y_test)`, or with weights `(X_test, y_test, weights)`. All of X is then for training.
        Test rows that copy a row of X are not scored.
    positive
        Which of two classes a score such as F1 is about. By default it is the rarer, but 1 for labels 0 and 1.
    segments
        One label per row, such as a site, or `y` for the classes. Each segment then gets its own curve; tiny ones are
        pooled. Numbers with over 20 values are cut into four bands. With `test`, the labels of X are
        followed by those of X_test.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.Table([[row] for row in range(50)], range(50)).pool
    40
    """

    pool: int
    _encoding: tuple[Finding, ...] = ()
    _lossy = False
    _chosen: Setup
    remarks: tuple[Finding, ...]
    unencoded: "Table | None"

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        time: Any = None,
        keep: Sequence[Any] = (),
        weights: Any = None,
        stratify: bool = False,
        test_size: float = 0.2,
        test: tuple[Any, ...] | None = None,
        positive: Any = None,
        segments: Any = None,
    ) -> None:
        columns.check_order(X, groups=groups, time=time, segments=segments)
        self.rows = columns.known_rows(X, y, weights)
        self.test = None if test is None else own_test(test, self.rows)
        self.dropped = sum(count_rows(rows.X) - len(rows) for rows in (self.rows, self.test) if rows)
        self.target, self.test_size = _name_of(y), test_size
        self.positive = None if positive is None else _positive_label(self.example()[1], positive)
        if stratify and any(not isinstance(each, str | None) for each in (groups, time)):
            raise ValueError("stratify cannot be combined with groups or time, which decide the subsets.")
        self._follow_design(groups, time, keep)
        self._chosen = replace(self._chosen, survival=fields_of(y))
        self.stratify = bool(stratify) and self.time is None
        self.segments = None if segments is None else self._segments(segments)
        self._split()

    def _follow_design(self, groups: Any, time: Any, keep: Sequence[Any]) -> None:
        """Takes the groups, the time, the rows and the columns that the user and the checks have settled on."""
        design = checked_design(self.rows, self.test, groups, time, keep, self.target or "y", self._test_rows())
        self.picked = (
            None if design.picked is None else np.isin(range(count_rows(self.rows.X)), self.rows.index[design.picked])
        )
        kept, tested = (np.flatnonzero(~part) for part in np.split(design.dropped, [len(self.rows)]))
        self.groups = None if design.groups is None else pd.factorize(design.groups[kept])[0]
        self.rows = replace(self.rows.select(kept), groups=self.groups)
        self.test = self.test and self.test.select(tested)
        column = design.automatic.get("groups")
        labels = groups if column is None else as_frame(self.rows.X)[column]
        self.group_labels = None if isinstance(labels, str | None) else np.asarray(labels).ravel()[self.rows.index]
        self.time: Ints | None = None
        if design.time is not None:
            time = as_frame(self.rows.X)[design.automatic["time"]] if time is None else time
            self.time, self._moments = columns.time_ranks(time, count_rows(self.rows.X), self.rows.index)
        self._series = np.zeros(len(kept), np.int64) if design.series is None else design.series[kept]
        self.remarks, self._chosen = tuple(design.findings), design.setup()
        if design.left_out:
            self._change_features(lambda X: columns.blanked(X, list(design.left_out)))
            self.left_out = tuple(design.left_out.values())

    def _change_features(self, change: Callable[[Any], Any]) -> None:
        self.rows = replace(self.rows, X=change(self.rows.X))
        self.test = self.test and replace(self.test, X=change(self.test.X))

    def _test_rows(self) -> int:
        """How many rows to set aside."""
        size, rows = self.test_size, len(self.rows)
        if rows < (fewest := FEWEST_ROWS if self.test is None else 2):
            raise ValueError(f"Too few rows: {rows} have a target, and a learning curve needs at least {fewest}.")
        if self.test is not None:
            return 0
        if isinstance(size, Real) and 0 < float(size) < 1:
            return min(max(2, round(float(size) * rows)), rows - 2)
        if isinstance(size, int | np.integer) and 2 <= size <= rows - 2:
            return int(size)
        raise ValueError(f"test_size must be a share between 0 and 1, or from 2 to {rows - 2} rows, not {size!r}.")

    def _split(self) -> None:
        wanted = self._test_rows()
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
            return
        self.folds = self._splits.folds
        if "groups" in (self._chosen.automatic or ()):  # sizes are rounded to whole groups, so all stay allowed
            self.pool = max(self.pool, len(self.rows) - wanted)

    @property
    def hashes(self) -> Array | None:
        table = self.unencoded or self
        return table.remembered("hashes", lambda: row_hashes(table.rows))

    @property
    def repeated_share(self) -> float | None:  # type: ignore[override]
        if self.groups is not None or self.test is not None or self.hashes is None:
            return None
        return 1 - len(pd.unique(self.hashes)) / len(self.hashes)

    def example(self) -> tuple[Any, Array]:
        return self.rows.X, self.rows.y if self.test is None else np.concatenate([self.rows.y, self.test.y])

    def all_features(self) -> list[Any]:
        return [rows.X for rows in (self.rows, self.test) if rows is not None]

    def with_features(self, change: Callable[[Any], Any], findings: Sequence[Finding], *, lossy: bool) -> Self:
        table = copy(self)
        table._change_features(change)
        news = (each for each in findings if not set(each.columns) & set(self.left_out))
        table.unencoded, table.left_out = self.unencoded or self, ()
        table._encoding, table._lossy = (*self._encoding, *news), lossy or self._lossy
        table._split()
        return table

    def draw(self, request: Request, number: int) -> Draw:
        draw = self._splits.draw(request, number)
        if self.picked is None or self.test is not None or self.picked[draw.test.index].all():
            return draw
        fair = np.flatnonzero(~self.picked[draw.test.index])
        units = None if draw.test_units is None else draw.test_units[fair]
        return replace(draw, test=draw.test.select(fair), test_units=units)

    def fair_rows(self) -> Rows:
        """Those that are a sample of the population."""
        return self.rows if self.picked is None else self.rows.select(np.flatnonzero(~self.picked[self.rows.index]))

    def describe(self) -> Setup:
        only_copies = (self._chosen.automatic or {}).get("groups", "") is None
        return replace(
            self._chosen,
            source="table",
            target=self.target,
            rows=len(self.rows),
            features=count_features(self.rows.X),
            pool=self.pool,
            test_rows=len(self.rows) - self.pool if self.test is None else len(self.test),
            test_size=None if self.test is not None else np.asarray(self.test_size).item(),
            own_test=self.test is not None,
            groups=None if self.groups is None or only_copies else int(self.groups.max()) + 1,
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
        rows = self.fair_rows() if self.test is None else self.test
        return loss.baseline(loss.task.encode(rows.y), rows.weights)

    def naive_risk(self, loss: Loss) -> float | None:
        return self._splits.naive_risk(loss, self._series) if isinstance(self._splits, RollingOrigins) else None

    def noise_floor(self, loss: Loss) -> NoiseFloor | None:
        """Rows of one group or period are more alike than their features show, so such tables give no estimate.

        Nor do neighbours by features that lack some of what the rows say, which would pass for noise.
        """
        if self.groups is not None or self.time is not None or self.rows.weights is not None:
            return None
        key = ("floor", loss.name, loss.task.classifier)
        return self.remembered(key, lambda: noise_floor(self.rows, self.hashes, loss, by_distance=not self._lossy))

    def findings(self, task: Task) -> Iterator[Finding]:
        yield from (*(self.unencoded or self).remarks, *self._encoding)
        if self.dropped:
            yield Finding("missing-target", f"Dropped {counted(self.dropped, 'row')} with a missing target.", "info")
        latest = self.rows.y if self.time is None else self.rows.y[np.argsort(self.time)[self._splits.pool :]]
        yield from remarks.on_target(self.rows.y, task)
        classes = remarks.on_classes(self.rows, latest if self.test is None else self.test.y, task, self.describe())
        yield from self.remembered(("classes", task.classes is None), lambda: list(classes))
        yield from remarks.on_design(self.describe())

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

    def without(self, is_dropped: Callable[[Rows], Array]) -> Self:
        kept = np.flatnonzero(~is_dropped(self.rows))
        return self._rebuilt(kept, None if self.time is None else self.time[kept])

    def with_shuffled_time(self, generator: np.random.Generator) -> Self:
        """Groups move as wholes. Spread over all times, each would be in every test block, leaving no pool."""
        if self.time is None:
            return self
        if self.groups is None:
            return self._rebuilt(np.arange(len(self.rows)), generator.permutation(self.time))
        order = np.argsort(generator.permutation(self.groups.max() + 1)[self.groups], kind="stable")
        return self._rebuilt(np.arange(len(self.rows)), np.sort(self.time)[np.argsort(order)])

    def _rebuilt(self, kept: Ints, time: Ints | None) -> Self:
        """The rows at positions `kept`, each at one of the table's times, split by the same rules."""
        table = copy(self)
        table.groups = None if self.groups is None else pd.factorize(self.groups[kept])[0]
        table.rows, table._series = replace(self.rows.select(kept), groups=table.groups), self._series[kept]
        table.unencoded = None
        if time is not None:
            moments, table.time = np.unique(time, return_inverse=True)
            table._moments = self._moments[moments]
        table._split()
        return table

    def __repr__(self) -> str:
        facts = (f"{name}={value!r}" for name, value in self.describe().items() if value and name != "source")
        return f"Table({', '.join(facts)})"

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
