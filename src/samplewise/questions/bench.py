"""One model on one table: its curve, its answers for any rows, and trials on changed training rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import joblib
import numpy as np
from scipy.special import softmax

from samplewise.core.arrays import Floats
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.rows import Rows
from samplewise.core.task import Output
from samplewise.insight.gain import Z90, Gain, log_gap
from samplewise.measure.engine import FitsFailed, Measurement
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.plans import View
from samplewise.measure.prepare import prepare, replanned
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget
from samplewise.measure.running.fit_threads import in_threads
from samplewise.measure.running.workers import count_cores, count_workers
from samplewise.measure.threads import one_thread
from samplewise.paths.base import Job
from samplewise.paths.choose import choose_path
from samplewise.questions.analyze.question import models_of
from samplewise.questions.analyze.race import Race
from samplewise.questions.labels.opinion import QUICK_ROWS, Opinion, folds_of
from samplewise.sources.base import Draw, Request, Source, Training
from samplewise.sources.nesting import encoded
from samplewise.sources.table import Table

Change: TypeAlias = Callable[[Training, Rows, np.random.Generator], Training]
"""From a draw's training and its test rows, to the training to fit in its place."""
LUCK = 0.015
"""The spread of the log error between single refits. With it, intervals held 92% of 52 batches' gains, not 83%."""
_CURVE_SHARE = 0.3  # of a budget; each trial needs about as many fits of the largest size
_FOLDS = 5
_SOFT: tuple[Output, ...] = ("probability", "score")
_ROUNDS = 3  # of the blend. On 19 tables a second one added 0.3 points to the precision of a list of suspects
_USUAL_SLOPES = np.array([0.15, 0, 0.6])
"""Of the log risk against the log of the rows, with the ends of its range, for a curve too short to forecast from."""


def table_of(table: Any) -> Table:
    table = Table(*table) if isinstance(table, tuple) and len(table) == 2 else table
    if not isinstance(table, Table):
        raise ValueError(f"The table must be sw.Table(X, y) or a pair (X, y), not a {type(table).__name__}.")
    if table.describe().survival:
        raise ValueError("The target must be classes or quantities, not events and times.")
    return table


