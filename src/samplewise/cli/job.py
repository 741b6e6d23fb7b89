"""The table, models and options that the flags of a measuring command ask for."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
from sklearn.pipeline import make_pipeline

from samplewise.cli.flags import Command, is_own
from samplewise.cli.models import as_plain_text, load_model, silenced, takes_sparse, with_gaps_filled
from samplewise.cli.tables import read_columns
from samplewise.cli.values import parse_values
from samplewise.core.frames import kind_of
from samplewise.core.words import listed
from samplewise.learners.adapters.command import CommandModel
from samplewise.learners.encoder import Encoder
from samplewise.learners.named import named_model
from samplewise.measure.encoding import encoded_once
from samplewise.measure.engine import FitsFailed
from samplewise.measure.running.budget import Since
from samplewise.measure.running.workers import AsNeeded


class Invocation:
    def __init__(self, given: Namespace) -> None:
        names = [*([given.model] if isinstance(given.model, str) else given.model or ()), *getattr(given, "rival", ())]
        if given.timeout is not None and not any(isinstance(name, Command) for name in names):
            raise ValueError("--timeout limits each fit of a --command. To limit the whole run, use --budget.")
        if given.raw and not any(map(is_own, names)):
            raise ValueError(
                "--raw is for a model of your own. Give --model module:attr or --command, or leave it out."
            )
        self._given, self.columns = given, read_columns(given, given.file)
        self._own = {name: self._load(name) for name in names if is_own(name)}
        if given.raw:
            self.columns = replace(self.columns, X=as_plain_text(self.columns.rows(), self._own.values()))
        self.table = self.columns.table(given)

    @cached_property
    def options(self) -> dict[str, Any]:
        given = self._given
        if budget := given.budget and Since(given.budget):
            budget.started = given.started
        return {
            "repeats": given.repeats,
            "random_state": given.seed,
            "n_jobs": AsNeeded() if given.jobs is None else given.jobs,
            "fast": not given.refit,
            "checkpoint": given.checkpoint,
            "budget": budget,
            "progress": not given.quiet,
        }

    def model(self, name: str) -> Any:
        """One that takes the table. A model of the user's own gets numbers, unless they asked for --raw."""
        texts = self.columns.free_text
        if not is_own(name):
            return named_model(name, classify=self.columns.classify, free_text=texts, drop=self.table.left_out)
        if self._given.raw:
            return self._own[name]
        encoder = Encoder(impute=False, sparse=takes_sparse(self._own[name], self.table), free_text=texts)
        numbers = encoded_once([make_pipeline(encoder, self._own[name])], self.table)[1]
        model, filled = with_gaps_filled(name, self._own[name], numbers.population(np.random.default_rng(0)))
        self.table.remarks += filled
        return make_pipeline(encoder, model)

    def _load(self, name: str) -> Any:
        """In a sweep, the placeholder of a program's swept setting takes its first value until it is given others."""
        given, classify = self._given, self.columns.classify
        if not isinstance(name, Command):
            return load_model(name, classify=classify)
        settings = {given.param: parse_values(given.values, "--values")[0]} if given.name == "sweep" else None
        return CommandModel(
            str(name), classify, timeout=given.timeout, target=str(self.columns.y.name), settings=settings
        )

    def hint_on_failure(self) -> str:
        """What may help if a model of the user's own failed."""
        changed = [repr(name) for name, column in self.columns.X.items() if kind_of(column) != "number"]
        if self._given.raw or not changed or not self._own:
            return ""
        return (
            f"Your model got numbers only: {listed(changed, most=4)} had been expanded, converted or left out. "
            "If it names the file's own columns, add --raw."
        )

    @contextmanager
    def fitting(self) -> Iterator[None]:
        """What the fits print is dropped, so deliver the answer after it."""
        with _cluster(self._given.scheduler), silenced():
            try:
                yield
            except FitsFailed as error:
                raise FitsFailed(f"{error} {self.hint_on_failure()}".strip()) from error


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("--scheduler needs Dask. Install samplewise with its extra 'dask'.") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}. Check the address. ({error})") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
