"""The members that are sums of trees."""

from typing import Any, NamedTuple

import numpy as np

from samplewise.core.arrays import Array
from samplewise.learners.blend.features import View
from samplewise.learners.blend.folds import Folds

_WINDOW = 8192  # rows of a node on which its cut is chosen
_CHECK_EVERY = 10
_FOREST_TREES, _FOREST_CELLS = 16, 50_000
_MOST_ROWS = 200_000


class Recipe(NamedTuple):
    depth: int
    tries: int
    rate: float
    rounds: int


class Trees:
    """Holds each fold's trees end to end."""

    def __init__(self, grown: list[list[tuple[Array, Array, int]]]) -> None:
        self._folds = []
        for nodes, values, depths in (zip(*trees, strict=True) for trees in grown):
            roots = np.cumsum([0, *map(len, nodes[:-1])])
            self._folds.append((np.concatenate(nodes), np.concatenate(values), np.column_stack([roots, depths])))

    def predict(self, fold: int, view: View) -> Array:
        from samplewise.learners.blend.tree_kernel import add_trees

        scores = np.zeros((len(view.values), self._folds[fold][1].shape[1]), np.float32)
        add_trees(view.blocks, *self._folds[fold], scores)
        return scores


def forest(views: list[View], Y: Array, folds: Folds, generator: np.random.Generator) -> Trees:
    """Deep trees of `Y`, averaged."""
    from samplewise.learners.blend.tree_kernel import Grower

    masses = np.ones_like(Y) * folds.weights[:, None].astype(np.float32)
    fewest = max(4, Y.size // _FOREST_CELLS * 4)
    grower, pulls = Grower(*Y.shape, 4 * len(Y) // fewest * 2 + 9, generator), masses * Y
    settings = (24, fewest, max(2, len(views[0].blocks)), _WINDOW, 0.3, 1 / _FOREST_TREES)
    return Trees(
        [
            [grower.tree(view.blocks, rows.astype(np.uint32), pulls, masses, *settings) for _ in range(_FOREST_TREES)]
            for view, rows in zip(views, folds.train, strict=True)
        ]
    )


def boosting(
    views: list[View], Y: Array, scores: Array, classify: bool, recipe: Recipe, folds: Folds, generator: Any
) -> Trees:
    """Adds to the (folds, rows, outputs) scores, in all folds at once, while the held-out rows gain."""
    from samplewise.learners.blend.tree_kernel import Grower, add_trees

    grower, scores = Grower(*Y.shape, 2 ** (recipe.depth + 1), generator), scores.astype(np.float32, order="C")
    weights = folds.weights[:, None].astype(np.float32)
    masses, train = np.ones_like(scores) * weights, [rows.astype(np.uint32) for rows in folds.train]
    held = np.concatenate(folds.held)
    tries = max(recipe.tries, len(views[0].blocks))
    settings = (recipe.depth, 8, tries, _WINDOW, 0.2 if classify else 1.0, recipe.rate)
    grown: list[list[Any]] = [[] for _ in views]
    best, whole = np.inf, np.array([[0, recipe.depth]])
    for done in range(recipe.rounds):
        fitted = chances(scores) if classify else scores
        if done % _CHECK_EVERY == 0:
            said = fitted[folds.lots[held], held]
            losses = -np.log(np.abs(1 - Y[held] - said) + 1e-6) if classify else np.square(Y[held] - said)
            if (loss := ((losses * Y[held] if Y.shape[1] > 1 else losses) * weights[held]).sum()) >= best:
                break
            best = loss
        if classify:
            masses = (1 - fitted) * fitted * weights
        pulls = (Y - fitted) * weights
        for fold, view in enumerate(views):
            grown[fold].append(tree := grower.tree(view.blocks, train[fold], pulls[fold], masses[fold], *settings))
            add_trees(view.blocks, tree[0], tree[1], whole, scores[fold])
    return Trees(grown)


def chances(scores: Array) -> Array:
    """Of the second of two classes, or of each of more."""
    odds = np.exp(scores.clip(-30, 30))
    return np.divide(odds, 1 + odds if scores.shape[-1] == 1 else np.einsum("...k->...", odds)[..., None], out=odds)
