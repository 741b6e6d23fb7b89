"""Numbers and lists as they read in a sentence."""

import difflib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

_IN_WORDS = "\u200b\u200c\u200d\u200e\u200f\u2060"
"""Invisible, but part of ordinary spelling, as in Persian or Hindi. No mark that reverses a line is here."""


def number(value: float, digits: int = 3) -> str:
    """`value` to about `digits` significant digits, with an exponent only when very large or small."""
    if not math.isfinite(value):
        return "unknown" if math.isnan(value) else str(value).replace("inf", "∞")
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    if not -5 < magnitude < 13:
        return f"{value:.{digits}g}"
    decimals = digits - 1 - magnitude
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def setting(value: object) -> str:
    """A hyperparameter's value."""
    return f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """'a, b and c', cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def one_or_more(names: Any) -> tuple[Any, ...]:
    """A lone name is not a list of its letters."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return tuple(names)
    return () if names is None else (names,)


def nearest(name: str, known: Sequence[str]) -> str:
    """A sentence that offers the known names closest to a mistyped one, or else lists them."""
    by_folded = {option.casefold(): option for option in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=3)
    if close:
        return f"Did you mean {' or '.join(repr(by_folded[match]) for match in close)}?"
    return f"The choices are {listed(map(repr, known), most=15)}."


def spread_out(count: int, most: int = 16) -> list[int]:
    """At most `most` evenly spaced positions out of `count`, with the first and the last."""
    return sorted({round(i * (count - 1) / (most - 1)) for i in range(most)})


def labelled(label: object, noun: str) -> str:
    """Such as "'north'" or "segment 6": a bare number would read as a count."""
    return repr(label) if isinstance(label, str) else f"{noun} {label}"


def printable(text: object) -> str:
    """Users' text without control characters, which a terminal would obey."""
    for mark in _IN_WORDS:  # a name in quotes has been through `repr`
        text = str(text).replace(repr(mark)[1:-1], mark)
    return "".join(c if c.isprintable() or c in _IN_WORDS else " " if c.isspace() else repr(c)[1:-1] for c in str(text))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves "AUC" as it is."""
    return text[:1].upper() + text[1:]


def unique_names(cells: Sequence[str]) -> list[str]:
    """A column with no name, or with a name that another has too, is told apart by its position."""
    counts = Counter(cells)
    return [
        name if name and counts[name] == 1 else f"{name} (column {position})".strip()
        for position, name in enumerate(cells, 1)
    ]
