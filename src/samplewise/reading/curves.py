"""A curve to forecast from: one that samplewise saved, or a table of sizes and risks."""

import re
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from samplewise.core.curve import Curve
from samplewise.core.files import PathLike
from samplewise.core.storage import load
from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold
from samplewise.reading.curve_names import Measure, is_size, measure, words_of
from samplewise.reading.distinct import Distinct
from samplewise.reading.numbers import plain_numbers
from samplewise.reading.numerals import numeral
from samplewise.reading.opening import open_sheet, read_bytes
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet

_RATES = ("zero-one", "auc")
_LOSSES = (*_RATES, "squared", "absolute", "brier", "log", "unbounded")
_RUN_WORDS = {"run", "seed", "fold", "repeat", "rep", "trial", "id", "note", "notes", "comment", "comments"}
_NOT_PLAIN = "but it needs plain numbers, such as 2000 or 0.15."
_JSON = re.compile(rb"[\xef\xbb\xbf\xff\xfe\x00\s]*\{")


def read_curve(
    path: PathLike,
    *,
    accuracy: bool = False,
    loss: str | None = None,
    options: ReadOptions,
    tell: Callable[[str], object] = lambda note: None,
) -> Curve:
    """With `accuracy` the risk is 1 minus the table's scores. `tell` gets each note about the file."""
    if loss is not None and (loss := fold(loss).replace("_", "-")) not in _LOSSES:
        raise ValueError(f"There is no loss named {loss!r}. {nearest(loss, _LOSSES)}")
    data = read_bytes(path)
    if _JSON.match(data):
        curve = load(path)
        if accuracy or loss not in (None, curve.loss):
            raise ValueError(f"{path} is a saved curve of {curve.loss} loss. Leave out --accuracy and --loss.")
        return curve
    if accuracy and loss not in (None, *_RATES):
        raise ValueError(f"--accuracy turns scores into error rates, so it cannot go with --loss {loss}.")
    sheet = open_sheet(path, data, options, is_size)
    curve = _from_table(sheet, accuracy, loss)
    for note in sheet.notes:
        tell(note)
    return curve


def _from_table(sheet: Sheet, accuracy: bool, loss: str | None) -> Curve:
    size = _only(sheet, [name for name in sheet.names if is_size(name)], "size")
    sizes = plain_numbers(sheet, size, ("", "rows", "samples", "examples"), _NOT_PLAIN)[0].astype(float)
    sheet.require(size, (sizes >= 1) & (sizes % 1 == 0), "but a size must be a positive whole number of rows.")
    held_out, training = _measures(sheet, accuracy)
    loss = loss or held_out.loss or ("zero-one" if accuracy else None)
    risk, percent = _risks(sheet, held_out, accuracy, loss)
    sheet.require(held_out.name, risk.notna(), "but every size needs a finite risk. Fill it in or delete the row.")
    train_risk = _risks(sheet, replace(training, percent=percent), accuracy, loss)[0] if training else None
    _check_one_curve(sheet, sizes, {sizes.name, held_out.name, training.name if training else None})
    notes = []
    if loss is None and risk.max() <= 1:
        loss = "zero-one"
        notes.append("The risks lie between 0 and 1, so they were taken as error rates. If not, give --loss.")
    elif loss is None:
        loss = "unbounded"
        notes.append(
            "Some risks are above 1, so they were taken as an unbounded loss. "
            "If they are error rates in percent, give --loss zero-one."
        )
    curve = Curve.from_points(sizes, risk, train_risk=train_risk, loss=loss)
    return replace(curve, notes=(*curve.notes, *notes))


def _only(sheet: Sheet, names: list[str], role: str) -> str:
    names = [name for name in names if fold(name) == role] or names
    if len(names) > 1:
        raise ValueError(f"In {sheet.path}, {listed(map(repr, names))} could each be the {role}. Name one {role!r}.")
    return names[0] if names else sheet.find(role, "a curve, which needs the columns size and risk")


def _measures(sheet: Sheet, accuracy: bool) -> tuple[Measure, Measure | None]:
    """The column of risks, and the column of the same measure on the training rows."""
    found = [known for name in sheet.names if (known := measure(name))]
    held_out = {known.name: known for known in found if not known.training}
    scores = [name for name, known in held_out.items() if known.score]
    losses = [name for name in held_out if name not in scores]
    if scores and not losses and not accuracy:
        raise ValueError(
            f"Column {scores[0]!r} of {sheet.path} holds scores, where higher is better. Give --accuracy to "
            "read 1 minus each as the error rate, or name the column 'risk' if lower is better."
        )
    names, role = (scores, "score") if accuracy and scores else (losses, "risk")
    chosen = held_out[_only(sheet, names, role)]
    if accuracy and not chosen.score and chosen.kind != "risk":
        raise ValueError(f"Column {chosen.name!r} of {sheet.path} holds losses, not scores. Leave out --accuracy.")
    return chosen, next((known for known in found if known.training and known.kind == chosen.kind), None)


def _risks(sheet: Sheet, column: Measure, accuracy: bool, loss: str | None) -> tuple[pd.Series, bool]:
    """The risks, and whether the cells were percentages without the sign."""
    values, unit = plain_numbers(sheet, column.name, ("", "%"), _NOT_PLAIN)
    values = values.astype(float)
    sheet.require(
        column.name, ~(values < 0), "but it cannot be negative. If it is a negated loss, save it as a positive risk."
    )
    # One value above 1 among fractions is a slip, not a sign of percentages.
    percent = not unit and (column.percent or (loss in _RATES and values.median() > 1))
    if percent and not column.training and values.max() <= 1:
        problem = "and none is above 1. If they are percentages, write % after each; if not, rename the column."
        sheet.refuse(column.name, values.idxmax(), problem)
    if percent:
        values = (values / 100).round(14)
        sheet.notes.append(f"Read column {column.name!r} as percentages.")
    if loss in _RATES:
        sheet.require(column.name, ~(values > 1), "but a rate is at most 1, or 100%. Correct it, or check --loss.")
    return (1 - values).round(14) if accuracy else values, percent


def _check_one_curve(sheet: Sheet, sizes: pd.Series, used: set[str | None]) -> None:
    """Rows of the same size are averaged, which would blend the curves of several models."""
    others = [name for name in sheet.names if name not in used]
    for name in others if not sizes.is_unique else ():
        cells = Distinct.of(sheet, name, frozenset({""})).cells
        words = sorted({fold(cell) for cell in cells if not numeral(cell)})
        if 1 < len(words) <= len(sizes) / 2 and not _RUN_WORDS.intersection(words_of(name)):
            raise ValueError(
                f"{sheet.path} seems to hold several curves: {name!r} has {listed(map(repr, words), 4)}. "
                "Keep the rows of one, or name the column 'run' if they are repeats of the same."
            )
    if others:
        sheet.notes.append(f"Ignored {listed(map(repr, others))}.")
