"""Patterns for how people spell numbers, dates and missing values. Python and Arrow both understand them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

# Missing in a column of numbers or dates. A dash is not among them: accountants write it for zero.
MARKERS = frozenset(
    spelling
    for marker in ("", "NA", "N/A", "n.a.", "NaN", "NaT", "Null", "?", ".", "..", "...", "#N/A", "#NULL!", "<NA>")
    for spelling in (marker, marker.lower(), marker.upper())
) | {r"\N"}
TEXT_MARKERS = frozenset(("", "NA"))

SYMBOLS = ("US$", "R$", "A$", "C$", *"$€£¥₹₩₽₺₪%", "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "kr", "zł", "Kč")
SPACES = " \u00a0\u202f\u2009"
GROUPERS = SPACES + "'’"
SIGNS = "-+−–"
SHAPE = bytes.maketrans(b"23456789", b"11111111")  # the patterns for numbers treat these digits alike


def any_of(texts: Iterable[str]) -> str:
    longest_first = sorted(texts, key=lambda text: (-len(text), text))
    return "(?:" + "|".join(re.sub(r"([\\.^$|?*+()\[\]{}])", r"\\\1", text) for text in longest_first) + ")"


def plain_number(decimal: str) -> str:
    return rf"(?:[0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"


@cache
def number(decimal: str, thousands: str | None = None) -> str:
    """A number with this decimal mark, perhaps grouped, with a currency or percent sign, or negative in brackets."""
    groupers = {None: GROUPERS + ("," if decimal == "." else "."), " ": SPACES}.get(thousands, thousands)
    digits = f"{plain_number(decimal)}|Inf|inf|Infinity"
    if groupers:
        # The second form is India's 12,34,567.
        whole = rf"[1-9][0-9]{{0,2}}(?:[{groupers}][0-9]{{3}})+|[1-9][0-9]?(?:[{groupers}][0-9]{{2}})+,[0-9]{{3}}"
        digits += rf"|(?:{whole})(?:[{decimal}][0-9]*)?"
    gap, sign = f"[{SPACES}]*", f"[{SIGNS}]"
    before, after = f"(?:{any_of(SYMBOLS)}{gap})?", f"(?:{gap}{any_of(SYMBOLS)})?"
    signed = f"(?:{sign}{gap}{before}|{before}{sign}?)(?:{digits}){after}"
    return rf"^(?:{signed}|{before}(?:\({before}(?:{digits}){after}\)|(?:{digits})-){after})$"


_PLAIN = re.compile("[-+]?" + plain_number(".,"))
_DIGIT = re.compile("[0-9]")


def is_number(text: str) -> bool:
    if _PLAIN.fullmatch(text):
        return True
    if text[:1].isalpha() and not text.startswith(SYMBOLS):  # spares a plain file the compiling of the long patterns
        return False
    return bool(_DIGIT.search(text) and (re.match(number("."), text) or re.match(number(","), text)))


def decimal_shown(columns: Iterable[Iterable[str]]) -> str | None:
    """The decimal mark of these columns, if their numbers leave no doubt: 1.5 and 0.125 do, but 1.234 does not."""
    marks: set[str | None] = set()
    for column in columns:
        shapes = Counter(cell.translate(SHAPE) for cell in set(column) - MARKERS)
        numbers = list(filter(is_number, shapes))
        if 2 * sum(shapes[shape] for shape in numbers) > shapes.total():
            marks.update(map(_decimal_of, numbers))
    marks.discard(None)
    return marks.pop() if len(marks) == 1 else None


def _decimal_of(text: str) -> str | None:
    marks = re.findall("[.,]", text)
    if not marks or re.fullmatch("[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*", text):
        return None
    grouping = len(marks) > 1 and marks[0] == marks[-1]
    return str({".": ",", ",": "."}[marks[-1]] if grouping else marks[-1])


_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DATE = "|".join(
    (
        r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        rf"[0-9]{{1,2}}[-/.] ?[0-9]{{1,2}}[-/.] ?{_YEAR}",
        rf"{_DAY}\.?[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"[0-9]{{4}}[-/ ]{_MONTH}[-/ ][0-9]{{1,2}}",
    )
)
TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:[ " + "\u202f" + r"]?[AaPp][Mm])?"
ZONE = "(?: ?(?:Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?))?"
DATE = rf"^(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<date>{_DATE})(?:(?:T|,? +)(?P<time>{TIME}){ZONE})?$"


def is_date(text: str) -> bool:
    return len(text) > 5 and bool(_DIGIT.search(text) and re.match(DATE, text))
