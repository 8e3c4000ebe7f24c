"""The table among the rows of a text file or a sheet: its shape, its columns, and the notes below it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from reportgen.data import spelling
from reportgen.data.raw import column_names

Row = Sequence[str]  # cells without their padding

HEAD_ROWS = 300
TAIL_ROWS = 60
_TOTAL = re.compile(
    r"(?i)((grand|overall|column) )?(totals?|sum|totale|totaal|totalt|summe|gesamt(summe|ergebnis)?|insgesamt|suma)"
    r"( (général|general|result|of .*|\(.*\)))?:?"
)
_STATISTIC = re.compile(r"(?i)(mean|average|avg|median|min(imum)?|max(imum)?|count|sd|std\.? ?dev|overall|all)\.?:?")
_SUMMARY = re.compile(f"{_TOTAL.pattern}|{_STATISTIC.pattern.removeprefix('(?i)')}")
_NOTE = re.compile(
    r"(?i)(sources?|notes?|footnotes?|quelle|fuente|fonte)\b ?[0-9]*:|[*†©]+ ?\w|# |\(?[0-9,]+ (rows?|records?)\b"
    r"|(generated|exported|downloaded|printed|last updated|data from|end of) \w"
)


@lru_cache(4096)  # the search for a heading and a footer asks about each cell several times
def is_value(cell: str) -> bool:
    return spelling.is_number(cell) or spelling.is_date(cell)


def _filled(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row) if cell}


@dataclass(frozen=True)
class Shape:
    """What the rows of a table look like."""

    used: frozenset[int]  # the columns that hold anything
    valued: frozenset[int]  # those that hold mostly numbers or dates

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Shape:
        rows = [row for row in rows if any(row)]
        body = [row for row in rows if len(row) - row.count("") > 1] or rows
        body = [row for row in body if not (_NOTE.match(label := _label(row)) or _SUMMARY.fullmatch(label))] or body
        body = body[(len(body) + 1) // 3 :]  # clear of the titles
        used, valued = set(), set()
        for place, column in enumerate(zip_longest(*body[:: len(body) // 20 + 1], fillvalue="")):
            cells = [cell for cell in column if cell not in spelling.MARKERS]
            if any(column):
                used.add(place)
            if 2 * sum(map(is_value, cells)) > len(cells):
                valued.add(place)
        return cls(frozenset(used), frozenset(valued))

    def coverage(self, row: Row) -> int:
        """How many columns a row would name. The first often has no name."""
        filled = _filled(row) & self.used
        return len(filled | {min(self.used)}) if filled else 0

    def spans(self, row: Row) -> bool:
        return self.coverage(row) >= min(2, len(self.used)) and 2 * self.coverage(row) > len(self.used)

    def values(self, row: Row) -> list[str]:
        return [row[place] for place in sorted(self.valued) if place < len(row) and is_value(row[place])]

    def words(self, row: Row) -> list[str]:
        """What a row has in the columns of numbers, other than values and missing values."""
        cells = (row[place] for place in sorted(self.valued) if place < len(row))
        return [cell for cell in cells if cell not in spelling.MARKERS and not is_value(cell)]

    def is_data(self, row: Row) -> bool:
        return self.spans(row) and (not self.valued or bool(self.values(row)))


def name_columns(header: Row | None, body: Sequence[Row]) -> dict[str, int]:
    """Each column's name and place, without those that have neither a name nor a value."""
    filled = {place for place, column in enumerate(zip_longest(*body)) if any(column)}
    if header is None:
        return {f"V{number}": place for number, place in enumerate(sorted(filled), 1)}
    places = [place for place, name in enumerate(header) if name or place in filled]
    return dict(zip(column_names(header[place] for place in places), places, strict=True))


def spells(header: Row, places: dict[str, int]) -> bool:
    """Whether each column has the name that the header gives it, so that none was made up or numbered."""
    return all(place < len(header) and header[place] == name for name, place in places.items())


def _label(row: Row) -> str:
    return next(filter(None, row))


def _is_total(row: Row, is_unique: Callable[[str], bool]) -> bool:
    label = next((cell for cell in row if cell and not is_value(cell)), "")
    return bool(_TOTAL.fullmatch(label)) and is_unique(label)


def _is_footer(row: Row, shape: Shape, is_unique: Callable[[str], bool]) -> bool:
    label, filled = _label(row), _filled(row)
    if _is_total(row, is_unique) or label in ("\x1a", "```"):  # DOS's end of file, and the end of pasted text
        return True
    if _NOTE.match(label):
        return not shape.is_data(row) or min(filled) in shape.valued
    if _STATISTIC.fullmatch(label) and is_unique(label):
        return min(filled) in shape.valued or not shape.used - shape.valued <= filled
    alone = filled == {min(shape.used, default=0)} and len(shape.used) > 1 and not is_value(label)
    return alone and label not in spelling.MARKERS and (min(filled) in shape.valued or len(label.split()) > 3)


def choose_footer(rows: Sequence[Row], shape: Shape, is_unique: Callable[[str], bool], stated: int | None) -> int:
    """The place among the last rows where totals and notes begin. `is_unique` says that no other cell has a text."""
    if stated is not None:
        kept = [place for place, row in enumerate(rows) if any(row)][: -stated or None]
        return kept[-1] + 1 if kept else 0
    start = len(rows)
    for place, row in reversed(list(enumerate(rows))):
        if not any(row):
            start = place  # a gap confirms everything below it, and so does a total
        elif _is_footer(row, shape, is_unique):
            start = place if start == place + 1 or _is_total(row, is_unique) else start
        elif _STATISTIC.fullmatch(_label(row)) and is_unique(_label(row)):
            continue
        elif shape.values(row) if shape.valued else shape.spans(row):
            break
    return start
