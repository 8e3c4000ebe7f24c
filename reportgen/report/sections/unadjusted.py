"""Unadjusted beside adjusted estimates, with reference rows and counts."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from math import isnan
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Axis, Labels, Line, Panel, Plot, Points, Rule
from reportgen.document.text import Text, plain
from reportgen.formula import Name, column_or_name, deparse
from reportgen.formula.natural_order import shown_order
from reportgen.report import term_names as names
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences, tabular
from reportgen.report.meaning.trust import doubted_intervals, failed
from reportgen.report.numbers import MISSING
from reportgen.report.quantities import ratio_texts, value_text
from reportgen.report.sections.model.coefficients import is_basis
from reportgen.report.sections.table_terms import response_name
from reportgen.results.effects import Factor
from reportgen.results.model import Coefficient, Count

INDENT = "\u00a0" * 4
_LEVEL_ROWS = 12

Row = dict[str, str]


class EstimateTable:
    """A journal's table: each cell has a ratio or a difference, with its interval."""

    def __init__(self, context: Context) -> None:
        self.context, self.numbers, self.model = context, context.numbers, context.analysis.reported
        self.ratios = bool(self.model.ratio) or self.model.link == "log"
        linear = self.model.least_squares and not self.model.response_transform
        self.measure = "difference" if linear else "coefficient"
        if self.ratios:
            self.measure = f"{self.model.ratio or ''} ratio".strip()

    def say(self, key: str, /, **facts: Any) -> Text:
        training = self.context.analysis.interpretation.training_only
        doubted = self.model.corrected or doubted_intervals(self.context) or failed(self.context, "separation")
        return self.context.say(f"cohort.{key}", measure=self.measure, training=training, doubted=doubted, **facts)

    def step(self, row: Coefficient) -> tuple[float, str]:
        """The change in a plain number that its estimate is for, as the spec gives it, and that change in words."""
        layout, given = self.model.layouts[row.term], self.context.job.spec.variables.items()
        node = names.node_of(layout.factors[0])
        grouped = layout.factors[0].level or layout.term in self.model.counts
        if layout.factors[1:] or grouped or not isinstance(node, Name):
            return 1.0, ""
        step = next((one.step for key, one in given if column_or_name(key, [node.name]) == node.name), None) or 1.0
        dated = self.context.variable(node.name).kind == "date"
        return step, f"{step:g} d" if dated else value_text(self.context, node.name, step)

    @np.errstate(over="ignore")
    def size(self, row: Coefficient) -> Floats:
        size: Floats = np.array([row.estimate, row.conf_low, row.conf_high]) * self.step(row)[0]
        return np.exp(size) if self.ratios else size

    def texts(self, row: Coefficient) -> list[str]:
        size = self.size(row).tolist()
        return ratio_texts(self.numbers, *size) if self.ratios else list(map(self.numbers.number, size))

    def cell(self, row: Coefficient) -> str:
        value, *limits = self.texts(row)
        span = self.numbers.span(*limits) if self.numbers.apa else f"({self.numbers.span(*limits)})"
        return MISSING if isnan(row.estimate) else f"{value} {span}".replace(" ", "\u00a0")

    def counts(self, count: Count) -> Row:
        return {name: self.numbers.count(n) for name, n in (("n", count.n), ("Events", count.events)) if n is not None}

    def level(self, factor: Factor, level: str) -> str:
        label = names.level_name(self.context, factor, level)
        return {"TRUE": "yes", "FALSE": "no"}.get(label, label)

    def reference(self, factor: Factor) -> str:
        return self.level(factor, self.context.analysis.interpretation.references.get(factor.expression, "0"))

    def subject_of(self, row: Coefficient) -> str:
        """As in "smoking (current against never)"."""
        factor = self.model.layouts[row.term].factors[0]
        name = names.variable_name(self.context, factor, first=False)
        if factor.level or factor.expression in self.model.counts:
            levels = self.level(factor, factor.level or "1"), self.reference(factor)
            return plain(self.say("against", name=name, levels=levels))
        return plain(self.say("per", name=name, step=self.step(row)[1]))

    def table(self, id: str, rows: list[Row], notes: list[Text], **facts: Any) -> Tabular:
        headers = list(dict.fromkeys(header for row in rows for header in row))
        last = self.say("intervals", unknown=any(MISSING in row.values() for row in rows))
        cells = ([row.get(header, "") for header in headers] for row in rows)
        note = sentences([*notes, last]).text
        return tabular(id, self.say(id, **facts), list(map(str.strip, headers)), cells, note=note)


