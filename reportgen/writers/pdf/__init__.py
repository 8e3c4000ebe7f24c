"""The PDF, laid out by WeasyPrint from the same templates as the HTML."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC
from io import BytesIO
from typing import Any

from reportgen.document.blocks import Document, Tabular
from reportgen.writers.page import SPECIMEN, Page
from reportgen.writers.paper import TOP, Paper
from reportgen.writers.pdf import engine
from reportgen.writers.pdf.extents import Estimator
from reportgen.writers.pdf.floats import WIDEST_GAP, Seen, reading_order

_POINTS_PER_PIXEL = 0.75
_RETRIALS = 2


@contextmanager
def _no_collection() -> Iterator[None]:
    """A layout is many small objects that all live until it ends, so looking for garbage meanwhile only takes time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_no_collection()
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


@_no_collection()
def warm_up() -> None:
    """Import WeasyPrint, and load the templates, the fonts and the styles, ahead of need."""
    _paginated(SPECIMEN)


@dataclass(frozen=True)
class Layout:
    printed: Any  # WeasyPrint's document
    blocks: list[Seen]
    gaps: dict[int, float]  # by page, the wide ones at its foot, as shares of a page


def _paginated(document: Document) -> Layout:
    page, estimator = Page(document, paged=True), Estimator(document.look)
    height = Paper.of(document.look).text_height
    extents, front = [estimator.extent(block) for block in document.blocks], estimator.front(document)
    order = reading_order(document.blocks, extents, front, height)
    best = last = lay_out(page, order, height)
    # Estimates can be out, above all under the author's CSS or templates. Each trial corrects them.
    for _ in range(_RETRIALS):
        if not best.gaps:
            break
        pushed = (seen for seen in last.blocks if seen.page - 1 in last.gaps)
        tall = {seen.index for seen in pushed if (seen.height or 0) > WIDEST_GAP * height}
        loose = {index for index in tall if isinstance(document.blocks[index], Tabular)} - page.loose
        for index in loose:
            extents[index] = extents[index].halved()
        better = reading_order(document.blocks, extents, front, height, last.blocks)
        if better == order and not loose:
            break
        page.loose |= loose
        order, last = better, lay_out(page, better, height)
        best = min(best, last, key=lambda layout: sum(layout.gaps.values()))
    return best


def lay_out(page: Page, order: Sequence[int], height: float) -> Layout:
    printed = engine.lay_out(page.html(order), page.sheets, page.plots)
    seen: dict[int, Seen] = {}
    gaps = []
    for number, sheet in enumerate(printed.pages):
        bottom = height
        for index in order:
            if box := sheet.anchors.pop(f"block:{index}", None):
                top, bottom = (pixels * _POINTS_PER_PIXEL - TOP for pixels in box[1::2])
                seen[index] = Seen(index, number, bottom, None if index in seen else bottom - top)
        gaps.append(1 - bottom / height)
    return Layout(printed, list(seen.values()), {page: gap for page, gap in enumerate(gaps[:-1]) if gap > WIDEST_GAP})
