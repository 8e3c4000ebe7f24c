"""The selected model's scores by set and by fold, and its confusion matrix."""

from __future__ import annotations

from collections.abc import Iterable
from math import nan

from reportgen.document.blocks import Tabular
from reportgen.document.text import plain
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences, tabular
from reportgen.report.sections.performance.verdict import baseline_kind, passage_facts
from reportgen.report.term_names import reader_name
from reportgen.results.evaluation import ClassConfusion
from reportgen.tails import ratio

_MOST_FOLDS = 10
_MOST_TERMS = 20
_RELEARNT = ("poly(", "ns(", "bs(", "s(", "scale(")


def scores_by_set(context: Context) -> Tabular:
    analysis, performance, facts = context.analysis, context.analysis.performance, passage_facts(context)
    sets, metrics = scores.by_set(context), scores.metrics_shown(context)
    rows = {scores.ROW_NAMES[name]: one for name, one in sets.items()}
    judged = [one for one in (performance, analysis.new_performance) if one]
    judged = [one for one in judged if one.basis != "train"] or judged
    # Where the SD is in the table, it stands for the mean's error.
    for one in judged if "sd" not in metrics else ():
        name = context.say(f"performance.row_{baseline_kind(context)}", set=scores.ROW_NAMES[one.basis])
        rows[plain(name)] = one.benchmark
    columns = [[context.numbers.count(one.n) for one in rows.values()]]
    columns += [scores.column(context, metric, [one.of(metric) for one in rows.values()]) for metric in metrics]
    headings = [facts["sd"].replace("w", "W") if metric == "sd" else scores.heading(metric) for metric in metrics]
    main = scores.main_score(context)
    if main in metrics and any(found := [one.interval(main) for one in rows.values()]):
        place = metrics.index(main) + 1
        headings.insert(place, f"{context.level} CI")
        columns.insert(place + 1, [context.numbers.span(*scores.ends(context, main, e)) if e else "" for e in found])
    notes = {
        "units": facts["unit"] and "rmse" in metrics,
        "mae": "mae" in metrics,
        "original_scale": performance.back_transformed and "r_squared" in metrics,
        "accuracy": analysis.plan.binary,
        "classes": analysis.plan.target == "classes",
    }
    note = sentences(context.say(f"performance.note_{name}", **facts) for name, applies in notes.items() if applies)
    return tabular(
        "scores",
        context.say("performance.scores_caption", only_fitted=len(rows) == 1, **facts),
        ["Set", "Rows", *headings],
        zip(rows, *columns, strict=True),
        note=note.text,
        emphasized=[list(sets).index(one.basis) for one in judged],
    )


def confusion(context: Context) -> list[Item]:
    if table := context.analysis.performance.class_confusion:
        return [_class_confusion(context, table)]
    classification = context.analysis.performance.classification
    if classification is None:
        return []
    counts, facts, numbers = classification.confusion, passage_facts(context), context.numbers
    values = [counts.true_positive, counts.false_negative, counts.false_positive, counts.true_negative]
    hit, miss, alarm, clear = map(numbers.count, values) if _all_whole(values) else numbers.column(values)
    event, other = facts["outcomes"].event, facts["outcomes"].other
    rows = [
        [event, hit, miss, numbers.percent(counts.sensitivity, numbers.digits)],
        [other, alarm, clear, numbers.percent(counts.specificity, numbers.digits)],
    ]
    headers = ["Actual", f"Predicted {event}", f"Predicted {other}", "Correct"]
    caption, note = (context.say(f"performance.confusion_{part}", **facts) for part in ("caption", "note"))
    return [tabular("confusion", caption, headers, rows, note=note)]


def _all_whole(counts: Iterable[float]) -> bool:
    return all(abs(count - round(count)) < 1e-6 for count in counts)


def _class_confusion(context: Context, table: ClassConfusion) -> Item:
    numbers, facts = context.numbers, passage_facts(context)
    names = list(map(scores.outcome(context).level_label, table.classes))
    whole = all(map(_all_whole, table.counts))
    columns = [map(numbers.count, one) if whole else numbers.column(one) for one in zip(*table.counts, strict=True)]
    correct = [numbers.percent(ratio(row[place], sum(row)), numbers.digits) for place, row in enumerate(table.counts)]
    caption, note = (context.say(f"performance.{part}", **facts) for part in ("confusion_caption", "classes_note"))
    rows = zip(names, *columns, correct, strict=True)
    block = tabular("confusion", caption, ["Actual", *names, "Correct"], rows, note=note)
    return block if len(names) <= scores.MOST_CLASSES_SHOWN else OnRequest(block)


def folds(context: Context) -> list[Item]:
    """Each fold's score and, apart, its coefficients. With repeated folds, those of the first repeat."""
    plan, cv = context.analysis.plan, scores.metrics_of(context.analysis.winner).cv
    if cv is None or not cv.folds:
        return []
    facts, each = passage_facts(context), [*cv.folds[: plan.folds], cv]
    names = [*(plan.fold_names or map(str, range(1, plan.folds + 1))), "All"]
    rows = [
        ["Rows", *(context.numbers.count(one.n) for one in each)],
        [scores.heading(plan.metric), *scores.column(context, plan.metric, [one.of(plan.metric) for one in each])],
    ]
    caption, note = (context.say(f"performance.folds_{part}", **facts) for part in ("caption", "note"))
    tables = [tabular("folds", caption, ["Fold", *names], rows, note=note), *_fold_coefficients(context, names)]
    # With several candidates, the comparison has these scores.
    taught = plan.folds <= _MOST_FOLDS and not context.analysis.comparison
    return [Teaching(table) if taught else OnRequest(table) for table in tables]


def _fold_coefficients(context: Context, names: list[str]) -> list[Tabular]:
    fitted = context.analysis.performance.fold_coefficients
    refitted = (one for one in context.analysis.winner.coefficients if any(one.term in own for own in fitted))
    listed, factors = scores.listable(context, refitted)
    if not listed:
        return []
    facts = scores.facts(context) | {
        "factors": factors,
        "more": max(len(listed) - _MOST_TERMS, 0),
        "relearnt": any(one.term.startswith(_RELEARNT) and "raw" not in one.term for one in listed),
    }
    rows = []
    for one in listed[:_MOST_TERMS]:
        estimates = [*(own.get(one.term, nan) for own in fitted), one.estimate]
        rows.append([reader_name(context, one.term), *context.numbers.column(estimates)])
    caption, note = (context.say(f"performance.fold_coefficients_{part}", **facts) for part in ("caption", "note"))
    return [tabular("fold_coefficients", caption, ["Term", *names], rows, note=note)]
