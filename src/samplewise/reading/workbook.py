"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import zipfile
import zlib
from collections import defaultdict
from itertools import accumulate
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold
from samplewise.reading.header import HEAD_ROWS, Wanted, find_header
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import plain_cell, sheet_of_rows

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last row and column, from 0."""
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(path: str, data: bytes, wanted: Wanted, options: ReadOptions) -> Sheet:
    try:
        book, in_ods = CalamineWorkbook.from_filelike(io.BytesIO(data)), _merges_in_ods(data)
        names = _candidates(path, book, options.sheet)
        pages = {name: book.get_sheet_by_name(name, load_merged_cells=in_ods is None) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise ValueError(
            f"{path} cannot be read as a workbook ({error}). Delete any cell far outside the table, and save it "
            "again as xlsx or CSV, without a password."
        ) from error
    merges = {name: page.merged_cell_ranges if in_ods is None else in_ods[name] for name, page in pages.items()}
    heads = {name: find_header(_rows(page, merges[name], HEAD_ROWS), wanted, options) for name, page in pages.items()}
    if not (headers := {name: header for name, header in heads.items() if header}):
        raise ValueError(f"{path} is empty. It needs a row of column names, then the data.")
    tables = [name for name, header in headers.items() if header.named]
    tables = tables or [name for name, header in headers.items() if sum(map(bool, header.cells)) > 1] or [*headers]
    if len(tables) > 1:
        raise ValueError(f"{path} has a table on each of {listed(map(repr, tables))}. Choose with --sheet.")
    check_size(path, pages[name := tables[0]].height, pages[name].width)
    sheet = sheet_of_rows(path, _rows(pages[name], merges[name]), headers[name], options)
    sheet.notes[:0] = [f"Read the sheet {name!r}. Choose another with --sheet."] if len(book.sheet_names) > 1 else []
    return sheet


def _merges_in_ods(data: bytes) -> dict[str, list[Merge]] | None:
    """By sheet, since calamine lists none for ods, where they would pass for gaps. None for any other format."""
    if not data.startswith(b"PK") or "content.xml" not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return None
    content, merges = archive.read("content.xml"), defaultdict[str, list[Merge]](list)

    def count(element: ElementTree.Element, name: str) -> int:
        return int(element.get(f"{_ODS}number-{name}", 1))

    for sheet in ElementTree.fromstring(content).iter(f"{_ODS}table") if b"rows-spanned" in content else ():
        top = 0
        for row in sheet.iter(f"{_ODS}table-row"):
            lefts = accumulate((count(cell, "columns-repeated") for cell in row), initial=0)
            for left, cell in zip(lefts, row, strict=False):
                if (rows := count(cell, "rows-spanned")) > 1:
                    merges[sheet.get(f"{_ODS}name", "")].append(
                        ((top, left), (top + rows - 1, left + count(cell, "columns-spanned") - 1))
                    )
            top += count(row, "rows-repeated")
    return merges


def _candidates(path: str, book: CalamineWorkbook, choice: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if choice is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    known = {str(number): name for number, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if fold(choice) not in known:
        raise ValueError(f"{path} has no sheet {choice!r}. {nearest(choice, names)}")
    return [known[fold(choice)]]


def _rows(page: CalamineSheet, merges: list[Merge], most: int | None = None) -> list[list[Any]]:
    rows = [list(map(plain_cell, row)) for row in page.to_python(skip_empty_area=False, nrows=most)]
    # A cell merged down a column shows its value beside every row, but stores it in the first alone.
    for (top, left), (bottom, right) in merges:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows
