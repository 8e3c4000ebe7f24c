"""One panel: the room that its axes need, and drawing it there."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.transforms import Bbox

from reportgen.arrays import Floats
from reportgen.document.plots import Panel, PanelNote
from reportgen.drawing.canvas import LINE_HEIGHT, TEXT_COLOUR, Canvas, text_width, wrap
from reportgen.drawing.marks import Frame, draw_layer
from reportgen.drawing.scales import scale_for

_TICK = 3.0
_PAD = 3.0
_RIGHT = 10.0
_SQUARE = 175.0  # the side of a square panel, where its cell is wide enough and its row no taller
_TALLEST = 540.0  # leaves room for a caption on any paper
_MOST_STAGGERED = 8
_GRID_COLOUR = "#e4e6e9"


class MeasuredPanel:
    """Margins are measured from the labels, which wrap, turn or thin out so that none overlap."""

    def __init__(
        self,
        panel: Panel,
        width: float,
        height: float,
        *,
        across: int = 1,
        x_peers: Sequence[Panel] = (),
        y_peers: Sequence[Panel] = (),
    ) -> None:
        """`across` panels share the width and one left margin. A scale covers its peers' values too."""
        self._panel = panel
        # How far a label may reach beyond the left and the right end of the x axis.
        self._overhang = (math.inf, _RIGHT) if across == 1 else (_RIGHT / 2 - 1, _RIGHT / 2 - 1)
        if panel.square:
            height = min(width, max(height, _SQUARE + 3 * LINE_HEIGHT))
        y_ticks = max(4 if y_peers else 5, int(height / 28))
        self._y = scale_for(panel.y, _values([panel, *y_peers], "y"), y_ticks, downwards=True)
        self._y_labels = [wrap(label, 0.42 * width) for label in self._y.labels]
        self._y_title = _title_lines(self._y.title, height - 2.5 * LINE_HEIGHT)
        self._y_room = _widest(self._y_labels)
        self.left = len(self._y_title) * LINE_HEIGHT + self._y_room + _TICK + 2 * _PAD + 2
        inner = max((width - self.left) / across - _RIGHT, 20)
        x_ticks = min(9, max(4, int(inner / 34)))
        if panel.square:
            inner, x_ticks = min(inner, height - 3 * LINE_HEIGHT), y_ticks

        self._x = scale_for(panel.x, _values([panel, *x_peers], "x"), x_ticks)
        # Leaving out every other label of 1, 2, 5, 10 would give an odd series, so a log axis takes fewer ticks.
        while self._x.log and x_ticks > 2 and self._label_room(inner) > self._x_gap(inner):
            x_ticks -= 1
            self._x = scale_for(panel.x, _values([panel, *x_peers], "x"), x_ticks)
        self._x_labels, self._angle = self._fit_x_labels(inner)
        self._x_room = _widest(self._x_labels) if self._angle else _tallest(self._x_labels)
        self._x_title = _title_lines(self._x.title, inner + _RIGHT)
        self.bottom = len(self._x_title) * LINE_HEIGHT + self._x_room + _TICK + 2 * _PAD + 2

        self._title = wrap(panel.title, inner + _RIGHT)
        self.top = len(self._title) * LINE_HEIGHT + 6
        listed = (len(panel.y.categories) + 0.2) * (_tallest(self._y_labels) + 1)
        self.inner_height = max(height - self.top - min(self.bottom, 4 * LINE_HEIGHT), min(listed, _TALLEST), 30)
        if panel.square:
            self.inner_height = inner

    def _x_gap(self, inner: float) -> float:
        return inner * float(np.diff(self._x.share(self._x.ticks)).min(initial=1))

    def _label_room(self, inner: float, labels: list[list[str]] | None = None) -> float:
        """The distance between ticks that unturned labels need. The outer ones may have to move inwards."""
        labels = labels or [[label] for label in self._x.labels]
        places = (inner * self._x.share(self._x.ticks)).tolist()
        moves = (abs(self._inside(x, label, inner) - x) for x, label in zip(places, labels, strict=True))
        return (_spacing(labels) if self._panel.x.categories else _widest(labels) + _PAD) + sum(moves)

    def _inside(self, x: float, label: list[str], inner: float) -> float:
        """Where the middle of a tick's label goes, measured from the axis's left end."""
        half, (left, right) = _widest([label]) / 2, self._overhang
        return min(max(x, half - left), inner + right - half)

    def _fit_x_labels(self, inner: float) -> tuple[list[list[str]], float]:
        labels = self._x.labels
        room = inner / (len(labels) + 0.2) - _PAD
        if not self._panel.x.categories:
            return [[label] for label in labels], 0
        wrapped = [wrap(label, room) for label in labels]
        if all(text_width(word) <= room for label in labels for word in label.split()) and max(map(len, wrapped)) <= 3:
            return wrapped, 0
        # Rather than turn, a long name reaches towards short neighbours, or every other name drops by a line.
        level = [[label] for label in labels]
        staggered = [[""] * (index % 2) + [label] for index, label in enumerate(labels)]
        for upright in (level, staggered) if len(labels) <= _MOST_STAGGERED else (level,):
            if self._label_room(inner, upright) <= room + _PAD and _widest(upright) <= 2 * room:
                return upright, 0
        return [wrap(label, 120) for label in labels], 90

    @property
    def titles(self) -> tuple[str, str]:
        """Of the x and the y axis, with any power of ten that their ticks leave out."""
        return self._x.title, self._y.title

    def leave_out_titles(self) -> None:
        """For facets, which have one title for each direction."""
        self.left -= len(self._y_title) * LINE_HEIGHT
        self.bottom -= len(self._x_title) * LINE_HEIGHT
        self._x_title, self._y_title = [], []

    def draw(self, canvas: Canvas, box: Bbox, *, x_axis: bool = True, y_axis: bool = True) -> None:
        """An axis that another panel shows for this one is only a line."""
        box = Bbox.from_extents(box.x0, box.y0, box.x1 - _RIGHT, box.y1)
        if self._panel.square:
            side = min(box.width, self.inner_height)
            box = Bbox.from_bounds(box.x0 + (box.width - side) / 2, box.y0, side, side)
        frame = Frame(box, self._x, self._y)
        xs = box.x0 + box.width * self._x.share(self._x.ticks)
        ys = box.y0 + box.height * self._y.share(self._y.ticks)
        if self._panel.x.grid:
            _grid(canvas, [[(x, box.y0), (x, box.y1)] for x in xs])
        if self._panel.y.grid:
            _grid(canvas, [[(box.x0, y), (box.x1, y)] for y in ys])
        for layer in self._panel.layers:
            draw_layer(canvas, frame, layer)

        x_need = _tallest(self._x_labels) if self._angle else self._label_room(box.width, self._x_labels)
        lines = [[(box.x0, box.y1), (box.x0, box.y0)], [(box.x0, box.y0), (box.x1, box.y0)]]
        below = box.y0 - _TICK - _PAD / 2
        for x, label in _thinned(xs, self._x_labels, x_need) if x_axis else ():
            lines.append([(x, box.y0), (x, box.y0 - _TICK)])
            if self._angle:
                canvas.text(x, below, label, "right", self._angle)
            else:
                inside = box.x0 + self._inside(x - box.x0, label, box.width)
                canvas.text(inside, below - _tallest([label]) / 2, label)
        for y, label in _thinned(ys, self._y_labels, _tallest(self._y_labels)) if y_axis else ():
            lines.append([(box.x0, y), (box.x0 - _TICK, y)])
            canvas.text(box.x0 - _TICK - _PAD / 2, y, label, "right")
        if not any(isinstance(layer, PanelNote) for layer in self._panel.layers):
            canvas.shapes(np.array(lines), edgecolor=TEXT_COLOUR, linewidth=0.6, capstyle="projecting")

        centre, middle = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
        if x_axis:
            canvas.text(centre, below - self._x_room - _PAD - _tallest([self._x_title]) / 2, self._x_title)
        beside = box.x0 - _TICK - 2 * _PAD - self._y_room - _tallest([self._y_title]) / 2
        if y_axis:
            canvas.text(beside, middle, self._y_title, angle=90)
        canvas.text(centre, box.y1 + _PAD + _tallest([self._title]) / 2, self._title)


