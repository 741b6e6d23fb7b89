"""A distribution on a few points, held exactly."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints, take
from samplewise.core.losses import Loss
from samplewise.core.rationals import rational
from samplewise.core.rows import Rows
from samplewise.core.setup import Setup
from samplewise.core.task import Task
from samplewise.core.words import counted
from samplewise.sources.base import Distribution, Draw, Request, Training
from samplewise.sources.nesting import encoded

_LARGEST = 10**300
_SUM_TOLERANCE = Fraction(1, 10**9)


class Discrete(Distribution):
    """A distribution on K points, for `exact_curve` and for `learning_curve`.

    Numbers may be ints, floats, Fractions or strings such as "1/10". A float is read as the decimal that it
    prints as. Points may share an x with different y, which is noise.

    Parameters
    ----------
    X
        One row of features per point, or a flat list for one feature.
    y
        One number or class label per point.
    p
        The probabilities. A sum within 1e-9 of 1 is scaled to 1.

    Attributes
    ----------
    X
        The features as a K × d array of floats.
    y
        The targets as an array.
    p
        The probabilities as floats.
    exact_X
        The features as rows of Fractions.
    exact_y
        The targets as Fractions; None if they are labels.
    exact_p
        The probabilities as Fractions.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    Discrete(2 points, 1 feature)
    """

    def __init__(self, X: Any, y: Any, p: Any) -> None:
        rows, targets, shares = _feature_rows(X), _flat("y", y), _flat("p", p)
        if not len(rows) == len(targets) == len(shares):
            raise ValueError(
                f"X, y and p must have the same length, one entry per point, but their lengths are "
                f"{len(rows)}, {len(targets)} and {len(shares)}."
            )
        self.exact_X = tuple(_numbers("X", row) for row in rows)
        self.exact_y, self.y = _targets(targets)
        self.exact_p = _probabilities(shares)
        self.X: Floats = np.array(self.exact_X, float)
        self.p: Floats = np.array(self.exact_p, float)
        firsts: dict[tuple[Fraction, ...], int] = {}
        self._possible = np.flatnonzero(self.p)
        self._first_at_x = np.array([firsts.setdefault(self.exact_X[i], i) for i in self._possible.tolist()])
        for array in (self.X, self.y, self.p):
            array.flags.writeable = False
        # A pipeline may pick columns by name.
        self._features = type(X)(self.X, columns=X.columns) if hasattr(X, "iloc") and X.ndim == 2 else self.X

    @property
    def support(self) -> "Discrete":
        return self

    def typical_risk(self, loss: Loss) -> float | None:
        return loss.typical_risk(loss.task.encode(self.y), self.p)

    def example(self) -> tuple[Any, Array]:
        return self._features, self.y

    def draw(self, request: Request, number: int) -> Draw:
        y = request.task.encode(self.y)
        edges = np.cumsum(self.p)
        trainings = []
        for side in range(request.repeats_in_pair(number)):
            uniform = request.generator(number, side).random(request.sizes[-1])
            index = np.searchsorted(edges / edges[-1], uniform, side="right")
            trainings.append(Training(Rows(self._features, index, y[index]), request.sizes))
        return Draw(tuple(trainings), encoded(self.population(), request.task))

    def describe(self) -> Setup:
        return Setup(source="discrete", points=len(self.p), features=self.X.shape[1])

    def noise(self, loss: Loss, test: Rows | None = None) -> float | None:
        if not loss.has_split:
            return None
        y, p = loss.task.encode(self.y), self.p
        if loss.scale.power == 2:  # a variance, which needs no pairs
            return float(p @ self.scatter(loss.task.decode(y).astype(float)) ** 2)
        shared = (x for x in self.same_x() if len(x) > 1)
        return float(sum(p[x] @ loss.between_labels(y[x, None], y[x]) @ p[x] / p[x].sum() for x in shared) / 2)

    def scatter(self, values: Floats) -> Floats:
        """Each point's value minus the mean value at its x; 0 for a point that is never drawn."""
        points, first, p = self._possible, self._first_at_x, self.p[self._possible]
        # Measured from one of them, equal values differ by exactly 0.
        away, scatter = values[points] - values[first], np.zeros(len(values))
        scatter[points] = away - np.bincount(first, p * away)[first] / np.bincount(first, p)[first]
        return scatter

    def population(self, generator: np.random.Generator | None = None) -> Rows:
        return Rows.whole(self._features, self.y, self.p).select(np.flatnonzero(self.p))

    def without(self, is_dropped: Callable[[Rows], Array]) -> "Discrete":
        rows = self.population()
        kept = rows.index[~is_dropped(rows)]
        total = sum(self.exact_p[point] for point in kept)
        X = take(self._features if hasattr(self._features, "iloc") else self.exact_X, kept)
        y = take(self.exact_y if self.y.dtype.kind == "f" else self.y, kept)
        return Discrete(X, y, [self.exact_p[point] / total for point in kept])

    def stand_in(self, count: int, generator: np.random.Generator) -> Rows:
        """Copies satisfy rules such as a least leaf size, and weights make up for their rounding."""
        copies = np.ceil(self.p * count).astype(np.int64)
        index = np.repeat(np.arange(len(copies)), copies)
        return Rows(self._features, index, self.y[index], self.p[index] * count / copies[index])

    def typical_inputs(self) -> Any:
        return take(self._features, np.array(sorted((x[0] for x in self.same_x()), key=self.exact_X.__getitem__)))

    def mean_target(self, X: Any, task: Task) -> Floats:
        y = task.as_number(task.encode(self.y))
        means = {tuple(self.X[x[0]]): np.average(y[x], weights=self.p[x]) for x in self.same_x()}
        return np.array([means.get(tuple(x), np.nan) for x in np.asarray(X, dtype=float)])

    def same_x(self) -> list[Ints]:
        """The points of positive probability, grouped by their features."""
        order = self._first_at_x.argsort(kind="stable")
        return np.split(self._possible[order], np.flatnonzero(np.diff(self._first_at_x[order])) + 1)

    def __repr__(self) -> str:
        return f"Discrete({counted(len(self.p), 'point')}, {counted(self.X.shape[1], 'feature')})"


