import math

import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from support.exact import two_points

import samplewise as sw


def uniform(points):
    return sw.Discrete(range(points), [i % 3 for i in range(points)], [f"1/{points}"] * points)


@pytest.mark.parametrize(
    ("estimator", "points", "size"),
    [
        (sw.LeastSquares(), 10, 1_000),
        (sw.LeastAbsolute(), 8, 500),
        (DummyRegressor(), 4, 200),
        (RandomForestRegressor(random_state=0), 4, 100),
    ],
)
def test_too_large_an_enumeration_is_refused_with_its_count(estimator, points, size):
    message = f"{math.comb(size + points - 1, points - 1):,} distinct.*learning_curve"
    with pytest.raises(ValueError, match=message):
        sw.exact_curve(estimator, uniform(points), sizes=[2, size])
    with pytest.raises(ValueError, match=message):
        sw.solutions(estimator, uniform(points), size=size)


def test_many_rare_points_are_pruned_rather_than_refused():
    points = sw.Discrete([1] * 10, range(10), [1 - 9e-5] + [1e-5] * 9)
    spread = points.p @ (points.y - points.p @ points.y) ** 2
    assert sw.exact_curve(sw.LeastSquares(), points, sizes=[200]).risk == pytest.approx(spread * 201 / 200, rel=1e-11)


@pytest.mark.parametrize(
    ("estimator", "points", "options", "message"),
    [
        (sw.LeastSquares(), [[1], [2]], {}, "Discrete"),
        (sw.LeastSquares(alpha=-1), two_points(0.1), {}, "alpha"),
        (sw.LeastSquares(), two_points(0.1), {"sizes": range(5)}, "at least 1"),
        (sw.LeastSquares(), two_points(0.1), {"sizes": [0.5]}, "integers"),
        (sw.LeastSquares(), two_points(0.1), {"loss": "log"}, "probabilities"),
        (sw.LeastSquares(), sw.Discrete([1, 2], ["a", "b"], [0.5, 0.5]), {}, "regressor"),
        (sw.LeastSquares(), sw.Discrete([1, 2], [1e200, 0], [0.5, 0.5]), {}, "rescale"),
        (sw.LeastAbsolute(), sw.Discrete([[1, 2]], [1], [1]), {}, "one feature"),
    ],
)
def test_bad_input(estimator, points, options, message):
    with pytest.raises(ValueError, match=message):
        sw.exact_curve(estimator, points, **{"sizes": [1, 2]} | options)