class Bench:
    """`own` is the run of the model, and `rows` are the table's, with their classes numbered."""

    def __init__(self, model: Any, table: Table, loss: Any, **options: Any) -> None:
        if isinstance(loss, list | tuple):
            raise ValueError("Give one loss.")
        asked, self.table, self._budget = Options(**options), table, Budget(options["budget"])
        ((self.name, model),) = models_of(model, None, False, table, [loss])[1].items()
        race = Race({self.name: model}, None, table, [loss], asked, self._budget.part(_CURVE_SHARE))
        race.run(None)
        if (standing := race.standing()) is None:
            raise ValueError("A gain is a share of the error, so it needs a loss with a known best value.")
        self._standing, self.curve, setup = standing, standing.curve, standing.curve.setup
        self.seed, self._options = int(setup.seed or 0), replace(asked, repeats=setup.repeats, random_state=setup.seed)
        self.own = self.run_of(model, race.loss)
        self.task = self.own.request.task
        self.rows = encoded(table.rows, self.task)
        self.findings = tuple(each for each in self.curve.findings if each.kind != "missing-target")
        if not np.isfinite(standing.prospect.falls).all():
            self.findings += (Finding("short-curve", "The curve is too short for a forecast, so the gains are rough."),)

    def rows_gain(self, add: int) -> Gain:
        """From so many rows like today's. Without signal a model only gets nearer to a constant, which needs none."""
        gain = self._standing.prospect.gain(self._standing.prospect.today + add)
        if not np.isfinite(gain.share):
            gain = Gain.of_falls(_USUAL_SLOPES * np.log1p(add / len(self.rows)) / (self.curve.scale.power or 1))
        return gain if self.beats_guessing else replace(gain, share=0.0, low=min(gain.low, 0), high=max(gain.high, 0))

    @property
    def beats_guessing(self) -> bool:
        return self._standing.obstacle not in ("no-signal", "wrong-measure")

    def run_of(self, model: Any, loss: Any) -> Run:
        with one_thread():
            return prepare([model], self.table, [self.curve.last_size], [loss], self._options)

    def opinion(self) -> Opinion:
        """The blend's, joined by the model's own if that is another or has seen more rows, and there is time."""
        rows, is_long, n_jobs = self.rows, len(self.rows) > QUICK_ROWS, self._options.n_jobs
        rounds, cores = 1 if is_long else _ROUNDS, count_cores(n_jobs)
        opinion = Opinion.of(rows, self.seed, classify=self.task.classifier, rounds=rounds, cores=cores)
        seconds = _FOLDS * float(np.nanmax(self.curve.fit_time)) * len(rows) / self.curve.last_size  # type: ignore[arg-type]
        if (self.name == "blend" and not is_long) or seconds > _CURVE_SHARE * self._budget.seconds_left:
            return opinion
        held = folds_of(rows, _FOLDS, self.seed)
        parts = [(rows.select(np.delete(np.arange(len(rows)), each)), rows.select(each)) for each in held]
        fits = [partial(answers, self.own, *part, self.seed) for part in parts]
        if self.own.path.has_quick_fits:
            said: Any = in_threads(fits, cores)
        else:
            said = joblib.Parallel(count_workers(n_jobs))(joblib.delayed(fit)() for fit in fits)
        said = np.vstack(said)[np.argsort(np.concatenate(held))]
        return opinion.joined(said[:, np.unique(rows.y)] if self.task.classifier else said)

    def gap(self, first: Change | None, second: Change | None) -> tuple[float, float]:
        """By how much the log error is lower after the second change, on the same draws, and its standard error."""
        before, after = self._trial(first, "Trial 1 of 2", 0.5), self._trial(second, "Trial 2 of 2", 1)
        fall, error = log_gap(before, after, self.curve.last_size)
        # A test without one mistake is too short to show a ratio.
        return fall, error if before.last_risk and after.last_risk else max(error, abs(fall) / Z90)

    def _trial(self, change: Change | None, label: str, share: float) -> Curve:
        run = replace(self.own, source=_Changed(self.own.source, change)) if change else self.own
        with one_thread():
            run = replanned(run, run.request.sizes, run.request.repeats, fast=True)
        options = replace(self._options, progress=self._options.progress and label)
        return Measurement(run, options, self._budget.part(share)).take()[0][0]


def answers(run: Run, train: Rows, test: Rows, seed: int) -> Floats:
    """After one fit: a column of quantities, or one for each class with the nearest to probabilities that it gives."""
    task, X = run.request.task, run.source.example()[0]
    soft = [each for each in _SOFT if task.classifier and each in task.outputs][:1]
    classes, outputs = task.classes if task.classifier else None, frozenset(["prediction", *soft])
    job = Job(replace(train, X=X), replace(test, X=X), [np.array([len(train)])], classes, outputs, seed)
    job = replace(job, optional=frozenset(soft))
    with one_thread():
        block = next(choose_path(run.estimators, job, run.budget).predict(run.estimators, job))
    if block.errors:
        raise FitsFailed(f"A fit failed: {shortened(block.errors[0])}.")
    if soft and not np.isnan(said := block.test[soft[0]][0]).any():
        return said if soft == ["probability"] else softmax(said, axis=1)
    said = block.test["prediction"][0]
    return said[:, None] if classes is None else np.eye(len(classes))[said]


class _Changed(View):
    def __init__(self, table: Source, change: Change) -> None:
        super().__init__(table)
        self.units, self.folds, self.most_repeats, self._change = table.units, table.folds, table.most_repeats, change

    def draw(self, request: Request, number: int) -> Draw:
        draw, generator = self._source.draw(request, number), request.generator(number, 2)
        return replace(draw, trainings=tuple(self._change(each, draw.test, generator) for each in draw.trainings))
