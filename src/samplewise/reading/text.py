"""A text file's encoding and separator."""

import csv
import io
import math
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any

import charset_normalizer

from samplewise.reading.header import HEAD_ROWS, Header, Wanted, find_header
from samplewise.reading.limits import MOST_BYTES, check_shape

_SEPARATORS = ",;\t| "
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_TEXT = (
    "{} is not a workbook, Parquet, or text in UTF-8, cp1252 or UTF-16 with a byte-order mark. "
    "Save it as CSV, or name its encoding, as in --encoding utf-16-le."
)
_HEAD_CHARACTERS = 500_000


@dataclass(frozen=True)
class Text:
    """`data` is UTF-8."""

    path: str
    data: bytes

    @property
    def line_count(self) -> int:
        return self.data.count(b"\n") or self.data.count(b"\r")

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8-sig")

    def records(self, separator: str, *, strict: bool = False) -> Any:
        return csv.reader(self.lines(), delimiter=separator, skipinitialspace=True, strict=strict)


def decode(path: str, data: bytes, chosen: str | None) -> tuple[Text, list[str]]:
    """The text, and a note if its encoding had to be assumed."""
    encoding = chosen or _encoding(path, data)
    try:
        text = Text(path, data.decode(encoding).encode())
    except UnicodeError as error:
        raise ValueError(f"{path} is not {encoding} text. Name its encoding with --encoding.") from error
    except LookupError as error:
        raise ValueError(f"--encoding {encoding} is not known. Try utf-8, cp1252 or shift-jis.") from error
    if text.data[:8].count(0) > 2:
        raise ValueError(_NOT_TEXT.format(path))
    note = f"Assumed the encoding {encoding}. If names look wrong, give --encoding."
    return text, [] if chosen or encoding == "utf-8" else [note]


def _encoding(path: str, data: bytes) -> str:
    """The first that fits. The library's own ranking is made for prose, and misjudges tables of numbers."""
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise ValueError(_NOT_TEXT.format(path))
    return min((match.encoding for match in matches), key=_ENCODINGS.index).replace("_", "-")


def find_layout(text: Text, wanted: Wanted) -> tuple[str, Header, list[list[str]]]:
    """The separator, the header and the first rows below it.

    The separator is the one under which a header names the wanted column and the rows are as wide as it.
    Counting characters, as `csv.Sniffer` does, is misled by decimal commas and by titles.
    """
    csv.field_size_limit(MOST_BYTES)
    start = list(islice(text.lines(), HEAD_ROWS))
    start = start[: max(5, sum(size < _HEAD_CHARACTERS for size in accumulate(map(len, start))))]
    layouts = []
    for separator in _SEPARATORS:
        if separator != "," and not any(separator in line for line in start):
            continue
        head = list(csv.reader(start, delimiter=separator, skipinitialspace=True))
        if separator != " ":
            check_shape(text.path, 0, min(map(len, filter(None, head[:2])), default=0))
        header = find_header(head, wanted)
        if not header or (separator == " " and set(start[header.row]) & set(_SEPARATORS[:-1])):
            continue
        body = [row for row in head[header.body :] if any(row)]
        width = sum(map(bool, header.cells))
        fitting = sum(width <= len(row) and not any(row[len(header.cells) :]) for row in body)
        fits, usual = width > 1 and 2 * fitting > len(body), width > 1 and separator != " "
        rank = (header.named and fits, header.named and usual, fits, usual, -header.row, width)
        layouts.append((rank, (separator, header, body)))
    if not layouts:
        raise ValueError(f"{text.path} is empty. It needs a row of column names, then the data.")
    return max(layouts, key=lambda layout: layout[0])[1]
