"""Finds a column that gives the target away."""

import numpy as np
from scipy.sparse import coo_array
from scipy.stats import rankdata

from samplewise.core.arrays import Floats, Ints
from samplewise.sources.checks.cells import FEWEST_ROWS, Cells, standardised
from samplewise.sources.checks.design import Design, way_back

_COMPARED_ROWS = 2_000
# Correlations. A flight's distance has 0.99 with its time, and a diamond's weight 0.96 with its price.
_RELATED, _COPY = 0.7, 0.997
_CLOSE = 0.95  # of the ranks, at least: a few far rows can make any two columns correlate
_SLIPS, _COPY_BUT_FOR_SLIPS = 0.05, 0.9995  # the same, without this share of the rows
# Errors as a share of those of guessing the commonest class. Petal width makes 0.06 on iris, but has many values.
_RELABELLING, _GIVEAWAY = 0.08, 0.02
_MOST_CLASSES = 30
_MOST_LABELS, _ROWS_PER_LABEL = 25, 30  # past both, a column may give the class as an identifier does


def name_leaks(cells: Cells, design: Design) -> None:
    if not cells.has_columns:
        return
    rows = cells.sample[:_COMPARED_ROWS]
    if design.time is not None:
        rows = np.argsort(design.time[: cells.trained], kind="stable")[-_COMPARED_ROWS:]
    leaks = [j for j in cells.suspects if j not in design.left_out and _gives_away(cells, j, rows, design)]
    if 2 * len(leaks) > min(len(cells.names), len(cells.suspects) + 6):  # the target is simply easy
        return
    for name in (cells.names[j] for j in leaks if cells.names[j] not in design.keep):
        text = f"Column {name!r} gives the target away. Drop it, or if it is known in time: {way_back('keep', name)}."
        design.say("leak", text, "critical", name)


def _gives_away(cells: Cells, j: int, rows: Ints, design: Design) -> bool:
    values, levels = cells.matrix[rows, j].astype(float), cells.levels[rows]
    if cells.y.dtype.kind in "fiub" and not cells.is_text(j) and _follows(values, target := cells.y[rows] * 1.0):
        # Yesterday's value is as close to a slow series, but does not know its steps.
        steps = np.nan_to_num(np.diff(rankdata([values, target], axis=1, nan_policy="omit")))
        if design.time is not None and _correlation(*steps) < _RELATED:
            return False
        return not _is_a_term(cells, j, rows)
    classes = np.unique(levels, return_inverse=True)[1]
    return bool(classes.max() < min(len(values) / 2, _MOST_CLASSES)) and _renames(values, cells.is_text(j), classes)


def _correlation(first: Floats, second: Floats) -> float:
    return abs(float(np.mean(standardised(first) * standardised(second))))


def _follows(values: Floats, target: Floats) -> bool:
    """Whether one is a monotone function of the other, but for a little noise or a few slips."""
    known = np.isfinite(values)
    if known.sum() < max(FEWEST_ROWS, len(known) / 4):
        return False
    pair = np.column_stack([values, target])[known]
    ranks = standardised(rankdata(pair, axis=0))
    if (by_rank := _correlation(*ranks.T)) < _RELATED:
        return False
    if by_rank >= _COPY or (by_rank >= _CLOSE and _correlation(*pair.T) >= _COPY):
        return True
    gaps = np.abs(ranks[:, 0] - np.sign(ranks[:, 0] @ ranks[:, 1]) * ranks[:, 1])
    kept = pair[gaps <= np.quantile(gaps, 1 - _SLIPS)]
    return _correlation(*rankdata(kept, axis=0).T) >= _COPY_BUT_FOR_SLIPS


def _is_a_term(cells: Cells, j: int, rows: Ints) -> bool:
    """Whether the column is only the largest term of a linear target: others explain most of what it leaves."""
    target, features = cells.y[rows] * 1.0, np.nan_to_num(cells.matrix[rows].astype(float))

    def left_by(columns: list[int]) -> float:
        basis, centred = standardised(features[:, columns]), standardised(target)
        return float(np.var(centred - basis @ np.linalg.lstsq(basis, centred)[0]))

    others = [
        k for k in range(min(len(cells.names), len(rows) // 4, 50)) if _correlation(features[:, k], target) < _COPY
    ]
    return 10 * left_by([j, *others]) + 1e-12 < left_by([j]) < left_by(others) / 10


def _renames(values: Floats, text: bool, classes: Ints) -> bool:
    """Whether the column alone gives the class: by its labels, by thresholds, or by where it is missing."""
    codes = np.unique(values, return_inverse=True)[1]
    guessing = len(classes) - np.bincount(classes).max()
    errors = len(classes) - coo_array((np.ones(len(codes)), (codes, classes))).tocsr().max(axis=1).sum()
    if codes.max() <= classes.max() + 1:
        return bool(guessing >= 5 and errors <= _RELABELLING * guessing)
    if not text:
        # Along the sorted column, each row that is out of place adds up to two changes of class.
        errors = (np.count_nonzero(np.diff(classes[np.argsort(codes, kind="stable")])) - classes.max() - 1) / 2
    elif codes.max() >= _MOST_LABELS and len(codes) < _ROWS_PER_LABEL * codes.max():
        return False
    return bool(guessing >= FEWEST_ROWS and errors <= _GIVEAWAY * guessing)
