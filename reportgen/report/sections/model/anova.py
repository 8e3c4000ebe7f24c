"""Analysis of variance or of deviance, shown where it says something that the table of coefficients does not."""

from __future__ import annotations

import math
from dataclasses import replace

from reportgen.document.blocks import Tabular
from reportgen.report.context import Item, OnRequest, Teaching, tabular
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.numbers import MISSING
from reportgen.report.term_names import term_name
from reportgen.results.model import Anova, AnovaRow

_SAME_P, _TINY_P = 1.1, 0.001


def tables(words: Phrases) -> list[Item]:
    anova, found = words.model.anova, words.found
    terms = {layout.term for layout in (*found.layout, *found.smooths) if layout.factors}
    if anova is None or not anova.type2 or not terms:
        return []
    same = len(anova.type1) == len(anova.type2) and all(map(_agree, anova.type1, anova.type2))
    second = _table(
        words, anova, anova.type2, "anova", "model.anova" if same or len(terms) == 1 else "model.anova_type2"
    )
    # The test of one coefficient, or of a smooth, is in the table of coefficients already.
    listed = {layout.term for layout in found.layout}
    adds = any(row.df > 1 for row in anova.type2 if row.term in listed)
    # In an interaction of factors, each one's coefficient holds only at the other's reference level.
    adds = adds or any(sum(factor.level is not None for factor in one.factors) > 1 for one in found.layout)
    # Coursework expects the sums of squares of R's anova(), which a table of deviances has no need to match.
    taught = Teaching if words.least_squares else OnRequest
    items: list[Item] = [second if adds else taught(second) if same or not anova.type1 else OnRequest(second)]
    items.append(OnRequest(replace(second, id="anova_type2")))
    if anova.type1:
        first = _table(words, anova, anova.type1, "anova_type1", "model.anova_type1")
        items.append(OnRequest(first) if same else taught(first))
    return items


def _agree(one: AnovaRow, other: AnovaRow) -> bool:
    untested = math.isnan(one.statistic) and math.isnan(other.statistic)
    return one.df == other.df and (untested or math.isclose(one.statistic, other.statistic, rel_tol=1e-6))


def _table(words: Phrases, anova: Anova, rows: tuple[AnovaRow, ...], id: str, key: str) -> Tabular:
    context, numbers = words.context, words.numbers
    layouts = {layout.term: layout for layout in (*words.found.layout, *words.found.smooths)}
    robust = anova.test == "wald" and words.model.std_errors != "classical"
    # A robust F is no ratio of sums of squares, and the deviance of cases is not on the df of their rows.
    if robust or (words.binary and words.model.weights):
        rows = tuple(row for row in rows if row.term in layouts and not (robust and math.isnan(row.statistic)))

    def cells(values: list[float]) -> list[str]:
        noise = 1e-12 * max((abs(value) for value in values if math.isfinite(value)), default=0)
        return ["" if text == MISSING else text for text in numbers.column(0 if abs(v) < noise else v for v in values)]

    columns = {
        "Term": [term_name(context, layouts[row.term]) if row.term in layouts else row.term for row in rows],
        "df": [numbers.count(row.df) if float(row.df).is_integer() else numbers.number(row.df) for row in rows],
    }
    if anova.statistic == "F" and all(row.term in layouts for row in rows):  # else the row of residuals gives it
        below = (words.model.df_test if math.isnan(row.df_residual) else row.df_residual for row in rows)
        columns["Denominator df"] = list(map(numbers.df, below))
    if not robust and any(not math.isnan(row.sum_sq) for row in rows if row.term in layouts):
        columns["Sum of squares" if words.least_squares else "Deviance"] = cells([row.sum_sq for row in rows])
        if words.least_squares and context.job.spec.report.preset == "coursework":
            columns["Mean square"] = cells([row.sum_sq / row.df if row.df else math.nan for row in rows])
    # A likelihood-ratio statistic is the change in deviance itself, unless a dispersion scales it.
    scaled = any(not math.isnan(row.statistic) and not math.isclose(row.statistic, row.sum_sq) for row in rows)
    if scaled or words.least_squares or robust:
        columns["F" if anova.statistic == "F" else "χ²"] = cells([row.statistic for row in rows])
    columns["p"] = ["" if math.isnan(row.p_value) else numbers.p_value(row.p_value) for row in rows]
    if words.model.corrected and id != "anova_type1":
        corrected = (words.model.corrected.term_p_value(row.term) for row in rows)
        columns["Corrected p"] = ["" if math.isnan(p_value) else numbers.p_value(p_value) for p_value in corrected]
    if anova.test == "wald":
        title = "robust_wald" if robust else "wald"
    else:
        title = "variance" if words.least_squares else "deviance"
    caption = words.say(key, title=context.prose.markup(f"model.title_{title}"))
    wald = {one.term: row.p_value for one, row in zip(words.found.layout, words.model.coefficients, strict=False)}
    pairs = [(row.p_value, wald[row.term]) for row in rows if row.df == 1 and row.term in wald]
    differ = any(max(pair) > max(_SAME_P * min(pair), _TINY_P) for pair in pairs)
    note = words.say("model.by_likelihood") if title == "deviance" and differ else ()
    return tabular(id, caption, list(columns), zip(*columns.values(), strict=True), note=note)
