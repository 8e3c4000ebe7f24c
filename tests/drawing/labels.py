from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from reportgen.drawing.canvas import Label, _font


def assert_labels_are_clear(canvas):
    """Of one another and of the edge, as matplotlib's own layout of text measures them."""
    page = Figure(figsize=(canvas.width / 72, canvas.height / 72), dpi=200)
    renderer, boxes = FigureCanvasAgg(page).get_renderer(), []
    for x, y, words, align, angle in (mark for mark in canvas.marks if isinstance(mark, Label)):
        style = {"ha": align, "rotation": angle, "rotation_mode": "anchor", "font": _font(), "parse_math": False}
        text = page.text(x / canvas.width, y / canvas.height, words, **style)
        # A text's box is as tall as the font, which is a little more than its ink.
        boxes.append((words, text.get_window_extent(renderer).padded(-3)))
    assert boxes
    assert [text for text, box in boxes if not (page.bbox.contains(*box.min) and page.bbox.contains(*box.max))] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
