"""A column of dates or times of day, as days. The count is the one that spreadsheets use."""

import re
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import Floats
from samplewise.reading.distinct import Distinct

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)\.?"
)
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_CLOCK = r"\d{1,3}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
_TIME = rf"((,? |t){_CLOCK} ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?)?"
_PLAIN = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-(0[1-9]|1[0-2])"
    r"|((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"({_DAY}[- /]?{_MONTH}|{_MONTH}[- ]{_DAY}(?=\D)),?[- /]?(\d\d){{1,2}}"
    rf"|{_MONTH}[- ]\d{{4}}"
    # A month in another language is recognised too, so that it is refused rather than read as a category.
    rf"|\d\d?\.?[- ](de )?[jfmaesond][^\W\d]{{2,9}}\.?[- ](de )?(19|20)\d\d){_TIME}",
    re.IGNORECASE,
)
# A version such as 1.2.10 is no date.
_ORDERED = re.compile(rf"(?!(?:\d\.\d+|\d+\.\d)\.\d\d$)(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})", re.IGNORECASE)
_CLOCK_ALONE = re.compile(_CLOCK, re.IGNORECASE)
_SAFEST = ", which are safest written like 2024-01-31"
_ORIGIN = np.datetime64("1899-12-30", "us")


def read_dates(distinct: Distinct) -> Floats | None:
    """Days since 30 December 1899 for each cell. None if the column is not one of dates."""
    cells = [str(cell) for cell in distinct.cells]
    if all(map(_CLOCK_ALONE.fullmatch, cells)):
        distinct.sheet.durations.add(distinct.name)
        return np.asarray(pd.to_timedelta(list(map(_duration, cells))) / pd.Timedelta(days=1))
    ordered = [_ORDERED.fullmatch(cell) for cell in cells]
    shaped = np.array([bool(parts or _PLAIN.fullmatch(cell)) for parts, cell in zip(ordered, cells, strict=True)])
    if not distinct.mostly(shaped):
        return None
    if not shaped.all():
        distinct.misfit(shaped.argmin(), f"but it mostly holds dates{_SAFEST}.")
    readings = {}
    for order in _orders(distinct, list(filter(None, ordered))):
        texts = [_year_first(parts, order) if parts else cell for parts, cell in zip(ordered, cells, strict=True)]
        readings[order] = days_of(pd.to_datetime(texts, format="mixed", utc=True, errors="coerce"))
    best = min(readings, key=lambda order: np.isnan(readings[order]).sum())
    days = readings[best]
    if np.isnan(days[odd := np.isnan(days).argmax()]):
        distinct.misfit(odd, f"but it mostly holds dates{f' in the order {best}' if ordered[odd] else _SAFEST}.")
    for order, other in readings.items():
        if not np.isnan(other).any() and (other != days).any():
            problem = f"and its dates can be read in two ways. Give --date-order {best} or --date-order {order}."
            distinct.refuse(np.argmax(other != days), problem)
    distinct.sheet.dates.add(distinct.name)
    if any(parts and len(parts[4]) == 2 for parts in ordered):
        distinct.note("read two-digit years as 1969 to 2068.")
    return days


def _duration(clock: str) -> str:
    """The time since midnight as hours:minutes:seconds. The hours may pass 24."""
    hours, minutes, seconds = [*clock.lower().rstrip(" apm").replace(",", ".").split(":"), "00"][:3]
    half = {"am": 0, "pm": 12}.get(clock[-2:].lower())
    return f"{hours if half is None else int(hours) % 12 + half}:{minutes}:{seconds}"


def _orders(distinct: Distinct, ordered: list[re.Match[str]]) -> list[str]:
    if distinct.sheet.options.date_order or not ordered:
        return [distinct.sheet.options.date_order or "ymd"]
    year_may_lead = all(len(parts[1]) == len(parts[4]) == 2 and parts[2] == "-" for parts in ordered)
    return ["dmy", "mdy", "ymd"] if year_may_lead else ["dmy", "mdy"]


def _year_first(parts: re.Match[str], order: str) -> str:
    """pandas takes an order as a hint only, and swaps a month above 12 with the day."""
    fields = dict(zip(order, (int(parts[i]) for i in (1, 3, 4)), strict=True))
    year = fields["y"] if fields["y"] > 99 else 1969 + (fields["y"] - 69) % 100
    return f"{year}-{fields['m']:02}-{fields['d']:02}{parts[5]}" if fields["m"] <= 12 else ""


def days_of(times: Any) -> Floats:
    """Times with a zone count in UTC."""
    naive = times.tz_convert(None) if times.tz else times
    return np.asarray((naive.as_unit("us").to_numpy() - _ORIGIN) / np.timedelta64(1, "D"))


def dates_of(days: Any) -> Any:
    """The reverse of `days_of`, to the second."""
    return _ORIGIN.astype("datetime64[s]") + np.rint(days * 86_400).astype("timedelta64[s]")


def date_of(days: float) -> str:
    return str(dates_of(days)).replace("T", " ").removesuffix(" 00:00:00")
