import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from samplewise.paths.nearest import Distances, RunningNearest


@given(
    seed=st.integers(0, 1000),
    k=st.integers(1, 20),
    sizes=st.lists(st.integers(20, 200), min_size=2, max_size=12).map(sorted),
    by_products=st.booleans(),
)
def test_of_tied_rows_the_earlier_is_nearer(seed, k, sizes, by_products):
    points = np.random.default_rng(seed).integers(4, size=(210, 3)).astype(float)
    train, queries = points[:200], points[200:]
    nearest = RunningNearest(Distances(train, 2, by_products), queries, k)
    found = [rows[which] for part in np.array_split(sizes, 2) for which, _, rows in nearest.walk(part)]
    squared = np.square(queries[:, None] - train).sum(axis=2)
    expected = [squared[:, :size].argsort(axis=1, kind="stable")[:, :k] for size in sizes]
    np.testing.assert_array_equal(np.concatenate(found), expected)
