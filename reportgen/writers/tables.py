"""Tables measured in the shipped face: decimal points lined up, and every column fitted to the page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text, plain
from reportgen.writers.fonts import string_width, text_width

TABLE_SIZE = 0.9  # of the body text, as in base.css
_SMALLEST = 7.5  # points
_GUTTER, _ROOMY_GUTTER = 0.9, 2.0  # em between columns
_SLACK = 0.12  # em; kerning can also widen
_LONGEST_WORD = 13.0  # em; a longer word may be broken
_LONGEST_NUMBER = 16.0  # em; a wider cell is treated as words
_WHOLE_PART = re.compile(r"[(\[<>≤≥≈±+−\-$€£\s]*\d+(?:,\d{3})*")
_SECOND_NUMBER = re.compile(r"\d[%)]?(?: to |, | ?– ?| of | and )[−\-+]?\d")


@dataclass(frozen=True)
class Measured:
    """One column, in em."""

    least: float  # with its words and header wrapped
    body: float  # with only its header wrapped
    most: float  # with nothing wrapped
    pads: tuple[float, ...]  # space after each right-aligned cell that lines up the decimal points
    figures: float  # the width of the lined-up numbers; 0 in a column of words


@dataclass(frozen=True)
class Part:
    """The columns that are printed side by side."""

    columns: tuple[int, ...]
    widths: tuple[float, ...]  # in em, with half a gutter on each side


@dataclass(frozen=True)
class Fitted:
    size: float  # points
    gutter: float  # em
    parts: tuple[Part, ...]
    measured: tuple[Measured, ...]


def fit(table: Tabular, font_size: float, room: float) -> Fitted:
    """Wrap, then shrink, then split by columns, until the table is no wider than `room` points."""
    measured = measure(table)
    size, everything = font_size * TABLE_SIZE, tuple(range(len(measured)))
    smallest = min(size, _SMALLEST)
    comfortable = sum(min(column.body, max(column.least, _LONGEST_WORD)) + _GUTTER for column in measured)
    if _needed(measured, everything) * smallest <= room:
        wanted = max(smallest, min(size, room / comfortable), 0.9 * size)
        size = min(wanted, room / _needed(measured, everything))
        groups = [everything]
    else:
        size = max(smallest, 0.9 * size)
        groups = _split(measured, room / size)
    spare = min((room / size - sum(measured[i].most for i in group)) / len(group) for group in groups)
    gutter = min(max(spare, _GUTTER), _ROOMY_GUTTER)
    parts = (Part(group, _widths([measured[i] for i in group], gutter, room / size)) for group in groups)
    return Fitted(size, gutter, tuple(parts), measured)


def measure(table: Tabular) -> tuple[Measured, ...]:
    return tuple(_measure(table, index) for index in range(len(table.columns)))


def _measure(table: Tabular, index: int) -> Measured:
    column = table.columns[index]
    cells = [(row[index], number in table.emphasized) for number, row in enumerate(table.rows)]
    widths = [text_width(*cell) for cell in cells]
    pads, figures = [0.0] * len(cells), 0.0
    if column.align == "decimal" and max(widths, default=0) <= _LONGEST_NUMBER:
        tails = [_tail(*cell) for cell in cells]
        longest = max((tail for tail in tails if tail is not None), default=0)
        pads = [0 if tail is None else longest - tail for tail in tails]
        figures = body = least = max(map(sum, zip(widths, pads, strict=True)), default=0)
    else:
        body = max(widths, default=0)
        least = max((_longest_word(*cell) for cell in cells), default=0)
    word = _longest_word(column.header, bold=True)
    most = max(body, text_width(column.header, bold=True))
    return Measured(max(least, word) + _SLACK, max(body, word) + _SLACK, most + _SLACK, tuple(pads), figures)


def _tail(cell: Text, bold: bool) -> float | None:
    """The width of what follows a number's whole part; None for words and ranges."""
    words = plain(cell)
    whole = _WHOLE_PART.match(words)
    if not whole or _SECOND_NUMBER.search(words):
        return None
    return text_width(cell, bold) - string_width(whole.group(), bold)


def _longest_word(cell: Text, bold: bool) -> float:
    if all(isinstance(inline, str) for inline in cell):
        longest = max(string_width(word, bold) for word in plain(cell).split(" "))
    else:
        # Styled runs may join their neighbours, so allow for the widest of each kind together.
        strings = [inline for inline in cell if isinstance(inline, str)]
        others = [text_width((inline,), bold) for inline in cell if not isinstance(inline, str)]
        longest = min(text_width(cell, bold), _longest_word(tuple(strings), bold) + max(others))
    return min(longest, _LONGEST_WORD)


def _needed(measured: Sequence[Measured], group: Sequence[int]) -> float:
    return sum(measured[index].least + _GUTTER for index in group)


def _split(measured: Sequence[Measured], room: float) -> list[tuple[int, ...]]:
    """As few groups as will fit, as even as may be, each led by the first column."""
    rest = range(1, len(measured))
    lead = min(measured[0].body, max(measured[0].least, _LONGEST_WORD)) + _GUTTER
    for count in range(max(int(_needed(measured, rest) / room), 1), len(rest)):
        step = -(-len(rest) // count)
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
