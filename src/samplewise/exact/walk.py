"""The chance that the least-absolute learner takes the steeper of two slopes, by a recurrence in balls.

It does so when the point with the lesser slope, of probability p, is drawn k < threshold·n times. That is a
binomial CDF at the largest such k. From n − 1 to n it changes by one term. If k stays, it falls by
p·pmf(k; n − 1). If a new k joins, it rises by (1 − p)·pmf(k; n − 1).
"""

from dataclasses import dataclass

import numpy as np
from flint import arb, ctx, fmpq

from samplewise.core.arrays import Floats, Ints
from samplewise.exact.arithmetic import sign

SECONDS_PER_STEP = 1e-5
_BITS = 1152
"""The radius of a chance grows like n²·2^−bits, so it stays below the smallest float."""


@dataclass(frozen=True, eq=False)
class Walk:
    """Every array has one row per size.

    Attributes:
        probabilities: The probabilities of the lesser and of the steep slope.
        shares: (sizes, point, slope): the expected share of the rows that are that point, in the training
            sets that give that slope. The points are in the order of their slopes.
        signs: The proved sign of the change in the steep slope's chance since the size before, else NaN.
    """

    probabilities: Floats
    shares: Floats
    signs: Floats


def largest_count(threshold: fmpq, size: int) -> int:
    return (size * int(threshold.p) - 1) // int(threshold.q)


def walk(probability: fmpq, threshold: fmpq, sizes: Ints) -> Walk:
    top, bottom = int(threshold.p), int(threshold.q)
    rows, signs = [], []
    with ctx.workprec(_BITS):
        p, q = arb(probability), arb(1 - probability)
        # `edge` is pmf(k; n). The chances are kept apart, so that neither is 1 minus a rounded number.
        n, k, edge, lesser, steep = 1, 0, q, p, q
        spare = q
        for size in sizes.tolist():
            change = arb(0)
            while n < size:
                n += 1
                if (k + 1) * bottom < n * top:
                    k += 1
                    edge = edge * p * n / k
                    spare = edge * (n - k) / n
                    change += spare
                else:
                    change -= p * edge
                    spare = edge * q
                    edge = spare * n / (n - k)
            steep, lesser = steep + change, lesser - change
            signs.append(sign(change))
            # `spare` is (1 − p)·pmf(k; n − 1): the chance that one more draw of the point would flip the fit.
            first_steep, first_lesser = p * (steep - spare), p * (lesser + spare)
            balls = (lesser, steep, first_lesser, first_steep, lesser - first_lesser, steep - first_steep)
            rows.append(list(map(float, balls)))
    table = np.abs(rows)  # A share of 0 may come out as −0.
    return Walk(table[:, :2], table[:, 2:].reshape(-1, 2, 2), np.array(signs))
