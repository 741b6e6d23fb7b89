"""Tables in JSON: one record per line, a list of records, or the shapes that pandas writes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from samplewise.reading.header import HEAD_ROWS, Wanted, find_header
from samplewise.reading.limits import check_size
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.typed import plain_cell, sheet_of_columns, sheet_of_rows

# Comments and a code fence are no JSON, but come with it when it is copied.
_BETWEEN = re.compile(r"(?:[\s,\x1e]|(?://|#|```)[^\r\n]*+)*+")
JSON = re.compile(_BETWEEN.pattern.encode() + rb'(\[\s*)?(\{\s*["\'}]|\[\s*(\[|"[^"]*"\s*,|[-\d.]+\s*,))')


def read_json(path: str, text: bytes, wanted: Wanted, options: ReadOptions) -> Sheet:
    # Parsed, a record takes thirty times its bytes, so the rows are counted by the brackets between them.
    between = rb"\}[\s,]*\{" if b"{" in text else rb"\][\s,]*\["
    count = 1 + sum(1 for _ in re.finditer(between, text))
    check_size(path, count, cells=text.count(b'":'))
    try:
        lines, rows = zip(*_values(text.decode()), strict=True)
        rows = _records(path, rows[0], wanted) if len(rows) == 1 else rows
        unit, lines = ("line", lines) if len(set(lines)) == len(rows) > 1 else ("record", range(1, len(rows) + 1))
        if rows and all(isinstance(row, list) for row in rows):
            return _from_lists(path, rows, wanted, options)
        if odd := next((line for line, row in zip(lines, rows, strict=True) if not isinstance(row, dict)), None):
            raise ValueError(f'{path}, {unit} {odd} is not a record such as {{"x": 1, "y": 2}}. Delete it.')
        sheet = sheet_of_columns(path, _columns(path, rows), options)
        return replace(sheet, cells=sheet.cells.set_axis(list(lines[: len(sheet.cells)])), unit=unit)
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}, line {error.lineno} is not valid JSON ({error.msg}). Correct it.") from error
    except (RecursionError, OverflowError) as error:
        raise ValueError(f"{path} is nested too deeply, or has a number too large, to be a table.") from error


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value at the top, with the line on which it starts."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (between := _BETWEEN.match(text, end)) and between.end() < len(text):
        line, start = line + text.count("\n", start, between.end()), between.end()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def _records(path: str, document: Any, wanted: Wanted) -> Any:
    """The rows of a table that is one value."""
    if isinstance(document, list):
        return document
    if isinstance(document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        return [document["columns"], *rows] if rows and isinstance(rows[0], list) else rows
    lists = {name: value for name, value in document.items() if isinstance(value, list) and value}
    if len(nested := [value for value in lists.values() if isinstance(value[0], dict)]) == 1:
        return nested[0]
    if len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if not all(isinstance(value, dict) for value in document.values()):
        return [document]
    inner = dict.fromkeys(label for value in document.values() for label in value)
    check_size(path, cells=len(document) * len(inner))
    turned = {label: {name: value[label] for name, value in document.items() if label in value} for label in inner}
    by_outer, by_inner = _likeness(document, wanted), _likeness(turned, wanted)
    if by_outer == by_inner and len(document) > len(inner):
        raise ValueError(
            f"{path} can be read in two ways: as {len(document):,} rows of {len(inner):,} columns, or the reverse. "
            "Save it as a list of records, as pandas does with orient='records'."
        )
    return list((turned if by_outer >= by_inner else document).values())


def _likeness(table: dict[str, dict[str, Any]], wanted: Wanted) -> tuple[bool, bool, bool]:
    """How much the entries look like columns: they have names, the wanted one too, and values of one type each."""
    alike = all(len({type(cell) for cell in cells.values()} - {type(None)}) <= 1 for cells in table.values())
    return not all(name[:1].isdigit() for name in table), any(map(wanted, table)), alike


def _from_lists(path: str, rows: Sequence[list[Any]], wanted: Wanted, options: ReadOptions) -> Sheet:
    if odd := next((number for number, row in enumerate(rows, 1) if len(row) != len(rows[0])), None):
        raise ValueError(f"{path}, row {odd} has {len(rows[odd - 1])} values, but the first has {len(rows[0])}.")
    check_size(path, len(rows), len(rows[0]))
    rows = [["" if cell is None else plain_cell(cell) for cell in row] for row in rows]
    if not (header := find_header(rows[:HEAD_ROWS], wanted, options)):
        raise ValueError(f"{path} has no values.")
    return sheet_of_rows(path, rows, header, options)


def _columns(path: str, records: Sequence[dict[str, Any]]) -> Iterator[tuple[str, pd.Series]]:
    # The names are counted first: records that each bring their own would fill the memory with gaps.
    names = dict.fromkeys(name for record in records for name, _ in _fields(record))
    check_size(path, len(records), len(names))
    cells = pd.DataFrame([dict(_fields(record)) for record in records], columns=list(names), dtype=object)
    # A null in place of a nested record is no column of its own.
    parents = {name[: dot.start()] for name in names for dot in re.finditer(r"\.", name)}
    return ((name, _typed(values)) for name, values in cells.items() if name not in parents or values.count())


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A nested field goes by its path, as in `address.city`. Unlike pandas' way, this keeps the fields in order."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _typed(values: pd.Series) -> pd.Series:
    """Whole numbers beside gaps stay as they are: as floats, long ids would lose digits."""
    floats = pd.api.types.infer_dtype(values) in ("floating", "mixed-integer-float")
    return values.astype(float) if floats else values if values.hasnans else values.infer_objects()
