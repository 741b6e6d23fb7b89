"""Measures any number of estimators under any number of losses, all on the same draws."""

import platform
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import scipy
import sklearn

from samplewise.core.calibration import CalibrationSlope
from samplewise.core.curve import Curve, NoiseFloor
from samplewise.core.findings import Finding
from samplewise.core.losses import as_scorer, is_scorer
from samplewise.core.progress import tell, tracker
from samplewise.core.result import one_line
from samplewise.core.setup import Setup
from samplewise.core.version import VERSION
from samplewise.learners.families import family_of
from samplewise.learners.named import name_of
from samplewise.measure import notes
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare, refuse_label_scorers
from samplewise.measure.resuming.checkpoint import Checkpoint, digests
from samplewise.measure.resuming.kept import KeptFits, folder_for_fits
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget, budget_notes, plan_of, within_budget
from samplewise.measure.running.workers import count_workers, tallies
from samplewise.measure.segments import with_segments
from samplewise.measure.summary import slopes_of, summarise
from samplewise.measure.tally import Tally
from samplewise.measure.threads import one_thread
from samplewise.measure.totals import Totals
from samplewise.paths.refit import REFIT
from samplewise.sources.base import Source

_LOST_GROUPS = (
    " A splitter inside the model needs groups. Give the table its groups; if it has them, a wrapper around that "
    "splitter does not pass them on, so use a splitter that needs none there."
)


class FitsFailed(ValueError):
    """No fit worked, at any size."""


def measure(
    estimators: Sequence[Any],
    source: Source,
    *,
    sizes: Any,
    losses: Sequence[Any],
    options: Options,
    budget: Budget | None = None,
    calibration: bool = False,
) -> list[list[Curve]]:
    """Curves indexed [estimator][loss]. The estimators must all be of one kind, classifiers or regressors.

    An estimator that fails at every size gets a curve of NaN; if all of them do, that is an error. With
    `calibration`, the curves of a classifier with probabilities carry their `slopes`.
    """
    budget = budget or Budget(options.budget)
    with one_thread():
        run = prepare(estimators, source, sizes, losses, options)
    if calibration and CalibrationSlope.suits(run.request.task):
        run = replace(run, calibration=CalibrationSlope(run.request.task))
    largest, remarks = run.request.sizes[-1], []
    if sizes is None and source.pool and largest < source.pool:
        text = (
            f"A kernel model's cost grows with the square of the rows or faster, so the curve stops at "
            f"{largest:,} of {source.pool:,} rows. Name larger sizes to go on."
        )
        remarks.append(Finding("kernel-limit", text))
    return execute(run, options, budget, remarks)


def execute(wanted: Run, options: Options, budget: Budget, remarks: Sequence[Finding] = ()) -> list[list[Curve]]:
    """The curves of a run that is already prepared. An estimator that the budget leaves out has none."""
    if wanted.path != REFIT or not (budget.seconds or options.checkpoint):
        return _execute(wanted, options, budget, remarks)
    with folder_for_fits(options.checkpoint) as folder:
        kept = KeptFits(folder, str(digests(wanted)) if options.checkpoint else "")
        return _execute(replace(wanted, kept=replace(REFIT, predict=kept.predict)), options, budget, remarks)


def _execute(wanted: Run, options: Options, budget: Budget, remarks: Sequence[Finding]) -> list[list[Curve]]:
    with one_thread():
        store = Checkpoint(wanted, options, budget.seconds) if options.checkpoint else None
        stored = store.planned() if store else None
        run = stored or wanted
        # These take seconds on a large table, so they come before the rest of the budget is shared out.
        shared = list(run.source.findings(run.request.task))
        facts = [(run.source.noise_floor(loss), _setup(run, number)) for number, loss in enumerate(run.losses)]
        if budget.seconds and not stored:
            run = within_budget(run, budget, count_workers(options.n_jobs))
    if budget.seconds and options.label and run.path == REFIT:
        tell(plan_of(run.request, len(run.estimators), budget.seconds))
    totals = _collect(run, store, budget, options)
    shared += [
        *notes.draw_notes(run, totals, chosen_by_budget=run.request.sizes[0] != wanted.request.sizes[0]),
        *(store.findings(totals.repeats) if store else ()),
    ]
    if budget.seconds:
        left_out = len(wanted.estimators) - len(run.estimators)
        shared += budget_notes(budget.seconds, wanted.request, run.request.sizes, totals.repeats, left_out)
    with one_thread():
        by_loss = [_curves(run, totals, number, [*shared, *remarks], *each) for number, each in enumerate(facts)]
    found = dict(zip(run.positions_in(wanted), zip(*by_loss, strict=True), strict=True))
    return [list(found.get(position, ())) for position in range(len(wanted.estimators))]


