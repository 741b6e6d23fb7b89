"""From the coefficients of many linear models to a block's outputs, one cache-sized tile at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.task import Output
from samplewise.paths.base import Block, Job
from samplewise.paths.inputs import CACHE, pieces

MOST_CLASSES = 200
"""With more, scoring the rows is most of a linear classifier's refit, and no size can share that."""

Reader = Callable[[slice], Any]
Tile = tuple[Any, slice, dict[Output, Array]]


def tiles(out: Block, sizes: Ints, test: Reader, train: Reader, scores: int, width: int) -> Iterator[Tile]:
    """Runs of rows, the models that must predict them, and the views of a block to write to.

    Args:
        scores: How many scores each model makes for a row, to be kept in the cache.
        width: The numbers in a row.
    """
    length = max(CACHE // max(len(sizes) * scores, width), 128)
    for part in pieces(next(iter(out.test.values())).shape[1], length):
        yield test(part), slice(0, len(sizes)), {output: array[:, part] for output, array in out.test.items()}
    # Short runs skip more of the training rows that lie past a model's own size.
    for part in pieces(sizes[-1], min(length, max(sizes[-1] // 8, 128))):
        models = slice(int(np.searchsorted(sizes, part.start, side="right")), len(sizes))
        yield train(part), models, {output: array[models, part] for output, array in out.train.items()}


def has_few_classes(job: Job) -> bool:
    return job.classes is None or len(job.classes) <= MOST_CLASSES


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
    if classes == 2:
        return scores[:, 1] > scores[:, 0]
    countdown = np.arange(classes - 1, -1, -1, dtype=np.int16)[:, None]
    return classes - 1 - ((scores == scores.max(axis=1, keepdims=True)) * countdown).max(axis=1)
