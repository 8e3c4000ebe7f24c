"""The PDF, laid out by WeasyPrint from the same templates as the HTML."""

from __future__ import annotations

import sys
from datetime import UTC
from functools import cache, lru_cache
from io import BytesIO
from typing import Any

from reportgen.document.blocks import Document
from reportgen.errors import OutputError
from reportgen.writers import fonts
from reportgen.writers.page import page
from reportgen.writers.templates import Templates


def write(document: Document, stem: str) -> dict[str, bytes]:
    weasyprint = _weasyprint()
    templates = Templates(document.look.templates)
    html = weasyprint.HTML(string=page(document, templates, "", paged=True), url_fetcher=_fetcher())
    created = document.created.astimezone(UTC)
    attachments = [
        weasyprint.Attachment(
            file_obj=BytesIO(a.content), name=a.name, description=a.description, created=created, modified=created
        )
        for a in document.attachments
    ]
    pdf = html.write_pdf(
        font_config=_fonts(),
        stylesheets=[_sheet(templates.source("base.css") + templates.source("print.css"))],
        attachments=attachments,
    )
    return {f"{stem}.pdf": pdf}


def warm_up() -> None:
    """Import WeasyPrint and load the fonts ahead of need."""
    templates = Templates(None)
    _sheet(templates.source("base.css") + templates.source("print.css"))


@cache
def _weasyprint() -> Any:
    try:
        import weasyprint
    except OSError:
        raise OutputError(f"The PDF needs the Pango library. Install it with: {sys.platform}") from None
    return weasyprint


@cache
def _fetcher() -> Any:
    return _weasyprint().URLFetcher(allowed_protocols={"data"})


@cache
def _fonts() -> Any:
    weasyprint = _weasyprint()
    configuration = weasyprint.text.fonts.FontConfiguration()
    rules = "".join(face.rule((fonts.FOLDER / f"{face.file}.ttf").as_uri()) for face in fonts.FACES)
    weasyprint.CSS(
        string=rules, font_config=configuration, url_fetcher=weasyprint.URLFetcher(allowed_protocols={"file"})
    )
    return configuration


@lru_cache(maxsize=4)
def _sheet(css: str) -> Any:
    return _weasyprint().CSS(string=css, font_config=_fonts(), url_fetcher=_fetcher())
