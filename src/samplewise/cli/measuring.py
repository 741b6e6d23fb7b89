"""The commands that measure on a user's table: analyze, compare and sweep."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib

import samplewise as sw
from samplewise.cli.flags import Data, Effort, Output
from samplewise.cli.models import load_model
from samplewise.cli.reading import Dataset, ReadOptions, example_dataset, read_dataset
from samplewise.cli.results import check_outputs, deliver, tell
from samplewise.cli.values import parse_goal, parse_sizes, parse_values
from samplewise.core.losses import wants_labels


@dataclass(frozen=True)
class Job:
    file: Path | None
    data: Data
    effort: Effort
    output: Output
    reading: ReadOptions
    losses: Sequence[str]

    @cached_property
    def dataset(self) -> Dataset:
        data = self.data
        roles = {"group": data.group, "time": data.time, "weight": data.weight}
        if data.example is not None:
            if self.file or data.target or any(roles.values()):
                raise ValueError(
                    "--example brings its own table: leave out FILE, --target, --group, --time and --weight."
                )
            return example_dataset(data.example, data.drop)
        if self.file is None:
            raise ValueError("Give a FILE and its --target column, or try --example diabetes.")
        if data.target is None:
            raise ValueError("Name the column to predict with --target.")
        found = read_dataset(self.file, target=data.target, drop=data.drop, options=self.reading, **roles)
        for note in found.file_notes:
            tell(note)
        return found

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.dataset.X.isna().any(axis=None))

    def table(self) -> Any:
        found = self.dataset
        return sw.Table(
            found.X, found.y, groups=found.groups, time=found.time, weights=found.weights, stratify=self.data.stratify
        )

    @property
    def classify(self) -> bool:
        return any(map(wants_labels, self.losses)) if self.losses else self.dataset.classify

    def model(self, name: str) -> Any:
        found, classify = self.dataset, self.classify
        if not classify and found.y.dtype.kind not in "fiub":
            raise ValueError(f"--loss {self.losses[0]} needs a numeric target, but {found.y.name!r} holds labels.")
        if classify and found.y.dtype.kind == "f" and (found.y.dropna() % 1).any():
            raise ValueError(f"This loss is for classes, but {found.y.name!r} is a quantity. Use squared or absolute.")
        return load_model(name, classify=classify, impute=self.has_gaps)

    def options(self) -> dict[str, Any]:
        effort = self.effort
        return {
            "repeats": effort.repeats,
            "random_state": effort.seed,
            "n_jobs": effort.jobs,
            "fast": not effort.refit,
            "checkpoint": effort.checkpoint,
            "budget": effort.budget,
            "progress": not self.output.quiet,
        }

    def noted(self, result: Any, curve: Any) -> Any:
        """A curve, map or comparison, with the notes from reading its table. `curve` is one of its curves."""
        chosen = [] if self.losses else [self.dataset.task_note]
        if chosen and (task := curve.setup["task"]) != ("classification" if self.classify else "regression"):
            chosen = [f"The task is {task}, because that is what your model does."]
        return replace(result, notes=(*filter(None, chosen), *self.dataset.notes, *result.notes))


def analyze(job: Job, model: str, sizes: str | None, goal: str | None, follow_up: bool, save: Path | None) -> None:
    check_outputs(job.output, job.file, save, job.effort.checkpoint)
    asked = {"sizes": parse_sizes(sizes), "goal": parse_goal(goal), "loss": list(job.losses) or None}
    estimator, table = job.model(model), job.table()
    with _cluster(job.effort.scheduler):
        analysis = sw.analyze(estimator, table, follow_up=follow_up, **asked, **job.options())
    analysis = replace(analysis, curve=_named(job.noted(analysis.curve, analysis.curve), model))
    if analysis.remedies and ":" not in model:
        call = f"sw.named_model({model!r}, classify={job.classify}, impute={job.has_gaps})"
        analysis = replace(analysis, notes=(*analysis.notes, f"In a remedy's code, model is {call}."))
    if save:
        analysis.curve.save(save)
    deliver(analysis, job.output)


def compare(job: Job, models: Sequence[str], sizes: str | None) -> None:
    check_outputs(job.output, job.file, job.effort.checkpoint)
    if len(models) < 2:
        raise ValueError("compare needs two or more models, such as --model linear --model forest.")
    grid = parse_sizes(sizes)
    names = [name if name not in models[:i] else f"{name} ({i + 1})" for i, name in enumerate(models)]
    estimators, table = dict(zip(names, map(job.model, models), strict=True)), job.table()
    with _cluster(job.effort.scheduler):
        comparison = sw.compare(estimators, table, sizes=grid, loss=list(job.losses) or None, **job.options())
    deliver(job.noted(comparison, next(iter(comparison.curves.values()))), job.output)


def sweep(job: Job, model: str, param: str, values: str, sizes: str | None) -> None:
    check_outputs(job.output, job.file, job.effort.checkpoint)
    grid = parse_sizes(sizes)
    asked = {"param": param, "values": parse_values(values, "--values"), "loss": next(iter(job.losses), None)}
    estimator, table = job.model(model), job.table()
    with _cluster(job.effort.scheduler):
        if grid and len(grid) > 1:
            found = sw.complexity_map(estimator, table, sizes=grid, **asked, **job.options())
            deliver(job.noted(found, found.curves[0]), job.output)
            return
        curve = sw.complexity_curve(estimator, table, size=grid and grid[0], **asked, **job.options())
    curve = _named(job.noted(curve, curve), model)
    data = curve.to_dict()
    deliver(curve, job.output, data=data | {"curve": data})


def _named(curve: Any, model: str) -> Any:
    return replace(curve, setup=curve.setup | {"model": f"Model {model!r}"})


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
