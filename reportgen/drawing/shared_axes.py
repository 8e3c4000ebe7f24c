"""A grid of equal panels whose axes are labelled only at its left and bottom edges."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.transforms import Bbox

from reportgen.document.plots import Plot
from reportgen.drawing.canvas import LINE_HEIGHT, Canvas, wrap
from reportgen.drawing.legend import Legend
from reportgen.drawing.panel import MeasuredPanel

_TITLE_ROOM = LINE_HEIGHT + 2
_GAP = 4.0  # between rows, so that a title is nearer to its own panel


def draw_with_shared_axes(plot: Plot, room: float) -> Canvas:
    panels = _measured(plot, room)
    rows = math.ceil(len(plot.panels) / plot.columns)
    height = max(panel.inner_height for panel in panels.values())
    tops = np.zeros(rows)
    for (row, _), panel in panels.items():
        tops[row] = max(tops[row], panel.top)
    tops[1:] += _GAP
    grid_height = rows * height + tops.sum()

    x_title: list[str] = []
    y_title: list[str] = []
    if plot.shared == "facets":
        across, upwards = next(iter(panels.values())).titles
        x_title, y_title = wrap(across, 0.7 * room), wrap(upwards, grid_height)
        for panel in panels.values():
            panel.leave_out_titles()
    left = max(panel.left for panel in panels.values()) + len(y_title) * _TITLE_ROOM
    bottom = max(panel.bottom for panel in panels.values()) + len(x_title) * LINE_HEIGHT
    width = (room - left) / plot.columns

    legend = Legend(plot, room)
    canvas = Canvas(float(np.ceil(bottom + grid_height + legend.height)), room)
    legend.draw(canvas)
    for (row, column), panel in panels.items():
        floor = bottom + (rows - row - 1) * height + tops[row + 1 :].sum()
        box = Bbox.from_bounds(left + column * width, floor, width, height)
        panel.draw(canvas, box, x_axis=(row + 1, column) not in panels, y_axis=column == 0)
    canvas.text((left + room) / 2, len(x_title) * LINE_HEIGHT / 2 + 2, x_title)
    canvas.text(len(y_title) * _TITLE_ROOM / 2, bottom + (grid_height - tops[0]) / 2, y_title, angle=90)
    return canvas


def _measured(plot: Plot, room: float) -> dict[tuple[int, int], MeasuredPanel]:
    """By row and column."""
    panels = {divmod(index, plot.columns): panel for index, panel in enumerate(plot.panels) if panel}
    facets = plot.shared == "facets"
    return {
        (row, column): MeasuredPanel(
            panel,
            room,
            72 * plot.row_height,
            across=plot.columns,
            x_peers=[peer for (_, own), peer in panels.items() if facets or own == column],
            y_peers=[peer for (own, _), peer in panels.items() if facets or own == row],
        )
        for (row, column), panel in panels.items()
    }
