"""The peak where the rows just suffice to fit exactly. The experiment drops features, which must move it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import FunctionTransformer

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.sizes import FAR_BELOW, geometric_sizes
from samplewise.core.words import counted, number
from samplewise.insight import moves
from samplewise.insight.peaks import tallest_peak
from samplewise.learners.fitting import with_step
from samplewise.questions.explain.case import POINTS, REACH, STEP, Case, Suspicion, place
from samplewise.questions.explain.columns import Altered, filled_with
from samplewise.questions.explain.inputs import MOST_COLUMNS
from samplewise.questions.explain.lab import MANY_ROWS, Lab
from samplewise.questions.explain.results import Cause

_NEARLY_ZERO = 0.25  # of the typical risk; a small penalty keeps the training loss off zero, but not the peak away
_MOST_EXTRA = 8  # times the first curve's repeats, for a hump that its median already shows
_REPEATS_FOR_TAIL = 400  # at the peak, the winsorised mean of R repeats is roughly R / 100 times their median
_HOPELESS_REPEATS = 20_000  # a peak that needs more is beyond any default budget


def suspect(lab: Lab, curve: Curve) -> Suspicion | None:
    """A grid can step right over the peak, and a few wild repeats can make it or blur it."""
    close, exact = (curve.train_risk <= share * curve.median for share in (_NEARLY_ZERO, moves.EXACT_FIT))
    if lab.family.local or lab.family.slow or not close.any() or lab.inputs.width < 2:
        return None
    count = _parameters(lab, np.arange(lab.inputs.width))
    near, before = place(curve, count), int(np.searchsorted(curve.sizes, count)) - 1
    if before < 0 or before + 1 == len(curve.sizes):
        return None
    # One row short of the count, the mean is already infinite.
    foot = int(np.argmin(np.nan_to_num(curve.risk[: max(np.searchsorted(curve.sizes, count - 1), 1)], nan=np.inf)))
    gap, is_tiny = abs(np.log(curve.sizes[near] / count)), count < min(FAR_BELOW, curve.last_size / FAR_BELOW)
    repeats = _REPEATS_FOR_TAIL * curve.risk[foot] / curve.median[near]
    # With little noise the typical exact fit is good, and only rare wild ones make the peak.
    if exact[near] and not (gap or is_tiny or curve.scale.bounded) and repeats <= _HOPELESS_REPEATS:
        return Suspicion(int(curve.sizes[foot]), count, repeats, (count,))
    if close[near] and curve.risk[near] > curve.risk[foot] and curve.median[near] > curve.median[foot]:
        repeats = min(moves.repeats_to_show(curve, foot, near), _MOST_EXTRA * lab.main.repeats)
        return Suspicion(int(curve.sizes[foot]), count, repeats, (count,))
    # Classifiers often make no error on a few rows, so for them only a wide gap in the grid is suspicious.
    if exact[before] and gap > np.log(STEP) * lab.task.classifier:
        return Suspicion(int(curve.sizes[max(before - 1, 0)]), count, lab.main.repeats, (count,))
    return None


def explain(case: Case) -> Cause | None:
    lab, curve, peak, top = case.lab, case.curve, case.rise.to_size, case.points(case.curve)[1]
    climbing = np.flatnonzero((curve.sizes <= peak) & (REACH * curve.sizes >= min(peak, REACH * curve.sizes[top - 1])))
    closest = climbing[::-1][np.nanargmin(np.fmax(curve.train_risk / curve.median, moves.EXACT_FIT)[climbing[::-1]])]
    training, risk = curve.train_risk[closest], curve.risk[closest]
    fits = training <= _NEARLY_ZERO * curve.median[closest]
    # With centred features and no intercept, a model fits all of its rows but their mean.
    if case.period or lab.family.local or (lab.family.intercept and not fits):
        return None
    # Dropping an only feature removes any rise, so it is evidence only for a line through two points.
    two_point_line = getattr(lab.family.model, "fit_intercept", False) and peak <= REACH
    if (columns := lab.inputs.width) < (1 if two_point_line else 2):
        return None
    kept = _half(lab)
    count, fewer = _parameters(lab, np.arange(columns)), _parameters(lab, kept)
    # A classifier separates its rows early. Only for a linear model is the count of its inputs that of its parameters.
    near_count = count / REACH < peak <= REACH * count
    if not (near_count or (not lab.family.linear and (curve.train_risk[top:] > 2 * training).any())) or fewer >= count:
        return None
    for halved in _with_fewer_columns(case, kept, max(round(peak * fewer / count), 1)):
        # The new peak may be too low or too early to see. At the parameter count, losing the old one will do.
        if (moved := _peak_of(halved, peak)) or (near_count and fits and case.is_gone_from(halved)):
            break
    else:
        return None
    at_count = count / STEP**2 <= peak <= STEP**2 * count
    where = f"about its {counted(count, 'parameter')}" if at_count else "about as many as it can fit exactly"
    fewer_columns = f"With {len(kept):,} of its {counted(columns, 'feature')}" if len(kept) else "With no feature"
    gist = f"The risk peaks at {peak:,} rows, {where}. There the model bends to fit every row, noise included."
    training *= training > moves.ROUNDING * risk
    summary = (
        f"{gist} At {curve.sizes[closest]:,} rows its training loss is {number(training)}, against {number(risk)} on "
        f"new rows. {fewer_columns}, the peak "
    ) + (f"moves to {moved:,} rows." if moved else "is gone.")
    if near_count and (needed := lab.source.rows_to_hold(count, np.random.default_rng(lab.main.seed))) > count + 1:
        summary += f" The table repeats rows, so it takes about {needed:,} rows to hold {count:,} distinct ones."
    evidence = {"peak_size": peak, "parameters": count, "parameters_kept": fewer, "peak_size_with_fewer": moved}
    return Cause("interpolation", summary, evidence, {f"{len(kept):,} of {columns:,} features": halved}, gist=gist)


def _parameters(lab: Lab, columns: Ints) -> int:
    """The model's effective size on these inputs of its last step."""
    X = _unit_inputs(lab, columns)
    return lab.family.effective_size(len(columns) if X is None else int(np.linalg.matrix_rank(X)))


