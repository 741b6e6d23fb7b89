"""What a user with a few of a table's rows would measure: the three models on the same draws."""

import numpy as np
from hindsight.tasks import MODELS, Population

import samplewise as sw
from samplewise.core.curve import Curve

HALVINGS = 5
"""The sizes are the pool and its halves, which every default grid holds, down to a sixteenth or to `FEWEST_ROWS`."""
FEWEST_ROWS = 10
FEWEST_EVENTS = 3
_TABLE_ROWS = {100: 0, 500: 0, 1_500: 13_000, 5_000: 30_000}
"""For each size of sample, the rows that a table needs to show what several times as many buy."""
_SEEDS = {100: (0,), 500: (0, 1), 1_500: (0,), 5_000: (0,)}


def plan(rows: int) -> list[tuple[int, int]]:
    """The size and seed of each sample of a table of so many rows."""
    return [(size, seed) for size, least in _TABLE_ROWS.items() if rows >= least for seed in _SEEDS[size]]


def measured(table: Population, rows: int, seed: int) -> list[dict[str, Curve]]:
    """The curves by model, for each loss; none if the sample holds next to nothing but one class."""
    chosen = np.random.default_rng([rows, seed]).choice(len(table.y), rows, replace=False)
    X, y = table.X[chosen], table.y[chosen]
    counts = np.unique(y, return_counts=True)[1]
    if table.classes and rows - counts.max() < FEWEST_EVENTS:
        return []
    source = sw.Table(X, y)
    sizes = [size for k in reversed(range(HALVINGS)) if (size := source.pool // 2**k) >= FEWEST_ROWS]
    options = {"losses": table.losses, "sizes": sizes, "random_state": seed}
    kind = {"classify": bool(table.classes), "impute": bool(np.isnan(X).any())}
    found = {name: sw.learning_curves(sw.named_model(name, **kind), source, **options) for name in MODELS}
    return [{name: found[name][loss] for name in MODELS} for loss in table.losses]
