"""Plots of single coefficients: their intervals side by side, and the added-variable plots behind them."""

from __future__ import annotations

import math

import numpy as np

from reportgen.document.blocks import Figure
from reportgen.document.plots import Axis, Line, Panel, Plot, Points, Rule, Segments
from reportgen.report.context import Item, OnRequest
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.sections.model.coefficients import ratio_name, slope_steps
from reportgen.report.term_names import coefficient_name, in_natural_order

_ROWS = 25


def term_figures(words: Phrases) -> list[Item]:
    items: list[Item] = []
    if figure := _coefficient_plot(words):
        items.append(OnRequest(figure))
    if words.found.added_variables:
        items.append(OnRequest(_added_variables(words)))
    return items


def _coefficient_plot(words: Phrases) -> Figure | None:
    quoted = {row.name: row for row in words.model.quoted.coefficients}
    pairs = [(layout, quoted[row.name]) for layout, row in in_natural_order(words.context)]
    known = [(layout, row) for layout, row in pairs if layout.factors and math.isfinite(row.estimate)]
    if not known:
        return None
    strongest = {row.name for _, row in sorted(known, key=lambda pair: -abs(np.nan_to_num(pair[1].statistic)))[:_ROWS]}
    steps, labels, values = slope_steps(words), [], []
    for layout, row in known:
        if row.name in strongest:
            step, per = steps.get(row.term, (1.0, ""))
            outcome = f"{words.response.level_label(row.outcome)}: " if hasattr(row, "outcome") else ""
            labels.append(outcome + coefficient_name(words.context, layout) + (f", per {per}" if per else ""))
            values.append([step * row.estimate, step * row.conf_low, step * row.conf_high])
    ratio = ratio_name(words)
    finite = np.where(np.isfinite(values), values, np.nan)
    estimate, low, high = (np.exp(np.clip(finite, -30, 30)) if ratio else finite).T
    y = np.arange(len(labels), dtype=float)
    layers = (
        Rule(x=1 if ratio else 0),
        Segments(low, y, "fit", x_end=high, y_end=y),
        Points(estimate, y, "fit", None, True),
    )
    panel = Panel(Axis(ratio or "Coefficient", "log" if ratio else "linear"), Axis(categories=tuple(labels)), layers)
    return words.context.figure(
        "coefficient_plot",
        Plot((panel,), row_height=max(1.4, 0.6 + 0.18 * len(labels))),
        "plots.coefficients",
        ratio=ratio,
        shown=len(labels),
        total=len(known),
        kind=words.interval_kind(),
    )


def _added_variables(words: Phrases) -> Figure:
    layouts = {row.term: layout for layout, row in zip(words.found.layout, words.model.coefficients, strict=True)}
    outcome = words.response_title() if words.model.response_transform is None else words.found.outcome
    panels = []
    for added in words.found.added_variables:
        ends = np.array([added.x.min(), added.x.max()])
        layers = (Points(added.x, added.y, "muted"), Line(ends, added.slope * ends, "fit", prominent=True))
        name = coefficient_name(words.context, layouts[added.coefficient])
        panels.append(Panel(Axis(f"{name} | others"), Axis(f"{outcome} | others"), layers))
    plot = Plot(tuple(panels), 2 if len(panels) in (2, 4) else min(3, len(panels)), 1.8)
    return words.context.figure("added_variables", plot, "plots.added")
