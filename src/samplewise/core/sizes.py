"""Grids of training sizes: the user's, checked, or a default one."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints

MOST_SIZES = 1_000_000
FAR_BELOW = 10
"""What happens with this many times fewer rows than a table has does not bear on the answer."""
_MOST_ROWS = 2**31 - 1


def check_sizes(sizes: Any, pool: int | None = None) -> Ints:
    """Sorted, distinct row counts. Integers are rows; floats are fractions of `pool`."""
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise ValueError(f"sizes must be a list such as [20, 50, 100] or range(1, 41), not {sizes!r}.")
    if hasattr(sizes, "__len__") and len(sizes) > MOST_SIZES:  # type: ignore[arg-type]
        raise ValueError(f"A curve can have at most {MOST_SIZES:,} sizes. Leave some out.")
    if isinstance(sizes, range) and sizes and max(abs(sizes[0]), abs(sizes[-1])) < _MOST_ROWS:
        rows = np.arange(sizes.start, sizes.stop, sizes.step)
    elif isinstance(sizes, np.ndarray) and sizes.ndim == 1 and sizes.dtype.kind in "iu":
        rows = sizes
    else:
        rows = np.array([size if type(size) is int else _rows(size, pool) for size in sizes])
    if not len(rows):
        raise ValueError("sizes is empty; give at least one training size.")
    if rows.min() < 1:
        raise ValueError(f"A training size must be at least 1 row, not {rows.min()}.")
    if rows.max() > (largest := pool or _MOST_ROWS):
        raise ValueError(
            f"The size {rows.max():,} is more than the rows available for training. "
            f"The largest allowed size is {largest}."
        )
    rows = rows.astype(np.int64)
    return rows if (np.diff(rows) > 0).all() else np.unique(rows)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def check_count(name: str, count: Any, least: int, most: int, limit: str = "") -> None:
    if not (is_number(count) and isinstance(count, Integral) and least <= int(count) <= most):
        raise ValueError(
            f"{name} must be a whole number from {least} to {most:,}{limit and ', '}{limit}, not {count!r}."
        )


def _rows(size: Any, pool: int | None) -> int:
    if not is_number(size):
        raise ValueError(f"sizes must hold numbers, not {size!r}.")
    if isinstance(size, Integral):
        return int(size)
    if pool is None:
        raise ValueError(f"This source has no fixed rows to take a fraction of; give sizes as integers, not {size}.")
    if not 0 < float(size) <= 1:
        raise ValueError(
            f"A float size is a fraction of the training rows, above 0 and at most 1, not {size}. "
            f"Write rows as integers; the largest allowed size is {pool}."
        )
    return max(1, round(float(size) * pool))


def halvings(smallest: int, largest: int) -> list[int]:
    """`largest`, half of it, and so on down to `smallest`. Below a 32nd, which no decision rests on, every other."""
    sizes = [largest >> times for times in (*range(5), *range(5, largest.bit_length(), 2))]
    return sorted({smallest, largest, *(size for size in sizes if size >= 1.4 * smallest)})


def filled_in(sizes: Iterable[int], points: int, ceiling: int) -> Ints:
    """`sizes`, with the widest gaps below `ceiling` split until there are `points`. Of equal gaps, the later."""
    grid = np.unique(list(sizes))
    while len(grid) < points:
        ratios = np.where((np.diff(grid) > 1) & (grid[1:] <= ceiling), np.log2(grid[1:] / grid[:-1]).round(1), -1)
        if not (ratios >= 0).any():
            break
        widest = len(ratios) - 1 - int(ratios[::-1].argmax())
        grid = np.insert(grid, widest + 1, round(np.sqrt(float(grid[widest]) * grid[widest + 1])))
    return grid


def geometric_sizes(smallest: int, largest: int, points: int, landmarks: Iterable[int] = ()) -> Ints:
    """About `points` sizes in equal ratios. Each landmark in range replaces a size close to it, or joins them."""
    grid = np.geomspace(smallest, largest, points)
    half_step = np.log(largest / smallest) / max(points - 1, 1) / 2
    marks = [size for size in landmarks if smallest <= size <= largest]
    for mark in marks:
        grid = grid[np.abs(np.log(grid / mark)) >= 0.8 * half_step]
    return np.unique(np.concatenate([grid.round(), marks, [smallest, largest]]).astype(np.int64))
