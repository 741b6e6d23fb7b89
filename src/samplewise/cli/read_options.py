"""The flags that settle how a file is read. Nothing heavy is imported here, so that `--help` stays quick."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file where it is ambiguous.

    Attributes:
        encoding: Encoding of a text file, such as cp1251. UTF-8, UTF-16 and cp1252 need no flag.
        sheet: Sheet of a workbook, by name or by number from 1.
        decimal: The decimal mark in numbers such as 1,234 that can be read both ways: point or comma.
        date_order: Order of day, month and year in dates such as 01/02/2024.
        text: Column to read as categories, exactly as written. Can be repeated.
        missing: One more spelling of a missing value, such as 999. Can be repeated.
    """

    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    text: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.decimal is not None:
            mark = {"point": ".", "dot": ".", "comma": ","}.get(self.decimal.lower(), self.decimal)
            if mark not in (".", ","):
                raise ValueError(f"--decimal must be point or comma, not {self.decimal!r}.")
            object.__setattr__(self, "decimal", mark)
