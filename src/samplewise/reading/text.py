"""A text file's encoding and separator."""

import codecs
import csv
import io
import re
from collections.abc import Iterable
from itertools import accumulate, islice
from typing import Any

from charset_normalizer import from_bytes

from samplewise.reading.header import HEAD_ROWS, Header, Wanted, find_header
from samplewise.reading.limits import MOST_BYTES, check_size
from samplewise.reading.options import ReadOptions

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CROWDED = re.compile(r"\S {2,}\S|^[-+.\d]+ [-+.\d]+( |$)(?<! \d{3})(?<! \d{3} )")
_HEAD_CHARACTERS = 500_000


def to_utf8(path: str, data: bytes, chosen: str | None) -> tuple[bytes, list[str]]:
    """The text, and a note if its encoding had to be assumed."""
    # No sample is judged as prose, which a table is not: an encoding only has to fit.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    encoding = chosen or (match.encoding.replace("_", "-") if match else "utf-8")
    try:
        text = data.decode(encoding).encode()
    except UnicodeError:
        text = None
    except LookupError as error:
        raise ValueError(f"--encoding {encoding} is not known. Try utf-8, cp1252 or shift-jis.") from error
    if text is None or text[:8].count(0) > 2:
        raise ValueError(
            f"{path} is in no known format, nor text in {chosen or 'UTF-8, cp1252 or marked UTF-16'}. "
            "Save it as CSV, or name its encoding, as in --encoding utf-16-le."
        )
    note = f"Assumed the encoding {encoding}. If names look wrong, give --encoding."
    return text.replace(b"\0", b"").removeprefix(codecs.BOM_UTF8), [] if chosen or encoding == "utf-8" else [note]


def lines_of(text: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8")


def records(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    csv.field_size_limit(MOST_BYTES)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_layout(path: str, text: bytes, wanted: Wanted, options: ReadOptions) -> tuple[str, Header, list[list[str]]]:
    """The separator, the header and the first rows below it. The separator " " stands for tabs too.

    The separator is the one under which a header names the wanted column and the rows are as wide as it.
    Counting characters, as `csv.Sniffer` does, is misled by decimal commas and by titles.
    """
    start = list(islice(lines_of(text), HEAD_ROWS))
    start = start[: max(5, sum(size < _HEAD_CHARACTERS for size in accumulate(map(len, start))))]
    layouts, aligned = [], False
    for separator in ",;\t| ":
        lines = [line.replace("\t", " ") for line in start] if separator == " " else start
        if separator != "," and not any(separator in line for line in lines):
            continue
        head = list(records(lines, separator))
        if separator != " " or not any(other in start[0] for other in ",;|"):
            check_size(path, 0, min(map(len, filter(None, head[:2])), default=0))
        header = find_header(head, wanted, options)
        if not header or (separator == " " and _has_separator(start[header.row], ",;|" if aligned else ",;|\t")):
            continue
        body = [row for row in head[header.body :] if any(row)]
        width = sum(map(bool, header.cells))
        fitting = sum(width <= len(row) and not any(row[len(header.cells) :]) for row in body)
        if separator == "\t":
            aligned = _is_aligned(lines[header.body :], body, fitting)
        fits = width > 1 and 2 * fitting > len(body)
        usual = width > 1 and separator != " " and not (aligned and separator == "\t")
        # Commas also stand in names and numbers, so another separator that does as well is likelier.
        rank = (
            header.named and fits,
            header.named and usual,
            fits,
            usual,
            -header.row,
            fits and separator != ",",
            width,
        )
        layouts.append((rank, (separator, header, body)))
    if not layouts:
        raise ValueError(f"{path} is empty. It needs a row of column names, then the data.")
    return max(layouts, key=lambda layout: layout[0])[1]


def _has_separator(line: str, separators: str) -> bool:
    return not set(separators).isdisjoint(re.sub(r'"[^"]*"', "", line))


def _is_aligned(lines: list[str], rows: list[list[str]], fitting: int) -> bool:
    """Whether tabs only line columns up, as spaces do: split at tabs alone, the rows are ragged or crowded."""
    widths = {sum(map(bool, row)) for row in records((line.replace("\t", " ") for line in lines), " ")}
    crowded = sum(any(map(_CROWDED.search, row)) for row in rows)
    return len(widths - {0}) == 1 and (fitting < len(rows) or 2 * crowded > len(rows))
