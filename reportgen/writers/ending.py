"""The closing blocks, which stay together so that the last page never holds only a few lines."""

from __future__ import annotations

import math
from collections.abc import Iterable

from reportgen.document.blocks import Block, Bullets, Callout, Document, Figure, Heading, Paragraph, Tabular, Verbatim
from reportgen.writers.fonts import text_width
from reportgen.writers.paper import TEXT_WIDTH

_FEWEST_LINES = 8  # as in print.css


def split_ending(document: Document) -> tuple[tuple[Block, ...], tuple[Block, ...]]:
    """The document's blocks in two parts, of which the second is the shortest that makes a last page."""
    blocks, room = document.blocks, TEXT_WIDTH / document.look.font_size
    start = len(blocks)
    while start > 0 and _lines(blocks[start:], room) < _FEWEST_LINES:
        start -= 1
    return blocks[:start], blocks[start:]


def _lines(blocks: Iterable[Block], room: float) -> int:
    """Roughly how many lines of `room` em the blocks take, with the space around a heading or a listing."""
    total = 0
    for block in blocks:
        match block:
            case Paragraph():
                total += math.ceil(text_width(block.text) / (0.9 * room))  # ragged lines are not full
            case Bullets():
                total += sum(_lines(item, room) for item in block.items)
            case Callout():
                total += _lines(block.blocks, room)
            case Tabular():
                total += len(block.rows) + 2
            case Verbatim():
                total += len(block.text.splitlines()) + 1
            case Heading():
                total += 2
            case Figure():
                total += _FEWEST_LINES
            case _:
                total += 1
    return total
