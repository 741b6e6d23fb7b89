"""The inputs and labellings of a no-free-lunch experiment, and every training set that they can give."""

import itertools
import math
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Ints

MOST_INPUTS = 200
MOST_INPUTS_FOR_ALL = 16
MOST_ROWS = 1_000
MOST_FITS = 300_000


def check_domain(domain: Any) -> Array:
    """The inputs as a matrix. A number k stands for 0, 1, ..., k − 1."""
    if isinstance(domain, Integral):
        count = int(domain)
        X: Array = np.arange(np.clip(count, 0, MOST_INPUTS), dtype=float)
    else:
        try:
            X = np.asarray(domain, dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"domain must be a number of inputs or an array of numbers: {error}") from error
        if X.ndim not in (1, 2):
            raise ValueError(f"domain must be a whole number or have one row per input, not shape {X.shape}.")
        count = len(X)
    if not 2 <= count <= MOST_INPUTS:
        raise ValueError(f"domain must have from 2 to {MOST_INPUTS} inputs, not {count:,}.")
    X = X.reshape(count, -1)
    if len(np.unique(X, axis=0)) < count:
        raise ValueError("domain lists an input twice, and one input cannot have two labels. Drop the copy.")
    return X


def check_labellings(labellings: Any, X: Array) -> Ints:
    """One row of zeros and ones per labelling."""
    inputs = len(X)
    if isinstance(labellings, str) and labellings == "all":
        if inputs > MOST_INPUTS_FOR_ALL:
            raise ValueError(
                f"{inputs} inputs have too many labellings to try them all. "
                f"Use at most {MOST_INPUTS_FOR_ALL} inputs, or list the labellings."
            )
        return np.array(list(itertools.product((0, 1), repeat=inputs)))
    if isinstance(labellings, str) and labellings == "thresholds":
        if X.shape[1] != 1:
            raise ValueError(f"Thresholds need one feature, not {X.shape[1]}. List the labellings instead.")
        return (X[:, 0] >= np.append(np.sort(X[:, 0]), np.inf)[:, None]).astype(np.int64)
    given = np.asarray(labellings, dtype=object)
    if given.ndim != 2 or given.shape[1] != inputs or not len(given) or not np.isin(given, (0, 1)).all():
        raise ValueError(
            f"labellings must be 'all', 'thresholds', or a list of rows with {inputs} zeros and ones each."
        )
    return given.astype(np.int64)


def check_work(labellings: Ints, sizes: Ints, ordered: bool) -> None:
    """Refuse at once an enumeration that would take hours."""
    inputs = labellings.shape[1]
    fits = 0
    for position, size in enumerate(sizes.tolist()):
        for seen in range(1, min(size, inputs) + 1):
            ways = _onto(min(size, MOST_ROWS), seen) if ordered else math.comb(size - 1, seen - 1)
            fits += math.comb(inputs, seen) * ways * min(2**seen, len(labellings))
            if fits > MOST_FITS or size > MOST_ROWS:
                fix = f"Stop at size {sizes[position - 1]}" if position else "Use a smaller size"
                raise ValueError(
                    f"Size {size:,} on {inputs} inputs is past the limit of {MOST_FITS:,} fits and "
                    f"{MOST_ROWS:,} rows. {fix}, or use fewer inputs."
                )


def training_sets(inputs: int, size: int, ordered: bool) -> Iterator[tuple[Ints, float]]:
    """Each sample of `size` rows, with its probability. Unless `ordered`, the sorted one stands for all its orders."""
    if ordered:
        yield from ((np.array(rows), 1 / inputs**size) for rows in itertools.product(range(inputs), repeat=size))
        return
    for rows in itertools.combinations_with_replacement(range(inputs), size):
        orders = math.factorial(size) // math.prod(map(math.factorial, np.bincount(rows)))
        yield np.array(rows), orders / inputs**size


def _onto(size: int, seen: int) -> int:
    """The number of sequences of length `size` that use each of `seen` symbols."""
    return sum((-1) ** i * math.comb(seen, i) * (seen - i) ** size for i in range(seen + 1))
