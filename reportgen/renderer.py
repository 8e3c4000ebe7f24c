"""From a document to its files: in this process, or in a second one that loads the slow libraries meanwhile."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from reportgen import workers, writers
from reportgen.errors import OutputError
from reportgen.outcome import Outcome

if TYPE_CHECKING:
    from reportgen.document.blocks import Document


@dataclass(frozen=True)
class Renderer:
    executor: Executor | None = None

    def warm_up(self, formats: Sequence[str]) -> None:
        if self.executor:
            self.executor.submit(_warm_up, pages_among(formats))

    def pages(self, document: Document, formats: Sequence[str], stem: str) -> Outcome:
        if not self.executor:
            return _pages(document, formats, stem)
        try:
            return self.executor.submit(_pages, document, formats, stem).result()
        except BrokenExecutor:
            died = OutputError("the process that lays out the pages died, perhaps for lack of memory.")
            return Outcome(errors=[died])


def pages_among(formats: Sequence[str]) -> list[str]:
    return [format for format in formats if format in writers.PICTURES]


@contextmanager
def early_renderer(formats: Sequence[str]) -> Iterator[Renderer]:
    """A renderer that is ready by the time the models are fitted. With no formats given, pages are expected."""
    if formats and not pages_among(formats):
        yield Renderer()
        return
    with workers.second_process() as executor:
        executor.submit(_warm_up, ["html"])  # what the PDF needs too; the spec says the rest in a moment
        yield Renderer(executor)


def _warm_up(formats: Sequence[str]) -> None:
    import_module("reportgen.drawing.figure")
    for format in formats:
        writers.warm_up(format)


def _pages(document: Document, formats: Sequence[str], stem: str) -> Outcome:
    from reportgen.drawing.figure import illustrated

    kinds = dict.fromkeys(map(writers.PICTURES.__getitem__, formats))
    drawn = {kind: illustrated(document, kind, phones="html" in formats) for kind in kinds}
    outcome = Outcome()
    for format in formats:
        try:
            outcome.files.update(writers.write(format, drawn[writers.PICTURES[format]], stem))
            outcome.remarks.update(filter(None, [writers.remark(format)]))
        except OutputError as error:
            outcome.errors.append(error)
    return outcome
