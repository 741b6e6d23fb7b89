"""The members that are sums of trees."""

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

    def __init__(self, grown: list[list[tuple[Array, Array, int]]]) -> None:
        self._folds = []
        for nodes, values, depths in (zip(*trees, strict=True) for trees in grown):
            roots = np.cumsum([0, *map(len, nodes[:-1])])
            self._folds.append((np.concatenate(nodes), np.concatenate(values), np.column_stack([roots, depths])))

    def predict(self, fold: int, view: View) -> Array:
        from samplewise.learners.blend.tree_kernel import PLACES, add_trees

        scores = np.zeros((len(view.lanes), self._folds[fold][1].shape[1]), np.float32)
        add_trees(view.lanes, *self._folds[fold], scores, np.empty(PLACES, np.uint32))
        return scores


def forest(views: list[View], folds: Folds, generator: Any) -> Trees:
    """Deep trees, averaged, of the target less its mean."""
    from samplewise.learners.blend.tree_kernel import Grower

    masses = np.ones_like(folds.Y) * folds.weights[:, None].astype(np.float32)
    pulls, fewest = masses * (folds.Y - folds.constant).astype(np.float32), max(4, masses.size // _FOREST_CELLS)
    settings = (_FOREST_DEPTH, _FOREST_TRIES, fewest, _FOREST_PENALTY, 1 / _FOREST_TREES)
    grower, pairs = Grower(masses.shape, settings, generator), zip(views, folds.train, strict=True)
    return Trees([[grower.tree(view, rows, pulls, masses) for _ in range(_FOREST_TREES)] for view, rows in pairs])


def boosting(views: list[View], Y: Array, scores: Array, shape: tuple[int, int], folds: Folds, generator: Any) -> Trees:
    """Adds trees of this depth and so many tries to the (folds, rows, outputs) scores, while held-out rows gain."""
    from samplewise.learners.blend.tree_kernel import PLACES, Grower, add_trees

    penalty = 0.2 if folds.classify else 1.0  # about one row's curvature
    grower = Grower(Y.shape, (*shape, _FEWEST_TO_SPLIT, penalty, _RATE), generator)
    weights, held = np.ones_like(Y) * folds.weights[:, None].astype(np.float32), folds.judged
    grown: list[list[Any]] = [[] for _ in views]
    best, whole, places = np.inf, np.array([[0, shape[0]]]), np.empty(PLACES, np.uint32)
    for done in range(round(_ROUNDS / len(views) ** 0.29)):
        if done % _CHECK_EVERY == 0:
            if (
                loss := np.vdot(_losses(Y[held], scores[folds.lots[held], held], folds.classify), weights[held])
            ) >= best:
                break
            best = loss
        for view, rows, own, trees in zip(views, folds.train, scores, grown, strict=True):
            said = chances(own) if folds.classify else own
            masses = (1 - said) * said * weights if folds.classify else weights
            trees.append(grower.tree(view, rows, (Y - said) * weights, masses))
            add_trees(view.lanes, *trees[-1][:2], whole, own, places)
    return Trees(grown)


def chances(scores: Array) -> Array:
    """Of the second of two classes, or of each of more."""
    odds = np.exp(np.minimum(scores, 60))
    return np.divide(odds, 1 + odds if odds.shape[1] == 1 else np.einsum("ik->i", odds)[:, None] + 1e-35, out=odds)


def _losses(Y: Array, scores: Array, classify: bool) -> Array:
    if not classify:
        return np.square(Y - scores)
    return -np.log(np.abs(1 - Y - chances(scores)) + 1e-6) * (Y if Y.shape[1] > 1 else 1)
