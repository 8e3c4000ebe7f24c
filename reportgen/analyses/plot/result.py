"""What a plot found, and what it draws."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.arrays import Floats
from reportgen.document.plots import Layer
from reportgen.formula import Node
from reportgen.results.analysis import Analysis
from reportgen.results.common import DRAWN, Estimate
from reportgen.spec.keys.plot import PlotKind, Position, Summary


@dataclass(frozen=True, eq=False)
class Mapped:
    """A column or an expression in one role: along an axis, as colours or as facets."""

    node: Node
    column: str | None  # the one whose label and unit it has
    kind: Literal["number", "date", "groups", "ranges", "events"]  # "events" are two levels, drawn at 0 and 1
    levels: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # of the levels
    breaks: tuple[float, ...] = ()  # between ranges
    log: bool = False
    whole: bool = False  # whether its values are whole numbers


@dataclass(frozen=True)
class PlotLayout:
    """The spec's choices, with the defaults that the columns' types settle."""

    kind: PlotKind
    x: Mapped | None = None
    y: Mapped | None = None
    color: Mapped | None = None
    facets: tuple[Mapped, ...] = ()
    columns: tuple[Mapped, ...] = ()
    weights: Mapped | None = None
    free_scales: bool = False
    sideways: bool = False  # whether the spec has the groups on its y, which is `x` here

    @property
    def mapped(self) -> list[Mapped]:
        return [one for one in (self.x, self.y, *self.columns, self.color, *self.facets, self.weights) if one]

    @property
    def colors_differ_from_x(self) -> bool:
        """Colours that repeat the groups along x need no legend, and no room side by side."""
        return self.color is not None and not (self.x and self.x.kind == "groups" and self.x.node == self.color.node)


@dataclass(frozen=True)
class StraightLine:
    """Least squares within one colour and facet. A variable with a log axis enters as its base-10 logarithm."""

    color: str | None
    facet: tuple[str, ...]
    n: int
    intercept: float
    slope: Estimate


@dataclass(frozen=True)
class PlotCorrelation:
    first: str
    second: str
    r: float


@dataclass(eq=False)
class Drawing:
    """Each panel's layers, and the facts about them that the caption and the R script need."""

    panels: list[list[Layer]] = field(default_factory=list)
    lines: list[StraightLine] = field(default_factory=list)
    correlations: list[PlotCorrelation] = field(default_factory=list)
    method: Literal["lm", "loess", "spline", "logistic"] | None = None
    position: Position | None = None
    summary: Summary | None = None  # None where each row is drawn as it is
    edges: Floats | None = None
    points: Literal["rows", "outliers"] | None = None
    sample: int | None = None  # how many points are drawn, where that is not all
    jitter: tuple[float, float] = (0.0, 0.0)  # how far points are moved along x and y, at most
    fences: tuple[float, float] | None = None  # of a lone box
    outliers: list[float] = field(default_factory=list)  # beyond them
    fitted: int = 0  # lines through points
    too_small: int = 0  # groups that get no curve, line or interval


@dataclass(frozen=True)
class PlotSummary:
    kind: PlotKind
    rows: int
    lost: Mapping[str, int]  # after the losses in `data`: "undefined", "log" and "weightless" rows
    lines: tuple[StraightLine, ...]
    correlations: tuple[PlotCorrelation, ...]


@dataclass(frozen=True, kw_only=True)
class Plotted(Analysis):
    plot: PlotSummary
    layout: PlotLayout = field(metadata=DRAWN)
    drawing: Drawing = field(metadata=DRAWN)
