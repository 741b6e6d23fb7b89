"""CSV, TSV and their relatives. Columns of plain numbers are never held as text."""

import csv
import warnings
from array import array
from collections.abc import Callable, Iterable
from itertools import islice
from statistics import mode
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from samplewise.core.words import counted, unique_names
from samplewise.reading.cells import quoted, tidy
from samplewise.reading.header import Wanted
from samplewise.reading.limits import check_size
from samplewise.reading.numerals import marks_in
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.text import find_layout, lines_of, records

TextColumns: TypeAlias = Callable[[Sheet], Iterable[str]]
"""From a sheet with no rows yet, the columns whose cells must stay text."""

_GAPS = ("", "NA", "N/A", "n/a", "NULL", "null", "?", "nan", "NaN")
# Before 3.1, pandas may be off in a float's last digit unless it is asked.
_EXACT = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}
_LITERALLY = {"index_col": False, "skipinitialspace": True, "skip_blank_lines": False, "keep_default_na": False}


def read_delimited(path: str, text: bytes, wanted: Wanted, plan: TextColumns, options: ReadOptions) -> Sheet:
    """Columns become numbers at once where that is beyond doubt, unless `plan` wants them as text."""
    separator, header, sample = find_layout(path, text, wanted, options)
    text = text.replace(b"\t", b" ") if separator == " " else text
    width = max(position for position, name in enumerate(header.cells, 1) if name)
    check_size(path, max(text.count(b"\n"), text.count(b"\r")) - header.body, width)
    names = unique_names(header.cells[:width])
    hint = header.checked_hint(path)
    verbatim = set(plan(Sheet(path, pd.DataFrame(np.empty((0, width)), columns=names), options, hint=hint)))
    # An empty last row shows pandas the width, and makes a quote left open on the last line span lines.
    text += b"\n" * (not text.endswith(b"\n")) + separator.encode().join([b'""'] * width)
    lines, short = _check_fields(path, text, separator, header.body, width)

    def parse(columns: list[str], **how: Any) -> pd.DataFrame:
        body = lines_of(text)
        list(islice(records(body, separator), header.body))
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(body, sep=separator, names=names, usecols=columns, **_LITERALLY, **how)

    marks = {name: next(marks_in(row[j] for row in sample if j < len(row)), "") for j, name in enumerate(names)}
    decimal = mode([*filter(None, marks.values()), "."])
    parsed = parse(names, decimal=decimal, na_values=_GAPS, dtype_backend="numpy_nullable", **_EXACT)
    columns = {
        name: values.to_numpy(float, na_value=np.nan) if values.dtype.kind in "fi" else values.astype(object).fillna("")
        for name, values in parsed.items()
        if name not in verbatim and (values.dtype.kind == "i" or marks[name] == decimal)
    }
    if doubtful := [name for name in names if name not in columns]:
        columns.update(parse(doubtful, dtype=object).items())
    index, proved = pd.Index(np.asarray(lines)), frozenset(filter(None, marks.values()))
    cells = pd.DataFrame({name: columns[name] for name in names}, copy=False).set_axis(index).iloc[:-1]
    sheet = Sheet(path, cells, options, "line", header.notes, hint, separator, proved, short)
    sheet.original = lambda: parse(names, dtype=object).set_axis(index)
    return sheet


def _check_fields(path: str, text: bytes, separator: str, skip: int, width: int) -> tuple["array[int]", list[int]]:
    """The line on which each row starts, and the lines with too few fields. pandas tells neither."""
    reader, numbered = records(lines_of(text), separator), enumerate(lines_of(text), 1)
    list(islice(reader, skip))
    lines, short = array("q", [reader.line_num + 1]), []
    for row in reader:
        if more := reader.line_num - lines[-1]:
            # A stray quote swallows the rows below it. Unlike a line break in a value, it is not strict CSV.
            spanned = islice((line for number, line in numbered if number >= lines[-1]), more + 1)
            try:
                list(records(spanned, separator, strict=True))
            except csv.Error as error:
                problem = 'a quote (") opens a value and is not closed. Close it or remove it.'
                raise ValueError(f"{path}, line {lines[-1]}: {problem}") from error
        if len(row) < width:
            short.append(lines[-1])
        elif extra := next(filter(tidy, row[width:]), None):
            raise ValueError(
                f"{path}, line {lines[-1]}: there are {len(row)} fields but the header names "
                f"{counted(width, 'column')}, so {quoted(extra)} is left over. "
                f"Put quotes around any value that contains {separator!r}, or name every column."
            )
        lines.append(reader.line_num + 1)
    return lines[:-1], short
