"""The points of a small distribution, with every number kept exact."""

import re
from collections.abc import Callable
from fractions import Fraction

import numpy as np
import pandas as pd

from samplewise.core.files import PathLike
from samplewise.core.words import listed
from samplewise.reading.cells import fold, tidy
from samplewise.reading.columns import read_labels
from samplewise.reading.numbers import plain_numbers
from samplewise.reading.numerals import is_bare_number, numeral
from samplewise.reading.opening import open_sheet
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.unpacking import read_file

_PROBABILITY = ("p", "prob", "probability")
_RATIO = re.compile(r"([-+−]?\d{1,300}) ?[/⁄] ?(0*[1-9]\d{0,300})")


def read_points(
    path: PathLike, options: ReadOptions, *, tell: Callable[[str], object] = lambda note: None
) -> tuple[list[list[str]], list[str], list[str]]:
    """X, y and p as text that `Fraction` accepts; y may be labels. `tell` gets each note about the file."""
    sheet = open_sheet(read_file(path), options, lambda name: fold(name) in _PROBABILITY)
    layout = "a distribution, which needs the columns x, y and p"
    p_name = next((name for name in sheet.names if fold(name) in _PROBABILITY), "p")
    by_position = options.no_header and len(sheet.names) > 1
    y_name, p_name = sheet.names[-2:] if by_position else (sheet.find("y", layout), sheet.find(p_name, layout))
    X = [_exact(sheet, name) for name in _feature_names(sheet, y_name, p_name)]
    targets = sheet.column(y_name).cleaned(_numerator)
    numeric = y_name not in sheet.text and targets.mostly(np.array([bool(numeral(c)) for c in targets.cells], bool))
    y = _exact(sheet, y_name) if numeric else read_labels(sheet, y_name)
    sheet.require(y_name, y.notna(), "but every point needs a target. Fill it in or delete the row.")
    p = _exact(sheet, p_name)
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
        if all(is_bare_number(_numerator(tidy(cell))) for cell in sheet.cells[name]):
            raise ValueError(
                f"{sheet.path} has numbers in column {name!r} beside {listed(map(repr, features))}. "
                "If it is a feature, begin its name with x; otherwise delete it."
            )
    if extra:
        sheet.notes.append(f"Ignored {listed(map(repr, extra))}: the features are the columns named x...")
    return features


def _numerator(cell: str) -> str:
    return ratio[1] if (ratio := _RATIO.fullmatch(cell)) else cell


def _exact(sheet: Sheet, name: str) -> pd.Series:
    hint = "" if sheet.unit != "row" else " A spreadsheet turns 1/10 into a date unless the cell is text."
    problem = f"but it needs a plain number such as 0.1 or 1/10.{hint}"
    column = sheet.column(name)
    numbers, _ = plain_numbers(column.cleaned(_numerator), ("", "%"), problem)
    below = [f"/{ratio[2]}" if (ratio := _RATIO.fullmatch(str(cell))) else "" for cell in column.cells]
    values = column.spread([str(top).removesuffix(".0") + end for top, end in zip(numbers, below, strict=True)], object)
    sheet.require(name, values.notna(), problem)
    return values
