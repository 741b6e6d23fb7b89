"""The whole job: measure, diagnose, explain, remedy and forecast."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from samplewise.analysis.result import Analysis
from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.sizes import check_sizes
from samplewise.experiment.curves import summed_or_sampled
from samplewise.experiment.enumeration import patience
from samplewise.experiment.lab import Lab
from samplewise.explain.case import cases_of
from samplewise.explain.causes import find_causes, remedies_for
from samplewise.explain.findings import Cause, Remedy
from samplewise.explain.refine import refine
from samplewise.explain.remedies import find_remedies
from samplewise.insight.forecast import look_ahead, rows_needed
from samplewise.insight.shape import diagnose
from samplewise.insight.verdict import judge
from samplewise.learners.families import family_of
from samplewise.measure.budget import Budget
from samplewise.measure.learning import by_loss, loss_list
from samplewise.measure.options import Options
from samplewise.sources.resolve import as_source


def analyze(
    estimator: Any,
    data: Any,
    y: Any = None,
    *,
    sizes: Any = None,
    loss: Any = None,
    goal: float | None = None,
    follow_up: bool = True,
    max_fits: int | None = None,
    repeats: int | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    fast: bool = True,
    checkpoint: PathLike | None = None,
    budget: float | None = None,
    progress: bool = False,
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
        A risk to reach. The answer then says how many rows that would take.
    follow_up
        False for one curve alone: no second look at a rise, no causes and no remedies.
    max_fits
        The most fits for follow-ups; a large fit counts as several. The default is 30,000 or the work of the main curve
        if that is more, and for a slow model such as a forest half of that work.
    repeats, random_state, n_jobs, fast, checkpoint, budget, progress
        As for `learning_curve`. Follow-ups get the seconds that the main curve leaves.

    Returns
    -------
    Analysis
        The curve, its shape, causes, remedies, forecast and verdict.

    Examples
    --------
    >>> import samplewise as sw
    >>> rising = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    >>> found = sw.analyze(sw.LeastSquares(fit_intercept=False), rising)
    >>> found.diagnosis.rises, found.causes[0].kind, found.remedies[0].name
    ([(1, 70)], 'leverage', 'add an intercept')
    """
    if goal is not None and not (isinstance(goal, Real) and 0 <= goal < np.inf):
        raise ValueError(f"goal must be a risk of at least 0, not {goal!r}.")
    if max_fits is not None and (isinstance(max_fits, bool) or not isinstance(max_fits, Integral) or max_fits < 0):
        raise ValueError(f"max_fits must be a whole number of at least 0, not {max_fits!r}.")
    source, losses, settings = as_source(data, y), loss_list(loss), Options.among(locals())
    allowance = Budget(budget)
    sizes = None if sizes is None else check_sizes(sizes, source.pool)
    fits = patience(sizes, allowance)
    ((curve, *others),), notes = summed_or_sampled([estimator], source, sizes, losses, settings, fits, allowance)
    if curve.method == "exact" and settings.repeats:
        notes.append("The curve is exact, so it needed no repeats.")
    if losses[0] is None and (meant := family_of(estimator).scored_by):
        notes.append(
            f"The model is scored by {curve.loss} loss, the default, but it minimises {meant} loss. "
            f"Pass loss={meant!r} to score it by that."
        )
    if follow_up:
        found = explain(Lab(estimator, source, losses[0], curve, settings, allowance, max_fits), curve, goal)
    else:
        found = conclude(curve, goal=goal)
        if found.diagnosis.rises:
            notes.append("Follow-ups are off, so the rise was not checked again, explained or remedied.")
    asked = {"sizes": sizes, "repeats": settings.repeats, "goal": goal, "max_fits": max_fits, "budget": settings.budget}
    return replace(
        found,
        other_curves=by_loss(losses[1:], others),
        notes=(*notes, *found.notes),
        asked=asked | {name: False for name, on in (("follow_up", follow_up), ("fast", settings.fast)) if not on},
    )


def explain(lab: Lab, curve: Curve, goal: float | None = None) -> Analysis:
    """Follow a finished curve up: a second look at any rise, then its causes and remedies."""
    causes: list[Cause] = []
    remedies: list[Remedy] = []
    curve, plans = refine(lab, curve)
    with lab.attempt("the search for causes and remedies"):
        cases = cases_of(lab, curve, diagnose(curve), plans)
        explained = find_causes(cases)
        causes = [cause for cause, _ in explained]
        remedies = find_remedies([(remedies_for(cause), case) for cause, case in explained], cases, plans)
    return conclude(curve, goal=goal, causes=causes, remedies=remedies, notes=lab.notes())


def conclude(
    curve: Curve,
    *,
    goal: float | None = None,
    causes: Sequence[Cause] = (),
    remedies: Sequence[Remedy] = (),
    notes: Sequence[str] = (),
) -> Analysis:
    """Everything that follows from a finished curve without fitting."""
    diagnosis, outlook, needed = diagnose(curve), None, None
    try:
        outlook = look_ahead(curve)
        needed = None if goal is None else rows_needed(curve, goal)
    except ValueError as error:
        notes = [*notes, f"There is no {'forecast' if outlook is None else 'answer for the goal'}. {error}"]
    return Analysis(
        curve=curve,
        diagnosis=diagnosis,
        causes=list(causes),
        remedies=list(remedies),
        forecast=outlook,
        goal=needed,
        verdict=judge(curve, diagnosis, outlook),
        notes=tuple(notes),
    )
