"""Where a document's plots are drawn: in this process, or in a second one that loads matplotlib meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from reportgen import workers

if TYPE_CHECKING:
    from reportgen.document.blocks import Block, Document, Image
    from reportgen.document.plots import Plot


@dataclass(frozen=True)
class Easel:
    executor: Executor | None = None

    def start(self, document: Document, kind: str) -> Callable[[], Document]:
        """Begin to draw, and return a function that waits for the document with images in place of its plots."""
        # These load numpy, which must not delay the start of the second process.
        from reportgen.document.blocks import Figure, Image
        from reportgen.document.walk import map_blocks, walk

        figures = (block for block in walk(document.abstract + document.blocks) if isinstance(block, Figure))
        plots = [figure.picture for figure in figures if not isinstance(figure.picture, Image)]
        pending = self.executor.submit(_draw, plots, kind) if self.executor else None

        @cache
        def finished() -> Document:
            images = iter(pending.result() if pending else _draw(plots, kind))

            def fill(block: Block) -> Block:
                waiting = isinstance(block, Figure) and not isinstance(block.picture, Image)
                return replace(block, picture=next(images)) if waiting and isinstance(block, Figure) else block

            abstract = map_blocks(document.abstract, fill)
            return replace(document, abstract=abstract, blocks=map_blocks(document.blocks, fill))

        return finished


@contextmanager
def easel_for(formats: Sequence[str]) -> Iterator[Easel]:
    """An easel that is ready by the time the data has been read and the models fitted."""
    if not {"html", "pdf", "docx", "md"}.intersection(formats) or workers.cores() == 1:
        yield Easel()
        return
    with workers.pool(1) as executor:
        executor.submit(_draw, (), "svg")
        yield Easel(executor)


def _draw(plots: Sequence[Plot], kind: str) -> list[Image]:
    from reportgen.drawing.figure import draw_all

    return draw_all(plots, kind)
