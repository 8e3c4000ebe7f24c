"""The residual plots: one figure of the panels that matter, and each panel alone for an author who asks for it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.plots import Axis, Band, Labels, Layer, Line, Panel, Plot, Points, Rule, Segments
from reportgen.document.text import plain
from reportgen.report.context import Context, Item, OnRequest
from reportgen.report.sections.data.panels import histogram_bars
from reportgen.results.common import Curve
from reportgen.results.diagnostics import Diagnostics, Envelope, ResidualSample, ResidualViews

_STEM_ROWS = 100
_NAMED = 3
_FLATTENING = 100  # beside such a residual, all the others lie on one line
_CLIPPED = 7.9  # a quantile residual cannot be computed much beyond this
# The faults that need a panel of their own. The residuals against fitted and the Q-Q plot show the others.
_SHOWS = {"influential_rows": "leverage", "serial_correlation": "residual_order"}


def residual_figures(context: Context, diagnostics: Diagnostics) -> Iterator[Item]:
    views = diagnostics.views
    if views is None:
        return
    panels, model = _panels(context, views), context.analysis.reported
    coursework = context.job.spec.report.preset == "coursework"
    ids = _chosen(diagnostics, views, coursework=coursework)
    shown = [panels[id] for id in ids]
    contour, columns = bool(_contours(views)), 3 if len(shown) > 4 else min(len(shown), 2)
    figure = context.figure(
        "residual_plots",
        Plot(tuple(shown), columns, row_height=1.8 if len(shown) > 2 else 2.2),
        "diagnostics.figure",
        selected=len(context.analysis.models) > 1,
        rows=views.rows,
        counted="observations" if views.rows > model.fit.n else "rows",
        sampled=len(views.sample.rows) if len(views.sample.rows) < views.rows else None,
        binned="binned_residuals" in ids,
        kind=views.kind,
        quantiles=views.kind == "quantile" and "qq" in ids,
        bands=not {"qq", "binned_residuals"}.isdisjoint(ids),
        clipped=views.kind == "quantile" and not views.yes_or_no and np.abs(views.sample.residual).max() > _CLIPPED,
        marked=views.sample.influential.any() and ids != ["binned_residuals"],
        titles=[panel.title for panel in shown],
        contour=contour and "leverage" in ids,
        limit=views.cooks_limit,
    )
    # With a probability for each group, the mean residual of every group is zero.
    saturated = views.yes_or_no and len(np.unique(views.sample.fitted.round(9))) <= model.fit.rank
    yield OnRequest(figure) if saturated and not coursework else figure
    for id, panel in panels.items():
        plot = Plot((replace(panel, title=""),), row_height=2.4)
        yield OnRequest(context.figure(id, plot, f"diagnostics.{id}", contour=contour, limit=views.cooks_limit))


def _chosen(diagnostics: Diagnostics, views: ResidualViews, *, coursework: bool) -> list[str]:
    """Two panels as a rule, four where two cannot show every fault, and six for coursework."""
    first = "binned_residuals" if views.yes_or_no else "residuals_fitted"
    if coursework:
        last = "residual_order" if views.sequence.time else "cooks_distance"
        return [first, "scale_location", "leverage", "residual_histogram", "qq", last]
    if views.yes_or_no:
        if diagnostics.trials or not diagnostics.largest_cooks_distance:
            return [first]
        flattened = np.nanmax(np.abs(views.sample.standardized), initial=0) > _FLATTENING
        return [first, "cooks_distance" if flattened else "leverage"]
    failed = [c.code for c in diagnostics.checks if c.verdict == "failed" and c.facts.get("basis") != "units"]
    wanted = [panel for code, panel in _SHOWS.items() if code in failed]
    # In a balanced design that panel is one upright line, and a mixed model's rows are not judged by Cook's distance.
    if np.ptp(views.sample.leverage) < 1e-9 or not diagnostics.largest_cooks_distance:
        wanted = [panel for panel in wanted if panel != "leverage"]
    if "non_normality" in failed or not wanted:
        wanted.insert(0, "qq")
    if len(wanted) == 2:
        wanted.append("scale_location")
    return [first, *wanted]


def _panels(context: Context, views: ResidualViews) -> dict[str, Panel]:
    analysis, sample, model = context.analysis, views.sample, context.analysis.reported
    own_scale = views.kind == "plain" and model.response_transform is None
    unit = context.variable(analysis.data.response).unit if own_scale else None
    residual = Axis(plain(context.say("diagnostics.residual", kind=views.kind, unit=unit)))
    upright = Axis(plain(context.say("diagnostics.residual", kind=views.kind, unit=None)))  # a unit would not fit
    standardized = Axis("Standardized residual")
    score = upright if views.kind == "quantile" else standardized
    scale = f" ({model.response_transform} scale)" if model.response_transform else ""
    chances = model.binary and not context.analysis.interpretation.fractional
    fitted = Axis("Fitted probability" if chances else f"Fitted value{scale}")
    size = np.sqrt(np.abs(sample.score))
    against_fitted = (*_about_zero(sample, sample.fitted, sample.residual), *_trend(views.trend))
    within_two = (Rule(y=-2), Rule(y=2), *_about_zero(sample, sample.fitted, sample.standardized))
    spread = (*_scatter(sample, sample.fitted, size, size), *_trend(views.spread))
    pull = _scatter(sample, sample.leverage, sample.standardized, sample.cooks_distance)
    in_order = _about_zero(sample, views.sequence.x, views.sequence.y)
    panels = {
        "residuals_fitted": Panel(fitted, upright, against_fitted, "Residuals against fitted"),
        "standardized_residuals": Panel(fitted, standardized, within_two, "Standardized residuals"),
        "scale_location": Panel(fitted, Axis("√|Std. residual|"), spread, "Scale–location"),
        "leverage": Panel(Axis("Leverage"), standardized, (Rule(y=0), *_contours(views), *pull), "Leverage"),
        "residual_histogram": Panel(residual, Axis("Density"), _distribution(views), "Distribution"),
        "qq": Panel(Axis("Normal quantile"), score, _quantiles(views.quantiles, views.quantile_names), "Normal Q–Q"),
        "cooks_distance": _cooks_distance(views),
        "residual_order": Panel(_order_axis(context, views), upright, in_order, "Residuals in order"),
    }
    if binned := views.binned:
        layers = (_band(binned), Rule(y=0), Points(binned.x, binned.y))
        panels["binned_residuals"] = Panel(fitted, Axis("Mean residual"), layers, "Binned residuals")
    return panels


def _scatter(sample: ResidualSample, x: Floats, y: Floats, extremity: Floats) -> tuple[Layer, ...]:
    """Influential rows stand out in every panel."""
    marked, names = sample.influential, _names(sample, x, y, extremity)
    if not marked.any():
        return (Points(x, y), names)
    return (Points(x[~marked], y[~marked]), Points(x[marked], y[marked], "alert", prominent=True), names)


def _names(sample: ResidualSample, x: Floats, y: Floats, extremity: Floats) -> Labels:
    """The influential rows, and then the most extreme ones, until there are three as in R."""
    known = [place for place in sample.names if np.isfinite(y[place] + extremity[place])]
    known.sort(key=lambda place: (not sample.influential[place], -extremity[place]))
    places = known[: max(_NAMED, int(sample.influential.sum()))]
    return Labels(x[places], y[places], texts=tuple(sample.names[place] for place in places), among=(x, y))


def _about_zero(sample: ResidualSample, x: Floats, y: Floats) -> tuple[Layer, ...]:
    stems = (Segments(x, np.zeros(len(x)), "muted", x_end=x, y_end=y),) if len(x) <= _STEM_ROWS else ()
    return (*stems, *_scatter(sample, x, y, np.abs(y)), Rule(y=0))


def _trend(curve: Curve | None) -> tuple[Layer, ...]:
    return (Line(curve.x, curve.y, "fit", prominent=True),) if curve else ()


def _band(envelope: Envelope) -> Band:
    return Band(envelope.x, envelope.low, "fit", y_end=envelope.high)


def _distribution(views: ResidualViews) -> tuple[Layer, ...]:
    normal = Line(views.normal.x, views.normal.y, "reference", dashed=True)
    return (histogram_bars(views.histogram, "muted"), normal, *_trend(views.density))


def _quantiles(envelope: Envelope, names: Mapping[int, str]) -> tuple[Layer, ...]:
    ends = envelope.x[[0, -1]]
    x, y = envelope.x, envelope.y
    labels = Labels(x[list(names)], y[list(names)], texts=tuple(names.values()), among=(x, y))
    return (_band(envelope), Line(ends, ends, "reference", dashed=True), Points(x, y), labels)


def _contours(views: ResidualViews) -> tuple[Layer, ...]:
    """Only the part that is level with the points, so that it never stretches the axis."""
    contour, sample = views.cooks_contour, views.sample
    reach = max(1.15 * float(np.nanmax(np.abs(sample.standardized))), 2.5)
    near = contour.y <= reach
    if near.sum() < 3 or np.ptp(sample.leverage) < 1e-9:
        return ()
    return tuple(Line(contour.x[near], sign * contour.y[near], "reference", dashed=True) for sign in (1, -1))


def _cooks_distance(views: ResidualViews) -> Panel:
    sample = views.sample
    x, y = sample.rows.astype(float), sample.cooks_distance
    layers: list[Layer] = [Segments(x, np.zeros(len(x)), x_end=x, y_end=y)]
    if np.any(y > views.cooks_limit / 2):
        layers.append(Rule(y=views.cooks_limit))
    layers += _scatter(sample, x, y, y)[1:]
    return Panel(Axis("Row", "integer"), Axis("Cook’s distance"), tuple(layers), "Influence")


def _order_axis(context: Context, views: ResidualViews) -> Axis:
    time = views.sequence.time
    if time is None:
        return Axis("Row", "integer")
    return Axis(context.axis_label(time), "date" if views.sequence.dates else "linear")
