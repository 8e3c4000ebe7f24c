"""The exploratory figures: one row of panels by default, and the rest for coursework or on request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from reportgen.document.blocks import Figure
from reportgen.document.plots import Axis, Panel, Plot, Points, grid_columns
from reportgen.document.text import plain
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.sections.data.panels import axis, has_intervals, histogram_panel, is_discrete, relation_panel
from reportgen.results.exploration import Boxes, Relation, Scatter, Shares

_ROW = 3
_MOST_PANELS = 6


def main_figure(context: Context) -> Iterator[Item]:
    exploration, data = context.analysis.exploration.shown, context.analysis.data
    response = [n for n in exploration.numbers if n.name == exploration.response and exploration.outcome == "number"]
    relations = _leading(context, _ROW - len(response))
    panels = [*(histogram_panel(context, n) for n in response), *(relation_panel(context, r) for r in relations)]
    if not panels:
        return
    scatters = [relation for relation in relations if isinstance(relation, Scatter)]
    shares = [relation for relation in relations if isinstance(relation, Shares)]
    exposure = context.analysis.interpretation.exposure
    facts = {
        "response": context.variable(exploration.response),
        "histogram": bool(response),
        "names": [context.variable(relation.name).label for relation in relations],
        "event": Phrases(context).event() if exploration.outcome in ("binary", "share") else None,
        "intervals": bool(shares) and has_intervals(context),
        "exposure": exposure and Phrases(context).exposure(),
        "sampled": next((len(scatter.x) for scatter in scatters if len(scatter.x) < data.rows_used), None),
    }
    wanted = {
        "histogram": response,
        "number": not response and exploration.outcome == "number",
        "share": facts["event"],
        "rate": exploration.outcome == "rate",
        "ranges": any(one.ranges for one in shares),
        "jittered": any(is_discrete(one.x) or is_discrete(one.y) for one in scatters),
        "sampled": facts["sampled"],
    }
    caption = sentences(context.say(f"data.figure_{name}", **facts) for name, applies in wanted.items() if applies)
    plot = Plot(_titled_once(panels), columns=len(panels), row_height=1.8)
    figure = Figure("data_overview", caption.text, plain(context.say("data.figure_alt", **facts)), plot)
    # The figure of a model with one predictor draws these rows too.
    yield Teaching(figure) if len(exploration.ranked) == 1 else figure


def _titled_once(panels: Sequence[Panel]) -> tuple[Panel, ...]:
    """A panel needs no title on an upright axis that its neighbour has just named."""
    later = (replace(b, y=replace(b.y, label="")) if a.y == b.y else b for a, b in pairwise(panels))
    return (panels[0], *later)


def _leading(context: Context, count: int) -> list[Relation]:
    """The author's focus, then the predictors most closely related to the response."""
    focus = context.job.spec.report.focus
    relations = context.analysis.exploration.shown.relations
    whole = [one for one in relations if one.name == focus or not getattr(one, "omitted", 0)]  # every level is drawn
    return sorted(whole or relations, key=lambda relation: relation.name != focus)[:count]


def further_figures(context: Context) -> Iterator[Item]:
    exploration = context.analysis.exploration.shown
    drawn = _leading(context, _ROW - (exploration.outcome == "number"))
    if paired := _pairs(context):
        yield OnRequest(paired)
    if boxes := [relation for relation in exploration.relations if isinstance(relation, Boxes)][:_MOST_PANELS]:
        figure = _grid(context, "box_plots", [r.name for r in boxes], [relation_panel(context, r) for r in boxes])
        yield OnRequest(figure) if all(relation in drawn for relation in boxes) else Teaching(figure)
    by_name = {numbers.name: numbers for numbers in exploration.numbers}
    if names := [name for name in (exploration.response, *exploration.ranked) if name in by_name][:_MOST_PANELS]:
        yield OnRequest(_grid(context, "histograms", names, [histogram_panel(context, by_name[n]) for n in names]))
    if relations := exploration.relations:
        panels = [relation_panel(context, relation) for relation in relations]
        yield OnRequest(_grid(context, "relations", [relation.name for relation in relations], panels))


def _grid(context: Context, id: str, names: Sequence[str], panels: Sequence[Panel]) -> Figure:
    plot = Plot(tuple(panels), columns=grid_columns(len(panels), _ROW), row_height=1.7)
    labels = [context.variable(name).label for name in names]
    response = context.variable(context.analysis.exploration.shown.response)
    return context.figure(id, plot, f"data.{id}", names=labels, response=response)


def _pairs(context: Context) -> Figure | None:
    """The lower triangle of a pairs plot, with titles only along its outer edges."""
    exploration = context.analysis.exploration.shown
    pairs, correlations = exploration.pairs, exploration.correlations
    if correlations is None or len(names := [name for name in pairs if name in correlations.names]) < 2:
        return None

    def panel(x: str, y: str) -> Panel:
        r = correlations.matrix[correlations.names.index(x)][correlations.names.index(y)]
        across, up = axis(context, x), axis(context, y)
        return Panel(
            across if y == names[-1] else replace(across, label=""),
            up if x == names[0] else Axis(scale=up.scale),
            (Points(pairs[x], pairs[y]),),
            f"r = {context.numbers.correlation(r)}",
        )

    size = len(names) - 1
    panels = tuple(panel(names[j], names[i + 1]) if j <= i else None for i in range(size) for j in range(size))
    rows = len(pairs[names[0]])
    return context.figure(
        "pairs",
        Plot(panels, columns=size, row_height=1.5 if size > 1 else 2.4),
        "data.pairs",
        names=[context.variable(name).label for name in names],
        sampled=rows if rows < context.analysis.data.rows_used else None,
    )
