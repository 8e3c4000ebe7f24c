"""Dates from text. The whole column decides whether the day or the month comes first; no single cell does."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Bools, Floats
from reportgen.data import spelling
from reportgen.data.column_types import ColumnType, Style
from reportgen.data.numbers import matches
from reportgen.data.raw import SECONDS_A_DAY, CellError, Cells, Typed, Zoned, keep, to_floats
from reportgen.formula.functions.calendar import MONTHS
from reportgen.table import Column, to_date, to_days

_ISO = "%Y-%m-%d"
_FIRST_YEAR = 1969  # of two-digit years, as in R and POSIX
_YEARS_AHEAD = 5  # beyond which a two-digit year is as likely a birth in the last century
_EXCEL_EPOCH = 25_569  # the serial number that spreadsheets give 1 January 1970
_YEAR_LAST = re.compile(r"[0-9]{1,2}([-/.] ?)[0-9]{1,2}[-/.] ?([0-9]+)")
_OFFSET = r":[0-9.,]+(?: ?[AaPp][Mm])? ?(?P<offset>Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)$"
_ORDINAL = "(?<=[0-9])(st|nd|rd|th)"
_LETTERS = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "m": "%m", "dd": "%d", "d": "%d"}
# Forms that are dates only where the spec says that the column holds dates.
_DECLARED_FORMATS = ("%Y%m%d", "%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%Y")


@dataclass(frozen=True)
class Dates:
    values: Floats  # for each spelling
    format: str  # as strptime spells it, without the time


def parse_dates(cells: Cells, name: str, expected: ColumnType, style: Style) -> Typed | None:
    """None where the cells only look like dates, as the time 18.00.00 and the version 1.20.45 do."""
    texts = pc.utf8_trim_whitespace(cells.texts)
    filled = ~matches(texts, f"^{spelling.any_of(spelling.MARKERS | style.missing)}$")
    dates = _read(cells, texts, filled, name, expected)
    strays = filled & np.isnan(dates.values)
    if expected.kind == "any" and 2 * strays.sum() > filled.sum():
        return None
    if strays.any():
        row = cells.first(strays)
        raise CellError(
            f'should hold dates, but "{cells.text(row)[:60]}" is not one in the form "{dates.format}". '
            f"Correct it, list it in `{style.key}.missing`, or give the column a `format` or `type: factor` "
            "under `variables`.",
            row,
        )
    if expected.first_year is None:
        _refuse_doubtful_century(cells, texts, dates, name, expected)
    values = cells.spread(_unswapped(cells, texts, dates, name, expected), np.nan)
    if not matches(texts, _OFFSET).any():
        return Typed(Column("date", values), date_format=dates.format)
    offsets = _each(pc.extract_regex(texts, f"{_OFFSET}|$").field("offset"), _offset)
    return Typed(Zoned("date", values, offsets=cells.spread(offsets, np.nan)), date_format=dates.format)


def _read(cells: Cells, texts: pa.Array, filled: Bools, name: str, expected: ColumnType) -> Dates:
    usual = matches(texts, spelling.DATE) & filled
    first_year = expected.first_year or _FIRST_YEAR
    if expected.date_format:
        dates = _formatted(texts, filled, expected.date_format, first_year)
        # A workbook's real dates, and those typed into a spec, are in ISO form whatever the file's own is.
        usual &= np.isnan(dates.values) & matches(texts, "^[0-9]{4}-") & (not dates.format.startswith("%Y-"))
        dates.values[usual] = _usual(cells, texts, usual, name, expected).values[usual]
        return dates
    if usual.any() or not filled.any():
        return _usual(cells, texts, usual, name, expected)
    first = keep(texts, filled)[0].as_py()
    fitting = (form for form in _DECLARED_FORMATS if not np.isnan(_strptime(first, form, first_year)))
    return _formatted(texts, filled, next(fitting, _ISO), first_year)


def _refuse_doubtful_century(cells: Cells, texts: pa.Array, dates: Dates, name: str, expected: ColumnType) -> None:
    """Today's date only decides whether to ask, and never what a cell means."""
    ahead = dates.values > to_days(date(date.today().year + _YEARS_AHEAD, 12, 31))
    if not ahead.any():
        return
    earlier = replace(expected, first_year=1900, day_first=not dates.format.startswith("%m"))
    ahead &= _read(cells, texts, ~np.isnan(dates.values), name, earlier).values < dates.values
    if ahead.any():
        row, year = cells.first(ahead), to_date(dates.values[ahead].min()).year
        raise CellError(
            f'has "{cells.text(row)}", whose year does not show its century. Under `variables`, say where the years '
            f"start: `{name}: {{first_year: {year - 100}}}` reads {year % 100} as {year - 100}, "
            f"and `{name}: {{first_year: {_FIRST_YEAR}}}` reads it as {year}.",
            row,
        )


