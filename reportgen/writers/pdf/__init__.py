"""The PDF, laid out by WeasyPrint from the same templates as the HTML."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from io import BytesIO
from typing import Any

from reportgen.document.blocks import Document
from reportgen.writers.page import SPECIMEN, Page
from reportgen.writers.paper import TOP, Paper
from reportgen.writers.pdf import engine
from reportgen.writers.pdf.extents import Estimator
from reportgen.writers.pdf.floats import reading_order

_POINTS_PER_PIXEL = 0.75
_WIDEST_GAP = 0.33  # of a page; a wider one is worth laying out again


def write(document: Document, stem: str) -> dict[str, bytes]:
    created = document.created.astimezone(UTC)
    attachments = [
        engine.library().Attachment(
            file_obj=BytesIO(attachment.content),
            url_fetcher=engine.fetcher(),
            name=attachment.name,
            description=attachment.description,
            created=created,
            modified=created,
        )
        for attachment in document.attachments
    ]
    return {f"{stem}.pdf": _paginated(document).printed.write_pdf(attachments=attachments, pdf_tags=True)}


def warm_up() -> None:
    """Import WeasyPrint, and load the templates, the fonts and the styles, ahead of need."""
    _paginated(SPECIMEN)


@dataclass(frozen=True)
class Layout:
    printed: Any  # WeasyPrint's document
    spans: dict[int, list[tuple[int, float, float]]]  # each block's page, top and bottom, on every page it is on
    gap: float  # the most that is left empty at the foot of a page, as a share of it


def _paginated(document: Document) -> Layout:
    engine.library()
    page, estimator = Page(document, paged=True), Estimator(document.look)
    height = Paper.of(document.look).text_height
    extents = [estimator.extent(block) for block in document.blocks]
    order = reading_order(document.blocks, extents, estimator.front(document), height)
    first = lay_out(page, order, height)
    if first.gap <= _WIDEST_GAP or not first.spans.get(0):
        return first
    # The author's CSS or templates can put the estimates out. The blocks have now been measured, so try once more.
    for index, spans in first.spans.items():
        if len(spans) == 1:
            extents[index] = extents[index].scaled_to(spans[0][2] - spans[0][1])
    better = reading_order(document.blocks, extents, first.spans[order[0]][0][1] - 11, height)
    return first if better == order else min(first, lay_out(page, better, height), key=lambda layout: layout.gap)


def lay_out(page: Page, order: Sequence[int], height: float) -> Layout:
    printed = engine.lay_out(page.html(order), page.sheets, page.plots)
    spans: dict[int, list[tuple[int, float, float]]] = {}
    feet = []
    for number, sheet in enumerate(printed.pages):
        foot = None
        for index in order:
            if box := sheet.anchors.pop(f"block:{index}", None):
                top, foot = (pixels * _POINTS_PER_PIXEL - TOP for pixels in box[1::2])
                spans.setdefault(index, []).append((number, top, foot))
        feet.append(height if foot is None else foot)
    return Layout(printed, spans, 1 - min(feet[:-1], default=height) / height)
