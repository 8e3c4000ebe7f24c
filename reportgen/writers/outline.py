"""What every format says about a document as a whole: its list of contents and its running title."""

from dataclasses import dataclass

from reportgen.document.blocks import Document, Heading
from reportgen.document.text import plain

_RUNNING_TITLE = 80  # characters


@dataclass(frozen=True)
class ContentsEntry:
    id: str
    number: str
    level: int
    text: str


def outline(document: Document) -> list[ContentsEntry]:
    """Sections and subsections; empty unless the document asks for a list of contents."""
    return [
        ContentsEntry(block.id, block.number, block.level, plain(block.text))
        for block in document.blocks
        if document.contents and isinstance(block, Heading) and block.level <= 2 and block.id
    ]


def running_title(document: Document) -> str:
    title = " ".join(document.title.split())
    return title if len(title) <= _RUNNING_TITLE else title[:_RUNNING_TITLE].rsplit(" ", 1)[0].rstrip(",;:") + "…"