def _unswapped(cells: Cells, texts: pa.Array, dates: Dates, name: str, expected: ColumnType) -> Floats:
    """A spreadsheet that expects the other order converts 03/04/2024 wrongly, and leaves 23/04/2024 as text."""
    known = ~np.isnan(dates.values)
    typed = known & matches(texts, r"^[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{2}")
    if expected.swapped is False or not typed.any():
        return dates.values
    converted = known & matches(texts, "^[0-9]{4}-")
    days = np.where(known, np.floor(dates.values), 0).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    day, month = (days - months).astype(int), months.astype(int) % 12  # from 0
    if expected.swapped:
        shift = (months + (day - month)).astype("datetime64[D]") + month - days
        return np.where(converted & (day < 12), dates.values + shift.astype(int), dates.values)
    doubtful = converted & (day != month)
    if doubtful.any() and (day[converted] < 12).all() and (day[typed] >= 12).mean() > 0.9:
        row = cells.first(doubtful)
        raise CellError(
            f'has "{cells.text(row)}" beside "{cells.text(cells.first(typed))}", and no date of the first kind has a '
            "day above 12: a spreadsheet has probably converted those with day and month swapped. Under `variables`, "
            f"add `{name}: {{swapped: true}}` to swap them back, or `{name}: {{swapped: false}}` if they are right.",
            row,
        )
    return dates.values


def _offset(text: str) -> float:
    """An offset from UTC, in days."""
    if not text.startswith(("+", "-")):
        return 0 if text else np.nan
    minutes = 60 * int(text[1:3]) + int(text[3:].lstrip(":") or 0)
    return (-60 if text[0] == "-" else 60) * minutes / SECONDS_A_DAY


def _full_year(year: int, first_year: int) -> int:
    return first_year + (year - first_year) % 100


def _strptime(text: str, form: str, first_year: int) -> float:
    try:
        moment = datetime.strptime(text, form)
        if "%y" in form:
            moment = moment.replace(year=_full_year(moment.year, first_year))
    except (ValueError, re.error):
        return np.nan
    return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds() / SECONDS_A_DAY


def _formatted(texts: pa.Array, filled: Bools, form: str, first_year: int) -> Dates:
    values = np.full(len(texts), np.nan)
    if form.lower() == "excel":
        serial = filled & matches(texts, r"^[0-9]{1,6}(\.[0-9]*)?$")
        values[serial] = to_floats(keep(texts, serial)) - _EXCEL_EPOCH
        return Dates(values, "excel")
    if "%" not in form:  # as a spreadsheet spells it: DD/MM/YYYY
        form = re.sub("y+|m+|d+", lambda letters: _LETTERS.get(letters[0], letters[0]), form.lower())
    # A format for the date alone still applies where a time follows.
    timeless = not re.search("%[HIX]", form)
    pattern = rf"^(?P<date>.*?)(?:(?:T|,? +)(?P<time>{spelling.TIME}){spelling.ZONE})?$"
    parts = pc.extract_regex(keep(texts, filled), "(?s)" + (pattern if timeless else "(?P<date>.*)(?P<time>)"))
    days = _each(parts.field("date"), lambda text: _strptime(text, form, first_year))
    values[filled] = days + _each(parts.field("time"), _time)
    return Dates(values, form)


def _each(texts: pa.Array, parse: Callable[[str], float]) -> Floats:
    """Parse each distinct text once: a million timestamps have few distinct days and times."""
    coded = texts.dictionary_encode()
    values = np.array([parse(text) for text in coded.dictionary.to_pylist()], np.float64)
    return values[to_floats(coded.indices).astype(np.intp)]


