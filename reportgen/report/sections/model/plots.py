"""The fit over the data for one predictor, and effect and interaction plots for several."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
from markupsafe import Markup

from reportgen.arrays import Floats
from reportgen.document.blocks import Figure
from reportgen.document.plots import Axis, Band, Ink, Layer, Line, Mark, Panel, Plot, Points, Segments, turned
from reportgen.report.context import Item, OnRequest
from reportgen.report.meaning.answer import answer
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.reading import worded
from reportgen.report.meaning.trust import failed, uneven, withheld
from reportgen.report.prose import unmarked
from reportgen.report.quantities import setting_text
from reportgen.report.sections.data.panels import is_discrete, jittered
from reportgen.results.effects import Effect, Setting, Trace, View

_ACROSS = 3
_UPRIGHT_GROUPS = 6  # with more, the names go down the side
_BANDED_TRACES = 3
_STATED_VALUES = 14
_NARROW_ROWS = 150  # with more, a point or a line may cover its own interval
_UNBOUNDED = 0.999  # the width of a probability's interval, where its estimate has run off
_GOLDEN = 0.6180339887


def effect_figures(words: Phrases) -> list[Item]:
    drawn = [effect for effect in words.found.effects if effect.view and _has_fit(effect.view)]
    if not drawn:
        return []
    if words.found.over_data:
        return [_fit_figure(words, drawn[0])]
    # A slope for each group reads better than a difference at each value, so numbers go on the axis first.
    pairs: dict[frozenset[str], Effect] = {}
    for effect in sorted((effect for effect in drawn if effect.partners), key=_axis_order):
        pairs.setdefault(frozenset((effect.column, *effect.partners)), effect)
    interactions = [effect for effect in drawn if effect in pairs.values()]
    told = answer(words).effects
    ordered = [
        effect for effect in (*told, *worded(words), *drawn) if effect in drawn and not withheld(words.context, effect)
    ]
    plain = list({effect.column: effect for effect in ordered if not effect.partners}.values())
    items: list[Item] = []
    if leading := _leading(words, interactions, plain, told):
        items.append(_figure(words, "effects", leading))
    if plain:
        items.append(OnRequest(_figure(words, "all_effects", [e for e in plain if not _is_tall(e)] or plain[:1])))
    if interactions:
        items.append(OnRequest(_figure(words, "interactions", _one_legend(interactions))))
    return items


def _has_fit(view: View) -> bool:
    return any(np.isfinite(trace.fit).any() for trace in view.traces)


def _axis_order(effect: Effect) -> tuple[bool, int]:
    return bool(effect.groups), -effect.groups


def _is_tall(effect: Effect) -> bool:
    return effect.view is not None and len(effect.view.groups) > _UPRIGHT_GROUPS


def _one_legend(interactions: list[Effect]) -> list[Effect]:
    """As many as can share the figure's series without two meanings for one colour."""
    series: set[object] = set()
    kept = []
    for effect in interactions:
        more = series | {trace.where for trace in (effect.view.traces if effect.view else ())}
        if len(more) <= 7:
            series = more
            kept.append(effect)
    return kept


def _leading(words: Phrases, interactions: list[Effect], plain: list[Effect], told: list[Effect]) -> list[Effect]:
    """One row: what page one tells or words cannot, then the strongest. A tall panel would stretch the others."""
    focus = words.found.effect(words.found.focus) or next((e for e in words.found.effects if e.treatment), None)
    usable = [effect for effect in interactions if not withheld(words.context, effect)]
    lead = focus or words.found.effects[0]
    needed = [effect for effect in plain if effect.form in ("unworded", "curve") or effect in (lead, *told)]
    if lead in plain and _is_tall(lead) and (focus or not any(e.form in ("unworded", "curve") for e in needed)):
        return [lead]
    first = [*_one_legend(usable), *(effect for effect in needed if not _is_tall(effect))]
    first.sort(key=lambda effect: lead.column not in (effect.column, *effect.partners))
    rest = [effect for effect in plain if effect not in needed and not _is_tall(effect)]
    chosen = [*first, *rest][: _ACROSS if len(first) <= _ACROSS else 2 * _ACROSS]
    return chosen or plain[:1]


