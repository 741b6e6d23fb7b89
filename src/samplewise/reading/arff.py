"""ARFF, the format of Weka and OpenML. SciPy's reader lacks strings and sparse rows."""

import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Floats
from samplewise.core.words import unique_names
from samplewise.reading.cells import NO_NUMBER, fold, quoted, tidy
from samplewise.reading.dates import days_of
from samplewise.reading.limits import check_size
from samplewise.reading.numerals import numeral
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.text import lines_of

ARFF = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*@(relation|attribute)\b", re.IGNORECASE)
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+" """.strip()
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s'\"}}])%)*+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)\s*(.*)", re.IGNORECASE)
_FIELD = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*(?=,|$)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_TWO_VALUES = re.compile(r"[-+]?\d+(\.\d+)?|true|false", re.IGNORECASE)
_JAVA_DATES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_JAVA_DATES |= {"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"}
_JAVA_DATES |= {"EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z", "z": "%Z"}


@dataclass
class _Attribute:
    """Every value is held as a float: a number as itself, and a text as its position in `texts`."""

    name: str
    kind: str
    texts: dict[str, int]
    date_format: str = ""

    def code(self, field: str) -> float:
        if field in ("?", ""):
            return math.nan
        text = _unquoted(field)
        if self.kind == "numeric":
            return float(text)
        return self.texts[text] if self.kind == "nominal" else self.texts.setdefault(text, len(self.texts))


def read_arff(path: str, text: bytes, options: ReadOptions) -> Sheet:
    content = ((n, _uncommented(line)) for n, line in enumerate(lines_of(text), 1))
    numbered = ((n, line) for n, line in content if line)
    attributes = list(_attributes(path, numbered))
    check_size(path, text.count(b"\n"), len(attributes))
    lines, values, positions, ends = array("q"), array("d"), array("i"), array("q", [0])
    for number, line in numbered:
        for position, field in _entries(f"{path}, line {number}", line, len(attributes)):
            try:
                code = attributes[position].code(field)
            except (ValueError, KeyError) as error:
                raise ValueError(
                    f"{path}, line {number}: column {attributes[position].name!r} has {quoted(field)}, which its "
                    "@attribute line does not allow. Correct it, or write ? if it is missing."
                ) from error
            if code:
                values.append(code)
                positions.append(position)
        lines.append(number)
        ends.append(len(values))
    matrix = sparse.csr_array((values, positions, ends), shape=(len(lines), len(attributes)), dtype=float).tocsc()
    names, columns = unique_names([attribute.name for attribute in attributes]), {}
    for j, name in enumerate(names):
        codes, stored = np.zeros(len(lines)), slice(*matrix.indptr[j : j + 2])
        codes[matrix.indices[stored]] = matrix.data[stored]
        columns[name] = _column(path, attributes[j], codes, lines)
    dates = {name for name, attribute in zip(names, attributes, strict=True) if attribute.kind == "date"}
    return Sheet(path, pd.DataFrame(columns, pd.Index(np.asarray(lines)), copy=False), options, "line", dates=dates)


def _attributes(path: str, numbered: Iterator[tuple[int, str]]) -> Iterator[_Attribute]:
    for number, line in numbered:
        if line.lower().startswith("@data"):
            return
        if line.lower().startswith("@relation"):
            continue
        # A long list of labels may go on over several lines.
        pieces = [line]
        while "{" in line and "}" not in pieces[-1]:
            pieces.append(next(numbered, (0, "}"))[1])
        found = _ATTRIBUTE.fullmatch(" ".join(pieces))
        name, kind = (tidy(_unquoted(found[1])), found[2].lower()) if found else ("", "")
        if found and kind.startswith("{"):
            labels = dict.fromkeys(map(_unquoted, _fields(found[2][1:-1])))
            yield _Attribute(name, "nominal", {label: position for position, label in enumerate(labels)})
        elif kind in ("numeric", "real", "integer"):
            yield _Attribute(name, "numeric", {})
        elif found and kind in ("string", "date"):
            yield _Attribute(name, kind, {"": 0}, _unquoted(found[3]))
        else:
            raise ValueError(
                f"{path}, line {number}: {quoted(line)} is not an @attribute that is numeric, nominal, a string or "
                "a date, and no @data comes before it. Correct it, or save the table as CSV."
            )


