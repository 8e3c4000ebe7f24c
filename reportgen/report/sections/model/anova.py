"""Analysis of variance or of deviance: Type II by default, and Type I for coursework."""

from __future__ import annotations

import math
from dataclasses import replace

from reportgen.document.blocks import Tabular
from reportgen.report.context import Item, OnRequest, Teaching, tabular
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.term_names import term_name
from reportgen.results.model import Anova, AnovaRow

_REPEATED_TERMS = 12  # tests of single coefficients repeat the coefficient table, which is worth it only for a few


def tables(words: Phrases) -> list[Item]:
    anova = words.model.anova
    terms = {layout.term for layout in (*words.found.layout, *words.found.smooths) if layout.factors}
    if anova is None or not anova.type2 or not terms:
        return []
    second = _table(words, anova, anova.type2, "anova", "model.anova")
    repeats = len(terms) > _REPEATED_TERMS and all(row.df <= 1 for row in anova.type2 if row.term in terms)
    items: list[Item] = [OnRequest(second) if repeats else second, OnRequest(replace(second, id="anova_type2"))]
    if anova.type1:
        first = _table(words, anova, anova.type1, "anova_type1", "model.anova_type1")
        # With one term the two types are the same table.
        items.append(Teaching(first) if len(terms) > 1 and not repeats else OnRequest(first))
    if not repeats:
        items.append(Teaching(words.context.paragraph("lessons.anova", test=anova.test, several=len(terms) > 1)))
    return items


def _table(words: Phrases, anova: Anova, rows: tuple[AnovaRow, ...], id: str, key: str) -> Tabular:
    numbers = words.numbers
    layouts = {layout.term: layout for layout in (*words.found.layout, *words.found.smooths)}

    def cell(value: float) -> str:
        return "" if math.isnan(value) else numbers.number(value)

    spread = any(not math.isnan(row.sum_sq) for row in rows if row.term in layouts)
    # A likelihood-ratio statistic is the change in deviance itself, unless a dispersion scales it.
    statistic = any(not math.isnan(row.statistic) and not math.isclose(row.statistic, row.sum_sq) for row in rows)
    statistic = statistic or words.least_squares
    headers = ["Term", "df", *["Sum of squares" if words.least_squares else "Deviance"] * spread]
    headers += ["F" if anova.statistic == "F" else "χ²"] * statistic
    body = [
        [
            term_name(words.context, layouts[row.term]) if row.term in layouts else row.term,
            numbers.count(row.df) if float(row.df).is_integer() else numbers.number(row.df),
            *[cell(row.sum_sq)] * spread,
            *[cell(row.statistic)] * statistic,
            "" if math.isnan(row.p_value) else numbers.p_value(row.p_value),
        ]
        for row in rows
    ]
    robust, several = words.model.std_errors != "classical", sum(row.term != "Residuals" for row in rows) > 1
    caption = words.say(key, test=anova.test, least_squares=words.least_squares, robust=robust, several=several)
    return tabular(id, caption, [*headers, "p"], body)
