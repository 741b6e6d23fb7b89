"""Finds rows that repeat."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Array
from samplewise.core.rows import Rows
from samplewise.core.words import counted

_SHUFFLES = 15
_HASHED_CELLS = 50_000  # chunks that stay in the processor's cache


def row_hashes(rows: Rows) -> Array | None:
    """One number per row, equal for rows with equal features; None for forms that cannot be compared."""
    X = rows.X
    if sparse.issparse(X):
        return pd.util.hash_array(X @ np.random.default_rng(0).random(X.shape[1]))[rows.index]
    if isinstance(X, np.ndarray) and X.dtype.kind in "fiub":
        X = X.reshape(len(X), -1)
        odd = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) | np.uint64(1)
        chunks = np.array_split(X, 1 + X.size // _HASHED_CELLS)
        return np.concatenate([pd.util.hash_array(c.ravel()).reshape(c.shape) @ odd for c in chunks])[rows.index]
    try:
        return pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy()[rows.index]
    except (TypeError, ValueError):
        return None


def rows_to_hold(hashes: Array | None, distinct: int, generator: np.random.Generator) -> int:
    """The median size of a random subset with this many distinct rows."""
    if hashes is None or len(pd.unique(hashes)) <= distinct:
        return distinct
    firsts = (np.flatnonzero(~pd.Index(generator.permutation(hashes)).duplicated()) for _ in range(_SHUFFLES))
    return 1 + int(np.median([positions[distinct - 1] for positions in firsts]))


def duplicate_notes(rows: Rows, hashes: Array | None, own_test: Rows | None, groups: Array | None) -> Iterator[str]:
    """`hashes` are those of `rows`. Duplicates within one group cannot leak, so they are not counted."""

    def with_target(part: Rows, features: Array) -> Array:
        return features ^ pd.util.hash_array(part.y.astype(object if rows.y.dtype.kind == "U" else float))

    if hashes is None:
        return
    keys = with_target(rows, hashes)
    if own_test is not None:
        tested = row_hashes(own_test)
        if tested is not None and (shared := int(np.isin(with_target(own_test, tested), keys).sum())):
            yield f"Duplicates of training rows make up {counted(shared, 'test row')}. They leak and flatter the risk."
        return
    places = len(keys) if groups is None else len(pd.unique(keys ^ pd.util.hash_array(groups)))
    if copies := places - len(pd.unique(keys)):
        yield (
            f"The table has {counted(copies, 'exact duplicate row')} among {len(keys):,}. Where they are copies "
            "rather than coincidences, they leak between training and test rows and flatter the risk."
        )
