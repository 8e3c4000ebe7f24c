"""Where a document's plots are drawn: in this process, or in a second one that loads matplotlib meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen import workers

if TYPE_CHECKING:
    from reportgen.document.blocks import Image
    from reportgen.document.plots import Plot


@dataclass(frozen=True)
class Easel:
    executor: Executor | None = None

    def start(self, plots: Sequence[Plot], kind: str) -> Callable[[], list[Image]]:
        """Begin to draw, and return a function that waits for the images."""
        if self.executor:
            return self.executor.submit(_draw, plots, kind).result
        return lambda: _draw(plots, kind)


@contextmanager
def second_process() -> Iterator[Easel]:
    """An easel that is ready by the time the data has been read and the models fitted."""
    with workers.pool(1) as executor:
        executor.submit(_draw, (), "svg")
        yield Easel(executor)


def _draw(plots: Sequence[Plot], kind: str) -> list[Image]:
    from reportgen.drawing.figure import draw_all

    return draw_all(plots, kind)
