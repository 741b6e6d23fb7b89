"""A column of dates or durations. pandas reads them, but only once their shape fits: it takes "10 h 20" for a date."""

import re

import numpy as np
import pandas as pd

from samplewise.reading.sheet import Column

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
_DAY = r"\d\d?(st|nd|rd|th|\.)?"
_TIME = r"((,? |t)\d\d?:\d\d[\d:.,]*( ?[ap]m)? ?(z|utc|gmt|[-+][\d:]+)?)?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}-(0[1-9]|1[0-2])|{_MONTH}[- ]\d{{4}}"
    rf"|([a-z]{{3,9}},? )?({_DAY}[- /]?{_MONTH}|{_MONTH}[- ]{_DAY}(?=\D)),?[- /]?(\d\d){{1,2}}"
    # A month in another language fits too, so that it is refused rather than read as a category.
    rf"|\d\d?\.?[- ](de )?[jfmaesond][^\W\d]{{2,9}}\.?[- ](de )?(19|20)\d\d){_TIME}",
    re.IGNORECASE,
)
# A version such as 1.2.10 is no date.
_ORDERED = re.compile(rf"(?!(?:\d\.\d+|\d+\.\d)\.\d\d$)(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})", re.IGNORECASE)
_DURATION = re.compile(r"(-?\d+ days?,? \+?)?(\d{1,3}):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([ap]m)?", re.IGNORECASE)
_DOTTED = re.compile(r"(^|\s)([01]?\d|2[0-3])\.([0-5]\d)\.([0-5]\d)$")


def read_times(column: Column) -> pd.Series | None:
    """None if the column is not one of dates or durations."""
    cells = list(map(str, column.cells))
    # 18.03.05 may be a date, but not beside 18.00.05 or 18.45.05, nor after one.
    dotted = [found for cell in cells if (found := _DOTTED.search(cell))]
    if 2 * len(dotted) > len(cells) and any(found[1] or not 0 < int(found[3]) <= 31 for found in dotted):
        cells = [_DOTTED.sub(r"\1\2:\3:\4", cell) for cell in cells]
    if all(map(_DURATION.fullmatch, cells)):
        return column.spread(pd.to_timedelta([_DURATION.sub(_since_midnight, cell) for cell in cells]))
    ordered = [_ORDERED.fullmatch(cell) for cell in cells]
    shaped = np.array([bool(parts or _DATE.fullmatch(cell)) for parts, cell in zip(ordered, cells, strict=True)])
    if not column.mostly(shaped):
        return None
    readings = {}
    for order in _orders(column, list(filter(None, ordered))):
        texts = [_year_first(parts, order) if parts else cell for parts, cell in zip(ordered, cells, strict=True)]
        readings[order] = pd.to_datetime(texts, format="mixed", utc=True, errors="coerce").where(shaped)
    best = min(readings, key=lambda order: readings[order].isna().sum())
    if (dates := readings[best]).hasnans:
        odd = dates.isna().argmax()
        how = f" in the order {best}" if ordered[odd] else ", which are safest written like 2024-01-31"
        column.misfit(odd, f"but it mostly holds dates{how}.")
    for order, other in readings.items():
        if not other.hasnans and (other != dates).any():
            problem = f"and its dates can be read in two ways. Give --date-order {best} or --date-order {order}."
            column.refuse(np.argmax(other != dates), problem)
    if any(parts and len(parts[4]) == 2 for parts in ordered):
        column.note("read two-digit years as 1969 to 2068.")
    return column.spread(dates)


def in_one_unit(times: pd.Series) -> pd.Series:
    """The same type from every format: in UTC if there is a zone, and in seconds if those suffice."""
    times = times.dt.tz_convert(None) if isinstance(times.dtype, pd.DatetimeTZDtype) else times
    fine = "ns" if times.dtype.kind == "m" and times.dt.nanoseconds.any() else "us"
    seconds = times.dt.as_unit("s")
    return times.dt.as_unit(fine) if (seconds < times).any() else seconds


def _since_midnight(parts: re.Match[str]) -> str:
    days, hours, minutes, seconds, half = parts.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    return f"{days}{hour}:{minutes}{seconds.replace(',', '.') or ':00'}"


def _orders(column: Column, ordered: list[re.Match[str]]) -> list[str]:
    if column.sheet.options.date_order or not ordered:
        return [column.sheet.options.date_order or "ymd"]
    year_may_lead = all(len(parts[1]) == len(parts[4]) == 2 and parts[2] == "-" for parts in ordered)
    return ["dmy", "mdy", "ymd"] if year_may_lead else ["dmy", "mdy"]


def _year_first(parts: re.Match[str], order: str) -> str:
    """pandas takes an order as a hint only, and swaps a month above 12 with the day."""
    fields = dict(zip(order, (int(parts[i]) for i in (1, 3, 4)), strict=True))
    year = fields["y"] if fields["y"] > 99 else 1969 + (fields["y"] - 69) % 100
    return f"{year}-{fields['m']:02}-{fields['d']:02}{parts[5]}" if fields["m"] <= 12 else ""
