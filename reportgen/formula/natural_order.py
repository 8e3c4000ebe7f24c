"""The order in which a person would list the levels of a factor, where their names give one."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from reportgen.formula.collation import sort_levels
from reportgen.formula.functions.calendar import MONTHS, WEEKDAYS

# A minus sign counts only where it cannot be the dash of a range, and a comma only before exactly three digits.
_NUMBER = re.compile(r"(?:(?<![\w%\s])-|(?<=[<>=≤≥,]\s)-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d*\.\d+|\d+|\bInf\b)")
_INTERVAL = re.compile(r"[(\[]\s*([-+\w.]+),\s*([-+\w.]+)[)\]]")  # as cut() writes them
_BELOW = re.compile(r"[<≤]|\b(?:under|below|less|fewer|up to|younger)\b", re.IGNORECASE)
_ABOVE = re.compile(r"[>≥+]|\b(?:over|above|more|plus|older)\b", re.IGNORECASE)
_RANGE_WORDS = re.compile(r"\b(?:to|and|or|than)\b|[-–—=\s$£€]", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d)k\b", re.IGNORECASE)
_DAYS = {"hr hour": 1 / 24, "day": 1, "wk week": 7, "mo mth month": 365.25 / 12, "yr year": 365.25}
_DURATIONS = {word: days for words, days in _DAYS.items() for word in words.split()}
_GRADES = ("l m h", "none low small mild med medium mid middle moderate high large severe")  # for display only


def natural_order(levels: Sequence[str]) -> list[str]:
    """Bins ("<25", "25-29", ">35"), numbered names, months, weekdays and grades in their order; others as they came."""
    for grades in map(str.split, _GRADES):
        if len(levels) > 1 and {level.lower() for level in levels} <= set(grades):
            return sorted(levels, key=lambda level: grades.index(level.lower()))
    return inherent_order(levels) or list(levels)


def shown_order(levels: Sequence[str]) -> list[str]:
    """The natural order of levels that are merely alphabetical. An order that somebody chose is kept."""
    return natural_order(levels) if list(levels) == list(sort_levels(levels)) else list(levels)


def inherent_order(levels: Sequence[str]) -> list[str] | None:
    """The levels in the order that their names give them, or None where the names give none."""
    return _by_calendar(levels, MONTHS) or _by_calendar(levels, WEEKDAYS) or _by_number(levels)


def _by_calendar(levels: Sequence[str], calendar: Sequence[str]) -> list[str] | None:
    places = {}
    for level in levels:
        name = level.strip().rstrip(".").lower()
        matches = [place for place, full in enumerate(calendar) if full.lower().startswith(name)]
        if len(name) < 3 or not matches:
            return None
        places[level] = matches[0]
    return sorted(levels, key=places.__getitem__)


def _by_number(levels: Sequence[str]) -> list[str] | None:
    """By the numbers in the names, if the rest of the names agree. One level, such as "Unknown", may lack a number."""
    numbered = [level for level in levels if _NUMBER.search(level)]
    others = [level for level in levels if not _NUMBER.search(level)]
    wordings = {_wording(level) for level in numbered} - {""}
    if len(numbered) < 2 or len(others) > 1:
        return None
    if len(wordings) <= 1:
        in_order = sorted(numbered, key=_position)
    elif all(_wording(level) in _DURATIONS for level in numbered):
        in_order = sorted(numbered, key=_position_in_days)
    else:
        return None
    if others and (others[0].lower() in ("none", "never", "zero") or sort_levels(levels)[0] == others[0]):
        return others + in_order
    return in_order + others


def _wording(level: str) -> str:
    """What a level says besides its range: a unit, as in "0-9 g/day", or a stem, as in "week 10"."""
    if _INTERVAL.fullmatch(level):
        return ""
    for pattern in (_THOUSANDS, _NUMBER, _BELOW, _ABOVE, _RANGE_WORDS):
        level = pattern.sub("", level)
    return level.lower().removesuffix("s")


def _position_in_days(level: str) -> tuple[float, ...]:
    """Among lengths of time in several units, such as "3-12 months" and "1-2 years"."""
    first, *rest = _position(level)
    return round(first * _DURATIONS[_wording(level)], 6), *rest


def _position(level: str) -> tuple[float, ...]:
    """Where a level starts. "Under 25" comes before the bin that starts at 25, and "over 25" after it."""
    if ends := _INTERVAL.fullmatch(level):
        try:
            return float(ends[1]), 0, float(ends[2])
        except ValueError:
            return (math.inf,)
    first, *rest = (float(text.replace(",", "")) for text in _NUMBER.findall(level))
    if _THOUSANDS.search(level):
        first *= 1000
    if not rest and _BELOW.search(level):
        return first, -1
    if not rest and _ABOVE.search(level):
        return first, 1
    return first, 0, *rest
