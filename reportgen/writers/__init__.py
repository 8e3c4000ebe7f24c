"""Writers lay out a document's blocks in a file format. Each is imported only when asked for."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.document.blocks import Document

_MODULES = {"html": "html", "pdf": "pdf", "docx": "word", "md": "markdown"}

# The kind of picture that each format wants its figures drawn as.
PICTURES = {"html": "svg", "pdf": "svg", "docx": "png", "md": "png"}


def write(format: str, document: Document, stem: str) -> dict[str, bytes]:
    """The files of one format, by name."""
    files: dict[str, bytes] = _writer(format).write(document, stem)
    return files


def remark(format: str) -> str | None:
    """A line for the user, where a format was not written in the usual way."""
    say = getattr(_writer(format), "remark", None)
    return say() if say else None


def warm_up(format: str) -> None:
    """Load what a format needs, ahead of the document."""
    if prepare := getattr(_writer(format), "warm_up", None):
        prepare()


def _writer(format: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[format]}")
