"""Least squares and ridge, evaluated from counts."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.exact.arithmetic import ROUNDING
from samplewise.exact.counts import NEGLIGIBLE, VANISHING, Batch, likely_vectors
from samplewise.exact.effort import MOST_CELLS, MOST_SECONDS, expected_vectors, too_large
from samplewise.exact.lines import ExactDesign
from samplewise.exact.problem import Problem
from samplewise.exact.rules.base import ASSUMED_CEILING, RationalRule
from samplewise.exact.rules.interpolants import Interpolants, most_subsets
from samplewise.exact.tally import BatchScores
from samplewise.paths.inputs import pieces

_MOST_SUBSETS = 10_000
_MOST_RESIDUALS = 2_000_000
_CHUNK_CELLS = 120_000
_MOST_SOLUTIONS = 2_000_000


class Squares(RationalRule):
    def __init__(self, problem: Problem, sizes: Ints, alpha: fmpq, fit_intercept: bool) -> None:
        super().__init__(problem, sizes)
        self.alpha = alpha
        self.design = ExactDesign(problem.exact_X, problem.exact_y, fit_intercept)
        self._subsets = most_subsets(self.design, int(sizes[-1]))
        self._averages = self._subsets <= min(_MOST_SUBSETS, _MOST_RESIDUALS / problem.points)
        self.bounded = problem.scale.error_rate or (self.proves and self._averages)
        features = self.design.features
        self.seconds_per_solve = (2e-5 if features == 1 else 8e-5) + 2e-6 * problem.points * (features + 2)
        self.seconds_to_start += 2 * self._subsets * self.seconds_per_solve * self._averages

    @cached_property
    def _interpolants(self) -> Interpolants:
        return Interpolants(self.design, self.alpha, int(self.sizes[-1]))

    @cached_property
    def _subset_values(self) -> Floats:
        """Each subset's residuals, and in a last row the risk that scales the rounding error."""
        residuals = np.array([list(map(float, row)) for row in self._interpolants.residuals]).T
        power = self.problem.scale.power or 1
        return np.vstack([residuals, self.problem.p @ np.abs(residuals) ** power])

    @cached_property
    def _weighed(self) -> Floats:
        return self._interpolants.weigh(self._subset_values)

    @property
    def ceiling(self) -> float:
        if self.problem.scale.error_rate:
            return 1.0
        if not self.bounded:
            return np.inf if self.proves else ASSUMED_CEILING
        # A fit is a mean of the subsets' fits, and the loss is convex.
        return float(self._subset_values[-1].max())

    def seconds_per_vector(self, sizes: Ints) -> float:
        if not self._averages:
            return self.seconds_per_solve
        per_point = 4e-8 if self.problem.scale.power == 2 else 1.2e-7 * self.split.width
        return (per_point + 5e-10 * self._subsets) * self.problem.points + 8e-9 * self._subsets

    def residuals(self, counts: Sequence[int]) -> list[fmpq]:
        return self.design.residuals(self.design.fit(counts, self.alpha))

    def exact_risk(self, counts: Sequence[int]) -> fmpq:
        return self.problem.exact_risk(self.residuals(counts))

    def is_flat(self) -> bool:
        if not self._averages:
            return self.design.fit_intercept and len(set(self.design.y)) == 1
        # Without a penalty, the empty subset has a say only if some x is 0.
        unused = not self.alpha and all(map(any, self.design.X))
        first, *others = self._interpolants.residuals[unused:]
        return all(residuals == first for residuals in others)

    def tally(self, batch: Batch) -> BatchScores:
        shape = batch.weights.shape
        counts = batch.counts.reshape(self.problem.points, -1)
        risks, totals, slack = np.empty((3, counts.shape[1]))
        gaps = np.empty((len(self.split.mass), counts.shape[1])) if self.problem.loss.has_split else None
        step = max(64, _CHUNK_CELLS // min(self._subsets + len(self.split.mass), _MOST_SUBSETS))
        for part in pieces(counts.shape[1], step):
            chunk = counts[:, part].astype(float, copy=False)
            residuals, slack[part] = self._rounded_residuals(chunk)
            losses, chunk_gaps = self.judge(residuals)
            risks[part], totals[part] = self.problem.p @ losses, np.einsum("kv,kv->v", chunk, losses)
            if gaps is not None:
                gaps[:, part] = chunk_gaps
        return BatchScores(
            batch.weights,
            risks.reshape(shape),
            None if gaps is None else gaps.reshape(-1, *shape),
            np.vecdot(batch.weights, totals.reshape(shape)) / batch.sizes,
            np.vecdot(batch.weights, slack.reshape(shape)),
            batch.dropped,
            batch.rounding + self.rounding,
        )

    def risks_under(self, counts: Ints, shares: Floats) -> Floats:
        return shares @ self.judge(self._rounded_residuals(counts.astype(float))[0])[0]

    def _rounded_residuals(self, counts: Floats) -> tuple[Floats, Floats | float]:
        """The residuals of each fit, and how far their error can move its risk."""
        if not self._averages or not self._interpolants.in_range:
            return self._solved(counts), 0.0
        averages = self._interpolants.average(self._weighed, counts)
        residuals, rounding = averages[:-1], self._interpolants.rounding
        if not self.problem.scale.error_rate:
            return residuals, 3 * rounding * averages[-1]
        y = self.problem.y
        doubt = rounding * np.abs(self._subset_values[:-1]).max() + 8 * ROUNDING * self.problem.largest_y
        midpoints = np.array([float(midpoint) for midpoint in self.problem.midpoints])
        lowest, highest = (np.searchsorted(midpoints, residuals + y[:, None] + d) for d in (-doubt, doubt))
        if (ties := (lowest != highest).any(axis=0)).any():
            residuals[:, ties] = self._solved(counts[:, ties])
        return residuals, 0.0

    def _solved(self, counts: Array) -> Floats:
        vectors = counts.T.astype(int).tolist()
        return np.array([self.problem.rounded(self.residuals(vector)) for vector in vectors]).T

    def solutions(self) -> list[dict[str, Any]]:
        (batch,) = likely_vectors(self.problem.exact_p, self.sizes, self._listing_cutoff())
        possible = batch.weights[0] > 0
        vectors = batch.counts[:, 0, possible].T.astype(int).tolist()
        found: dict[str, dict[str, Any]] = {}
        residuals = []
        for vector, weight in zip(vectors, batch.weights[0, possible], strict=True):
            line = self.design.fit(vector, self.alpha)
            # Text is a faster key than python-flint's rationals.
            if (key := repr(line)) not in found:
                coef, intercept = line.floats()
                extra = {"intercept": intercept} if self.design.fit_intercept else {}
                found[key] = {"coef": coef, **extra, "probability": 0.0}
                residuals.append(self.problem.rounded(self.design.residuals(line)))
            found[key]["probability"] += weight
        risks = self.problem.p @ self.judge(np.array(residuals).T)[0]
        records = [record | {"risk": risk} for record, risk in zip(found.values(), risks, strict=True)]
        return sorted(records, key=lambda record: (record["coef"], record.get("intercept")))

    def _listing_cutoff(self) -> float:
        """Every listed fit is solved in rationals, so fewer count vectors are affordable than in a curve."""
        for cutoff, seconds in ((VANISHING, 10), (NEGLIGIBLE, MOST_SECONDS)):
            vectors = expected_vectors(self.problem.p, self.sizes, cutoff)[0]
            if vectors <= min(_MOST_SOLUTIONS, MOST_CELLS / self.problem.points, seconds / self.seconds_per_solve):
                return cutoff
        raise too_large(self.problem.points, self.sizes)
