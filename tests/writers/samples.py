"""Documents to lay out, made without any analysis."""

import random
from datetime import UTC, datetime
from io import BytesIO

from PIL import Image as Bitmap

from reportgen.document.blocks import Document, Figure, Image, Paragraph, TableColumn, Tabular

CREATED = datetime(2024, 3, 4, 23, 30, tzinfo=UTC)
AWKWARD = ("<script>alert(1)</script>", "a*b*c", "$10-$20", "{{ x }}", "_base", "[a](b)", "x|y", "&amp;", "`t`", "a\\b")
_WORDS = "the model fits these rows with a small error and each slope is given beside its interval".split()


def document(*blocks, **fields):
    return Document(**{"title": "Fuel economy", "blocks": blocks, "created": CREATED, **fields})


def paragraph(words, seed=0):
    return Paragraph((" ".join(random.Random(seed).choices(_WORDS, k=words)) + ".",))


def table(headers, rows, id="table", number=1, **fields):
    columns = tuple(TableColumn((h,), "decimal" if i else "left") for i, h in enumerate(headers))
    cells = tuple(tuple((cell,) for cell in row) for row in rows)
    return Tabular(id, ("A caption.",), columns, cells, number=number, **fields)


def svg(inches):
    height = 72 * inches
    content = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="468pt" height="{height}pt" viewBox="0 0 468 {height}">'
        f'<path d="M1 1H467V{height - 1}H1z" fill="#ddd"/>'
        '<text x="20" y="20" style="font-size: 9px; font-family: \'Report Serif\'">Axis label</text></svg>'
    )
    return Image("image/svg+xml", content.encode(), drawn=True)


def png(inches=2.0, width=1300):
    content = BytesIO()
    Bitmap.new("L", (width, int(200 * inches)), 220).save(content, "png", dpi=(200, 200))
    return Image("image/png", content.getvalue(), drawn=True)


def figure(picture, number=1):
    return Figure(f"figure_{number}", (f"Plot number {number}.",), f"Description {number}", picture, number)
