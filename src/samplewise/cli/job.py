"""The table, models and options that the flags of a measuring command ask for."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
from scipy.sparse import issparse

from samplewise.cli.models import load_model, silenced, takes_sparse, with_gaps_filled
from samplewise.core.curve import Curve
from samplewise.core.losses import wants_labels
from samplewise.core.progress import tell
from samplewise.core.task import rarer_class
from samplewise.measure.checkpoint import holds_dense_rows
from samplewise.measure.workers import AsNeeded
from samplewise.reading import Dataset, ReadOptions, example_dataset, read_dataset
from samplewise.reading.dates import date_of
from samplewise.sources.table import FileTable


class Invocation:
    def __init__(self, given: Namespace) -> None:
        self._given, self._dataset = given, (found := _read(given))
        self.classify = any(map(wants_labels, given.loss)) if given.loss else found.classify
        self.has_gaps = bool(np.isnan(found.X.data if issparse(found.X) else found.X.to_numpy()).any())
        self.sparse = issparse(found.X) and _may_stay_sparse(given, self.has_gaps)
        X = found.X if self.sparse else found.frame()
        if not self.classify and found.y.dtype.kind not in "fiub":
            raise ValueError(f"--loss {given.loss[0]} needs a numeric target, but {found.y.name!r} holds labels.")
        if self.classify and found.y.dtype.kind == "f" and (found.y.dropna() % 1).any():
            raise ValueError(f"This loss is for classes, but {found.y.name!r} is a quantity. Use squared or absolute.")
        roles = {"groups": found.groups, "time": found.time, "weights": found.weights}
        as_date = date_of if found.time is not None and found.time.name in found.dates else None
        design = {"stratify": given.stratify, "positive": _positive(given, found), **roles}
        self.table = FileTable(X, found.y, row_keys=found.row_keys, as_date=as_date, **design)
        self._model_notes: list[str | None] = []
        self.options: dict[str, Any] = {
            "repeats": given.repeats,
            "random_state": given.seed,
            "n_jobs": AsNeeded() if given.jobs is None else given.jobs,
            "fast": not given.refit,
            "checkpoint": given.checkpoint,
            "budget": given.budget,
            "progress": not given.quiet,
        }

    def model(self, name: str) -> Any:
        model = load_model(name, classify=self.classify, impute=self.has_gaps, sparse=self.sparse)
        if ":" in name and self.has_gaps:
            model, note = with_gaps_filled(name, model, self.table.rows)
            self._model_notes.append(note)
        return model

    def noted(self, result: Any, curve: Curve) -> Any:
        """A curve, map or comparison, with the notes from reading its table. `curve` is one of its curves."""
        chosen = [] if self._given.loss else [self._dataset.task_note]
        if chosen and (task := curve.setup.task) != ("classification" if self.classify else "regression"):
            chosen = [f"The task is {task}, because that is what your model does."]
        return replace(
            result,
            notes=(*filter(None, [*chosen, *dict.fromkeys(self._model_notes)]), *self._dataset.notes, *result.notes),
        )

    @contextmanager
    def cluster(self) -> Iterator[None]:
        """Where the fits run. What they print is dropped, so deliver the answer after it."""
        if (address := self._given.scheduler) is None:
            with silenced():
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
        with client, joblib.parallel_config(backend="dask"), silenced():
            yield


def _positive(given: Namespace, found: Dataset) -> Any:
    """Of two classes it is the rarer, however they are spelled."""
    if given.positive is not None or len(counts := found.y.value_counts().sort_index()) != 2:
        return given.positive
    return counts.index[rarer_class(counts.index.to_numpy(), counts.to_numpy())]


def _may_stay_sparse(given: Namespace, has_gaps: bool) -> bool:
    """All models of a run share one table."""
    names = [*([given.model] if isinstance(given.model, str) else given.model), *getattr(given, "rival", ())]
    return all(takes_sparse(name, has_gaps=has_gaps) for name in names) and not holds_dense_rows(given.checkpoint)


def _read(given: Namespace) -> Dataset:
    roles = {"group": given.group, "time": given.time, "weight": given.weight}
    if given.example is not None:
        if given.file or given.target or any(roles.values()):
            raise ValueError("--example brings its own table: leave out FILE, --target, --group, --time and --weight.")
        return example_dataset(given.example, given.drop)
    if given.file is None:
        raise ValueError("Give a FILE and its --target column, or try --example diabetes.")
    if given.target is None:
        raise ValueError("Name the column to predict with --target.")
    found = read_dataset(given.file, target=given.target, drop=given.drop, options=ReadOptions.of(given), **roles)
    for note in found.file_notes:
        tell(note)
    return found
