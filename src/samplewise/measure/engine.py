"""Measures any number of estimators under any number of losses, all on the same draws."""

import math
import platform
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
import scipy
import sklearn

from samplewise.core.curve import Curve
from samplewise.core.progress import tracker
from samplewise.core.result import one_line
from samplewise.core.version import VERSION
from samplewise.measure import notes
from samplewise.measure.baseline import baseline_risk
from samplewise.measure.budget import budget_notes, within_budget
from samplewise.measure.checkpoint import Checkpoint
from samplewise.measure.noise_floor import noise_floor
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare
from samplewise.measure.run import Run
from samplewise.measure.summary import summarise
from samplewise.measure.totals import Totals
from samplewise.measure.workers import count_workers, one_thread, tallies
from samplewise.paths.refit import REFIT
from samplewise.sources.base import Source
from samplewise.sources.table import Table


def measure(
    estimators: Sequence[Any], source: Source, *, sizes: Any, losses: Sequence[Any], options: Options
) -> list[list[Curve]]:
    """Curves indexed [estimator][loss]. The estimators must all be of one kind, classifiers or regressors.

    An estimator that fails at every size gets a curve of NaN; if all of them do, that is an error.
    """
    deadline = time.monotonic() + (options.budget or math.inf)
    with one_thread():
        wanted = prepare(estimators, source, sizes, losses, options)
        store = Checkpoint(options.checkpoint, wanted, losses, options.budget) if options.checkpoint else None
        run = (store and store.planned(wanted)) or _planned(wanted, deadline, options)
    totals = _collect(run, wanted, store, deadline, options)
    with one_thread():
        shared = [*notes.source_notes(run), *notes.draw_notes(run, totals)]
        if options.budget:
            shared += budget_notes(options.budget, wanted.request, run.request.sizes, totals.repeats)
        if sizes is None and source.pool and (largest := wanted.request.sizes[-1]) < source.pool:
            shared.append(
                f"A kernel model's cost grows with the square of the rows or faster, so the curve stops at "
                f"{largest:,} of {source.pool:,} rows. Name larger sizes to go on."
            )
        by_loss = [_curves(run, totals, number, loss, shared) for number, loss in enumerate(losses)]
    return [list(curves) for curves in zip(*by_loss, strict=True)]


def _planned(run: Run, deadline: float, options: Options) -> Run:
    """A one-pass path gains little from fewer sizes, so it simply stops at the deadline."""
    if options.budget is None or run.path.name != REFIT.name:
        return run
    return within_budget(run, deadline - time.monotonic(), count_workers(options.n_jobs))


def _collect(run: Run, wanted: Run, store: Checkpoint | None, deadline: float, options: Options) -> Totals:
    totals = Totals(len(run.losses))
    for tally in store.begin(run, wanted.request.repeats) if store else ():
        totals.add(tally)
    missing = [number for number in range(run.draws) if not totals.has(number)]
    started = time.monotonic()
    with tracker(options.label, len(missing)) as advance, closing(tallies(run, missing, options.n_jobs)) as found:
        for done, tally in enumerate(found, 1):
            if store:
                store.keep(tally)
            totals.add(tally)
            advance(1)
            if tally.number == 0 and tally.failed.any(axis=0).all():
                raise _every_size_failed(tally.errors[0])
            now = time.monotonic()
            if totals.tallies and now + (now - started) / done / 2 > deadline:
                break
    return totals


def _curves(run: Run, totals: Totals, number: int, asked: Any, shared: list[str]) -> list[Curve]:
    """Every estimator's curve under one loss."""
    loss, sizes, source = run.losses[number], run.request.sizes, run.source
    if not totals.by_loss[number].draws:
        raise ValueError(f"The loss {loss.name!r} is undefined: no test set held more than one class.")
    failures = np.vstack([tally.failed for tally in totals.tallies]).sum(axis=0)
    seconds = np.vstack([tally.seconds for tally in totals.tallies]).mean(axis=0)
    floor = noise_floor(source, loss) if isinstance(source, Table) else None
    setup = _setup(run, totals.repeats) | {
        "loss": asked if isinstance(asked, str) else loss.name,
        "ceiling": loss.ceiling if math.isfinite(loss.ceiling) else None,
        "baseline": baseline_risk(source, loss),
    }
    curves = []
    for i, estimator in enumerate(run.estimators):
        points = slice(i * len(sizes), (i + 1) * len(sizes))
        columns = summarise(totals.by_loss[number], points, failures[points] > 0, sizes, source, loss)
        own = [
            *notes.fit_notes(totals, i, failures[points], sizes),
            *notes.curve_notes(columns, failures[points], totals.repeats, run),
        ]
        refuted = floor is not None and (columns["high"] < floor.value).any()
        curves.append(
            Curve(
                **columns,
                fit_time=seconds[points],
                loss=loss.name,
                method=run.path.name,
                notes=(*shared, *notes.loss_notes(run, loss), *own),
                noise_floor=None if refuted else floor,
                setup={"estimator": one_line(estimator), **setup},
            )
        )
    if all(np.isnan(curve.risk).all() for curve in curves):
        raise _every_size_failed(notes.first_error(totals, 0) or "the predictions or losses were not finite")
    return curves


def _every_size_failed(cause: str) -> ValueError:
    return ValueError(f"Every size failed. The first error: {notes.shortened(cause)}.")


def _setup(run: Run, repeats: int) -> dict[str, Any]:
    versions = {"samplewise": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    return run.source.describe() | {
        "task": "regression" if run.request.task.classes is None else "classification",
        "repeats": repeats,
        "seed": run.request.seed,
        "repeated_rows": run.source.repeated_share if isinstance(run.source, Table) else None,
        "versions": versions | {"scipy": scipy.__version__, "scikit-learn": sklearn.__version__},
    }
