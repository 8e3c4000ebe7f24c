"""How each kind of layer looks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.transforms import Bbox

from reportgen.arrays import Floats
from reportgen.document.plots import Band, Bars, Ink, Labels, Layer, Line, PanelNote, Points, Rule, Segments, Shade
from reportgen.drawing.canvas import LINE_HEIGHT, Canvas, text_width, wrap
from reportgen.drawing.scales import Scale

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_OKABE_ITO = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
_SERIES = (*_OKABE_ITO, "#999933", "#882255", "#bbbbbb", "#332288", "#ddcc77")  # then Paul Tol's
_RAMP = LinearSegmentedColormap.from_list("ramp", ("#d9b514", "#4ab06d", "#26828e", "#3e4989", "#440154"))
_ROLES = {"data": "#46586b", "muted": "#a6adb5", "fit": "#0072b2", "reference": "#555555", "alert": "#d55e00"}
_DASHED = (0, (4, 2.5))
_DASHES = ((), (4, 2.5), (1, 1.5), (5, 1.5, 1, 1.5), (8, 2))
_THIN = 1.25  # the usual width of a line
_LINE_WIDTHS: dict[Ink, float] = {"reference": 0.9, "muted": 0.9}
_WIDE = 300.0  # a panel this wide has room for bolder points
_LABEL_GAP = 5.0  # or two rows' numbers would read as one
_MARKERS = (
    None,  # a dot
    np.array([(-1.15, -0.8), (1.15, -0.8), (0, 1.25)]),
    np.array([(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)]),
    np.array([(-1.2, 0), (0, -1.2), (1.2, 0), (0, 1.2)]),
    np.array([(-1.15, 0.8), (0, -1.25), (1.15, 0.8)]),
)


@dataclass(frozen=True)
class Frame:
    """A panel's plotting area on the canvas."""

    box: Bbox
    x: Scale
    y: Scale

    def place(self, x: Floats, y: Floats) -> Floats:
        shares = np.column_stack([self.x.share(x), self.y.share(y)])
        return np.asarray(self.box.min + shares * self.box.size)


def _colour(ink: Ink) -> str:
    if isinstance(ink, Shade):
        return to_hex(_RAMP(float(ink.depth)))
    return _SERIES[ink % len(_SERIES)] if isinstance(ink, int) else _ROLES[ink]


def draw_layer(canvas: Canvas, frame: Frame, layer: Layer) -> None:
    if isinstance(layer, PanelNote):
        x, y = frame.box.get_points().mean(axis=0)
        canvas.text(x, y, wrap(layer.text, frame.box.width))
        return
    colour = _colour(layer.ink)
    if isinstance(layer, Rule):
        _rule(canvas, frame, layer, colour)
        return
    start = frame.place(layer.x, layer.y)
    match layer:
        case Points():
            _markers(canvas, frame.box, start, layer.ink, colour, layer.prominent, layer.among)
        case Line():
            _line(canvas, frame.box, start, layer, colour)
        case Band():
            end = frame.place(layer.x, layer.y_end)
            if layer.stepped:
                start, end = _steps(start), _steps(end)
            known = np.isfinite(start + end).all(axis=1)
            canvas.shapes(np.vstack([start[known], end[known][::-1]])[None], frame.box, fill=colour, alpha=0.17)
        case Segments():
            ends = np.stack([start, frame.place(layer.x_end, layer.y_end)], axis=1)
            width = 1.0 if len(start) <= 40 else 0.6
            canvas.shapes(ends, frame.box, edgecolor=colour, linewidth=1.9 if layer.prominent else width)
        case Bars():
            corners = [(layer.x_end, layer.y), (layer.x_end, layer.y_end), (layer.x, layer.y_end)]
            boxes = np.stack([start, *(frame.place(*corner) for corner in corners), start], axis=1)
            fill, edge = (_mixed(colour, 1, 0.25), _mixed(colour, 0, 0.3)) if layer.solid else (colour + "55", colour)
            canvas.shapes(boxes, frame.box, fill=fill, edgecolor=edge, linewidth=0.4)
        case Labels():
            _labels(canvas, frame.box, start, layer.texts, frame.place(*layer.among) if layer.among else start[:0])


