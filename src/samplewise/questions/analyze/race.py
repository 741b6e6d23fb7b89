"""Measures several models on the same draws, each for as long as it can still be the one to use."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.progress import step
from samplewise.core.words import counted, listed
from samplewise.insight.advice.choice import can_catch_up, is_ahead, is_far_behind
from samplewise.insight.advice.decision import is_unsteady
from samplewise.insight.advice.standing import Standing, standing_of
from samplewise.learners.blend.features import MOST_FEATURES
from samplewise.learners.families import family_of
from samplewise.learners.named import USUAL_RIVALS, constant_model
from samplewise.measure.defaults import breadth, most_repeats, rival_plan, takes_any_repeats
from samplewise.measure.engine import Measurement, with_calibration
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare, replanned
from samplewise.measure.resuming.checkpoint import CheckpointError, resumed
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget, OutOfBudget
from samplewise.measure.running.workers import AsNeeded, count_workers
from samplewise.measure.splice import joined
from samplewise.measure.threads import one_thread
from samplewise.questions.compare.compare import COSTLY_SHARE
from samplewise.sources.base import Source

_TRIAL_SHARE = 0.3  # a rival's trial leaves out the last two doublings, which are most of its cost
_TRIAL_ROWS = 500  # where a trial reaches this many, it leaves out three
_FEWEST_TRIAL_SIZES = 2
_BROAD = 4  # as with 200 columns or 20 classes
_SLOW_WORK = 6  # the work of a forest or boosting, in that of a model with a one-pass path
_BLEND_WORK = 20  # it is seldom dropped, and the answer mostly rests on it
_FIRST_SHARE = 0.4  # of a budget, at least: no rival is measured on more rows than the first model


class Race:
    """The first model sets the seed, the loss and the largest size. A later one that fails costs a finding.

    `given` names the user's own model, which comes first and is measured in full. Without one, all are rivals.
    """

    def __init__(
        self,
        models: Mapping[str, Any],
        given: str | None,
        source: Source,
        losses: Sequence[Any],
        options: Options,
        budget: Budget,
    ) -> None:
        self.models, self.given, self.findings = dict(models), given, list[Finding]()
        self._source, self._losses, self._options, self._budget = source, list(losses), options, budget
        self._stages: dict[str, list[Measurement]] = {}
        self._curves: dict[str, list[Curve]] = {}
        self._constant: Curve | None = None
        self._unmeasured: list[str] = []
        self._first: Run | None = None
        self._for_ours = (
            options.n_jobs if isinstance(options.n_jobs, AsNeeded) else AsNeeded(count_workers(options.n_jobs))
        )

    def run(self, sizes: Ints | None) -> None:
        """`sizes` are the user's, if any."""
        waiting = list(self.models)
        while waiting:
            share, name = self._share_of_first(waiting), waiting.pop(0)
            # The time that a user's model takes says nothing of that of ours.
            with self._attempt(name), step(share if self._is_ours(name) else 1):
                self._enter(name, sizes, self._budget.part(share if self._first else max(share, _FIRST_SHARE)))
        if len(self.models) > 1 and len(self._curves) < 2 and not self._budget.seconds:
            text = "No other model could be measured. To judge this one alone, give --no-rivals (rivals=False)."
            self.findings.append(Finding("no-rivals", text, "critical"))

    def steady(self) -> None:
        """More repeats of the models still in, while they could change the decision and none were asked for."""
        options = self._options
        while not (options.repeats or options.budget) and (standing := self.standing()) and is_unsteady(standing):
            run = self._stages[standing.leader][-1].run
            if (repeats := min(2 * run.request.repeats, most_repeats(run))) <= run.request.repeats:
                return
            # The forecast reads them all, but the user's own models may be too costly to repeat for that alone.
            rivals = [name for name in standing.gains if name in USUAL_RIVALS]
            for name in dict.fromkeys([standing.leader, standing.model, *rivals]):
                for stage in self._stages[name]:
                    stage.take(max(repeats, stage.totals.repeats))
                self._sum_up(name)
            self._constant = self._measure_constant(self._curves[standing.leader][0])

    def stop(self) -> bool:
        """After an interruption, sum up what there is. Returns whether that is enough for an answer."""
        for name in self._stages:
            self._sum_up(name)
        self._unmeasured = [name for name in self.models if name not in self._curves]
        lacking = f" {listed(self._unmeasured)} had not been measured." * bool(self._unmeasured)
        self.findings.append(Finding("stopped", f"The run was stopped, so this rests on the fits so far.{lacking}"))
        return bool(self._curves)

    @property
    def loss(self) -> Any:
        """The first, as it was settled."""
        return self._losses[0]

    def advised(self) -> str:
        standing = self.standing()
        return standing.model if standing else next(iter(self._curves))

    def standing(self) -> Standing | None:
        """Ours come first, from the simplest, so that one of them is preferred where it is as good."""
        order = sorted(
            self._curves, key=lambda name: USUAL_RIVALS.index(name) if name in USUAL_RIVALS else len(USUAL_RIVALS)
        )
        curves = {name: self._curves[name][0] for name in order}
        found = standing_of(curves, self.given, constant=self._constant, findings=self.findings)
        return found and replace(found, unfinished=[*found.unfinished, *self._unmeasured])

    def curves(self, name: str) -> list[Curve]:
        """One per loss."""
        return self._curves[name]

    def rivals_of(self, name: str) -> dict[str, Curve]:
        return {other: curves[0] for other, curves in self._curves.items() if other != name}

    def calibrate(self, name: str) -> None:
        """A one-pass model's calibration costs as much as its curve, and so waits until the model is advised."""
        first, *others = self._curves[name]
        run = with_calibration(measured := self._stages[name][-1].run)
        if run.calibration and not measured.calibration and self._budget.seconds_left > 0:
            options = replace(self._options, checkpoint=None, progress=False, n_jobs=self._jobs_for(name))
            slopes = Measurement(run, options, Budget()).take()[0][0].slopes
            self._curves[name] = [replace(first, slopes=slopes), *others]

    def _share_of_first(self, waiting: list[str]) -> float:
        """Of the work that is left."""
        families = {name: family_of(self.models[name]) for name in waiting}
        work = [_BLEND_WORK if name == "blend" else _SLOW_WORK if families[name].slow else 1 for name in waiting]
        return max(work[0] / sum(work), COSTLY_SHARE * (families[waiting[0]].costly and waiting[0] == self.given))

    def _enter(self, name: str, sizes: Ints | None, budget: Budget) -> None:
        run = self._prepared(name, sizes)
        planned, leader = run.request.sizes, min(self._curves.values(), key=self._rank, default=None)
        trial = planned[planned <= min(_TRIAL_SHARE * planned[-1], max(planned[-1] / 8, _TRIAL_ROWS))]
        # A stop halfway would save nothing on one pass, change a distribution's draws, or split a budget's plan.
        can_stop = leader and not run.path.has_cheap_sizes and self._source.pool and not budget.seconds
        is_tried = can_stop and len(trial) >= _FEWEST_TRIAL_SIZES
        is_covered = family_of(self.models[name]).narrow and "blend" in self._curves  # which has trees of its own
        is_dear = bool(is_tried and is_covered) and breadth(self._source, run.request.task) >= _BROAD
        tried = self._one_pair(run) if is_dear and not self._options.repeats else run
        begun = self._measure(name, name, tried, trial if is_tried else planned, budget)
        if leader is None:
            self._first = self._stages[name][0].run
            self._constant = self._measure_constant(begun)
        if leader is None or budget.seconds or begun.sizes[-1] >= planned[-1]:  # a checkpoint may hold just a trial
            return
        rest = f"{name}, larger sizes"
        if not self._has_checkpoint(rest) and (why := self._why_drop(name, run, leader[0], is_dear=is_dear)):
            dropped = f"{name} was dropped at {counted(begun.last_size, 'row')}: {why}."
            self.findings.append(Finding("rival-dropped", dropped, "detail", values={"model": name}))
            return
        if tried is not run:
            self._curves[name] = self._stages[name][0].take(run.request.repeats)[0]
        self._measure(name, rest, run, planned[planned > begun.sizes[-1]], budget)

    def _why_drop(self, name: str, run: Run, leader: Curve, *, is_dear: bool) -> str | None:
        begun = self._curves[name][0]
        goes_on = is_ahead(begun, leader) if is_dear else can_catch_up(begun, leader)
        if goes_on:
            return None
        is_wide = (self._source.describe().features or 0) > MOST_FEATURES
        if is_wide and family_of(self.models[name]).name == "boosting" and not is_far_behind(begun, leader):
            # The blend's trees miss some columns here, and what boosting finds in those may take all the rows to show.
            last = self._stage(name, f"{name}, largest size", self._one_pair(run), run.request.sizes[-1:], Budget())
            return None if is_ahead(last.take()[0][0], leader) else "it was not ahead there, nor at the largest size"
        return "it was not ahead, and is very slow on such a table" if is_dear else "it can't catch up"

    def _one_pair(self, run: Run) -> Run:
        return run.asking(repeats=2) if takes_any_repeats(self._source) else run

    @staticmethod
    def _rank(curves: list[Curve]) -> tuple[int, float]:
        return -curves[0].last_size, curves[0].last_risk

    def _prepared(self, name: str, sizes: Ints | None) -> Run:
        options = self._options if name == self.given else replace(self._options, fit_params=None)
        with one_thread():
            run = prepare([self.models[name]], self._source, sizes, self._losses, options, brief=name != self.given)
        if name == self.given:
            return run
        request = rival_plan(run, self._first, options.repeats)
        # A checkpoint of an earlier release has other draws and scores, which all must share.
        return replace(run, request=request.by_rules_of(resumed(run, self._options).request))

    def _stage(self, name: str, label: str, run: Run, sizes: Ints, budget: Budget) -> Measurement:
        with one_thread():
            run = replanned(run, sizes, run.request.repeats, fast=self._options.fast)
        run = with_calibration(run) if len(self.models) == 1 or not run.path.has_cheap_sizes else run
        return Measurement(run, replace(self._options_for(label), n_jobs=self._jobs_for(name)), budget)

    def _measure(self, name: str, label: str, run: Run, sizes: Ints, budget: Budget) -> Curve:
        if self._curves:
            budget.spend(0)
        stage = self._stage(name, label, run, sizes, budget)
        self._stages.setdefault(name, []).append(stage)
        found = stage.take()[0]
        self._curves[name] = list(map(joined, self._curves[name], found)) if name in self._curves else found
        if self._first is None:
            self._options = replace(self._options, random_state=found[0].setup.seed)
            self._losses = [
                curve.setup.loss if loss is None else loss for loss, curve in zip(self._losses, found, strict=True)
            ]
        return found[0]

    def _options_for(self, label: str) -> Options:
        """The checkpoint's own path is that of the given model, or else of the simplest."""
        options, is_main = self._options.for_model(label), label == (self.given or USUAL_RIVALS[0])
        return replace(options, checkpoint=self._options.checkpoint) if is_main else options

    def _jobs_for(self, name: str) -> int | None:
        """One of our rivals may be done long before workers have started."""
        return self._for_ours if self._is_ours(name) else self._options.n_jobs

    def _is_ours(self, name: str) -> bool:
        return name in USUAL_RIVALS and name != self.given

    def _has_checkpoint(self, label: str) -> bool:
        return bool((path := self._options_for(label).checkpoint) and Path(path).exists())

    def _measure_constant(self, first: Curve) -> Curve | None:
        """Its paired draws tell a model that has learned something from one that was lucky."""
        if not (self._first and first.last_size):
            return None
        model, request = constant_model(self._first.request.task), self._first.request
        options = Options(repeats=max(request.repeats, first.setup.repeats or 0), random_state=request.seed)
        with suppress(ValueError), one_thread():
            run = prepare([model], self._first.source, [first.last_size], self._losses[:1], options)
            return Measurement(replace(run, request=run.request.by_rules_of(request)), options, Budget()).take()[0][0]
        return None

    def _sum_up(self, name: str) -> None:
        if parts := [stage.curves()[0] for stage in self._stages[name] if stage.totals.tallies]:
            self._curves[name] = [reduce(joined, curves) for curves in zip(*parts, strict=True)]

    @contextmanager
    def _attempt(self, name: str) -> Iterator[None]:
        try:
            yield
        except OutOfBudget:
            self._stages.pop(name, None)
            self._unmeasured.append(name)
            self.findings.append(
                Finding("rival-left-out", f"{name} was left out to keep to the budget.", values={"model": name})
            )
        except ValueError as error:
            if isinstance(error, CheckpointError) or self._first is None:
                raise
            self._curves.pop(name, None)
            self._stages.pop(name, None)
            text = f"{name} failed and is left out. {shortened(str(error))}."
            self.findings.append(Finding("rival-failed", text, values={"model": name}))
