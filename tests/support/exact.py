"""A plain enumeration in Fractions that shares no code with the library, and the paper's distributions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise

from hypothesis import strategies as st

import samplewise as sw

LOSSES = {"squared": lambda a, b: (a - b) ** 2, "absolute": lambda a, b: abs(a - b)}


def two_points(p_a, x_b="1/10"):
    return sw.Discrete([1, x_b], [1, 1], [p_a, 1 - Fraction(str(p_a))])


def through_origin(alpha=0):
    return sw.LeastSquares(alpha=alpha, fit_intercept=False)


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def any_solution(matrix, right):
    """Gauss-Jordan elimination of a consistent system, with 0 for the free unknowns."""
    rows, pivots = [[*row, value] for row, value in zip(matrix, right, strict=True)], {}
    for column in range(len(rows)):
        free = [i for i, row in enumerate(rows) if row[column] and i not in pivots.values()]
        if free:
            pivots[column] = i = free[0]
            pivot = [value / rows[i][column] for value in rows[i]]
            rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
            rows[i] = pivot
    return [rows[pivots[column]][-1] if column in pivots else 0 for column in range(len(rows))]


def least_squares(alpha=0, fit_intercept=False):
    def fit(X, y):
        columns = list(zip(*X, strict=True))
        means = [sum(column) / len(y) * fit_intercept for column in columns]
        columns = [[x - mean for x in column] for column, mean in zip(columns, means, strict=True)]
        gram = [[dot(a, b) + Fraction(str(alpha)) * (a is b) for b in columns] for a in columns]
        # The smallest solution of G·β = b is G·z for any z with G²·z = b.
        z = any_solution([[dot(a, b) for b in gram] for a in gram], [dot(column, y) for column in columns])
        coef = [dot(row, z) for row in gram]
        return coef, sum(y) / len(y) * fit_intercept - dot(coef, means)

    return fit


def least_absolute(X, y):
    rows = [(x, target) for (x,), target in zip(X, y, strict=True)]
    slopes = {target / x for x, target in rows if x} or {Fraction(0)}
    return [min(slopes, key=lambda slope: (sum(abs(t - slope * x) for x, t in rows), slope))], 0


def training_sets(p, size):
    for rows in combinations_with_replacement(range(len(p)), size):
        orders = math.factorial(size) // math.prod(map(math.factorial, Counter(rows).values()))
        if weight := orders * math.prod(p[row] for row in rows):
            yield rows, weight


def _loss(name, y):
    midpoints = [(a + b) / 2 for a, b in pairwise(sorted(set(y)))]
    return LOSSES.get(name, lambda a, b: int(any((a > middle) != (b > middle) for middle in midpoints)))


def enumerate_size(fit, points, size, loss, split=True):
    """The columns of a curve at one size, straight from their definitions."""
    X, y, p = points.exact_X, points.exact_y, points.exact_p
    distance, models, train_risk = _loss(loss, y), Counter(), 0
    for rows, weight in training_sets(p, size):
        coef, intercept = fit([X[row] for row in rows], [y[row] for row in rows])
        predictions = tuple(dot(coef, x) + intercept for x in X)
        models[predictions] += weight
        train_risk += weight * sum(distance(y[row], predictions[row]) for row in rows) / size
    risk = sum(weight * dot(p, list(map(distance, y, model))) for model, weight in models.items())
    if not split:
        return {"risk": risk}
    pairs = ((u * v, list(map(distance, a, b))) for a, u in models.items() for b, v in models.items())
    variance = sum(weight * dot(p, distances) for weight, distances in pairs) / 2
    mass = Counter()
    for x, share in zip(X, p, strict=True):
        mass[x] += share
    same = [(i, j) for i in range(len(p)) for j in range(len(p)) if X[i] == X[j] and p[i]]
    noise = sum(p[i] * p[j] / mass[X[i]] * distance(y[i], y[j]) for i, j in same) / 2
    parts = {"variance": variance, "noise": noise, "bias": risk - variance - noise}
    return {"risk": risk, "train_risk": train_risk, **parts}


def signs_of(risks):
    return [(b > a) - (b < a) for a, b in pairwise(risks)]


NUMBERS = st.sampled_from([1, 0, -1, 2, "1/10", 0.3, "-1/3", 5, 0.5])


@st.composite
def distributions(draw, features=1, most_points=4):
    count = draw(st.integers(1, most_points))

    def several(strategy, length=count):
        return st.lists(strategy, min_size=length, max_size=length)

    weights = draw(several(st.sampled_from([1, 1, 2, 3, 0, 1000])).filter(any))
    X, y = draw(several(several(NUMBERS, features))), draw(several(NUMBERS))
    return sw.Discrete(X, y, [Fraction(weight, sum(weights)) for weight in weights])
