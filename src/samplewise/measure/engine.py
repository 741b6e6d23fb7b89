"""Measures any number of estimators under any number of losses, all on the same draws."""

import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import scipy
import sklearn

from samplewise.core.calibration import CalibrationSlope
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.losses import as_scorer, is_scorer
from samplewise.core.progress import tell, tracker
from samplewise.core.result import one_line
from samplewise.core.setup import Setup
from samplewise.core.version import VERSION
from samplewise.learners.families import family_of
from samplewise.learners.named import title_of
from samplewise.measure import notes
from samplewise.measure.defaults import largest_size
from samplewise.measure.options import Options
from samplewise.measure.pooling import bias_note
from samplewise.measure.prepare import prepare, refuse_label_scorers
from samplewise.measure.resuming.checkpoint import Checkpoint, digests, locked
from samplewise.measure.resuming.kept import KeptFits, folder_for_fits
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget, budget_notes, plan_of, within_budget
from samplewise.measure.running.workers import count_workers, tallies
from samplewise.measure.scoring import baseline_of, perfect_risk
from samplewise.measure.segments import with_segments
from samplewise.measure.summary import slopes_of, summarise
from samplewise.measure.threads import one_thread
from samplewise.measure.totals import Totals
from samplewise.paths.base import Path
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
) -> list[list[Curve]]:
    """Curves indexed [estimator][loss]. The estimators must all be of one kind, classifiers or regressors.

    An estimator that fails at every size gets a curve of NaN; if all of them do, that is an error.
    """
    with one_thread():
        run = prepare(estimators, source, sizes, losses, options)
    return Measurement(run, options, budget or Budget(options.budget)).take()


def with_calibration(run: Run) -> Run:
    """The curves of a classifier with probabilities then carry their `slopes`."""
    task = run.request.task
    return replace(run, calibration=CalibrationSlope(task)) if CalibrationSlope.suits(task) else run


class Measurement:
    """The draws of one prepared run. It can be given more repeats, and summed up at any time after the first draw."""

    def __init__(self, wanted: Run, options: Options, budget: Budget) -> None:
        self.run, self.totals = wanted, Totals(len(wanted.losses))
        self._wanted, self._options, self._budget = wanted, options, budget
        self._on_checkpoint: list[Finding] = []
        with one_thread():
            # These take seconds on a large table, so they come before the rest of the budget is shared out.
            self._on_source = [*wanted.findings, *wanted.source.findings(wanted.request.task)]
            self._on_models = {
                id(each): list(notes.model_notes(wanted, model))
                for each, model in zip(wanted.given, wanted.estimators, strict=True)
            }
            self._facts = [(wanted.source.noise_floor(loss), _setup(wanted, i)) for i, loss in enumerate(wanted.losses)]

    def take(self, repeats: int | None = None) -> list[list[Curve]]:
        """Measure the planned repeats, or go on to so many. An estimator that the budget leaves out has no curves."""
        is_first, options = not self.totals.tallies, self._options
        if repeats:
            self._wanted, self.run = self._wanted.asking(repeats=repeats), self.run.asking(repeats=repeats)
            options = replace(
                options, repeats=repeats, progress=options.progress and f"{options.label}, up to {repeats} repeats"
            )
        with locked(options.checkpoint), self._keeping_fits() as kept:
            with one_thread():
                store = Checkpoint(self._wanted, options, self._budget.seconds) if options.checkpoint else None
                stored = store.planned() if store else None
                self.run = replace(stored or self.run, kept=kept)
                if self._budget.seconds and not stored:
                    self.run = within_budget(self.run, self._budget, count_workers(options.n_jobs))
            if self._budget.seconds and options.label and self.run.path == REFIT:
                tell(plan_of(self.run.request, len(self.run.estimators), self._budget.seconds))
            _collect(self.run, self.totals, store, self._budget, options)
        if store and is_first:
            self._on_checkpoint = list(store.findings(self.totals.repeats))
        return self.curves()

    def curves(self) -> list[list[Curve]]:
        """Indexed [estimator][loss], from the draws so far."""
        run, wanted, totals = self.run, self._wanted, self.totals
        starts_late = run.request.sizes[0] != wanted.request.sizes[0]
        shared = [*self._on_source, *notes.draw_notes(run, totals, chosen_by_budget=starts_late), *self._on_checkpoint]
        if seconds := self._budget.seconds:
            left_out = len(wanted.estimators) - len(run.estimators)
            shared += budget_notes(seconds, wanted.request, run.request.sizes, totals.repeats, left_out)
        shared += _on_kernel_limit(wanted)
        with one_thread():
            by_loss = [self._under(number, shared) for number in range(len(run.losses))]
        found = dict(zip(run.positions_in(wanted), zip(*by_loss, strict=True), strict=True))
        return [list(found.get(position, ())) for position in range(len(wanted.estimators))]

    def _under(self, number: int, shared: list[Finding]) -> list[Curve]:
        """Every estimator's curve under one loss."""
        run, totals, (floor, setup) = self.run, self.totals, self._facts[number]
        loss, sizes = run.losses[number], run.request.sizes
        whole = totals.by_loss[number].pooled(run, loss, whole=True)
        by_segment = [each.pooled(run, loss, whole=False) for each in totals.by_segment[number].values()]
        if not whole.draws:
            raise ValueError(
                f"The loss {loss.name!r} is undefined: no test set held more than one class. "
                "Give more repeats, or a loss on single rows, such as brier or zero-one."
            )
        failures = np.vstack([tally.failed for tally in totals.tallies]).sum(axis=0)
        seconds = np.vstack([tally.seconds for tally in totals.tallies]).mean(axis=0)
        setup = replace(setup, repeats=totals.repeats, perfect_risk=perfect_risk(run, loss, len(totals.tallies)))
        curves = []
        for i, estimator in enumerate(run.given):
            points = slice(i * len(sizes), (i + 1) * len(sizes))
            columns = summarise(whole, points, failures[points] > 0, run, loss)
            if any(each.severity == "critical" for each in self._on_models[id(estimator)]):
                columns["high"] = np.full(len(sizes), np.nan)  # nothing bounds what a leak hides
            own = [
                *self._on_models[id(estimator)],
                *notes.fit_notes(totals, i, failures[points], run),
                *notes.curve_notes(columns, failures[points], totals.repeats, run),
            ]
            refuted = floor is not None and (columns["high"] < floor.value).any()
            curve = Curve(
                **columns,
                fit_time=seconds[points],
                loss=loss.name,
                method=run.path.name,
                findings=(*shared, *loss.findings(), *bias_note(run, loss), *own),
                noise_floor=None if refuted else floor,
                setup=replace(
                    setup,
                    estimator=one_line(estimator),
                    model=title_of(estimator),
                    family=(family := family_of(estimator)).name,
                    self_calibrating=family.self_calibrating and not (setup.time or setup.own_test),
                ),
                slopes=slopes_of(totals.calibration, points, failures[points] > 0, run),
            )
            curves.append(with_segments(curve, by_segment, points, run, loss) if by_segment else curve)
        if all(np.isnan(curve.risk).all() for curve in curves):
            if not failures.all():
                refuse_label_scorers(run.request.task, [run.asked[number]])
            raise _every_size_failed(notes.first_error(totals, 0) or "the predictions or losses were not finite")
        return curves

    @contextmanager
    def _keeping_fits(self) -> Iterator[Path | None]:
        checkpoint = self._options.checkpoint
        if self._wanted.path != REFIT or not (self._budget.seconds or checkpoint):
            yield None
            return
        with folder_for_fits(checkpoint) as folder:
            yield replace(REFIT, predict=KeptFits(folder, str(digests(self._wanted)) if checkpoint else "").predict)


