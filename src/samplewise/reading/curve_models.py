"""Which columns of a table of curves tell models apart. Only the repeats of one model may be averaged."""

import re
from collections.abc import Sequence

import pandas as pd

from samplewise.core.words import listed
from samplewise.reading.cells import NO_NUMBER, fold, tidy
from samplewise.reading.columns import read_labels
from samplewise.reading.curve_names import is_outcome, meaning, names_models, names_runs
from samplewise.reading.curve_results import holds_numbers
from samplewise.reading.sheet import Sheet

# Rows that share a value make a curve if they have this many sizes.
_CURVE_SIZES = 3
# A column tells curves apart if this share of the rows lies in such curves: a few runs may have failed.
_MOST_ROWS = 0.8


def model_columns(sheet: Sheet, sizes: pd.Series, chosen: Sequence[str], others: Sequence[str]) -> pd.DataFrame:
    """The labels of each row's model, from the `chosen` columns and from any of the `others` that holds more."""
    worded = {name for name in (*chosen, *others) if not holds_numbers(sheet, name)}
    cells = {name: _labels(sheet, name, name in worded)[sizes.index] for name in (*chosen, *others)}
    varied = [name for name in others if cells[name].nunique() > 1]
    runs = [name for name in varied if names_runs(name) and not _holds_names(name, cells[name])]
    run_labels = [cells[name] for name in runs if _make_curves(sizes, [], cells[name])]
    found = {name: cells[name] for name in chosen}
    doubtful = []
    for name in sorted(set(varied) - set(runs), key=lambda n: (not names_models(n), n not in worded, others.index(n))):
        labels, known = cells[name], list(found.values())
        if name in worded and labels.is_unique:
            labels = labels.map(_without_numbers)
        if _count(*known, labels) == _count(*known):
            continue
        outcome = name not in worded and is_outcome(name)
        # A number that changes within a run, as a tuned setting does, does not name the run's model.
        tuned = run_labels and _count(sizes, *known, *run_labels) == len(sizes) and name not in worded
        if _full_grid(sizes, known, labels) or (names_models(name) and name in worded):
            found[name] = labels
        elif outcome or (tuned and _count(*run_labels, labels) > _count(*run_labels)):
            continue
        elif _make_curves(sizes, known, labels):
            found[name] = labels
        elif 2 * cells[name].nunique() <= len(sizes):
            doubtful.append(name)
    told_apart = _count(sizes, *found.values(), *run_labels)
    for name in doubtful:
        if _count(sizes, *found.values(), *run_labels, cells[name]) > told_apart:
            raise ValueError(
                f"{sheet.path} may hold several curves: {name!r} has {listed(map(repr, cells[name].unique()), 4)}. "
                f"If so, give --model-column {name!r}. If they are repeats of one model, name the column 'run'."
            )
    _refuse_blanks(sheet, sizes, found)
    return pd.DataFrame(found, sizes.index)


def model_labels(columns: pd.DataFrame, results: list[str]) -> dict[str, pd.Series]:
    """Each row's model, by what is left of a result's name: its value in each of `columns`, then that name."""
    names = {meaning(name).rest: name for name in reversed(results)}
    # Columns numbered from 0 are the folds of an array.
    if len(names) == 1 or set(names) == set(map(str, range(len(names)))):
        names = dict.fromkeys(names, "")
    words = [
        cells.replace("", "(missing)").radd(f"{name}=" if columns.shape[1] > 1 and not names_models(name) else "")
        for name, cells in columns.items()
    ]
    rows = [row[1:] for row in zip(columns.index, *words, strict=True)]
    return {
        rest: pd.Series([", ".join(filter(None, [*row, name])) for row in rows], columns.index)
        for rest, name in names.items()
    }


def _labels(sheet: Sheet, name: str, worded: bool) -> pd.Series:
    written = sheet.cells[name].map(tidy)
    return read_labels(sheet, name).astype(object).fillna(written) if worded else written


def _refuse_blanks(sheet: Sheet, sizes: pd.Series, found: dict[str, pd.Series]) -> None:
    """A blank may be one model's setting. If it has more repeats than any name, it stands for several models."""
    repeats = sizes.groupby([*found.values(), sizes]).transform("size")
    for name, labels in found.items():
        crowded = (labels == "") & (repeats > repeats[labels != ""].max())
        sheet.require(name, ~crowded, "so the model of this row is not known. Write it in every row.")


def _holds_names(name: str, labels: pd.Series) -> bool:
    """Whether runs are called knn and svm, say, and not 1 and 2, or a and b."""
    if re.search("note|comment", fold(name)) or labels.is_unique:
        return False
    stems = {_without_numbers(label) for label in labels.unique() if fold(label) not in NO_NUMBER}
    return (names_models(name) and len(stems) > 1) or sum(len(stem) > 1 for stem in stems) > 1


def _without_numbers(label: str) -> str:
    """Runs named rf-100 and rf-200 are of one model."""
    return re.sub(r"[\W_]*(?<![^\W\d_])\d[\d.]*|\d+$", "", label)


def _count(*columns: pd.Series) -> int:
    """How many distinct rows the columns make."""
    return len(set(zip(*(column.tolist() for column in columns), strict=True))) or 1


def _full_grid(sizes: pd.Series, known: list[pd.Series], labels: pd.Series) -> bool:
    """Whether every label was measured at every size, equally often."""
    cells = sizes.groupby([*known, labels, sizes]).size()
    full = len(cells) == _count(*known, labels) * sizes.nunique()
    return bool(full and cells.nunique() == 1 and sizes.nunique() > 1)


def _make_curves(sizes: pd.Series, known: list[pd.Series], labels: pd.Series) -> bool:
    """Whether the labels make curves whose sizes overlap, which a setting that grows with the size does not."""
    groups = sizes.groupby([*(known or [sizes * 0]), labels]).agg(["min", "max", "nunique", "size"])
    curves = groups[groups["nunique"] >= min(_CURVE_SIZES, sizes.nunique())].sort_values("min")
    reached = curves["max"].groupby(level=list(range(len(known) or 1))).shift()
    return bool(curves["size"].sum() >= _MOST_ROWS * len(sizes) and (curves["min"] < reached).any())
