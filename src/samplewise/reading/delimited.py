"""CSV, TSV and their relatives, read in blocks so that a large file is never held as text cells."""

import csv
from array import array
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeAlias

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array
from samplewise.core.words import counted
from samplewise.reading.cells import quoted, tidy
from samplewise.reading.header import Wanted, unique_names
from samplewise.reading.limits import check_shape
from samplewise.reading.numerals import marks_in
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.text import Text, decode, find_layout

TextColumns: TypeAlias = Callable[[Sheet], Iterable[str]]
"""From a sheet with no rows yet, the columns whose cells must stay text."""

_BLOCK_CELLS = 50_000
_GAPS = dict.fromkeys(("", "NA", "N/A", "n/a", "NULL", "null", "?"), "nan")


def read_delimited(path: str, data: bytes, wanted: Wanted, plan: TextColumns, options: ReadOptions) -> Sheet:
    """Columns become floats at once where that is beyond doubt, unless `plan` wants them as text."""
    text, notes = decode(path, data, options.encoding)
    separator, header, sample = find_layout(text, wanted)
    width = max(position for position, name in enumerate(header.cells, 1) if name)
    check_shape(path, text.line_count - header.body, width)
    names = unique_names(header.cells[:width])
    marks = [next(marks_in(row[j] for row in sample if j < len(row)), "") for j in range(width)]
    verbatim = set(plan(Sheet(path, pd.DataFrame(np.empty((0, width)), columns=names), options)))
    as_text = [name in verbatim for name in names]
    lines = array("q")
    short: list[int] = []
    blocks: list[list[Array]] = [[] for _ in names]
    records = _records(text, separator, header.body, width, lines, short)
    while rows := list(islice(records, max(100, _BLOCK_CELLS // width))):
        for j, column in enumerate(zip(*rows, strict=True)):
            blocks[j].append(_shared(column) if as_text[j] else _block(column, marks[j]))
    columns = {name: np.concatenate(blocks.pop(0) or [np.empty(0)]) for name in names}
    cells = pd.DataFrame(
        {name: pd.Series(column, dtype=column.dtype, copy=False) for name, column in columns.items()}, copy=False
    )
    cells.index = pd.Index(np.asarray(lines))
    proved = frozenset(mark for mark, kept in zip(marks, as_text, strict=True) if mark and not kept)
    return Sheet(path, cells, options, "line", separator, proved, short, notes + header.notes)


def _records(
    text: Text, separator: str, skip: int, width: int, lines: MutableSequence[int], short: list[int]
) -> Iterator[list[str]]:
    """Rows of `width` fields. Adds each one's line to `lines`, and to `short` if it had to be padded."""
    reader = text.records(separator)
    list(islice(reader, skip))
    line, quotes_checked = reader.line_num + 1, False
    for row in reader:
        if reader.line_num > line and not quotes_checked:
            _check_quotes(text, separator)
            quotes_checked = True
        if len(row) > width:
            if extra := next(filter(tidy, row[width:]), None):
                raise ValueError(
                    f"{text.path}, line {line}: there are {len(row)} fields but the header names "
                    f"{counted(width, 'column')}, so {quoted(extra)} is left over. "
                    f"Put quotes around any value that contains {separator!r}, or name every column."
                )
            del row[width:]
        elif len(row) < width:
            short.append(line)
            row += [""] * (width - len(row))
        lines.append(line)
        yield row
        line = reader.line_num + 1


def _check_quotes(text: Text, separator: str) -> None:
    """A stray quote swallows the rows below it. Unlike a line break in a value, it is not strict CSV."""
    reader = text.records(separator, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            if reader.line_num > line:
                raise ValueError(
                    f'{text.path}, line {line}: a quote (") opens a value and is not closed. Close it or remove it.'
                ) from error


def _block(cells: Sequence[str], mark: str) -> Array:
    """Floats if the cells are plain numbers with no mark but `mark`; otherwise the cells as they are."""
    joined = "".join(cells)
    if not any(sign in joined for sign in ".,_" if sign != mark):
        plain = [cell.replace(",", ".") for cell in cells] if mark == "," else cells
        with suppress(ValueError):
            return np.fromiter(map(float, map(_GAPS.get, plain, plain)), float, len(plain))
    return _shared(cells)


def _shared(cells: Sequence[str]) -> Array:
    """Equal cells share one string, which saves most of the memory of a column of labels."""
    first: dict[str, str] = {}
    return np.array(list(map(first.setdefault, cells, cells)), dtype=object)
