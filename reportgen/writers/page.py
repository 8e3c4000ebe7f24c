"""A whole document as one HTML page."""

from __future__ import annotations

from datetime import UTC, datetime

from markupsafe import Markup

from reportgen.document.blocks import (
    Bullets,
    Callout,
    Document,
    Equation,
    Heading,
    Paragraph,
    TableColumn,
    Tabular,
    Verbatim,
)
from reportgen.document.text import Styled, plain
from reportgen.writers import fonts
from reportgen.writers.ending import split_ending
from reportgen.writers.markup import BlockMarkup
from reportgen.writers.outline import outline, running_title
from reportgen.writers.paper import BOTTOM, LEADING, LOGO, TOP, Paper
from reportgen.writers.pictures import data_url, printed_size
from reportgen.writers.templates import Templates

END = "end-of-report"  # the id of the place where the printed text ends
# Laying this out loads what nearly every report needs.
SPECIMEN = Document(
    "Specimen",
    (
        Heading(("a",)),
        Paragraph((Styled("emphasis", ("a",)), Styled("code", ("a",)))),
        Callout("note", ("a",), (Bullets(((Equation(("a",)),),)),)),
        Tabular("", ("a",), (TableColumn(("a",)),), ((("1",),),)),
        Verbatim("a"),
    ),
    datetime.fromtimestamp(0, UTC),
)


class Page:
    def __init__(self, document: Document, paged: bool) -> None:
        self._document = document
        self._paged = paged
        self._templates = Templates(document.look.templates)
        self._markup = BlockMarkup(self._templates, document.look, paged)
        self.sheets = "\n".join(map(self._templates.source, ("base.css", "print.css" if paged else "screen.css")))
        self.tight = self._templates.source("tight.css")  # to follow them in a second try

    def html(self) -> str:
        document, entries = self._document, outline(self._document)
        parts = {
            "heading": self._heading(),
            "contents": self._templates.render("contents.html", entries=entries) if entries else Markup(),
            "body": self._body(),
        }
        # The PDF is handed its fonts and shipped styles apart, so that it loads them once for many reports.
        shipped = "" if self._paged else fonts.embedded("".join(parts.values()), document.look.css) + self.sheets
        shipped += self._templates.source("wide.css") if document.look.wide else ""
        css = "\n".join((shipped, self._settings(), self._markup.css(), document.look.css))
        page = self._templates.render(
            "page.html",
            title=document.title,
            authors=document.authors,
            created=document.created.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            styles=Markup(css.replace("</", "<\\/")),  # so that no CSS can close its element
            **parts,
        )
        return str(page)

    def _body(self) -> Markup:
        if not self._paged:
            return self._markup.blocks(self._document.blocks)
        return Markup('{}\n<div class="ending">{}<div id="{}" style="position:absolute"></div></div>').format(
            *map(self._markup.blocks, split_ending(self._document)), END
        )

    def _heading(self) -> Markup:
        document, logo = self._document, self._document.look.logo
        return self._templates.render(
            "title.html",
            title=document.title,
            running_title=running_title(document),
            subtitle=document.subtitle,
            home="" if self._paged else plain(document.home),
            authors=document.authors,
            details=document.details,
            logo=data_url(logo.media_type, logo.content) if logo else "",
            abstract=self._markup.blocks(document.abstract),
        )

    def _settings(self) -> str:
        look, paper = self._document.look, Paper.of(self._document.look)
        logo = f".logo{{width:{printed_size(look.logo, 'logo', *LOGO)[0]:.1f}pt}}" if look.logo else ""
        printed = (
            f"@page{{size:{look.paper};margin:{TOP}pt {paper.side:.3f}pt {BOTTOM}pt}}"
            f"html{{font-size:{look.font_size}pt}}body{{line-height:{LEADING * look.line_spacing:.3f}}}{logo}"
        )
        if self._paged:
            return printed
        return (
            f"html{{font-size:{look.font_size / 10.5 * 110:.1f}%}}{logo}"
            f"body{{line-height:{max(1.45, LEADING * look.line_spacing):.3f}}}@media print{{{printed}}}"
        )
