"""The ways to write one number: decimal marks, grouped digits, signs, currencies and units."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

CURRENCY = r"(?:US|[RACS])?\$|[€£¥₹₩₽₺]|EUR|USD|GBP|CHF"
_PARTS = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d))*)(?P<exponent>[eE][-+]?\d{1,3})?(?P<after>(?:-(?![^\W\d]))?)"
    rf" ?(?P<unit>%|{CURRENCY}|°?[^\W\d_]{{1,12}}[23]?(?:/[^\W\d_]{{1,6}}[23]?)?|°)?"
)
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})"
        rf"(?:[{mark}](\d*))?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST = 400
_SIGNS = str.maketrans("−–", "--")


class Numeral(NamedTuple):
    """A number in Python's spelling under each decimal mark; None where that mark is impossible."""

    point: str | None
    comma: str | None
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark, if only one is possible."""
        return "." if self.comma is None else "," if self.point is None else None

    @property
    def ambiguous(self) -> bool:
        return self.point != self.comma and self.mark is None

    def read(self, mark: str) -> str:
        return (self.point or self.comma if mark == "." else self.comma or self.point) or ""


def numeral(cell: Any) -> Numeral | None:
    """
    >>> numeral("(1.234,5 €)")
    Numeral(point=None, comma='-1234.5', unit='€')
    """
    if not isinstance(cell, str) or (cell.isascii() and cell.isdigit()):
        text = str(cell)
        return Numeral(text, text) if text[-1:].isdigit() else None
    if ":" in cell or len(cell) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip()
    bracketed = text.startswith("(") and text.endswith(")")
    parts = _PARTS.fullmatch(text[1:-1] if bracketed else text)
    if not parts:
        return None
    sign = parts["sign"].strip("+") + parts["inner"] + parts["after"] + "-" * bracketed
    unit = (parts["currency"] or "") + (parts["unit"] or "")
    exponent = f"e{int((parts['exponent'] or 'e0')[1:]) - 2}" if unit == "%" else parts["exponent"] or ""
    point, comma = (_plain(parts["digits"], mark) for mark in ".,")
    if len(sign) > 1 or not (point or comma):
        return None
    return Numeral(point and sign + point + exponent, comma and sign + comma + exponent, unit)


def is_bare_number(cell: Any) -> bool:
    return (found := numeral(cell)) is not None and not found.unit


def _plain(digits: str, mark: str) -> str | None:
    found = _DIGITS[mark].fullmatch(digits)
    if not found:
        return None
    whole = found[1] if found[1].isdigit() else re.sub(r"\D", "", found[1]) or "0"
    return f"{whole}.{found[2]}" if found[2] else whole


def marks_in(cells: Iterable[Any]) -> Iterator[str]:
    """The decimal mark of each cell that proves one."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    return (mark for cell in marked if (found := numeral(cell)) and (mark := found.mark))
