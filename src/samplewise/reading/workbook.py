"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold
from samplewise.reading.header import HEAD_ROWS, Wanted, find_header
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import plain_cell, sheet_of_rows


def read_workbook(path: str, data: bytes, wanted: Wanted, options: ReadOptions) -> Sheet:
    try:
        book, merges = CalamineWorkbook.from_filelike(io.BytesIO(data)), _lists_merges(path, data)
        names = _candidates(path, book, options.sheet)
        pages = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(
            f"{path} cannot be read as a workbook ({error}). Delete any cell far outside the table, and save it "
            "again as xlsx or CSV, without a password."
        ) from error
    heads = {name: find_header(_rows(page, merges, HEAD_ROWS), wanted, options) for name, page in pages.items()}
    if not (headers := {name: header for name, header in heads.items() if header}):
        raise ValueError(f"{path} is empty. It needs a row of column names, then the data.")
    tables = [name for name, header in headers.items() if header.named]
    tables = tables or [name for name, header in headers.items() if sum(map(bool, header.cells)) > 1] or [*headers]
    if len(tables) > 1:
        raise ValueError(f"{path} has a table on each of {listed(map(repr, tables))}. Choose with --sheet.")
    check_size(path, pages[name := tables[0]].height, pages[name].width)
    sheet = sheet_of_rows(path, _rows(pages[name], merges), headers[name], options)
    sheet.notes[:0] = [f"Read the sheet {name!r}. Choose another with --sheet."] if len(book.sheet_names) > 1 else []
    return sheet


def _lists_merges(path: str, data: bytes) -> bool:
    """calamine lists no merged cells of ods, where they would pass for gaps."""
    if not data.startswith(b"PK") or "content.xml" not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return True
    if re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
        raise ValueError(f"{path} has cells merged down a column, which are not read from ods. Save it as xlsx.")
    return False


def _candidates(path: str, book: CalamineWorkbook, choice: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if choice is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    known = {str(number): name for number, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if fold(choice) not in known:
        raise ValueError(f"{path} has no sheet {choice!r}. {nearest(choice, names)}")
    return [known[fold(choice)]]


def _rows(page: CalamineSheet, merges: bool, most: int | None = None) -> list[list[Any]]:
    rows = [list(map(plain_cell, row)) for row in page.to_python(skip_empty_area=False, nrows=most)]
    # A cell merged down a column shows its value beside every row, but stores it in the first alone.
    for (top, left), (bottom, right) in page.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows
