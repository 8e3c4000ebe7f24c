"""The axes, the legend and the grid around a plot's marks."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import combinations, product

from reportgen.analyses.plot.result import Mapped, Plotted
from reportgen.analyses.plot.rows import MOST_ACROSS, MOST_LEVELS
from reportgen.document.plots import Axis, Band, Layer, Line, Panel, PanelNote, Plot, Points, turned
from reportgen.document.text import plain
from reportgen.formula import Constant, deparse, names_in, substitute
from reportgen.report.context import Context

_UPRIGHT_LETTERS = 84  # as many as fit across the page
_MARGINS = 0.6  # inches of a row's height that go to its titles and ticks
_TURNS = 5
_TALLEST = 7.0  # inches


def name_of(context: Context[Plotted], mapped: Mapped) -> str:
    """Inside a sentence."""
    if mapped.column:
        return context.variable(mapped.column).label
    labels = {name: Constant(context.variable(name).label) for name in names_in(mapped.node)}
    return deparse(substitute(mapped.node, labels))


def picture(context: Context[Plotted]) -> Plot:
    layout = context.analysis.layout
    plot = _pairs(context) if layout.kind == "pairs" else _panels(context)
    if layout.color is None or not layout.colors_differ_from_x:
        return plot
    return replace(plot, legend_title=_title(context, layout.color), legend_order=layout.color.labels)


def _title(context: Context[Plotted], mapped: Mapped) -> str:
    return context.axis_label(mapped.column) if mapped.column else name_of(context, mapped)


def _axis(context: Context[Plotted], mapped: Mapped) -> Axis:
    axis = Axis(_title(context, mapped), grid=True)
    if mapped.kind == "groups":
        return replace(axis, categories=mapped.labels, grid=False)
    if mapped.kind == "events":
        label = context.say("analyses/plot.events_axis", name=axis.label, no=mapped.labels[0], yes=mapped.labels[1])
        return replace(axis, label=plain(label))
    if mapped.log:
        return replace(axis, label=plain(context.say("analyses/plot.log_axis", name=axis.label)), scale="log")
    if mapped.kind == "date":
        return replace(axis, scale="date")
    averaged = mapped is context.analysis.layout.y and context.analysis.layout.kind in ("bar", "line", "means")
    return replace(axis, scale="integer") if mapped.whole and not averaged else axis


def _axes(context: Context[Plotted]) -> tuple[Axis, Axis]:
    layout, drawing = context.analysis.layout, context.analysis.drawing

    def worded(key: str, **facts: str) -> str:
        return plain(context.say(f"analyses/plot.{key}_axis", **facts))

    if layout.x:
        x = _axis(context, layout.x)
    else:
        x = Axis(worded("normal"), grid=True) if layout.kind == "qq" else Axis(categories=("",))
    if drawing.position == "percent":
        y = Axis(worded("percent"), "percent", grid=True)
    elif layout.y:
        y = _axis(context, layout.y)
        if drawing.summary or layout.kind == "means":
            key = "geometric" if layout.y.log else drawing.summary or "mean"
            y = replace(y, label=worded(key, name=y.label))
    elif layout.kind == "density":
        y = Axis(worded("density"), grid=True)
    elif layout.weights:
        y = Axis(worded("sum", name=_title(context, layout.weights)), grid=True)
    else:
        y = Axis(worded("count"), "integer", grid=True)
    return x, replace(y, from_zero=layout.kind in ("histogram", "density", "bar"))


def _panels(context: Context[Plotted]) -> Plot:
    layout, drawing = context.analysis.layout, context.analysis.drawing
    x, y = _axes(context)
    count = len(drawing.panels)
    if len(layout.facets) == 2:
        columns = len(layout.facets[1].levels)
    else:
        columns = count if count <= 3 else min(math.ceil(math.sqrt(count)), MOST_ACROSS)
        while len(x.categories) * math.ceil(count / columns) > MOST_LEVELS:
            columns += 1
    rows = math.ceil(count / columns)
    height = _MARGINS + min(2.3, 4.4 / columns, _TALLEST / rows - 0.3)

    sideways = layout.sideways or (layout.kind != "line" and not _fit_upright(x.categories, columns))
    if sideways:
        side_by_side = layout.color and layout.colors_differ_from_x and drawing.position in (None, "dodge")
        each = max(0.1 * len(layout.color.levels), 0.2) if layout.color and side_by_side else 0.2
        height = _MARGINS + min(max(each * len(x.categories), 1.2), _TALLEST / rows)
        x, y = y, replace(x, grid=layout.kind == "means")
    panels = []
    for layers, title in zip(drawing.panels, _facet_titles(context), strict=True):
        mixed = _interleaved(layers) if layout.color and layout.kind == "scatter" else layers
        panels.append(Panel(x, y, tuple(map(turned, mixed) if sideways else mixed), title))
    return Plot(tuple(panels), columns, height, shared="facets" if layout.facets and not layout.free_scales else None)


def _interleaved(layers: list[Layer]) -> list[Layer]:
    """The colours take turns, or in a dense cloud the last would hide the others. Bands stay behind, lines on top."""
    points = [layer for layer in layers if isinstance(layer, Points)]
    turns = [replace(one, x=one.x[turn::_TURNS], y=one.y[turn::_TURNS]) for turn in range(_TURNS) for one in points]
    bands, lines = ([layer for layer in layers if isinstance(layer, kind)] for kind in (Band, Line))
    return [*bands, *turns, *lines]


def _fit_upright(labels: tuple[str, ...], columns: int) -> bool:
    """Whether each name fits under its group, in two lines at most."""
    room = _UPRIGHT_LETTERS / max(len(labels) * columns, 1)
    return all(len(label) <= 1.7 * room and all(len(word) <= room for word in label.split()) for label in labels)


def _facet_titles(context: Context[Plotted]) -> list[str]:
    """A level such as 4, yes or TRUE says little without its column's name."""
    titles = []
    for facet in context.analysis.layout.facets:
        clear = all(sum(map(str.isalpha, label)) > 2 and label not in ("TRUE", "FALSE") for label in facet.labels)
        titles.append(facet.labels if clear else [f"{_title(context, facet)}: {label}" for label in facet.labels])
    return [", ".join(parts) for parts in product(*titles)]


def _short(context: Context[Plotted], r: float) -> str:
    """A correlation near zero gets no more decimals than the others."""
    numbers = context.numbers
    return numbers.fixed(r, numbers.digits) if abs(r) < 0.1 and numbers.decimals is None else numbers.bounded(r)


def _pairs(context: Context[Plotted]) -> Plot:
    drawing = context.analysis.drawing
    axes = [_axis(context, mapped) for mapped in context.analysis.layout.columns]
    count = len(axes)
    panels = [
        Panel(x, y, tuple(layers)) for (y, x), layers in zip(product(axes, repeat=2), drawing.panels, strict=True)
    ]
    for (row, column), correlation in zip(combinations(range(count), 2), drawing.correlations, strict=True):
        note = PanelNote(plain(context.say("analyses/plot.r", r=_short(context, correlation.r))))
        panels[row * count + column] = Panel(replace(axes[column], grid=False), replace(axes[row], grid=False), (note,))
    return Plot(tuple(panels), count, _MARGINS + min(5 / count, 1.7), shared="matrix")