def _draws_zeros(words: Phrases) -> bool:
    views = (effect.view for effect in words.found.effects if words.found.over_data)
    return any((trace.rows_y <= 0).any() or not words.found.exposure for view in views if view for trace in view.traces)


def response_axis(words: Phrases) -> Axis:
    if words.binary:
        return Axis("Probability", "percent")
    # Equal ratios look equal on a log axis, but counts of zero cannot be drawn on one.
    logged = words.found.scale == "ratio" and (words.model.link == "identity" or not _draws_zeros(words))
    scale: Literal["log", "linear"] = "log" if logged or words.model.ratio == "hazard" else "linear"
    if words.found.exposure:
        return Axis(f"{words.response_title()} per {unmarked(words.exposure())}", scale)
    return Axis(words.response_title() + (f" ({words.response.unit})" if words.response.unit else ""), scale)


def _per_exposure(words: Phrases, view: View) -> View:
    per = words.per
    traces = (
        replace(t, fit=t.fit * per, low=t.low * per, high=t.high * per, rows_y=t.rows_y * per) for t in view.traces
    )
    return replace(view, traces=tuple(traces))


def _panel(words: Phrases, effect: Effect, view: View, layers: list[Layer]) -> Panel:
    context, column = words.context, effect.column
    if view.groups:
        x = Axis(context.heading(column), categories=tuple(setting_text(context, group) for group in view.groups))
    elif context.variable(column).kind == "date":
        x = Axis(context.heading(column), "date")
    else:
        x = Axis(context.axis_label(column), "log" if view.logged else "linear")
    if _is_tall(effect):
        return Panel(response_axis(words), x, tuple(map(turned, layers)))
    return Panel(x, response_axis(words), tuple(layers))


def _estimate(view: View, trace: Trace, ink: Ink, label: str | None, shift: float = 0) -> list[Layer]:
    if view.groups:
        x = trace.x + shift
        # Lines that are not parallel are how an interaction is seen.
        joined: list[Layer] = [Line(x, trace.fit, ink)] if len(view.traces) > 1 else []
        return [*joined, Segments(x, trace.low, ink, x_end=x, y_end=trace.high), Points(x, trace.fit, ink, label, True)]
    line = Line(trace.x, trace.fit, ink, label, prominent=True)
    return [Band(trace.x, trace.low, ink, y_end=trace.high), line] if len(view.traces) <= _BANDED_TRACES else [line]


def _views(words: Phrases, effects: list[Effect]) -> list[tuple[Effect, View]]:
    """One for each panel. Where the classes take the colours, each case of an interaction needs its own."""
    views = []
    for effect in effects:
        assert effect.view is not None
        by_case = [replace(effect.view, traces=t.classes, where=t.where) for t in effect.view.traces if t.classes]
        views += [(effect, view) for view in by_case or [_per_exposure(words, effect.view)]]
    return views


def _label(words: Phrases, where: tuple[Setting, ...]) -> str:
    return ", ".join(f"{words.context.heading(s.column)}: {setting_text(words.context, s)}" for s in where)


