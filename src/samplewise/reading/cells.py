"""One cell: its text without the accidents of typing, and whether it stands for a missing value."""

import re
import unicodedata
from typing import Any

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "<na>", "(null)", "\\n", "?", "."}
    | {"-", "--", "---", "–", "—", "missing", "(blank)", "#na", "#n/a", "#nv", "#div/0!", "#value!"}
    | {"#ref!", "#name?", "#num!", "#null!"}
)
# Among numbers these words mean that there is none. Among labels they are answers like any other.
NO_NUMBER = MISSING | {"none", "nil", "unknown", "undefined", "not available", "not applicable", "n.d."}

_KEPT_AS_TEXT = re.compile(r"'\s*[=@+-](.*[^'])?", re.DOTALL)
"""The apostrophe tells a spreadsheet that this is no formula."""
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\u200e\u200f\ufeff]")


def tidy(cell: Any) -> str:
    """The cell as text, with single spaces, composed accents and nothing invisible."""
    if not isinstance(cell, str):
        return "" if cell is None or cell != cell else str(cell).removesuffix(".0")
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    return " ".join((cell[1:] if cell[:1] == "'" and _KEPT_AS_TEXT.fullmatch(cell) else cell).split())


def fold(cell: Any) -> str:
    """What two spellings of the same name or label have in common."""
    return tidy(cell).casefold()


def quoted(cell: Any) -> str:
    text = tidy(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def is_blank(cell: str) -> bool:
    """Also the rule below the header of a table in Markdown."""
    return not cell or ("--" in cell and not cell.strip("-: "))
