"""A plot as plain data, so that it can be described in one process and drawn in another. All strings are literal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.arrays import Floats


@dataclass(frozen=True)
class Shade:
    """A place on a ramp from light (0) to dark (1), for groups that have an order."""

    depth: float


# An integer is a series: it picks a colour with its own marker and dash, so that series differ in grey too.
Ink = int | Shade | Literal["data", "muted", "fit", "reference", "alert"]


@dataclass(frozen=True, eq=False)
class Mark:
    x: Floats
    y: Floats
    ink: Ink = "data"
    label: str | None = None  # its entry in the legend


@dataclass(frozen=True, eq=False)
class Points(Mark):
    prominent: bool = False
    among: int = 0  # all the points of the figure, where its layers must have markers of one size


@dataclass(frozen=True, eq=False)
class Line(Mark):
    prominent: bool = False
    dashed: bool = False
    solid: bool = False  # whatever its series
    markers: bool = False
    stepped: bool = False  # each y holds until the next x, as in a Kaplan-Meier curve


@dataclass(frozen=True, eq=False, kw_only=True)
class Band(Mark):
    """The area between `y` and `y_end`."""

    y_end: Floats
    stepped: bool = False  # as for a line


@dataclass(frozen=True, eq=False, kw_only=True)
class Segments(Mark):
    """Stems and intervals."""

    x_end: Floats
    y_end: Floats
    prominent: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """Rectangles between two corners: histograms, counts and the boxes of box plots."""

    x_end: Floats
    y_end: Floats
    solid: bool = False  # in a strong colour that hides the grid


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Mark):
    """Names beside points. One that would overlap another is moved or left out."""

    texts: tuple[str, ...]
    among: tuple[Floats, Floats] | None = None  # other points, to keep clear of


@dataclass(frozen=True)
class Rule:
    """A dashed line across the panel at `x`, at `y`, or both for a crosshair."""

    x: float | None = None
    y: float | None = None
    ink: Ink = "reference"


@dataclass(frozen=True)
class PanelNote:
    """Words in the middle of the panel."""

    text: str


Layer = Points | Line | Band | Segments | Bars | Labels | Rule | PanelNote


def turned(layer: Layer) -> Layer:
    """With x and y exchanged, for categories that are listed down the side. Bands, labels and rules stay."""
    if isinstance(layer, Segments | Bars):
        return replace(layer, x=layer.y, y=layer.x, x_end=layer.y_end, y_end=layer.x_end)
    return replace(layer, x=layer.y, y=layer.x) if isinstance(layer, Points | Line) else layer


@dataclass(frozen=True)
class Axis:
    label: str = ""
    scale: Literal["linear", "log", "integer", "date", "percent"] = "linear"  # dates are days since 1970
    categories: tuple[str, ...] = ()  # names for positions 0, 1, 2...; on a y axis they run downwards
    limits: tuple[float, float] | None = None
    grid: bool = False  # a faint line across the panel at each tick
    from_zero: bool = False  # no margin below zero, so that bars stand on the other axis


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    title: str = ""
    square: bool = False  # for like against like. It sets its own height, and is centred in its cell


@dataclass(frozen=True)
class Plot:
    """Panels in a grid as wide as the text, with one legend for them all. None leaves a cell empty."""

    panels: tuple[Panel | None, ...]
    columns: int = 1
    row_height: float = 2.5  # inches
    legend_title: str = ""
    # Panels that share axes have them at the grid's edge. "facets" all have the same two scales. In a "matrix", a
    # column has one x scale and a row one y scale.
    shared: Literal["facets", "matrix"] | None = None
    legend_order: tuple[str, ...] = ()  # of its entries, where the first panel may lack some


Box = tuple[str, ...]  # its lines


@dataclass(frozen=True, kw_only=True)
class Flow(Plot):
    """A flow diagram, which has no panels: boxes down the page, with what leaves between each two at the side."""

    stages: tuple[Box, ...]
    exits: tuple[Box, ...]  # one fewer than the stages
    branches: tuple[Box, ...] = ()  # that the last stage divides into


def grid_columns(panels: int, most: int = 3) -> int:
    """Four panels make a square."""
    return 2 if panels == 4 else min(panels, most)
