"""Finding the table among the rows of a text file or a sheet: its header, its columns, and the notes below it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from reportgen.data import spelling
from reportgen.data.raw import column_names
from reportgen.errors import InputError

Row = Sequence[str]  # cells without their padding

HEAD_ROWS = 300
TAIL_ROWS = 60
_TITLE_ROWS = 100
_TOTAL = re.compile(
    r"(?i)((grand|overall|column) )?(totals?|sum|totale|totaal|totalt|summe|gesamt(summe|ergebnis)?|insgesamt|suma)"
    r"( (général|general|result|of .*|\(.*\)))?:?"
)
_STATISTIC = re.compile(r"(?i)(mean|average|avg|median|min(imum)?|max(imum)?|count|sd|std\.? ?dev|overall|all)\.?:?")
_UNIT = re.compile(r"[(\[].*[)\]]|[^0-9].{0,24}")
_NOTE = re.compile(
    r"(?i)(sources?|notes?|footnotes?|quelle|fuente|fonte)\b ?[0-9]*:|[*†©]+ ?\w|# |\(?[0-9,]+ (rows?|records?)\b"
    r"|(generated|exported|downloaded|printed|last updated|data from|end of) \w"
)


def _is_value(cell: str) -> bool:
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
        widest = max(map(len, map(_filled, rows)), default=0)
        body = [row for row in rows if len(_filled(row)) >= min(widest, 2)]
        body = [row for row in body if not _NOTE.match(_label(row)) and not _is_summary(_label(row))] or body
        body = body[(len(body) + 1) // 3 :]  # clear of the titles
        used, valued = set(), set()
        for place, column in enumerate(zip_longest(*body[:: len(body) // 20 + 1], fillvalue="")):
            cells = [cell for cell in column if cell not in spelling.MARKERS]
            used |= {place} if any(column) else set()
            valued |= {place} if 2 * sum(map(_is_value, cells)) > len(cells) else set()
        return cls(frozenset(used), frozenset(valued))

    def coverage(self, row: Row) -> int:
        """How many columns a row would name. The first often has no name."""
        filled = _filled(row) & self.used
        return len(filled | {min(self.used)}) if filled else 0

    def spans(self, row: Row) -> bool:
        return self.coverage(row) >= min(2, len(self.used)) and 2 * self.coverage(row) > len(self.used)

    def values(self, row: Row) -> list[str]:
        return [row[place] for place in sorted(self.valued) if place < len(row) and _is_value(row[place])]

    def is_data(self, row: Row) -> bool:
        return self.spans(row) and (not self.valued or bool(self.values(row)))

    def is_header(self, row: Row) -> bool:
        """Whether a row has words, or a run of years, above the columns of numbers."""
        values = self.values(row)
        words = [row[place] for place in _filled(row) & self.valued if row[place] not in spelling.MARKERS]
        years = len(values) > 1 and all(re.fullmatch("(19|20)[0-9]{2}", value) for value in values)
        mostly_words = 2 * len(values) < len(words)
        return self.spans(row) and (mostly_words or (years and all(a < b for a, b in pairwise(values))))


def find_header(rows: Sequence[Row], shape: Shape) -> int | None:
    """The place of the header among the first rows; None if they begin with data."""
    best, after_gap = None, False
    for place, row in enumerate(rows[:_TITLE_ROWS]):
        if not any(row):
            after_gap = True
        elif shape.is_header(row):
            gain = 1 if best is None else shape.coverage(row) - shape.coverage(rows[best])
            preamble = best is not None and (after_gap or bool(re.match("#|.*:$", rows[best][0])))
            if gain > 0 or (gain == 0 and preamble):
                best, after_gap = place, False
        elif shape.is_data(row) and shape.coverage(row) >= (len(shape.used) if best is None else 0):
            if best is not None and (shape.coverage(rows[best]) == len(shape.used) or shape.coverage(row) > 2):
                break
            if best is None and any(rows[place + 1 : place + 2]) and any(rows[place + 1]):
                break
    if best is not None:
        return best
    first = max(range(min(len(rows), _TITLE_ROWS)), key=lambda place: shape.coverage(rows[place]))
    return None if all(_is_value(cell) for cell in rows[first] if cell) else first


def is_units_row(rows: Sequence[Row], shape: Shape) -> bool:
    """Whether the first of the rows below the header gives units, such as "kg" or "(years)", in place of values."""
    if len(rows) < 3 or shape.values(rows[0]):
        return False
    row = rows[0]
    units = [row[place] for place in _filled(row) & shape.valued if row[place] not in spelling.MARKERS]
    if not all(_UNIT.fullmatch(unit) and not any(unit in other for other in rows[1:]) for unit in units):
        return False
    # A single word may be a typing error instead, and a row that shares a category with others is data.
    texts = {row[place] for place in _filled(row) - shape.valued}
    marked = any(unit[0] in "([%°$€£" for unit in units)
    return bool(units) and (marked or len(set(units)) > 1) and not any(text in r for text in texts for r in rows[1:])


def name_columns(header: Row | None, body: Sequence[Row]) -> dict[str, int]:
    """Each column's name and place, without those that have neither a name nor a value."""
    filled = set[int]().union(*map(_filled, body))
    if header is None:
        return {f"V{number}": place for number, place in enumerate(sorted(filled), 1)}
    places = [place for place, name in enumerate(header) if name or place in filled]
    return dict(zip(column_names(header[place] for place in places), places, strict=True))


