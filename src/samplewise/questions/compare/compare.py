"""Runs several models on the same draws."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.core.progress import tell
from samplewise.core.sizes import check_sizes
from samplewise.core.words import listed
from samplewise.learners.adapters.base import trains_when_asked
from samplewise.measure.engine import FitsFailed, Measurement
from samplewise.measure.learning import by_loss, loss_list
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare, replanned
from samplewise.measure.resuming.checkpoint import CheckpointError
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget, budget_notes, plan_of, within_budget
from samplewise.measure.running.workers import count_workers, one_thread
from samplewise.questions.compare.comparison import Comparison, read_comparison
from samplewise.sources.resolve import as_source

MOST_MODELS = 50
COSTLY_SHARE = 0.85  # of a budget, for a model such as a program, beside which the others cost little


def compare(
    models: Mapping[str, Any],
    data: Any,
    y: Any = None,
    *,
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
) -> Comparison:
    """Which model is best at each size, where that changes, and which is forecast to lead with more rows.

    Parameters
    ----------
    models
        Estimators by name. One that fails is reported, and the others are kept.
    loss
        One loss, or a list, which costs no more fits. The other arguments are as for `learning_curve`, except that
        `checkpoint` is the start of one file name per model.

    Returns
    -------
    Comparison
        The curves, their paired differences, and the leader at each size.

    Examples
    --------
    >>> import samplewise as sw
    >>> models = {"plain": sw.LeastSquares(), "shrunk": sw.LeastSquares(alpha=100)}
    >>> found = sw.compare(models, sw.gaussian_linear(10), sizes=[13, 16, 100, 200])
    >>> [crossing.names for crossing in found.crossings]
    [('shrunk', 'plain')]
    """
    if not isinstance(models, Mapping) or not 2 <= len(models) <= MOST_MODELS:
        raise ValueError(f'compare needs 2 to {MOST_MODELS} models by name: {{"ridge": Ridge(), "tree": ...}}.')
    source, losses, settings = as_source(data, y, *models.values()), loss_list(loss), Options.among(locals())
    if settings.budget and settings.checkpoint:
        raise ValueError("compare takes a budget or a checkpoint, not both: a resume could not repeat the plan.")
    sizes = None if sizes is None else check_sizes(sizes, source.pool)
    runs: dict[str, Run] = {}
    failures: dict[str, str] = {}
    for name, model in models.items():
        try:
            run = runs[str(name)] = prepare([model], source, sizes, losses, settings, peers=[*models.values()])
            settings = replace(settings, random_state=run.request.seed)
        except ValueError as error:
            failures[str(name)] = str(error)
    _require_one(runs, failures)
    if len(scored := {run.losses[0].name for run in runs.values()}) > 1:
        raise ValueError(f"The models have different default losses, {listed(sorted(scored))}. Name one loss.")
    sizes, repeats, notes = _shared_plan(list(runs.values()), settings)
    measured: dict[str, list[Curve]] = {}
    for name, run in runs.items():
        try:
            with one_thread():
                shared = replanned(run, sizes, repeats, fast=settings.fast)
            if settings.budget:  # its sizes owe no explanation, which would cost further fits
                shared = replace(shared, default_sizes=False)
            measured[name] = Measurement(shared, settings.for_model(name), Budget()).take()[0]
        except CheckpointError:
            raise
        except ValueError as error:
            failures[name] = str(error)
    _require_one(measured, failures)
    first, *others = (
        read_comparison({name: curves[i] for name, curves in measured.items()}, failures, notes)
        for i in range(len(losses))
    )
    names = by_loss(losses[1:], next(iter(measured.values()))[1:])
    return replace(first, other_losses=dict(zip(names, others, strict=True)))


def _require_one(working: Mapping[str, Any], failures: dict[str, str]) -> None:
    if not working:
        causes = set(failures.values())
        each = " ".join(f"{name}: {error}" for name, error in failures.items())
        raise FitsFailed(causes.pop() if len(causes) == 1 else f"Every model failed. {each}")


def _shared_plan(runs: list[Run], options: Options) -> tuple[Ints, int, list[Finding]]:
    """The sparsest grid on which all models work. A budget is set by the slowest model."""
    shortest = min((run.request for run in runs), key=lambda request: (request.sizes[-1], len(request.sizes)))
    start, end = max(run.request.sizes[0] for run in runs), shortest.sizes[-1]
    sizes = np.union1d(shortest.sizes[shortest.sizes > start], [min(start, end)])
    repeats = min(run.request.repeats for run in runs)
    notes: list[Finding] = []
    if any(run.request.sizes[-1] > end for run in runs):
        text = f"One of the models is a kernel model, so all stop at {end:,} rows. Name the sizes to go on."
        notes.append(Finding("kernel-limit", text))
    if options.budget is None:
        return sizes, repeats, notes
    budget, workers = Budget(options.budget), count_workers(options.n_jobs)
    wanted = plan = replace(shortest, sizes=sizes, repeats=repeats)
    adapted = [run for run in runs if trains_when_asked(run.estimators[0])]
    others = [run for run in runs if run not in adapted]
    most = max(COSTLY_SHARE, len(adapted) / len(runs)) if adapted else 0
    for run in (*adapted, *others):
        share = most / len(adapted) if run in adapted else (1 - most) / len(others)
        # Only the first may choose other sizes. Those after it must keep to what it can afford.
        chooses = run.default_sizes and run in adapted[:1]
        own = replace(run, request=replace(plan, task=run.request.task), default_sizes=chooses)
        plan = within_budget(own, Budget(max(budget.seconds_left, 1e-3) * share), workers).request
    if options.label:
        tell(plan_of(plan, len(runs), options.budget))
    notes += budget_notes(options.budget, wanted, plan.sizes, plan.repeats)
    return plan.sizes, plan.repeats, notes
