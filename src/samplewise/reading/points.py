"""The points of a small distribution, with every number kept exact."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import pandas as pd

from samplewise.core.files import PathLike
from samplewise.core.words import listed
from samplewise.reading.cells import NO_NUMBER, fold, tidy
from samplewise.reading.columns import read_labels
from samplewise.reading.distinct import Distinct
from samplewise.reading.numbers import read_numbers
from samplewise.reading.numerals import numeral
from samplewise.reading.opening import open_sheet, read_bytes
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet

_PROBABILITY = ("p", "prob", "probability")
_RATIO = re.compile(r"([-+−]?)(\d{1,300}) ?[/⁄] ?(0*[1-9]\d{0,300})")


def read_points(
    path: PathLike, options: ReadOptions, *, tell: Callable[[str], object] = lambda note: None
) -> tuple[list[list[str]], list[str], list[str]]:
    """X, y and p as text that `Fraction` accepts; y may be labels. `tell` gets each note about the file."""
    sheet = open_sheet(path, read_bytes(path), options, lambda name: fold(name) in _PROBABILITY)
    layout = "a distribution, which needs the columns x, y and p"
    y_name = sheet.find("y", layout)
    p_name = sheet.find(next((name for name in sheet.names if fold(name) in _PROBABILITY), "p"), layout)
    X = [_numbers(sheet, name) for name in _feature_names(sheet, y_name, p_name)]
    text = {sheet.find(name, "--text") for name in options.text}
    y = None if y_name in text else _exact(sheet, y_name)
    if y is None:
        if y_name not in text and all(map(numeral, sheet.cells[y_name])):
            sheet.refuse(y_name, sheet.cells.index[0], "but it needs plain numbers. For labels give --text y.")
        y = read_labels(sheet, y_name, as_written=y_name in text)
    sheet.require(y_name, y.notna(), "but every point needs a target. Fill it in or delete the row.")
    p = _numbers(sheet, p_name)
    sheet.require(p_name, p.map(Fraction) >= 0, "but a probability cannot be negative. Correct it.")
    for note in sheet.notes:
        tell(note)
    return [list(row) for row in zip(*X, strict=True)], y.tolist(), p.tolist()


def _feature_names(sheet: Sheet, *taken: str) -> list[str]:
    """The columns that begin with x or, if there are none, all the others."""
    others = [name for name in sheet.names if name not in taken]
    features = [name for name in others if fold(name).startswith("x")] or others
    if not features:
        raise ValueError(f"{sheet.path} has no feature. Add a column x, or x1, x2 and so on.")
    extra = [name for name in others if name not in features]
    for name in extra:
        if all(_is_number(cell) and tidy(cell) for cell in sheet.cells[name]):
            raise ValueError(
                f"{sheet.path} has numbers in column {name!r} beside {listed(map(repr, features))}. "
                "If it is a feature, begin its name with x; otherwise delete it."
            )
    if extra:
        sheet.notes.append(f"Ignored {listed(map(repr, extra))}: the features are the columns named x...")
    return features


def _is_number(cell: object) -> bool:
    return bool(_RATIO.fullmatch(tidy(cell)) or ((found := numeral(cell)) and not found.unit))


def _numbers(sheet: Sheet, name: str) -> pd.Series:
    values = _exact(sheet, name)
    if values is None or values.hasnans:
        readable = sheet.cells[name].map(_is_number) if values is None else values.notna()
        hint = "" if sheet.separator else " A spreadsheet turns 1/10 into a date unless the cell is text."
        sheet.refuse(name, readable.idxmin(), f"but it needs a plain number such as 0.1 or 1/10.{hint}")
    return values


def _exact(sheet: Sheet, name: str) -> pd.Series | None:
    """None for a column of labels."""
    distinct = Distinct.of(sheet, name, NO_NUMBER)
    ratios = [_RATIO.fullmatch(tidy(cell)) for cell in distinct.cells]
    # A ratio has no decimal mark to settle, so a plain number stands in for it while the others are read.
    stand_ins = ["0" if ratio else cell for ratio, cell in zip(ratios, distinct.cells, strict=True)]
    numbers = read_numbers(replace(distinct, cells=stand_ins)) if stand_ins else None
    if numbers is None or numbers[1] not in ("", "%"):
        return None
    spelled = [
        f"{ratio[1].replace('−', '-')}{ratio[2]}/{ratio[3]}" if ratio else number.removesuffix(".0")
        for ratio, number in zip(ratios, numbers[0], strict=True)
    ]
    return distinct.spread(spelled, object)
