"""A matplotlib figure measured in points, with the few shapes that plots are made of.

Plots use artists directly. An `Axes` with its ticks and a layout engine costs several times as much to draw.
"""

from __future__ import annotations

import io
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, Literal

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from reportgen.arrays import Floats
from reportgen.document.blocks import Image
from reportgen.drawing.fallback_fonts import families_for
from reportgen.resources import TEMPLATES

WIDTH = 6.5 * 72
TEXT_SIZE = 8.5
LINE_HEIGHT = 1.2 * TEXT_SIZE
TEXT_COLOUR = "#222222"
_FAMILY, _FALLBACK = "Report Serif", "DejaVu Serif"
_JOINT = re.compile(r"(?<=\w)[_:/(,-]|\.(?=[^\W\d])|[a-z](?=[A-Z])")  # in floor_area, Sepal.Length or wageRate

Alignment = Literal["left", "center", "right"]


@cache
def _font() -> FontProperties:
    fontManager.addfont(TEMPLATES / "fonts" / "serif-regular.ttf")
    return FontProperties(family=[_FAMILY, _FALLBACK], size=TEXT_SIZE)


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    # Between two bars, so that a space has a width and a glyph has its side bearings.
    def measure(text: str) -> float:
        return float(text_to_path.get_text_width_height_descent(text, _font(), ismath=False)[0])

    return TEXT_SIZE if ord(character) >= 0x2E80 else measure(f"|{character}|") - measure("||")


def text_width(text: str) -> float:
    return sum(map(_advance, text))


def wrap(text: str, width: float) -> list[str]:
    """Lines no wider than `width`, broken at spaces, else between the parts of a name, else wherever they are full."""
    lines, rest = [], " ".join(text.split())
    while len(rest) > 1 and text_width(rest) > width:
        fitting = max(bisect_right(list(accumulate(map(_advance, rest))), width), 1)
        spaces = [match.end() for match in re.finditer(" ", rest[: fitting + 1])]
        joints = [match.end() for match in _JOINT.finditer(rest) if match.end() <= fitting]
        end = max(spaces or joints or [fitting])
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, rest] if rest else lines


class Canvas:
    def __init__(self, height: float, width: float = WIDTH) -> None:
        self.height = height
        self._figure = Figure(figsize=(width / 72, height / 72), frameon=False)
        self._points = Affine2D().scale(1 / 72) + self._figure.dpi_scale_trans

    def text(self, x: float, y: float, lines: Sequence[str], align: Alignment = "center", angle: float = 0) -> None:
        """A block of lines whose middle is at the height `y`, turned about (x, y)."""
        across = np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))])
        for index, line in enumerate(lines):
            baseline = ((len(lines) - 1) / 2 - index) * LINE_HEIGHT - 0.33 * TEXT_SIZE
            left, bottom = np.round((x, y) + baseline * across, 1)
            printable = "".join(c if c >= " " else " " for c in line)
            text = Text(left, bottom, printable, color=TEXT_COLOUR, fontproperties=_font(), parse_math=False, zorder=1)
            text.set_horizontalalignment(align)
            text.set_rotation_mode("anchor")
            text.set_rotation(angle)
            text.set_transform(self._points)
            self._figure.add_artist(text, clip=False)

    def shapes(
        self,
        points: Floats,
        clip: Bbox | None = None,
        *,
        fill: str = "none",
        edgecolor: str = "none",
        alpha: float | None = None,
        **style: Any,
    ) -> None:
        """Lines, or polygons if filled, from an array of shape (shapes, corners, 2), as one path."""
        points = points[np.isfinite(points).all(axis=(1, 2))]
        if not points.size:
            return
        codes = np.full(points.shape[:2], Path.LINETO, dtype=Path.code_type)
        codes[:, 0] = Path.MOVETO
        path = Path(np.round(points.reshape(-1, 2).clip(-1e5, 1e5), 2), codes.ravel())
        # An alpha for the whole patch would make a transparency group of it in the PDF.
        style.update(facecolor=to_rgba(fill, alpha), edgecolor=to_rgba(edgecolor, alpha))
        patch = PathPatch(path, transform=self._points, snap=False, joinstyle="round", **style)
        if clip is not None and not all(clip.contains(*corner) for corner in (points.min((0, 1)), points.max((0, 1)))):
            patch.set_clip_box(TransformedBbox(clip, self._points))
        self._figure.add_artist(patch, clip=False)

    def image(self, kind: str) -> Image:
        out = io.BytesIO()
        if kind == "png":
            labels = [artist for artist in self._figure.artists if isinstance(artist, Text)]
            families = families_for("".join(label.get_text() for label in labels), (_FAMILY, _FALLBACK))
            for label in labels:
                label.set_fontfamily(families)
            self._figure.set(dpi=200, frameon=True)
            FigureCanvasAgg(self._figure).print_png(out, metadata={"Software": None})  # type: ignore[no-untyped-call]
            return Image("image/png", out.getvalue(), drawn=True)
        anonymous = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        FigureCanvasSVG(self._figure).print_svg(out, metadata=anonymous)  # type: ignore[no-untyped-call]
        return Image("image/svg+xml", _font_said_once(_inlineable(out.getvalue())), drawn=True)


def _font_said_once(svg: bytes) -> bytes:
    """With the labels' font on the root and no turns by zero, both of which the PDF would read again for each label."""
    svg = re.sub(rb'<text style="font-size: [^;"]*; font-family: [^;"]*; ', b'<text style="', svg)
    svg = re.sub(rb' transform="rotate\(-0 [^"<>]*">', b">", svg)
    return svg.replace(b"<svg ", f'<svg font-size="{TEXT_SIZE}" font-family="{_FAMILY},{_FALLBACK}" '.encode(), 1)


def _inlineable(svg: bytes) -> bytes:
    """Without the prologue, the page-wide style rule and the groups, whose ids would repeat between figures."""
    lines = (line.strip() for line in svg[svg.index(b"<svg") :].splitlines())
    return b" ".join(line for line in lines if not line.startswith((b"<g id=", b"</g>", b"<style")))
