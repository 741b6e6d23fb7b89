"""Feather and Parquet, also as the parts that Spark and Dask write, through the optional pyarrow."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import pandas as pd

from samplewise.core.words import counted
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import sheet_of_columns

PARQUET, FEATHER = b"PAR1\x15", b"ARROW1\0\0"
_ROW_NUMBERS = re.compile(r"__index_level_\d+__|__null_dask_index__")


def arrow(needed_for: str) -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ValueError(f"Reading {needed_for} needs pyarrow: pip install 'samplewise[parquet]'.") from error
    return pyarrow


def read_arrow(path: str, parts: dict[PurePath, bytes], options: ReadOptions) -> Sheet:
    pa, tables, rows, size = arrow("Parquet or Feather"), [], 0, 0
    try:
        for place, data in parts.items():
            for table in _feather(pa, data) if data.startswith(FEATHER) else [_parquet(pa, path, data)]:
                check_size(path, (rows := rows + len(table)), table.num_columns, (size := size + table.nbytes))
                tables.append(_with_partitions(pa, table, place))
        if len({frozenset(table.column_names) for table in tables if len(table)}) > 1:
            raise ValueError(f"The files in {path} have different columns, so they are not one table. Give one.")
        table = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{path} is damaged Parquet or Feather, or not one table ({error}). Export it again."
        ) from error
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    named = zip(table.column_names, table.columns, strict=True)
    columns = ((name, _series(pa, column)) for name, column in named if not _ROW_NUMBERS.fullmatch(name))
    sheet = sheet_of_columns(path, columns, options)
    sheet.notes += [f"Read {counted(len(parts), 'Parquet file')} in {path} as one table."] if len(parts) > 1 else []
    return sheet


def _feather(pa: Any, data: bytes) -> Iterator[Any]:
    """In pieces, since the file does not say how large it is unpacked."""
    file = pa.ipc.open_file(data)
    yield file.schema.empty_table()
    yield from (pa.table(file.get_batch(i)) for i in range(file.num_record_batches))


def _parquet(pa: Any, path: str, data: bytes) -> Any:
    about = pa.parquet.read_metadata(pa.BufferReader(data))
    chunks = [about.row_group(i).column(j) for i in range(about.num_row_groups) for j in range(about.num_columns)]
    unpacked = sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks)
    check_size(path, about.num_rows, about.num_columns, unpacked)
    # A text that repeats is held once. Spark's INT96 times overflow as nanoseconds, at dates such as 9999-12-31.
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    how = {"read_dictionary": list(texts), "coerce_int96_timestamp_unit": "us"}
    return pa.parquet.ParquetFile(pa.BufferReader(data), **how).read()


def _with_partitions(pa: Any, table: Any, place: PurePath) -> Any:
    """A folder named like city=Paris holds a column that its files leave out."""
    for name, equals, value in (map(unquote, step.partition("=")) for step in place.parent.parts):
        if equals and name not in table.column_names:
            table = table.append_column(name, pa.repeat(value.replace("__HIVE_DEFAULT_PARTITION__", ""), len(table)))
    return table


def _series(pa: Any, column: Any) -> pd.Series:
    if pa.types.is_float32(column.type) or pa.types.is_decimal(column.type):
        # Through text, a single-precision 0.1 becomes the 0.1 of a CSV, not 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    return column.to_pandas(integer_object_nulls=True, date_as_object=False)
