"""A description in words and tables."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.analyses.describe import on_request
from reportgen.document.blocks import Tabular
from reportgen.document.text import Text, plain
from reportgen.formula import column_or_name
from reportgen.report.chapter import Chapter
from reportgen.report.context import Context, Item, OnRequest, sentences, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.quantities import with_unit
from reportgen.report.sections.data.feeds import feed_account
from reportgen.results.description import Description, GroupComparison, LevelCount, NumberSummary
from reportgen.spec.keys.describe import Describe
from reportgen.table import to_date

_INDENT = "\u2003"
_PROSE = "analyses/describe"
_MOST_GROUPED_PAIRS = 15  # a longer table of each group's correlations waits to be asked for


def chapter(context: Context[Description]) -> Chapter:
    found = context.analysis.describe
    names = {
        "numbers": {one.column: one for one in found.numbers if one.group is None},
        "groups": {g: {one.column: one for one in found.numbers if one.group == g} for g in found.groups},
    }
    title, summarized = context.say(f"{_PROSE}.title"), bool(_headline(context))
    return Chapter(context, lambda _: title, finding, {"description": build}, summarized=summarized, names=names)


def _headline(context: Context[Description]) -> Text:
    found = context.analysis.describe
    if _only_rows(context) or not found.columns:
        return ()
    if known := [pair for pair in found.correlations if not math.isnan(pair.estimate)]:
        pair = max(known, key=lambda pair: abs(pair.estimate))
        labels = _labels(context, (pair.first, pair.second))
        key = "correlation" if len(found.correlations) == 1 else "strongest"
        return context.say(f"{_PROSE}.{key}", names=labels, r=pair.estimate, pooled=bool(found.by))
    variable = context.variable(found.columns[0])
    if len(found.columns) == len(found.numbers) == 1 and variable.kind == "number" and found.numbers[0].sd >= 0:
        only = found.numbers[0]
        mean, median = (with_unit(_value(context, only, value), variable.unit) for value in (only.mean, only.median))
        return context.say(f"{_PROSE}.lone", name=variable.label, mean=mean, sd=only.sd, median=median)
    return ()


def finding(context: Context[Description]) -> list[Text]:
    found, data, by = context.analysis.describe, context.analysis.data, context.analysis.describe.by
    weights = found.weights and context.variable(found.weights).label
    size = {"rows": data.rows_used, "weights": weights, "total": _count(context, found.n)}
    said = [_headline(context), *feed_account(context)]
    label = by and context.variable(by).label
    if not data.stacked or data.losses or weights:
        said.append(context.say(f"{_PROSE}.sample", by=label, groups=len(found.groups), **size))
    if by and (ungrouped := found.n - sum(found.groups.values())) > 1e-9 * found.n:
        said.append(context.say(f"{_PROSE}.ungrouped", by=label, count=_count(context, ungrouped), weights=weights))
    return list(filter(None, said))


def build(context: Context[Description]) -> list[Item]:
    """Numbers alone, with no groups, read best as one row each."""
    found, keys = context.analysis.describe, _keys(context)
    listings: list[Item] = [*on_request.listed_rows(context)]
    if _only_rows(context) or not found.columns:
        return listings
    table = _table_one(context)
    items: list[Item] = [table]
    if found.numbers:
        plain_numbers = not found.by and not found.counts and not {"statistics", "skewed"} & keys.model_fields_set
        statistics = _statistics(context)
        items = [OnRequest(table), statistics] if plain_numbers else [*items, OnRequest(statistics)]
    if found.estimates:
        items.append(on_request.estimates(context, keys.bootstrap))
    if keys.correlations:
        items.append(_correlations(context))
        if found.by:
            grouped = on_request.group_correlations(context, keys.correlations)
            items.append(grouped if len(grouped.rows) <= _MOST_GROUPED_PAIRS else OnRequest(grouped))
    return [*listings, *items]


def _only_rows(context: Context[Description]) -> bool:
    keys = _keys(context)
    return bool(keys.rows or keys.last_rows) and keys.model_fields_set <= {"columns", "rows", "last_rows"}


def _keys(context: Context[Description]) -> Describe:
    assert context.job.spec.describe is not None
    return context.job.spec.describe


def _labels(context: Context[Description], names: Sequence[str]) -> list[str]:
    return [context.variable(name).label for name in names]


def _count(context: Context[Description], value: float) -> str:
    return context.numbers.count(value) if abs(value - round(value)) < 1e-9 else context.numbers.number(value)


def _value(context: Context[Description], summary: NumberSummary, value: float) -> str:
    if math.isnan(value):
        return MISSING
    if context.variable(summary.column).kind == "date":
        return to_date(value).isoformat()
    # Values far from zero need more digits before their differences show.
    size, numbers = max(abs(summary.minimum), abs(summary.maximum)), context.numbers
    more = min(int(math.log10(size / summary.sd) - 0.5), 9) if summary.sd > 0 and numbers.decimals is None else 0
    alike = [one for one in context.analysis.describe.numbers if one.column == summary.column and one.n]
    ends_whole = all(one.minimum % 1 == one.maximum % 1 == 0 for one in alike)
    whole = ends_whole and value % 1 == 0 and value != summary.mean and size < 1e15
    text = numbers.count(value) if whole else numbers.number(value, numbers.digits + more if more > 0 else None)
    return text.replace(",", "") if summary.minimum >= 1000 and summary.maximum <= 2200 else text  # perhaps years


def _spread(context: Context[Description], summary: NumberSummary) -> str:
    days = "\u00a0days" if context.variable(summary.column).kind == "date" else ""
    return context.numbers.number(summary.sd) + days


def _table_one(context: Context[Description]) -> Tabular:
    found, keys = context.analysis.describe, _keys(context)
    groups: list[str | None] = [*found.groups, None]
    by = context.variable(found.by or "")
    sizes = dict(zip(groups, [*found.groups.values(), found.n], strict=True))
    headers = [
        f"{'All' if group is None else by.level_label(group)} (n\u00a0=\u00a0{_count(context, sizes[group])})"
        for group in groups
    ]
    compared = {"p_values": "p", "standardized": "Std. difference"}
    comparisons = {one.column: one for one in found.comparisons}
    rows = []
    for name in found.columns:
        summaries = {one.group: one for one in found.numbers if one.column == name}
        if summaries:
            first, *rest = _number_rows(context, [summaries[group] for group in groups])
        else:
            first, *rest = _level_rows(context, name, groups)
        rows.append([*first, *(_comparison(context, comparisons[name], kind) for kind in keys.compare)])
        rows += [[*row, *("" for _ in keys.compare)] for row in rest]
    table = tabular("descriptives", _caption(context), ["", *headers, *map(compared.__getitem__, keys.compare)], rows)
    cells = (replace(column, align="center") for column in table.columns[1 : len(groups) + 1])
    columns = (table.columns[0], *cells, *table.columns[len(groups) + 1 :])
    return replace(table, columns=columns, note=_note(context))


def _number_rows(context: Context[Description], summaries: Sequence[NumberSummary]) -> Iterator[list[str]]:
    keys, name = _keys(context), summaries[0].column
    skewed = name in {column_or_name(one, context.analysis.describe.columns) for one in keys.skewed}
    skewed = skewed or context.variable(name).kind == "date"
    wanted = list(dict.fromkeys("median" if skewed and one == "mean" else one for one in keys.statistics))

    def cell(statistic: str, one: NumberSummary) -> str:
        mean, median, q1, q3, low, high = (
            _value(context, one, value) for value in (one.mean, one.median, one.q1, one.q3, one.minimum, one.maximum)
        )
        cells = {"mean": f"{mean} ({_spread(context, one)})", "median": f"{median} ({q1} to {q3})"}
        return cells.get(statistic, f"{low} to {high}").replace(" ", "\u00a0") if one.n else MISSING

    if len(wanted) > 1:
        yield [context.axis_label(name), *("" for _ in summaries)]
    for statistic in wanted:
        label = plain(context.say(f"{_PROSE}.{statistic}"))
        lead = f"{_INDENT}{label[0].upper()}{label[1:]}" if len(wanted) > 1 else f"{context.axis_label(name)}, {label}"
        yield [lead, *(cell(statistic, one) for one in summaries)]
    if any(one.missing for one in summaries):
        yield [f"{_INDENT}Missing", *(_count(context, one.missing) for one in summaries)]


def _level_rows(context: Context[Description], name: str, groups: Sequence[str | None]) -> Iterator[list[str]]:
    found, variable, percent = context.analysis.describe, context.variable(name), _keys(context).percent
    counts = {(one.level, one.group): one for one in found.counts if one.column == name}

    def cell(one: LevelCount) -> str:
        if one.level is None:
            return _count(context, one.n)
        if percent == "row":
            whole = counts[one.level, None].n
        else:
            of = one.group if percent == "column" else None
            whole = sum(other.n for (level, group), other in counts.items() if level is not None and group == of)
        places = context.numbers.percent_decimals
        share = context.numbers.fixed(100 * one.n / whole, 1 if places is None else places) + "%" if whole else MISSING
        return f"{_count(context, one.n)}\u00a0({share})"

    yield [f"{context.heading(name)}, n\u00a0(%)", *("" for _ in groups)]
    for level in dict.fromkeys(level for level, _ in counts):
        label = "Missing" if level is None else variable.level_label(level)
        yield [f"{_INDENT}{label}", *(cell(counts[level, group]) for group in groups)]


def _comparison(context: Context[Description], comparison: GroupComparison, kind: str) -> str:
    if kind == "standardized":
        difference = comparison.standardized_difference
        return context.numbers.fixed(difference, 2) if math.isfinite(difference) else MISSING
    return context.numbers.p_value(comparison.p_value)


def _note(context: Context[Description]) -> Text:
    found, keys = context.analysis.describe, _keys(context)
    said = [_weighted(context)]
    if found.counts and (found.by or any(one.level is None for one in found.counts)):
        said.append(context.say(f"{_PROSE}.percent_{keys.percent if found.by else 'total'}"))
    if tests := list(dict.fromkeys(one.test for one in found.comparisons if one.test)):
        said.append(context.say(f"{_PROSE}.tests", tests=[context.prose.markup(f"{_PROSE}.{test}") for test in tests]))
    if rough := [context.variable(one.column).label for one in found.comparisons if one.approximate]:
        said.append(context.say(f"{_PROSE}.approximate", names=rough))
    if "standardized" in keys.compare:
        said.append(context.say(f"{_PROSE}.{'standardized' if len(found.groups) == 2 else 'standardized_mean'}"))
    return sentences(said).text


def _caption(context: Context[Description]) -> Text:
    by = context.analysis.describe.by
    return context.say(f"{_PROSE}.table_by", by=context.variable(by).label) if by else context.say(f"{_PROSE}.table")


def _weighted(context: Context[Description]) -> Text:
    weights = context.analysis.describe.weights
    return context.say(f"{_PROSE}.weighted", weights=context.variable(weights).label) if weights else ()


def _statistics(context: Context[Description]) -> Tabular:
    found = context.analysis.describe
    by = context.variable(found.by or "")
    gaps = any(one.missing for one in found.numbers)
    rows = []
    for one in found.numbers:
        names = [context.axis_label(one.column) if one.group is None else ""]
        if found.by:
            names.append("All" if one.group is None else by.level_label(one.group))
        counts = [_count(context, count) for count in ((one.n, one.missing) if gaps else (one.n,))]
        five = [_value(context, one, value) for value in (one.minimum, one.q1, one.median, one.q3, one.maximum)]
        rows.append([*names, *counts, _value(context, one, one.mean), _spread(context, one), *five])
    named = ["Variable", context.heading(found.by)] if found.by else ["Variable"]
    headers = [*named, *(("n", "Missing") if gaps else ("n",)), "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max"]
    return tabular("statistics", _caption(context), headers, rows, text_columns=len(named), note=_weighted(context))


def _correlations(context: Context[Description]) -> Tabular:
    pairs, numbers = context.analysis.describe.correlations, context.numbers
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.first, pair.second)))
    estimates = {(pair.second, pair.first): numbers.correlation(pair.estimate) for pair in pairs}
    rows = [
        [f"({place}) {context.heading(name)}", *(estimates.get((name, other), "") for other in names[:-1])]
        for place, name in enumerate(names, 1)
    ]
    sizes = sorted({pair.n for pair in pairs})
    size = context.say(f"{_PROSE}.{'pairwise' if len(sizes) > 1 else 'same_rows'}", sizes=sizes)
    caption = context.say(f"{_PROSE}.{_keys(context).correlations}", by=None)
    headers = ["Variable", *(f"({place})" for place in range(1, len(names)))]
    others = [name for name in context.analysis.describe.columns if name not in names]
    coded = [name for name in names if context.variable(name).level_labels]
    facts = {"others": _labels(context, others), "coded": _labels(context, coded)}
    note = sentences([size, context.say(f"{_PROSE}.correlated", **facts), _weighted(context)]).text
    return tabular("correlations", caption, headers, rows, note=note)
