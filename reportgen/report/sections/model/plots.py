"""Which plots show a model's effects, and the effect and interaction plots of several predictors."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from reportgen.document.blocks import Figure
from reportgen.document.plots import Band, Bars, Ink, Layer, Plot, Points, Segments, Shade, grid_columns
from reportgen.report.context import Item, OnRequest
from reportgen.report.meaning.answer import answer
from reportgen.report.meaning.evidence import is_clear
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.reading import worded
from reportgen.report.meaning.trust import withheld
from reportgen.report.quantities import setting_text
from reportgen.report.sections.data.panels import is_discrete, jittered
from reportgen.report.sections.model.fit_plot import fit_figure
from reportgen.report.sections.model.panels import (
    effect_panel,
    estimate_layers,
    is_tall,
    on_one_scale,
    per_exposure,
    points_beyond,
    side_by_side,
)
from reportgen.results.effects import Effect, Setting, View

_ACROSS = 3
_STACKED_CLASSES = 5
_STATED_VALUES, _LONG_NAME = 14, 15
_NARROW_ROWS = 150  # with more, a point or a line may cover its own interval


def effect_figures(words: Phrases) -> list[Item]:
    drawn = [effect for effect in words.found.effects if effect.view and _has_fit(effect.view)]
    if not drawn:
        return []
    if words.found.over_data:
        return [fit_figure(words, drawn[0])]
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
        items.append(OnRequest(_figure(words, "all_effects", [e for e in plain if not is_tall(words, e)] or plain[:1])))
    if interactions:
        items.append(OnRequest(_figure(words, "interactions", _one_legend(interactions))))
    return items


def _has_fit(view: View) -> bool:
    return any(np.isfinite(trace.fit).any() for trace in view.traces)


def _axis_order(effect: Effect) -> tuple[bool, int]:
    return bool(effect.groups), -effect.groups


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
    if lead in plain and is_tall(words, lead) and (focus or not any(e.form == "unworded" for e in needed)):
        return [lead]
    first = [*_one_legend(usable), *(effect for effect in needed if not is_tall(words, effect))]
    first.sort(key=lambda effect: lead.column not in (effect.column, *effect.partners))
    rest = [effect for effect in plain if effect not in needed and not is_tall(words, effect)]
    # A flat line is no part of the finding, if anything else is.
    rest = [effect for effect in rest if is_clear(words, effect)] if any(is_clear(words, e) for e in first) else rest
    chosen = [*first, *rest][: _ACROSS if len(first) <= _ACROSS else 2 * _ACROSS]
    return chosen or plain[:1]


def _views(words: Phrases, effects: list[Effect]) -> list[tuple[Effect, View]]:
    """One for each panel. Where the classes take the colours, each case of an interaction needs its own."""
    views = []
    for effect in effects:
        assert effect.view is not None
        by_case = [replace(effect.view, traces=t.classes, where=t.where) for t in effect.view.traces if t.classes]
        views += [(effect, view) for view in by_case or [per_exposure(words, effect.view)]]
    return views


def _label(words: Phrases, where: tuple[Setting, ...]) -> str:
    texts = [(words.context.heading(s.column), setting_text(words.context, s)) for s in where]
    # The caption names the response, so a long name beside each class would only crowd the legend.
    if [s.column for s in where] == [words.context.analysis.data.response] and len(texts[0][0]) > _LONG_NAME:
        return texts[0][1]
    return ", ".join(f"{name}: {value}" for name, value in texts)


def _is_stacked(words: Phrases, view: View) -> bool:
    """Many classes in a few groups would be a tangle of points and intervals. Curves would need other colours."""
    classes = words.context.analysis.performance.class_confusion
    whole = classes and len(classes.classes) == len(view.traces) >= _STACKED_CLASSES
    return bool(whole and all(effect.groups for effect in words.found.effects))


def _stacked(words: Phrases, view: View) -> list[Layer]:
    tops = np.cumsum([trace.fit for trace in view.traces], axis=0)
    layers: list[Layer] = []
    for place, (trace, top) in enumerate(zip(view.traces, tops, strict=True)):
        ink: Ink = Shade(place / (len(tops) - 1)) if words.model.kind == "ordinal" else place
        label = _label(words, trace.where)
        layers.append(Bars(trace.x - 0.35, top - trace.fit, ink, label, x_end=trace.x + 0.35, y_end=top, solid=True))
    return layers


def _figure(words: Phrases, id: str, effects: list[Effect]) -> Figure:
    series: dict[str, int] = {}
    # The usual colour of a fit is also the first series', so beside a legend a lone curve is neutral.
    lone: Ink = "data" if any(effect.partners for effect in effects) else "fit"
    panels, residuals, spread = [], False, False
    while len(effects) > 1 and id == "effects" and len(_views(words, effects)) > 2 * _ACROSS:
        effects = effects[:-1]
    views = _views(words, effects)
    for effect, view in views:
        behind: list[Layer] = []
        layers: list[Layer] = []
        if _is_stacked(words, view):
            panel = effect_panel(words, effect, view, _stacked(words, view))
            panels.append(replace(panel, title=_label(words, view.where)))
            continue
        of_classes = effect.view is not None and any(trace.classes for trace in effect.view.traces)
        for position, trace in enumerate(view.traces):
            label = _label(words, trace.where)
            ink: Ink = series.setdefault(label, len(series)) if label else lone
            if len(trace.rows_x):
                spread = spread or bool(view.groups) or is_discrete(trace.rows_x)
                x = side_by_side(trace.rows_x, 0.4) if view.groups else jittered(trace.rows_x)
                behind.append(Points(x, trace.rows_y, ink if label else "muted"))
            shift = (position - (len(view.traces) - 1) / 2) * min(0.15, 0.6 / len(view.traces))
            layers += estimate_layers(view, trace, ink, label or None, shift, joined=not of_classes)
        residuals = residuals or bool(behind)
        panels.append(replace(effect_panel(words, effect, view, [*behind, *layers]), title=_label(words, view.where)))
    classes = confusion.classes if (confusion := words.context.analysis.performance.class_confusion) else ()
    drawn = {type(layer) for panel in panels for layer in panel.layers}
    columns = grid_columns(len(panels), _ACROSS)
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
        beyond=points_beyond(plot.panels),
        residuals=residuals,
        sampled=any(0 < sum(len(t.rows_x) for t in v.traces) < words.model.fit.n for _, v in views),
        narrow=words.model.fit.n > _NARROW_ROWS,
        marks=[name for kind, name in ((Band, "bands"), (Segments, "bars")) if kind in drawn],
        rare_classes=any(len(v.traces) < len(classes) for _, v in views),
        kind=words.interval_kind(from_table=False),
        trimmed=[words.label(effect.column) for effect in effects if effect.view and effect.view.trimmed],
        left_out=any(view.groups_left_out for _, view in views),
        some_lines=any(view.traces_left_out for _, view in views),
    )


def _held(words: Phrases, effects: list[Effect]) -> Markup:
    """The typical values of the predictors that some panel holds fixed."""
    found = words.found
    varied = [(e.column, *e.partners, found.exposure) for e in effects]
    names = [name for name in found.typical if any(name not in panel for panel in varied)]
    if len(names) > _STATED_VALUES:
        return words.context.prose.markup("plots.held_at_row" if found.typical_is_row else "plots.held_at_medians")
    values = [(words.bare_label(one.column), setting_text(words.context, one)) for one in words.typical_values(names)]
    zeros = len(values) > 2 and all(value == "0" for _, value in values)
    averaged = [words.label(name) for name in found.averaged if any(name not in panel for panel in varied)]
    facts = {"values": values, "averaged": averaged, "several": len(effects) > 1, "zeros": zeros}
    return words.context.prose.markup("plots.held", **facts) if names or averaged else Markup()
