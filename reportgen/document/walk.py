"""Going through a document's blocks in reading order, inside lists and callouts too."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from reportgen.document.blocks import Block, Bullets, Callout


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
