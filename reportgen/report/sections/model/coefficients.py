"""The coefficient table, and the table of an interaction's slopes where they are too many for a sentence."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report import term_names as names
from reportgen.report.context import Item, OnRequest, sentences, tabular
from reportgen.report.meaning.evidence import case_tables, is_averaged, is_sampled, unclear_cases
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import doubted_intervals, failed
from reportgen.report.numbers import MISSING
from reportgen.report.quantities import ratio_texts, setting_text, with_unit
from reportgen.results.effects import Effect, Factor, Layout
from reportgen.results.model import Coefficient, CoefficientWithDf, ModelResult, OutcomeCoefficient

_LEVEL_ROWS = 12  # a term with more is folded into one row
_NAMED_REFERENCES = 8
_SMALL_GROUP = 2
_SHOWN_COMPARISONS = 30


def ratio_name(words: Phrases) -> str | None:
    """What the exponential of a coefficient is, where it has a name."""
    if ratio := words.model.ratio:
        return f"{ratio.capitalize()} ratio"
    return "Ratio" if words.model.link == "log" else None


def is_basis(layout: Layout) -> bool:
    return any(f.suffix or names.is_spline(f) or names.function_of(f) == "poly" for f in layout.factors)


def _in_curve(words: Phrases, layout: Layout) -> bool:
    """Whether a coefficient belongs to a curve, and so means nothing alone."""
    return is_basis(layout) or any(e.courses and e.terms[1:] and layout.term in e.terms for e in words.found.effects)


def _listed_ratio(words: Phrases) -> str | None:
    """The exponential of an intercept, or of one coefficient of a curve, is no ratio of anything."""
    return ratio_name(words) if any(one.factors and not _in_curve(words, one) for one in words.found.layout) else None


def slope_steps(words: Phrases) -> dict[str, tuple[float, str]]:
    """The steps that the sentences use, for which ratios are listed and slopes are drawn."""
    plain = {layout.term for layout in words.found.layout if len(layout.factors) == 1}
    steps = {}
    for effect in words.found.effects:
        variable = words.context.variable(effect.column)
        own = effect.form == "slope" and effect.column in plain and variable.kind == "number"
        if own and effect.step != 1 and not effect.partners:
            steps[effect.column] = (effect.step, with_unit(words.numbers.exact(effect.step), variable.unit))
        elif effect.form == "log_slope" and not effect.partners and effect.terms == (f"log({effect.column})",):
            per = "doubling" if effect.step == 2 else f"{effect.step - 1:.0%}"
            steps[effect.terms[0]] = (math.log(effect.step), per)
    return steps


def _exponential(value: float) -> float:
    return math.inf if value > 700 else math.exp(value)


def tables(words: Phrases) -> list[Item]:
    layouts = words.found.layout
    if not layouts and not words.found.smooths:
        return []
    sizes, distinct = (Counter(layout.term for layout in some) for some in (layouts, set(layouts)))
    folded = {term: size for term, size in sizes.items() if distinct[term] > _LEVEL_ROWS}
    table = _table(words, "coefficients", folded)
    whole = _table(words, "all_coefficients", {}) if folded else replace(table, id="all_coefficients")
    return [table, OnRequest(whole)]


def _table(words: Phrases, id: str, folded: dict[str, int]) -> Tabular:
    context, model = words.context, words.model
    ordered = names.in_natural_order(context)
    columns = _columns(words, [(layout, row) for layout, row in ordered if layout.term not in folded])
    listed = zip(*columns.values(), strict=True)

    def joint(name: str, term: str) -> list[str]:
        tests = {"p": _joint_p(words, model, term), "Corrected p": _joint_p(words, model.quoted, term)}
        return [{"Term": name, **tests}.get(header, "") for header in columns]

    rows: list[Sequence[str]] = []
    for term, group in groupby((layout for layout, _ in ordered), key=lambda layout: layout.term):
        layouts = list(group)
        if term in folded:
            name = f"{names.term_name(context, layouts[0])}, {folded[term]} coefficients"
            rows.append(joint(name, term))
        else:
            rows += islice(listed, len(layouts))
    for layout, smooth in zip(words.found.smooths, model.smooths, strict=True):
        name = f"{names.term_name(context, layout)}, {context.numbers.number(smooth.edf)} effective df"
        rows.append(joint(name, smooth.term))
    fitted = {"refit": context.analysis.refit, "trained": words.found.training_only}
    caption = words.say("model.coefficients", binary=words.binary, model=model, ratio=_listed_ratio(words), **fitted)
    note = _note(words, bool(folded or model.smooths))
    table = tabular(id, caption, list(columns), rows, text_columns=list(columns).index("Estimate"), note=note)
    return centred(table, *(place for place, header in enumerate(columns) if header.endswith(" CI")))


def _columns(words: Phrases, pairs: list[tuple[Layout, Coefficient]]) -> dict[str, list[str]]:
    context, numbers, report = words.context, words.numbers, words.context.job.spec.report
    rows = [row for _, row in pairs]
    columns = {"Term": [names.coefficient_name(context, layout, unit=True) for layout, _ in pairs]}
    if outcomes := [words.response.level_label(row.outcome) for row in rows if isinstance(row, OutcomeCoefficient)]:
        columns["Term"] = [name if outcomes[i] == outcomes[0] else "" for i, name in enumerate(columns["Term"])]
        columns["Outcome"] = outcomes
    columns |= {
        "Estimate": numbers.column(row.estimate for row in rows),
        "Std. error": numbers.column(row.std_error for row in rows),
    }
    if df := [row.df for row in rows if isinstance(row, CoefficientWithDf)]:
        columns["df"] = [MISSING if math.isnan(value) else numbers.fixed(value, 1) for value in df]
    if report.preset == "coursework":
        columns["z" if math.isnan(words.model.df_test) else "t"] = numbers.column(row.statistic for row in rows)
    if ratio := _listed_ratio(words):
        known = slope_steps(words)
        named = zip(columns["Term"], (known.get(row.term, (1.0, ""))[1] for row in rows), strict=True)
        columns["Term"] = [f"{name}, ratio per {per}" if name and per else name for name, per in named]
        columns[ratio] = [_ratio_cells(words, layout, row)[0] for layout, row in pairs]
    columns[f"{context.level} CI"] = _intervals(words, pairs)
    columns["p"] = [numbers.p_value(row.p_value) for row in rows]
    if corrected := words.model.corrected:
        by_name = {row.name: row for row in corrected.coefficients}
        columns["Corrected CI"] = _intervals(words, [(layout, by_name[row.name]) for layout, row in pairs])
        columns["Corrected p"] = [numbers.p_value(by_name[row.name].p_value) for row in rows]
    if report.standardized:
        columns["Standardized"] = numbers.column(row.standardized for row in rows)
    return columns


def _intervals(words: Phrases, pairs: list[tuple[Layout, Coefficient]]) -> list[str]:
    if _listed_ratio(words):
        return [_ratio_cells(words, layout, row)[1] for layout, row in pairs]
    ends = words.numbers.column(end for _, row in pairs for end in (row.conf_low, row.conf_high))
    return [limits_cell(words, low, high) for low, high in zip(ends[::2], ends[1::2], strict=True)]


def centred(table: Tabular, *places: int) -> Tabular:
    columns = (replace(one, align="center") if i in places else one for i, one in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def _ratio_cells(words: Phrases, layout: Layout, row: Coefficient) -> tuple[str, str]:
    if _in_curve(words, layout) or not layout.factors:
        return "", ""
    runaway = finding.facts if (finding := failed(words.context, "separation")) else {}
    if row.term in runaway.get("terms_by_outcome", {}).get(getattr(row, "outcome", None), runaway.get("terms", ())):
        return MISSING, MISSING
    step, _ = slope_steps(words).get(row.term, (1.0, ""))
    logs = (step * value for value in (row.estimate, row.conf_low, row.conf_high))
    ratio, *limits = ratio_texts(words.numbers, *map(_exponential, logs))
    return ratio, limits_cell(words, *limits)


def limits_cell(words: Phrases, low: str, high: str) -> str:
    return MISSING if low == high == MISSING else words.numbers.span(low, high).replace(" ", "\u00a0")


def _joint_p(words: Phrases, model: ModelResult, term: str) -> str:
    p_value = next((one.p_value for one in model.smooths if one.term == term), model.term_p_value(term))
    return "" if math.isnan(p_value) and model.anova is None else words.numbers.p_value(p_value)


def _note(words: Phrases, folded: bool) -> Text:
    context, found, model = words.context, words.found, words.model
    factors = {Factor(f.expression): None for layout in found.layout for f in layout.factors if f.level is not None}
    coded = {(f.expression, f.level) for layout in found.layout if len(layout.factors) == 1 for f in layout.factors}
    references = [
        (names.variable_name(context, factor, first=False), names.level_name(context, factor, level))
        for factor in factors
        if (level := found.references[factor.expression]) != "FALSE" and (factor.expression, level) not in coded
    ]
    ratio, tests = _listed_ratio(words), model.anova.type2 if model.anova else ()
    notes = {
        "clustered": model.std_errors == "cluster",
        "robust": model.std_errors not in ("cluster", "classical"),
        "bootstrap": model.intervals == "bootstrap",
        "profile": model.intervals == "profile",
        "ratio_intervals": ratio and model.intervals == "wald",
        "stepped": ratio and slope_steps(words),
        "nominal": doubted_intervals(context) not in (None, "separation"),
        "corrected": model.corrected,
        "theta": math.isfinite(model.fit.theta),
        "dispersion": model.family.startswith("quasi") or model.family == "gamma",
        "references": 0 < len(references) <= _NAMED_REFERENCES,
        "many_references": len(references) > _NAMED_REFERENCES,
        "small_reference": (small := _small_references(words)),
        "conditional": any(len(layout.factors) > 1 for layout in found.layout),
        "curved": any(_in_curve(words, layout) for layout in found.layout),
        "orthogonal": any(names.is_orthogonal(factor) for layout in found.layout for factor in layout.factors),
        "folded": folded,
        "untested": folded and any(math.isnan(row.p_value) for row in tests if row.term == model.cluster),
        "aliased": any(math.isnan(row.estimate) for row in model.coefficients),
        "exact": context.analysis.finding("perfect_fit"),
        "standardized": context.job.spec.report.standardized,
        "unreliable": failed(context, "separation") or failed(context, "non_convergence"),
    }
    levels = [words.phrase("reference", name=name, value=level) for name, level in references]
    if len(references) > 2 and len({level for _, level in references}) == 1:
        levels = [words.phrase("reference_of_all", value=references[0][1])]
    facts = {
        "model": model,
        "ratio": ratio,
        "cluster": words.label(model.cluster or ""),
        "levels": levels,
        "small": small,
    }
    facts |= {"doubt": doubted_intervals(context), "unit": words.label(model.quoted.cluster or "")}
    return sentences(words.say(f"model.{name}", **facts) for name, applies in notes.items() if applies).text


def _small_references(words: Phrases) -> list[tuple[str, int]]:
    """The label and rows of each factor whose reference level is so small that every comparison with it is vague."""
    small = []
    for factor in words.context.analysis.exploration.shown.factors:
        count = dict(zip(factor.levels, factor.counts, strict=True)).get(words.found.references.get(factor.name, ""))
        if count and count <= _SMALL_GROUP < max(factor.counts) / 2 and len(factor.levels) > 2:
            small.append((words.label(factor.name), count))
    return small


def comparisons(words: Phrases) -> list[Item]:
    """A table is shown where a sentence sends the reader to it, or where the coefficients are not the contrasts."""
    ids = case_tables(words)
    items: list[Item] = []
    for effect in words.found.effects:
        if effect.column in ids:
            table = _cases(words, effect, ids[effect.column])
            in_words = len(effect.partners) == 1 and effect.groups <= 2 and len(effect.changes) == 3
            in_words = in_words and not unclear_cases(words, effect)
            told = in_words or is_averaged(words, effect) or is_sampled(words, effect)
            first = all(isinstance(item, OnRequest) for item in items)
            wanted = first and not told and len(table.rows) <= _SHOWN_COMPARISONS
            items.append(table if wanted else OnRequest(table))
    return items


def _cases(words: Phrases, effect: Effect, id: str) -> Tabular:
    context, by_group = words.context, effect.groups > 2
    rows = []
    for change in effect.changes:
        size, settings = change.size, ((*change.where, change.end) if by_group else change.where)
        numbers = (size.value, size.low, size.high)
        value, *limits = ratio_texts(words.numbers, *numbers) if words.ratios else words.numbers.column(numbers)
        rows.append([*(setting_text(context, setting) for setting in settings), value, limits_cell(words, *limits)])
    columns = (*effect.partners, effect.column) if by_group else effect.partners
    size_name = "ratio" if words.ratios else "difference"
    interval = f"Corrected {context.level} CI" if words.model.corrected else f"{context.level} CI"
    headers = [*(context.heading(column) for column in columns), size_name.capitalize(), interval]
    name, claim = words.label(effect.column), words.claim(effect.changes[0])
    if by_group:
        step = words.phrase("against", name=name, claim=claim)
    elif effect.groups or words.found.scale == "prediction":
        step = words.phrase("instead", name=name, claim=claim)
    else:
        step = words.phrase("each", step=words.step(effect))
    caption = words.say("model.slopes", size=size_name, step=step, partners=list(map(words.label, effect.partners)))
    return centred(tabular(id, caption, headers, rows, text_columns=len(columns)), len(headers) - 1)
