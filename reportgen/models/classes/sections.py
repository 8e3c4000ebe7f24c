"""What a model of classes has beyond a logistic regression's report: its other logits, thresholds and own check."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.document.blocks import Bullets, Equation, Paragraph, Tabular
from reportgen.document.text import Reference
from reportgen.formula.natural_order import natural_order
from reportgen.models.classes.results import ClassDiagnostics, ClassResult
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences, tabular
from reportgen.report.meaning.answer import answer
from reportgen.report.meaning.classes import matters_to_any_outcome
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.quantities import ratio_texts
from reportgen.report.sections import data, diagnostics, model
from reportgen.report.sections.model import coefficients
from reportgen.report.sections.performance.tables import confusion
from reportgen.report.term_names import reader_name

_GENERAL_FORMS = {
    "ordinal": r"\log\frac{P(y_i \le j)}{P(y_i > j)} = \zeta_j - (\beta_1 x_{i1} + \cdots + \beta_k x_{ik})",
    "multinomial": r"\log\frac{P(y_i = j)}{P(y_i = 0)} = \beta_{j0} + \beta_{j1} x_{i1} + \cdots + \beta_{jk} x_{ik}",
}


def _reported(context: Context) -> tuple[ClassResult, list[str]]:
    reported = context.analysis.reported
    assert isinstance(reported, ClassResult)
    return reported, list(map(scores.outcome(context).level_label, reported.classes))


def _model(context: Context) -> list[Item]:
    (reported, levels), items = _reported(context), model.estimates(context)
    # After the table of coefficients and the words on the strongest logit.
    place = len(coefficients.tables(Phrases(context)))
    while isinstance(items[place], Paragraph | Bullets):
        place += 1
    return [
        context.paragraph(f"models/{reported.kind}.reading", levels=levels),
        Teaching(context.paragraph("model.general")),
        Teaching(Equation((_GENERAL_FORMS[reported.kind],), "general_form")),
        *items[:place],
        *_other_outcomes(context),
        *([_thresholds(context, reported, levels)] if reported.thresholds else []),
        *items[place:],
    ]


def _other_outcomes(context: Context) -> list[Item]:
    """Each gets the start of page one's answer for it, less any pointer to the exhibits of the strongest."""
    analysis, paragraphs, words = context.analysis, [], Phrases(context)
    others = analysis.interpretation.other_outcomes
    if not any(matters_to_any_outcome(words, effect) for effect in words.found.effects):
        return []
    for outcome, found in others.items():
        own = replace(analysis, interpretation=found, refit=analysis.reported.for_outcome(outcome))
        # More would only read the table aloud.
        text = sentences(answer(Phrases(Context(own, context.job))).sentences[: 2 if len(others) < 3 else 1]).text
        paragraphs.append(Paragraph(tuple(part for part in text if not isinstance(part, Reference))))
    return [paragraph for paragraph in paragraphs if paragraph.text]


def _thresholds(context: Context, reported: ClassResult, levels: list[str]) -> Tabular:
    rows, column = reported.thresholds, context.numbers.column
    names = map("{} | {}".format, levels, levels[1:])
    cells = zip(names, column(row.estimate for row in rows), column(row.std_error for row in rows), strict=True)
    caption, note = context.say("models/ordinal.thresholds"), context.say("models/ordinal.thresholds_note")
    return tabular("thresholds", caption, ("Between", "Estimate", "Std. error"), cells, note=note)


def _diagnostics(context: Context) -> list[Item]:
    found = context.analysis.reported.diagnostics
    assert isinstance(found, ClassDiagnostics)
    items = diagnostics.verdicts(context, found)
    if found.slopes_by_split:
        table, fits = _by_split(context, found), len(found.slopes_by_split) < scores.MOST_CLASSES_SHOWN
        items.append(table if fits and context.analysis.finding("non_proportional_odds") else OnRequest(table))
    # With rows held out, the section on performance has it.
    tables = confusion(context) if context.analysis.performance.basis == "train" else []
    return [*items, *(Teaching(table) if isinstance(table, Tabular) else table for table in tables)]


def _data(context: Context) -> list[Item]:
    """With the response set against the leading factor, which is the table that the model sums up."""
    (reported, classes), found = _reported(context), context.analysis.interpretation
    treatments = (effect.column for effect in found.effects if effect.treatment)
    name = next((name for name in (found.focus, *treatments, *found.predictors[:2]) if name in reported.observed), None)
    if name is None or len(classes) > scores.MOST_CLASSES_SHOWN:
        return data.build(context)
    counts, numbers, variable = reported.observed[name], context.numbers, context.variable(name)
    rows = [
        [variable.level_label(level), *(numbers.fixed(100 * n / sum(own), 1) for n in own), numbers.count(sum(own))]
        for level, own in ((level, counts[level]) for level in natural_order(tuple(counts)))
    ]
    caption = context.say("data.class_shares", name=variable.label, training=found.training_only)
    headers = [context.heading(name), *classes, "Total"]
    return [*data.build(context), tabular("class_shares", caption, headers, rows)]


@np.errstate(over="ignore")
def _by_split(context: Context, found: ClassDiagnostics) -> Tabular:
    numbers, splits = context.numbers, found.slopes_by_split
    rows = [
        [
            reader_name(context, name),
            *ratio_texts(numbers, *np.exp([slopes[name] for slopes in splits.values()])),
            numbers.p_value(test.p_value),
        ]
        for name, test in found.proportional_odds_by_coefficient.items()
    ]
    headers = ["Term", *(f"{scores.outcome(context).level_label(split)} or higher" for split in splits), "p"]
    caption, note = context.say("models/ordinal.by_split"), context.say("models/ordinal.by_split_note")
    return tabular("proportional_odds", caption, headers, rows, note=note)


SECTIONS = {"data": _data, "model": _model, "diagnostics": _diagnostics}
