"""One HTML file that needs nothing else."""

from reportgen.document.blocks import Document
from reportgen.writers.page import page
from reportgen.writers.templates import Templates


def write(document: Document, stem: str) -> dict[str, bytes]:
    templates = Templates(document.look.templates)
    sheets = templates.source("base.css") + templates.source("screen.css")
    return {f"{stem}.html": page(document, templates, sheets, paged=False).encode()}
