"""Cuts rows in a given order into nested training sets."""

from dataclasses import replace

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.rows import Rows
from samplewise.core.task import Task
from samplewise.sources.base import Request, Training


def encoded(rows: Rows, task: Task) -> Rows:
    return replace(rows, y=task.encode(rows.y))


def nest(rows: Rows, request: Request, groups: Ints | None = None) -> Training:
    """Training sets as prefixes of `rows`, which hold encoded targets and keep each group together."""
    cuts = _cuts(groups, request.sizes)
    if not request.task.classifier:
        return Training(rows.select(slice(cuts[-1])), cuts)
    _, firsts = np.unique(rows.y, return_index=True)
    complete = request.sizes >= len(firsts)
    swapped = complete & (cuts <= firsts.max())
    order = None
    if swapped.any():
        # With each class's first row (or group) in front, a prefix that had them all keeps the same rows,
        # and one that lacked a class trades its last row for it. Fits still see the rows in their first order, since
        # a model that breaks ties by position would favour the rare classes at every size.
        units = np.arange(len(rows)) if groups is None else groups
        front = np.isin(units, units[firsts])
        order = np.argsort(~front, kind="stable")
        rows = rows.select(order)
        cuts = _cuts(None if groups is None else groups[order], request.sizes)
        cuts = np.where(complete, np.maximum(cuts, front.sum()), cuts)
    return Training(
        rows.select(slice(cuts[-1])), cuts, swapped, order[: cuts[-1]] if order is not None and request.rotate else None
    )


def _cuts(groups: Ints | None, sizes: Ints) -> Ints:
    """Each size, moved to the nearest end of a group."""
    if groups is None:
        return sizes
    ends = np.append(np.flatnonzero(np.diff(groups)) + 1, len(groups))
    return ends[np.searchsorted((ends[:-1] + ends[1:]) / 2, sizes, side="right")]