def _figure(words: Phrases, id: str, effects: list[Effect]) -> Figure:
    series: dict[str, int] = {}
    # The usual colour of a fit is also the first series', so beside a legend a lone curve is neutral.
    lone: Ink = "data" if any(effect.partners for effect in effects) else "fit"
    panels, residuals, spread = [], False, False
    while len(effects) > 1 and id == "effects" and len(_views(words, effects)) > 2 * _ACROSS:
        effects = effects[:-1]
    for effect, view in _views(words, effects):
        behind: list[Layer] = []
        layers: list[Layer] = []
        for position, trace in enumerate(view.traces):
            label = _label(words, trace.where)
            ink: Ink = series.setdefault(label, len(series)) if label else lone
            if len(trace.rows_x):
                spread = spread or bool(view.groups) or is_discrete(trace.rows_x)
                x = _spread(trace.rows_x, 0.4) if view.groups else jittered(trace.rows_x)
                behind.append(Points(x, trace.rows_y, ink if label else "muted"))
            shift = (position - (len(view.traces) - 1) / 2) * min(0.15, 0.6 / len(view.traces))
            layers += _estimate(view, trace, ink, label or None, shift)
        residuals = residuals or bool(behind)
        panels.append(replace(_panel(words, effect, view, [*behind, *layers]), title=_label(words, view.where)))
    classes = confusion.classes if (confusion := words.context.analysis.performance.class_confusion) else ()
    drawn = {type(layer) for panel in panels for layer in panel.layers}
    columns = 2 if len(panels) == 4 else min(len(panels), _ACROSS)
    plot = Plot(on_one_scale(panels, columns), columns, 1.8 if columns == _ACROSS else 2.1)
    return words.context.figure(
        id,
        plot,
        "plots.effects",
        level_of=words.phrase("each_class") if classes else words.subject(),
        names=[
            words.phrase("by", name=words.label(e.column), partners=list(map(words.label, e.partners))) for e in effects
        ],
        held=_held(words, effects),
        jittered=spread,
        beyond=_beyond(plot.panels),
        residuals=residuals,
        sampled=any(0 < sum(len(t.rows_x) for t in v.traces) < words.model.fit.n for _, v in _views(words, effects)),
        narrow=words.model.fit.n > _NARROW_ROWS,
        marks=[name for kind, name in ((Band, "bands"), (Segments, "bars")) if kind in drawn],
        kind=words.interval_kind(from_table=False),
        trimmed=[words.label(effect.column) for effect in effects if effect.view and effect.view.trimmed],
        left_out=any(
            v.groups_left_out or v.traces_left_out or len(v.traces) < len(classes) for _, v in _views(words, effects)
        ),
    )


def _beyond(panels: Iterable[Panel | None]) -> int:
    """The most points that any one panel's limits leave out."""
    counts = [0]
    for panel in filter(None, panels):
        low, high = panel.y.limits or (-np.inf, np.inf)
        rows = (layer.y for layer in panel.layers if isinstance(layer, Points))
        counts.append(sum(int(np.sum((y < low) | (y > high))) for y in rows))
    return max(counts)


def _held(words: Phrases, effects: list[Effect]) -> Markup:
    """The typical values of the predictors that some panel holds fixed."""
    found = words.found
    varied = [(e.column, *e.column.split("/"), *e.partners, found.exposure) for e in effects]
    names = [name for name in found.typical if any(name not in panel for panel in varied)]
    if len(names) > _STATED_VALUES:
        return words.context.prose.markup("plots.held_at_row" if found.typical_is_row else "plots.held_at_medians")
    values = [(words.bare_label(one.column), setting_text(words.context, one)) for one in words.typical_values(names)]
    return words.context.prose.markup("plots.held", values=values) if names else Markup()


def on_one_scale(panels: list[Panel], columns: int) -> tuple[Panel, ...]:
    """So that a steeper line is a stronger association. Stray rows may fall outside, but no estimate does."""
    upright = [panel for panel in panels if not panel.y.categories]
    marks = [layer for panel in upright for layer in panel.layers if isinstance(layer, Mark)]
    ends = [getattr(mark, "y_end", mark.y) for mark in marks if not isinstance(mark, Points) or mark.prominent]
    ends += [mark.y for mark in marks if not isinstance(mark, Points)]
    logged = any(panel.y.scale == "log" for panel in upright)
    estimates, everything = (_extent(arrays, logged) for arrays in (ends, [*ends, *(mark.y for mark in marks)]))
    if len(upright) < 2 or not estimates[0] < estimates[1]:
        return tuple(panels)
    room = estimates[1] - estimates[0]
    low, high = max(everything[0], estimates[0] - room), min(everything[1], estimates[1] + room)
    limits = (low - 0.04 * (high - low), high + 0.04 * (high - low))
    if logged:
        limits = (float(np.exp(limits[0])), float(np.exp(limits[1])))
    shared = []
    for place, panel in enumerate(panels):
        labelled_beside = place % columns and panels[place - 1] in upright
        y = replace(panel.y, limits=limits, label="" if labelled_beside else panel.y.label)
        shared.append(replace(panel, y=y) if panel in upright else panel)
    return tuple(shared)


def _extent(arrays: list[Floats], logged: bool) -> tuple[float, float]:
    values = np.concatenate([np.empty(0), *arrays])
    values = np.log(values[values > 0]) if logged else values
    values = values[np.isfinite(values)]
    return float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))


