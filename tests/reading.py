"""A document as the plain text that a reader would see."""

from reportgen.document.blocks import Callout, Equation, Figure, Heading, Paragraph, Tabular, Verbatim
from reportgen.document.text import plain
from reportgen.document.walk import walk


def text_of(document):
    lines = [document.title, *(line for block in walk(document.abstract + document.blocks) for line in _lines(block))]
    return "\n".join(lines).replace("\u00a0", " ")


def _lines(block):
    match block:
        case Heading() | Paragraph():
            return [plain(block.text)]
        case Tabular():
            rows = [[column.header for column in block.columns], *block.rows]
            return [plain(block.caption), *(" | ".join(map(plain, row)) for row in rows), plain(block.note)]
        case Figure():
            return [plain(block.caption)]
        case Verbatim():
            return [block.text]
        case Equation():
            return [" ".join(block.parts)]
        case Callout():
            return [plain(block.title)]
    return []
