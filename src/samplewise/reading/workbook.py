"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold
from samplewise.reading.header import HEAD_ROWS, Wanted, find_header, refuse_empty
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import below_header, plain_cell
from samplewise.reading.workbook_xml import Merge, prepare


def read_workbook(path: str, data: bytes, wanted: Wanted, options: ReadOptions) -> Sheet:
    try:
        data, merges, notes = prepare(path, data) if data.startswith(b"PK") else (data, {}, [])
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        # calamine refuses to list the merged cells of ods.
        lists_merges = not (data.startswith(b"PK") and "content.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist())
        names = _candidates(path, book, options.sheet)
        pages = {name: book.get_sheet_by_name(name, load_merged_cells=lists_merges) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(
            f"{path} cannot be read as a workbook ({error}). Save it again as xlsx or CSV, without a password."
        ) from error

    def rows(name: str, most: int | None = None) -> list[list[Any]]:
        merged = pages[name].merged_cell_ranges if lists_merges else merges.get(book.sheet_names.index(name), [])
        return _rows(pages[name], merged, most)

    headers = {name: header for name in pages if (header := find_header(rows(name, HEAD_ROWS), wanted, options))}
    if not headers:
        refuse_empty(path)
    named = [name for name, header in headers.items() if header.named]
    if len(named) > 1:
        raise ValueError(f"{path} has such a table on sheets {listed(map(repr, named))}. Choose with --sheet.")
    name = named[0] if named else max(headers, key=lambda name: pages[name].height)
    check_size(path, pages[name].height, pages[name].width)
    notes += [f"Read the sheet {name!r}. Choose another with --sheet."] if len(book.sheet_names) > 1 else []
    sheet = below_header(path, rows(name), headers[name], options)
    sheet.notes[:0] = notes
    return sheet


def _candidates(path: str, book: CalamineWorkbook, choice: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if choice is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    known = {str(number): name for number, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if fold(choice) not in known:
        raise ValueError(f"{path} has no sheet {choice!r}. {nearest(choice, names)}")
    return [known[fold(choice)]]


def _rows(page: CalamineSheet, merges: list[Merge], most: int | None) -> list[list[Any]]:
    rows = [list(map(plain_cell, row)) for row in page.to_python(skip_empty_area=False, nrows=most)]
    # A cell merged down a column shows its value beside every row, but stores it in the first alone.
    for (top, left), (bottom, right) in merges:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows
