"""One legend above all of a plot's panels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.transforms import Bbox

from reportgen.document.plots import Band, Bars, Labels, Layer, Line, PanelNote, Plot, Points, Rule, Segments
from reportgen.drawing.canvas import LINE_HEIGHT, Canvas, text_width, wrap
from reportgen.drawing.marks import Frame, draw_layer
from reportgen.drawing.scales import Scale

_KEY, _GAP = 20.0, 11.0
_UNIT = Scale(0, 1, False, np.empty(0), (), "")


class Legend:
    def __init__(self, plot: Plot, width: float) -> None:
        self._room = width
        self._keys: dict[str, list[Layer]] = {label: [] for label in plot.legend_order}
        for layer in (layer for panel in plot.panels if panel for layer in panel.layers):
            if not isinstance(layer, Rule | Labels | PanelNote) and layer.label is not None:
                keys = self._keys.setdefault(layer.label, [])
                keys += [key for key in _keys(layer) if not any(type(other) is type(key) for other in keys)]
        self._keys = {label: keys for label, keys in self._keys.items() if keys}
        if self._keys and plot.legend_title:
            self._keys = {f"{plot.legend_title}:": [], **self._keys}
        self._lines = {label: wrap(label, width - _KEY - 2 * _GAP) for label in self._keys}
        self._rows: list[list[str]] = []
        for label in self._keys:
            if not self._rows or sum(map(self._width, [*self._rows[-1], label])) > width:
                self._rows.append([])
            self._rows[-1].append(label)
        self.height = sum(map(self._height, self._rows))

    def draw(self, canvas: Canvas) -> None:
        top = canvas.height
        for row in self._rows:
            left = (self._room - sum(map(self._width, row)) + _GAP) / 2
            middle = top - self._height(row) / 2
            for label in row:
                for key in self._keys[label]:
                    draw_layer(canvas, Frame(Bbox.from_bounds(left, middle - 3.5, _KEY - 3, 7), _UNIT, _UNIT), key)
                canvas.text(left + self._key_width(label), middle, self._lines[label], "left")
                left += self._width(label)
            top -= self._height(row)

    def _key_width(self, label: str) -> float:
        """The legend's title has no key."""
        return _KEY if self._keys[label] else 0

    def _width(self, label: str) -> float:
        return self._key_width(label) + max(map(text_width, self._lines[label]), default=0) + _GAP

    def _height(self, row: list[str]) -> float:
        return max(1, *(len(self._lines[label]) for label in row)) * LINE_HEIGHT + 2


def _keys(layer: Points | Line | Band | Segments | Bars) -> list[Layer]:
    """The layer in miniature, in a unit square."""
    zero, one, across = np.zeros(1), np.ones(1), np.array([0.0, 1.0])
    match layer:
        case Points():
            return [replace(layer, x=0.7 * one, y=one / 2, prominent=True)]
        case Line():
            line = replace(layer, x=across, y=np.full(2, 0.5), markers=False)
            return [line, Points(one / 2, one / 2, layer.ink, prominent=True)] if layer.markers else [line]
        case Band():
            return [replace(layer, x=across, y=np.zeros(2), y_end=np.ones(2))]
        case Segments():
            return [replace(layer, x=zero, y=one / 2, x_end=one, y_end=one / 2)]
        case Bars():
            return [replace(layer, x=0.4 * one, y=zero, x_end=one, y_end=one)]
