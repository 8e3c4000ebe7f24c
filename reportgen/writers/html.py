"""One HTML file that needs nothing else."""

from dataclasses import replace

from reportgen.document.blocks import Bullets, Document, Heading
from reportgen.document.text import Inline, Link, Note, Text
from reportgen.document.walk import map_text
from reportgen.writers.page import SPECIMEN, Page


def write(document: Document, stem: str) -> dict[str, bytes]:
    document = replace(document, contents=document.contents or document.screen_contents)
    return {f"{stem}.html": Page(_with_endnotes(document), paged=False).html().encode()}


def _with_endnotes(document: Document) -> Document:
    """A screen has no foot of the page, so the notes close the document."""
    notes = []

    def marked(inline: Inline) -> Text:
        if not isinstance(inline, Note):
            return (inline,)
        notes.append(inline.content)
        return (Link("#notes", (inline.mark,)),)

    abstract, blocks = map_text(document.abstract, marked), map_text(document.blocks, marked)
    ending = (Heading(("Notes",), id="notes"), Bullets.of(notes, numbered=True)) if notes else ()
    return replace(document, abstract=abstract, blocks=blocks + ending)


def warm_up() -> None:
    """Compile the templates ahead of need."""
    Page(SPECIMEN, paged=False).html()
