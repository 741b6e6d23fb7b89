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
    verdict = sw.analyze(model, *rows, follow_up=False).verdict
    assert (verdict.action, verdict.reason) == (action, reason)


def test_one_size_or_one_repeat_gives_no_advice():
    for options in ({"sizes": [40]}, {"repeats": 1}):
        verdict = sw.analyze(Ridge(), *linear_rows(100, 20), follow_up=False, **options).verdict
        assert (verdict.action, verdict.confidence) == ("unsure", "low")


def test_a_negative_loss_is_judged_by_its_direction():
    rows = linear_rows(150, 20)
    verdict = sw.analyze(Ridge(), *rows, loss=lambda y, p: np.abs(y - p) - 100, follow_up=False).verdict
    assert (verdict.action, verdict.confidence, verdict.recent) == ("collect", "low", None)


def test_gains_from_memorising_copies_are_not_promised_with_confidence():
    X, y = linear_rows(1000, noise=3)
    verdict = sw.analyze(KNeighborsRegressor(1), np.tile(X, (3, 1)), np.tile(y, 3), follow_up=False).verdict
    assert (verdict.action, verdict.confidence) == ("collect", "moderate")
