"""A column of dates or times of day, as days. The count is the one that spreadsheets use."""

import re
import warnings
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
_ORIGIN = np.datetime64("1899-12-30", "us")


def read_dates(distinct: Distinct) -> Floats | None:
    """Days since 30 December 1899 for each cell. None if the column is not one of dates."""
    cells = [str(cell) for cell in distinct.cells]
    if all(map(_CLOCK_ALONE.fullmatch, cells)):
        return np.array([_clock_days(cell.lower()) for cell in cells])
    ordered = [_ORDERED.fullmatch(cell) for cell in cells]
    shaped = np.array([bool(parts or _PLAIN.fullmatch(cell)) for parts, cell in zip(ordered, cells, strict=True)])
    if not distinct.mostly(shaped):
        return None
    readings = {
        order: _days([_iso(parts, order) if parts else cell for parts, cell in zip(ordered, cells, strict=True)])
        if shaped.all()
        else np.where(shaped, 0.0, np.nan)
        for order in _orders(distinct, [parts for parts in ordered if parts])
    }
    best = min(readings, key=lambda order: np.isnan(readings[order]).sum())
    days = readings[best]
    if np.isnan(days).any():
        odd = np.argmax(np.isnan(days))
        order = f" in the order {best}" if ordered[odd] else ", which are safest written like 2024-01-31"
        distinct.refuse(odd, f"but it mostly holds dates{order}. {distinct.fixes(odd)}")
    for order, other in readings.items():
        if not np.isnan(other).any() and (other != days).any():
            distinct.refuse(
                np.argmax(other != days),
                f"and its dates can be read in two ways. Give --date-order {best} or --date-order {order}.",
            )
    if any(parts and len(parts[4]) == 2 for parts in ordered):
        distinct.note("read two-digit years as 1969 to 2068.")
    return days


def _clock_days(clock: str) -> float:
    """A time of day, or a duration that may pass 24 hours."""
    hours, minutes, seconds = map(float, [*clock.rstrip(" apm").replace(",", ".").split(":"), "0"][:3])
    if clock.endswith("m"):
        hours = hours % 12 + 12 * clock.endswith("pm")
    return (3600 * hours + 60 * minutes + seconds) / 86_400


def _orders(distinct: Distinct, ordered: list[re.Match[str]]) -> list[str]:
    if order := distinct.sheet.options.date_order:
        return [order]
    if not ordered:
        return ["ymd"]
    year_may_lead = all(len(parts[1]) == len(parts[4]) == 2 and parts[2] == "-" for parts in ordered)
    return ["dmy", "mdy", "ymd"] if year_may_lead else ["dmy", "mdy"]


def _iso(parts: re.Match[str], order: str) -> str:
    fields = dict(zip(order, (int(parts[i]) for i in (1, 3, 4)), strict=True))
    year = fields["y"] if fields["y"] > 99 else 1969 + (fields["y"] - 69) % 100
    # pandas would swap a month above 12 with the day.
    return f"{year}-{fields['m']:02}-{fields['d']:02}{parts[5]}" if fields["m"] <= 12 else ""


def _days(texts: list[str]) -> Floats:
    """NaN where a text is no date. ISO 8601 goes first because it is far quicker."""
    days = np.full(len(texts), np.nan)
    for spelling in ("ISO8601", "mixed"):
        left = np.flatnonzero(np.isnan(days))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            times = pd.to_datetime([texts[i] for i in left], format=spelling, utc=True, errors="coerce")
        days[left] = days_of(times)
    return days


def days_of(times: Any) -> Floats:
    """Times with a zone count in UTC."""
    naive = times.tz_convert(None) if times.tz else times
    return np.asarray((naive.as_unit("us").to_numpy() - _ORIGIN) / np.timedelta64(1, "D"))
