"""Documents to lay out, made without any analysis."""

import random
from datetime import UTC, datetime
from io import BytesIO

from PIL import Image as Bitmap

from reportgen.document.blocks import (
    Bullets,
    Callout,
    Document,
    Equation,
    Figure,
    Heading,
    Image,
    Paragraph,
    TableColumn,
    Tabular,
    Verbatim,
)
from reportgen.document.text import Link, Math, Styled

CREATED = datetime(2024, 3, 4, 23, 30, tzinfo=UTC)
AWKWARD = ("<script>alert(1)</script>", "a*b*c", "$10-$20", "{{ x }}", "_base", "[a](b)", "x|y", "&amp;", "`t`", "a\\b")
_WORDS = "the model fits these rows with a small error and each slope is given beside its interval"


def document(*blocks, **fields):
    return Document(**{"title": "Fuel economy", "blocks": blocks, "created": CREATED, **fields})


def paragraph(words, seed=0):
    return Paragraph((" ".join(random.Random(seed).choices(_WORDS.split(), k=words)) + ".",))


def table(headers, rows, id="table", number=1, **fields):
    columns = tuple(TableColumn((h,), "decimal" if i else "left") for i, h in enumerate(headers))
    cells = tuple(tuple((cell,) for cell in row) for row in rows)
    return Tabular(id, ("A caption.",), columns, cells, number=number, **fields)


def svg(inches):
    height = 72 * inches
    content = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="468pt" height="{height}pt" viewBox="0 0 468 {height}">'
        f'<path d="M 1 1 L 467 1 L 467 {height - 1} L 1 {height - 1} z" style="fill: #dddddd"/>'
        '<text x="20" y="20" style="font-size: 9px; font-family: \'Report Serif\'">Axis label</text></svg>'
    )
    return Image("image/svg+xml", content.encode(), drawn=True)


def png(inches=2.0, width=1300):
    content = BytesIO()
    Bitmap.new("L", (width, int(200 * inches)), 220).save(content, "png", dpi=(200, 200))
    return Image("image/png", content.getvalue(), drawn=True)


def figure(picture, number=1):
    return Figure(f"figure_{number}", (f"Plot number {number}.",), f"Description {number}", picture, number)


def everything(picture, **fields):
    """Every kind of block, with the awkward strings in every place that holds text."""
    awkward = " ".join(AWKWARD)
    link = Link("#table", ("Table 1",))
    return document(
        Heading((awkward,), 1, "first", "1"),
        Paragraph((awkward, " ", Styled("emphasis", (awkward,)), " ", Styled("code", (awkward,)))),
        Paragraph(("See ", link, " for ", Math(r"R^2"), " and ", Link("javascript:alert(1)", ("this",)), ".")),
        Callout(
            "warning", ("Take care",), (Bullets(((paragraph(5),), (paragraph(30), Bullets(((paragraph(3),),), True)))),)
        ),
        Heading(("Results",), 2, "results", "1.1"),
        Equation((r"\widehat{\text{mpg}} = 37.3", r"- 5.34\,\text{wt}"), "equation"),
        table(["Term", AWKWARD[0]], [[name, "1.5"] for name in AWKWARD], note=("A note.",), emphasized=frozenset({1})),
        figure(picture),
        Verbatim("Call:\n\tlm(y ~ x)\n```\n" + awkward, "summary"),
        **{"title": awkward, "authors": ("Ann Åberg",), "abstract": (paragraph(20),), "contents": True, **fields},
    )


def _grid(rows, columns, value):
    return [[f"row{row}", *(value(row, column) for column in range(columns))] for row in range(rows)]


SHAPES = {
    "twelve models": table(
        ["Term", *(f"polynomial (degree {n})" for n in range(12))],
        _grid(6, 12, lambda r, c: f"−{r}{c}.125 (0.0{c}1{r})"),
    ),
    "forty rows": table(["Level", "n", "Share"], _grid(40, 2, lambda r, c: f"{7 ** (r % 7) + c:,}.{r}")),
    "five hundred rows": table(["Term", "Estimate"], _grid(500, 1, lambda r, c: f"{r}.5")),
    "long names": table(
        ["Term", "W" * 80, "m" * 80, "p"],
        [[f"{n}" + "Wide_name" * 9, f"{n}1.5", f"{n}2.5", f"0.{n}"] for n in range(3)],
    ),
    "extreme values": table(
        ["Term", *"abcdefgh"],
        _grid(4, 8, lambda r, c: f"−{r}.{c}3\u00a0×\u00a010⁻⁹" if r % 2 else f"{c + 1}23,456,789,012,34{r}"),
    ),
}
