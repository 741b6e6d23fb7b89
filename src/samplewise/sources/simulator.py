"""Fresh rows from a user's generator."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, MaybeNone, count_features, count_rows, numeric_matrix, take
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.core.setup import Setup
from samplewise.core.task import Task
from samplewise.sources import columns
from samplewise.sources.base import Distribution, Draw, Request, Training
from samplewise.sources.nesting import encoded

_EXAMPLE_ROWS = 5_000
_POPULATION_CELLS, _POPULATION_ROWS = 2_000_000, (2_000, 20_000)
_TYPICAL_INPUTS = 200


class Simulator(Distribution):
    """A distribution to sample from. Every repeat gets a fresh, independent training set.

    Parameters
    ----------
    draw
        `draw(n, rng)` returns `(X, y)` with n independent rows; `rng` is a NumPy Generator.
    truth
        `truth(X)` returns E[y | x]. For classes that is the probability of the last class, or one column of
        probabilities per class. With it, bias and noise are given separately.
    test_rows
        Fresh test rows for each pair of repeats.

    Examples
    --------
    >>> import samplewise as sw
    >>> def line(n, rng):
    ...     X = rng.normal(size=(n, 1))
    ...     return X, 2 * X[:, 0] + rng.normal(size=n)
    >>> source = sw.Simulator(line, truth=lambda X: 2 * X[:, 0])
    >>> print(sw.learning_curve(sw.LeastSquares(), source, sizes=[20]).noise.round(1))
    [1.]
    """

    fresh_rows = True

    def __init__(
        self,
        draw: Callable[[int, np.random.Generator], tuple[Any, Any]],
        *,
        truth: Callable[[Any], Any] | None = None,
        test_rows: int = 1_000,
    ) -> None:
        if not callable(draw) or not (truth is None or callable(truth)):
            raise ValueError("Simulator needs functions: draw(n, rng) -> (X, y) and truth(X) -> E[y|x].")
        if not isinstance(test_rows, int | np.integer) or test_rows < 1:
            raise ValueError(f"test_rows must be a positive whole number, not {test_rows!r}.")
        self.generate, self.test_rows = draw, int(test_rows)
        self.truth: Callable[[Any], Any] | MaybeNone = truth

    def sample(self, n: int, generator: np.random.Generator) -> Rows:
        """Checked rows in random order, since a generator may return them sorted."""
        result = self.generate(n, generator)
        expected = f"The generator draw({n}, rng) must return (X, y) with {n} rows"
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError(f"{expected}, but returned {type(result).__name__}.")
        X, y = columns.indexable(result[0], "The generator's X"), result[1]
        flat_numbers = isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.kind in "fiub"
        if count_rows(X) != n or flat_numbers:
            raise ValueError(f"{expected}, X of shape ({n}, features), but X has shape {np.shape(X)}.")
        if np.shape(y) not in ((n,), (n, 1)):
            raise ValueError(f"{expected}, y of shape ({n},), but y has shape {np.shape(y)}.")
        known, targets = columns.known_targets(y, n, "The generator's y")
        if len(known) < n:
            raise ValueError(f"{expected}, but y is missing in {n - len(known)} of them.")
        return Rows.whole(X, targets).select(generator.permutation(n))

    @cached_property
    def _example(self) -> Rows:
        return self.sample(_EXAMPLE_ROWS, np.random.default_rng(0))

    def example(self) -> tuple[Any, Array]:
        return self._example.features(), self._example.y

    def draw(self, request: Request, number: int) -> Draw:
        def fresh(n: int, stream: int) -> Rows:
            return encoded(self.sample(n, request.generator(number, 0, stream)), request.task)

        streams = range(1, 1 + request.repeats_in_pair(number))
        trainings = tuple(Training(fresh(int(request.sizes[-1]), i), request.sizes) for i in streams)
        return Draw(trainings, fresh(self.test_rows, 0))

    def describe(self) -> Setup:
        name = getattr(self.generate, "__name__", type(self.generate).__name__)
        features = count_features(self._example.X)
        return Setup(source="simulator", generator=name, features=features, test_rows=self.test_rows)

    def noise(self, loss: Loss, test: Rows) -> float | None:
        # Unless the loss is a squared distance, E L(y, y′) does not follow from the mean.
        if self.truth is None or not (loss.has_split and loss.scale.quadratic):
            return None
        truth, task = self._truth_at(test.features(), loss.task), loss.task
        if task.classes is None or (not loss.on_labels and truth.size == len(test)):
            return float(np.mean((task.decode(test.y) - truth.ravel()) ** 2))
        probabilities, labels = _class_probabilities(truth, task.classes, len(test)), task.encode(task.classes)
        return float(np.vecdot(probabilities @ loss.between_labels(labels[:, None], labels), probabilities).mean() / 2)

    def mean_target(self, X: Any, task: Task) -> Floats | None:
        if self.truth is None:
            return None
        truth = self._truth_at(X, task)
        return (
            truth.ravel() if task.classes is None else _class_probabilities(truth, task.classes, count_rows(X))[:, -1]
        )

    def _truth_at(self, X: Any, task: Task) -> Floats:
        truth = np.asarray(self.truth(X), dtype=float)
        if task.classes is None and truth.size != count_rows(X):
            raise ValueError(f"truth(X) must return shape ({count_rows(X)},), but returned shape {truth.shape}.")
        return truth

    def population(self, generator: np.random.Generator) -> Rows:
        rows = _POPULATION_CELLS // (count_features(self._example.X) or 100)
        return self.sample(int(np.clip(rows, *_POPULATION_ROWS)), generator)

    def stand_in(self, count: int, generator: np.random.Generator) -> Rows:
        return self.sample(count, generator)

    def without(self, is_dropped: Callable[[Rows], Array]) -> "Simulator":
        def remaining_rows(n: int, generator: np.random.Generator) -> tuple[Any, Array]:
            rows = self.sample(2 * n + 30, generator)  # ample, since only a small share is ever dropped
            rows = rows.select(np.flatnonzero(~is_dropped(rows))[:n])
            return rows.features(), rows.y

        return Simulator(remaining_rows, test_rows=self.test_rows)

    def typical_inputs(self) -> Any:
        """An even grid over one feature, or some drawn rows."""
        X = self.example()[0]
        if (matrix := numeric_matrix(X)) is None or matrix.shape[1] != 1:
            return take(X, np.arange(_TYPICAL_INPUTS))
        grid = np.unique(matrix, axis=0)
        if len(grid) > _TYPICAL_INPUTS:
            low, high = np.quantile(matrix, [0.001, 0.999])
            grid = np.linspace(low, high, _TYPICAL_INPUTS)[:, None]
        return type(X)(grid, columns=X.columns) if hasattr(X, "columns") else grid

    def __repr__(self) -> str:
        return f"Simulator({self.describe().generator}, truth {'known' if self.truth else 'unknown'})"


def _class_probabilities(truth: Floats, classes: Array, rows: int) -> Floats:
    if truth.size == rows and len(classes) == 2:
        truth = truth.ravel()
        if classes.dtype.kind in "fi" and (truth.min() < 0 or truth.max() > 1):
            truth = (truth - classes[0]) / (classes[1] - classes[0])  # E[y|x] of labels such as -1 and 1
        truth = np.column_stack([1 - truth, truth])
    if truth.shape != (rows, len(classes)) or truth.min() < 0 or not np.allclose(truth.sum(axis=1), 1):
        raise ValueError(
            f"truth(X) must return class probabilities of shape ({rows}, {len(classes)}), or with two classes "
            f"the probability of the last one, but returned other values of shape {truth.shape}."
        )
    return truth
