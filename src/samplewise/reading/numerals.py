"""One number, apart from what people write around it: grouped digits, a sign, a currency and a unit."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

CURRENCY = r"(?:US|[RACS])?\$|[€£¥₹₩₽₺]|EUR|USD|GBP|CHF"
_PARTS = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<money>{CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d))*(?:[eE][-+]?\d{1,3})?)(?P<after>(?:-(?![^\W\d]))?)"
    rf" ?(?P<unit>%|°?[^\W\d_]{{1,12}}?(?:(?<!Q)[23])?(?:/[^\W\d_]{{1,6}}[23]?)?|°)?? ?(?P<money_after>{CURRENCY})?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '’])(?:(?:\d{3}\1)*|(?:\d\d\1)*)\d{3}(?!\d|\1)")
_LONGEST = 400


class Numeral(NamedTuple):
    """A number's value under each decimal mark that it can have."""

    values: dict[str, Decimal]
    unit: str = ""
    money: str = ""

    @property
    def ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1

    def read(self, mark: str) -> Decimal:
        return self.values[mark] if mark in self.values else next(iter(self.values.values()))


def numeral(cell: Any) -> Numeral | None:
    """
    >>> numeral("(1.234,5 €)")
    Numeral(values={',': Decimal('-1234.5')}, unit='', money='€')
    """
    if isinstance(cell, float) or (cell := str(cell)).isdecimal():
        return Numeral(dict.fromkeys(".,", value)) if (value := Decimal(str(cell))).is_finite() else None
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").strip()
    text = "-" + text[1:-1] if text.startswith("(") and text.endswith(")") else text
    if len(text) > _LONGEST or not (parts := _PARTS.fullmatch(text)):
        return None
    sign, digits, values = parts["sign"].strip("+") + parts["inner"] + parts["after"], parts["digits"], {}
    grouped = _GROUPED.match(digits)
    for mark, other in (".,", ",."):
        plain = (
            digits.replace(grouped[1], "", grouped[0].count(grouped[1])) if grouped and grouped[1] != mark else digits
        )
        if other not in plain:
            with suppress(InvalidOperation):
                values[mark] = Decimal(sign + plain.replace(mark, "."))
    return Numeral(values, parts["unit"] or "", parts["money"] or parts["money_after"] or "") if values else None


def is_bare_number(cell: Any) -> bool:
    return (found := numeral(cell)) is not None and not found.unit and not found.money


def marks_in(cells: Iterable[Any]) -> Iterator[str]:
    """The decimal mark of each cell that proves one."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    return (min(found.values) for cell in marked if (found := numeral(cell)) and len(found.values) == 1)
