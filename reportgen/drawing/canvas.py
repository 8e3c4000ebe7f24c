"""A matplotlib figure measured in points, with the few shapes that plots are made of.

Plots use artists directly. An `Axes` with its ticks and a layout engine costs several times as much to draw.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from reportgen.arrays import Floats
from reportgen.document.blocks import Image
from reportgen.resources import TEMPLATES

WIDTH = 6.5 * 72
TEXT_SIZE = 8.5
LINE_HEIGHT = 1.2 * TEXT_SIZE
TEXT_COLOUR = "#222222"
_FAMILY = "Report Serif"

Alignment = Literal["left", "center", "right"]


@cache
def _font() -> FontProperties:
    fontManager.ttflist.append(FontEntry(fname=str(TEMPLATES / "fonts" / "serif-regular.ttf"), name=_FAMILY))
    return FontProperties(family=[_FAMILY, "DejaVu Serif"], size=TEXT_SIZE)


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    # Between two bars, so that a space has a width and a glyph has its side bearings.
    def measure(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, _font(), ismath=False)[0])

    return TEXT_SIZE if ord(character) >= 0x2E80 else measure(f"|{character}|") - measure("||")


def text_width(text: str) -> float:
    return sum(map(_advance, text))


def wrap(text: str, width: float) -> list[str]:
    """Lines no wider than `width`, broken at spaces where there are any."""
    lines, line = [], ""
    for character in " ".join(text.split()):
        line += character
        if len(line) > 1 and text_width(line.rstrip()) > width:
            head, _, tail = line.rpartition(" ")
            lines.append(head or line[:-1])
            line = tail if head else line[-1]
    return [*lines, line] if line else lines


class _Label(Text):
    def draw(self, renderer: RendererBase) -> None:
        """SVG aligns text about its anchor by itself. That spares measuring it, which is a third of all drawing."""
        if isinstance(renderer, RendererAgg):
            super().draw(renderer)
            return
        context = renderer.new_gc()
        context.set_foreground(TEXT_COLOUR)
        x, y = self.get_transform().transform(self.get_position())
        from_top = renderer.get_canvas_width_height()[1] - y
        renderer.draw_text(context, x, from_top, self.get_text(), _font(), self.get_rotation(), mtext=self)


class Canvas:
    def __init__(self, height: float) -> None:
        self.height = height
        self._figure = Figure(figsize=(WIDTH / 72, height / 72), frameon=False)
        self._points = Affine2D().scale(1 / 72) + self._figure.dpi_scale_trans

    def text(self, x: float, y: float, lines: Sequence[str], align: Alignment = "center", angle: float = 0) -> None:
        """A block of lines whose middle is at the height `y`, turned about (x, y)."""
        across = np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))])
        for index, line in enumerate(lines):
            baseline = ((len(lines) - 1) / 2 - index) * LINE_HEIGHT - 0.33 * TEXT_SIZE
            left, bottom = np.round((x, y) + baseline * across, 1)
            printable = "".join(c if c >= " " else " " for c in line)
            text = _Label(
                left, bottom, printable, color=TEXT_COLOUR, fontproperties=_font(), parse_math=False, zorder=1
            )
            text.set_horizontalalignment(align)
            text.set_rotation_mode("anchor")
            text.set_rotation(angle)
            text.set_transform(self._points)
            self._figure.add_artist(text, clip=False)

    def shapes(self, points: Floats, clip: Bbox | None = None, *, fill: str | None = None, **style: Any) -> None:
        """Lines, or polygons if filled, from an array of shape (shapes, corners, 2), as one path."""
        points = points[np.isfinite(points).all(axis=(1, 2))]
        if not points.size:
            return
        codes = np.full(points.shape[:2], Path.LINETO, dtype=Path.code_type)
        codes[:, 0] = Path.MOVETO
        path = Path(np.round(points.reshape(-1, 2).clip(-1e5, 1e5), 2), codes.ravel())
        style = {"edgecolor": "none", "joinstyle": "round", **style}
        patch = PathPatch(path, facecolor=fill or "none", transform=self._points, snap=False, **style)
        if clip is not None and not all(clip.contains(*corner) for corner in (points.min((0, 1)), points.max((0, 1)))):
            patch.set_clip_box(TransformedBbox(clip, self._points))
        self._figure.add_artist(patch, clip=False)

    def image(self, kind: str) -> Image:
        out = io.BytesIO()
        if kind == "png":
            self._figure.set(dpi=200, frameon=True)
            FigureCanvasAgg(self._figure).print_png(out, metadata={"Software": None})  # type: ignore[no-untyped-call]
            return Image("image/png", out.getvalue(), drawn=True)
        anonymous = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        FigureCanvasSVG(self._figure).print_svg(out, metadata=anonymous)  # type: ignore[no-untyped-call]
        return Image("image/svg+xml", _inlineable(out.getvalue()), drawn=True)


def _inlineable(svg: bytes) -> bytes:
    """Without the prologue, the page-wide style rule and the groups, whose ids would repeat between figures."""
    lines = (line.strip() for line in svg[svg.index(b"<svg") :].splitlines())
    return b" ".join(line for line in lines if not line.startswith((b"<g id=", b"</g>", b"<style")))