def _mixed(colour: str, grey: float, share: float) -> str:
    """With a share of black (0) or white (1). Unlike a transparent colour, it hides the grid."""
    red, green, blue = (part + share * (grey - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def _rule(canvas: Canvas, frame: Frame, rule: Rule, colour: str) -> None:
    box = frame.box
    x, y = frame.place(np.array([rule.x], dtype=float), np.array([rule.y], dtype=float))[0]
    lines = np.array([[(x, box.y0), (x, box.y1)], [(box.x0, y), (box.x1, y)]])
    canvas.shapes(lines, box, edgecolor=colour, linewidth=0.7, linestyle=_DASHED)


def _steps(points: Floats) -> Floats:
    """From n points of shape (n, 2), the 2n - 1 corners of a path that goes across and then up or down."""
    doubled = np.repeat(points, 2, axis=0)
    return np.column_stack([doubled[1:, 0], doubled[:-1, 1]])


def _line(canvas: Canvas, box: Bbox, points: Floats, line: Line, colour: str) -> None:
    width = 1.9 if line.prominent else _LINE_WIDTHS.get(line.ink, _THIN)
    pattern = _DASHES[line.ink % len(_DASHES)] if isinstance(line.ink, int) and not line.solid else ()
    # Dashes are measured in line widths, and longer ones would not fit in the legend's key.
    dash = (0, [length * _THIN / width for length in pattern]) if pattern else "solid"
    corners = _steps(points) if line.stepped else points
    known = np.isfinite(corners[:, 0] + corners[:, 1])
    for run in np.split(np.arange(len(corners)), np.flatnonzero(~known)):
        piece = corners[run[known[run]]][None]
        canvas.shapes(piece, box, edgecolor=colour, linewidth=width, linestyle=_DASHED if line.dashed else dash)
    if line.markers:
        _markers(canvas, box, points, line.ink, colour, prominent=len(points) <= 30)


def _marker_look(count: int, prominent: bool) -> tuple[float, float]:
    """Radius and opacity: the more points, the smaller and fainter."""
    if prominent:
        return 2.4, 1.0
    if count <= 60:
        return 1.9, 0.8
    if count <= 600:
        return 1.5, 0.6
    return 1.1, 0.4


def _markers(canvas: Canvas, box: Bbox, points: Floats, ink: Ink, colour: str, prominent: bool, among: int = 0) -> None:
    low, high = box.padded(0.1).get_points()
    points = points[((points >= low) & (points <= high)).all(axis=1)].round(1)
    count = len(points)
    radius, alpha = _marker_look(max(count, among), prominent)
    if box.width > _WIDE and not prominent:
        radius, alpha = 1.15 * radius, alpha + 0.1
    corners = _MARKERS[ink % len(_MARKERS)] if isinstance(ink, int) else None
    # One path is far cheaper to lay out than one element a point; a few of them let overlaps show darker.
    paths = 1 if count <= 60 else 4
    for part in (points[start::paths, None] for start in range(paths)):
        if corners is None:
            dots = part + np.array([(0, 0), (0.01, 0)])
            canvas.shapes(dots, edgecolor=colour, linewidth=2 * radius, capstyle="round", alpha=alpha)
        else:
            canvas.shapes(part + radius * corners, fill=colour, alpha=alpha)


def _labels(canvas: Canvas, box: Bbox, points: Floats, texts: tuple[str, ...], others: Floats) -> None:
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in points]
    for (x, y), text in zip(points, texts, strict=True):
        lines = wrap(text, 0.5 * box.width)
        width, height = max(map(text_width, lines), default=0), len(lines) * LINE_HEIGHT
        places = [
            Bbox.from_bounds(left, bottom, width, height)
            for bottom in (y + 1, y - height / 2, y - height, y + 3, y - 3 - height)
            for left in (x + 4, x - 4 - width, x - width / 2)
        ]
        places = [place for place in places if not place.padded(2.5).count_contains(others)]
        room = box.padded(3)
        for place in places:
            if room.contains(*place.min) and room.contains(*place.max) and not place.count_overlaps(taken):
                canvas.shapes(place.corners()[None, [0, 1, 3, 2]], fill="#ffffff", alpha=0.8)  # masks a line behind
                canvas.text(place.x0, place.y0 + height / 2, lines, "left")
                taken.append(place.padded(_LABEL_GAP, 0))
                break
