"""The coefficient table, and the table of an interaction's slopes where they are too many for a sentence."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report import term_names as names
from reportgen.report.context import Item, OnRequest, sentences, tabular
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.quantities import ratio_texts, setting_text
from reportgen.report.meaning.sentences import case_tables
from reportgen.report.meaning.trust import doubted_intervals, failed
from reportgen.report.numbers import MISSING
from reportgen.results.effects import Effect, Factor, Layout
from reportgen.results.model import Coefficient

_LEVEL_ROWS = 12  # a term with more is folded into one row, where R's summary lists them anyway
_NAMED_REFERENCES = 8
_SHOWN_COMPARISONS = 30


def ratio_name(words: Phrases) -> str | None:
    """What the exponential of a coefficient is, where it has a name."""
    if ratio := words.model.ratio:
        return f"{ratio.capitalize()} ratio"
    return "Ratio" if words.model.link == "log" else None


def is_basis(layout: Layout) -> bool:
    """Whether a coefficient belongs to a curve, and so means nothing alone."""
    return any(f.suffix or names.is_spline(f) or names.function_of(f) == "poly" for f in layout.factors)


def _exponential(value: float) -> float:
    return math.inf if value > 700 else math.exp(value)


def tables(words: Phrases, fold: bool) -> list[Item]:
    layouts = words.found.layout
    if not layouts and not words.found.smooths:
        return []
    sizes = Counter(layout.term for layout in layouts)
    folded = {term for term, size in sizes.items() if fold and size > _LEVEL_ROWS}
    table = _table(words, "coefficients", {term: sizes[term] for term in folded})
    whole = _table(words, "all_coefficients", {}) if folded else replace(table, id="all_coefficients")
    return [table, OnRequest(whole)]


def _table(words: Phrases, id: str, folded: dict[str, int]) -> Tabular:
    context, model = words.context, words.model
    ratio, standardized = ratio_name(words), context.job.spec.report.standardized
    headers = ["Term", "Estimate", "Std. error", *filter(None, [ratio]), f"{context.level} CI", "p"]
    # Billions would be in powers of ten, and the millions beside them in full.
    huge = any(1e9 <= abs(row.estimate) < 1e15 for row in model.coefficients)
    number = context.numbers.rough if huge else context.numbers.number
    rows, seen, blank = [], set(), [""] * (len(headers) - 2)
    for layout, row in zip(words.found.layout, model.coefficients, strict=True):
        if layout.term not in folded:
            cells = [names.coefficient_name(context, layout, unit=True), *_cells(words, layout, row, number)]
            rows.append([*cells, context.numbers.number(row.standardized)] if standardized else cells)
        elif layout.term not in seen:
            seen.add(layout.term)
            name = f"{names.term_name(context, layout)}, {folded[layout.term]} coefficients"
            rows.append([name, *blank, _joint_p(words, layout.term), *[""] * standardized])
    for layout, smooth in zip(words.found.smooths, model.smooths, strict=True):
        name = f"{names.term_name(context, layout)}, {context.numbers.number(smooth.edf)} effective df"
        rows.append([name, *blank, context.numbers.p_value(smooth.p_value), *[""] * standardized])
    caption = words.say("model.coefficients", binary=words.binary, model=model, ratio=ratio)
    table = tabular(
        id, caption, headers + ["Standardized"] * standardized, rows, note=_note(words, bool(folded or model.smooths))
    )
    return _centred(table, len(headers) - 2)


def _centred(table: Tabular, position: int) -> Tabular:
    columns = list(table.columns)
    columns[position] = replace(columns[position], align="center")
    return replace(table, columns=tuple(columns))


def _cells(words: Phrases, layout: Layout, row: Coefficient, number: Callable[[float], str]) -> list[str]:
    cells, p = [number(row.estimate), number(row.std_error)], words.numbers.p_value(row.p_value)
    if not ratio_name(words):
        return [*cells, _limits(number(row.conf_low), number(row.conf_high)), p]
    if is_basis(layout):
        return [*cells, "", "", p]
    ratio, *limits = ratio_texts(words.numbers, *map(_exponential, (row.estimate, row.conf_low, row.conf_high)))
    return [*cells, ratio, _limits(*limits), p]


def _limits(low: str, high: str) -> str:
    return MISSING if low == high == MISSING else f"{low}\u00a0to\u00a0{high}"


def _joint_p(words: Phrases, term: str) -> str:
    rows = words.model.anova.type2 if words.model.anova else ()
    return next((words.numbers.p_value(row.p_value) for row in rows if row.term == term), "")


def _note(words: Phrases, folded: bool) -> Text:
    context, found, model = words.context, words.found, words.model
    factors = {Factor(f.expression): None for layout in found.layout for f in layout.factors if f.level is not None}
    coded = {(f.expression, f.level) for layout in found.layout if len(layout.factors) == 1 for f in layout.factors}
    references = [
        (names.variable_name(context, factor, first=False), names.level_name(context, factor, level))
        for factor in factors
        if (level := found.references[factor.expression]) != "FALSE" and (factor.expression, level) not in coded
    ]
    curved = any(is_basis(layout) for layout in found.layout) or any(
        effect.form == "curve" and len(effect.terms) > 1 for effect in found.effects
    )
    said = [
        words.say(
            "model.errors",
            model=model,
            doubted=doubted_intervals(context),
            cluster=words.label(model.cluster or ""),
            ratio=ratio_name(words),
        ),
        words.say("model.baseline") if ratio_name(words) and found.layout and not found.layout[0].factors else (),
        words.say("model.references", pairs=references if len(references) <= _NAMED_REFERENCES else [])
        if references
        else (),
        words.say("model.conditional") if any(len(layout.factors) > 1 for layout in found.layout) else (),
        words.say("model.curved") if curved else (),
        words.say("model.folded") if folded else (),
        words.say("model.aliased") if any(math.isnan(row.estimate) for row in model.coefficients) else (),
        words.say("model.exact") if context.analysis.finding("perfect_fit") else (),
        words.say("model.standardized") if context.job.spec.report.standardized else (),
        words.say("model.unreliable") if failed(context, "separation") or failed(context, "non_convergence") else (),
    ]
    return sentences(said).text


def comparisons(words: Phrases) -> list[Item]:
    ids = case_tables(words)
    made = [_cases(words, effect, ids[effect.column]) for effect in words.found.effects if effect.column in ids]
    return [t if t.id == "slopes" and len(t.rows) <= _SHOWN_COMPARISONS else OnRequest(t) for t in made]


def _cases(words: Phrases, effect: Effect, id: str) -> Tabular:
    context, by_group = words.context, effect.form == "groups"
    rows = []
    for change in effect.changes:
        size, settings = change.size, (*change.where, *[change.end] * by_group)
        numbers = (size.value, size.low, size.high)
        value, *limits = ratio_texts(words.numbers, *numbers) if words.ratios else map(words.numbers.number, numbers)
        rows.append([*(setting_text(context, setting) for setting in settings), value, _limits(*limits)])
    columns = [*effect.partners, *[effect.column] * by_group]
    headers = [*(context.heading(column) for column in columns), "Ratio" if words.ratios else "Difference"]
    caption = words.say(
        "model.slopes",
        step=None if by_group or words.found.scale == "prediction" else words.step(effect),
        claim=words.claim(effect.changes[0]),
        by_group=by_group,
        name=words.label(effect.column),
        ratios=words.ratios,
    )
    table = tabular(id, caption, [*headers, f"{context.level} CI"], rows, text_columns=len(columns))
    return _centred(table, len(headers))
