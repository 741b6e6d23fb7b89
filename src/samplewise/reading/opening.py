"""From a file to a sheet. The content tells the format, since extensions often don't."""

from pathlib import PurePath

from samplewise.reading.arff import ARFF, read_arff
from samplewise.reading.arrow import FEATHER, PARQUET, read_arrow
from samplewise.reading.delimited import TextColumns, read_delimited
from samplewise.reading.header import Wanted
from samplewise.reading.json_tables import JSON, read_json
from samplewise.reading.margins import trim
from samplewise.reading.options import ReadOptions
from samplewise.reading.packages import LIBSVM, STATA_OR_SAS, read_libsvm, read_stata_or_sas
from samplewise.reading.sheet import Sheet
from samplewise.reading.text import to_utf8
from samplewise.reading.unpacking import File
from samplewise.reading.workbook import read_workbook


def open_sheet(
    file: File,
    options: ReadOptions,
    wanted: Wanted,
    plan: TextColumns = lambda head: head.names,
    *,
    keep_names: bool = False,
) -> Sheet:
    """The table in a file, without the titles, empty rows and footers around it."""
    path, data, parts = file
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheet = read_workbook(path, data, wanted, options)
    elif options.sheet is not None:
        raise ValueError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    elif parts or data.startswith((PARQUET, FEATHER)):
        sheet = read_arrow(path, parts or {PurePath(): data}, options)
    elif start := STATA_OR_SAS.match(data):
        sheet = read_stata_or_sas(path, data, start.lastgroup, options)
    else:
        text, notes = to_utf8(path, data, options.encoding)
        if JSON.match(text):
            sheet = read_json(path, text, wanted, options)
        elif ARFF.match(text):
            sheet = read_arff(path, text, options)
        elif LIBSVM.match(text):
            sheet = read_libsvm(path, text, options)
        else:
            sheet = read_delimited(path, text, wanted, plan, options)
        sheet.notes[:0] = notes
    trim(sheet, keep_names)
    return sheet
