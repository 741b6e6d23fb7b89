"""The table, models and options that the flags of a measuring command ask for."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import joblib

from samplewise.cli.flags import Command
from samplewise.cli.models import (
    is_booster,
    is_own,
    load_model,
    silenced,
    takes_sparse,
    wants_categories,
    with_gaps_filled,
)
from samplewise.cli.tables import Forms
from samplewise.cli.values import parse_values
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding
from samplewise.core.losses import wants_labels
from samplewise.core.progress import tell
from samplewise.core.task import rarer_class
from samplewise.core.words import listed
from samplewise.learners.adapters.command import CommandModel
from samplewise.learners.named import named_model
from samplewise.learners.rivals import named_model_for
from samplewise.measure.resuming.checkpoint import holds_dense_rows
from samplewise.measure.running.workers import AsNeeded
from samplewise.questions.compare.compare import Entrant
from samplewise.reading import Dataset, ReadOptions, example_dataset, read_dataset
from samplewise.reading.dates import date_of
from samplewise.sources.table import FileTable


class Invocation:
    def __init__(self, given: Namespace) -> None:
        if given.timeout is not None and not any(isinstance(name, Command) for name in _model_names(given)):
            raise ValueError("--timeout limits each fit of a --command. To limit the whole run, use --budget.")
        if given.raw and not any(map(is_own, _model_names(given))):
            raise ValueError(
                "--raw is for a model of your own. Give --model module:attr or --command, or leave it out."
            )
        self._given, self._dataset = given, (found := _read(given))
        self.classify = any(map(wants_labels, given.loss)) if given.loss else found.classify
        if not self.classify and found.y.dtype.kind not in "fiub":
            raise ValueError(f"--loss {given.loss[0]} needs a numeric target, but {found.y.name!r} holds labels.")
        if self.classify and found.y.dtype.kind == "f" and (found.y.dropna() % 1).any():
            raise ValueError(f"This loss is for classes, but {found.y.name!r} is a quantity. Use squared or absolute.")
        roles = {"groups": found.groups, "time": found.time, "weights": found.weights, "segments": found.segments}
        as_date = date_of if found.time is not None and found.time.name in found.dates else None
        design = {"stratify": given.stratify, "positive": _positive(given, found), **roles}
        table_of = partial(FileTable, y=found.y, row_keys=found.row_keys, as_date=as_date, **design)
        self.forms = Forms(found, table_of, partial(_may_stay_sparse, given))
        self._model_notes: list[Finding | None] = []
        self.options: dict[str, Any] = {
            "repeats": given.repeats,
            "random_state": given.seed,
            "n_jobs": AsNeeded() if given.jobs is None else given.jobs,
            "fast": not given.refit,
            "checkpoint": given.checkpoint,
            "budget": given.budget,
            "progress": not given.quiet,
        }

    def entrant(self, name: str, *, prepared: bool = False) -> Entrant:
        """A model, and the table in the form that it takes. One that is to be `prepared` takes numbers alone."""
        found, forms = self._dataset, self.forms
        if is_own(name):
            return self._own(name)
        if found.texts:
            model = named_model_for(found.columns, name, classify=self.classify, texts=found.texts)
            return Entrant(model, forms.columns)
        model = named_model(name, classify=self.classify, impute=forms.has_gaps, sparse=forms.sparse)
        takes_categories = is_booster(name) and found.names and not prepared
        return Entrant(model, forms.columns if takes_categories else forms.numbers)

    def rival(self, name: str) -> Entrant | str:
        """One of the usual rivals that this table cannot serve is left to fail in the race, which costs a note."""
        return self.entrant(name) if self._dataset.names or self._dataset.texts or is_own(name) else name

    def _own(self, name: str) -> Entrant:
        model = self._program(name) if isinstance(name, Command) else load_model(name, classify=self.classify)
        if self._given.raw:
            table, other = (self.forms.raw(categories=categories) for categories in (False, True))
            return Entrant(model, other if wants_categories(model, table.rows, other.rows) else table)
        if texts := self._dataset.texts:
            self._model_notes.append(
                Finding("encoded", f"Your own model does not see {listed(map(repr, texts))}. With --raw it would.")
            )
        if self.forms.has_gaps:
            model, note = with_gaps_filled(
                model.title if isinstance(name, Command) else name, model, self.forms.numbers.rows
            )
            self._model_notes.append(note)
        return Entrant(model, self.forms.numbers)

    def on_failure(self) -> list[Finding]:
        """What may help if a model of the user's own failed."""
        changed = self._dataset.changed
        if self._given.raw or not changed or not any(map(is_own, _model_names(self._given))):
            return []
        return [
            Finding(
                "encoded",
                f"Your model got numbers only: {listed(map(repr, changed), most=4)} had been expanded, converted or "
                "left out. If it names the file's columns, add --raw.",
            )
        ]

    def _program(self, command: Command) -> CommandModel:
        """In a sweep, the placeholder of the swept setting takes its first value until it is given others."""
        given, target = self._given, str(self._dataset.y.name or "target")
        settings = {given.param: parse_values(given.values, "--values")[0]} if given.name == "sweep" else None
        return CommandModel(str(command), self.classify, timeout=given.timeout, target=target, settings=settings)

    def noted(self, result: Any, curve: Curve) -> Any:
        """A curve, map or comparison, with the notes from reading its table. `curve` is one of its curves."""
        chosen = [] if self._given.loss else [self._dataset.task_note]
        if chosen and (task := curve.setup.task) != ("classification" if self.classify else "regression"):
            chosen = [f"The task is {task}, because that is what your model does."]
        first = filter(None, [*(Finding("task", note, "info") for note in chosen), *dict.fromkeys(self._model_notes)])
        return replace(result, findings=(*first, *self._reading_notes(), *result.findings))

    def _reading_notes(self) -> Iterator[Finding]:
        """With --raw, what was left out or pooled is so for the named models alone."""
        has_named = getattr(self._given, "usual_rivals", False) or not all(map(is_own, _model_names(self._given)))
        for note in self._dataset.notes:
            if not (self._given.raw and note.kind == "encoded"):
                yield note
            elif has_named:
                yield replace(note, sentence=f"{note} Your own model has the whole column.")

    @contextmanager
    def fitting(self) -> Iterator[None]:
        """What the fits print is dropped, so deliver the answer after it."""
        with _cluster(self._given.scheduler), silenced():
            try:
                yield
            except ValueError as error:
                if "failed" not in str(error):
                    raise
                raise ValueError(" ".join([str(error), *map(str, self.on_failure())])) from error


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