def find_footer(rows: Sequence[Row], shape: Shape, is_unique: Callable[[str], bool]) -> int:
    """The place among the last rows where totals and notes begin. `is_unique` says that no other cell has a text."""
    start = end = len(rows)
    for place in reversed(range(end)):
        row = rows[place]
        if not any(row):
            start = place  # a gap confirms everything below it
        elif _is_footer(row, shape, is_unique):
            start = place if start == place + 1 or _is_total(row, is_unique) else start
        elif not _may_be_footer(row, shape, is_unique):
            break
    return start


def _label(row: Row) -> str:
    return next(filter(None, row))


def _is_summary(label: str) -> bool:
    return bool(_TOTAL.fullmatch(label) or _STATISTIC.fullmatch(label))


def _is_total(row: Row, is_unique: Callable[[str], bool]) -> bool:
    label = next((cell for cell in row if cell and not _is_value(cell)), "")
    return bool(_TOTAL.fullmatch(label)) and is_unique(label)


def _is_footer(row: Row, shape: Shape, is_unique: Callable[[str], bool]) -> bool:
    label, filled = _label(row), _filled(row)
    if _is_total(row, is_unique) or label in ("\x1a", "```"):  # DOS's end of file, and the end of pasted text
        return True
    if _NOTE.match(label):
        return not shape.is_data(row) or min(filled) in shape.valued
    if _STATISTIC.fullmatch(label) and is_unique(label):
        return min(filled) in shape.valued or not shape.used - shape.valued <= filled
    alone = filled == {min(shape.used, default=0)} and len(shape.used) > 1 and not _is_value(label)
    return alone and label not in spelling.MARKERS and (min(filled) in shape.valued or len(label.split()) > 3)


def _may_be_footer(row: Row, shape: Shape, is_unique: Callable[[str], bool]) -> bool:
    """Whether a row belongs to the footer if a gap or a total stands above it."""
    label = _label(row)
    if _STATISTIC.fullmatch(label) and is_unique(label):
        return True
    return not shape.values(row) and (bool(shape.valued) or not shape.spans(row))


def stated_footer(rows: Sequence[Row], count: int) -> int:
    """The place where the last `count` rows that are not empty begin."""
    filled = [place for place, row in enumerate(rows) if any(row)]
    if count:
        return filled[-count] if count <= len(filled) else 0
    return filled[-1] + 1 if filled else 0


def choose_header(rows: Sequence[Row], numbers: Sequence[int], stated: int | None) -> int | None:
    """The header's place among rows with these line numbers: the stated one (0 for none), else the one found."""
    if stated == 0:
        return None
    if stated is not None:
        if stated not in numbers or not any(rows[numbers.index(stated)]):
            raise InputError(f"has nothing at `header_row: {stated}`.")
        return numbers.index(stated)
    if not any(map(any, rows)):
        raise InputError("is empty.")
    place = find_header(rows, Shape.of(rows))
    if place is None:
        raise InputError(
            "begins with values, not with the names of its columns. Add a row of names; or set `header_row: 0` "
            "to call them V1, V2 and so on; or, if these are the names, set `header_row` to their line."
        )
    return place


def choose_footer(rows: Sequence[Row], shape: Shape, is_unique: Callable[[str], bool], stated: int | None) -> int:
    return find_footer(rows, shape, is_unique) if stated is None else stated_footer(rows, stated)
