"""Parquet, through the optional pyarrow."""

from typing import Any

import pandas as pd

from samplewise.reading.cells import plain_cell, tidy
from samplewise.reading.dates import days_of
from samplewise.reading.header import unique_names
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet


def read_parquet(path: str, data: bytes, options: ReadOptions) -> Sheet:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError as error:
        raise ValueError("Reading Parquet needs pyarrow: pip install 'samplewise[parquet]'.") from error
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        check_size(path, file.metadata.num_rows, len(file.schema_arrow))
        table = file.read()
        kept = [j for j, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
        names = unique_names([tidy(table.column_names[j]) for j in kept])
        cells = pd.DataFrame({name: _series(table.column(j)) for name, j in zip(names, kept, strict=True)})
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} is a damaged Parquet file ({error}). Export it again.") from error
    return Sheet(path, cells.set_axis(range(1, len(cells) + 1)), options)


def _series(column: Any) -> pd.Series:
    """Numbers stay numbers and times become days. All else takes its usual spelling in text."""
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_float32(column.type) or pa.types.is_decimal(column.type):
        # Through text, a single-precision 0.1 becomes the 0.1 of a CSV, not 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    series = column.to_pandas(integer_object_nulls=True)
    if series.dtype.kind == "M":
        return pd.Series(days_of(series.array))
    return series if series.dtype.kind in "fiu" else series.astype(object).map(plain_cell, na_action="ignore")
