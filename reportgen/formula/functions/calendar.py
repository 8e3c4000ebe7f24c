"""Dates. Names of months and days are English on every machine."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from operator import methodcaller

import numpy as np

from reportgen.formula.vectors import Misuse, by_level, dates, numbers, spread, texts
from reportgen.table import Column, to_date, to_days

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FIELDS: dict[str, Callable[[date], str]] = {
    "B": lambda day: MONTHS[day.month - 1],
    "b": lambda day: MONTHS[day.month - 1][:3],
    "A": lambda day: WEEKDAYS[day.weekday()],
    "a": lambda day: WEEKDAYS[day.weekday()][:3],
    "Y": lambda day: str(day.year),
    "F": date.isoformat,
    "e": lambda day: f"{day.day:2}",
    **{code: methodcaller("strftime", f"%{code}") for code in "ymdjuwUWVG%"},
}
_ISO = re.compile(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")


def as_date(x: Column, /, format: str | None = None, *, origin: Column | None = None) -> Column:
    if not x.coded:
        start = as_date(origin).values[:1] if origin and x.kind != "date" else 0
        return dates(x.values + start)
    days = by_level(x, lambda levels: dates([_read(level, format) for level in levels]))
    if format is None and (unread := np.flatnonzero(days.missing & ~x.missing)).size:
        raise Misuse(
            f'cannot read "{x.text(int(unread[0]))[:40]}" as a date. Write it as "2024-01-31", '
            'or give a format, as in as.Date(day, "%d/%m/%Y").'
        )
    return days


def _read(text: str, format: str | None) -> float:
    try:
        if format is not None:
            return to_days(datetime.strptime(text.strip(), format.replace("%F", "%Y-%m-%d")))
        return to_days(date(*map(int, match.groups()))) if (match := _ISO.match(text)) else np.nan
    except (ValueError, re.error):
        return np.nan


def format_date(x: Column, /, format: str = "%F") -> Column:
    if unknown := [code for code in re.findall("%(.?)", format) if code not in _FIELDS]:
        raise Misuse(f"has the unknown code %{unknown[0]}. Use {' '.join(f'%{code}' for code in _FIELDS)}.")
    return _name_days(lambda day: re.sub("%(.)", lambda code: _FIELDS[code[1]](day), format), x)


def _name_days(name: Callable[[date], str], x: Column) -> Column:
    days = np.unique(_dated(x).values)
    days = days[~np.isnan(days)]
    # A missing day sorts past the last, where `spread` has its missing value.
    return spread(texts([name(to_date(day)) for day in days]), np.searchsorted(days, x.values))


def _dated(x: Column) -> Column:
    if x.kind != "date":
        raise Misuse('needs a date. Convert the column with as.Date(), as in as.Date(day, "%d/%m/%Y").')
    return x


def named(code: str, x: Column, /, abbreviate: bool = False) -> Column:
    return format_date(x, f"%{code.lower() if abbreviate else code}")


def quarters(x: Column, /) -> Column:
    return _name_days(lambda day: f"Q{(day.month + 2) // 3}", x)


def difftime(time1: Column, time2: Column, /, *, units: str = "days") -> Column:
    if units not in ("days", "weeks"):
        raise Misuse('needs "days" or "weeks" for "units".')
    later, earlier = (_dated(as_date(time) if time.coded else time) for time in (time1, time2))
    return numbers((later.values - earlier.values) / (7 if units == "weeks" else 1))


ROW_BY_ROW: dict[str, Callable[..., Column]] = {
    "as.Date": as_date,
    "format": format_date,
    "months": partial(named, "B"),
    "weekdays": partial(named, "A"),
    "quarters": quarters,
    "difftime": difftime,
}
