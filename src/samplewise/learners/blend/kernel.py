"""The member that predicts from similar rows, by a distance that it learns."""

from typing import Any

import numpy as np
from scipy.linalg.lapack import sposv

from samplewise.core.arrays import Array, Floats

_REGION = 320  # rows that are solved together; a longer table is cut into such regions
_OVERLAP = 0.1  # of two neighbouring regions
_LEAST_SPREAD = 0.2  # so that a rare flag is not stretched until it decides every distance
_WIDTH = 0.4  # of the kernel, in typical distances between rows
_METRIC_ROWS, _METRIC_STEPS, _METRIC_PENALTY, _METRIC_OUTPUTS = 600, 2, 0.1, 6


class Kernel:
    """Matérn kernel ridge on one fold. Directions count by how steeply a first fit changes along them."""

    def __init__(self, X: Array, Y: Array, weights: Floats, penalty: float, generator: np.random.Generator) -> None:
        self._centre, Y = X.mean(axis=0), Y.astype(np.float32)
        X, slack = X - self._centre, np.clip(1 / weights, 0.1, 1e6)
        self._metric = _scaled(X, np.diag(1 / np.maximum(X.std(axis=0), _LEAST_SPREAD)))
        outputs = Y[:_METRIC_ROWS]
        if Y.shape[1] > _METRIC_OUTPUTS:
            outputs = outputs @ generator.standard_normal((Y.shape[1], _METRIC_OUTPUTS), dtype=np.float32)
        for _ in range(_METRIC_STEPS):
            rows = X[:_METRIC_ROWS] @ self._metric
            self._metric = _scaled(X, self._metric @ _steepness(rows, outputs, slack[:_METRIC_ROWS]))
        self._regions = _regions(X @ self._metric, Y, penalty * slack)

    def predict(self, X: Array) -> Array:
        return _predict(self._regions, (X - self._centre) @ self._metric)


def _scaled(X: Array, metric: Array) -> Array:
    spread = np.sqrt(2 * np.square(X[:_METRIC_ROWS] @ metric).sum(axis=1).mean())
    return (metric / (_WIDTH * spread) if spread > 1e-15 else 0 * metric).astype(np.float32)


def _similarity(A: Array, B: Array, *, slope: bool = False) -> Array:
    from samplewise.learners.blend.loops import matern

    similarity = A @ (-2 * B.T)
    matern(similarity, np.square(A).sum(axis=1), np.square(B, dtype=A.dtype).sum(axis=1), slope)
    return similarity


def _solve(X: Array, Y: Array, penalties: Floats) -> Array:
    gram = _similarity(X, X)
    gram.flat[:: len(X) + 1] += penalties
    _, dual, failed = sposv(gram.T, Y, lower=True, overwrite_a=True)
    return 0 * Y if failed else dual


def _steepness(X: Array, Y: Array, slack: Floats) -> Array:
    """The root of the mean outer product of a fit's gradients, drawn halfway to its diagonal."""
    dual, decay = _solve(X, Y, _METRIC_PENALTY * slack), _similarity(X, X, slope=True)
    gradients = np.vstack([decay @ (X * each[:, None]) - (decay @ each)[:, None] * X for each in dual.T])
    products = gradients.T @ gradients
    values, vectors = np.linalg.eigh(products + np.diag(products.diagonal()))
    return (vectors * np.sqrt(np.abs(values))) @ vectors.T


def _regions(X: Array, Y: Array, penalties: Floats) -> tuple[Any, ...]:
    """Either rows and their coefficients, or a direction, a cut across it, and the regions on its two sides."""
    if len(X) <= _REGION:
        return X, _solve(X, Y, penalties)
    centred, direction = X - X.mean(axis=0), X[0] - X[1]
    for _ in range(3):  # towards the direction in which the rows spread most
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) + 1e-30
    order, side = np.argsort(X @ direction, kind="stable"), int(len(X) * (1 + _OVERLAP) / 2)
    halves = (_regions(X[rows], Y[rows], penalties[rows]) for rows in (order[:side], order[-side:]))
    return direction, np.median(X @ direction) + 1e-4, *halves


def _predict(regions: tuple[Any, ...], X: Array) -> Array:
    if len(regions) == 2:
        return _similarity(X, regions[0]) @ regions[1]
    direction, cut, low, high = regions
    above = X @ direction > cut
    answers = np.empty((len(X), (below := _predict(low, X[~above])).shape[1]))
    answers[~above], answers[above] = below, _predict(high, X[above])
    return answers