def _positive(given: Namespace, found: Dataset) -> Any:
    """Of two classes it is the rarer, however they are spelled."""
    if given.positive is not None or len(counts := found.y.value_counts().sort_index()) != 2:
        return given.positive
    return counts.index[rarer_class(counts.index.to_numpy(), counts.to_numpy())]


def _model_names(given: Namespace) -> list[str]:
    return [*([given.model] if isinstance(given.model, str) else given.model), *getattr(given, "rival", ())]


def _may_stay_sparse(given: Namespace, has_gaps: bool) -> bool:
    """All models of a run share one table, and the steps of --prepare need a dense one."""
    if getattr(given, "prepare", None):
        return False
    names = _model_names(given)
    return all(takes_sparse(name, has_gaps=has_gaps) for name in names) and not holds_dense_rows(given.checkpoint)


def _read(given: Namespace) -> Dataset:
    roles = {"group": given.group, "time": given.time, "weight": given.weight}
    by, unexpanded = getattr(given, "by", None), given.raw or any(map(is_booster, _model_names(given)))
    if given.example is not None:
        if given.free_text:
            raise ValueError("The bundled tables hold no text: leave out --free-text.")
        if given.file or given.target or any(roles.values()):
            raise ValueError("--example brings its own table: leave out FILE, --target, --group, --time and --weight.")
        return example_dataset(given.example, given.drop, by=by, unexpanded=unexpanded)
    if given.file is None:
        raise ValueError("Give a FILE and its --target column, or try --example diabetes.")
    if given.target is None:
        raise ValueError("Name the column to predict with --target.")
    columns = {"target": given.target, "drop": given.drop, "free_text": given.free_text, **roles}
    found = read_dataset(given.file, **columns, by=by, unexpanded=unexpanded, options=ReadOptions.of(given))
    for note in found.file_notes:
        tell(note)
    return found
