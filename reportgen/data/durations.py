"""Durations and times of day, as numbers of days or of the unit that the spec names."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np

from reportgen.arrays import Floats
from reportgen.data import spelling
from reportgen.data.column_types import ColumnType, Style
from reportgen.data.raw import SECONDS_A_DAY, CellError, Cells, Typed, tidy
from reportgen.table import Column

_SECONDS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3_600.0),
    **dict.fromkeys(("d", "day", "days"), 86_400.0),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 604_800.0),
}
# A comma before three digits may mark thousands.
_AMOUNT = r"[0-9]+(?:\.[0-9]+|,[0-9]{1,2})?"
_PART = re.compile(rf"({_AMOUNT}) ?({spelling.any_of(_SECONDS)})")
_WORDS = re.compile(rf"-?(?:{_PART.pattern}\.?,? ?(?:and )?)+")
_ISO = re.compile(rf"-?p(?=.*[0-9])(?:{_AMOUNT}[wd])*(?:t(?:{_AMOUNT}[hms])+)?")  # months and years have no one length
_CLOCK = re.compile(
    r"(?:(?P<days>-?[0-9]{1,9}) days?,? \+?|(?P<minus>-))?"
    r"(?P<fields>[0-9]{1,9}(?::[0-5][0-9]){1,2})(?P<fraction>[.,][0-9]+)?"
)
_TWELVE_HOURS = re.compile(r"(1[0-2]|0?[0-9])(?:[:.]([0-5][0-9]))?(?::([0-5][0-9]))?\s?([ap])\.?m\.?")
_TWO_FIELDS = re.compile("-?[0-9]+:[0-5][0-9]")


def is_time_unit(unit: str | None) -> bool:
    """A lone m is more likely metres."""
    return unit != "m" and (unit or "").lower() in _SECONDS


def seconds_in(unit: str) -> float:
    return _SECONDS[unit.lower()]


def are_durations(texts: Collection[str], expected: ColumnType) -> bool:
    """Whether most are. Cells in one unit, such as "5 min", stay in it; "5 m" and "7 d" may be numbers with flags."""
    spellings = [text.lower() for text in texts if not np.isnan(_seconds(text.lower(), minutes_first=False))]
    if 2 * len(spellings) <= len(texts):
        return False
    parts = [_PART.findall(text) for text in spellings if _WORDS.fullmatch(text)]
    if len(parts) < len(spellings) - spellings.count("0") or any(len(part) > 1 for part in parts):
        return True
    units = {unit for ((_, unit),) in parts}
    if is_time_unit(expected.unit):
        return bool(units)
    return len({_SECONDS[unit] for unit in units}) > 1 and any(len(unit) > 1 for unit in units)


def parse_durations(cells: Cells, name: str, expected: ColumnType, style: Style) -> Typed:
    texts = [tidy(text) for text in cells.texts.to_pylist()]
    absent = spelling.MARKERS | style.missing
    filled = np.array([text not in absent for text in texts], np.bool_)
    minutes_first = (expected.time_format or "").lower().lstrip("%[").startswith("m")
    seconds = np.where(filled, [_seconds(text.lower(), minutes_first) for text in texts], np.nan)
    if (strays := filled & np.isnan(seconds)).any():
        row = cells.first(strays)
        raise CellError(
            f'holds times or durations, but "{cells.text(row)[:60]}" is not one. Write it as in "1:02:03", list it '
            f"in `{style.key}.missing`, or give the column `type: factor` under `variables`.",
            row,
        )
    doubtful = filled & np.array([bool(_TWO_FIELDS.fullmatch(text)) for text in texts], np.bool_)
    if doubtful.any() and not expected.time_format:
        row = cells.first(doubtful)
        raise CellError(
            f'has "{cells.text(row)}", which may be hours and minutes, or minutes and seconds. Under `variables`, add '
            f'`{name}: {{format: "h:mm", unit: hours}}` or `{name}: {{format: "m:ss", unit: minutes}}`; '
            "or `type: factor`, if these are categories.",
            row,
        )
    return in_unit(cells.spread(seconds / SECONDS_A_DAY, np.nan), expected.unit)


def in_unit(days: Floats, unit: str | None) -> Typed:
    if unit is None or not is_time_unit(unit):
        return Typed(Column("number", days), time_unit="days")
    # Rounding to the nanosecond keeps whole seconds whole, for comparisons.
    values = np.round(days * SECONDS_A_DAY, 9) / seconds_in(unit)
    return Typed(Column("number", values), time_unit=unit)


def _seconds(text: str, minutes_first: bool) -> float:
    """A duration, or the time since midnight; NaN if the text, which is in lower case, is neither."""
    if clock := _CLOCK.fullmatch(text):
        fields = [int(field) for field in clock["fields"].split(":")]
        if len(fields) == 2:
            fields = [0, *fields] if minutes_first or clock["fraction"] else [*fields, 0]
        seconds = 3_600 * fields[0] + 60 * fields[1] + fields[2] + _amount(clock["fraction"] or "0")
        return -seconds if clock["minus"] else seconds + SECONDS_A_DAY * int(clock["days"] or 0)
    if clock := _TWELVE_HOURS.fullmatch(text):
        hours = int(clock[1]) % 12 + (12 if clock[4] == "p" else 0)
        return 3_600 * hours + 60 * int(clock[2] or 0) + int(clock[3] or 0)
    if _WORDS.fullmatch(text) or _ISO.fullmatch(text):
        seconds = sum(_amount(amount) * _SECONDS[unit] for amount, unit in _PART.findall(text))
        return -seconds if text.startswith("-") else seconds
    return 0 if text == "0" else np.nan


def _amount(text: str) -> float:
    return float(text.replace(",", "."))
