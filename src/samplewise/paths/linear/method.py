"""Gives each size to the cheapest solver that is accurate there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.learners.least_squares import LeastSquares
from samplewise.paths.base import Block, Job, Method
from samplewise.paths.inputs import WORKSPACE, width_of
from samplewise.paths.linear.design import DesignMatrix
from samplewise.paths.linear.normal import NormalEquations, solve_together
from samplewise.paths.linear.orthogonal import RunningTriangle, fits_rounding, minimum_norm_slopes
from samplewise.paths.linear.recipe import alpha_of, recipe_of
from samplewise.paths.linear.updates import FewRows, solve_window
from samplewise.paths.linear.views import PrefixView, PrefixViews
from samplewise.paths.onepass import Pass, predict
from samplewise.paths.scores import class_scores, has_few_classes, tiles, write_classes
from samplewise.paths.sums import RunningGram, first_rows

MOST_UNKNOWNS = 2_500
"""The smaller of rows and features. The few square matrices of a solve then take 50 MB each."""
_MOST_CHEAP_COLUMNS = 500
"""With more, a size's own solve is no longer small beside a refit."""


class _Solver:
    """Coefficients as (penalties, sizes, targets, inputs), NaN where only a refit will do."""

    def __init__(self, design: DesignMatrix, job: Job, alphas: Sequence[float]) -> None:
        self._design, self._job, self._alphas = design, job, alphas
        self._gram = RunningGram(design.weighted, design.width)
        self._triangle, self._views = RunningTriangle(design), PrefixViews(design)
        self._updates = len(alphas) == 1 and design.recipe.has_fixed_features and not len(design.gapped)
        self._together = len(alphas) == 1 and design.recipe.preparation.scale and not design.recipe.minimum_norm
        # A classifier's scores count only through their order.
        self._tolerance = 1e-8 if job.classes is None else 1e-5

    def coefficients(self, sizes: Ints) -> Floats:
        design = self._design
        out = np.zeros((len(self._alphas), len(sizes), design.targets, design.inputs))
        # Centring one weighted row leaves only rounding error, which a relative cut-off would go on to fit.
        too_few = design.first_counted + (
            (design.recipe.minimum_norm or design.recipe.preparation.centre) and design.weights is not None
        )
        i = int(np.searchsorted(sizes, too_few, side="right"))
        out[:, :i] = np.nan
        if self._updates and i < len(sizes) and sizes[i] < design.count:
            stop = int(np.searchsorted(sizes, self._few_rows.trusted, side="right"))
            if stop > i:
                out[0, i:stop] = self._few_rows.coefficients(sizes[i:stop])
                i = stop
        views = None
        while i < len(sizes):
            solved = 0
            if self._updates and sizes[i] >= design.count:
                solved = solve_window(design, self._gram, self._alphas[0], sizes[i:], out[0, i:])
            elif self._together:
                views = views or self._views.at(sizes)
                solved = solve_together(views[i:], self._gram, self._alphas[0], sizes[i:], out[0, i:])
            if not solved:
                views = views or self._views.at(sizes)
                for found, slot in zip(self._one_size(views[i], int(sizes[i])), out[:, i], strict=True):
                    slot[:] = np.nan if found is None else found
            i += solved or 1
        out[..., 0] += design.target_origin
        if design.recipe.keeps_rounding and len(few := sizes[sizes <= design.count]):
            out[:, np.flatnonzero(fits_rounding(design, few))] = np.nan
        return out

    @cached_property
    def _few_rows(self) -> FewRows:
        sizes = self._job.sizes
        return FewRows(self._design, self._alphas[0], sizes[sizes < self._design.count])

    def _one_size(self, view: PrefixView, size: int) -> list[Floats | None]:
        if not view.usable:
            return [None] * len(self._alphas)
        minimum_norm = self._design.recipe.minimum_norm
        slopes: list[Floats | None] = [None] * len(self._alphas)
        if not (self._updates and minimum_norm):  # else the normal equations have been tried
            slopes = NormalEquations(view, self._gram, size).slopes(self._alphas, self._tolerance)
        if minimum_norm and any(found is None for found in slopes):
            slopes = minimum_norm_slopes(view, self._triangle.at(size), size, self._alphas)
        return [None if found is None else view.coefficients(found) for found in slopes]


class _LinearPass(Pass):
    def __init__(self, design: DesignMatrix, job: Job, solve: Callable[[Ints], Floats]) -> None:
        self._design, self._solve = design, solve
        self._first = None if job.classes is None else first_rows(job.train.y[: job.largest], len(job.classes))
        self.footprint = design.targets * design.inputs

    def fill(self, sizes: Ints, out: Block) -> Array:
        design = self._design
        (coefficients,) = self._solve(sizes)
        doubted = ~np.isfinite(coefficients.sum(axis=(1, 2)))
        scores_held = 0 if self._first is None else design.targets
        parts = tiles(out, sizes, design.test, design.train, scores_held, design.width)
        if self._first is None:
            for rows, models, views in parts:
                np.matmul(coefficients[models, 0], rows[:, : design.inputs].T, out=views["prediction"])
            return doubted
        unseen = self._first >= sizes[:, None]
        for rows, models, views in parts:
            scores = class_scores(coefficients[models], rows[:, : design.inputs])
            if design.targets == 1:
                scores = np.concatenate([-scores, scores], axis=1)
            scores[unseen[models]] = -np.inf
            write_classes(views, scores)
        return doubted | ((~unseen).sum(axis=1) < 2)


def _start(estimators: Sequence[Any], job: Job) -> Iterator[Pass]:
    recipe = recipe_of(estimators[0])
    assert recipe is not None
    design, sizes = DesignMatrix(recipe, job), job.sizes
    alphas = [alpha_of(estimator) for estimator in estimators]
    if len(alphas) > 1 and len(alphas) * len(sizes) * design.targets * design.inputs <= 16 * WORKSPACE:
        tables = _Solver(design, job, alphas).coefficients(sizes)
        return (_LinearPass(design, job, partial(_look_up, table, sizes)) for table in tables)
    return (_LinearPass(design, job, _Solver(design, job, [alpha]).coefficients) for alpha in alphas)


def _look_up(table: Floats, all_sizes: Ints, sizes: Ints) -> Floats:
    return table[None, np.searchsorted(all_sizes, sizes)]


def _claims(estimator: Any, job: Job) -> bool:
    return (
        recipe_of(estimator) is not None and min(job.largest, width_of(job)) <= MOST_UNKNOWNS and has_few_classes(job)
    )


def _has_cheap_sizes(estimator: Any, job: Job) -> bool:
    return width_of(job) <= _MOST_CHEAP_COLUMNS


RIDGE = Method(
    "ridge", (Ridge, RidgeClassifier), partial(predict, _start), _claims, recipe_of, has_cheap_sizes=_has_cheap_sizes
)
LEAST_SQUARES = replace(RIDGE, name="least-squares", models=(LinearRegression, LeastSquares))
