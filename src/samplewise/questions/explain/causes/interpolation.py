"""The peak where the rows just suffice to fit exactly. The experiment drops features, which must move it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import FunctionTransformer

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.sizes import geometric_sizes
from samplewise.core.words import counted, number
from samplewise.insight import moves
from samplewise.insight.peaks import tallest_peak
from samplewise.learners.fitting import with_step
from samplewise.questions.explain.case import HOPELESS_REPEATS, REACH, Case, Suspicion, place
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.columns import Altered, filled_with
from samplewise.questions.explain.inputs import MOST_COLUMNS, SOME_ROWS
from samplewise.questions.explain.lab import Lab
from samplewise.questions.explain.remedies.candidates import stronger_penalty, tuned_ridge
from samplewise.questions.explain.results import Cause

_NEARLY_ZERO = 0.25  # of the typical risk; a small penalty keeps the training loss off zero, but not the peak away
_HUMP, _BOUNDED_HUMP = 1.25, 1.02  # of the median over its foot; an error rate cannot soar, so its peak is low
_MOST_EXTRA = 8  # times the first curve's repeats, for a hump that its median already shows
_WIDE_GAP = 1.25  # classifiers often make no error on a few rows, so only a gap this wide in the grid is suspicious
_REPEATS_FOR_TAIL = 400  # at the peak, the winsorised mean of R repeats is roughly R / 100 times their median
_TINY, _TINY_SHARE = 10, 1 / 20  # a peak at fewer rows, on a far longer curve, is not worth thousands of fits
_EARLIEST = 2.5  # a classifier separates its rows, and so peaks, at down to its parameter count over this
_ABOUT = 1.5  # a peak further than this factor from the parameter count is not said to be at it
_MOVED = 0.85  # of the old size; a smaller shift may be the grid's
_LATE = 1.02  # repeated rows that delay the peak by less are not worth a sentence
_POINTS = 6  # enough to show a rise, a top and a fall


def suspect(lab: Lab, curve: Curve) -> Suspicion | None:
    """A grid can step right over the peak, and a few wild repeats can blur it."""
    close = curve.train_risk <= _NEARLY_ZERO * curve.median
    if lab.family.local or lab.family.slow or not close.any() or lab.inputs.width < 2:
        return None
    count = _parameters(lab, np.arange(lab.inputs.width))
    near, before = place(curve, count), int(np.searchsorted(curve.sizes, count)) - 1
    if before < 0 or before + 1 == len(curve.sizes):
        return None
    foot = int(np.argmin(np.nan_to_num(curve.median[: before + 1], nan=np.inf)))
    hump = _BOUNDED_HUMP if curve.scale.bounded else _HUMP
    blurred = close[near] and curve.risk[near] > curve.risk[foot] and curve.median[near] > hump * curve.median[foot]
    gap = abs(np.log(curve.sizes[near] / count)) > (np.log(_WIDE_GAP) if lab.task.classifier else 0)
    stepped_over = gap and curve.train_risk[before] <= moves.EXACT_FIT * curve.risk[before]
    if in_the_tail := _in_the_tail(curve, count):
        return in_the_tail
    if blurred:
        repeats = min(moves.repeats_to_show(curve, foot, near), _MOST_EXTRA * lab.main.repeats)
        return Suspicion(int(curve.sizes[foot]), count, repeats, (count,))
    return Suspicion(int(curve.sizes[max(before - 1, 0)]), count, lab.main.repeats, (count,)) if stepped_over else None


def _in_the_tail(curve: Curve, count: int) -> Suspicion | None:
    """With little noise the typical exact fit is good, and only rare wild ones make the peak."""
    near = place(curve, count)
    fits_exactly = curve.train_risk[near] <= moves.EXACT_FIT * curve.median[near]
    matters = count >= min(_TINY, _TINY_SHARE * curve.sizes[-1])
    if curve.scale.bounded or curve.sizes[near] != count or not (fits_exactly and matters):
        return None
    # One row short of the count, the mean is already infinite.
    steady = max(np.searchsorted(curve.sizes, count - 1), 1)
    foot = int(np.argmin(np.nan_to_num(curve.risk[:steady], nan=np.inf)))
    repeats = _REPEATS_FOR_TAIL * curve.risk[foot] / curve.median[near]
    return Suspicion(int(curve.sizes[foot]), count, repeats, (count,)) if repeats <= HOPELESS_REPEATS else None


def explain(case: Case) -> Cause | None:
    lab, curve, peak = case.lab, case.curve, case.rise.to_size
    if case.periodic or lab.family.local or (fitted := _last_close_fit(case)) is None:
        return None
    # Dropping an only feature removes any rise, so it is evidence only for a line through two points.
    two_point_line = getattr(lab.family.model, "fit_intercept", False) and peak <= REACH
    if (columns := lab.inputs.width) < (1 if two_point_line else 2):
        return None
    kept = _half(lab)
    count, fewer = _parameters(lab, np.arange(columns)), _parameters(lab, kept)
    near_count = count / _EARLIEST <= peak <= REACH * count
    later = np.flatnonzero((curve.sizes > peak) & np.isfinite(curve.risk))
    leaves_zero = len(later) and curve.train_risk[later].max() > 2 * curve.train_risk[fitted]
    # Only for a linear model is the count of its inputs the count of its parameters.
    if not (near_count or (leaves_zero and not lab.family.linear)) or fewer >= count:
        return None
    for halved in _with_fewer_columns(case, kept, max(round(peak * fewer / count), 1)):
        moved = _peak_of(halved, peak)
        # The new peak may be too low or too early to see. At the parameter count, losing the old one will do.
        if moved or (near_count and case.is_gone_from(halved)):
            break
    else:
        return None
    at_count = near_count and count / _ABOUT <= peak <= _ABOUT * count
    where = f"about its {counted(count, 'parameter')}" if at_count else "about as many as it can fit exactly"
    fewer_columns = f"With {len(kept):,} of its {counted(columns, 'feature')}" if len(kept) else "With no feature"
    outcome = f"moves to {moved:,} rows" if moved else "is gone"
    summary = (
        f"The risk peaks at {peak:,} rows, {where}. There the model bends to fit every row, noise "
        f"included: at {curve.sizes[fitted]:,} rows its training loss is {_small(curve, fitted)}. "
        f"{fewer_columns}, the peak {outcome}."
    )
    if near_count and (needed := lab.source.rows_to_hold(count, np.random.default_rng(lab.main.seed))) > _LATE * count:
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
    return f"{number(training if training > moves.ROUNDING * risk else 0)}, against {number(risk)} on new rows"


def _last_close_fit(case: Case) -> int | None:
    """The last point on the way up at which the training loss is near zero."""
    curve, sizes = case.curve, case.curve.sizes
    top = case.points(curve)[1]
    climbing = (sizes <= sizes[top]) & ((REACH * sizes >= sizes[top]) | (sizes == sizes[top - 1]))
    close = np.flatnonzero(climbing & (curve.train_risk <= _NEARLY_ZERO * curve.median))
    exact = close[curve.train_risk[close] <= moves.EXACT_FIT * curve.median[close]]
    return int((exact if len(exact) else close)[-1]) if len(close) else None


def _parameters(lab: Lab, columns: Ints) -> int:
    """The model's effective size on these inputs of its last step."""
    X = _unit_inputs(lab, columns)
    return lab.family.effective_size(len(columns) if X is None else int(np.linalg.matrix_rank(X)))