def _unit_inputs(lab: Lab, columns: Ints) -> Floats | None:
    """Some rows of these inputs, on one scale and less what an intercept can fit; None if they cannot be factored."""
    can_factor = 0 < len(columns) <= MOST_COLUMNS and lab.inputs.width <= 2 * MOST_COLUMNS
    X = lab.inputs.matrix(lab.sample(lab.population, max(2 * len(columns), MANY_ROWS // 2))) if can_factor else None
    if X is None:
        return None
    X = X[:, columns] - X[0, columns] * lab.family.intercept
    reach = np.abs(X).max(axis=0)
    return X / np.where(reach > 0, reach, 1)


def _can_choose(lab: Lab) -> bool:
    return lab.sees_columns and lab.inputs.width == len(lab.columns) > 1


def _half(lab: Lab) -> Ints:
    """Every other input. The 0/1 columns of a category stand in for each other, so those that add nothing go first."""
    columns = np.arange(lab.inputs.width)
    if _can_choose(lab) and (X := _unit_inputs(lab, columns)) is not None:
        columns = np.sort(linalg.qr(X, mode="r", pivoting=True)[1][: np.linalg.matrix_rank(X)])
    return columns[1::2]


def _with_fewer_columns(case: Case, kept: Ints, expected: int) -> Iterator[Curve]:
    lab, peak = case.lab, case.rise.to_size
    model, source = None, None
    if _can_choose(lab):
        dropped = np.setdiff1d(np.arange(lab.inputs.width), kept).tolist()
        source = Altered(lab.source, dict.fromkeys(dropped, filled_with(0)))
    else:
        model = with_step(lab.model, -1, "every_other", FunctionTransformer(_every_other))
    smallest = max(expected // REACH, 1)
    if lab.task.classifier and not lab.exact:  # it may fail below its curve's first size
        smallest = max(smallest, min(int(case.curve.sizes[0]), expected // 2))
    sizes = geometric_sizes(smallest, peak, POINTS // 2, [expected, case.rise.from_size])
    plan = case.plan.at([*sizes, case.rise.from_size])
    return (lab.curve("Dropping features", attempt, model, source=source) for attempt in case.rounds(plan, model))


def _every_other(X: Any) -> Any:
    """By a stride, since an encoder's number of columns changes with the rows that it saw."""
    if np.shape(X)[1] < 2:
        return np.zeros((np.shape(X)[0], 1))
    if hasattr(X, "iloc"):
        return X.iloc[:, 1::2]
    return (X.tocsr() if sparse.issparse(X) else np.asarray(X))[:, 1::2]


def _peak_of(curve: Curve, old_peak: int) -> int | None:
    old = place(curve, old_peak)

    def is_clear(top: int, rise: float) -> bool:
        # Wild fits blur a test of the means, but a typical fit that is twice as bad is just as telling.
        falls = moves.growth(curve, old, top)[1] > 0 or curve.median[top] > 2 * curve.median[old]
        return bool(falls and STEP * curve.sizes[top] <= old_peak)

    top = tallest_peak(moves.steady_level(curve), is_clear)
    return top and int(curve.sizes[top])