def _spread(x: Floats, width: float) -> Floats:
    """Rows of one value side by side, the same way every time."""
    return x + width * ((np.arange(len(x)) * _GOLDEN) % 1 - 0.5)


def _fit_figure(words: Phrases, effect: Effect) -> Figure:
    assert effect.view is not None
    view = _per_exposure(words, effect.view)
    trace = view.traces[0]
    doubted = uneven(words.context) or any(failed(words.context, c) for c in ("non_constant_variance", "non_normality"))
    if (
        doubted or words.model.quoted.std_errors != "classical"
    ):  # the band rests on one normal spread, however many the rows
        trace = replace(trace, prediction_limits=None)
    if withheld(words.context, effect) and view.groups and words.binary:
        trace = replace(trace, low=np.where(trace.high - trace.low > _UNBOUNDED, np.nan, trace.low))
    x = _spread(trace.rows_x, 0.4) if view.groups else jittered(trace.rows_x)
    y, held = trace.rows_y, trace.held_out
    if is_discrete(trace.rows_x) and not view.groups:  # a lattice would hide how many rows lie at each point
        y = jittered(y[::-1])[::-1]
    layers: list[Layer] = []
    if held is None:
        layers.append(Points(x, y, "muted" if view.groups else "data"))
    else:
        layers += [Points(x[~held], y[~held], "muted", "Training rows"), Points(x[held], y[held], 1, "Held-out rows")]
    layers += _estimate(view, trace, "fit", None if held is None else "Fit")
    for limit in trace.prediction_limits or ():
        layers.append(Line(trace.x, limit, "fit", dashed=True))
    panel, name = _panel(words, effect, view, layers), words.label(effect.column)
    if panel.y.scale != "log" and not panel.y.categories and (limits := _limits(words, view)):
        panel = replace(panel, y=replace(panel.y, limits=limits))
    return words.context.figure(
        "fit",
        Plot((panel,), row_height=2.4),
        "plots.fit",
        points=words.context.prose.markup(f"plots.{_points(view, trace)}", drawn=len(x), rows=view.rows, name=name),
        level_of=words.subject(),
        outcome=words.subject() if words.binary or words.found.exposure else words.response.label,
        beyond=_beyond([panel]),
        name=name,
        view=view,
        training=words.found.training_only,
        refit=words.context.analysis.refit is not None,
        predictions=trace.prediction_limits is not None,
        kind=words.interval_kind(from_table=False),
    )


def _points(view: View, trace: Trace) -> str:
    """The passage that says what the points of the fit's figure are."""
    if trace.pooled:
        return "no_points" if view.groups else "pooled_points"
    if len(trace.rows_x) < view.rows:
        return "sampled_points"
    return "jittered_points" if view.groups or is_discrete(trace.rows_x) else "no_points"


def _limits(words: Phrases, view: View) -> tuple[float, float] | None:
    trace = view.traces[0]
    if words.found.exposure and len(trace.rows_y):
        # A row of little exposure can have an enormous rate, which must not flatten the rest.
        top = max(
            2 * float(np.nanmax(trace.fit)), float(np.nanmax(trace.high)), float(np.nanquantile(trace.rows_y, 0.9))
        )
        if np.nanmax(trace.rows_y) > 2 * top:
            return -0.04 * top, 1.1 * top
    return None if view.groups or words.binary else _window(trace)


def _window(trace: Trace) -> tuple[float, float] | None:
    """A polynomial that runs away past its training rows must not flatten the data."""
    seen = trace.rows_y[np.isfinite(trace.rows_y)]
    room = 0.5 * float(np.ptp(seen)) if len(seen) else 0.0
    widths = np.subtract(*(trace.prediction_limits or (trace.low, trace.high)))
    if np.isfinite(widths).any():  # on few rows the intervals are wide everywhere, and must still be seen
        room = max(room, float(np.nanmin(np.abs(widths))))
    lines = np.concatenate([trace.low, trace.high, trace.fit, *(trace.prediction_limits or ())])
    if not room or not ((lines < seen.min() - room) | (lines > seen.max() + room)).any():
        return None
    known = lines[~np.isnan(lines)]
    low, high = np.clip(
        [min(known.min(), seen.min()), max(known.max(), seen.max())], seen.min() - room, seen.max() + room
    )
    return float(low - 0.08 * room), float(high + 0.08 * room)
