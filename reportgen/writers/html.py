"""One HTML file that needs nothing else."""

from reportgen.document.blocks import Document
from reportgen.writers.page import SPECIMEN, Page


def write(document: Document, stem: str) -> dict[str, bytes]:
    return {f"{stem}.html": Page(document, paged=False).html().encode()}


def warm_up() -> None:
    """Compile the templates ahead of need."""
    Page(SPECIMEN, paged=False).html()
