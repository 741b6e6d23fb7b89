"""Parquet, as one file or as the parts that Spark and Dask write, through the optional pyarrow."""

import re
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import pandas as pd

from samplewise.core.words import counted, unique_names
from samplewise.reading.cells import tidy
from samplewise.reading.dates import days_of
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import plain_columns

PARQUET = b"PAR1\x15"
_ROW_NUMBERS = re.compile(r"__index_level_\d+__|__null_dask_index__")


def arrow(needed_for: str) -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ValueError(f"Reading {needed_for} needs pyarrow: pip install 'samplewise[parquet]'.") from error
    return pyarrow


def read_parquet(path: str, parts: dict[PurePath, bytes], options: ReadOptions) -> Sheet:
    pa, tables, rows = arrow("Parquet"), [], 0
    for place, data in parts.items():
        try:
            # Spark's INT96 times overflow as nanoseconds, at dates such as 9999-12-31.
            file = pa.parquet.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
            check_size(path, (rows := rows + file.metadata.num_rows), file.metadata.num_columns)
            tables.append(_with_partitions(pa, file.read(), place))
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{path / place} is a damaged Parquet file ({error}). Export it again.") from error
    if len({frozenset(table.column_names) for table in tables if len(table)}) > 1:
        raise ValueError(f"The files in {path} have different columns, so they are not one table. Give one of them.")
    try:
        table = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
    except pa.ArrowException as error:
        raise ValueError(f"The files in {path} are not one table ({error}). Give one of them.") from error
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    named = list(zip(unique_names(list(map(tidy, table.column_names))), table.columns, strict=True))
    dates = {name for name, column in named if pa.types.is_timestamp(column.type)}
    columns = {name: _series(pa, column) for name, column in named if not _ROW_NUMBERS.fullmatch(name)}
    notes = [f"Read {counted(len(parts), 'Parquet file')} in {path} as one table."] if len(parts) > 1 else []
    return Sheet(path, plain_columns(path, columns, range(1, rows + 1)), options, notes=notes, dates=dates)


def _with_partitions(pa: Any, table: Any, place: PurePath) -> Any:
    """A folder named like city=Paris holds a column that its files leave out."""
    for name, equals, value in (map(unquote, step.partition("=")) for step in place.parent.parts):
        if equals and name not in table.column_names:
            table = table.append_column(name, pa.repeat(value.replace("__HIVE_DEFAULT_PARTITION__", ""), len(table)))
    return table


def _series(pa: Any, column: Any) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_float32(column.type) or pa.types.is_decimal(column.type):
        # Through text, a single-precision 0.1 becomes the 0.1 of a CSV, not 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    series = column.to_pandas(integer_object_nulls=True)
    return pd.Series(days_of(series.array)) if series.dtype.kind == "M" else series
