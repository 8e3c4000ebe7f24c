"""Tables measured in the shipped face: decimal points lined up, and every column fitted to the page."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.document.blocks import TableColumn, Tabular
from reportgen.document.text import Text, plain
from reportgen.writers.fonts import string_width, text_width

TABLE_SIZE = 0.9  # of the body text, as in base.css
_SHORT = 115.0  # lines times their size in points: 12 lines at the usual size
_FEWEST_ROWS, _FEWEST_TALL_ROWS = 5, 3  # on each side of a page break; a tall row has three lines
_SMALLEST = 7.5  # points
GUTTER, _ROOMY_GUTTER = 0.9, 2.0  # em between columns
_SLACK = 0.12  # em; kerning can also widen
_LONGEST_WORD = 22.0  # em, about 45 letters; a longer word may be broken
_COMFORTABLE = 13.0  # em; a table shrinks a little before its words are wrapped more narrowly
_LONGEST_NUMBER = 16.0  # em; a wider cell is treated as words
_WHOLE_PART = re.compile(r"[(\[<>≤≥≈±+−\-$€£\s]*\d+(?:,\d{3})*")
_RANGE = re.compile(r".*?\d%?(?=\sto\s|,\s|\s?–|\sof\s)")


@dataclass(frozen=True)
class Measured:
    """One column, in em."""

    least: float  # with its words and header wrapped
    body: float  # with only its header wrapped
    most: float  # with nothing wrapped
    pads: tuple[float, ...]  # space after each right-aligned cell that lines up the decimal points
    figures: float  # the width of the lined-up numbers; 0 in a column of words

    def padding(self, row: int, width: float) -> float:
        """The space after a number that centres the lined-up numbers in a column of this width."""
        return self.pads[row] + (width - self.figures) / 2


@dataclass(frozen=True)
class Part:
    """The columns that are printed side by side."""

    columns: tuple[int, ...]
    widths: tuple[float, ...]  # in em, with half a gutter on each side


@dataclass(frozen=True)
class Fitted:
    size: float  # points
    shrunk: bool
    parts: tuple[Part, ...]
    measured: tuple[Measured, ...]
    kept_with_next: frozenset[int]  # rows after which no page may end


def fit(table: Tabular, font_size: float, room: float) -> Fitted:
    """Wrap, then shrink, then split by columns, until the table is no wider than `room` points."""
    measured = tuple(_measure(table, index) for index in range(len(table.columns)))
    usual = font_size * TABLE_SIZE
    groups = [tuple(range(len(measured)))]
    comfortable = sum(_comfortable(column) for column in measured)
    size = max(min(usual, room / comfortable), 0.9 * usual, min(usual, _SMALLEST))
    if _needed(measured, groups[0]) * min(usual, _SMALLEST) > room:
        groups = _split(measured, room / size)
    size = min(size, *(room / _needed(measured, group) for group in groups))
    spare = min((room / size - sum(measured[i].most for i in group)) / len(group) for group in groups)
    gutter = max(spare if is_strip(table) else min(spare, _ROOMY_GUTTER), GUTTER)
    parts = tuple(Part(group, _widths([measured[i] for i in group], gutter, room / size)) for group in groups)
    return Fitted(size, size < usual, parts, measured, _kept_with_next(table, _lines(table, measured, parts[0]), size))


def rows_of(table: Tabular, part: Part) -> list[int]:
    """A part of a split table leaves out the rows that only the other parts fill."""
    kept: list[int] = []
    for number, row in enumerate(table.rows):
        filled = [index for index, cell in enumerate(row) if index and plain(cell)]
        wanted = not filled or any(index in part.columns for index in filled)
        if continues(table, number):
            wanted = number - 1 in kept[-1:]
        if wanted:
            kept.append(number)
    return kept


def continues(table: Tabular, row: int) -> bool:
    """Whether a row belongs to the one above, as bracketed standard errors under their estimates do."""
    if not 0 < row < len(table.rows):
        return False
    label, *cells = (plain(cell).strip() for cell in table.rows[row])
    return not label and all(cell.startswith(("(", "[")) for cell in cells if cell)


def _kept_with_next(table: Tabular, lines: int, size: float) -> frozenset[int]:
    """A short table is never split between pages, and a long one never leaves only a few rows."""
    count = len(table.rows)
    fewest = count if lines * size <= _SHORT else _FEWEST_ROWS if lines < 3 * count else _FEWEST_TALL_ROWS
    breaks = (row for row in range(fewest - 1, count - max(fewest, table.foot + 1)) if not continues(table, row + 1))
    return frozenset(range(count - 1)).difference(breaks)


def is_strip(table: Tabular) -> bool:
    """One centred row without a caption is a strip of key figures, which spans the page."""
    return not table.caption and len(table.rows) == 1 and all(column.align == "center" for column in table.columns)


def alignment(column: TableColumn, measured: Measured) -> str:
    """Of the header, and of the cells unless they are lined-up numbers."""
    if measured.figures:
        return "center"
    return "left" if column.align == "decimal" else column.align


def _lines(table: Tabular, measured: Sequence[Measured], part: Part) -> int:
    """About how many lines the rows take."""
    words = [(i, width) for i, width in zip(part.columns, part.widths, strict=True) if not measured[i].figures]
    return sum(max((int(text_width(row[i]) / width) + 1 for i, width in words), default=1) for row in table.rows)


def continued(table: Tabular) -> str:
    return f"Table {table.number}, continued" if table.number else "Continued"


def _measure(table: Tabular, index: int) -> Measured:
    column = table.columns[index]
    cells = [(row[index], number in table.emphasized or is_strip(table)) for number, row in enumerate(table.rows)]
    widths = [text_width(*cell) for cell in cells]
    pads, figures = [0.0] * len(cells), 0.0
    if column.align == "decimal" and max(widths, default=0) <= _LONGEST_NUMBER:
        pads = _pads(cells, widths)
        figures = body = least = max(map(sum, zip(widths, pads, strict=True)), default=0)
    else:
        body = max(widths, default=0)
        least = max((_longest_word(*cell) for cell in cells), default=0)
    word = _longest_word(column.header, bold=True)
    most = max(body, text_width(column.header, bold=True))
    return Measured(max(least, word) + _SLACK, max(body, word) + _SLACK, most + _SLACK, tuple(pads), figures)


def _pads(cells: Sequence[tuple[Text, bool]], widths: Sequence[float]) -> list[float]:
    """Numbers line up where their whole part ends, and ranges where their first number does. Words are centred."""
    tails: list[float | None] = []
    for (cell, bold), width in zip(cells, widths, strict=True):
        words = plain(cell)
        whole = _WHOLE_PART.match(words)
        tails.append(width - string_width((_RANGE.match(words) or whole)[0], bold) if whole else None)
    longest = max((tail for tail in tails if tail is not None), default=0)
    numbers = max((w + longest - tail for w, tail in zip(widths, tails, strict=True) if tail is not None), default=0)
    span = max([numbers, *widths])
    return [
        (span - width) / 2 if tail is None else longest - tail + (span - numbers) / 2
        for width, tail in zip(widths, tails, strict=True)
    ]


def _longest_word(cell: Text, bold: bool) -> float:
    if all(isinstance(inline, str) for inline in cell):
        longest = max(string_width(word, bold) for word in plain(cell).split(" "))
    else:
        # Styled runs may join their neighbours, so allow for the widest of each kind together.
        strings = [inline for inline in cell if isinstance(inline, str)]
        others = [text_width((inline,), bold) for inline in cell if not isinstance(inline, str)]
        longest = min(text_width(cell, bold), _longest_word(tuple(strings), bold) + max(others))
    return min(longest, _LONGEST_WORD)


def _comfortable(column: Measured) -> float:
    return min(column.body, max(column.least, _COMFORTABLE)) + GUTTER


def _needed(measured: Sequence[Measured], group: Sequence[int]) -> float:
    return sum(measured[index].least + GUTTER for index in group)


def _split(measured: Sequence[Measured], room: float) -> list[tuple[int, ...]]:
    """As few groups as will fit, as even as may be, each led by the first column."""
    rest = range(1, len(measured))
    lead = _comfortable(measured[0])
    for count in range(max(int(_needed(measured, rest) / room), 1), len(rest)):
        step = math.ceil(len(rest) / count)
        groups = [rest[start : start + step] for start in range(0, len(rest), step)]
        if all(lead + _needed(measured, group) <= room for group in groups):
            return [(0, *group) for group in groups]
    return [(0, index) for index in rest] or [(0,)]


def _widths(columns: Sequence[Measured], gutter: float, room: float) -> tuple[float, ...]:
    """Share out the room: first to unwrap the cells, then to unwrap the headers."""
    widths = [column.least + gutter for column in columns]
    if sum(widths) > room:
        return tuple(width * room / sum(widths) for width in widths)
    for goals in ([column.body for column in columns], [column.most for column in columns]):
        wants = [goal + gutter - width for goal, width in zip(goals, widths, strict=True)]
        # Small wants are met in full before large ones share what is left.
        order = sorted(range(len(wants)), key=wants.__getitem__)
        for place, index in enumerate(order):
            widths[index] += min(wants[index], (room - sum(widths)) / (len(order) - place))
    return tuple(widths)
