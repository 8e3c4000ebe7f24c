"""A whole document as one HTML page."""

from __future__ import annotations

from datetime import UTC

from reportgen.document.blocks import Document, Heading
from reportgen.document.text import plain
from reportgen.writers import fonts
from reportgen.writers.markup import Renderer, style_sheet
from reportgen.writers.paper import BOTTOM, LEADING, TOP, Paper
from reportgen.writers.pictures import data_url
from reportgen.writers.templates import Templates

_RUNNING_TITLE = 60  # characters


def page(document: Document, templates: Templates, sheets: str, paged: bool) -> str:
    """`sheets` is the CSS to put in the page, ahead of the document's own settings."""
    look = document.look
    renderer = Renderer(templates, look, paged)
    heading = templates.render(
        "title.html",
        title=document.title,
        running_title=running_title(document),
        subtitle=document.subtitle,
        authors=document.authors,
        details=document.details,
        logo=data_url(look.logo.media_type, look.logo.content) if look.logo else "",
        abstract=renderer.blocks(document.abstract),
    )
    entries = [
        {"id": block.id, "number": block.number, "level": block.level, "text": plain(block.text)}
        for block in document.blocks
        if isinstance(block, Heading) and block.level <= 2 and block.id
    ]
    contents = templates.render("contents.html", entries=entries) if document.contents and entries else ""
    body = renderer.blocks(document.blocks)
    faces = "" if paged else fonts.embedded(heading + body)
    return templates.render(
        "page.html",
        title=document.title,
        authors=document.authors,
        created=document.created.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        styles=style_sheet(faces + sheets + _settings(document, paged) + renderer.css() + "\n" + look.css),
        heading=heading,
        contents=contents,
        body=body,
    )


def running_title(document: Document) -> str:
    title = document.title
    return title if len(title) <= _RUNNING_TITLE else title[:_RUNNING_TITLE].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def _settings(document: Document, paged: bool) -> str:
    look, paper = document.look, Paper.of(document.look)
    printed = (
        f"@page{{size:{look.paper};margin:{TOP}pt {paper.side:.3f}pt {BOTTOM}pt}}"
        f"html{{font-size:{look.font_size}pt}}body{{line-height:{LEADING * look.line_spacing:.3f}}}"
    )
    if paged:
        return printed
    return (
        f"html{{font-size:{look.font_size / 10.5 * 110:.1f}%}}"
        f"body{{line-height:{max(1.45, LEADING * look.line_spacing):.3f}}}@media print{{{printed}}}"
    )
