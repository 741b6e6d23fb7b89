"""Sheets from cells that come with a type, as in workbooks, JSON and Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.words import unique_names
from samplewise.reading.cells import tidy
from samplewise.reading.header import Header
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet


def plain_cell(cell: Any) -> Any:
    """A float stays one. All else takes its usual spelling, as a text file would have it."""
    if isinstance(cell, timedelta):
        return str(pd.Timedelta(cell))
    return cell if type(cell) is float else cell.decode(errors="replace") if type(cell) is bytes else str(cell)


def sheet_of_rows(path: str, rows: Sequence[Sequence[Any]], header: Header, options: ReadOptions) -> Sheet:
    lines = range(header.body + 1, len(rows) + 1)
    cells = pd.DataFrame(rows[header.body :], lines, dtype=object).reindex(columns=range(len(header.cells)))
    cells = cells.set_axis(unique_names(header.cells), axis=1).infer_objects()
    return Sheet(path, cells, options, notes=header.notes, hint=header.checked_hint(path))


def sheet_of_columns(path: str, columns: Iterable[tuple[Any, pd.Series]], options: ReadOptions) -> Sheet:
    """Lists of numbers that all have one length become a column per position, as in `pixels.0`."""
    plain: list[tuple[str, pd.Series]] = []
    for name, values in columns:
        if isinstance(values.dtype, pd.CategoricalDtype):
            labels = np.array([*map(plain_cell, values.cat.categories), None], object)
            plain.append((name, pd.Series(labels[values.cat.codes], dtype=object)))
        elif values.dtype.kind in "fiuMm" or isinstance(values.dtype, pd.StringDtype):
            plain.append((name, values))
        elif length := _vector_length(values.dropna()):
            check_size(path, len(values), len(plain) + length)
            matrix = np.full((length, len(values)), np.nan)
            matrix.T[values.notna()] = np.array(values.dropna().tolist(), float)
            plain += [(f"{name}.{position}", pd.Series(row)) for position, row in enumerate(matrix)]
        else:
            plain.append((name, values.astype(object).map(plain_cell, na_action="ignore")))
    names = unique_names([tidy(name) for name, _ in plain])
    cells = pd.DataFrame({name: values for name, (_, values) in zip(names, plain, strict=True)}, copy=False)
    return Sheet(path, cells.set_axis(pd.RangeIndex(1, len(cells) + 1)), options)


def _vector_length(cells: pd.Series) -> int:
    """0 unless every cell is a flat list of numbers, each as long as the others."""
    if not all(isinstance(cell, list | np.ndarray) for cell in cells) or len(set(map(len, cells))) != 1:
        return 0
    numeric = ("floating", "integer", "mixed-integer-float", "empty")
    return len(cells.iloc[0]) * all(pd.api.types.infer_dtype(cell) in numeric for cell in cells)


def columns_of(matrix: Any) -> Iterator[Any]:
    """Of a sparse matrix. One that is nine tenths zeros stays sparse."""
    matrix = matrix.tocsc()
    for start, end in pairwise(matrix.indptr):
        values = np.zeros(matrix.shape[0])
        values[matrix.indices[start:end]] = matrix.data[start:end]
        yield pd.arrays.SparseArray(values, fill_value=0.0) if 10 * (end - start) < len(values) else values
