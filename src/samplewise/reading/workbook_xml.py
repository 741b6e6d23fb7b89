"""What calamine does not tell of a zipped workbook: stray far-out cells, and the merged cells of ods.

calamine holds a sheet as one rectangle, so a single cell in the last row would cost gigabytes.
"""

import io
import re
import zipfile
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from typing import TypeAlias

import numpy as np

from samplewise.core.words import counted

Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
"""The first and last row and column, from 0."""

_XLSX_CELL = re.compile(rb'<((?:\w+:)?c)\s(?:[^<>]*?\s)?r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_ODS_TAG = re.compile(rb"<(table:(?:table|table-row|table-cell|covered-table-cell))(?=[\s/>])([^<>]*)>")
_ODS_COUNT = re.compile(rb'table:number-(\w+-\w+)="(\d{1,9})"')
# A rectangle this small is read in no time, so it is left as it is.
_HARMLESS = 100_000
# A rectangle of this many cells takes about 500 MB. Past that it must be at least a twentieth full.
_MOST_EMPTY, _EMPTIEST = 10_000_000, 20
# More cells than this, far from the rest, may be data.
_MOST_STRAYS = 20
_MARGIN = 100


def prepare(path: str, data: bytes) -> tuple[bytes, dict[int, list[Merge]], list[str]]:
    """The workbook without its stray cells, the merges of each ods sheet by its position, and notes."""
    archive, cleaned, notes = zipfile.ZipFile(io.BytesIO(data)), {}, []
    merges: dict[int, list[Merge]] = defaultdict(list)
    for name in archive.namelist():
        if name == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            xml = archive.read(name)
            found = array("q")
            for cell in _ods_cells(xml, merges) if name == "content.xml" else _xlsx_cells(xml):
                found.extend(cell)
            cells = np.asarray(found).reshape(-1, 4)
            sheets = np.split(cells, np.flatnonzero(np.diff(cells[:, 0])) + 1)
            if strays := [cell for sheet in sheets if len(sheet) for cell in _strays(path, sheet)]:
                cleaned[name] = reduce(_emptied, (start for *_, start in reversed(strays)), xml)
                notes.append(
                    f"Skipped {counted(len(strays), 'stray cell')} far outside a table, "
                    f"from row {strays[0][1]:,}, column {strays[0][2]:,}."
                )
    if cleaned:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, cleaned.get(name) or archive.read(name))
        data = buffer.getvalue()
    return data, merges, notes


def _xlsx_cells(xml: bytes) -> Iterator[tuple[int, int, int, int]]:
    """The sheet, row, column and start in `xml` of each cell that has content."""
    return ((0, int(cell[3]), _column_number(cell[2]), cell.start()) for cell in _XLSX_CELL.finditer(xml))


@cache
def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _ods_cells(xml: bytes, merges: dict[int, list[Merge]]) -> Iterator[tuple[int, int, int, int]]:
    """The same for ods, where a position follows from the rows and cells before it. Adds to `merges`."""
    sheet, row, column = -1, 0, 0
    for tag in _ODS_TAG.finditer(xml):
        counts = {name: int(count) for name, count in _ODS_COUNT.findall(tag[2])}
        if tag[1] == b"table:table":
            sheet, row = sheet + 1, 0
        elif tag[1] == b"table:table-row":
            row, column = row + counts.get(b"rows-repeated", 1), 0
        else:
            if (height := counts.get(b"rows-spanned", 1)) > 1:
                last = (row + height - 2, column + counts.get(b"columns-spanned", 1) - 1)
                merges[sheet].append(((row - 1, column), last))
            column += counts.get(b"columns-repeated", 1)
            if b"office:value-type" in tag[2]:
                yield sheet, row, column, tag.start()


def _strays(path: str, cells: np.ndarray) -> list[list[int]]:
    places = cells[:, 1:3]
    if places.max(axis=0).prod(dtype=float) <= _HARMLESS:
        return []
    bulk = np.sort(places, axis=0)[max(len(cells) - 1 - _MOST_STRAYS, (len(cells) - 1) // 2)]
    far = (places > 2 * bulk + _MARGIN).any(axis=1)
    rows, columns = places[~far].max(axis=0, initial=1).tolist()
    if rows * columns > max(_MOST_EMPTY, _EMPTIEST * len(cells)):
        raise ValueError(
            f"A sheet of {path} has {counted(len(cells), 'cell')} scattered as far as row {rows:,} and column "
            f"{columns:,}. Delete those outside the table, or save the table as CSV."
        )
    return list(cells[far].tolist())


def _emptied(xml: bytes, start: int) -> bytes:
    end = xml.index(b">", start) + 1
    tag = xml[start + 1 : end].split()[0]
    if xml[end - 2 : end] != b"/>":
        end = max(end, xml.find(b"</%s>" % tag, end) + len(tag) + 3)
    return b"%s<%s/>%s" % (xml[:start], tag, xml[end:])
