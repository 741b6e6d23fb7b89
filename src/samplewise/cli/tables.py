"""The table that the flags of a command describe."""

import shlex
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from samplewise.core.frames import kind_of, numbers_of
from samplewise.core.losses import wants_labels
from samplewise.core.progress import tell
from samplewise.core.task import holds_classes, rarer_class
from samplewise.reading.cells import NO_NUMBER, quoted
from samplewise.reading.examples import example_sheet
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.table import open_table, typed
from samplewise.sources.table import Table

_ROLES = {"--group": "groups", "--time": "time", "--weight": "weights"}
"""Each flag with its argument of `Table`."""


@dataclass(frozen=True, eq=False)
class Columns:
    """A file's typed columns by their part. The index is the position among the data rows, from 1."""

    X: pd.DataFrame
    y: pd.Series
    roles: dict[str, pd.Series]
    free_text: tuple[str, ...]
    classify: bool

    def table(self, given: Namespace) -> Table:
        return Table(self.X, self.y, **self.roles, stratify=given.stratify, positive=_positive(given.positive, self.y))


def read_columns(given: Namespace, path: Path | None) -> Columns:
    named = [(flag, name) for flag in _ROLES if (name := getattr(given, flag[2:])) is not None]
    named += [*(("--drop", name) for name in given.drop), *(("--free-text", name) for name in given.free_text)]
    by = [("--by", given.by)] if getattr(given, "by", None) is not None else []
    sheet = _open(given, path, [*named, *by])
    target = sheet.find(given.target or "target", "--target")
    found = [(flag, sheet.find(name, flag)) for flag, name in named]
    if flags := [flag for flag, name in found if name == target]:
        raise ValueError(f"Column {target!r} is the target, so it cannot also be given to {flags[0]}.")

    def of(*flags: str) -> list[str]:
        return [name for flag, name in found if flag in flags]

    segments = [sheet.find(name, flag) for flag, name in by]
    skipped = set(of("--drop")) - {*segments, *of(*_ROLES)}
    frame = typed(
        sheet, skipped=skipped, labels=set(of("--group")) - set(of("--time", "--weight")), prose=of("--free-text")
    )
    y = _target(sheet, frame[target])
    roles = {_ROLES[flag]: _role(sheet, flag, frame[name], y.notna()) for flag, name in found if flag in _ROLES}
    roles |= {"segments": frame[segments[0]]} if segments else {}
    for note in dict.fromkeys(sheet.notes):
        tell(note)
    X = frame.drop(columns=[target, *of("--drop", *_ROLES)], errors="ignore").set_axis(pd.RangeIndex(1, len(y) + 1))
    if not X.shape[1]:
        raise ValueError(f"{sheet.path} has no column left to predict {target!r} from. Add one, or drop fewer.")
    return Columns(X, y.set_axis(X.index), roles, tuple(of("--free-text")), _classifies(y, given.loss))


def _open(given: Namespace, path: Path | None, named: list[tuple[str, str]]) -> Sheet:
    if given.example is not None:
        if given.free_text:
            raise ValueError("The bundled tables hold no text: leave out --free-text.")
        if path or given.target or any(flag in _ROLES for flag, _ in named):
            raise ValueError("--example brings its own table: leave out FILE, --target, --group, --time and --weight.")
        return example_sheet(given.example)
    if path is None:
        raise ValueError("Give a FILE and its --target column, or try --example diabetes.")
    if given.target is None:
        raise ValueError("Name the column to predict with --target.")
    return open_table(path, ReadOptions.of(given), given.target, named, as_text=("--group", "--free-text"))


def _target(sheet: Sheet, y: pd.Series) -> pd.Series:
    """Floats, or labels as text."""
    if not y.count():
        raise ValueError(f"The target {y.name!r} has no values in {sheet.path}. Choose another --target.")
    if (kind := kind_of(y)) in ("identifier", "prose"):
        raise ValueError(
            f"The target {y.name!r} holds text such as {quoted(y.dropna().iloc[0])} that hardly repeats "
            f"({y.nunique():,} distinct values in {y.count():,} rows), so it is neither classes nor numbers. "
            "Choose another --target, or write plain numbers."
        )
    if kind != "category" and y.dtype.kind != "b":
        return pd.Series(numbers_of(y, kind), y.index, name=y.name)
    sheet.notes += [
        f"Read {label!r} as a class of the target. If it means missing, give --missing={shlex.quote(label)}."
        for label in map(str, y.dropna().unique())
        if label.casefold() in NO_NUMBER
    ]
    return y.astype(object).map(str, na_action="ignore").astype(object)


def _classifies(y: pd.Series, losses: list[str]) -> bool:
    if not losses:
        return holds_classes(y.dropna().to_numpy())
    classify = any(map(wants_labels, losses))
    if not classify and y.dtype.kind != "f":
        raise ValueError(f"--loss {losses[0]} needs a numeric target, but {y.name!r} holds labels.")
    if classify and y.dtype.kind == "f" and (y.dropna() % 1).any():
        raise ValueError(f"This loss is for classes, but {y.name!r} is a quantity. Use squared or absolute.")
    return classify


def _role(sheet: Sheet, flag: str, values: pd.Series, used: pd.Series) -> pd.Series:
    """The groups, times or weights. A row without a target is dropped later, so it may lack them too."""
    name, allowed = str(values.name), ("number", "date", "duration") if flag == "--time" else ("number",)
    if flag != "--group" and kind_of(values) not in allowed:
        needs = "numbers, or dates such as 2024-01-31" if flag == "--time" else "numbers"
        sheet.require(name, values.isna(), f"but {flag} needs {needs}.")
    sheet.require(name, values.notna() | ~used, f"but {flag} needs every row's. Fill it in or delete the row.")
    if flag == "--weight":
        sheet.require(name, ~(values < 0), "but a weight cannot be negative. Correct it or delete the row.")
    return values


def _positive(label: str | None, y: pd.Series) -> Any:
    """Of two classes it is the rarer, however they are spelled."""
    if label is not None or len(counts := y.value_counts().sort_index()) != 2:
        return label
    return counts.index[rarer_class(counts.index.to_numpy(), counts.to_numpy())]
