"""Numbers for sections, tables and figures, and the references that point at them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from reportgen.document.blocks import Block, Figure, Heading, Paragraph, Tabular
from reportgen.document.text import Inline, Link, Reference, Styled, Text
from reportgen.document.walk import map_blocks

_UNNUMBERED = ("section-summary", "section-appendix")


def numbered(*parts: Iterable[Block]) -> list[tuple[Block, ...]]:
    """The parts of one document, numbered straight through, with their references resolved."""
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}

    def count(block: Block) -> Block:
        if isinstance(block, Heading) and block.level == 1 and block.id not in _UNNUMBERED:
            counts["Section"] += 1
            return replace(block, number=str(counts["Section"]))
        if isinstance(block, Figure | Tabular) and block.caption:
            word = "Figure" if isinstance(block, Figure) else "Table"
            counts[word] += 1
            id = block.id or f"{word.lower()}_{counts[word]}"
            names[id] = f"{word}\u00a0{counts[word]}"
            return replace(block, id=id, number=counts[word])
        return block

    counted = [map_blocks(part, count) for part in parts]
    return [map_blocks(part, lambda block: _resolved(block, names)) for part in counted]


def _resolved(block: Block, names: Mapping[str, str]) -> Block:
    def text(old: Text) -> Text:
        return tuple(new for inline in old for new in links(inline))

    def links(inline: Inline) -> Iterator[Inline]:
        if isinstance(inline, Styled | Link):
            yield replace(inline, content=text(inline.content))
        elif not isinstance(inline, Reference):
            yield inline
        elif inline.target in names:
            link = Link(f"#{inline.target}", (names[inline.target],))
            yield from (" (", link, ")") if inline.aside else (link,)

    match block:
        case Paragraph() | Heading():
            return replace(block, text=text(block.text))
        case Figure():
            return replace(block, caption=text(block.caption))
        case Tabular():
            columns = tuple(replace(column, header=text(column.header)) for column in block.columns)
            rows = tuple(tuple(map(text, row)) for row in block.rows)
            return replace(block, caption=text(block.caption), columns=columns, rows=rows, note=text(block.note))
    return block
