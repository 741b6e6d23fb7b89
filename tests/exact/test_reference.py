"""Curves that were computed separately, in rational arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, QuantileRegressor, Ridge
from support.exact import through_origin

import samplewise as sw

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())


def ours(case):
    return through_origin(float(case["alpha"])) if "alpha" in case else sw.LeastAbsolute()


def scikit_learns(case):
    if "alpha" not in case:
        return QuantileRegressor(alpha=0, fit_intercept=False)
    alpha = float(case["alpha"])
    return Ridge(alpha, fit_intercept=False) if alpha else LinearRegression(fit_intercept=False)


@pytest.mark.parametrize("learner", [ours, scikit_learns])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_curve(case, learner):
    points = sw.Discrete(case["x"], case["y"], case["p"])
    curve = sw.exact_curve(learner(case), points, sizes=case["sizes"], loss=case["loss"])
    for name in {"risk", "bias", "variance", "noise"} & set(case):
        np.testing.assert_allclose(getattr(curve, name), case[name], rtol=1e-11, atol=0, err_msg=name)
    assert ((curve.low <= case["risk"]) & (case["risk"] <= curve.high)).all()
    assert (curve.high - curve.low < 1e-11 * curve.risk).all()
    assert curve.method == "exact"
    assert curve.setup["proved"]


@pytest.mark.parametrize("case", [case for case in CASES if "p_steep" in case], ids=lambda case: case["name"])
def test_chance_of_the_steep_slope(case):
    points = sw.Discrete(case["x"], case["y"], case["p"])
    tables = [sw.solutions(sw.LeastAbsolute(), points, size=size) for size in case["sizes"]]
    np.testing.assert_allclose([table.probability.iloc[-1] for table in tables], case["p_steep"], rtol=1e-11)
