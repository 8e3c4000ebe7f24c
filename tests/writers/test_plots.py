from dataclasses import replace

import numpy as np
import pypdfium2

from reportgen.document.plots import Axis, Band, Bars, Line, Panel, Plot, Points, Rule
from reportgen.drawing.figure import draw_all
from reportgen.writers import write
from reportgen.writers.pdf.plots import plain_plot
from tests.writers.samples import document, figure


def drawn():
    x = np.linspace(0, 10, 40)
    layers = (
        Band(x, x - 2, "fit", y_end=x + 2),
        Bars(x[:3] * 9, np.zeros(3), 1, x_end=x[:3] * 9 + 1, y_end=np.array([3.0, 5, 4])),
        Points(x, x + np.sin(5 * x), 2, label="Observed"),
        Line(x, 3 * x - 9, "fit", label="Fitted", dashed=True),
        Rule(y=5),
    )
    panel = Panel(Axis("Weight (kg)"), Axis("Économie <b>", limits=(0, 10)), layers, "Title")
    return draw_all([Plot((panel,))], "svg")[0]


def pixels(image):
    page = pypdfium2.PdfDocument(write("pdf", document(figure(image)), "report")["report.pdf"])[0]
    assert "Weight (kg)" in page.get_textpage().get_text_range()
    return np.asarray(page.render(scale=4).to_pil().reduce(8), dtype=int)


def test_a_plot_written_directly_looks_as_the_general_renderer_draws_it():
    image = drawn()
    general = replace(image, content=image.content.replace(b"</svg>", b"<g/></svg>"))
    assert plain_plot(image.content) is not None
    assert plain_plot(general.content) is None
    ours, theirs = pixels(image), pixels(general)
    assert (ours < 240).mean() > 0.02
    assert np.abs(ours - theirs).max() < 60
    assert np.abs(ours - theirs).mean() < 0.1
