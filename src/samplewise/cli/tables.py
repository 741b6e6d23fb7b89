"""The table that the flags of a command describe."""

import shlex
from argparse import Namespace
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Ints
from samplewise.core.frames import kind_of, labels_of, numbers_of, spelled
from samplewise.core.losses import wants_labels
from samplewise.core.progress import tell
from samplewise.core.rows import Rows
from samplewise.core.task import holds_classes, rarer_class, spellings
from samplewise.reading.cells import NO_NUMBER, fold, quoted
from samplewise.reading.examples import example_sheet
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.table import open_table, typed, written
from samplewise.sources.checks.picked import MARK
from samplewise.sources.columns import group_numbers, known_rows
from samplewise.sources.table import Table

_ROLES = {"--group": "groups", "--time": "time", "--weight": "weights"}
"""Each flag with its argument of `Table`."""
_AS_FEATURE, _AS_TEXT = "the first file's features", "the first file's text"


@dataclass(frozen=True, eq=False)
class Columns:
    """A file's typed columns by their part. The index is the position among the data rows, from 1."""

    X: pd.DataFrame
    y: pd.Series
    roles: dict[str, pd.Series]
    free_text: tuple[str, ...]
    classify: bool
    keep: tuple[str, ...] = ()
    role_names: dict[str, str] = field(default_factory=dict)
    sheet: Sheet | None = None

    def written(self, rows: Ints | slice = slice(None)) -> pd.DataFrame:
        """The rows as the file has them, for a command that saves some. Others let go of the file."""
        assert self.sheet is not None
        return written(self.sheet, rows)

    def rows(self) -> Rows:
        """Those with a target, as the file has them."""
        rows, groups = known_rows(self.X, self.y, None), self.roles.get("groups")
        return rows if groups is None else replace(rows, groups=group_numbers(groups, len(self.X), rows.index))

    def table(self, given: Namespace) -> Table:
        options: dict[str, Any] = {_ROLES[flag]: "none" for flag in _ROLES if _is_none(given, flag)} | self.roles
        if given.test:
            test = read_columns(given, given.test, like=self, as_test=True)
            options |= _with_test(self, test, given.test)
        positive = _positive(given.positive, self.y)
        return Table(self.X, self.y, **options, keep=self.keep, stratify=given.stratify, positive=positive)


def read_columns(given: Namespace, path: Path | None, like: Columns | None = None, *, as_test: bool = False) -> Columns:
    """A second file gets the columns and types of the first, `like`. Unless it is a test, it may lack the target."""
    if like is not None:
        return _read_second(given, Path(str(path)), like, as_test)
    named = [
        (flag, name) for flag in _ROLES if (name := getattr(given, flag[2:])) is not None and not _is_none(given, flag)
    ]
    named += [*(("--drop", name) for name in given.drop), *(("--free-text", name) for name in given.free_text)]
    by = [("--by", given.by)] if getattr(given, "by", None) is not None else []
    sheet = _open(given, path, [*named, *by, *(("--keep", name) for name in given.keep)])
    target = sheet.find(given.target or "target", "--target")
    found = [(flag, sheet.find(name, flag)) for flag, name in named]
    keep = tuple(sheet.find(name, "--keep") for name in given.keep)
    if flags := [flag for flag, name in found if name == target]:
        raise ValueError(f"Column {target!r} is the target, so it cannot also be given to {flags[0]}.")
    if both := [(flag, name) for flag, name in found if name in keep and flag != "--free-text"]:
        raise ValueError(f"Column {both[0][1]!r} is given to {both[0][0]}, so --keep cannot make it a feature.")

    def of(*flags: str) -> list[str]:
        return [name for flag, name in found if flag in flags]

    role_names = {flag: name for flag, name in found if flag in _ROLES} | {
        flag: sheet.find(name, flag) for flag, name in by
    }
    skipped = set(of("--drop")) - set(role_names.values())
    frame = typed(
        sheet, skipped=skipped, labels=set(of("--group")) - set(of("--time", "--weight")), prose=of("--free-text")
    )
    y = _target(sheet, frame[target])
    roles = _roles(sheet, frame, role_names, y)
    X = frame.drop(columns=[target, *of("--drop", *_ROLES)], errors="ignore").set_axis(pd.RangeIndex(1, len(y) + 1))
    if not X.shape[1]:
        raise ValueError(f"{sheet.path} has no column left to predict {target!r} from. Add one, or drop fewer.")
    X = X.astype(
        {name: "category" for name in set(keep) - {target, *of("--free-text")} if kind_of(X[name]) == "identifier"}
    )
    texts, source = tuple(of("--free-text")), sheet if "save_rows" in given else None
    return Columns(X, y.set_axis(X.index), roles, texts, _classifies(y, given.loss), keep, role_names, source)


def _is_none(given: Namespace, flag: str) -> bool:
    return flag != "--weight" and (getattr(given, flag[2:]) or "").casefold() == "none"


