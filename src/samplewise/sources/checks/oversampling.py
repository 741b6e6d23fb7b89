"""Rows that were made up to balance the classes flatter every model, and no split can undo that."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from samplewise.core.arrays import Floats, Ints
from samplewise.core.frames import spelled
from samplewise.sources.checks.cells import FEWEST_ROWS, Cells
from samplewise.sources.checks.copies import find_copies
from samplewise.sources.checks.design import Design, way_back

_MADE_UP = 0.25  # of a class's rows
_RARER = 10  # times as seldom, at least, in some other class
_MOST_CLASSES, _SCREENED_ROWS, _NEIGHBOURS = 10, 60, 15
_FLAT = 0.02  # of another class's spread
_STRAIGHT = 0.02  # in radians; rounding the made-up rows bends their lines a little


def name_oversampling(cells: Cells, design: Design) -> None:
    counts = np.bincount(levels := cells.levels[: cells.trained])
    # Oversampling leaves a class of about the size of the largest.
    classes = np.flatnonzero(counts >= max(FEWEST_ROWS, counts.max() / 5))[:_MOST_CLASSES]
    if not cells.classify or len(classes) < 2 or {design.target, "y"} & set(design.keep) - set(cells.names):
        return
    members = [np.flatnonzero(levels == k) for k in classes]
    for how, measure in (("copy others", _copied), ("lie on lines between others, as after SMOTE", _interpolated)):
        if (shares := measure(cells, design, members)).max() >= _MADE_UP:
            label, share = spelled(cells.targets.tolist()[classes[shares.argmax()]]), float(shares.max())
            text = f"The class {label!r} looks oversampled: {share:.0%} of its rows {how}. Give the rows as collected"
            text += f", or if these are: {way_back('keep', design.target)}."
            design.say("oversampled", text, "critical", design.target, label=label, share=share)
            return


def _copied(cells: Cells, design: Design, members: list[Ints]) -> Floats:
    if (sets := cells.once(find_copies, design)) is None:
        return np.zeros(1)
    extra = np.array([np.mean(sets[rows] != rows) for rows in members])
    repeated = np.array([np.mean(np.unique(sets[rows], return_counts=True)[1] > 1) for rows in members])
    return extra * (extra > _RARER * extra.min()) * (repeated >= _MADE_UP)


def _interpolated(cells: Cells, design: Design, members: list[Ints]) -> Floats:
    numbers = (j for j, kind in enumerate(cells.kinds) if kind == "number" and j not in design.left_out)
    varied = [j for j in numbers if cells.distinct[j] >= FEWEST_ROWS and _varies_in_each(cells, j, members)]
    fine = [j for j in varied if not cells.whole[j]]  # whole numbers are rounded after the interpolation
    if len(columns := fine if len(fine) > 1 else varied) < (2 if len(fine) > 1 else 4):
        return np.zeros(1)
    if (sets := cells.once(find_copies, design)) is not None:  # a row is in line with any two near copies
        members = [rows[sets[rows] == rows] for rows in members]
    angles = np.array([_straightest(cells.points(rows, columns)) for rows in members])
    straight = np.quantile(angles, _MADE_UP, axis=1).max() / _RARER ** (1 + 2 / len(columns))
    return np.mean(angles < min(_STRAIGHT, straight), axis=1)


def _varies_in_each(cells: Cells, j: int, members: list[Ints]) -> bool:
    """A class that all but fixes a column lies in fewer dimensions than the others, and so seems straighter."""
    spreads = [pd.Series(cells.matrix[rows[: 10 * _SCREENED_ROWS], j], dtype=float).std() for rows in members]
    return bool(min(spreads) > _FLAT * max(spreads))


def _straightest(points: Floats) -> Floats:
    """For some rows, the least angle by which a line through the row and two of its neighbours is bent."""
    if (
        len(points) < _NEIGHBOURS or np.linalg.matrix_rank(np.cov(points.T), rtol=1e-3) < 2
    ):  # the whole class is one line
        return np.ones(_SCREENED_ROWS)
    own = points[np.random.default_rng(0).integers(len(points), size=_SCREENED_ROWS)]
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS, algorithm="brute").fit(points)
    steps = points[search.kneighbors(own)[1]] - own[:, None]
    lengths = np.linalg.norm(steps, axis=2).clip(1e-100)
    cosines = np.abs(steps @ steps.transpose(0, 2, 1)) / lengths[:, :, None] / lengths[:, None]
    # On a grid, rows are in line by nature: along an axis, and at distances in a ratio of small whole numbers.
    slanted = np.count_nonzero(steps, axis=2) >= min(3, points.shape[1])
    ratios = 12 * np.minimum(lengths[:, :, None], lengths[:, None]) / np.maximum(lengths[:, :, None], lengths[:, None])
    free = (np.abs(ratios - ratios.round()) > 0.02) & slanted[:, :, None] & slanted[:, None]
    return np.arccos((cosines * free).max(axis=(1, 2)).clip(max=1))
