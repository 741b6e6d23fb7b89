"""The whole job: measure, diagnose, explain, remedy and forecast."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.core.losses import make_loss, make_task, scale_of
from samplewise.core.sizes import check_sizes
from samplewise.insight.advice import advise
from samplewise.insight.calibration import judge_calibration
from samplewise.insight.goals import read_goal
from samplewise.insight.segments import judge_segments
from samplewise.insight.verdict import can_be_negative
from samplewise.learners.adapters.base import title_of
from samplewise.learners.families import family_of
from samplewise.learners.named import name_of
from samplewise.measure.learning import by_loss, loss_list
from samplewise.measure.options import Options
from samplewise.measure.running.budget import Budget
from samplewise.questions.allocate.allocate import allocation_from, market_for
from samplewise.questions.allocate.objective import USUAL_OBJECTIVE
from samplewise.questions.analyze.follow_up import conclude, explain
from samplewise.questions.analyze.purchase import best_window, purchase
from samplewise.questions.analyze.result import Analysis
from samplewise.questions.compare.rivals import Race, check_rivals
from samplewise.questions.curves import summed_or_sampled
from samplewise.questions.enumeration import patience
from samplewise.questions.explain.lab import Lab
from samplewise.sources.base import Source
from samplewise.sources.resolve import as_source

_REACH = 10
_REACH_IN_TIME = 2  # rows in time order come no faster than they did, and ten times the history may be a century
_COSTLY_SHARE = 0.85  # of a budget, for a model beside which the rivals cost little
_SHARE_BEFORE_A_PLAN = 0.7  # of a budget; the rest is for the plan's trials
_MOST_ADDED = 10**12


def analyze(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    sizes: Any = None,
    loss: Any = None,
    goal: float | str | None = None,
    rivals: bool | Mapping[str, Any] | None = None,
    add: int | None = None,
    cost_per_row: float | None = None,
    objective: str | None = None,
    costs: Mapping[Any, float] | None = None,
    name: str | None = None,
    follow_up: bool = True,
    max_fits: int | None = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
    fit_params: Mapping[str, Any] | None = None,
) -> Analysis:
    """Will more data help this model, and if not, why? Measures, diagnoses, explains, remedies and forecasts.

    On a `Discrete` the curves are exact where that is possible and quick, and sampled otherwise.

    Parameters
    ----------
    estimator
        Any scikit-learn estimator or pipeline. It is cloned, never changed.
    data
        The features X, or a `Table`, `Simulator` or `Discrete` alone.
    y
        The target, if `data` is X.
    sizes
        As for `learning_curve`. More may be added around a rise, and a note then names them.
    loss
        As for `learning_curve`, or a list. The first is analysed; the rest go to `other_curves`.
    goal
        A risk to reach, or a measure by name such as "F1 0.8" or "RMSE 50". The answer says how many rows it takes.
    rivals
        True to measure "linear", "forest" and "boosting" too, on the same draws; or your own, by name. `advice` then
        says whether to switch, and what more rows buy with the best of them.
    add
        The new rows that the advice is about. The default is nine times the pool, or with `time` the pool again.
    cost_per_row
        The price of a new row, which `purchase` applies to `add` and to `goal`.
    objective, costs
        As for `allocate`. With a table that has segments, `add` also gives an `allocation` for `estimator`.
    name
        What the advice calls `estimator`; by default the class of its last step. A rival of that name is skipped.
    follow_up
        False for one curve alone: no second look at a rise, no causes and no remedies.
    max_fits
        The most fits for follow-ups; a large fit counts as several. The default is 30,000 or the work of the main curve
        if that is more, and for a slow model such as a forest half of that work.
    repeats, random_state, n_jobs, fast, checkpoint, budget, progress, fit_params
        As for `learning_curve`. With rivals, each model gets a checkpoint file of its own and an equal share of the
        budget; a network, search, function or program gets most of it. Follow-ups get the seconds that the curves
        leave. `fit_params` are for `estimator` alone, and with them no causes or remedies are tried.

    Returns
    -------
    Analysis
        The curve, its shape, causes, remedies, forecast and verdict, and the advice.

    Examples
    --------
    >>> import samplewise as sw
    >>> rising = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    >>> found = sw.analyze(sw.LeastSquares(fit_intercept=False), rising)
    >>> found.diagnosis.rises, found.causes[0].kind, found.remedies[0].name
    ([(1, 70)], 'leverage', 'add an intercept')
    """
    _check_counts(max_fits, add, cost_per_row)
    aim, source, losses = None if goal is None else read_goal(goal), as_source(data, y), loss_list(loss)
    settings, allowance = Options.among(locals()), Budget(budget)
    sizes = None if sizes is None else check_sizes(sizes, source.pool)
    planned = objective is not None or costs is not None or bool(add and source.segments)
    aimed_at = USUAL_OBJECTIVE if objective is None else objective
    market = market_for(source, add, aimed_at, costs) if planned else None
    if aim:  # a goal in another measure is refused before the work
        scored = make_loss(losses[0], make_task(estimator, source.example()[1], losses))
        aim.risk(scale_of(scored.name, losses[0] if isinstance(losses[0], str) else None))
    name = name or name_of(estimator)
    models = {label: model for label, model in check_rivals(rivals).items() if label != name}
    name = name or title_of(estimator)
    name += " (given)" * (name in models)
    family = family_of(estimator)
    # Beside rivals the curve is sampled, since only the same draws give a paired gap.
    fits = 0 if models else patience(sizes, allowance)
    for_curves = allowance.part(_SHARE_BEFORE_A_PLAN if planned else 1)
    share = for_curves.part(max(1 / (1 + len(models)), _COSTLY_SHARE * family.costly))
    ((curve, *others),), notes = summed_or_sampled(
        [estimator], source, sizes, losses, settings, fits, share, calibration=True
    )
    race, later = Race(curve, source, losses[0], settings, for_curves), _later_size(curve, source, add)
    race.run(models, sizes, later)
    risk, remarks = aim.on(curve) if aim else (None, [])
    notes += [*race.findings, *(Finding("goal", remark, "info") for remark in remarks)]
    if curve.method == "exact" and settings.repeats:
        notes.append(Finding("exact", "The curve is exact, so it needed no repeats.", "info"))
    if losses[0] is None and (meant := family.scored_by):
        notes.append(
            Finding(
                "own-loss",
                f"The model is scored by {curve.loss} loss, the default, but it minimises {meant} loss. "
                f"Pass loss={meant!r} to score it by that.",
            )
        )
    allocation = calibration = None
    with _optional("plan by segment", notes):
        if market:
            allocation = allocation_from(curve, estimator, source, market, aimed_at, losses[0], settings, allowance)
    with _optional("calibration slope", notes, asked=False):
        if curve.slopes:
            steady = not (curve.setup.time or curve.setup.own_test)
            calibration = judge_calibration(curve.slopes, self_calibrating=steady and family.self_calibrating)
    if follow_up:
        found = explain(Lab(estimator, source, losses[0], curve, settings, allowance, max_fits), curve, risk)
    else:
        found = conclude(curve, goal=risk)
        if found.diagnosis.rises:
            off = "Follow-ups are off, so the rise was not checked again, explained or remedied."
            notes.append(Finding("follow-up", off, "info"))
    asked = {"sizes": sizes, "repeats": settings.repeats, "goal": goal, "max_fits": max_fits, "budget": settings.budget}
    asked |= {
        "rivals": rivals or None,
        "add": add,
        "cost_per_row": cost_per_row,
        "objective": objective,
        "costs": costs,
    }
    if curve.evidence is not None and not can_be_negative(curve):
        curves = {name: curve, **race.curves}
        advice = advise(curves, name, later, source.pool)
        window = best_window(curves[advice.model], source) if curve.setup.time else None
        bought = purchase(advice, found.goal.risk if found.goal else None, cost_per_row)
        found = replace(found, advice=advice, purchase=bought, window=window)
    elif models or add or cost_per_row:
        notes.append(
            Finding("no-advice", "There is no advice: it needs a measured curve, under a loss that is never negative.")
        )
    return replace(
        found,
        segments=judge_segments(curve),
        allocation=allocation,
        calibration=calibration,
        rivals=race.curves,
        other_curves=by_loss(losses[1:], others),
        findings=tuple(dict.fromkeys((*found.curve.findings, *notes, *found.findings))),
        asked=asked | {flag: False for flag, on in (("follow_up", follow_up), ("fast", settings.fast)) if not on},
    )


def _check_counts(max_fits: Any, add: Any, cost_per_row: Any) -> None:
    for name, count, least in (("max_fits", max_fits, 0), ("add", add, 1)):
        if count is not None and (isinstance(count, bool) or not isinstance(count, Integral) or int(count) < least):
            raise ValueError(f"{name} must be a whole number of at least {least}, not {count!r}.")
    if (add or 0) > _MOST_ADDED:
        raise ValueError(f"add can be at most {_MOST_ADDED:,} rows, not {add:,}.")
    if cost_per_row is not None and not (isinstance(cost_per_row, Real) and 0 < float(cost_per_row) < np.inf):
        raise ValueError(f"The cost per row must be a positive number, not {cost_per_row!r}.")


@contextmanager
def _optional(answer: str, notes: list[Finding], *, asked: bool = True) -> Iterator[None]:
    """A further answer that cannot be given costs a note, and not the analysis."""
    try:
        yield
    except ValueError as error:
        notes.append(Finding("no-answer", f"There is no {answer}. {error}", "warning" if asked else "detail"))


def _later_size(curve: Curve, source: Source, add: int | None) -> int:
    pool = source.pool or curve.last_size
    return pool + int(add) if add else pool * (_REACH_IN_TIME if curve.setup.time else _REACH)
