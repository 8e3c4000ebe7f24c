"""The marks of each kind of plot."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any, Literal

import numpy as np

from reportgen.analyses.plot import statistics
from reportgen.analyses.plot.result import Drawing, Mapped, PlotCorrelation, PlotLayout, StraightLine
from reportgen.analyses.plot.rows import PlotRows
from reportgen.analyses.plot.thinning import evenly_spaced, peaks, sample_with_ends
from reportgen.arrays import Floats, Ints
from reportgen.document.plots import Band, Bars, Ink, Layer, Line, Mark, Points, Segments, Shade
from reportgen.errors import InputError
from reportgen.formula import deparse
from reportgen.histograms import histogram
from reportgen.quantiles import five_numbers, normal_quantiles, quartile_line
from reportgen.spec.keys.plot import PlotSpec, Position

_MOST_POINTS = 4000
_FEWEST_POINTS = 40  # of a small group in a sample
_BOX_POINTS = 500
_LOESS_ROWS = 1000  # from here on ggplot2, too, smooths with a spline
_DISCRETE_VALUES = 20
_MARKED_POINTS = 40  # a line through more has no markers
_MOST_FILLED = 3  # more densities than this would blend into grey
_SLOT = 0.8  # the share of the distance between groups that their marks take up
_BACK_TO_FRONT = (Band, Bars, Points, Segments, Line)


def draw(plot: PlotSpec, layout: PlotLayout, rows: PlotRows, confidence: float) -> Drawing:
    painter = _Painter(plot, layout, rows, confidence)
    getattr(painter, layout.kind)()
    drawing = painter.drawing
    x, y = layout.columns[:2] or (layout.x, layout.y)  # all pairs have log axes, or none
    for layers in drawing.panels:
        layers[:] = (_unlogged(layer, x, y) for layer in sorted(layers, key=lambda m: _BACK_TO_FRONT.index(type(m))))
    return drawing


class _Painter:
    """A method for each kind, which fills in `drawing`."""

    def __init__(self, plot: PlotSpec, layout: PlotLayout, rows: PlotRows, confidence: float) -> None:
        self._plot, self._layout, self._rows, self._confidence = plot, layout, rows, confidence
        self._colors = len(layout.color.levels) if layout.color else 1
        self._facets = list(product(*(facet.levels for facet in layout.facets)))
        self._random = np.random.default_rng(0)
        self.drawing = Drawing([[] for _ in range(len(layout.columns) ** 2 or len(self._facets))])

    def histogram(self) -> None:
        edges = self.drawing.edges = statistics.bin_edges(self._rows.x, self._plot)
        bins = statistics.bin_numbers(self._rows.x, edges, self._plot.closed)
        totals = self._totals(bins, len(edges) - 1, self._rows.weights)
        self._bars(edges[:-1], edges[1:], totals, self._plot.position or "stack")

    def bar(self) -> None:
        assert self._layout.x
        rows, count, position = self._rows, len(self._layout.x.levels), self._plot.position
        groups = rows.x.astype(int)
        heights = self._totals(groups, count, rows.weights)
        if self._layout.y:
            if self._totals(groups, count, np.ones(len(rows))).max() > 1 or self._layout.weights:
                self.drawing.summary = self._plot.summary or ("sum" if position in ("stack", "percent") else "mean")
            sums = self._totals(groups, count, rows.weights * rows.y)
            heights = sums / np.where(heights, heights, 1) if self.drawing.summary == "mean" else sums
            position = position or ("stack" if self.drawing.summary == "sum" else "dodge")
        if position == "percent" and (heights < 0).any():
            raise InputError("cannot show negative values as percentages. Remove it.", ("plot", "position"))
        middles = np.arange(count, dtype=float)
        self._bars(middles - _SLOT / 2, middles + _SLOT / 2, heights, position or "stack")

    def density(self) -> None:
        x = self._rows.x
        # Quantiles add detail where most rows are crowded into a small part of the range.
        grid = np.union1d(np.linspace(x.min(), x.max(), 200), np.quantile(x, np.linspace(0, 1, 60)))
        for layers, color, rows in self._cells():
            if np.ptp(rows.x):
                heights = statistics.density(rows.x, rows.weights, grid)
                if self._colors <= _MOST_FILLED:
                    layers.append(Band(grid, np.zeros(len(grid)), **self._look(color), y_end=heights))
                layers.append(Line(grid, heights, **self._look(color)))
            else:
                self.drawing.too_small += 1
        if not any(self.drawing.panels):
            raise InputError("needs two different values in a group. Try a histogram.", ("plot", "kind"))

    def box(self) -> None:
        every_row = len(self._rows) <= _BOX_POINTS if self._plot.points is None else self._plot.points
        shown: list[tuple[list[Layer], int, PlotRows]] = []
        for layers, color, rows in self._cells():
            at, half, parts = self._dodged(color, rows, _SLOT)
            five = np.array([five_numbers(part.y) for part in parts])
            low, lower, median, upper, high = five.T
            left, right, look = at - 0.85 * half, at + 0.85 * half, self._look(color)
            layers.append(Bars(left, lower, **look, x_end=right, y_end=upper))
            x = np.r_[at, at]
            layers.append(Segments(x, np.r_[low, upper], look["ink"], x_end=x, y_end=np.r_[lower, high]))
            layers.append(Segments(left, median, look["ink"], x_end=right, y_end=median, prominent=True))
            for box, part in enumerate(parts):
                chosen = part.take(np.flatnonzero(every_row | (part.y < low[box]) | (part.y > high[box])))
                if len(chosen):
                    shown.append((layers, color, replace(chosen, x=np.full(len(chosen), at[box]))))
        if len(parts[0]) == len(self._rows):  # a lone box
            y, reach = self._rows.y, 1.5 * (upper[0] - lower[0])
            self.drawing.fences = (float(lower[0] - reach), float(upper[0] + reach))
            self.drawing.outliers = np.sort(y[(y < low[0]) | (y > high[0])]).tolist()
        if every_row:
            self.drawing.jitter = (0.5 * half, 0.0)
        if shown:
            self._points(shown, labelled=False)
            self.drawing.points = "rows" if every_row else "outliers"

    def means(self) -> None:
        for layers, color, rows in self._cells():
            at, _, parts = self._dodged(color, rows, 0.4)
            means = np.array([part.y.mean() for part in parts])
            half = np.array([statistics.margin(part.y, self._plot.error_bars, self._confidence) for part in parts])
            self.drawing.too_small += int(np.isnan(half).sum())
            look, low, high = self._look(color), means - half, means + half
            x, x_end = np.r_[at, at - 0.04, at - 0.04], np.r_[at, at + 0.04, at + 0.04]
            layers.append(Segments(x, np.r_[low, low, high], look["ink"], x_end=x_end, y_end=np.r_[high, low, high]))
            layers.append(Points(at, means, **look, prominent=True))
            if self._layout.colors_differ_from_x:
                layers.append(Line(at, means, **look))

    def scatter(self) -> None:
        layout, rows, cells = self._layout, self._rows, list(self._cells())
        assert layout.x and layout.y
        self.drawing.jitter = (_jitter(rows.x), _jitter(rows.y))
        self._points(cells)
        if layout.x.kind == layout.y.kind == "number" and not layout.weights:
            self._correlate(layout.x, layout.y, rows.x, rows.y)
        if self._plot.line:
            # Ranges of a number only shade the points, so they share one line.
            shaded = layout.color is not None and layout.color.kind == "ranges"
            self._lines(list(self._cells(by_color=False)) if shaded else cells, by_color=not shaded)

    def line(self) -> None:
        series = []
        for layers, color, rows in self._cells():
            x, places = np.unique(rows.x, return_inverse=True)
            y = statistics.sums(places, rows.weights * rows.y)
            if self._plot.summary != "sum":
                y /= statistics.sums(places, rows.weights)
            if len(x) < len(rows) or self._layout.weights:
                self.drawing.summary = self._plot.summary or "mean"
            series.append((layers, color, x, y))
        marked = max(len(x) for _, _, x, _ in series) <= _MARKED_POINTS
        drawn = 0
        for layers, color, x, y in series:
            kept = peaks(y, max(_MOST_POINTS // len(series), 400))
            layers.append(Line(x[kept], y[kept], **self._look(color), markers=marked or len(x) == 1))
            drawn += len(kept)
        if drawn < sum(len(x) for _, _, x, _ in series):
            self.drawing.sample = drawn

    def qq(self) -> None:
        cells = []
        for layers, color, rows in self._cells():
            normal = normal_quantiles(len(rows))
            cells.append((layers, color, replace(rows, x=normal, y=np.sort(rows.y))))
            ends = normal[[0, -1]]
            ink: Ink = self._look(color)["ink"] if self._layout.color else "fit"
            layers.append(Line(ends, quartile_line(rows.y, ends), ink))
        self._points(cells)

    def pairs(self) -> None:
        """Scatter plots below the diagonal and histograms on it. The chapter writes the correlations above it."""
        mapped, columns, panels = self._layout.columns, self._rows.columns, self.drawing.panels
        count = len(columns)
        sample = self._rows.take(sample_with_ends(2 * _MOST_POINTS // count**2 + 300, *columns))
        if len(sample) < len(self._rows):
            self.drawing.sample = len(sample)
        reaches = [_jitter(values) for values in columns]
        self.drawing.jitter = (max(reaches), max(reaches))
        sample = replace(sample, columns=tuple(map(self._jittered, sample.columns, reaches)))
        for first, second in combinations(range(count), 2):
            self._correlate(mapped[first], mapped[second], columns[first], columns[second])
            for color, rows in sample.split(sample.color):
                x, y = rows.columns[first], rows.columns[second]
                panels[second * count + first].append(Points(x, y, **self._look(color), among=count**2 * len(sample)))
        for index, values in enumerate(columns):
            bins = histogram(values)
            floor = np.full(len(bins.heights), values.min())
            tops = floor + np.ptp(values) * bins.heights / bins.heights.max()
            bars = Bars(bins.edges[:-1], floor, "muted", x_end=bins.edges[1:], y_end=tops, solid=True)
            panels[index * (count + 1)].append(bars)

    def _cells(self, *, by_color: bool = True) -> Iterator[tuple[list[Layer], int, PlotRows]]:
        """For each colour in each facet: the panel's layers, the colour and the rows."""
        colors = self._rows.color if by_color else 0
        for cell, rows in self._rows.split(self._rows.facet * self._colors + colors):
            yield self.drawing.panels[cell // self._colors], cell % self._colors, rows

    def _look(self, color: int) -> dict[str, Any]:
        """A mark's ink, and its entry in the legend."""
        mapped = self._layout.color
        if mapped is None:
            return {"ink": "data"}
        ink: Ink = Shade(color / (self._colors - 1)) if mapped.kind == "ranges" else color
        return {"ink": ink, "label": mapped.labels[color] if self._layout.colors_differ_from_x else None}

    def _totals(self, slots: Ints, count: int, values: Floats) -> Floats:
        """Sums of the shape (facets, colours, slots)."""
        shape = (len(self._facets), self._colors, count)
        cells = np.ravel_multi_index((self._rows.facet, self._rows.color, slots), shape)
        return statistics.sums(cells, values, math.prod(shape)).reshape(shape)

    def _bars(self, left: Floats, right: Floats, heights: Floats, position: Position) -> None:
        several = self._layout.colors_differ_from_x
        self.drawing.position = position
        if position == "percent":
            totals = heights.sum(axis=1 if several else (1, 2), keepdims=True)
            heights = heights / np.where(totals, totals, 1)
        # The first colour is on top, as in ggplot2. Negative values are stacked downwards.
        above, below = (np.cumsum(part[:, ::-1], axis=1)[:, ::-1] for part in (heights.clip(0), heights.clip(None, 0)))
        ends = np.where(heights < 0, below, above)
        for facet, color in np.ndindex(heights.shape[:2]):
            own, end, start, width = heights[facet, color], ends[facet, color], left, right - left
            if position == "dodge" and several:
                end, width = own, width / self._colors
                start = left + color * width
            some = own != 0
            x, x_end = start[some], (start + width)[some]
            bars = Bars(x, (end - own)[some], **self._look(color), x_end=x_end, y_end=end[some], solid=True)
            self.drawing.panels[facet].append(bars)

    def _dodged(self, color: int, rows: PlotRows, slot: float) -> tuple[Floats, float, list[PlotRows]]:
        """Where this colour stands in each group along x that has rows, half its width, and those rows."""
        groups = dict(rows.split(rows.x.astype(int)))
        count, place = (self._colors, color) if self._layout.colors_differ_from_x else (1, 0)
        width = slot / max(count, 1.3)
        return np.array(list(groups)) + (place - (count - 1) / 2) * width, width / 2, list(groups.values())

    def _points(self, cells: list[tuple[list[Layer], int, PlotRows]], *, labelled: bool = True) -> None:
        """Each cell gives its share of the sample, so that no small group vanishes."""
        total, drawn = sum(len(rows) for _, _, rows in cells), 0
        for layers, color, rows in cells:
            size = max(_MOST_POINTS * len(rows) // total, min(_FEWEST_POINTS, _MOST_POINTS // len(cells)))
            kept = evenly_spaced(rows.x, size) if self._layout.kind == "qq" else sample_with_ends(size, rows.x, rows.y)
            x, y = map(self._jittered, (rows.x[kept], rows.y[kept]), self.drawing.jitter)
            points = Points(x, y, **self._look(color), among=total)
            layers.append(points if labelled else replace(points, label=None))
            drawn += len(kept)
        if drawn < total:
            self.drawing.sample = drawn

    def _jittered(self, values: Floats, reach: float) -> Floats:
        return values + self._random.uniform(-reach, reach, len(values))

    def _correlate(self, first: Mapped, second: Mapped, x: Floats, y: Floats) -> None:
        r = statistics.correlation(x, y)
        self.drawing.correlations.append(PlotCorrelation(deparse(first.node), deparse(second.node), r))

    def _lines(self, cells: list[tuple[list[Layer], int, PlotRows]], *, by_color: bool) -> None:
        from reportgen.analyses.plot.lines import fit_line

        method, mapped = self._plot.line, self._layout.color
        assert method
        if method == "logistic" and not np.isin(self._rows.y, (0, 1)).all():
            raise InputError('needs a "y" of two groups, or of 0 and 1. Try lm or smooth.', ("plot", "line"))
        few = max(len(rows) for _, _, rows in cells) < _LOESS_ROWS
        smoother: Literal["loess", "spline"] = "loess" if few else "spline"
        chosen = self.drawing.method = smoother if method == "smooth" else method
        fits = [fit_line(chosen, rows, self._confidence) for _, _, rows in cells]
        self.drawing.too_small = fits.count(None)
        self.drawing.fitted = len(fits) - fits.count(None)
        for (layers, color, rows), fit in zip(cells, fits, strict=True):
            if fit is None:
                continue
            look: dict[str, Any] = {"ink": "reference" if mapped else "fit"}
            if by_color and mapped:
                look = self._look(color)
            if self._plot.prediction_band:
                layers.append(Band(fit.x, fit.y[3], look["ink"], y_end=fit.y[4]))
            if self._plot.band:
                layers.append(Band(fit.x, fit.y[1], look["ink"], y_end=fit.y[2]))
            layers.append(Line(fit.x, fit.y[0], **look, prominent=True))
            if fit.straight:
                level = mapped.levels[color] if by_color and mapped else None
                self.drawing.lines.append(StraightLine(level, self._facets[rows.facet[0]], len(rows), *fit.straight))


def _jitter(values: Floats) -> float:
    """How far to move points that take only a few values, each many times over."""
    distinct = np.unique(values)
    if not 1 < len(distinct) <= min(_DISCRETE_VALUES, len(values) / 4):
        return 0.0
    return float(min(0.2 * np.diff(distinct).min(), 0.03 * np.ptp(distinct)))


def _unlogged(layer: Layer, x: Mapped | None, y: Mapped | None) -> Layer:
    """In the data's own units, which is how an axis takes it."""
    assert isinstance(layer, Mark)
    names = [name for axis, one in (("x", x), ("y", y)) if one and one.log for name in (axis, f"{axis}_end")]
    return replace(layer, **{name: 10 ** getattr(layer, name) for name in names if hasattr(layer, name)})
