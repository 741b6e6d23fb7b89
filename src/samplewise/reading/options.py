"""What settles how an ambiguous file is read."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, Self

from samplewise.core.words import one_or_more


@dataclass(frozen=True)
class Flags:
    """Each field is the flag of the same name."""

    @classmethod
    def of(cls, given: Namespace) -> Self:
        return cls(**{item.name: getattr(given, item.name) for item in fields(cls)})


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Flags):
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    no_header: bool = False
    text: Sequence[str] = ()
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("text", "missing", "not_missing"):
            object.__setattr__(self, name, tuple(map(str, one_or_more(getattr(self, name)))))
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise ValueError(f"--date-order must be dmy, mdy or ymd, not {self.date_order!r}.")
        if self.decimal is not None:
            mark = {"point": ".", "dot": ".", "comma": ","}.get(self.decimal.lower(), self.decimal)
            if mark not in (".", ","):
                raise ValueError(f"--decimal must be point or comma, not {self.decimal!r}.")
            object.__setattr__(self, "decimal", mark)
