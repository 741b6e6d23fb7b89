"""Checks a call and settles its task, sizes, repeats and path, before any long work."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer

from samplewise.core.arrays import Ints, count_features, count_rows
from samplewise.core.losses import is_scorer, make_loss, make_task
from samplewise.core.sizes import check_sizes
from samplewise.core.task import Task
from samplewise.learners.encoder import as_the_user_knows
from samplewise.learners.families import family_of
from samplewise.learners.fitting import is_pairwise
from samplewise.learners.routing import check_weights_arrive
from samplewise.learners.stopping import OWN_ROWS
from samplewise.learners.wrapper import is_validated
from samplewise.measure import defaults
from samplewise.measure.encoding import encoded_once, without_left_out
from samplewise.measure.options import Options
from samplewise.measure.run import Run
from samplewise.measure.scoring import settled
from samplewise.measure.survival import for_survival
from samplewise.paths.choose import choose_path
from samplewise.paths.refit import REFIT
from samplewise.sources.base import Request, Source


def prepare(
    estimators: Sequence[Any],
    source: Source,
    sizes: Any,
    losses: Sequence[Any],
    options: Options,
    *,
    brief: bool = False,
    peers: Sequence[Any] = (),
) -> Run:
    """With `brief`, the default sizes are the few that a decision rests on. A default loss also suits the `peers`."""
    estimators = [without_left_out(estimator, source) for estimator in estimators]
    losses, findings = settled(losses, [*estimators, *peers], source)
    given, (estimators, source) = tuple(map(as_the_user_knows, estimators)), encoded_once(estimators, source)
    if fields := source.describe().survival:
        estimators, losses = for_survival(estimators, losses, fields)
    task = make_task(estimators[0], source.example()[1], losses, source.positive)
    if task.classes is not None and len(task.classes) < 2:
        raise ValueError(
            f"The target has only one class, {task.classes.tolist()[0]!r}. Classification needs at least two."
        )
    try:
        scored = tuple(make_loss(loss, task) for loss in losses)
    except ValueError:
        refuse_label_scorers(task, losses)
        raise
    repeats = int(options.repeats or defaults.default_repeats(estimators, source, scored))
    if "time" in (source.describe().automatic or ()):  # a choice of ours must not cost the user a refusal
        repeats = min(repeats, source.most_repeats or repeats)
    _check_design(source, estimators, repeats)
    fit_params = dict(options.fit_params or {})
    _check_fit_params(fit_params, source, estimators[0])
    seed = np.random.default_rng().integers(2**32) if options.random_state is None else options.random_state
    grid = [defaults.largest_size(tuple(estimators), source)] if sizes is None else sizes
    request = Request(task, check_sizes(grid, source.pool), repeats, int(seed))
    request = request if options.repeats else defaults.testing_every_group(request, source)
    run = Run(
        tuple(estimators),
        source,
        request,
        scored,
        REFIT,
        tuple(losses),
        sizes is None,
        options.budget,
        fit_params,
        given,
        findings=tuple(findings),
    )
    if sizes is not None:
        return replanned(run, request.sizes, request.repeats, fast=options.fast)
    if brief and source.pool:
        return replanned(replace(run, brief=True), defaults.brief_grid(run), request.repeats, fast=options.fast)
    dense, sparse = defaults.default_grids(run, try_fits=not options.budget or not family_of(estimators[0]).costly)
    quick = replanned(run, dense, request.repeats, fast=options.fast)
    return quick if quick.path.has_cheap_sizes else quick.asking(sizes=sparse)


def replanned(run: Run, sizes: Ints, repeats: int, *, fast: bool) -> Run:
    """`run` at other sizes and repeats, on the fastest path for those."""
    run = replace(run.asking(sizes=sizes, repeats=repeats), path=REFIT)
    if not fast or run.fit_params:
        return run
    return replace(run, path=choose_path(run.estimators, run.jobs(run.source.draw(run.request, 0), 0)[0], run.budget))


def with_only(run: Run, positions: Sequence[int]) -> Run:
    """`run` with these of its estimators."""
    run = replace(
        run, estimators=tuple(run.estimators[i] for i in positions), given=tuple(run.given[i] for i in positions)
    )
    return replanned(run, run.request.sizes, run.request.repeats, fast=run.path is not REFIT)


def refuse_label_scorers(task: Task, losses: Sequence[Any]) -> None:
    """Explains a failure. It is no check beforehand, since a regressor that rounds may well be scored on labels."""
    if not task.classifier and any(is_scorer(loss) and _needs_labels(loss) for loss in losses):
        raise ValueError("This loss is for classes, but the model is a regressor. Use a classifier, or squared loss.")


def _needs_labels(scorer: Any) -> bool:
    """Whether it scores a classifier of two classes, but not a regressor of the same target."""
    X, y = np.zeros((4, 1)), np.array([1, 2, 1, 2])

    def scores(model: Any) -> bool:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            return get_scorer(scorer)(model.fit(X, y), X, y) is not None
        return False

    return scores(DummyClassifier()) and not scores(DummyRegressor())


def _check_fit_params(fit_params: dict[str, Any], source: Source, estimator: Any) -> None:
    names = {name.rpartition("__")[2] for name in fit_params}
    if source.describe().weights and "sample_weight" in names:
        raise ValueError(
            "The table has weights, and so has fit_params. Give them once: the table's also weigh the loss."
        )
    if (own_rows := names & {*OWN_ROWS, "X_val", "validation_data"}) and not is_validated(estimator, fit_params):
        raise ValueError(
            f"{min(own_rows)} in fit_params would give every size rows for free, perhaps test rows. Leave it out. "
            "Only a booster that stands alone or ends a pipeline gets validation rows from each training subset; "
            "for another model, split them off in a FunctionModel."
        )


def _check_design(source: Source, estimators: Sequence[Any], repeats: int) -> None:
    if source.most_repeats is not None and repeats > source.most_repeats:
        raise ValueError(
            f"With time, each repeat needs its own test block, and the test period has {source.most_repeats} "
            f"distinct times. Ask for at most {source.most_repeats} repeats."
        )
    X = source.example()[0]
    for estimator in estimators:
        if source.describe().weights:
            check_weights_arrive(estimator)
        if is_pairwise(estimator) and (source.pool is None or count_features(X) != count_rows(X)):
            raise ValueError("With a precomputed kernel or distances, X must be a table with one column per row.")