def with_unadjusted(context: Context, items: list[Item]) -> list[Item]:
    """A model's section. The table stands in for the coefficients', unless it lacks some or the model is to predict."""
    if not context.analysis.reported.unadjusted:
        return items
    page = EstimateTable(context)
    table, whole = _table(page)
    whole = whole and not page.model.corrected  # only the other table has the corrected intervals
    items = [*items, OnRequest(_plot(page))]
    for place, item in enumerate(items):
        if isinstance(item, Tabular) and item.id == "coefficients":
            usual = Teaching(item) if whole and context.analysis.performance.basis == "train" else item
            return [*items[:place], usual, table, *items[place + 1 :]]
    return [table, *items]


def _plot(page: EstimateTable) -> Figure:
    alone, layouts = {row.term: row for row in page.model.unadjusted}, page.model.layouts
    rows = [row for row in page.model.coefficients if row.term in alone and layouts[row.term].factors]
    rows = [row for row in rows if np.isfinite([page.size(row)[0], page.size(alone[row.term])[0]]).all()]
    x, y = np.reshape([(page.size(alone[row.term])[0], page.size(row)[0]) for row in rows], (-1, 2)).T
    texts = tuple(names.coefficient_name(page.context, layouts[row.term], unit=False) for row in rows)
    null = float(page.ratios)
    ends = np.array([np.min([x, y], initial=null), np.max([x, y], initial=null)])
    guides = Rule(null, null, "muted"), Line(ends, ends, "reference")
    layers = *guides, Points(x, y, "fit", prominent=True), Labels(x, y, texts=texts)
    measure = page.measure if page.ratios else "coefficient"
    across, up = (Axis(f"{one} {measure}", "log" if page.ratios else "linear") for one in ("Unadjusted", "Adjusted"))
    plot = Plot((Panel(across, up, layers, square=True),))
    return page.context.figure("unadjusted_plot", plot, "cohort.unadjusted_plot", measure=measure)


def _table(page: EstimateTable) -> tuple[Tabular, bool]:
    """With whether it has every term: the coefficients of a curve, or of many levels, have no rows."""
    context, model, alone = page.context, page.model, {row.term: row for row in page.model.unadjusted}
    formula, everyone = context.analysis.expansions[model.name].formula, context.analysis.counts["fitted"]
    headers = [f"Unadjusted ({context.level} CI)", "p", f"Adjusted ({context.level} CI)", "p "]
    sharing = Counter(frozenset(term.columns) for term in formula.terms)
    curved = {term.label for term in formula.terms if sharing[frozenset(term.columns)] > 1}
    omitted = [names.term_name(context, one, False) for one in context.analysis.interpretation.smooths]

    def cells(row: Coefficient) -> Row:
        """What diverges alone does so beside the others too."""
        pair = alone[row.term], alone[row.term] if isnan(alone[row.term].estimate) else row
        texts = (text for one in pair for text in (page.cell(one), page.numbers.p_value(one.p_value)))
        return dict(zip(headers, texts, strict=True))

    rows: list[Row] = []
    pairs = (pair for pair in names.in_natural_order(context) if pair[0].factors)
    for term, group in groupby(pairs, lambda pair: pair[0].term):
        own = list(group)
        if term in curved or is_basis(own[0][0]) or len(own) >= _LEVEL_ROWS:
            omitted.append(names.term_name(context, own[0][0], False))
        elif counts := model.counts.get(term):
            by_level = {layout.factors[0].level or "1": cells(row) for layout, row in own}
            rows.append({"Predictor": names.variable_name(context, Factor(term))})
            for level in shown_order(list(counts)):
                found = by_level.get(level, dict(zip(headers, ("Reference", "") * 2, strict=True)))
                label = INDENT + page.level(Factor(term), level)
                rows.append({"Predictor": label, **page.counts(counts[level]), **found})
        else:
            for layout, row in own:
                step, words = page.step(row)
                name = names.coefficient_name(context, layout, unit=step == 1) + ("" if step == 1 else f", per {words}")
                rows.append({"Predictor": name, **({} if layout.factors[1:] else page.counts(everyone)), **cells(row)})
    kept = [deparse(node) for node in (*formula.offsets, *formula.specials)]
    notes = [page.say("unadjusted_note", count=everyone, kept=kept, omitted=omitted)]
    notes += [context.say("model.conditional")] if any(term.variables[1:] for term in formula.terms) else []
    rows = rows or [{"Predictor": MISSING}]
    return page.table("unadjusted", rows, notes, outcome=response_name(context, model)), not omitted
