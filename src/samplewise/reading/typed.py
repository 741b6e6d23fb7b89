"""Cells that come with a type, from workbooks, JSON and Parquet, in the form that a text file would give."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.words import unique_names
from samplewise.reading.header import Header, refuse_values
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet


def plain_cell(cell: Any) -> Any:
    """A float stays one, and a duration becomes days. All else takes its usual spelling."""
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    return cell if type(cell) is float else cell.decode(errors="replace") if type(cell) is bytes else str(cell)


def below_header(path: str, rows: Sequence[Sequence[Any]], header: Header, options: ReadOptions) -> Sheet:
    lines = range(header.body + 1, len(rows) + 1)
    cells = pd.DataFrame(rows[header.body :], lines, dtype=object).reindex(columns=range(len(header.cells)))
    cells = cells.set_axis(unique_names(header.cells), axis=1).infer_objects()
    return Sheet(path, cells, options, notes=header.notes, hint=refuse_values(path, header))


def plain_columns(path: str, columns: dict[str, pd.Series], lines: Sequence[int]) -> pd.DataFrame:
    """Lists of numbers that all have one length become a column per position, as in `pixels.0`."""
    plain: list[tuple[str, Any]] = []
    for name, values in columns.items():
        if values.dtype.kind in "fiu" or isinstance(values.dtype, pd.StringDtype):
            plain.append((name, values))
        elif length := _vector_length(values.dropna()):
            check_size(path, len(lines), len(plain) + length)
            matrix = np.full((length, len(lines)), np.nan)
            matrix.T[values.notna()] = np.array(values.dropna().tolist(), float)
            plain += [(f"{name}.{position}", row) for position, row in enumerate(matrix)]
        else:
            plain.append((name, values.astype(object).map(plain_cell, na_action="ignore")))
    cells = pd.DataFrame({position: values for position, (_, values) in enumerate(plain)}, range(len(lines)))
    return cells.set_axis(unique_names([name for name, _ in plain]), axis=1).set_axis(lines)


def _vector_length(cells: pd.Series) -> int:
    """0 unless every cell is a flat list of numbers, each as long as the others."""
    if not all(isinstance(cell, list | np.ndarray) for cell in cells) or len(set(map(len, cells))) != 1:
        return 0
    numeric = ("floating", "integer", "mixed-integer-float", "empty")
    return len(cells.iloc[0]) * all(pd.api.types.infer_dtype(cell) in numeric for cell in cells)
