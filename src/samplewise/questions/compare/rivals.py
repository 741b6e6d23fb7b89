"""Measures other models beside one that is already measured, for as long as each can catch up."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.words import counted
from samplewise.insight.advice import can_catch_up
from samplewise.learners.named import USUAL_RIVALS, named_model
from samplewise.measure.engine import execute
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.prepare import prepare, replanned
from samplewise.measure.resuming.checkpoint import CheckpointError, resumed
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget, OutOfBudget
from samplewise.measure.running.workers import one_thread
from samplewise.measure.splice import side_by_side
from samplewise.questions.compare.compare import MOST_MODELS, for_model
from samplewise.sources.base import Source

_TRIAL_SHARE = 0.3  # a rival's trial leaves out the last two doublings, which are most of its cost
_FEWEST_TRIAL_SIZES = 3  # fewer don't show how a curve bends


def check_rivals(rivals: Any) -> dict[str, Any]:
    """By name. One of ours stands as its name until the task is known."""
    if rivals is None or isinstance(rivals, bool):
        return {name: name for name in USUAL_RIVALS} if rivals else {}
    if not isinstance(rivals, Mapping) or len(rivals) > MOST_MODELS:
        raise ValueError(f'rivals must be None, True, or up to {MOST_MODELS} models by name: {{"tree": ...}}.')
    return {str(name): model for name, model in rivals.items()}


class Race:
    """Rivals get the draws of the `given` curve, and stop where it does. One that fails costs a note."""

    def __init__(self, given: Curve, source: Source, loss: Any, options: Options, budget: Budget) -> None:
        self._given, self._source, self._budget = given, source, budget
        self._loss = given.loss if loss is None else loss
        # With time the repeats cut the test period into its blocks, so all models need the same number.
        repeats = given.setup.repeats if given.setup.time else options.repeats
        self._options = replace(options, random_state=given.setup.seed, repeats=repeats, fit_params=None)
        self.curves: dict[str, Curve] = {}
        self.findings: list[Finding] = []

    def run(self, rivals: Mapping[str, Any], sizes: Ints | None, later: int) -> None:
        """`sizes` are the user's, if any. A rival goes on only if it may lead with up to `later` rows."""
        unfinished: dict[str, Run] = {}
        for position, (name, model) in enumerate(rivals.items()):
            with self._attempt(name):
                run = self._prepared(model, sizes)
                trial = self._trial_sizes(run)
                self.curves[name] = self._measured(name, run, trial, share=1 / (len(rivals) - position))
                if self.curves[name].sizes[-1] < run.request.sizes[-1] and not self._budget.seconds:
                    unfinished[name] = run
        for name in sorted(unfinished, key=lambda name: self.curves[name].last_risk):
            with self._attempt(name):
                self._finish(name, unfinished[name], later)

    def _finish(self, name: str, run: Run, later: int) -> None:
        begun, given = self.curves[name], self._given
        finished = (curve for curve in (given, *self.curves.values()) if curve.last_size >= given.last_size)
        if not can_catch_up(begun, min(finished, key=lambda curve: curve.last_risk), later):
            dropped = f"{name} was dropped at {counted(begun.last_size, 'row')}: it can't catch up."
            self.findings.append(Finding("rival-dropped", dropped, "info"))
            return
        sizes = run.request.sizes[run.request.sizes > begun.sizes[-1]]
        rest = self._measured(f"{name}, larger sizes", run, sizes)
        notes = tuple(dict.fromkeys([*begun.findings, *rest.findings]))
        segments = {
            label: replace(curve, **side_by_side([begun.segments[label], curve]))
            for label, curve in rest.segments.items()
        }
        self.curves[name] = replace(rest, **side_by_side([begun, rest]), findings=notes, segments=segments)

    def _prepared(self, model: Any, sizes: Ints | None) -> Run:
        if isinstance(model, str):
            classify = self._given.setup.task == "classification"
            model = named_model(model, classify=classify)
        with one_thread():
            run = prepare([model], self._source, sizes, [self._loss], self._options)
        last, own = self._given.last_size, run.request.sizes
        sizes = own if own[-1] <= last else np.append(own[own < last], last)
        rotate = resumed(run, self._options).request.rotate  # an old checkpoint of the given model has other draws
        return replace(run, request=replace(run.request, sizes=sizes, rotate=rotate))

    def _trial_sizes(self, run: Run) -> Ints:
        """All of them where a stop halfway saves nothing, changes a distribution's draws, or splits a budget's plan."""
        sizes = run.request.sizes
        trial = sizes[sizes <= _TRIAL_SHARE * sizes[-1]]
        worthwhile = not run.path.has_cheap_sizes and len(trial) >= _FEWEST_TRIAL_SIZES
        return trial if worthwhile and self._source.pool and not self._budget.seconds else sizes

    def _measured(self, label: str, run: Run, sizes: Ints, share: float = 1.0) -> Curve:
        """`share` is of the seconds that are left."""
        self._budget.spend(0)
        with one_thread():
            run = replanned(run, sizes, run.request.repeats, fast=self._options.fast)
        return execute(run, for_model(self._options, label), self._budget.part(share))[0][0]

    @contextmanager
    def _attempt(self, name: str) -> Iterator[None]:
        try:
            yield
        except CheckpointError:
            raise
        except OutOfBudget:
            self.findings.append(Finding("rival-left-out", f"{name} was left out to keep to the budget."))
        except ValueError as error:
            self.curves.pop(name, None)
            self.findings.append(Finding("rival-failed", f"{name} failed and is left out. {shortened(str(error))}."))