def _collect(run: Run, store: Checkpoint | None, budget: Budget, options: Options) -> Totals:
    totals = Totals(len(run.losses))
    with one_thread():
        for tally in store.begin(run) if store else ():
            _add(tally, totals)
    missing = [number for number in range(run.draws) if not totals.has(number)]
    started = time.monotonic()
    with (
        tracker(options.label, len(missing), limited=bool(budget.seconds)) as advance,
        closing(tallies(run, missing, options.n_jobs, lambda s: advance.expect(min(s, budget.seconds_left)))) as found,
    ):
        for done, tally in enumerate(found, 1):
            if store:
                store.keep(tally)
            _add(tally, totals)
            advance(1)
            per_draw = (time.monotonic() - started) / max(done, count_workers(options.n_jobs))
            if totals.tallies and done < len(missing) and per_draw / 2 > budget.seconds_left:
                break
    return totals


def _add(tally: Tally, totals: Totals) -> None:
    if tally.number == 0 and tally.failed.any(axis=0).all():
        raise _every_size_failed(tally.errors[0])
    totals.add(tally)


def _curves(
    run: Run, totals: Totals, number: int, shared: list[Finding], floor: NoiseFloor | None, setup: Setup
) -> list[Curve]:
    """Every estimator's curve under one loss."""
    loss, sizes = run.losses[number], run.request.sizes
    if not totals.by_loss[number].draws:
        raise ValueError(f"The loss {loss.name!r} is undefined: no test set held more than one class.")
    failures = np.vstack([tally.failed for tally in totals.tallies]).sum(axis=0)
    seconds = np.vstack([tally.seconds for tally in totals.tallies]).mean(axis=0)
    setup = replace(setup, repeats=totals.repeats)
    curves = []
    for i, estimator in enumerate(run.given):
        points = slice(i * len(sizes), (i + 1) * len(sizes))
        columns = summarise(totals.by_loss[number], points, failures[points] > 0, run, loss)
        own = [
            *notes.fit_notes(totals, i, failures[points], sizes),
            *notes.curve_notes(columns, failures[points], totals.repeats, run),
        ]
        refuted = floor is not None and (columns["high"] < floor.value).any()
        curve = Curve(
            **columns,
            fit_time=seconds[points],
            loss=loss.name,
            method=run.path.name,
            findings=(*shared, *loss.findings(setup, run.request.repeats), *own),
            noise_floor=None if refuted else floor,
            setup=replace(
                setup,
                estimator=one_line(estimator),
                model=(name := name_of(estimator)) and f"Model {name!r}",
                family=family_of(estimator).name,
            ),
            slopes=slopes_of(totals.calibration, points, failures[points] > 0, run),
        )
        by_segment = list(totals.by_segment[number].values())
        curves.append(with_segments(curve, by_segment, points, run, loss) if by_segment else curve)
    if all(np.isnan(curve.risk).all() for curve in curves):
        if not failures.all():
            refuse_label_scorers(run.request.task, [run.asked[number]])
        raise _every_size_failed(notes.first_error(totals, 0) or "the predictions or losses were not finite")
    return curves


def _every_size_failed(cause: str) -> ValueError:
    remedy = _LOST_GROUPS if "'groups'" in cause else ""
    return FitsFailed(f"Every size failed. The first error: {notes.shortened(cause)}.{remedy}")


def _setup(run: Run, number: int) -> Setup:
    loss, asked = run.losses[number], run.asked[number]
    versions = {"samplewise": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    return replace(
        run.source.describe(),
        rarest_class_rows=run.source.rarest_class_rows(run.request.task),
        fit_params=list(run.fit_params) or None,
        task="regression" if run.request.task.classes is None else "classification",
        seed=run.request.seed,
        repeated_rows=run.source.repeated_share,
        versions=versions | {"scipy": scipy.__version__, "scikit-learn": sklearn.__version__},
        loss=asked if isinstance(asked, str) else (as_scorer(asked, loss.task) if is_scorer(asked) else loss).name,
        ceiling=loss.scale.ceiling if loss.scale.bounded else None,
        baseline=(baseline := run.source.baseline(loss)),
        typical_risk=None if baseline else run.source.typical_risk(loss),
    )