def _entries(place: str, line: str, width: int) -> Any:
    """The position and text of each value. A sparse row, as in {0 1.5, 7 yes}, leaves out zeros and first labels."""
    if re.search(r",\s*\{[^{}]*\}$", line):
        raise ValueError(f"{place} ends with a weight in braces. Make that a column, and give it to --weight.")
    if not line.startswith("{"):
        fields = _fields(line.removesuffix(",") if line.count(",") == width else line) if width > 1 else [line]
        if len(fields) != width and len(fields := _WORD.findall(line)) != width:
            raise ValueError(f"{place} has {len(fields)} values, but there are {width} attributes. Correct it.")
        return enumerate(fields)
    pairs = [field.split(maxsplit=1) for field in _fields(line[1:-1] + ",") if field]
    entries = {int(pair[0]): pair[1] for pair in pairs if len(pair) == 2 and pair[0].isdecimal()}
    if not line.endswith("}") or len(entries) < len(pairs) or max(entries, default=0) >= width:
        raise ValueError(f"{place} is not a sparse row such as {{0 1.5, {width - 1} 2}}. Correct it.")
    return entries.items()


def _fields(line: str) -> list[str]:
    """Values stand between commas or, in a line that has none, between spaces."""
    if "'" not in line and '"' not in line:
        return [field.strip() for field in line.split("," if "," in line else None)]
    return list(map(str.strip, _FIELD.findall(line))) if "," in re.sub(_QUOTED, "", line) else _WORD.findall(line)


def _uncommented(line: str) -> str:
    return (found[0] if "%" in line and (found := _UNCOMMENTED.match(line)) else line).strip()


def _unquoted(field: str) -> str:
    if len(field) < 2 or field[0] not in "'\"" or field[-1] != field[0]:
        return field
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], field[1:-1])


def _column(path: str, attribute: _Attribute, codes: Floats, lines: "array[int]") -> Any:
    texts = list(attribute.texts)
    if attribute.kind == "numeric":
        return _compact(codes)
    rows = np.nan_to_num(codes, nan=-1).astype(int)
    if attribute.kind == "date":
        spelling = re.sub(r"'([^']*)'|([A-Za-z])\2*", _directive, attribute.date_format) or "ISO8601"
        days = days_of(pd.to_datetime(texts, format=spelling, utc=True, errors="coerce"))
        if odd := int(np.isnan(days[1:]).any() and np.isnan(days[1:]).argmax() + 1):
            raise ValueError(
                f"{path}, line {lines[np.argmax(rows == odd)]}: column {attribute.name!r} has {quoted(texts[odd])}, "
                f"which is not a date in the form {attribute.date_format or 'yyyy-MM-dd'}. Correct it."
            )
        return days[np.maximum(rows, 0)]
    # Declared labels are categories, even if they look like numbers. Two numbers or truth values need one column.
    if attribute.kind == "nominal" and not (len(texts) <= 2 and all(map(_TWO_VALUES.fullmatch, texts))):
        return pd.Categorical.from_codes(rows, texts)
    if attribute.kind == "nominal" and not any(map(str.isalpha, texts)):
        return _compact(np.array([*texts, "nan"], float)[rows])
    # Numbers among the words of a string attribute are declared not to be quantities.
    numeric = {bool(numeral(text)) for text in texts if fold(text) not in NO_NUMBER}
    return pd.Categorical.from_codes(rows, texts) if len(numeric) > 1 else np.array([*texts, ""], object)[rows]


def _compact(numbers: Floats) -> Any:
    return pd.arrays.SparseArray(numbers, fill_value=0.0) if np.count_nonzero(numbers) < len(numbers) / 10 else numbers


def _directive(found: re.Match[str]) -> str:
    """From a piece of Java's date pattern to Python's."""
    return found[1] if found[1] is not None else _JAVA_DATES.get(found[0], found[0])
