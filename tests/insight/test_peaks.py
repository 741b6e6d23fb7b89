"""The one peak finder."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from samplewise.insight.peaks import tallest_peak


@given(st.lists(st.integers(0, 6), min_size=1, max_size=10), st.integers(0, 3))
def test_it_matches_the_definition(level, least):
    rises = {
        i: level[i] - min(level[:i])
        for i in range(1, len(level))
        if level[i - 1] < level[i] == max(level[i:]) > min(level[i:]) and level[i] - min(level[:i]) > least
    }
    assert tallest_peak(np.array(level), lambda top, rise: rise > least) == max(rises, key=rises.get, default=None)


def test_missing_levels_are_passed_over():
    assert tallest_peak(np.array([np.nan, 1, np.nan, 3, np.nan, 2, np.nan])) == 3
    assert tallest_peak(np.array([np.nan, 3, 2])) is None
