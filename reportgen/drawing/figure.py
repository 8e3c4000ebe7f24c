"""A whole plot: its legend and its grid of panels."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace

import matplotlib
import numpy as np
from matplotlib.transforms import Bbox

from reportgen.document.blocks import Block, Document, Figure, Image
from reportgen.document.plots import Flow, Panel, Plot
from reportgen.document.walk import map_blocks, walk
from reportgen.drawing.canvas import WIDTH, Canvas
from reportgen.drawing.flow import draw_flow
from reportgen.drawing.legend import Legend
from reportgen.drawing.panel import MeasuredPanel
from reportgen.drawing.shared_axes import draw_with_shared_axes

_NARROW = 270.0  # points; stretched across 360 pixels, its labels take 11


def illustrated(document: Document, kind: str, *, phones: bool = False) -> Document:
    """The document with an image in place of each plot."""
    pictures = (block.picture for block in walk(document.abstract + document.blocks) if isinstance(block, Figure))
    images = iter(draw_all([picture for picture in pictures if isinstance(picture, Plot)], kind, phones=phones))

    def fill(block: Block) -> Block:
        if isinstance(block, Figure) and isinstance(block.picture, Plot):
            return replace(block, picture=next(images))
        return block

    return replace(document, abstract=map_blocks(document.abstract, fill), blocks=map_blocks(document.blocks, fill))


def draw_all(plots: Sequence[Plot], kind: str, *, phones: bool = False) -> list[Image]:
    """Each plot as an "svg" or a "png", whatever the user's own matplotlib settings.

    For `phones`, an SVG is drawn a second time, narrower.
    """
    images = []
    with matplotlib.rc_context(), warnings.catch_warnings(), np.errstate(all="ignore"):
        # Browsers and Pango find other fonts for the scripts that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        defaults = matplotlib.rcParamsDefault  # rcdefaults() would first read all of matplotlib's style sheets
        matplotlib.rcParams.update({name: defaults[name] for name in defaults if name != "backend"})
        for index, plot in enumerate(plots):
            # The salt keeps ids the same between runs, and distinct between the figures of one page.
            matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": str(index)})
            image = _draw(plot).image(kind)
            if phones and kind == "svg" and (stacked := _stacked(plot)):
                matplotlib.rcParams["svg.hashsalt"] = f"narrow {index}"
                image = replace(image, narrow=_draw(stacked, _NARROW).image(kind).content)
            images.append(image)
    return images


def _stacked(plot: Plot) -> Plot | None:
    """With its panels under one another. None where their places carry meaning."""
    triangle = None in plot.panels and len(plot.panels) == plot.columns**2
    if isinstance(plot, Flow) or plot.shared == "matrix" or triangle:
        return None
    if plot.shared:
        return replace(plot, columns=min(plot.columns, 2))
    panels: list[Panel] = []
    for panel in filter(None, plot.panels):
        titled_beside = panels and not panel.y.label and not panel.y.categories
        panels.append(replace(panel, y=replace(panel.y, label=panels[-1].y.label)) if titled_beside else panel)
    return replace(plot, panels=tuple(panels), columns=1)


def _draw(plot: Plot, room: float = WIDTH) -> Canvas:
    if isinstance(plot, Flow):
        return draw_flow(plot)
    if plot.shared:
        return draw_with_shared_axes(plot, room)
    width = room / plot.columns
    panels = {
        divmod(index, plot.columns): MeasuredPanel(panel, width, 72 * plot.row_height)
        for index, panel in enumerate(plot.panels)
        if panel
    }
    # Panels in a row share their top, height and bottom; those in a column share their left margin.
    rows = np.zeros((math.ceil(len(plot.panels) / plot.columns), 3))
    lefts = np.zeros(plot.columns)
    for (row, column), measured in panels.items():
        rows[row] = np.maximum(rows[row], (measured.top, measured.inner_height, measured.bottom))
        lefts[column] = max(lefts[column], measured.left)

    legend = Legend(plot, room)
    canvas = Canvas(float(np.ceil(rows.sum() + legend.height)), room)
    legend.draw(canvas)
    for (row, column), measured in panels.items():
        bottom = rows[row + 1 :].sum() + rows[row, 2]
        left, right = column * width + lefts[column], (column + 1) * width
        measured.draw(canvas, Bbox.from_extents(left, bottom, right, bottom + rows[row, 1]))
    return canvas
