"""Real specs of awkward shapes, all the way to the printed page."""

import re
from io import BytesIO

import numpy as np
import pdfplumber
import pytest

from reportgen.document.blocks import Tabular
from reportgen.document.text import plain
from reportgen.pipeline import document_of, read_all, render, study_all
from tests.conftest import job_for
from tests.writers.test_pdf import assert_inside_margins, body, squeezed

x, z, noise = np.random.default_rng(5).normal(size=(3, 160))
y = 3 + x + z + x**2 / 2 + noise * np.exp(z / 2)
LONG = [
    f"{word} {'measured at the far end of the long northern field ' * 2}"[:79] + "x"
    for word in ("Crop", "Rain", "Soil")
]
MARKUP = ["<script>", "a*b*c", "$10-$20", "{{ x }}", "_base"]
TERMS = ["x", "z", "x + z", "x * z", "poly(x, 2)", "poly(x, 3)", "x + I(x^2) + z", "x + I(z^2)", "abs(x)", "exp(z)"]
SHAPES = {
    "twelve models": ([f"y ~ {terms}" for terms in [*TERMS, "x:z", "1"]], {"y": y, "x": x, "z": z}),
    "forty levels": ("y ~ x * site", {"y": y, "x": x, "site": [f"Site {i % 40}" for i in range(160)]}),
    "long names": (
        ["`{}` ~ `{}` * `{}`".format(*LONG), "`{}` ~ `{}`".format(*LONG)],
        dict(zip(LONG, (y, x, np.array(LONG)[np.digitize(z, [-0.5, 0.5])]), strict=True)),
    ),
    "extreme values": (["y ~ x + z", "y ~ x"], {"y": 1e14 * (y + 9), "x": 1e-9 * x, "z": 1e14 * z}),
    "five rows": ("y ~ x", {"y": y[:5], "x": x[:5]}),
    "markup": (
        "`<script>` ~ `a*b*c` + `{{ x }}` + `_base`",
        {"<script>": y, "a*b*c": x, "{{ x }}": z, "_base": MARKUP * 32},
    ),
}


def printed(name, preset):
    models, columns = SHAPES[name]
    job = job_for({"models": models, "report": {"preset": preset}}, columns)
    analysis = study_all(job, read_all(job))
    (content,) = render(job, analysis, ["pdf"]).files.values()
    return document_of(job, analysis), pdfplumber.open(BytesIO(content)).pages


@pytest.mark.parametrize("preset", ["review", "brief"])
@pytest.mark.parametrize("name", SHAPES)
def test_every_cell_is_printed_inside_the_page(name, preset):
    document, pages = printed(name, preset)
    text = squeezed(char for page in pages for char in body(page))
    tables = [block for block in document.blocks if isinstance(block, Tabular)]
    cells = {
        plain(cell) for table in tables for row in (*table.rows, [c.header for c in table.columns]) for cell in row
    }
    assert cells
    assert sorted(cell for cell in cells if squeezed(cell) not in text) == []
    assert_inside_margins(pages)
    assert 2 <= len(re.findall(r"\.(?: |$)", plain(document.blocks[1].text))) <= 5  # sentences in the summary
    assert preset != "brief" or len(pages) <= 2
