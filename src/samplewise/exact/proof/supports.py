"""Least squares on points that one line fits exactly.

The fit then depends only on which points were drawn. By inclusion and exclusion the risk is a sum of
exponentials, Σ c(T)·p(T)ⁿ over the sets T of points, which is cheap at any size.
"""

from collections import defaultdict
from functools import cached_property
from itertools import compress

import numpy as np
from flint import arb, ctx, fmpq

from samplewise.core.arrays import Floats, Ints
from samplewise.exact.arithmetic import sign
from samplewise.exact.proof.base import Prover
from samplewise.exact.rules.squares import Squares

_MOST_POINTS = 16


def depends_on_support_alone(rule: Squares) -> bool:
    """A point at the origin has no say in a line through the origin, so it need not lie on the line."""
    design = rule.design
    residuals = rule.residuals([1] * rule.problem.points)
    return not any(gap and (design.fit_intercept or any(x)) for gap, x in zip(residuals, design.X, strict=True))


class Supports(Prover):
    def __init__(self, rule: Squares) -> None:
        self.rule = rule

    @cached_property
    def terms(self) -> list[tuple[fmpq, fmpq]]:
        """The pairs (c, p) with p < 1: the part of the risk that changes with the size."""
        p = self.rule.problem.exact_p
        members = [[mask >> point & 1 for point in range(len(p))] for mask in range(1, 2 ** len(p))]
        factors = [fmpq(0), *map(self.rule.exact_risk, members)]
        for bit in (1 << point for point in range(len(p))):
            for mask in range(len(factors)):
                if not mask & bit:
                    factors[mask] -= factors[mask | bit]
        by_base: defaultdict[fmpq, fmpq] = defaultdict(fmpq)
        for factor, member in zip(factors[1:-1], members, strict=False):
            if factor:
                by_base[sum(compress(p, member), fmpq(0))] += factor
        return [(factor, base) for base, factor in by_base.items() if factor]

    def seconds(self, sizes: Ints) -> Floats:
        affordable = self.rule.problem.points <= _MOST_POINTS
        return np.full(len(sizes), 3e-6 * len(self.terms) if affordable else np.inf)

    def sign(self, earlier: int, later: int) -> float:
        with ctx.workprec(192):
            return sign(sum((c * (arb(p) ** later - arb(p) ** earlier) for c, p in self.terms), arb(0)))
