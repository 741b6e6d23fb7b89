"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import zipfile
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold, plain_cell
from samplewise.reading.header import HEAD_ROWS, Wanted, find_header, unique_names
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet


def read_workbook(path: str, data: bytes, wanted: Wanted, options: ReadOptions) -> Sheet:
    try:
        if data.startswith(b"PK"):
            check_size(path, size=sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        pages = {name: book.get_sheet_by_name(name) for name in _candidates(path, book, options.sheet)}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path} cannot be read as a workbook ({error}). If it is an archive, unpack it; "
            "otherwise save it again as xlsx or CSV, without a password."
        ) from error
    headers = {name: header for name, page in pages.items() if (header := find_header(_rows(page, HEAD_ROWS), wanted))}
    if not headers:
        raise ValueError(f"{path} is empty. It needs a row of column names, then the data.")
    named = [name for name, header in headers.items() if header.named]
    if len(named) > 1:
        raise ValueError(f"{path} has such a table on sheets {listed(map(repr, named))}. Choose with --sheet.")
    name = named[0] if named else max(headers, key=lambda name: pages[name].height)
    check_size(path, pages[name].height, pages[name].width)
    header, rows = headers[name], _rows(pages[name])
    lines = range(header.body + 1, len(rows) + 1)
    cells = pd.DataFrame(rows[header.body :], lines, unique_names(header.cells), dtype=object)
    notes = [f"Read the sheet {name!r}. Choose another with --sheet."] if len(book.sheet_names) > 1 else []
    return Sheet(path, cells.infer_objects(), options, notes=notes + header.notes)


def _candidates(path: str, book: CalamineWorkbook, choice: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if choice is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    known = {str(number): name for number, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if fold(choice) not in known:
        raise ValueError(f"{path} has no sheet {choice!r}. {nearest(choice, names)}")
    return [known[fold(choice)]]


def _rows(page: CalamineSheet, most: int | None = None) -> list[list[Any]]:
    rows = [list(map(plain_cell, row)) for row in page.to_python(skip_empty_area=False, nrows=most)]
    # A cell merged down a column shows its value beside every row, but stores it in the first alone.
    for (top, left), (bottom, right) in page.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows
