"""A drawing measured in points, with the few shapes that plots are made of.

They go straight to matplotlib's renderers. A `Figure` with its axes costs several times as much to load and to draw.
"""

from __future__ import annotations

import io
import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
import PIL.Image
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgba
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
_PEN = GraphicsContextBase()
_PEN.set_foreground(TEXT_COLOUR)
_DPI = 200
_UNTURNED = re.compile(r'<text style="fill: (#\w+)" transform="translate\((\S+) (\S+)\)"')
_OTHER_SCRIPT = re.compile("[^ -\u04ff\u1e00-\u22ff]")  # drawn in a font of the reader's, whose widths are unknown

Alignment = Literal["left", "center", "right"]
_SHARE_BEFORE = {"left": 0.0, "center": 0.5, "right": 1.0}


class Label(NamedTuple):
    """One line, aligned at a point of its baseline and turned about it."""

    x: float
    y: float
    text: str
    align: Alignment
    angle: float

    def start(self, width: float) -> tuple[float, float]:
        """Where the baseline starts, if the line is so wide."""
        back, turn = _SHARE_BEFORE[self.align] * width, math.radians(self.angle)
        return round(self.x - back * math.cos(turn), 1), round(self.y - back * math.sin(turn), 1)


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
        self.height, self.width = height, width
        self.marks: list[PathPatch | Label] = []
        self._points = Affine2D()  # to the renderer's units

    def text(self, x: float, y: float, lines: Sequence[str], align: Alignment = "center", angle: float = 0) -> None:
        """A block of lines whose middle is at the height `y`, turned about (x, y)."""
        across = np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))])
        for index, line in enumerate(lines):
            baseline = ((len(lines) - 1) / 2 - index) * LINE_HEIGHT - 0.33 * TEXT_SIZE
            left, bottom = np.round((x, y) + baseline * across, 1)
            if printable := "".join(c if c >= " " else " " for c in line):
                self.marks.append(Label(left, bottom, printable, align, angle))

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
        if len(points) == 1 and len(path) > 5:  # the PDF pays for each corner of a curve or a band; a box has five
            path = path.cleaned(simplify=True)
        # An alpha for the whole patch would make a transparency group of it in the PDF.
        style.update(facecolor=to_rgba(fill, alpha), edgecolor=to_rgba(edgecolor, alpha))
        patch = PathPatch(path, transform=self._points, snap=False, joinstyle="round", **style)
        if clip is not None and not all(clip.contains(*corner) for corner in (points.min((0, 1)), points.max((0, 1)))):
            patch.set_clip_box(TransformedBbox(clip, self._points))
        self.marks.append(patch)

    def image(self, kind: str) -> Image:
        if kind == "png":
            return Image("image/png", self._png(), drawn=True)
        return Image("image/svg+xml", _inlineable(self._svg()).encode(), drawn=True)

    def _png(self) -> bytes:
        scale, font = _DPI / 72, _font().copy()
        words = "".join(mark.text for mark in self.marks if isinstance(mark, Label))
        font.set_family(families_for(words, (_FAMILY, _FALLBACK)))
        renderer: Any = RendererAgg(int(scale * self.width), int(scale * self.height), _DPI)  # type: ignore[no-untyped-call]
        self._points.clear().scale(scale)
        for mark in self.marks:
            if isinstance(mark, Label):
                x, y = mark.start(renderer.get_text_width_height_descent(mark.text, font, False)[0] / scale)
                renderer.draw_text(_PEN, scale * x, renderer.height - scale * y, mark.text, font, mark.angle)
            else:
                mark.draw(renderer)
        ink, out = PIL.Image.fromarray(np.asarray(renderer.buffer_rgba())), io.BytesIO()
        PIL.Image.alpha_composite(PIL.Image.new("RGBA", ink.size, "white"), ink).save(out, "PNG", dpi=(_DPI, _DPI))
        return out.getvalue()

    def _svg(self) -> str:
        out, anonymous = io.StringIO(), dict.fromkeys(("Date", "Creator", "Format", "Type"))
        renderer: Any = RendererSVG(self.width, self.height, out, metadata=anonymous)  # type: ignore[no-untyped-call]
        self._points.clear()
        for mark in self.marks:
            if isinstance(mark, Label):
                # A line that the PDF must align is a form of its own there, which is slow.
                known = not _OTHER_SCRIPT.search(mark.text)
                x, y = mark.start(text_width(mark.text) if known else 0)
                anchor = None if known else Text(x, y, horizontalalignment=mark.align, rotation_mode="anchor")
                renderer.draw_text(_PEN, x, self.height - y, mark.text, _font(), mark.angle, mtext=anchor)
            else:
                mark.draw(renderer)
        renderer.finalize()
        return out.getvalue()


def _inlineable(svg: str) -> str:
    """Without the prologue, the page-wide style rule and the groups, whose ids would repeat between figures.

    The labels' font moves to the root, and their places and colour become attributes, which the PDF reads sooner.
    """
    lines = (line.strip() for line in svg[svg.index("<svg") :].split("\n"))
    svg = " ".join(line for line in lines if not line.startswith(("<g id=", "</g>", "<style")))
    svg = re.sub(r'<text style="font-size: [^;"]*; font-family: [^;"]*; ', '<text style="', svg)
    svg = _UNTURNED.sub(r'<text fill="\1" x="\2" y="\3"', svg)
    return svg.replace("<svg ", f'<svg font-size="{TEXT_SIZE}" font-family="{_FAMILY},{_FALLBACK}" ', 1)
