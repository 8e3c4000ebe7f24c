"""A plot's words: its caption, its alt text and its finding."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from reportgen.analyses.plot.figure import name_of, picture
from reportgen.analyses.plot.result import Plotted
from reportgen.document.blocks import Figure
from reportgen.document.text import Text, plain
from reportgen.formula import deparse
from reportgen.report.chapter import Chapter
from reportgen.report.context import Context, Item, sentences
from reportgen.report.sections.data.feeds import aggregation

_MOST_NAMED = 10  # outliers


def chapter(context: Context[Plotted]) -> Chapter:
    return Chapter(context, _title, _finding, {"plot": _figure})


def _say(context: Context[Plotted], key: str, **facts: Any) -> Text:
    layout = context.analysis.layout
    roles = {"x": layout.x, "y": layout.y, "color": layout.color, "weights": layout.weights}
    names = {role: name_of(context, mapped) if mapped else None for role, mapped in roles.items()}
    return context.say(f"analyses/plot.{key}", **names, **facts)


def _title(context: Context[Plotted]) -> Text:
    """What the plot shows, without a full stop."""
    layout, drawing = context.analysis.layout, context.analysis.drawing
    groups = [layout.x] if layout.x and layout.kind in ("box", "means") else []
    groups += [layout.color] if layout.color and layout.colors_differ_from_x else []
    key: str = layout.kind
    if layout.kind in ("bar", "line", "means") and layout.y:
        key = "mean" if layout.kind == "means" else drawing.summary or "value"
        if key == "mean" and layout.y.log:
            key = "geometric_mean"
    elif layout.kind == "bar" and drawing.position == "percent":
        key = "shares"
    if layout.x and layout.kind in ("bar", "line"):
        groups.insert(0, layout.x)
    by = [name_of(context, mapped) for mapped in (*groups, *layout.facets)]
    what = _say(context, key, columns=[name_of(context, mapped) for mapped in layout.columns])
    return (*what, " ", *_say(context, "by", names=list(dict.fromkeys(by)))) if by else what


def _figure(context: Context[Plotted]) -> list[Item]:
    plot, layout = context.job.spec.plot, context.analysis.layout
    assert plot
    title = plain(_title(context))
    lead = (plot.caption or title).strip()
    caption = sentences([(lead if lead.endswith((".", "?", "!")) else f"{lead}.",), *_marks(context), *_rows(context)])
    drawn = picture(context)
    key = "pairs_alt" if layout.kind == "pairs" else "alt"
    look = _say(context, key, kind=layout.kind, title=title, panel=drawn.panels[0], panels=len(drawn.panels))
    colors = _say(context, "colors_alt", labels=drawn.legend_order) if drawn.legend_order else ()
    return [Figure("plot", caption.text, plain(sentences([look, colors, *_finding(context)]).text), drawn)]


def _marks(context: Context[Plotted]) -> Iterator[Text]:
    """How to read the marks."""
    plot, layout, drawing = context.job.spec.plot, context.analysis.layout, context.analysis.drawing
    assert plot
    if layout.kind in ("box", "qq", "pairs"):
        yield _say(context, f"{layout.kind}_marks")
    if layout.kind == "means":
        yield _say(context, f"bars_{plot.error_bars}")
    if drawing.points:
        yield _say(context, f"points_{drawing.points}")
    if drawing.position == "percent":
        within = "each_bar" if layout.colors_differ_from_x else "all_bars"
        yield _say(context, f"percent_of_{within}", facets=bool(layout.facets))
    elif drawing.position == "stack" and layout.colors_differ_from_x:
        yield _say(context, "stacked")
    if drawing.method and drawing.fitted:
        several = drawing.fitted > 1
        band = context.prose.markup("analyses/plot.band", several=several) if plot.band else ""
        yield _say(context, f"line_{drawing.method}", several=several, band=band)
        if plot.prediction_band:
            yield _say(context, "prediction_band", outer=plot.band)
    computes = drawing.method or layout.kind in ("histogram", "density", "box", "means", "qq", "pairs")
    if computes and any(mapped.log for mapped in layout.mapped):
        yield _say(context, "on_log_scale", bins=layout.kind == "histogram")
    if drawing.too_small:
        yield _say(context, f"too_small_{layout.kind}", groups=drawing.too_small)
    if any(drawing.jitter) and layout.kind != "box":
        yield _say(context, "jittered")


def _rows(context: Context[Plotted]) -> Iterator[Text]:
    analysis = context.analysis
    yield from aggregation(context)
    yield _say(context, "rows", rows=analysis.plot.rows)
    if sample := analysis.drawing.sample:
        yield _say(context, "thinned" if analysis.plot.kind == "line" else "sample", points=sample)
    lost = {loss.reason: loss.rows for loss in analysis.data.losses} | dict(analysis.plot.lost)
    if lost:
        reasons = [context.prose.markup(f"analyses/plot.lost_{reason}", rows=rows) for reason, rows in lost.items()]
        yield _say(context, "lost", reasons=reasons)


def _finding(context: Context[Plotted]) -> list[Text]:
    layout, summary, drawing = context.analysis.layout, context.analysis.plot, context.analysis.drawing
    logs = any(mapped.log for mapped in layout.mapped)
    known = [one for one in summary.correlations if math.isfinite(one.r)]
    if summary.rows < 3:
        return []
    if layout.kind == "pairs" and known:
        strongest = max(known, key=lambda one: abs(one.r))
        names = {deparse(mapped.node): name_of(context, mapped) for mapped in layout.columns}
        pair = [names[strongest.first], names[strongest.second]]
        return [_say(context, "strongest", pair=pair, r=strongest.r, logs=logs, several=len(known) > 1)]
    if drawing.fences and not logs and layout.y and layout.y.kind == "number":
        values = list(map(context.numbers.exact, drawing.outliers)) if len(drawing.outliers) <= _MOST_NAMED else []
        return [_say(context, "outliers", fences=drawing.fences, count=len(drawing.outliers), values=values)]
    # A slope is worded only where it is in the units that the axes show.
    plain_numbers = not logs and all(one and one.kind == "number" for one in (layout.x, layout.y))
    if summary.lines and plain_numbers:
        slopes = [line.slope.value for line in summary.lines]
        if len(slopes) > 1:
            return [_say(context, "slopes", count=len(slopes), low=min(slopes), high=max(slopes))]
        if not drawing.too_small:
            return [_say(context, "slope", slope=summary.lines[0].slope)]
    if known and not layout.free_scales and drawing.method in (None, "lm"):
        pooled = bool(layout.color or layout.facets)
        return [_say(context, "correlation", r=known[0].r, logs=logs, pooled=pooled)]
    return []
