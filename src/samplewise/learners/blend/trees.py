"""The members that are sums of trees."""

from functools import partial
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.learners.blend.features import View
from samplewise.learners.blend.folds import Folds

_FOREST_TREES, _FOREST_DEPTH, _FOREST_TRIES, _FOREST_PENALTY = 16, 24, 2, 0.3
_FOREST_CELLS = 12_000  # about the most nodes times outputs of one tree, which bounds its memory
_RATE, _CHECK_EVERY, _FEWEST_TO_SPLIT = 0.12, 10, 8
_ROUNDS = 240  # at most, for one fold; 150 each for five


class Trees:
    """Holds each fold's trees end to end."""

    def __init__(self, grown: list[list[list[Array]]]) -> None:
        self._folds = []
        for nodes, values, trees in (zip(*batches, strict=True) for batches in grown):
            roots_and_depths = np.concatenate(trees)
            roots_and_depths[:, 0] += np.cumsum([0, *map(len, nodes[:-1])]).repeat(len(trees[0]))
            self._folds.append((np.concatenate(nodes), np.concatenate(values), roots_and_depths))

    def predict(self, fold: int, view: View) -> Array:
        from samplewise.learners.blend.tree_kernel import PLACES, add_trees

        scores = np.zeros((len(view.lanes), self._folds[fold][1].shape[1]), np.float32)
        add_trees(view.lanes, *self._folds[fold], scores, np.empty(PLACES, np.uint32))
        return scores


def forest(views: list[View], folds: Folds, generator: Any) -> Trees:
    """Deep trees, averaged, of the target less its mean."""
    from samplewise.learners.blend.tree_kernel import Grower

    mean, fewest = np.full_like(folds.Y, folds.constant), max(4, folds.Y.size // _FOREST_CELLS)
    settings = (_FOREST_DEPTH, _FOREST_TRIES, fewest, _FOREST_PENALTY, 1 / _FOREST_TREES)
    tree = partial(Grower(folds.Y, folds.weights, 1, settings, generator).trees, classify=False, boost=False)
    pairs = zip(views, folds.train, strict=True)
    return Trees([[tree(view, rows, mean) for _ in range(_FOREST_TREES)] for view, rows in pairs])


def boosting(views: list[View], Y: Array, scores: Array, shape: tuple[int, int], folds: Folds, generator: Any) -> Trees:
    """Adds trees of this depth and so many tries to the (folds, rows, outputs) scores, while held-out rows gain."""
    from samplewise.learners.blend.tree_kernel import Grower

    penalty = 0.2 if folds.classify else 1.0  # about one row's curvature
    grower = Grower(Y, folds.weights, _CHECK_EVERY, (*shape, _FEWEST_TO_SPLIT, penalty, _RATE), generator)
    grown: list[list[Any]] = [[] for _ in views]
    best, held = np.inf, folds.judged
    for _ in range(round(_ROUNDS / _CHECK_EVERY / len(views) ** 0.29)):
        losses = _losses(Y[held], scores[folds.lots[held], held], folds.classify)
        if (loss := (folds.weights[held] @ losses).sum()) >= best:
            break
        best = loss
        for view, rows, own, batches in zip(views, folds.train, scores, grown, strict=True):
            batches.append(grower.trees(view, rows, own, classify=folds.classify, boost=True))
    return Trees(grown)


def chances(scores: Array) -> Array:
    from samplewise.learners.blend.tree_kernel import write_chances

    write_chances(scores.astype(np.float32, order="C"), found := np.empty(scores.shape, np.float32))
    return found


def _losses(Y: Array, scores: Array, classify: bool) -> Array:
    if not classify:
        return np.square(Y - scores)
    return -np.log(np.abs(1 - Y - chances(scores)) + 1e-6) * (Y if Y.shape[1] > 1 else 1)
