"""Risk against a hyperparameter, at one training size or at many."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.core.result import one_line
from samplewise.core.words import counted
from samplewise.learners.named import title_of
from samplewise.measure.defaults import largest_size
from samplewise.measure.options import Options
from samplewise.measure.splice import side_by_side
from samplewise.questions.sweep.grid import ComplexityMap, measure_grid
from samplewise.questions.sweep.regimes import read_sweep
from samplewise.questions.sweep.variants import affordable, check_values, variants
from samplewise.sources.base import Source
from samplewise.sources.resolve import as_source

_SIMULATED_ROWS = 100  # few enough for a complex model to overfit
_DISCRETE_ROWS, _DISCRETE_SETS = 20, 500  # the most rows, and the distinct training sets that are summed in a second


def complexity_curve(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    param: str,
    values: Any,
    size: int | float | None = None,
    repeats: int | None = None,
    loss: Any = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> Curve:
    """The risk against one hyperparameter, with the same rows for every value. On a `Discrete` it is exact.

    The curve names its `best_value` with its `best_risk`, the `simplest_value` within noise of that, and the
    `interpolation_threshold`. `sweep.regimes` marks each value "underfit", "good", "overfit", "interpolating" or
    "failed". Which way is simpler is read from the training risk.

    Parameters
    ----------
    param
        A name from `estimator.get_params()`. In a pipeline, "alpha" will do for "ridge__alpha" if no other step has
        one.
    values
        Its settings: numbers, None, strings, tuples or whole steps.
    size
        Training rows, or a fraction of them. On a table the default is half, the most at which the variance is known,
        or all if the answer differs there; 100 on a simulator, and up to 20 on a discrete distribution.
    repeats
        This and the other arguments are as for `learning_curve`.

    Returns
    -------
    Curve
        One point per value.

    Examples
    --------
    >>> import samplewise as sw
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> curve = sw.complexity_curve(
    ...     DecisionTreeRegressor(), sw.noisy_sine(), param="max_depth", values=[1, 3, 6, None], repeats=20
    ... )
    >>> curve.best_value, curve.sweep.regimes
    (3, ('underfit', 'good', 'overfit', 'interpolating'))
    """
    options = Options.among(locals())
    if isinstance(size, Iterable):
        raise ValueError("size is one number. For several sizes, call complexity_map(..., sizes=[...]).")
    source, (settings, cut) = as_source(data, y, estimator), affordable(check_values(values), options)
    models = variants(estimator, param, settings)

    def measured(rows: Any, options: Options) -> Curve:
        curve = _joined(measure_grid(models, source, param, settings, [rows], loss, options))
        sweep, notes = read_sweep(curve)
        findings = (*cut, *curve.findings, *(Finding("sweep", note, "info") for note in notes))
        setup = replace(curve.setup, estimator=one_line(estimator), model=title_of(estimator))
        return replace(curve, sweep=sweep, findings=findings, setup=setup)

    if size is not None:
        return measured(size, options)
    if source.pool is None:
        size = _size_on_a_distribution(source)
        why = f"No size was given, so each model is trained on {counted(size, 'row')}."
        return measured(size, options).noting(Finding("size", why, "info"))
    return _on_a_table(measured, largest_size(tuple(models), source), source, options)


def complexity_map(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    param: str,
    values: Any,
    sizes: Any = None,
    loss: Any = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> ComplexityMap:
    """One learning curve per value of a hyperparameter. `plot` draws it as a heat map.

    Parameters
    ----------
    param
        As for `complexity_curve`, and so is `values`.
    sizes
        This and the other arguments are as for `learning_curve`. A `Discrete` needs it.

    Returns
    -------
    ComplexityMap
        The risk at each value and size.

    Examples
    --------
    >>> import samplewise as sw
    >>> source = sw.gaussian_linear(10)
    >>> grid = sw.complexity_map(sw.LeastSquares(), source, param="alpha", values=[3, 9], sizes=[15, 40, 80])
    >>> grid.risk.shape
    (2, 3)
    """
    options = Options.among(locals())
    source, (settings, cut) = as_source(data, y, estimator), affordable(check_values(values), options)
    grid = measure_grid(variants(estimator, param, settings), source, param, settings, sizes, loss, options)
    return replace(grid, findings=(*cut, *grid.findings))


def _joined(grid: ComplexityMap) -> Curve:
    """A map of one size, as a curve along its values."""
    curves = grid.curves
    return replace(
        next(curve for curve in curves if not np.isnan(curve.risk[0])),
        **side_by_side(curves),
        param=grid.param,
        values=grid.values,
        findings=grid.findings,
        step_signs=None,
        segments={},
        noise_floor=curves[0].noise_floor if all(curve.noise_floor for curve in curves) else None,
    )


def _size_on_a_distribution(source: Source) -> int:
    if not source.support:
        return _SIMULATED_ROWS
    others = np.count_nonzero(source.support.p) - 1
    return max((n for n in range(1, _DISCRETE_ROWS + 1) if math.comb(n + others, n) <= _DISCRETE_SETS), default=1)


def _on_a_table(measured: Callable[[int, Options], Curve], most: int, source: Source, options: Options) -> Curve:
    """At half the pool, where the variance is known, unless the values that this picks are worse with `most` rows."""
    assert source.pool
    half = min(most, source.pool // 2 if source.repeats_per_draw == 2 else source.pool)
    curve = measured(half, options)
    if half == source.pool:
        return curve
    reason = "the most at which the variance is known" if half == source.pool // 2 else "to keep the fits quick"
    trained = f"Each model is trained on {half:,} of the {source.pool:,} rows available, {reason}."
    if half == most or options.budget:
        caution = f"More rows usually favour a more complex model; set the size to {source.pool} to use them all."
        return curve.noting(Finding("size", f"{trained} {caution}"))
    whole = measured(most, options.for_model("on all rows"))
    if whole.sweep.regimes[curve.sweep.best] == whole.sweep.regimes[curve.sweep.simplest] == "good":
        return curve.noting(Finding("size", f"{trained} The answer also holds with {most:,} rows.", "info"))
    text = f"The answer is for {most:,} rows. The variance is known only up to {half}, where other values do well."
    return whole.noting(Finding("size", text, "info"))
