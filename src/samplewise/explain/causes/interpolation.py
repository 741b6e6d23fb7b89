"""The peak where the rows just suffice to fit exactly. The experiment drops features, which must move it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.sizes import geometric_sizes
from samplewise.core.words import counted, number
from samplewise.experiment.lab import Lab
from samplewise.experiment.parts import has_intercept, standardised, steps_of
from samplewise.explain.case import Case, Suspicion, place
from samplewise.explain.findings import Cause
from samplewise.insight import moves
from samplewise.learners.fitting import final_step
from samplewise.learners.kinds import is_linear, is_local, is_slow

_NEARLY_ZERO = 0.25
"""A training loss counts as near zero below this share of the risk on new rows."""
_MOST_COLUMNS = 2_000
_HUMP, _BOUNDED_HUMP = 1.25, 1.02
"""An error rate cannot soar, so its peak is low."""
_REPEATS_FOR_TAIL, _HOPELESS_REPEATS = 400, 20_000
"""At the peak, the winsorised mean of R repeats is roughly R / 100 times their median."""
_TINY = 10
"""A peak at fewer rows, on a far longer curve, is not worth thousands of fits."""


def suspect(lab: Lab, curve: Curve) -> Suspicion | None:
    """A grid can step right over the peak, and a few wild repeats can blur it."""
    close = curve.train_risk <= _NEARLY_ZERO * curve.median
    if is_local(lab.estimator) or is_slow(lab.estimator) or not close.any() or lab.inputs.width < 2:
        return None
    count = _parameters(lab, np.arange(lab.inputs.width))
    near, before = place(curve, count), int(np.searchsorted(curve.sizes, count)) - 1
    if before < 0 or before + 1 == len(curve.sizes):
        return None
    foot = int(np.argmin(np.nan_to_num(curve.median[: before + 1], nan=np.inf)))
    hump = _BOUNDED_HUMP if curve.scale.bounded else _HUMP
    blurred = close[near] and curve.risk[near] > curve.risk[foot] and curve.median[near] > hump * curve.median[foot]
    # Classifiers often make no error on a few rows, so for them only a wide gap in the grid is suspicious.
    gap = abs(np.log(curve.sizes[near] / count)) > (np.log(1.25) if lab.task.classifier else 0)
    stepped_over = gap and curve.train_risk[before] <= 1e-6 * curve.risk[before]
    if in_the_tail := _in_the_tail(curve, count):
        return in_the_tail
    if blurred:
        repeats = min(moves.repeats_to_show(curve, foot, near), 8 * lab.main.repeats)
        return Suspicion(int(curve.sizes[foot]), count, repeats, (count,))
    return Suspicion(int(curve.sizes[max(before - 1, 0)]), count, lab.main.repeats, (count,)) if stepped_over else None


def _in_the_tail(curve: Curve, count: int) -> Suspicion | None:
    """With little noise the typical exact fit is good, and only rare wild ones make the peak."""
    near = place(curve, count)
    fits_exactly = curve.train_risk[near] <= 1e-6 * curve.median[near]
    matters = count >= min(_TINY, curve.sizes[-1] / 20)
    if curve.scale.bounded or curve.sizes[near] != count or not (fits_exactly and matters):
        return None
    # One row short of the count, the mean is already infinite.
    steady = max(np.searchsorted(curve.sizes, count - 1), 1)
    foot = int(np.argmin(np.nan_to_num(curve.risk[:steady], nan=np.inf)))
    repeats = _REPEATS_FOR_TAIL * curve.risk[foot] / curve.median[near]
    return Suspicion(int(curve.sizes[foot]), count, repeats, (count,)) if repeats <= _HOPELESS_REPEATS else None


def explain(case: Case) -> Cause | None:
    lab, curve, peak = case.lab, case.curve, case.rise.to_size
    if case.periodic or is_local(lab.estimator) or (fitted := _last_close_fit(case)) is None:
        return None
    # Dropping an only feature removes any rise, so it is evidence only for a line through two points.
    two_point_line = getattr(final_step(lab.estimator), "fit_intercept", False) and peak <= 3
    if (columns := lab.inputs.width) < (1 if two_point_line else 2):
        return None
    kept = np.arange(1, columns, 2)
    count, fewer = _parameters(lab, np.arange(columns)), _parameters(lab, kept)
    near_count = count / 2.5 <= peak <= 3 * count
    later = np.flatnonzero((curve.sizes > peak) & np.isfinite(curve.risk))
    leaves_zero = len(later) and curve.train_risk[later].max() > 2 * curve.train_risk[fitted]
    # Only for a linear model is the count of its inputs the count of its parameters.
    if not (near_count or (leaves_zero and not is_linear(lab.estimator))) or fewer >= count:
        return None
    for halved in _with_fewer_columns(case, max(round(peak * fewer / count), 1)):
        moved = _peak_of(halved, peak)
        # The new peak may be too low or too early to see. At the parameter count, losing the old one will do.
        if moved or (near_count and case.is_gone_from(halved)):
            break
    else:
        return None
    where = f"about its {counted(count, 'parameter')}" if near_count else "about as many as it can fit exactly"
    outcome = f"moves to {moved:,} rows" if moved else "is gone"
    summary = (
        f"The risk peaks at {peak:,} rows, {where}. There the model bends to fit every row, noise "
        f"included: at {curve.sizes[fitted]:,} rows its training loss is {_small(curve, fitted)}. "
        f"With {len(kept):,} of its {counted(columns, 'feature')}, the peak {outcome}."
    )
    if near_count and (needed := lab.source.rows_to_hold(count, np.random.default_rng(lab.main.seed))) > 1.02 * count:
        summary += f" The table repeats rows, so it takes about {needed:,} rows to hold {count:,} distinct ones."
    evidence = {
        "peak_size": peak,
        "parameters": count,
        "close_fit_size": int(curve.sizes[fitted]),
        "training_loss_there": float(curve.train_risk[fitted]),
        "training_loss_later": float(curve.train_risk[later[-1]]) if len(later) else None,
        "features": columns,
        "features_kept": len(kept),
        "parameters_kept": fewer,
        "peak_size_with_fewer": moved,
    }
    return Cause("interpolation", summary, evidence, {f"{len(kept):,} of {columns:,} features": halved})


def _small(curve: Curve, point: int) -> str:
    training, risk = curve.train_risk[point], curve.risk[point]
    return f"{number(training if training > 1e-9 * risk else 0)}, against {number(risk)} on new rows"


def _last_close_fit(case: Case) -> int | None:
    """The last point on the way up at which the training loss is near zero."""
    curve, sizes = case.curve, case.curve.sizes
    climbing = (sizes <= case.rise.to_size) & ((3 * sizes >= case.rise.to_size) | (sizes == sizes[case.top - 1]))
    close = np.flatnonzero(climbing & (curve.train_risk <= _NEARLY_ZERO * curve.median))
    exact = close[curve.train_risk[close] <= 1e-6 * curve.median[close]]
    return int((exact if len(exact) else close)[-1]) if len(close) else None


def _parameters(lab: Lab, columns: Ints) -> int:
    """The number of directions that these inputs of the last step span, and its intercept."""
    intercept = has_intercept(lab.estimator)
    if not 0 < len(columns) <= _MOST_COLUMNS or lab.inputs.width > 2 * _MOST_COLUMNS:
        return len(columns) + intercept
    X = lab.inputs.matrix(lab.sample(lab.population, max(2 * len(columns), 1_000)))
    return intercept + (
        len(columns) if X is None else int(np.linalg.matrix_rank(standardised(X[:, columns], intercept)))
    )


def _with_fewer_columns(case: Case, expected: int) -> Iterator[Curve]:
    lab, peak = case.lab, case.rise.to_size
    *earlier, last = steps_of(lab.estimator)
    model = make_pipeline(*earlier, FunctionTransformer(_every_other), last)
    if lab.task.classifier and not lab.exact:
        smallest = min(max(expected // 3, int(case.curve.sizes[0])), max(expected // 2, 1))
    else:
        smallest = max(expected // 3, 1)
    sizes = geometric_sizes(smallest, peak, 6, [expected, case.rise.from_size])
    plan = case.plan.at([*sizes, case.rise.from_size])
    return (lab.curve("Dropping features", attempt, model) for attempt in case.rounds(plan, model))


def _every_other(X: Any) -> Any:
    """By a stride, since an encoder's number of columns changes with the rows that it saw."""
    if np.shape(X)[1] < 2:
        return np.zeros((np.shape(X)[0], 1))
    if hasattr(X, "iloc"):
        return X.iloc[:, 1::2]
    return (X.tocsr() if sparse.issparse(X) else np.asarray(X))[:, 1::2]


def _peak_of(curve: Curve, old_peak: int) -> int | None:
    """The size of a top that lies clearly before the old peak, with a rise up to it and a fall after it."""
    level, old = moves.steady_level(curve), place(curve, old_peak)
    best, found = 0.0, None
    for top in np.flatnonzero(np.isfinite(level) & (curve.sizes <= 0.85 * old_peak))[1:]:
        foot = int(np.nanargmin(level[:top]))
        height = level[top] - max(level[foot], level[old])
        # Wild fits blur a test of the means, but a typical fit that is twice as bad is just as telling.
        clear = moves.growth(curve, old, top)[1] > 0 or curve.median[top] > 2 * curve.median[old]
        if height > best and level[top] >= np.nanmax(level[top:]) and clear:
            best, found = height, int(curve.sizes[top])
    return found
