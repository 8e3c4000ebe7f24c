"""Blocks and running text as HTML, for the screen or for print."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup, escape

from reportgen.document.blocks import (
    Block,
    Bullets,
    Callout,
    Equation,
    Figure,
    Heading,
    Look,
    Paragraph,
    Tabular,
    Verbatim,
)
from reportgen.document.text import RAISED_DIGITS, Inline, Link, Math, Note, Styled, Text, lowered, plain
from reportgen.writers import tables, verbatim
from reportgen.writers.fonts import text_width
from reportgen.writers.maths.html import typeset, typeset_parts
from reportgen.writers.paper import CAPTION_SIZE, NOTE_SIZE, TEXT_WIDTH
from reportgen.writers.pictures import SVG, data_url, figure_size, image_of
from reportgen.writers.templates import Templates
from reportgen.writers.xml import escaped

_TAGS = {
    "strong": "strong",
    "emphasis": "em",
    "variable": "var",
    "code": "code",
    "subscript": "sub",
    "superscript": "sup",
}
_BARE_DECIMAL = re.compile(r"(?<=[\s\[−])\.\d+")  # APA's ".05", which Pango would break after the point
_NUMBER = re.compile(rf"(−?)([\d,.]+%?)(\s×\s10([{RAISED_DIGITS}]+))?")
# These go with the markup, so that an author's own screen.css need not have them.
_SCREEN_RULES = (
    "td.number{text-align:center;padding-left:.45em}.digits{display:inline-block;text-align:right}"
    "[data-shown]::before{content:attr(data-shown);content:attr(data-shown)/''}"
    "[data-shown]>span{display:inline-block;width:0;text-indent:-3em;clip-path:inset(50%)}"
)
_BEFORE_SPAN = re.compile(" (<(?:var|em|i|strong|b)>)")
_DIGITS_BOX = '<span class="digits" style="min-width:{:.2f}em;margin-right:{:.2f}em">{}</span>'
_LABEL = "Figure 1. "
_INDENT = 22.0  # points that a list or a callout takes from the line, at most


class Cell(NamedTuple):
    text: Markup
    classes: str


class Row(NamedTuple):
    cells: list[Cell]
    classes: str


class TablePart(NamedTuple):
    widths: list[float]
    headers: list[Cell]
    rows: list[Row]


def html(text: Text) -> Markup:
    return Markup("".join(map(_inline, text)))


def _inline(inline: Inline) -> str:
    match inline:
        case str():
            return _BARE_DECIMAL.sub(r'<span class="whole">\g<0></span>', escaped(inline))
        case Styled(style, content):
            return f"<{_TAGS[style]}>{html(content)}</{_TAGS[style]}>"
        case Link(target, content):
            return f'<a href="{escape(target)}">{html(content)}</a>' if inline.safe else html(content)
        case Note(content):
            return f'<span class="footnote">{html(content)}</span>'
        case Math(tex):
            return typeset(tex).html
    return ""


def _copyable(cell: Text) -> Markup:
    """A number that looks like −1.2 × 10⁻⁵ and is copied as -1.2e-5, which a spreadsheet can read."""
    number = _NUMBER.fullmatch(cell[0]) if len(cell) == 1 and isinstance(cell[0], str) else None
    if not number:
        return Markup(re.sub(r"(?<=[\d%])\sto\s", "\u00a0to ", html(cell)))  # a phone may wrap an interval
    minus, digits, times, power = number.groups()
    both = '<span class="whole" data-shown="{}"><span>{}</span></span>'.format
    return Markup((minus and both(minus, "-")) + digits + (both(times, f"e{lowered(power)}") if times else ""))


def _inline_svg(content: bytes, alt: str, attributes: str) -> Markup:
    return Markup(f'<svg role="img" aria-label="{escaped(alt)}"{attributes}{content.decode().partition("<svg")[2]}')


@dataclass
class BlockMarkup:
    templates: Templates
    look: Look
    paged: bool

    def __post_init__(self) -> None:
        # Each padding that lines up a decimal point is a class, because a style for each cell is slow to lay out.
        self._pads: set[int] = set()

    def blocks(self, blocks: Iterable[Block], room: float = TEXT_WIDTH) -> Markup:
        return Markup("\n").join(self._block(block, room) for block in blocks)

    def css(self) -> str:
        """Rules for the classes that the blocks so far have used."""
        if not self.paged:
            return _SCREEN_RULES
        return "".join(f"td.p{pad}{{padding-right:{pad / 100}em}}" for pad in sorted(self._pads))

    def _block(self, block: Block, room: float) -> Markup:
        render = self.templates.render
        indent = _INDENT * self.look.font_size / 10.5
        match block:
            case Heading(text, level, id, number):
                level = min(level, 5)
                return render("heading.html", text=html(text), words=plain(text), level=level, id=id, number=number)
            case Paragraph():
                one_line = self.paged and not self._wraps(block.text, 1, room)
                return render("paragraph.html", text=self._words(block), leads_in=block.leads_in, one_line=one_line)
            case Bullets(items, numbered, start):
                shown = [self._item(item, room - indent) for item in items]
                return render("list.html", items=shown, numbered=numbered, start=start)
            case Callout(tone, title, blocks):
                return render("callout.html", tone=tone, title=html(title), body=self.blocks(blocks, room - indent))
            case Tabular():
                return self._table(block, 4 * room if self.look.wide else room)  # never split: it scrolls
            case Figure():
                return self._figure(block, room)
            case Verbatim():
                listing = verbatim.fit(block, self.look.font_size, room)
                size = round(listing.size / self.look.font_size, 3)
                return render("verbatim.html", text=listing.text, id=block.id, size=size, short=listing.short)
            case Equation():
                return self._equation(block, room)

    def _item(self, blocks: tuple[Block, ...], room: float) -> Markup:
        if len(blocks) == 1 and isinstance(blocks[0], Paragraph):
            return self._words(blocks[0])
        return self.blocks(blocks, room)

    def _words(self, paragraph: Paragraph) -> Markup:
        if not self.paged:
            return html(paragraph.text + paragraph.see)
        # Where only the space at the end of a run of text overflows, WeasyPrint breaks the line after its first word.
        return Markup(_BEFORE_SPAN.sub(r"\1 ", str(html(paragraph.text))))

    def _equation(self, equation: Equation, room: float) -> Markup:
        parts = typeset_parts(equation.parts)
        long = sum(part.width for part in parts) * self.look.font_size > 0.97 * room
        return self.templates.render("equation.html", parts=[Markup(p.html) for p in parts], id=equation.id, long=long)

    def _figure(self, figure: Figure, room: float) -> Markup:
        return self.templates.render(
            "figure.html",
            id=figure.id,
            number=figure.number,
            caption=html(figure.caption),
            long_caption=self._wraps((_LABEL, *figure.caption), CAPTION_SIZE, room),
            picture=self._picture(figure, room),
            drawn=image_of(figure).drawn,
        )

    def _wraps(self, text: Text, size: float, room: float) -> bool:
        """A caption of one line is centred, and a longer one is set as a paragraph."""
        return text_width(text) * size * self.look.font_size > room

    def _picture(self, figure: Figure, room: float) -> Markup:
        image = image_of(figure)
        if image.drawn and image.media_type == SVG and not self.paged:
            # Inside the page, a plot's labels can use the page's fonts.
            narrow = _inline_svg(image.narrow, figure.alt, ' class="narrow" display="none"') if image.narrow else ""
            return _inline_svg(image.content, figure.alt, ' class="wide"' if narrow else "") + narrow
        url = data_url(image.media_type, image.content)
        rem = figure_size(figure, self.look, room)[0] / self.look.font_size
        return Markup('<img alt="{}" style="width:{:.3f}rem" src="{}">').format(figure.alt, rem, url)

    def _table(self, table: Tabular, room: float) -> Markup:
        fitted = tables.fit(table, self.look.font_size, room)
        return self.templates.render(
            "table.html",
            id=table.id,
            number=table.number,
            caption=html(table.caption),
            long_caption=self._wraps((_LABEL, *table.caption), CAPTION_SIZE, room),
            note=html(table.note),
            long_note=self._wraps(table.note, NOTE_SIZE, room),
            parts=[self._part(table, fitted, part) for part in fitted.parts],
            size=round(fitted.size / self.look.font_size, 4),
            continued=tables.continued(table),
            paged=self.paged,
            strip=tables.is_strip(table),
        )

    def _part(self, table: Tabular, fitted: tables.Fitted, part: tables.Part) -> TablePart:
        headers, columns = [], []
        for index, width in zip(part.columns, part.widths, strict=True):
            column, measured = table.columns[index], fitted.measured[index]
            align = tables.alignment(column, measured)
            headers.append(Cell(html(column.header), align))
            classes = [align] * len(table.rows)
            show = html if self.paged else _copyable
            texts = [show(row[index]) for row in table.rows] if index else _row_labels(table, width, show)
            if measured.figures and self.paged:
                pads = [int(100 * measured.padding(row, width)) for row in range(len(table.rows))]
                self._pads.update(pads)
                classes = [f"number p{pad}" for pad in pads]
            elif measured.figures:
                # A browser chooses the column's width, so boxes of one size are centred in it, as the header is.
                classes = ["number range" if any("to " in text for text in texts) else "number"] * len(texts)
                texts = [
                    Markup(_DIGITS_BOX.format(measured.figures - pad, pad, text))
                    for pad, text in zip(measured.pads, texts, strict=True)
                ]
            columns.append(list(map(Cell, texts, classes)))
        rows = [
            Row([cells[i] for cells in columns], _row_classes(table, fitted, i)) for i in tables.rows_of(table, part)
        ]
        return TablePart([int(100 * width) / 100 for width in part.widths], headers, rows)


def _row_labels(table: Tabular, width: float, show: Callable[[Text], Markup]) -> list[Markup]:
    """A label that wraps runs on into the empty cell below, so that it does not part an estimate from its error."""
    labels = []
    for number, row in enumerate(table.rows):
        label = show(row[0])
        if tables.continues(table, number + 1) and text_width(row[0]) > width - tables.GUTTER:
            label = Markup('<div class="overhang">{}</div>').format(label)
        labels.append(label)
    return labels


def _row_classes(table: Tabular, fitted: tables.Fitted, row: int) -> str:
    applies = {
        "emphasized": row in table.emphasized,
        "continues": tables.continues(table, row),
        "keep": row in fitted.kept_with_next,
    }
    return " ".join(name for name in applies if applies[name])
