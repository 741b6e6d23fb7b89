"""The last resorts, which work for any rational rule: one rational fit per count vector."""

import math
from functools import lru_cache

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from samplewise.core.arrays import Floats, Ints
from samplewise.exact.arithmetic import as_integers, sign
from samplewise.exact.counts import VANISHING, count_vectors, every_vector, likely_vectors
from samplewise.exact.effort import expected_vectors
from samplewise.exact.proof.base import Prover
from samplewise.exact.rules.base import RationalRule


class Balls(Prover):
    """The pruned sum again, in ball arithmetic and with far less pruned."""

    def __init__(self, rule: RationalRule, cutoff: float) -> None:
        self.rule, self.cutoff = rule, cutoff
        self.bits = 128 - int(math.log2(cutoff))
        self.risk = lru_cache(2)(self._risk)
        self._factor = lru_cache(100_000)(self._power_over_factorial)

    def seconds(self, sizes: Ints) -> Floats:
        p = self.rule.problem.p
        vectors = expected_vectors(p, sizes, self.cutoff)
        # Where little is pruned and the numbers are short, rationals cost the same and always decide.
        pays = (2 * vectors < expected_vectors(p, sizes, VANISHING)) | (sizes > 2_000)
        return np.where(pays & self.rule.bounded, vectors * self.rule.seconds_per_solve, np.inf)

    def sign(self, earlier: int, later: int) -> float:
        with ctx.workprec(self.bits):
            before = self.risk(earlier)
            return sign(self.risk(later) - before)

    def _power_over_factorial(self, point: int, count: int) -> arb:
        return arb(self.rule.problem.exact_p[point]) ** count / arb.fac_ui(count)

    def _risk(self, size: int) -> arb:
        (batch,) = likely_vectors(self.rule.problem.exact_p, np.array([size]), self.cutoff)
        total = arb(0)
        # Padding repeats count vectors, and must not be added twice.
        for counts in np.unique(batch.counts[:, 0].T.astype(int), axis=0).tolist():
            factors = (self._factor(point, count) for point, count in enumerate(counts))
            total += math.prod(factors) * self.rule.exact_risk(counts)
        return total * arb.fac_ui(size) + arb(0, 2 * float(batch.dropped[0]) + 1e-300) * self.rule.ceiling


class Rationals(Prover):
    """The whole sum, exactly. Only this can prove that a step is zero."""

    def __init__(self, rule: RationalRule) -> None:
        self.rule = rule
        self.numerators, self.denominator = as_integers(rule.problem.exact_p)
        self.risk = lru_cache(2)(self._risk)

    def seconds(self, sizes: Ints) -> Floats:
        points = self.rule.problem.points
        vectors = np.array([min(count_vectors(size, points), 10**18) for size in sizes.tolist()], dtype=float)
        bits = sizes * float(self.denominator.bit_length())
        return vectors * (self.rule.seconds_per_solve + 1e-10 * bits**1.25)

    def sign(self, earlier: int, later: int) -> float:
        before = self.risk(earlier)
        return sign(self.risk(later) - before)

    def _risk(self, size: int) -> fmpq:
        # Summing the excess over one model's risk skips the long weights wherever the risk is the same.
        base = self.rule.exact_risk([max(1, round(size * p)) for p in self.rule.problem.p])
        terms = [
            excess * self._weight(counts)
            for counts in every_vector(size, self.rule.problem.points)
            if (excess := self.rule.exact_risk(counts) - base)
        ]
        # Adding in pairs keeps the denominators short for as long as possible.
        while len(terms) > 1:
            terms = [sum(terms[i : i + 2], fmpq(0)) for i in range(0, len(terms), 2)]
        return base + sum(terms, fmpq(0)) / fmpz(self.denominator) ** size

    def _weight(self, counts: list[int]) -> fmpz:
        weight, drawn = fmpz(1), 0
        for numerator, count in zip(self.numerators, counts, strict=True):
            drawn += count
            weight *= fmpz.bin_uiui(drawn, count) * fmpz(numerator) ** count
        return weight
