"""Curves to forecast from: one that samplewise saved, or a table of sizes and results for one model or several."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.core.setup import Setup
from samplewise.core.storage import parse_curve
from samplewise.core.words import counted, listed, nearest
from samplewise.reading.cells import fold
from samplewise.reading.curve_models import model_columns, model_labels
from samplewise.reading.curve_names import UNBOUNDED, Measure, is_size, meaning
from samplewise.reading.curve_results import held_out, result_columns
from samplewise.reading.curve_risks import read_risks
from samplewise.reading.curve_sizes import read_sizes, sizes_down
from samplewise.reading.limits import MOST_MODELS
from samplewise.reading.opening import open_sheet
from samplewise.reading.options import Flags, ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.unpacking import read_file

_LOSSES = ("zero-one", "auc", "squared", "absolute", "brier", "log", "unbounded", "rmse", "f1", "r2")
_SAVED = re.compile(rb'\s*\{(?=.*"format"\s*:\s*\d)(?=.*"sizes"\s*:)', re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class CurveOptions(Flags):
    """What a table of curves holds."""

    size_column: str | None = None
    risk_column: Sequence[str] = ()
    model_column: Sequence[str] = ()
    total_rows: int | None = None
    accuracy: bool = False
    loss: str | None = None


class Curves(NamedTuple):
    """`scores` says that the user thinks in 1 − risk, as the file or --accuracy does, so that a goal is a score too."""

    by_model: dict[str, Curve]
    scores: bool


def read_curves(
    path: PathLike, options: ReadOptions, given: CurveOptions, *, tell: Callable[[str], object] = lambda note: None
) -> Curves:
    """A curve for each model. `tell` gets each note about the file."""
    if given.total_rows is not None and given.total_rows < 1:
        raise ValueError(f"--total-rows must be a number of rows, not {given.total_rows}.")
    stated = None if given.loss is None else _stated(given.loss, given.accuracy)
    file = read_file(path)
    if _SAVED.match(file.data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        curve = parse_curve(file.data, file.name)
        if (given.accuracy and not curve.scale.score) or (stated and stated.loss != curve.loss):
            raise ValueError(f"{file.name} is a saved curve of {curve.loss} loss. Leave out --accuracy and --loss.")
        if given.size_column or given.risk_column or given.model_column or given.total_rows:
            raise ValueError(f"{file.name} is a saved curve, not a table. Leave out the flags for columns and rows.")
        return Curves({curve.setup.model or curve.setup.estimator or "curve": curve}, given.accuracy)
    size = given.size_column
    wanted = is_size if size is None else lambda name: fold(name) == fold(size)
    sheet = open_sheet(file, options, wanted, keep_names=True)
    if long := sizes_down(sheet):
        sheet, given = long, replace(given, risk_column=given.risk_column or ["value"])
    curves = _from_table(sheet, given, stated)
    for note in dict.fromkeys(sheet.notes):
        tell(note)
    return curves


def _stated(loss: str, accuracy: bool) -> Measure:
    """The measure that --loss names."""
    name = fold(loss).replace("_", "-")
    found = meaning(f"{name} loss" if name in ("squared", "absolute", "log") else name)
    if name == "unbounded":
        measure = UNBOUNDED
    elif found.measure.loss is None or found.rest:
        raise ValueError(f"There is no loss named {name!r}. {nearest(name, _LOSSES)}")
    else:
        measure = found.measure
    if accuracy and not (measure.score or measure.rate):
        raise ValueError(f"--accuracy says that higher is better, so it cannot go with --loss {name}.")
    return measure


def _from_table(sheet: Sheet, given: CurveOptions, stated: Measure | None) -> Curves:
    sizes = read_sizes(sheet, given.size_column, given.total_rows)
    chosen = [sheet.find(name, "--model-column") for name in given.model_column]
    asked = given.risk_column or (["column 2"] if sheet.names == [sizes.name, "column 2"] else [])
    own, results = sheet.names, result_columns(sheet, [sizes.name, *chosen])
    tested = held_out(sheet, results, asked, stated or (Measure(score=True) if given.accuracy else None))
    like = {(found.kind, found.rest, "train") for found in map(meaning, tested) if found.part != "train"}
    trained = [name for name in results if ((found := meaning(name)).kind, found.rest, found.part) in like]
    risks, measure, notes = read_risks(sheet, tested, trained, given.accuracy, stated)

    used = {sizes.name, *chosen, *risks, *(name.rpartition(": ")[2] for name in risks)}
    others = [name for name in own if name in sheet.cells and name not in used]
    columns = model_columns(sheet, sizes[sheet.cells[[*risks]].notna().any(axis=1)], chosen, others)
    if not asked:
        tested = [name for name in tested if not _is_reference(risks[name], sizes, columns)] or tested
    if ignored := [name for name in [*others, *risks] if name not in (*columns, *tested, *trained)]:
        sheet.notes.append(f"Ignored {listed(map(repr, ignored))}.")
    labels = model_labels(columns, tested)
    points = {
        name: risk.to_frame("risk").assign(size=sizes, model=labels[meaning(name).rest])
        for name, risk in risks.items()
        if meaning(name).rest in labels
    }
    rows = pd.concat([points[name] for name in tested])
    _check(sheet, rows, tested, directed=bool(given.accuracy or stated or meaning(tested[0]).kind))
    if (count := rows["model"].nunique()) > 1:
        sheet.notes.append(f"Read {count} models, told apart by {listed(map(repr, columns)) or 'their columns'}.")
    training = pd.concat([rows[:0], *(points[name] for name in trained if name in points)])
    train_risks = training.groupby(["model", "size"])["risk"].mean().to_dict()
    findings, curves = [Finding("measure", note) for note in notes], {}
    for model, own_rows in rows.dropna().groupby("model", sort=False):
        train_risk = [train_risks.get((model, size), math.nan) for size in own_rows["size"]]
        curve = Curve.from_points(own_rows["size"], own_rows["risk"], train_risk=train_risk, loss=str(measure.loss))
        setup = Setup(loss=measure.asked or None, ceiling=1.0 if measure.rate and not curve.scale.bounded else None)
        curves[model or tested[0]] = replace(curve, findings=(*curve.findings, *findings), setup=setup)
    return Curves(curves, measure.score)


def _is_reference(risk: pd.Series, sizes: pd.Series, models: pd.DataFrame) -> bool:
    """Whether a column holds a ceiling or a baseline: the same at every size, or for every model."""
    means = risk.groupby([sizes, *(models[name] for name in models)]).mean().dropna().round(12)
    by_size = means.groupby(level=0).nunique()
    return len(means) > 1 and (means.nunique() == 1 or (len(means) > len(by_size) and by_size.max() == 1))


def _check(sheet: Sheet, rows: pd.DataFrame, tested: list[str], *, directed: bool) -> None:
    if len(tested) == 1 and rows["size"].is_unique:
        problem = "but every size needs a finite risk. Fill it in or delete the row."
        sheet.require(tested[0], rows["risk"].notna(), problem)
    means = rows.groupby("size")["risk"].mean().dropna()
    if not directed and means.iloc[-1] > means.iloc[0]:
        raise ValueError(
            f"Column {tested[0]!r} of {sheet.path} rises with the size. Give --accuracy if higher is better, "
            "or else name its measure, as in --loss r2 or --loss unbounded."
        )
    if gaps := rows["risk"].isna().sum():
        sheet.notes.append(f"Skipped {counted(gaps, 'missing result')}.")
    if (count := rows["model"].nunique()) > MOST_MODELS:
        raise ValueError(f"{sheet.path} holds {count:,} curves, and the limit is {MOST_MODELS}. Keep the rows of some.")
