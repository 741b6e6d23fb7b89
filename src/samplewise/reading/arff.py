"""ARFF, the format of Weka and OpenML. SciPy's reader lacks strings and sparse rows, and liac-arff lacks dates."""

import math
import re
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.words import unique_names
from samplewise.reading.cells import NO_NUMBER, fold, quoted, tidy
from samplewise.reading.limits import check_size
from samplewise.reading.numerals import is_bare_number, numeral
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.text import lines_of
from samplewise.reading.typed import columns_of

ARFF = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*@(relation|attribute)\b", re.IGNORECASE)
_WORD = re.compile(r"""%.*|('(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[{}]|[^\s,{}]+)""")
_NUMERIC = ("numeric", "real", "integer")
# From the letters of Java's date patterns to Python's. Repeating a letter changes its meaning only where it is listed.
_JAVA_DATES = {"y": "Y", "yy": "y", "M": "m", "MMM": "b", "MMMM": "B", "d": "d", "D": "j", "E": "a", "EEEE": "A"}
_JAVA_DATES |= {"H": "H", "h": "I", "m": "M", "s": "S", "S": "f", "a": "p", "Z": "z", "X": "z", "z": "Z"}


class _Attribute(NamedTuple):
    """Every value is held as a float: a number as itself, and a text as its position in `texts`."""

    name: str
    kind: str
    texts: dict[str, int]
    date_pattern: str = ""

    def code(self, word: str) -> float:
        if word == "?":
            return math.nan
        if self.kind in _NUMERIC:
            return float(word.strip("'\""))
        text = _unquoted(word)
        return self.texts[text] if self.kind == "{" else self.texts.setdefault(text, len(self.texts))


def read_arff(path: str, text: bytes, options: ReadOptions) -> Sheet:
    worded = ((number, list(filter(None, _WORD.findall(line)))) for number, line in enumerate(lines_of(text), 1))
    numbered = ((number, words) for number, words in worded if words)
    attributes = list(_attributes(path, numbered))
    check_size(path, text.count(b"\n"), len(attributes))
    lines, values, positions, ends = [], array("d"), array("i"), [0]
    for number, words in numbered:
        for position, word in _entries(f"{path}, line {number}", words, len(attributes)):
            try:
                code = attributes[position].code(word)
            except (ValueError, KeyError) as error:
                raise ValueError(
                    f"{path}, line {number}: column {attributes[position].name!r} has {quoted(word)}, which its "
                    "@attribute line does not allow. Correct it, or write ? if it is missing."
                ) from error
            if code:
                values.append(code)
                positions.append(position)
        lines.append(number)
        ends.append(len(values))
    matrix = sparse.csr_array((values, positions, ends), shape=(len(lines), len(attributes)), dtype=float)
    names = unique_names([attribute.name for attribute in attributes])
    columns = dict(zip(names, map(_column, attributes, columns_of(matrix)), strict=True))
    sheet = Sheet(path, pd.DataFrame(columns, pd.Index(lines), copy=False), options, "line")
    for name, attribute in zip(names, attributes, strict=True):
        if attribute.kind == "date":
            pattern = re.sub(r"'([^']*)'|([A-Za-z])\2*", _directive, attribute.date_pattern) or "ISO8601"
            dates = pd.to_datetime(sheet.cells[name], format=pattern, utc=True, errors="coerce")
            problem = f"which is not a date in the form {attribute.date_pattern or 'yyyy-MM-dd'}. Correct it."
            sheet.require(name, dates.notna() | (sheet.cells[name] == ""), problem)
            sheet.cells[name] = dates
    return sheet


def _attributes(path: str, numbered: Iterator[tuple[int, list[str]]]) -> Iterator[_Attribute]:
    for number, words in numbered:
        # A long list of labels may go on over several lines.
        while words[2:3] == ["{"] and "}" not in words:
            words += next(numbered, (0, ["}"]))[1]
        keyword, name, kind, *rest = *map(_unquoted, words), "", ""
        if (keyword := keyword.lower()) == "@data":
            return
        if keyword == "@attribute" and kind == "{":
            labels = dict.fromkeys(rest[: rest.index("}")])
            yield _Attribute(tidy(name), kind, {label: position for position, label in enumerate(labels)})
        elif keyword == "@attribute" and kind.lower() in (*_NUMERIC, "string", "date"):
            yield _Attribute(tidy(name), kind.lower(), {"": 0}, " ".join(rest).strip())
        elif keyword != "@relation":
            raise ValueError(
                f"{path}, line {number}: {quoted(' '.join(words))} is not an @attribute that is numeric, nominal, a "
                "string or a date, and no @data comes before it. Correct it, or save the table as CSV."
            )


def _entries(place: str, words: list[str], width: int) -> Any:
    """The position and text of each value. A sparse row, as in {0 1.5, 7 yes}, leaves out zeros and first labels."""
    if "{" in words[1:]:
        raise ValueError(f"{place} ends with a weight in braces. Make that a column, and give it to --weight.")
    if words[0] != "{":
        if len(words) != width:
            fix = "Write ? for a gap, and put quotes around a value with spaces."
            raise ValueError(f"{place} has {len(words)} values, but there are {width} attributes. {fix}")
        return enumerate(words)
    entries = {int(key): word for key, word in zip(words[1::2], words[2::2], strict=False) if key.isdecimal()}
    if words[-1] != "}" or 2 * len(entries) + 2 != len(words) or max(entries, default=0) >= width:
        raise ValueError(f"{place} is not a sparse row such as {{0 1.5, {width - 1} 2}}. Correct it.")
    return entries.items()


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], word[1:-1])


def _column(attribute: _Attribute, codes: Any) -> Any:
    texts = list(attribute.texts)
    if attribute.kind in _NUMERIC or (attribute.kind == "{" and texts == ["0", "1"]):
        return codes
    rows = np.nan_to_num(np.asarray(codes), nan=-1).astype(int)
    if attribute.kind == "{":
        # Declared labels are categories, even if they look like numbers. Two numbers or truth values need one column.
        labels = len(texts) > 2 or not all(is_bare_number(text) or fold(text) in ("true", "false") for text in texts)
    else:
        # Numbers among the words of a string attribute are declared not to be quantities.
        labels = attribute.kind == "string" and len({not numeral(t) for t in texts if fold(t) not in NO_NUMBER}) > 1
    return pd.Categorical.from_codes(rows, texts) if labels else np.array([*texts, ""], object)[rows]


def _directive(found: re.Match[str]) -> str:
    if found[1] is not None:
        return found[1]
    return "%" + code if (code := _JAVA_DATES.get(found[0]) or _JAVA_DATES.get(found[2])) else found[0]
