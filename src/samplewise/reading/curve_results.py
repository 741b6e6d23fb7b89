"""Which columns of a table of curves hold the results, and of which measure."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold, tidy
from samplewise.reading.curve_names import Measure, is_size, meaning, names_runs
from samplewise.reading.numerals import numeral
from samplewise.reading.sheet import Sheet

_SAMPLED = 50
_SPREAD = re.compile(r"(?<=[\d%*]) ?(±|\+/?-|\(|\[).*")


def without_spread(cell: str) -> str:
    """Papers write a result as in 0.85 ± 0.02 or **0.85** (0.02)."""
    return _SPREAD.sub("", cell).strip("* ")


def holds_numbers(sheet: Sheet, name: str) -> bool:
    return any(map(numeral, sheet.column(name).cleaned(without_spread).cells[:_SAMPLED]))


def result_columns(sheet: Sheet, taken: Collection[str]) -> list[str]:
    """Gives each kind of result a column of its own in the sheet, with "" for a gap and NaN in rows of other kinds."""
    names = [name for name in sheet.names if name not in taken]
    numeric = [name for name in names if holds_numbers(sheet, name)]
    runs = [name for name in numeric if names_runs(name) and not re.search(r"\d", name) and not meaning(name).kind]
    results = [name for name in numeric if not is_size(name) and name not in runs]
    # Beside a column that names its measure, "mae" among labels is a method or a setting.
    named = any(meaning(name).measure.loss for name in results)
    keys = [name for name in names if name not in numeric and _are_keys(sheet.column(name).cells, named)]
    prefix = np.array(["".join(f"{tidy(key)}: " for key in row) for row in sheet.cells[keys].to_numpy()])
    columns = {
        start + name: sheet.cells[name].astype(object).where(sheet.cells[name].notna(), "").where(prefix == start)
        for start in dict.fromkeys(prefix.tolist())
        for name in results
    }
    sheet.cells = pd.DataFrame({**sheet.cells.drop(columns=keys), **columns})
    return list(columns)


def _are_keys(cells: list[str], named: bool) -> bool:
    """Whether a column says what each row measures, or on which rows, as in a long table."""
    found = [meaning(cell) for cell in cells[:_SAMPLED]]
    return 2 * sum(bool((one.kind and not named) or (one.part and not one.rest)) for one in found) > len(found)


def held_out(sheet: Sheet, results: list[str], chosen: Sequence[str], stated: Measure | None) -> list[str]:
    """The results on new rows, of one measure. `chosen` is from --risk-column, and `stated` from the other flags."""
    if chosen:
        keyed = {one: [name for name in results if fold(one) in fold(name).split(": ")] for one in chosen}
        groups = [
            _likeliest(sheet, names or [sheet.find(one, "--risk-column")], stated) for one, names in keyed.items()
        ]
        return _one_measure(sheet, [*dict.fromkeys(chain(*groups))], lambda name: meaning(name).kind)
    # Whatever its name, a column of cells such as 0.85 (0.02) holds more than spreads.
    spread = [name for name in results if any(_SPREAD.search(tidy(cell)) for cell in sheet.cells[name])]
    usable = [name for name in results if (name in spread or not meaning(name).aside) and meaning(name).part != "train"]
    measured = [name for name in usable if meaning(name).kind]
    return _likeliest(sheet, measured or _nameless(sheet, usable, stated), stated)


def _nameless(sheet: Sheet, usable: list[str], stated: Measure | None) -> list[str]:
    """Columns that name no measure, such as val_mean, fold1, or one per model."""
    names = [name for name in usable if sheet.cells[name].nunique() > 1]
    if not names:
        raise ValueError(
            f"{sheet.path} has no column 'risk', nor one named like it. Name the column of results with "
            f"--risk-column. {nearest('risk', sheet.names)}"
        )
    # Beside fractions, a column of whole numbers is a count, not one more model.
    names = likeliest(names, lambda name: meaning(name).part, lambda name: not holds_counts(sheet, name))
    if not stated:
        raise ValueError(
            f"{sheet.path} does not say what {listed(map(repr, names), 4)} measures. Give --accuracy if "
            "higher is better, or else --loss NAME; --risk-column chooses the column."
        )
    return names


def _likeliest(sheet: Sheet, names: list[str], stated: Measure | None) -> list[str]:
    score = bool(stated and stated.score)
    # Unasked, a loss is preferred to the same model's score, but costs no other model its curve.
    with_loss = {meaning(name).rest for name in names if not meaning(name).measure.score}
    names = likeliest(
        names,
        lambda name: not meaning(name).aside and meaning(name).part != "train",
        lambda name: stated and stated.loss and meaning(name).measure.loss == stated.loss,
        lambda name: stated and stated.loss and str(meaning(name).measure.loss).endswith(stated.loss.split()[-1]),
        lambda name: not meaning(name).rest or not meaning(name).kind,
        lambda name: meaning(name).measure.score == score or not (stated or meaning(name).rest in with_loss),
        lambda name: fold(name) in ("risk", "score"),
    )
    return _one_measure(sheet, names, lambda name: (meaning(name).kind, meaning(name).part))


def _one_measure(sheet: Sheet, names: list[str], measure: Callable[[str], object]) -> list[str]:
    if len(rivals := {measure(name): name for name in reversed(names)}) > 1:
        choices = listed(map(repr, reversed(rivals.values())))
        raise ValueError(f"In {sheet.path}, {choices} could each be the risk. Choose one with --risk-column.")
    return names


def likeliest(names: list[str], *signs: Callable[[str], object]) -> list[str]:
    """Each sign in turn narrows the names down, unless none has it."""
    for sign in signs:
        names = list(filter(sign, names)) or names
    return names


def holds_counts(sheet: Sheet, name: str) -> bool:
    return all(tidy(cell).isdigit() for cell in sheet.cells[name].dropna())
