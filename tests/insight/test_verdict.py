"""Cases whose right decision is known by construction."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from support.models import linear_rows

import samplewise as sw


def bent(rows):
    X, y = linear_rows(rows, noise=0.3)
    return X, y + 2 * X[:, 0] ** 2


def pure_noise(rows):
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, 20)), rng.random(rows) < 0.1


@pytest.mark.parametrize(
    ("model", "rows", "action", "reason"),
    [
        (KNeighborsRegressor(), linear_rows(1000, 6, noise=0.1), "collect", "falling"),
        (Ridge(), linear_rows(150, 50), "collect", "falling"),
        (Ridge(), bent(4000), "change-model", "stalled"),
        (Ridge(), linear_rows(4000, 2), "stop", "at-floor"),
        (sw.LeastSquares(), linear_rows(300, noise=0), "stop", "at-floor"),
        (sw.LeastSquares(), linear_rows(130, 104, noise=20), "change-model", "rising"),
        (LogisticRegression(), pure_noise(500), "change-model", "no-better-than-constant"),
    ],
)
def test_the_verdict(model, rows, action, reason):
    verdict = sw.analyze(model, *rows, rivals=False, follow_up=False).verdict
    assert (verdict.action, verdict.reason) == (action, reason)


def test_one_size_or_one_repeat_gives_no_advice():
    for options in ({"sizes": [40]}, {"repeats": 1}):
        verdict = sw.analyze(Ridge(), *linear_rows(100, 20), rivals=False, follow_up=False, **options).verdict
        assert (verdict.action, verdict.confidence) == ("unsure", "low")


def test_a_loss_that_is_negative_is_judged_from_that_of_perfect_predictions():
    rows, once = linear_rows(150, 20), {"rivals": False, "follow_up": False}
    shifted = sw.analyze(Ridge(), *rows, loss=lambda y, p: np.abs(y - p) - 100, **once)
    assert shifted.verdict.action == sw.analyze(Ridge(), *rows, loss="absolute", **once).verdict.action == "collect"
