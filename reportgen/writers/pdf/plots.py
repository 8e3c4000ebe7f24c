"""Our own plots, written straight into the PDF.

WeasyPrint's general SVG renderer reads each coordinate twice and lays out each letter alone, which takes longer than
all the rest of a report. Our plots hold only straight paths and plain labels, whose syntax is nearly the PDF's own.
Any other drawing still goes to its renderer.
"""

from __future__ import annotations

import math
import re
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from weasyprint.draw.text import draw_first_line
from weasyprint.matrix import Matrix
from weasyprint.svg.text import TextBox
from weasyprint.text.line_break import Layout, line_size

_NAMESPACE = "{http://www.w3.org/2000/svg}"
_STRAIGHT = re.compile(r"[MLz\d\s.-]*")
_COLOUR = re.compile(r"#[0-9a-f]{6}|none")
_ROTATION = re.compile(r"(?:rotate\((\S+) \S+ \S+\))?")
_CAPS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_PROPERTIES = re.compile(
    r"(fill|stroke)(-opacity)?|opacity|stroke-(width|linecap|linejoin|dasharray|dashoffset)|font-(size|family)|text-anchor"
)


def plain_plot(svg: bytes) -> PlainPlot | None:
    root = fromstring(svg)
    return PlainPlot(root) if all(map(_is_plain, root)) else None


class PlainPlot:
    """Has the two methods that WeasyPrint asks of an image."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._width, self._height = map(float, root.attrib["viewBox"].split()[2:])
        self._clips = {f"url(#{clip.get('id')})": clip[0].attrib for clip in root.iter(f"{_NAMESPACE}clipPath")}

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        return self._width / 0.75, self._height / 0.75, self._width / self._height

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        stream.transform(a=width / self._width, d=height / self._height)
        stream.stream.append(f"0 0 {self._width} {self._height} re W n")
        for element in self._root:
            with stream.stacked():
                if _kind(element) == "path":
                    _draw_path(stream, element, self._clips.get(element.get("clip-path", "")))
                elif _kind(element) == "text":
                    _draw_label(stream, element, style)


def _kind(element: Element) -> str:
    return element.tag.removeprefix(_NAMESPACE)


def _style(element: Element) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+): ?([^;]+)", element.get("style", "")))


def _is_plain(element: Element) -> bool:
    style, kind = _style(element), _kind(element)
    if kind == "defs":
        return all([_kind(part) for part in child.iter()] == ["clipPath", "rect"] for child in element)
    colours = (style.get(name, "none") for name in ("fill", "stroke"))
    if len(element) or not all(map(_PROPERTIES.fullmatch, style)) or not all(map(_COLOUR.fullmatch, colours)):
        return False
    if kind == "path":
        return set(element.attrib) <= {"d", "style", "clip-path"} and bool(_STRAIGHT.fullmatch(element.get("d", "")))
    return kind == "text" and "x" in element.attrib and bool(_ROTATION.fullmatch(element.get("transform", "")))


def _rgb(colour: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(colour[1:]))


def _draw_path(stream: Any, element: Element, clip: dict[str, str] | None) -> None:
    style, operations = _style(element), []
    fill, stroke = style.get("fill", "#000000"), style.get("stroke", "none")
    opacity = float(style.get("opacity", 1))
    if clip:
        operations.append("{x} {y} {width} {height} re W n".format_map(clip))
    if fill != "none":
        stream.set_alpha(opacity * float(style.get("fill-opacity", 1)))
        operations.append(f"{_rgb(fill)} rg")
    if stroke != "none":
        stream.set_alpha(opacity * float(style.get("stroke-opacity", 1)), stroke=True)
        operations += [
            f"{_rgb(stroke)} RG {style.get('stroke-width', 1)} w",
            f"{_CAPS[style.get('stroke-linecap', 'butt')]} J {_JOINS[style.get('stroke-linejoin', 'miter')]} j",
            f"[{style.get('stroke-dasharray', '').replace(',', ' ')}] {style.get('stroke-dashoffset', 0)} d",
        ]
    # SVG names a step before its coordinates, and PDF after them.
    steps = re.sub(r"([ML])\s*(\S+\s+[\d.-]+)", r"\2 \1", element.get("d", "")).lower().replace("z", "h")
    paint = "nfSB"[(fill != "none") + 2 * (stroke != "none")]
    stream.stream.append("\n".join((*operations, steps, paint)))


def _draw_label(stream: Any, element: Element, text_style: Any) -> None:
    style, layout = _style(element), Layout(text_style)
    layout.set_text(element.text or "")
    width, _ = line_size(layout.get_first_line()[0], text_style)
    scale = float(style["font-size"].removesuffix("px")) / text_style["font_size"]
    angle = math.radians(float(_ROTATION.findall(element.get("transform", ""))[0] or 0))
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    stream.transform(cos, sin, -sin, cos, float(element.attrib["x"]), float(element.attrib["y"]))
    stream.stream.append(f"{_rgb(style.get('fill', '#000000'))} rg")
    stream.begin_text()
    box = TextBox(layout, text_style)
    box.baseline = 0
    draw_first_line(stream, box, "clip", "none", Matrix(d=-1, e=-width * _ANCHORS[style.get("text-anchor", "start")]))
    stream.end_text()