def _on_kernel_limit(run: Run) -> Iterator[Finding]:
    largest, pool = run.request.sizes[-1], run.source.pool
    if run.default_sizes and pool and largest == largest_size(run.estimators, run.source) < pool:
        yield Finding(
            "kernel-limit",
            f"A kernel model's cost grows with the square of the rows or faster, so the curve stops at "
            f"{largest:,} of {pool:,} rows. Name larger sizes to go on.",
        )


def _collect(run: Run, totals: Totals, store: Checkpoint | None, budget: Budget, options: Options) -> None:
    with one_thread():
        for tally in store.begin(run) if store else ():
            if not totals.has(tally.number):
                totals.add(tally)
    missing = [number for number in range(run.draws) if not totals.has(number)]
    started = time.monotonic()
    with (
        tracker(options.label, len(missing), limited=bool(budget.seconds)) as advance,
        closing(tallies(run, missing, options.n_jobs, lambda s: advance.expect(min(s, budget.seconds_left)))) as found,
    ):
        for done, tally in enumerate(found, 1):
            if tally.number == 0 and tally.failed.any(axis=0).all():
                raise _every_size_failed(tally.errors[0])
            if store:
                store.keep(tally)
            totals.add(tally)
            advance(1)
            per_draw = (time.monotonic() - started) / max(done, count_workers(options.n_jobs))
            if totals.tallies and done < len(missing) and per_draw / 2 > budget.seconds_left:
                break


def _every_size_failed(cause: str) -> ValueError:
    remedy = _LOST_GROUPS if "'groups'" in cause else ""
    return FitsFailed(f"Every size failed. The first error: {notes.shortened(cause)}.{remedy}")


def _setup(run: Run, number: int) -> Setup:
    loss, asked = run.losses[number], run.asked[number]
    versions = {"samplewise": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    return replace(
        run.source.describe(),
        rarest_class_rows=min(counts := run.source.class_rows(run.request.task), default=None),
        minority_rows=counts[-2] if counts else None,
        fit_params=list(run.fit_params) or None,
        task="regression" if run.request.task.classes is None else "classification",
        seed=run.request.seed,
        repeated_rows=run.source.repeated_share,
        versions=versions | {"scipy": scipy.__version__, "scikit-learn": sklearn.__version__},
        loss=asked if isinstance(asked, str) else (as_scorer(asked, loss.task) if is_scorer(asked) else loss).name,
        ceiling=loss.scale.ceiling if loss.scale.bounded else None,
        baseline=(baseline := baseline_of(run.source, loss)),
        naive_risk=run.source.naive_risk(loss),
        typical_risk=None if baseline else run.source.typical_risk(loss),
    )