def _usual(cells: Cells, texts: pa.Array, usual: Bools, name: str, expected: ColumnType) -> Dates:
    parts = pc.extract_regex(keep(texts, usual), spelling.DATE)
    days, times = parts.field("date"), _each(parts.field("time"), _time)
    first_year = expected.first_year or _FIRST_YEAR
    readings = {first: np.full(len(texts), np.nan) for first in (True, False)}
    readings[True][usual] = _each(days, lambda text: _day(text, True, first_year)) + times
    example = next(filter(None, map(_YEAR_LAST.fullmatch, days.unique().to_pylist())), None)
    if not example:
        return Dates(readings[True], _format_of(days[0].as_py()) if len(days) else _ISO)
    if len(example[2]) == 2 and expected.day_first is None and _years_may_lead(days.unique().to_pylist()):
        raise CellError(
            f'has dates such as "{example[0]}", which may start or end with the year. Under `variables`, give its '
            f'order, as in `{name}: {{format: "{example[1].join(("%y", "%m", "%d"))}"}}`.',
            cells.first(usual),
        )
    readings[False][usual] = _each(days, lambda text: _day(text, False, first_year)) + times
    year = "%Y" if len(example[2]) == 4 else "%y"
    forms = {True: example[1].join(("%d", "%m", year)), False: example[1].join(("%m", "%d", year))}
    failures = {first: int(np.isnan(values).sum()) for first, values in readings.items()}
    day_first = failures[True] <= failures[False]
    differ = np.abs(readings[True] - readings[False]) > 0
    if failures[True] == failures[False] == (~usual).sum() and differ.any():
        if expected.day_first is None:
            row = cells.first(differ)
            raise CellError(
                f'has dates such as "{cells.text(row)}", and none shows whether the day or the month comes first. '
                f'Under `variables`, add `{name}: {{format: "{forms[True]}"}}` for day first, '
                f'or `{name}: {{format: "{forms[False]}"}}` for month first.',
                row,
            )
        day_first = expected.day_first
    return Dates(readings[day_first], forms[day_first])


def _years_may_lead(texts: list[str]) -> bool:
    """Whether dates such as 24-01-31 fit year first, and vary far more in their last part than in their first."""
    parts = [re.findall("[0-9]+", text) for text in texts]
    if not all(len(p) == 3 and len(p[0]) == 2 and 1 <= int(p[1]) <= 12 and 1 <= int(p[2]) <= 31 for p in parts):
        return False
    return len({part[2] for part in parts}) > max(6, 2 * len({part[0] for part in parts}))


def _format_of(text: str) -> str:
    """The format of a date that starts with its year or names its month."""
    year_first = bool(re.match("[0-9]{4}", text))
    named = bool(re.search("[A-Za-z]", text))
    year = "%Y" if re.search("[0-9]{4}", text) else "%y"
    numbers = iter((year, *(() if named else ("%m",)), "%d") if year_first else ("%d", year))
    text = re.sub("[A-Za-z]+", lambda word: "%b" if len(word[0]) == 3 else "%B", re.sub(_ORDINAL, "", text))
    return re.sub("[0-9]+", lambda _: next(numbers), text)


def _day(text: str, day_first: bool, first_year: int) -> float:
    numbers = re.findall("[0-9]+", text)
    if word := re.search("[a-z]{3,}", re.sub(_ORDINAL, "", text.lower())):
        month = next((str(n) for n, name in enumerate(MONTHS, 1) if name.lower().startswith(word[0])), "0")
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    elif len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers if day_first else (numbers[1], numbers[0], numbers[2])
    full_year = int(year) if len(year) == 4 else _full_year(int(year), first_year)
    try:
        return float(to_days(date(full_year, int(month), int(day))))
    except ValueError:
        return np.nan


def _time(text: str) -> float:
    """The time of day as written, in days."""
    parts = [float(part.replace(",", ".")) for part in re.findall("[0-9.,]+", text)]
    hours, minutes, seconds = (*parts, 0.0, 0.0, 0.0)[:3]
    if text[-1:] in ("M", "m"):
        hours = hours % 12 + 12 * (text[-2] in "Pp")
    return (3600 * hours + 60 * minutes + seconds) / SECONDS_A_DAY if hours <= 24 and minutes < 60 else np.nan