def _is_list(value: Any) -> bool:
    return not isinstance(value, (float, int, str, bytes, dict, set)) and isinstance(value, Iterable)


def _entries(name: str, values: Any) -> list[Any]:
    if not _is_list(values) or getattr(values, "ndim", 1) == 0:
        raise ValueError(f"{name} must be a list with one entry per point, not {values!r}.")
    if hasattr(values, "iloc") and values.ndim == 2:
        # Column by column, so that a float32 still prints as it was written.
        return list(zip(*(column.to_numpy() for _, column in values.items()), strict=True))
    return list(np.asarray(values) if hasattr(values, "__array__") else values)


def _feature_rows(X: Any) -> list[list[Any]]:
    rows = [list(row) if _is_list(row) else [row] for row in _entries("X", X)]
    if not rows or not rows[0]:
        raise ValueError("X is empty; a distribution needs at least one point with one feature.")
    if len(widths := sorted({len(row) for row in rows})) > 1:
        raise ValueError(f"The rows of X must have the same length, not {widths[0]} to {widths[-1]}.")
    return rows


def _flat(name: str, values: Any) -> list[Any]:
    rows = [list(entry) if _is_list(entry) else [entry] for entry in _entries(name, values)]
    if any(len(row) != 1 for row in rows):
        raise ValueError(f"{name} must hold one value per point, not several.")
    return [row[0] for row in rows]


def _numbers(name: str, values: list[Any]) -> tuple[Fraction, ...]:
    try:
        numbers = tuple(map(rational, values))
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers, but {error}") from None
    if any(abs(number) > _LARGEST for number in numbers):
        raise ValueError(f"{name} holds a number beyond ±1e300; rescale it.")
    return numbers


def _targets(values: list[Any]) -> tuple[tuple[Fraction, ...] | None, Array]:
    try:
        exact = _numbers("y", values)
    except ValueError:
        if not all(isinstance(value, str) for value in values):
            raise
        return None, np.array(values)
    whole = all(isinstance(value, Integral | np.bool_) and abs(int(value)) < 2**53 for value in values)
    return exact, np.array(values) if whole else np.array(exact, float)


def _probabilities(values: list[Any]) -> tuple[Fraction, ...]:
    p = _numbers("p", values)
    for point, share in enumerate(p, start=1):
        if share < 0:
            raise ValueError(f"Probabilities cannot be negative, but point {point} has {float(share):g}.")
        if 0 < share * _LARGEST < 1:
            raise ValueError(f"The probability of point {point} is below 1e-300; write 0 instead.")
    total = sum(p, Fraction())
    if abs(total - 1) > _SUM_TOLERANCE:
        raise ValueError(
            f"The probabilities p must sum to 1, but they sum to {float(total):.12g}. Divide them by their "
            "sum, or write fractions such as '1/3'."
        )
    return tuple(share / total for share in p)
