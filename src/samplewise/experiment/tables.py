"""A table like the user's, with fewer rows or other times."""

from samplewise.core.arrays import Array, Ints
from samplewise.sources.table import Table


def rebuilt(table: Table, kept: Ints, time: Array | None) -> Table:
    """The rows at positions `kept` of `table.rows`, each with a `time`, split by the same rules."""
    rows, own = table.rows.select(kept), table.test
    test = None if own is None else (own.features(), own.y, *([] if own.weights is None else [own.weights]))
    return Table(
        rows.features(),
        rows.y,
        groups=None if table.groups is None else table.groups[kept],
        time=time,
        weights=rows.weights,
        stratify=table.stratify,
        test_size=table.test_size,
        test=test,
    )
