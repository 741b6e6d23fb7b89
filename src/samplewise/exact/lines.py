"""Least squares in rational arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from samplewise.exact.arithmetic import dot


@dataclass(frozen=True)
class Line:
    coef: list[fmpq]
    intercept: fmpq

    def floats(self) -> tuple[float | tuple[float, ...], float]:
        """The coefficients, as one plain number if there is one feature, and the intercept."""
        coef = tuple(map(float, self.coef))
        return coef[0] if len(coef) == 1 else coef, float(self.intercept)


class ExactDesign:
    """Points to fit a line to, with or without an intercept."""

    def __init__(self, X: list[list[fmpq]], y: list[fmpq], fit_intercept: bool) -> None:
        self.X, self.y, self.fit_intercept = X, y, fit_intercept
        self.features = len(X[0])
        self._matrix = fmpq_mat(X)

    def fit(self, weights: Sequence[int | fmpq], alpha: fmpq | int = 0) -> Line:
        """Minimises Σ weight·residual² + alpha·‖coef‖², and among ties takes the smallest ‖coef‖."""
        used = [point for point, weight in enumerate(weights) if weight]
        mass = [fmpq(weights[point]) for point in used]
        columns = [[self.X[point][j] for point in used] for j in range(self.features)]
        y = [self.y[point] for point in used]
        means, y_mean = [fmpq(0)] * self.features, fmpq(0)
        if self.fit_intercept:
            total = sum(mass)
            means, y_mean = [dot(mass, column) / total for column in columns], dot(mass, y) / total
            columns = [[x - mean for x in column] for column, mean in zip(columns, means, strict=True)]
        weighted = [[w * x for w, x in zip(mass, column, strict=True)] for column in columns]
        coef = _solve(columns, weighted, y, alpha)
        return Line(coef, y_mean - dot(means, coef))

    def residuals(self, line: Line) -> list[fmpq]:
        """The prediction minus y, at each point."""
        slopes = (self._matrix * fmpq_mat(self.features, 1, line.coef)).entries()
        return [value + line.intercept - y for value, y in zip(slopes, self.y, strict=True)]

    def volume(self, subset: Sequence[int]) -> fmpq:
        """The squared volume that these points span; 0 if one of them depends on the others."""
        edges = [self.X[point] for point in subset]
        if self.fit_intercept:
            edges = [[a - b for a, b in zip(edge, edges[0], strict=True)] for edge in edges[1:]]
        if not edges:
            return fmpq(1)
        matrix = fmpq_mat(edges)
        return (matrix * matrix.transpose()).det()


def _solve(columns: list[list[fmpq]], weighted: list[list[fmpq]], y: list[fmpq], alpha: fmpq | int) -> list[fmpq]:
    if len(columns) == 1:
        spread = dot(weighted[0], columns[0]) + alpha
        return [dot(weighted[0], y) / spread if spread else fmpq(0)]
    rows = fmpq_mat(columns).transpose() if y else fmpq_mat(0, 0, [])
    echelon, rank = rows.rref()
    if not rank:
        return [fmpq(0)] * len(columns)
    # Both the ridge and the smallest solution lie in the span of the rows, and there the system is regular.
    basis = fmpq_mat(rank, len(columns), echelon.entries()[: rank * len(columns)])
    back, projected = basis.transpose(), basis * fmpq_mat(weighted)
    system = projected * rows * back + basis * back * alpha
    return (back * system.solve(projected * fmpq_mat(len(y), 1, y))).entries()