def _unit_inputs(lab: Lab, columns: Ints) -> Floats | None:
    """Some rows of these inputs, on one scale and less what an intercept can fit; None if they cannot be factored."""
    can_factor = 0 < len(columns) <= MOST_COLUMNS and lab.inputs.width <= 2 * MOST_COLUMNS
    X = lab.inputs.matrix(lab.sample(lab.population, max(2 * len(columns), SOME_ROWS))) if can_factor else None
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
    model, source = lab.estimator, lab.source
    if _can_choose(lab):
        dropped = np.setdiff1d(np.arange(lab.inputs.width), kept).tolist()
        source = Altered(source, dict.fromkeys(dropped, filled_with(0)))
    else:
        model = with_step(model, -1, "every_other", FunctionTransformer(_every_other))
    smallest = max(expected // REACH, 1)
    if lab.task.classifier and not lab.exact:  # it may fail below its curve's first size
        smallest = max(smallest, min(int(case.curve.sizes[0]), expected // 2))
    sizes = geometric_sizes(smallest, peak, _POINTS, [expected, case.rise.from_size])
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
        return bool(falls and curve.sizes[top] <= _MOVED * old_peak)

    top = tallest_peak(moves.steady_level(curve), is_clear)
    return top and int(curve.sizes[top])


_REMEDIES = (stronger_penalty, tuned_ridge)
INTERPOLATION = Explanation("interpolation", explain, _REMEDIES, suspect, unless=("variance-collapse",))