def _roles(sheet: Sheet, frame: pd.DataFrame, names: dict[str, str], y: pd.Series) -> dict[str, pd.Series]:
    """By their arguments of `Table`. This is the last step of reading, so it also tells what was noticed."""
    roles = {_ROLES[flag]: _role(sheet, flag, frame[name], y.notna()) for flag, name in names.items() if flag in _ROLES}
    for note in dict.fromkeys(sheet.notes):
        tell(note)
    return roles | ({"segments": frame[names["--by"]]} if "--by" in names else {})


def _read_second(given: Namespace, path: Path, like: Columns, as_test: bool) -> Columns:
    target, role_names = str(like.y.name), like.role_names if as_test else {}
    if MARK in like.X:  # no model reads it, so a second file need not have it
        second = _read_second(given, path, replace(like, X=like.X.drop(columns=MARK)), as_test)
        return replace(second, X=second.X.assign(**{MARK: like.X[MARK].iloc[:0]})[like.X.columns])
    kinds = {name: kind_of(column) for name, column in like.X.items()}
    texts = [name for name, kind in kinds.items() if kind in ("identifier", "prose")]
    labels = [name for name, kind in kinds.items() if kind == "category"]
    labels += [name for flag, name in role_names.items() if flag == "--group"]
    needed = [(_AS_TEXT if name in (*texts, *labels) else _AS_FEATURE, name) for name in like.X]
    options = replace(ReadOptions.of(given), text=[name for name in like.X if fold(name) in map(fold, given.text)])
    sheet = open_table(
        path, options, target if as_test else None, [*needed, *role_names.items()], (_AS_TEXT, "--group")
    )
    wanted = [*like.X, *role_names.values(), *(target for name in sheet.names if fold(name) == fold(target))]
    own = {name: sheet.find(name, _AS_FEATURE) for name in wanted}
    frame = typed(
        sheet,
        skipped=set(sheet.names) - set(own.values()),
        labels=[own[name] for name in labels],
        prose=[own[name] for name in texts],
    )
    index = pd.RangeIndex(1, len(frame) + 1)
    X = pd.DataFrame({name: _typed_as(first, frame[own[name]], sheet) for name, first in like.X.items()})
    y = pd.Series(np.nan, frame.index, name=target)
    if target in own and (as_test or frame[own[target]].count()):
        y = _labels_as(like.y, frame[own[target]], sheet).rename(target)
    roles = _roles(sheet, frame, {flag: own[name] for flag, name in role_names.items()}, y)
    return replace(like, X=X.set_axis(index), y=y.set_axis(index), roles=roles, sheet=sheet)


def _typed_as(first: pd.Series, values: pd.Series, sheet: Sheet) -> pd.Series:
    """Categories keep the first file's spelling and order, and new ones follow them."""
    if (kind := kind_of(first)) == "category":
        known = labels_of(first).categories
        own = _respelled(values, known.to_numpy(str))
        categories = pd.CategoricalDtype(known.union(own.dropna().unique(), sort=False))
        return own.astype(categories if first.dtype == "category" else first.dtype)
    if kind in ("identifier", "prose"):
        return values
    if not values.count():
        return first.iloc[:0].reindex(values.index)
    if kind_of(values) != kind:
        fits = pd.to_numeric(values.astype(object), errors="coerce").notna() if kind == "number" else False
        sheet.require(str(values.name), values.isna() | fits, f"but in the first file it holds {kind}s.")
    return values.astype(float) if values.dtype.kind == "b" and first.dtype.kind != "b" else values


def _labels_as(first: pd.Series, values: pd.Series, sheet: Sheet) -> pd.Series:
    y = _target(sheet, values)
    if first.dtype.kind != "f":
        return _respelled(y, first.dropna().unique().astype(str))
    return y if y.dtype.kind == "f" else _typed_as(first, values, sheet).astype(float)


def _respelled(labels: pd.Series, known: Array) -> pd.Series:
    own = labels.astype(object).map(spelled, na_action="ignore")
    return own.map(spellings(known, own.dropna().unique())).astype(object)


def _with_test(main: Columns, test: Columns, path: Path) -> dict[str, Any]:
    """The arguments of `Table` that a test file sets."""
    rows = np.arange(len(test.X))
    if "time" in test.roles:
        last, first = main.roles["time"].max(), test.roles["time"].min()
        if kind_of(main.roles["time"]) != kind_of(test.roles["time"]) or first < last:
            raise ValueError(f"With --time, the rows of {path} must come last, but {first} is not after {last}.")
        rows = np.argsort(test.roles["time"].to_numpy(), kind="stable")
    weights = test.roles["weights"].iloc[rows].to_numpy() if "weights" in test.roles else None
    joined = (role for role in ("groups", "segments") if role in test.roles)
    both = {
        role: pd.concat([main.roles[role].astype(object), test.roles[role].iloc[rows].astype(object)])
        for role in joined
    }
    return both | {"test": (test.X.iloc[rows], test.y.iloc[rows], weights)}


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
