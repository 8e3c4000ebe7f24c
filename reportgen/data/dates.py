"""Dates from text. The whole column decides whether the day or the month comes first; no single cell does."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Bools, Floats
from reportgen.data import spelling
from reportgen.data.column_types import ColumnType, Style
from reportgen.data.numbers import matches
from reportgen.data.raw import SECONDS_A_DAY, CellError, Cells, Typed, keep, to_floats
from reportgen.formula.functions.calendar import MONTHS
from reportgen.table import Column, to_days

_ISO = "%Y-%m-%d"
_EXCEL_EPOCH = 25_569  # the serial number that spreadsheets give 1 January 1970
_YEAR_LAST = re.compile(r"[0-9]{1,2}([-/.] ?)[0-9]{1,2}[-/.] ?([0-9]+)")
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
    usual = matches(texts, spelling.DATE) & filled
    if expected.date_format:
        dates = _formatted(texts, filled, expected.date_format)
        # A workbook's real dates, and those typed into a spec, are in ISO form whatever the file's own is.
        usual &= np.isnan(dates.values) & matches(texts, "^[0-9]{4}-") & (not dates.format.startswith("%Y-"))
        dates.values[usual] = _usual(cells, texts, usual, name, expected).values[usual]
    elif usual.any() or not filled.any():
        dates = _usual(cells, texts, usual, name, expected)
    else:
        first = keep(texts, filled)[0].as_py()
        fitting = (form for form in _DECLARED_FORMATS if not np.isnan(_strptime(first, form)))
        dates = _formatted(texts, filled, next(fitting, _ISO))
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
    return Typed(Column("date", cells.spread(dates.values, np.nan)), date_format=dates.format)


def _strptime(text: str, form: str) -> float:
    try:
        moment = datetime.strptime(text, form)
    except (ValueError, re.error):
        return np.nan
    return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds() / SECONDS_A_DAY


def _formatted(texts: pa.Array, filled: Bools, form: str) -> Dates:
    if form.lower() == "excel":
        values = np.full(len(texts), np.nan)
        serial = filled & matches(texts, r"^[0-9]{1,6}(\.[0-9]*)?$")
        values[serial] = to_floats(keep(texts, serial)) - _EXCEL_EPOCH
        return Dates(values, "excel")
    if "%" not in form:  # as a spreadsheet spells it: DD/MM/YYYY
        form = re.sub("y+|m+|d+", lambda letters: _LETTERS.get(letters[0], letters[0]), form.lower())
    values = np.full(len(texts), np.nan)
    # A format for the date alone still applies where a time follows.
    timeless = not re.search("%[HIX]", form)
    pattern = rf"^(?P<date>.*?)(?:(?:T|,? +)(?P<time>{spelling.TIME}){spelling.ZONE})?$"
    parts = pc.extract_regex(keep(texts, filled), "(?s)" + (pattern if timeless else "(?P<date>.*)(?P<time>)"))
    values[filled] = _each(parts.field("date"), lambda text: _strptime(text, form)) + _each(parts.field("time"), _time)
    return Dates(values, form)


def _each(texts: pa.Array, parse: Callable[[str], float]) -> Floats:
    """Parse each distinct text once: a million timestamps have few distinct days and times."""
    coded = texts.dictionary_encode()
    values = np.array([parse(text) for text in coded.dictionary.to_pylist()], np.float64)
    return values[to_floats(coded.indices).astype(np.intp)]


def _usual(cells: Cells, texts: pa.Array, usual: Bools, name: str, expected: ColumnType) -> Dates:
    parts = pc.extract_regex(keep(texts, usual), spelling.DATE)
    days, times = parts.field("date"), _each(parts.field("time"), _time)
    readings = {first: np.full(len(texts), np.nan) for first in (True, False)}
    readings[True][usual] = _each(days, lambda text: _day(text, True)) + times
    example = next(filter(None, map(_YEAR_LAST.fullmatch, days.unique().to_pylist())), None)
    if not example:
        return Dates(readings[True], _format_of(days[0].as_py()) if len(days) else _ISO)
    readings[False][usual] = _each(days, lambda text: _day(text, False)) + times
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


def _format_of(text: str) -> str:
    """The format of a date that starts with its year or names its month."""
    year_first = bool(re.match("[0-9]{4}", text))
    named = bool(re.search("[A-Za-z]", text))
    year = "%Y" if re.search("[0-9]{4}", text) else "%y"
    numbers = iter((year, *(() if named else ("%m",)), "%d") if year_first else ("%d", year))
    text = re.sub("[A-Za-z]+", lambda word: "%b" if len(word[0]) == 3 else "%B", re.sub(_ORDINAL, "", text))
    return re.sub("[0-9]+", lambda _: next(numbers), text)


def _day(text: str, day_first: bool) -> float:
    numbers = re.findall("[0-9]+", text)
    if word := re.search("[a-z]{3,}", re.sub(_ORDINAL, "", text.lower())):
        month = next((str(n) for n, name in enumerate(MONTHS, 1) if name.lower().startswith(word[0])), "0")
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    elif len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers if day_first else (numbers[1], numbers[0], numbers[2])
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as in R and POSIX
    try:
        return float(to_days(date(century + int(year), int(month), int(day))))
    except ValueError:
        return np.nan


def _time(text: str) -> float:
    """The time of day as written, in days."""
    parts = [float(part.replace(",", ".")) for part in re.findall("[0-9.,]+", text)]
    hours, minutes, seconds = (*parts, 0.0, 0.0, 0.0)[:3]
    if text[-1:] in ("M", "m"):
        hours = hours % 12 + 12 * (text[-2] in "Pp")
    return (3600 * hours + 60 * minutes + seconds) / SECONDS_A_DAY if hours <= 24 and minutes < 60 else np.nan
