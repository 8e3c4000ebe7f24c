"""Numbers for sections, tables, figures and notes, and the references that point at them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from reportgen.document.blocks import Block, Figure, Heading, Tabular
from reportgen.document.text import Inline, Link, Note, Reference, Text
from reportgen.document.walk import map_blocks, map_text

_UNNUMBERED = ("section-summary", "section-references", "section-appendix")


def numbered(*parts: Iterable[Block], headings: bool = True) -> list[tuple[Block, ...]]:
    """The parts of one document, numbered straight through, with their references resolved."""
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}
    notes: dict[Text, Note] = {}

    def count(block: Block) -> Block:
        if headings and isinstance(block, Heading) and block.level == 1 and block.id not in _UNNUMBERED:
            counts["Section"] += 1
            return replace(block, number=str(counts["Section"]))
        if isinstance(block, Figure | Tabular) and block.caption:
            word = "Figure" if isinstance(block, Figure) else "Table"
            counts[word] += 1
            id = block.id or f"{word.lower()}_{counts[word]}"
            names[id] = f"{word}\u00a0{counts[word]}"
            return replace(block, id=id, number=counts[word])
        return block

    def resolved(inline: Inline) -> Text:
        if isinstance(inline, Note):
            if inline.content in notes:
                return (notes[inline.content].mark,)
            return (notes.setdefault(inline.content, Note(inline.content, len(notes) + 1)),)
        if not isinstance(inline, Reference):
            return (inline,)
        if inline.target not in names:
            return ()
        link = Link(f"#{inline.target}", (names[inline.target],))
        return (" (", link, ")") if inline.aside else (link,)

    counted = [map_blocks(part, count) for part in parts]
    return [map_text(part, resolved) for part in counted]
