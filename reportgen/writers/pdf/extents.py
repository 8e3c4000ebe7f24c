"""How much of a page each block will take, foreseen from the font's widths and the measures in base.css.

Laying out is the slowest step of a PDF, so figures are placed from these estimates and not by trial.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.document.blocks import (
    Block,
    Bullets,
    Callout,
    Document,
    Equation,
    Figure,
    Heading,
    Look,
    Paragraph,
    Tabular,
    Verbatim,
)
from reportgen.document.text import Link, Styled, Text
from reportgen.writers import tables, verbatim
from reportgen.writers.fonts import string_width, text_width
from reportgen.writers.maths.html import lines_of, typeset_parts
from reportgen.writers.outline import outline
from reportgen.writers.paper import CAPTION_SIZE, LEADING, LOGO, NOTE_SIZE, TEXT_WIDTH
from reportgen.writers.pictures import figure_size, printed_size

_KERNING = 0.996
_WORD = re.compile(r"[^ -]*-(?=[^\W\d])|[^ ]+| ")
_HEADINGS = {1: (1.22, 1.1, 0.4), 2: (1.05, 0.8, 0.3)}  # size, and the margins above and below, in rem


@dataclass(frozen=True)
class Extent:
    """In points."""

    pieces: tuple[float, ...]  # a page may break between them
    above: float = 0
    below: float = 0
    repeated: float = 0  # at the top of each further page, as a table's header is

    @property
    def height(self) -> float:
        return sum(self.pieces)

    def halved(self) -> Extent:
        return replace(self, pieces=tuple(piece / 2 for piece in self.pieces for _ in range(2)))

    def scaled_to(self, height: float) -> Extent:
        return replace(self, pieces=tuple(piece * height / (self.height or 1) for piece in self.pieces))


class Estimator:
    def __init__(self, look: Look) -> None:
        self._look = look
        self._rem = look.font_size
        self._line = look.font_size * LEADING * look.line_spacing

    def front(self, document: Document) -> float:
        """The height of the title block and the list of contents."""
        rem = self._rem
        height = self._text((document.title,), 1.8, 1.15, bold=True) + 0.45 * rem
        if document.look.logo:
            height += printed_size(document.look.logo, "logo", *LOGO)[1] + 0.8 * rem
        lines = (document.subtitle, ", ".join(document.authors), " · ".join(document.details))
        for text, size, below in zip(lines, (1.2, 1.05, 0.92), (0.45, 0.15, 0), strict=True):
            height += self._text((text,), size, LEADING) + below * rem if text else 0
        if document.abstract:
            inner = Estimator(replace(document.look, font_size=0.94 * rem, line_spacing=1))
            height += 2.4 * rem + inner.stacked(document.abstract, 0.86 * TEXT_WIDTH).height
        if entries := outline(document):
            height += ((len(entries) + 1) * 0.94 * 1.35 + 1.3) * rem
        return height

    def extent(self, block: Block, room: float = TEXT_WIDTH) -> Extent:
        rem = self._rem
        match block:
            case Heading(text, level, _, number):
                size, above, below = _HEADINGS.get(level, (1, 0.8, 0.3))
                return Extent((self._text((number, " ", *text), size, 1.2, room, True),), above * rem, below * rem)
            case Paragraph(text):
                return Extent(_grouped([self._line] * _lines(text, room / rem), 2), 0, 0.5 * rem)
            case Bullets(items):
                inner = [self.stacked(item, room - 1.5 * rem) for item in items]
                tight = [
                    replace(e, below=0.2 * rem) if len(item) == 1 else e for e, item in zip(inner, items, strict=True)
                ]
                return replace(_joined(tight), below=0.5 * rem)
            case Callout(_, title, blocks):
                body = self.stacked(blocks, room - 1.6 * rem)
                frame = 0.5 * rem + body.below + (self._line + 0.2 * rem if title else 0)
                return Extent((frame + sum(body.pieces[:1]), *body.pieces[1:]), 0.7 * rem, 0.7 * rem)
            case Tabular():
                return self._table(block, room)
            case Figure():
                picture = figure_size(block, self._look, room)[1]
                return Extent((picture + self._caption("Figure 1. ", block.caption, room, 0.25),), 0.8 * rem, 0.8 * rem)
            case Verbatim():
                listing = verbatim.fit(block.text, rem, room)
                first, *rest = _grouped([1.22 * listing.size] * listing.lines, listing.lines if listing.short else 4)
                return Extent((first + 10, *rest), 0.7 * rem, 0.7 * rem)
            case Equation(parts):
                tallest = (max(part.height for part in typeset_parts(line)) for line in lines_of(parts, room / rem - 3))
                return Extent(_grouped([max(self._line, em * rem) for em in tallest], 2), 0.6 * rem, 0.7 * rem)

    def stacked(self, blocks: Iterable[Block], room: float) -> Extent:
        return _joined([self.extent(block, room) for block in blocks])

    def _text(self, text: Text, size: float, leading: float, room: float = TEXT_WIDTH, bold: bool = False) -> float:
        return _lines(text, room / (size * self._rem), bold) * size * leading * self._rem

    def _caption(self, label: str, caption: Text, room: float, margin: float) -> float:
        text = (Styled("strong", (label,)), *caption)
        return self._text(text, CAPTION_SIZE, 1.22, room) + margin * self._rem if caption else 0

    def _table(self, table: Tabular, room: float) -> Extent:
        fitted = tables.fit(table, self._rem, room)
        pieces, header = [], 0.0
        for index, part in enumerate(fitted.parts):
            caption = self._caption("Table 1. ", table.caption, room, 0.3) if index == 0 else 2 * self._rem
            lines = _row_lines([column.header for column in table.columns], fitted, part, header=True)
            header = (1.2 * lines + (0.95 if tables.is_strip(table) else 0.71)) * fitted.size
            pieces.append(caption + header)
            for number, row in enumerate(table.rows):
                pieces[-1] += (1.2 * _row_lines(row, fitted, part) + 0.28) * fitted.size
                if number < len(table.rows) - 1 and not fitted.stays_with_next(number, len(table.rows)):
                    pieces.append(0)
        if table.note:
            pieces[-1] += self._text(table.note, NOTE_SIZE, 1.22, room) + 0.3 * self._rem
        return Extent(tuple(pieces), 0.8 * self._rem, 0.8 * self._rem, header)


def _row_lines(cells: Sequence[Text], fitted: tables.Fitted, part: tables.Part, header: bool = False) -> int:
    columns = zip(part.columns, part.widths, strict=True)
    wrapping = ((cells[i], width - tables.GUTTER) for i, width in columns if header or not fitted.measured[i].figures)
    return max((_lines(cell, room, header) for cell, room in wrapping), default=1)


def _joined(extents: Sequence[Extent]) -> Extent:
    """Blocks one under another, whose margins overlap as they do in CSS."""
    pieces: list[float] = []
    below = 0.0
    for extent in extents:
        pieces += [max(below, extent.above) + sum(extent.pieces[:1]), *extent.pieces[1:]]
        below = extent.below
    return Extent(tuple(pieces), 0, below)


def _grouped(lines: Sequence[float], least: int) -> tuple[float, ...]:
    """A page break leaves at least this many lines on either side."""
    if len(lines) < 2 * least:
        return (sum(lines),)
    return (sum(lines[:least]), *lines[least:-least], sum(lines[-least:]))


def _lines(text: Text, room: float, bold: bool = False) -> int:
    if text_width(text, bold) <= room:
        return 1
    count, used = 1, 0.0
    for width, space in _words(text, bold):
        if used and used + width * _KERNING > room:
            count, used = count + 1, 0
        more = max(math.ceil(width * _KERNING / room) - 1, 0)
        count, used = count + more, used + (width + space) * _KERNING - more * room
    return count


def _words(text: Text, bold: bool) -> Iterator[tuple[float, float]]:
    """The width of each run that cannot be broken, and of the space after it."""
    width = 0.0
    for token, size in _tokens(text, bold):
        if token == " " or token.endswith("-"):
            yield (width, size) if token == " " else (width + size, 0)
            width = 0
        else:
            width += size
    yield width, 0


def _tokens(text: Text, bold: bool) -> Iterator[tuple[str, float]]:
    for inline in text:
        match inline:
            case str():
                yield from ((token, string_width(token, bold)) for token in _WORD.findall(inline))
            case Styled("code", (str(code),)):
                yield from ((token, text_width((Styled("code", (token,)),))) for token in _WORD.findall(code))
            case Styled("strong", content):
                yield from _tokens(content, True)
            case Styled("emphasis", content) | Link(_, content):
                yield from _tokens(content, bold)
            case _:
                yield "", text_width((inline,), bold)
