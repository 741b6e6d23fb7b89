"""The learning curve of a discrete distribution, as a finite sum or an integral."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.result import one_line
from samplewise.core.sizes import check_sizes
from samplewise.core.words import counted, nearest
from samplewise.exact.arithmetic import UNDERFLOW, refusing_overflow
from samplewise.exact.counts import VANISHING
from samplewise.exact.integral import NUMERICAL, Integral, in_place_of_sum
from samplewise.exact.problem import Problem
from samplewise.exact.proof.signs import separated, step_signs
from samplewise.exact.rules.base import Rule
from samplewise.exact.rules.choose import choose_rule
from samplewise.exact.rules.trainer import ORDER_MATTERS
from samplewise.exact.tally import COLUMNS, summarise
from samplewise.learners.families import family_of
from samplewise.sources.discrete import Discrete

_WORST_PRUNING = 1e-12
_PATIENCE = 30  # estimated seconds of summing; measured sums take about half their estimate
_METHODS = ("auto", "sum", "integral")
_SUM_AT_HAND = "For proofs and the median, ask exact_curve for method='sum'. That may take some minutes."


@dataclass(frozen=True, eq=False)
class _Found:
    columns: dict[str, Floats]
    low: Floats
    high: Floats
    signs: Floats
    proved: bool
    notes: list[str]


def exact_curve(estimator: Any, discrete: Discrete, *, sizes: Any, loss: Any = None, method: str = "auto") -> Curve:
    """The learning curve with no sampling error: a sum over every distinct training set.

    `low` and `high` bound the true risk, rounding and pruning included. `step_signs` holds the sign of each
    step to the next size, which is proved even when the step is far below float precision. `setup["proved"]`
    is False where bounds and signs are numerical instead, and a note then says why.

    Parameters
    ----------
    estimator
        `LeastSquares`, `LeastAbsolute` and their scikit-learn equivalents are evaluated from counts, with proofs. Any
        other deterministic estimator that ignores row order is fitted once per count vector, in floating point.
    discrete
        The distribution.
    sizes
        Training sizes, such as `range(1, 41)`.
    loss
        A name or a function, as for `learning_curve`. The default is "squared" for a regressor and "zero-one" for a
        classifier.
    method
        Least squares and ridge with one feature, no intercept and squared loss also have an "integral", which is
        quick for any number of points and any size, but numerical. "auto" takes it where the "sum" would take more
        than some 15 seconds.

    Returns
    -------
    Curve
        The risk with its bounds, its split, and the sign of each step.

    Examples
    --------
    >>> import samplewise as sw
    >>> points = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    >>> curve = sw.exact_curve(sw.LeastSquares(fit_intercept=False), points, sizes=[1, 70, 1000])
    >>> curve.risk.round(4).tolist(), curve.step_signs.tolist()
    ([0.0817, 0.096, 0.0791], [1.0, -1.0])
    """
    rule = choose_rule(estimator, Problem(estimator, discrete, loss), check_sizes(sizes))
    with refusing_overflow():
        integral = _integral(rule, method)
        found = _integrated(integral, rule) if integral else _summed(rule)
    columns, problem = found.columns, rule.problem
    risk, variance = columns["risk"], columns["variance"]
    parts: dict[str, Any] = {}
    if (noise := rule.split.noise) is not None:
        parts = dict.fromkeys(("variance", "variance_low", "variance_high"), variance)
        bias = columns["bias"]
        parts |= {"bias": bias, "noise": np.where(np.isnan(risk), np.nan, noise), "bias_plus_noise": bias + noise}
    return Curve(
        sizes=rule.sizes,
        risk=risk,
        low=found.low,
        high=found.high,
        train_risk=columns["train_risk"],
        median=columns["median"],
        **parts,
        loss=problem.loss.name,
        method="exact",
        findings=tuple(Finding("exact", note) for note in (*found.notes, *_open_steps(rule.sizes, found))),
        step_signs=found.signs,
        setup=replace(
            discrete.describe(),
            estimator=one_line(estimator),
            family=family_of(estimator).name,
            proved=found.proved,
            order_matters=ORDER_MATTERS in found.notes,
        ),
    )


def _integral(rule: Rule, method: str) -> Integral | None:
    """None for the sum."""
    if not isinstance(method, str) or method not in _METHODS:
        raise ValueError(f"There is no method {method!r}. {nearest(str(method), _METHODS)}")
    if method != "integral":
        return in_place_of_sum(rule, _PATIENCE) if method == "auto" else None
    if not Integral.suits(rule):
        raise ValueError("The integral needs least squares or ridge with no intercept, one feature and squared loss.")
    return Integral(rule)


def _summed(rule: Rule) -> _Found:
    columns = _columns(rule)
    margin = _margin(rule, columns)
    notes = rule.final_notes()
    low, high = columns["risk"] - margin, columns["risk"] + margin
    if rule.proves or rule.problem.loss.has_split:
        low = np.maximum(low, 0)
    return _Found(columns, low, high, step_signs(rule, low, high), rule.proves, notes)


def _integrated(integral: Integral, rule: Rule) -> _Found:
    columns = integral.columns()
    risk, excess, error = columns["risk"], columns["excess"], columns["error"]
    # The least risk is the same at every size, so its rounding has no part in a step.
    signs = np.zeros(len(risk) - 1) if integral.is_flat else separated(excess - error, excess + error)
    margin = error + integral.rounding * risk
    notes = [NUMERICAL, _SUM_AT_HAND] if rule.can_finish() else [NUMERICAL]
    return _Found(columns, np.maximum(risk - margin, 0), risk + margin, signs, False, notes)


def _columns(rule: Rule) -> dict[str, Floats]:
    def enumerate_at(sizes: Ints, cutoff: float) -> Floats:
        return np.hstack([summarise(tally, rule.split) for tally in rule.tallies(sizes, cutoff)])

    cutoff = rule.cutoff()
    table = enumerate_at(rule.sizes, cutoff)
    columns = dict(zip(COLUMNS, table, strict=True))
    if cutoff > VANISHING and rule.proves:
        # A risk near 0 may consist of just the training sets that were pruned.
        coarse = columns["dropped"] * rule.ceiling > _WORST_PRUNING * columns["risk"]
        if coarse.any() and rule.seconds(rule.sizes[coarse], VANISHING) < 10:
            table[:, coarse] = enumerate_at(rule.sizes[coarse], VANISHING)
    table[:, np.isnan(columns["risk"])] = np.nan
    return columns


def _margin(rule: Rule, columns: dict[str, Floats]) -> Floats:
    margin = columns["error"] + (0 if rule.proves else rule.allowance(columns["risk"]))
    if np.isinf(rule.ceiling):
        return np.where(columns["dropped"] > 0, np.inf, margin + UNDERFLOW)
    # Pruning removes terms of at most the ceiling, and scales the remaining weights up by as much.
    return margin + 3 * (columns["dropped"] + UNDERFLOW) * rule.ceiling + UNDERFLOW


def _open_steps(sizes: Ints, found: _Found) -> list[str]:
    steps = np.flatnonzero(np.isnan(found.signs) & ~np.isnan(np.diff(found.columns["risk"])))
    if not steps.size:
        return []
    reason = "a proof would take too long" if found.proved else "the change is within the allowance"
    return [
        f"The sign of {counted(len(steps), 'step')} is not proved, the first from size "
        f"{sizes[steps[0]]:,} to {sizes[steps[0] + 1]:,}: {reason}."
    ]
