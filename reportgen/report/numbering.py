"""Numbers for sections, tables and figures, and the references that point at them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from reportgen.document.blocks import Block, Figure, Heading, Tabular
from reportgen.document.text import Inline, Link, Reference, Text
from reportgen.document.walk import map_blocks, map_inlines

_UNNUMBERED = ("section-summary", "section-appendix")


def numbered(*parts: Iterable[Block], headings: bool = True) -> list[tuple[Block, ...]]:
    """The parts of one document, numbered straight through, with their references resolved."""
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}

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

    counted = [map_blocks(part, count) for part in parts]
    return [map_blocks(part, lambda block: map_inlines(block, partial(_linked, names=names))) for part in counted]


def _linked(inline: Inline, names: Mapping[str, str]) -> Text:
    if not isinstance(inline, Reference):
        return (inline,)
    if inline.target not in names:
        return ()
    link = Link(f"#{inline.target}", (names[inline.target],))
    return (" (", link, ")") if inline.aside else (link,)
