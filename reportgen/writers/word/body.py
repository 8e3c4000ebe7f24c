"""Blocks as WordprocessingML."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from docx.parts.document import DocumentPart

from reportgen.document.blocks import (
    Block,
    Bullets,
    Callout,
    Document,
    Equation,
    Figure,
    Heading,
    Paragraph,
    Tabular,
    Verbatim,
)
from reportgen.document.text import Link
from reportgen.writers import tables, verbatim
from reportgen.writers.ending import split_ending
from reportgen.writers.maths.html import lines_of
from reportgen.writers.maths.omml import omml
from reportgen.writers.outline import outline
from reportgen.writers.paper import LOGO, TEXT_WIDTH
from reportgen.writers.pictures import figure_size, image_of, printed_size
from reportgen.writers.word.lists import INDENT, Lists
from reportgen.writers.word.pictures import picture_xml
from reportgen.writers.word.runs import (
    FIELD_END,
    PLAIN,
    STRONG,
    RunFormat,
    Runs,
    field,
    field_start,
    paragraph,
    run,
    twips,
)
from reportgen.writers.word.table import table_xml

_CALLOUTS = {"note": "Note", "warning": "Warning", "failure": "Failure", "quote": "Quote"}


@dataclass(frozen=True)
class _Place:
    """Where blocks stand: in the body, the abstract, a callout or a list."""

    style: str = "BodyText"
    indent: float = 0
    ending: bool = False  # among the closing blocks, which stay on one page

    @property
    def room(self) -> float:
        return TEXT_WIDTH - self.indent

    @property
    def indented(self) -> str:
        return f'<w:ind w:left="{twips(self.indent)}"/>' if self.indent else ""


class Body:
    def __init__(self, part: DocumentPart, document: Document) -> None:
        self._part = part
        self._document = document
        self._font_size = document.look.font_size
        numbered = (block for block in document.blocks if isinstance(block, Tabular | Figure) and block.number)
        self.runs = Runs(part, {block.id: f"{_kind(block)} {block.number}" for block in numbered})
        self.lists = Lists()

    def whole(self) -> str:
        front = "".join((*self._title(), *self._contents()))
        blocks, ending = split_ending(self._document)
        return front + self._blocks(blocks, _Place()) + self._blocks(ending, _Place(ending=True))

    def _title(self) -> Iterator[str]:
        document = self._document
        if logo := document.look.logo:
            yield paragraph("Figure", picture_xml(self._part, logo, "Logo", printed_size(logo, "logo", *LOGO)))
        lines = {
            "Title": document.title,
            "Subtitle": document.subtitle,
            "Author": ", ".join(document.authors),
            "Date": " · ".join(document.details),
        }
        yield from (paragraph(style, run(text)) for style, text in lines.items() if text)
        if document.abstract:
            yield paragraph("FrontHeading", run("Abstract"))
            yield self._blocks(document.abstract, _Place("Abstract"))

    def _contents(self) -> Iterator[str]:
        """Only Word knows where its pages will break, so it adds their numbers when the field is updated."""
        entries = outline(self._document)
        if entries:
            yield paragraph("FrontHeading", run("Contents"))
        for entry in entries:
            link = self.runs.text((Link(f"#{entry.id}", (f"{entry.number}\u2002{entry.text}".strip(),)),))
            start = field_start('TOC \\o "1-2" \\h \\z') if entry is entries[0] else ""
            end = FIELD_END if entry is entries[-1] else ""
            yield paragraph(f"TOC{entry.level}", start + link + end)

    def _blocks(self, blocks: Iterable[Block], place: _Place) -> str:
        return "".join(self._block(block, place) for block in blocks)

    def _block(self, block: Block, place: _Place) -> str:
        match block:
            case Heading(text, level, id, number):
                words = self.runs.text((f"{number}\u2002", *text) if number else text)
                return paragraph(f"Heading{min(level, 4)}", self.runs.bookmark(id, words))
            case Paragraph(text):
                keep = block.leads_in or place.ending
                return paragraph(place.style, self.runs.text(text), place.indented, keep_next=keep, whole=place.ending)
            case Bullets():
                return "".join(self._list(block, place))
            case Callout(tone, title, blocks):
                heading = paragraph(_CALLOUTS[tone], self.runs.text(title, STRONG), keep_next=True) if title else ""
                return heading + self._blocks(blocks, replace(place, style=_CALLOUTS[tone]))
            case Tabular():
                return "".join(self._table(block, place))
            case Figure():
                image = image_of(block)
                picture = picture_xml(self._part, image, block.alt, figure_size(block, self._document.look, place.room))
                return paragraph("Figure", picture, keep_next=bool(block.caption)) + self._caption(block)
            case Verbatim():
                return self._verbatim(block, place)
            case Equation(parts, id):
                # Word wraps a long equation, but LibreOffice would run it off the page.
                lines = lines_of(parts, 0.85 * place.room / self._font_size)
                maths = (f"<m:oMathPara>{omml(line, display=True)}</m:oMathPara>" for line in lines)
                return "".join(paragraph("Equation", self.runs.bookmark(id, "") + line) for line in maths)

    def _list(self, bullets: Bullets, place: _Place) -> Iterator[str]:
        marker = self.lists.new(bullets, place.indent)
        style = place.style if place.style != "BodyText" else "ListParagraph"
        for item in bullets.items:
            lead = item[0].text if item and isinstance(item[0], Paragraph) else ()
            yield paragraph(style, self.runs.text(lead), marker)
            yield self._blocks(item[1:] if lead else item, replace(place, style=style, indent=place.indent + INDENT))

    def _caption(self, block: Tabular | Figure) -> str:
        if not block.caption:
            return ""
        label, kind = "", _kind(block)
        if block.number:
            number = field(f"SEQ {kind} \\* ARABIC", run(str(block.number), STRONG), STRONG)
            label = self.runs.bookmark(block.id, run(f"{kind} ", STRONG) + number) + run(". ", STRONG)
        return paragraph("Caption", label + self.runs.text(block.caption), keep_next=kind == "Table")

    def _table(self, table: Tabular, place: _Place) -> Iterator[str]:
        fitted = tables.fit(table, self._font_size, place.room)
        yield self._caption(table)
        for index, part in enumerate(fitted.parts):
            if index:
                yield paragraph("Caption", run(tables.continued(table), PLAIN.plus("emphasis")), keep_next=True)
            yield table_xml(table, fitted, part, self.runs, place.room)
        # Two tables with nothing between them would merge.
        yield paragraph("TableNote" if table.note else "TableEnd", self.runs.text(table.note))

    def _verbatim(self, block: Verbatim, place: _Place) -> str:
        listing = verbatim.fit(block, self._font_size, place.room)
        size = RunFormat(size=listing.size)
        lines = (run(line, size) for line in listing.text.split("\n"))
        content = self.runs.bookmark(block.id, f"<w:r>{size.xml}<w:br/></w:r>".join(lines))
        return paragraph("SourceCode", content, place.indented, whole=listing.short)


def _kind(block: Tabular | Figure) -> str:
    return "Table" if isinstance(block, Tabular) else "Figure"
