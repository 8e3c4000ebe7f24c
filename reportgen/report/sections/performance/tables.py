"""The selected model's scores by set and by fold, and its confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite, nan

from reportgen.document.blocks import Tabular
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.report.sections.performance.verdict import passage_facts
from reportgen.report.term_names import reader_name
from reportgen.results.scores import Scores

_ROW_NAMES = {"train": "Training", "validation": "Validation", "cv": "Cross-validation", "test": "Test"}
_MOST_FOLDS = 20
_MOST_TERMS_ACROSS = 6
_MOST_TERMS_UNASKED = 12
_MOST_TERMS_DOWN = 20


def scores_by_set(context: Context) -> Tabular:
    analysis, performance = context.analysis, context.analysis.performance
    sets = scores.metrics_of(analysis.winner).sets
    metrics = ["log_loss", "brier", "auc", "accuracy"] if analysis.plan.binary else ["rmse", "mae", "sd", "r_squared"]
    if performance.back_transformed:
        metrics += ["rmse_relative", "rmse_log"]
    metrics = [m for m in dict.fromkeys([*metrics, analysis.plan.metric]) if isfinite(sets["train"].of(m))]
    rows = {_ROW_NAMES[name]: one for name, one in sets.items()}
    rows[f"{_ROW_NAMES[performance.basis]}, mean only"] = performance.baseline
    return tabular(
        "scores",
        context.say("performance.scores_caption", **passage_facts(context)),
        ["Rows", "n", *map(scores.heading, metrics)],
        ([name, *_cells(context, one, metrics)] for name, one in rows.items()),
        note=context.say("performance.scores_note", **passage_facts(context)),
        emphasized=[list(sets).index(performance.basis)],
    )


def confusion(context: Context) -> list[Item]:
    classification = context.analysis.performance.classification
    if classification is None:
        return []
    counts, facts = classification.confusion, passage_facts(context)
    values = [counts.true_positive, counts.false_negative, counts.false_positive, counts.true_negative]
    whole = all(abs(value - round(value)) < 1e-6 for value in values)
    hit, miss, alarm, clear = map(context.numbers.count if whole else context.numbers.number, values)
    rows = [
        ["Event", hit, miss, context.numbers.percent(counts.sensitivity, 3)],
        ["No event", alarm, clear, context.numbers.percent(counts.specificity, 3)],
    ]
    headers = ["Actual", "Event predicted", "No event predicted", "Correct"]
    caption, note = (context.say(f"performance.confusion_{part}", **facts) for part in ("caption", "note"))
    return [tabular("confusion", caption, headers, rows, note=note)]


def folds(context: Context) -> list[Item]:
    """Each fold's score and coefficients. With repeated folds, those of the first repeat."""
    analysis, plan, number = context.analysis, context.analysis.plan, context.numbers.number
    cv, fitted = scores.metrics_of(analysis.winner).cv, analysis.performance.fold_coefficients
    if cv is None or not cv.folds:
        return []
    names = list(plan.fold_names or map(str, range(1, plan.folds + 1)))
    listed, factors = scores.listable(
        context, (c for c in analysis.winner.coefficients if any(c.term in own for own in fitted))
    )
    terms, overall = [one.term for one in listed], [number(one.estimate) for one in listed]
    estimates = [[number(own.get(term, nan)) for term in terms] for own in fitted] or [[]] * plan.folds
    labels = [reader_name(context, term) for term in terms[:_MOST_TERMS_DOWN]]
    across = len(terms) if len(terms) <= _MOST_TERMS_ACROSS else 0
    facts = passage_facts(context) | {
        "across": across,
        "factors": factors,
        "more": max(len(terms) - _MOST_TERMS_DOWN, 0),
    }
    facts["relearnt"] = any(
        term.startswith(("poly(", "ns(", "bs(", "s(", "scale(")) and "raw" not in term for term in terms
    )
    rows = [
        [name, *_cells(context, own, [plan.metric]), *values[:across]]
        for name, own, values in zip([*names, "All"], [*cv.folds[: plan.folds], cv], [*estimates, overall], strict=True)
    ]
    grid: list[Sequence[str]] = [["Fold", "n", scores.heading(plan.metric), *labels[:across]], *rows]
    headers, *body = grid if across else list(zip(*grid, strict=True))  # scores alone need only two lines
    table = tabular(
        "folds",
        context.say("performance.folds_caption", **facts),
        headers,
        body,
        note=context.say("performance.folds_note", **facts),
        emphasized=[plan.folds] if across else [],
    )
    if plan.folds > _MOST_FOLDS:
        return [OnRequest(table)]
    # With several candidates, the comparison has shown these scores already.
    if across or not terms:
        return [Teaching(table) if analysis.comparison else table]
    down = tabular(
        "fold_coefficients",
        context.say("performance.fold_coefficients_caption", **facts),
        ["Term", *names, "All"],
        zip(labels, *estimates, overall, strict=False),
        note=context.say("performance.fold_coefficients_note", **facts),
    )
    if analysis.comparison:
        return [OnRequest(table), Teaching(down)]
    return [table, down if len(terms) <= _MOST_TERMS_UNASKED else Teaching(down)]


def _cells(context: Context, one: Scores, metrics: Sequence[str]) -> list[str]:
    return [context.numbers.count(one.n), *(scores.cell(context, metric, one.of(metric)) for metric in metrics)]
