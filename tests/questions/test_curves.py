"""When a curve is summed, and when it is sampled."""

import pytest
from sklearn.tree import ExtraTreeRegressor

import samplewise as sw

POINTS = sw.Discrete([0, 1, 2], [0, 1, 5], [0.3, 0.3, 0.4])


def test_a_sweep_and_an_analysis_both_sample_what_cannot_be_summed():
    options = {"sizes": [3, 6], "repeats": 4}
    grid = sw.complexity_map(ExtraTreeRegressor(), POINTS, param="max_depth", values=[None], **options)
    found = sw.analyze(ExtraTreeRegressor(), POINTS, follow_up=False, **options)
    assert grid.risk[0] == pytest.approx(found.curve.risk)
    assert grid.notes[0] == found.notes[0]
    assert "sampled, not exact, because the sum was refused (The estimator is randomised" in found.notes[0]
