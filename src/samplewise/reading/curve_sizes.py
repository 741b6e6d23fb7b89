"""The training sizes in a table of curves: a column of rows or of shares, or the table's header."""

import re
from dataclasses import replace
from decimal import Decimal

import pandas as pd

from samplewise.core.words import counted, listed, nearest
from samplewise.reading.cells import fold
from samplewise.reading.curve_names import is_share, is_size, may_count_rows
from samplewise.reading.curve_results import holds_counts, likeliest
from samplewise.reading.numbers import POWERS, plain_numbers
from samplewise.reading.numerals import numeral
from samplewise.reading.sheet import Sheet

_FEWEST_SIZES_ACROSS = 4
_LEAST_REACH = 50
_AROUND = re.compile(r"^(n ?= ?|[~≈] ?)| [^\W\d]{3,}$", re.IGNORECASE)


def sizes_down(sheet: Sheet) -> Sheet | None:
    """A paper's table with a row per model and a column per size, as rows of `size` and `value`. Else None."""
    across = [name for name in sheet.names if numeral(_AROUND.sub("", name))]
    if len(across) < _FEWEST_SIZES_ACROSS or any(map(is_size, set(sheet.names[1:]) - {*across})) or sheet.hint:
        return None
    labels = sheet.cells.drop(columns=across).rename(columns=lambda name: "model" if is_size(name) else name)
    if not labels.columns.is_unique or any(map(numeral, labels.to_numpy()[:, :1].ravel())):
        return None
    blocks = [labels.assign(size=n, value=sheet.cells[n]).rename(index=f"{{}}, under {n}".format) for n in across]
    return replace(sheet, cells=pd.concat(blocks))


def read_sizes(sheet: Sheet, chosen: str | None, total: int | None) -> pd.Series:
    """Rows of size 0, which hold the result of guessing, leave the sheet."""
    name = _size_column(sheet) if chosen is None else sheet.find(chosen, "--size-column")
    column = sheet.column(name).cleaned(lambda cell: _AROUND.sub("", cell).upper())
    cells = list(map(str, column.cells))
    # Rows are whole, so 2,500 has a mark between thousands, unless all are padded or some are shares.
    doubtful = total or is_share(name) or sheet.options.decimal or any(cell[:2] in ("0.", "0,") for cell in cells)
    padding = tuple(f"{mark}000" for mark in sheet.decimal_marks or ".")
    if not doubtful and not all(cell.endswith(padding) for cell in cells):
        column = column.cleaned(lambda cell: re.sub(r"(?<=\d)[.,](?=\d{3}([.,]|$))", "", cell))
    numbers, unit = plain_numbers(column, ("", "%", "K", "M"), "but it needs numbers, such as 2000 or 2k.")
    sizes = column.spread([float(number * Decimal(10) ** POWERS.get(unit, 0)) for number in numbers], float)
    if 0 < (untrained := (sizes == 0).sum()) < len(sizes):
        sheet.notes.append(f"Skipped {counted(untrained, 'row')} of size 0, at which nothing was trained.")
        sheet.cells, sizes = sheet.cells[sizes != 0], sizes[sizes != 0]
    sheet.require(name, sizes > 0, "but a size must be a positive whole number of rows.")
    if total is not None:
        shares = sizes if unit == "%" or sizes.max() <= 1 else sizes / 100
        sheet.require(name, shares <= 1, "which is no share of a table. For numbers of rows, leave out --total-rows.")
        sizes = (shares * total).round().clip(lower=1)
        sheet.notes.append(f"Read {name!r} as shares of {total:,} rows: {sizes.min():,.0f} to {sizes.max():,.0f}.")
    elif unit == "%" or (is_share(name) and sizes.max() <= 100) or sizes.min() < sizes.max() <= 1:
        raise ValueError(
            f"Column {name!r} of {sheet.path} holds shares of a table, not numbers of rows. "
            "Give --total-rows N, the training rows that make 100%."
        )
    sheet.require(name, sizes % 1 == 0, "but a size must be a positive whole number of rows.")
    return sizes


def _size_column(sheet: Sheet) -> str:
    if sheet.options.no_header and len(sheet.names) == 2:
        return sheet.names[0]
    counts = [name for name in sheet.names if may_count_rows(name) and _grows(sheet, name) and not sheet.hint]
    names = likeliest(
        list(filter(is_size, sheet.names)) or counts,
        lambda name: sheet.cells[name].nunique() > 1,
        lambda name: not is_share(name),
        lambda name: holds_counts(sheet, name),
        lambda name: fold(name) == "size" or "train" in fold(name),
    )
    if not names:
        raise ValueError(
            f"{sheet.path} has no column 'size', nor one named like it. Name the column of training rows with "
            f"--size-column, and that of the results with --risk-column. {sheet.hint or nearest('size', sheet.names)}"
        )
    if len(names) > 1:
        raise ValueError(f"In {sheet.path}, {listed(map(repr, names))} could each be the size. Give --size-column.")
    if not is_size(names[0]):
        sheet.notes.append(f"Read {names[0]!r}, the only count, as the training rows. If not, give --size-column.")
    return names[0]


def _grows(sheet: Sheet, name: str) -> bool:
    """Whether a column holds whole numbers that at least double, skip some, and reach further than most settings do."""
    found = [numeral(cell) for cell in sheet.column(name).cells]
    counts = [max(one.values.values()) * 10 ** POWERS[one.unit] for one in found if one and one.unit in POWERS]
    whole = len(counts) == len(found) > 1 and all(float(count).is_integer() for count in counts)
    return whole and max(counts) >= max(2 * min(counts), _LEAST_REACH, 2 * len(counts))
