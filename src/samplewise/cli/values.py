"""Lists and numbers as they are typed on a command line."""

import ast
import math
import re
from decimal import Decimal
from typing import Any

from samplewise.core.sizes import MOST_SIZES

_RANGE = re.compile(r"(\d+):(\d+)(?::(\d+))?")
_WORDS = {"none": None, "true": True, "false": False, "inf": math.inf}
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^()\[\]]*[)\]])")


def parse_values(text: str, flag: str) -> list[Any]:
    """Comma-separated Python literals, bare words, and ranges such as 1:40 or 10:100:5, which include their end.

    >>> parse_values("1:3, 0.5, none, rbf, (8, 4)", "--values")
    [1, 2, 3, 0.5, None, 'rbf', (8, 4)]
    """
    values: list[Any] = []
    for item in filter(None, map(str.strip, _COMMA_OUTSIDE_BRACKETS.split(text))):
        if re.fullmatch(r"0\d+", item):
            raise ValueError(f"{flag} has {item!r} in {text!r}. Commas separate values, so write 10000, not 10,000.")
        values += _expand(found, flag) if (found := _RANGE.fullmatch(item)) else [_literal(item)]
    if not values:
        raise ValueError(f"{flag} is empty. Give values such as 20,50,100 or 1:40.")
    return values


def parse_sizes(text: str | None, flag: str = "--sizes") -> list[Any] | None:
    if text is None:
        return None
    sizes = parse_values(text, flag)
    if wrong := [size for size in sizes if type(size) not in (int, float)]:
        raise ValueError(f"{flag} has {wrong[0]!r}. Give numbers such as 20,50,100 or a range such as 1:40.")
    return [int(size) if 1 < size < math.inf and size == int(size) else size for size in sizes]


def parse_rows(text: str | None, flag: str) -> int | None:
    """
    >>> [parse_rows(text, "--add") for text in ("2000", "2,000", "2e3", "2k")]
    [2000, 2000, 2000, 2000]
    """
    if text is None:
        return None
    rows = _literal(re.sub(r"[, ](?=\d{3}(\D|$))", "", text.strip().lower()).replace("k", "e3"))
    if type(rows) not in (int, float) or not 1 <= rows < math.inf or rows % 1 or re.fullmatch(r"\d+\.\d{3}", text):
        raise ValueError(f"{flag} must be a whole number of rows, such as 2000, not {text!r}.")
    return int(rows)


def parse_costs(items: list[str]) -> dict[str, float] | None:
    """
    >>> parse_costs(["north=2.5", "a=b = 10"])
    {'north': 2.5, 'a=b': 10}
    """
    costs: dict[str, float] = {}
    for item in items:
        label, _, price = map(str.strip, item.rpartition("="))
        if not label or type(_literal(price)) not in (int, float):
            raise ValueError(
                f"--cost takes one segment and its price, such as north=2.5, not {item!r}. It can be repeated."
            )
        if label in costs:
            raise ValueError(f"--cost gives {label!r} twice. Give it one price.")
        costs[label] = _literal(price)
    return costs or None


def parse_share(text: str, flag: str) -> float:
    """A number or a percentage. It is divided in decimals, since 99.9 / 100 is above 0.999 in floats."""
    value = _literal(text.strip().removesuffix("%"))
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise ValueError(f"{flag} must be a number of at least 0, such as 0.8 or 80%, not {text!r}.")
    return float(Decimal(str(value)) / (100 if text.strip().endswith("%") else 1))


def _expand(found: re.Match[str], flag: str) -> list[int]:
    start, end, step = int(found[1]), int(found[2]), int(found[3] or 1)
    if step < 1 or not 0 <= (end - start) // step < MOST_SIZES:
        raise ValueError(f"{flag} has the range {found[0]}. It must run upwards, over at most {MOST_SIZES:,} values.")
    return list(range(start, end + 1, step))


def _literal(item: str) -> Any:
    try:
        return ast.literal_eval(item)
    except (ValueError, SyntaxError, TypeError):
        return _WORDS.get(item.lower(), item)


def one_loss(losses: list[str], command: str) -> str | None:
    if len(losses) > 1:
        raise ValueError(f"{command} takes one --loss. Run it once for each.")
    return next(iter(losses), None)
