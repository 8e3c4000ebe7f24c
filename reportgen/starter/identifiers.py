"""Numbers that name things, and so measure nothing."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.starter.columns import MOST_LEVELS, distinct, is_whole, known
from reportgen.table import Column, Table

# Each list is matched against the last word of a column's name.
_IDS = "id|idcode|uid|pid|rowid|userid|key|row|rownames|rownum|seqn|serial|ssn|isbn|ean|upc|barcode|iban"
_PHONES = "phone|telephone|telefon|tel|mobile|cell|cellphone|fax|contact"
_CODES = "code|zip|zipcode|postcode|postal|plz|fips|sku|naics|sic|stratum|cluster|subject|participant|respondent"
_NUMBERINGS = "num|number|index|idx|obs|case|record|ref|district"
_NUMBERED = "account|invoice|order|ticket|patient|customer|client|student|employee|member|household|policy|product"
_GROUPS = "store|shop|site|branch|district|region|origin|group|type|[a-z]?class|category|race|hour|month|weekday"
_SCALES = "x|t|year|yr|quarter|month|week|day|hour|minute|second|time|period|age|dose|height|weight|temperature"


@dataclass(frozen=True)
class Roles:
    identifiers: list[str]
    counters: list[str]
    codes: list[str]  # of few enough groups for a factor

    @classmethod
    def of(cls, table: Table, padded: Collection[str]) -> Roles:
        """`padded` columns are written with leading zeros, which no measurement is."""
        roles = cls([], [], [])
        for name, column in table.columns.items():
            if _is_identifier(name, column) or (name in padded and distinct(column) > MOST_LEVELS):
                roles.identifiers.append(name)
            elif _is_counter(name, column) or _is_row_names(name, table):
                roles.counters.append(name)
            elif _is_code(name, column) or name in padded:
                roles.codes.append(name)
        return roles


def names_rows(name: str, column: Column) -> bool:
    """Fit to print beside unusual rows: a serial number, never what may be a person's name, phone or address."""
    if column.kind != "number" or distinct(column) < len(column):
        return False
    return _ends(name, "id|idcode|key|row") or (
        (name == "X" or _is_counter(name, column)) and column.values.max() < 1e6
    )


def _is_identifier(name: str, column: Column) -> bool:
    """Names single rows, or too many groups for a factor."""
    count = distinct(column)
    mostly_unique = count > max(len(known(column)) / 2, 5)
    if column.coded:
        return mostly_unique
    if not is_whole(column) or count <= 2:
        return False
    low, high = known(column).min(), known(column).max()
    if _ends(name, _IDS) or (low >= 1e5 and re.search(rf"\b({_PHONES})\b", _words(name))):
        return True
    if _ends(name, f"{_CODES}|no|nr|#|({_NUMBERED}|{_GROUPS}|{_CODES}) (num|number)"):
        return mostly_unique or count > MOST_LEVELS
    one_width = low > 0 and len(f"{low:.0f}") == len(f"{high:.0f}")
    if _ends(name, f"{_NUMBERINGS}|{_NUMBERED}") and (count == len(column) > 20 or (one_width and low >= 1000)):
        return True
    return bool(one_width and low >= 1e8 and mostly_unique)


def _is_counter(name: str, column: Column) -> bool:
    """Numbers rows or subjects, even if filtered or shuffled. A year or a dose may also run 1, 2, 3."""
    values = known(column)
    if not is_whole(column) or len(values) < 5:
        return False
    if re.search(rf"\b({_SCALES})s?\b", _words(name)) or (values.min() >= 1800 and values.max() <= 2100):
        return False
    span, sizes = np.ptp(values) + 1, np.unique(values, return_counts=True)[1]
    if len(sizes) < 0.98 * len(values):  # subjects 1, 2, 3, each measured equally often
        return bool(values.min() == 1 and span == len(sizes) >= 15 and (sizes == np.median(sizes)).mean() >= 0.75)
    repeats_by_chance = len(values) ** 2 / (2 * span)
    return bool(span == len(values) or (repeats_by_chance > 8 and span < 10 * len(values)))


def _is_row_names(name: str, table: Table) -> bool:
    """The nameless first column that R and pandas write. It is read as X, but an X beside a Y is a variable."""
    nameless = re.fullmatch(r"X(\.\d)?|Unnamed: 0(\.\d)?", name) and "Y" not in table
    return bool(nameless) and is_whole(table[name]) and distinct(table[name]) == len(table)


def is_calendar(name: str) -> bool:
    return _ends(name, "year|quarter|month|week|day|hour")


def _is_code(name: str, column: Column) -> bool:
    """Whole numbers that name a few groups, such as a store's number."""
    words = f"{_GROUPS}|{_CODES}|({_NUMBERED}|{_GROUPS}|{_CODES}) (no|nr|num|number|#)"
    return is_whole(column) and _ends(name, words) and 2 < distinct(column) <= MOST_LEVELS


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _ends(name: str, words: str) -> bool:
    """Visits per month are no month."""
    return bool(re.search(rf"(?<!\bper )\b({words})$", _words(name)))
