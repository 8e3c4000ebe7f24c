"""A flow diagram of the rows: boxes joined by arrows."""

from __future__ import annotations

import numpy as np

from reportgen.document.plots import Box, Flow
from reportgen.drawing.canvas import LINE_HEIGHT, TEXT_COLOUR, WIDTH, Canvas, text_width, wrap

_PAD, _GAP, _HEAD = 5.0, 9.0, 4.5
_STAGE, _EXIT = 130.0, 240.0  # the widest boxes


def draw_flow(flow: Flow) -> Canvas:
    stages, branches = ([_wrapped(box, _STAGE) for box in boxes] for boxes in (flow.stages, flow.branches))
    exits = [_wrapped(box, _EXIT) for box in flow.exits]
    exit_width = max((text_width(line) for lines in exits for line in lines), default=0) + 2 * _PAD
    reach = _STAGE / 2 + (len(branches) - 1) * (_STAGE + _GAP) / 2 if branches else _STAGE / 2
    spine = (WIDTH + reach - max(reach, exit_width + 3 * _GAP if exits else 0)) / 2
    spine = min(spine, WIDTH - exit_width - 3 * _GAP - 1)
    height = sum(map(_height, stages)) + sum(_height(lines) + 2 * _GAP for lines in exits)
    canvas = Canvas(height + (max(map(_height, branches)) + 2.5 * _GAP if branches else 0) + 2)
    top = canvas.height - 1
    for lines, leaving in zip(stages, [*exits, None], strict=True):
        top = _box(canvas, spine - _STAGE / 2, top, _STAGE, lines)
        if leaving:
            middle, left = top - _GAP - _height(leaving) / 2, spine + 3 * _GAP
            below = _box(canvas, left, top - _GAP, exit_width, leaving, listed=True) - _GAP
            _arrow(canvas, (spine, middle), (left, middle))
            _arrow(canvas, (spine, top), (spine, below))
            top = below
    for place, lines in enumerate(branches):
        left = spine - reach + place * (_STAGE + _GAP)
        centre, fork, end = left + _STAGE / 2, top - _GAP, top - 2.5 * _GAP
        _arrow(canvas, (spine, top), (spine, fork), (centre, fork), (centre, end))
        _box(canvas, left, end, _STAGE, lines)
    return canvas


def _wrapped(box: Box, width: float) -> list[str]:
    return [line for text in box for line in wrap(text, width - 2 * _PAD)]


def _height(lines: list[str]) -> float:
    return len(lines) * LINE_HEIGHT + 2 * _PAD


def _box(canvas: Canvas, left: float, top: float, width: float, lines: list[str], *, listed: bool = False) -> float:
    """Gives the height of its lower edge."""
    right, bottom = left + width, top - _height(lines)
    corners = np.array([[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]])
    canvas.shapes(corners, edgecolor=TEXT_COLOUR, linewidth=0.6, capstyle="projecting")
    canvas.text(left + (_PAD if listed else width / 2), (top + bottom) / 2, lines, "left" if listed else "center")
    return bottom


def _arrow(canvas: Canvas, *corners: tuple[float, float]) -> None:
    points = np.array(corners)
    tip, back = points[-1], _HEAD * np.sign(points[-2] - points[-1])
    canvas.shapes(points[None], edgecolor=TEXT_COLOUR, linewidth=0.6)
    canvas.shapes(np.array([[tip, tip + back + back[::-1] / 2, tip + back - back[::-1] / 2]]), fill=TEXT_COLOUR)