def _grid(canvas: Canvas, lines: list[list[tuple[float, float]]]) -> None:
    canvas.shapes(np.reshape(lines, (-1, 2, 2)), edgecolor=_GRID_COLOUR, linewidth=0.5)


def _title_lines(title: str, width: float) -> list[str]:
    """A unit stays in one piece where that takes no more lines."""
    name, bracket, unit = title.rpartition(" (")
    return min(wrap(name, width) + wrap(bracket + unit, width), wrap(title, width), key=len)


def _values(panels: Sequence[Panel], axis: str) -> Floats:
    """Every coordinate that the layers have along the axis "x" or "y"."""
    layers = (layer for panel in panels for layer in panel.layers)
    found = [getattr(layer, name, None) for layer in layers for name in (axis, f"{axis}_end")]
    return np.concatenate([np.empty(0), *(np.atleast_1d(values) for values in found if values is not None)])


def _widest(labels: list[list[str]]) -> float:
    return max((text_width(line) for label in labels for line in label), default=0)


def _spacing(labels: list[list[str]]) -> float:
    """The least distance between ticks at which centred labels keep clear of those that share a line with them."""
    needs = [0.0]
    for apart in (1, 2):
        for one, other in zip(labels, labels[apart:], strict=False):
            if any(left and right for left, right in zip(one, other, strict=False)):
                needs.append(((_widest([one]) + _widest([other])) / 2 + _PAD) / apart)
    return max(needs)


def _tallest(labels: list[list[str]]) -> float:
    return LINE_HEIGHT * max(map(len, labels), default=0)


def _thinned(places: Floats, labels: list[list[str]], need: float) -> list[tuple[float, list[str]]]:
    gap = float(np.abs(np.diff(places)).min(initial=np.inf))
    return list(zip(places.tolist(), labels, strict=True))[:: max(1, math.ceil(need / gap - 0.01))]
