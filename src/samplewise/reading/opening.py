"""From a path to a sheet. The content tells the format, since extensions often don't."""

import gzip
import zlib
from pathlib import Path

from samplewise.core.files import PathLike
from samplewise.reading.delimited import TextColumns, read_delimited
from samplewise.reading.header import Wanted
from samplewise.reading.limits import MOST_BYTES, check_size
from samplewise.reading.margins import trim
from samplewise.reading.options import ReadOptions
from samplewise.reading.parquet import read_parquet
from samplewise.reading.sheet import Sheet
from samplewise.reading.workbook import read_workbook


def read_bytes(path: PathLike) -> bytes:
    try:
        check_size(str(path), size=Path(path).stat().st_size)
        with (gzip.open if Path(path).suffix.lower() == ".gz" else open)(path, "rb") as file:
            data: bytes = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"Cannot read {path}: {cause}. Give the path of a table that you may read.") from error
    check_size(str(path), size=len(data))
    return data


def open_sheet(
    path: PathLike, data: bytes, options: ReadOptions, wanted: Wanted, plan: TextColumns = lambda header: header.names
) -> Sheet:
    """The table in `data`, without the titles, empty rows and footers around it."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheet = read_workbook(str(path), data, wanted, options)
    elif options.sheet is not None:
        raise ValueError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    elif data.startswith(b"PAR1\x15"):
        sheet = read_parquet(str(path), data, options)
    else:
        sheet = read_delimited(str(path), data, wanted, plan, options)
    trim(sheet)
    return sheet
