"""From the coefficients of many linear models to a block's outputs, one cache-sized tile at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.task import Output
from samplewise.paths.base import Block
from samplewise.paths.inputs import CACHE, pieces

Tile = tuple[Any, slice, dict[Output, Array]]


def tiles(out: Block, sizes: Ints, test: Any, train: Any, per_size: int = 1) -> Iterator[Tile]:
    """Runs of rows, the models that must predict them, and the views of `out` to write to."""
    length = max(CACHE // (len(sizes) * per_size), 128)
    for side, rows, stop in ((out.test, test, test.shape[0]), (out.train, train, sizes[-1])):
        for part in pieces(stop, min(length, 4096)):
            first = 0 if side is out.test else np.searchsorted(sizes, part.start, side="right")
            models = slice(first, None)
            yield rows[part], models, {output: array[models, part] for output, array in side.items()}


def class_scores(coefficients: Floats, rows: Any) -> Floats:
    """(models, classes, columns) coefficients on dense or sparse rows, as (models, classes, rows)."""
    models, classes, columns = coefficients.shape
    return (coefficients.reshape(-1, columns) @ rows.T).reshape(models, classes, -1)


def write_classes(
    views: dict[Output, Array], scores: Floats, probabilities: Callable[[Floats], Floats] | None = None
) -> None:
    """Write each output from (models, classes, rows) scores, which are -inf for an unseen class."""
    for output, view in views.items():
        if output == "prediction":
            view[:] = _best(scores)
        elif output == "score":
            view[:] = scores.transpose(0, 2, 1)
        else:
            assert probabilities is not None
            view[:] = probabilities(scores).transpose(0, 2, 1)


def _best(scores: Floats) -> Array:
    """argmax along the middle axis, in whole-row operations, which is several times faster."""
    classes = scores.shape[1]
    countdown = np.arange(classes - 1, -1, -1, dtype=np.int16)[:, None]
    return classes - 1 - ((scores == scores.max(axis=1, keepdims=True)) * countdown).max(axis=1)
