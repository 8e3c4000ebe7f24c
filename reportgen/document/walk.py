"""Going through a document's blocks in reading order, inside lists and callouts too."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from reportgen.document.blocks import Block, Bullets, Callout, Figure, Heading, Paragraph, Tabular
from reportgen.document.text import Inline, Link, Note, Styled, Text


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Bullets):
            yield from walk(inner for item in block.items for inner in item)
        elif isinstance(block, Callout):
            yield from walk(block.blocks)
        yield block


def map_blocks(blocks: Iterable[Block], change: Callable[[Block], Block]) -> tuple[Block, ...]:
    def visit(block: Block) -> Block:
        if isinstance(block, Bullets):
            block = replace(block, items=tuple(map_blocks(item, change) for item in block.items))
        elif isinstance(block, Callout):
            block = replace(block, blocks=map_blocks(block.blocks, change))
        return change(block)

    return tuple(map(visit, blocks))


def map_inlines(block: Block, change: Callable[[Inline], Text]) -> Block:
    """One block with each plain piece of its text, and each note, replaced. Blocks inside it stay as they are."""

    def text(old: Text) -> Text:
        new: list[Inline] = []
        for inline in old:
            if isinstance(inline, Styled | Link | Note):
                inline = replace(inline, content=text(inline.content))
            new += [inline] if isinstance(inline, Styled | Link) else change(inline)
        return tuple(new)

    match block:
        case Paragraph():
            return replace(block, text=text(block.text), see=text(block.see))
        case Heading():
            return replace(block, text=text(block.text))
        case Figure():
            return replace(block, caption=text(block.caption))
        case Tabular():
            caption = text(block.caption)
            columns = tuple(replace(column, header=text(column.header)) for column in block.columns)
            rows = tuple(tuple(map(text, row)) for row in block.rows)
            return replace(block, caption=caption, columns=columns, rows=rows, note=text(block.note))
    return block


def map_text(blocks: Iterable[Block], change: Callable[[Inline], Text]) -> tuple[Block, ...]:
    return map_blocks(blocks, lambda block: map_inlines(block, change))


def inlines(blocks: Iterable[Block]) -> list[Inline]:
    found: list[Inline] = []

    def keep(inline: Inline) -> Text:
        found.append(inline)
        return (inline,)

    map_text(blocks, keep)
    return found
