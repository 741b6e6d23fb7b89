"""Which numbers in a table of curves are the results, and what they measure."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import pandas as pd

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import NO_NUMBER, fold, tidy
from samplewise.reading.curve_names import Meaning, is_size, meaning, names_runs
from samplewise.reading.numerals import Numeral, numeral
from samplewise.reading.sheet import Sheet

# A column with more values than this does not say what its rows measure.
_MOST_KEYS = 200
_SAMPLED = 50


class Results(NamedTuple):
    """Numbers of one meaning: a column or, where `keys` such as "test" or "rmse" stand in other columns, some rows."""

    column: str
    keys: dict[str, str]
    lines: pd.Index
    meaning: Meaning

    @property
    def name(self) -> str:
        return " ".join([*self.keys.values(), self.column])


def result_numeral(cell: Any) -> Numeral | None:
    """Papers write a result with its spread, as in 0.85 ± 0.02 or 0.85 (0.02)."""
    return numeral(cell) or numeral(tidy(cell).replace("+/-", "±").replace("(", "±").partition("±")[0].strip("* "))


def find_results(
    sheet: Sheet, taken: Collection[str], chosen: Sequence[str], *, score: bool, told: bool
) -> tuple[list[Results], list[Results]]:
    """The results on new rows, of one measure, and the same on training rows.

    `chosen` is from --risk-column, `score` from --accuracy, and `told` says that a flag gives the direction.
    """
    every = _all_results(sheet, [name for name in sheet.names if name not in taken])
    if chosen:
        groups = [_likeliest(sheet, _named(sheet, every, name), score) for name in chosen]
        held_out = list({found.name: found for group in groups for found in group}.values())
        _require_one(sheet, held_out, lambda found: found.kind)
    else:
        usable = [found for found in every if not found.meaning.aside and found.meaning.part != "train"]
        measured = [found for found in usable if found.meaning.kind]
        held_out = _likeliest(sheet, measured or _nameless(sheet, usable, told), score)
    like = {(found.meaning.kind, found.meaning.rest) for found in held_out if found.meaning.part != "train"}
    training = [r for r in every if r.meaning.part == "train" and (r.meaning.kind, r.meaning.rest) in like]
    return held_out, training


def _all_results(sheet: Sheet, names: list[str]) -> list[Results]:
    texts = {name: [t for t in map(tidy, sheet.cells[name].unique()) if fold(t) not in NO_NUMBER] for name in names}
    numeric = [name for name in names if any(map(result_numeral, texts[name][:_SAMPLED]))]
    keys = [name for name in names if name not in numeric and _are_keys(texts[name])]
    blocks = sheet.cells[keys].map(tidy).groupby(keys, sort=False) if keys else [((), sheet.cells)]
    return [
        Results(name, dict(zip(keys, key, strict=True)), block.index, meaning(" ".join([*key, name])))
        for key, block in blocks
        for name in numeric
        if not is_size(name) and not (names_runs(name) and not any(map(str.isdigit, name)) and not meaning(name).kind)
    ]


def _are_keys(texts: list[str]) -> bool:
    """Whether a column says what each row measures, or on which rows, as in a long table."""
    found = [meaning(text) for text in texts] if len(texts) <= _MOST_KEYS else []
    return 2 * sum(bool(one.kind or (one.part and not one.rest)) for one in found) > len(found)


def _named(sheet: Sheet, every: list[Results], name: str) -> list[Results]:
    if by_key := [r for r in every if r.keys and fold(name) in map(fold, (r.name, *r.keys.values()))]:
        return by_key
    column = sheet.find(name, "--risk-column")
    whole = Results(column, {}, sheet.cells.index, meaning(column))
    return [found for found in every if found.column == column] or [whole]


def _nameless(sheet: Sheet, usable: list[Results], told: bool) -> list[Results]:
    """Columns that name no measure, such as val_mean, fold1, or one per model."""
    varied = [found for found in usable if sheet.cells[found.column].nunique() > 1]
    found = [r for r in varied if r.meaning.part] or varied
    if not found:
        raise ValueError(
            f"{sheet.path} has no column 'risk', nor one named like it. Name the column of results with "
            f"--risk-column. {nearest('risk', sheet.names)}"
        )
    # Beside fractions, a column of whole numbers is a count, not one more model.
    found = [r for r in found if not all(tidy(cell).isdigit() for cell in sheet.cells[r.column])] or found
    if not told:
        raise ValueError(
            f"{sheet.path} does not say what {listed((repr(r.name) for r in found), 4)} measures. Give --accuracy if "
            "higher is better, or else --loss NAME; --risk-column chooses the column."
        )
    return found


def _likeliest(sheet: Sheet, found: list[Results], score: bool) -> list[Results]:
    for likelier in (
        lambda r: not r.meaning.aside and r.meaning.part != "train",
        lambda r: not r.meaning.rest or not r.meaning.kind,
        lambda r: r.meaning.measure.score == score,
        lambda r: fold(r.name) in ("risk", "score"),
    ):
        found = list(filter(likelier, found)) or found
    _require_one(sheet, found, lambda one: (one.kind, one.part))
    return found


def _require_one(sheet: Sheet, found: list[Results], measure: Callable[[Meaning], object]) -> None:
    if len(rivals := {measure(one.meaning): one.name for one in reversed(found)}) > 1:
        names = listed(map(repr, reversed(rivals.values())))
        raise ValueError(f"In {sheet.path}, {names} could each be the risk. Choose one with --risk-column.")


def model_names(held_out: list[Results]) -> dict[str, str]:
    """The model of each `rest`, where each has its own columns. Columns numbered from 0 are an array's folds."""
    names = {found.meaning.rest: found.name for found in reversed(held_out)}
    numbered = set(names) == set(map(str, range(len(names))))
    return dict.fromkeys(names, "") if len(names) == 1 or numbered else names
