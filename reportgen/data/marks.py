"""Numbers with something attached: a unit, a flag or a limit sign."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import pyarrow.compute as pc

from reportgen.data import spelling
from reportgen.data.raw import Cells
from reportgen.formula import quote

_DIGITS = f"[{spelling.SIGNS}]?[0-9.,]*[0-9](?:[{spelling.GROUPERS}][0-9]{{3}}[0-9.,]*)*(?:[eE][-+]?[0-9]+)?"
_MARKED = re.compile(
    rf"(?P<before>[^0-9]{{0,12}}?)\s*{spelling.any_of(spelling.SYMBOLS)}?{_DIGITS}%?\s*"
    r"(?P<after>(?:[^\s0-9.,][^0-9]{0,24}?(?:(?<=[m^])[23]|/100 ?[a-zA-Z]+)?)?)"
)
_ROUGHLY = "ca|approx|about|over|under|up to|less than|more than"
_CURRENCIES = "Rs|Rp|RM|AED|BRL|CNY|CZK|DKK|HKD|HUF|IDR|INR|KES|KRW|MXN|NGN|NOK|NZD|PKR|PLN|RUB|SEK|SGD|TRY|ZAR"
_LEAD = rf"(?:[^\w\s#]{{1,2}}|[^0-9]{{0,12}}[<>≤≥]=?|c\.|(?i:{_ROUGHLY}|{_CURRENCIES})\.?)"
_MEASUREMENT = re.compile(
    "|".join(
        (
            rf"(?:{_LEAD} ?)?{_DIGITS}(?:[^0-9]{{0,25}}|[^0-9]*[m^][23]|[^0-9]*/100 ?[a-zA-Z]+)",  # <5, 47 b, 80 m2
            # 5'11" and 120/80, but not 2024 Q1
            rf"(?!(?:19|20)[0-9][0-9]\D){_DIGITS}[a-z]{{0,6}}[ '\u2032’°/±×(][^0-9]{{0,12}}[0-9].{{0,20}}",
            r"[0-9]+(?:h|m|min|ft|x)[0-9]{1,4}[a-z]{0,3}",  # 1h30
            r"[^0-9]{1,12} [0-9]+[.,][0-9.,]+",  # pH 7.1, but not Shop 7
            r".{0,30}[0-9]:[0-9]{2}.{0,30}",  # anything with a time
            rf"{_DIGITS}(?: ?\[[0-9]{{1,3}}\]|[dD][-+][0-9]+|\+[0-6])",  # a footnote, Fortran's 1D+02, weeks as 38+2
            r"[0-9]+\.[0-9]+ ?(?:[-–]|to) ?[0-9]+\.[0-9]+|[\uff10-\uff19\uff0e]+",  # a range, or full-width digits
            r"P[0-9.YMWD]+[YMWD](?:T[0-9.HMS]+)?",
        )
    )
)


def is_measurement(text: str, *, beside_numbers: bool = False) -> bool:
    """Whether this reads as an amount or a time, though it may be no number.

    Beside plain numbers, "b 47" is a number with a flag. Among its like, it may be a name.
    """
    return len(text) < 70 and bool(_MEASUREMENT.fullmatch(text) or (beside_numbers and _MARKED.fullmatch(text)))


def _marks_in(texts: Collection[str]) -> Counter[str]:
    found = (_MARKED.fullmatch(text) for text in texts if len(text) < 70 and not spelling.is_number(text))
    return Counter(mark for match in found if match for mark in (match["before"], match["after"]) if mark)


def usual_unit(texts: Collection[str]) -> list[str]:
    """The unit that follows most of these numbers, with its plural where both occur; or nothing."""
    marks = _marks_in(texts)
    units = [mark for mark in marks if not any(text.startswith(mark) for text in texts)] if len(marks) <= 2 else []
    units.sort(key=len)
    if len(units) == 2 and (units[1] != units[0] + "s" or len(units[0]) == 1):  # m and ms are two units
        return []
    plain = sum(count if mark in units else -count for mark, count in marks.items())  # those with a unit alone
    return units if 2 * plain > len(texts) and not {"Uhr", "uur"} & set(units) else []  # 9.30 Uhr is no decimal


def without(cells: Cells, marks: Collection[str]) -> Cells:
    """The cells with these marks taken from either side of their numbers."""
    mark = f"[{spelling.SPACES}]*{spelling.any_of(marks)}[{spelling.SPACES}]*"
    texts = pc.replace_substring_regex(cells.texts, f"^(?:{mark})*([^a-zA-Z]*?[0-9].*?)(?:{mark})*$", r"\1")
    return replace(cells, texts=texts)


def advice(name: str, strays: Collection[str]) -> str:
    """The remedy for cells that would be numbers but for their marks, if these are such."""
    marks = [mark for mark, _ in _marks_in(strays).most_common()]
    if not 0 < len(marks) <= 12:
        return ""
    listed = ", ".join(map(quote, marks))
    return (
        f" If the numbers are in one unit and can be taken as they stand without {listed}, "
        f"add `{name}: {{strip: [{listed}]}}` there instead."
    )
