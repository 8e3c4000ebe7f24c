"""A test's exhibits."""

from __future__ import annotations

import math

import numpy as np

from reportgen.analyses.tests import factorial
from reportgen.analyses.tests.figure import MOST_POINTS, picture
from reportgen.analyses.tests.names import group_names, places, sides
from reportgen.analyses.tests.result import Tested
from reportgen.analyses.tests.words import effect_sizes, finding, say, statistic
from reportgen.document.blocks import Figure, Tabular
from reportgen.document.text import Text, plain
from reportgen.report.chapter import Chapter
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular


def chapter(context: Context[Tested]) -> Chapter:
    return Chapter(context, lambda own: say(own, "title"), finding, {"test": _exhibits})


def _exhibits(context: Context[Tested]) -> list[Item]:
    analysis = context.analysis
    items: list[Item] = [_counts(context, "counts") if analysis.counts else _descriptives(context), _figure(context)]
    if len(analysis.test.posthoc) > 1:
        items.append(_pairs(context))
    if analysis.test.effects:
        tables = [table for table in factorial.tables(context) if table.rows]
        items += tables if analysis.sample.shape == "factorial" else map(OnRequest, tables)
    if analysis.sample.shape != "factorial":
        items += [OnRequest(_test_table(context)), OnRequest(_effect_sizes(context))]
    if analysis.counts:
        items.append(OnRequest(_counts(context, "expected_counts")))
    checks = _assumptions(context)
    return [*items, Teaching(checks) if checks.rows else OnRequest(checks)]


def _figure(context: Context[Tested]) -> Figure:
    name, plot = picture(context)
    sampled = name in ("box", "boxes", "scatter") and context.analysis.data.rows_used > MOST_POINTS
    caption = say(context, name) + ((" ", *say(context, "sampled")) if sampled else ())
    return Figure("test_plot", caption, f"{plain(say(context, name))} {plain(finding(context)[0])}", plot)


def _descriptives(context: Context[Tested]) -> Tabular:
    analysis, named, numbers = context.analysis, sides(context), context.numbers
    groups, levels = analysis.groups, analysis.sample.groups
    labels = [side.axis for side in named]
    if levels:
        order = range(len(levels)) if named[2:] else places(levels)
        names = group_names(context, in_sentence=False)
        groups, labels = tuple(groups[i] for i in order), [names[i] for i in order]
    columns = [numbers.column(getattr(g, name) for g in groups) for name in ("mean", "sd", "median", "q1", "q3")]
    rows = zip(labels, (numbers.count(group.n) for group in groups), *columns, strict=True)
    heading = ", ".join([named[1].heading, *(side.variable.label for side in named[2:])]) if levels else "Variable"
    headers = [heading, "n", "Mean", "SD", "Median", "Q1", "Q3"]
    return tabular("descriptives", say(context, "descriptives", grouped=bool(levels)), headers, rows)


def _counts(context: Context[Tested], id: str) -> Tabular:
    sample, named, numbers = context.analysis.sample, sides(context), context.numbers
    counts, columns = sample.counts, places(sample.groups) or [0]
    expected = np.reshape([cell.expected for cell in context.analysis.counts], counts.shape)

    def counted(part: float, whole: float) -> str:
        return f"{numbers.count(part)} ({numbers.percent(part / max(whole, 1), 3)})"

    rows = []
    for i in places(sample.levels):
        cells = [counted(counts[i, j], counts[:, j].sum()) for j in columns]
        if id == "expected_counts":
            cells = numbers.column(expected[i, columns])
        last = counted(counts[i].sum(), counts.sum()) if sample.groups else numbers.number(expected[i, 0])
        rows.append([named[0].level(sample.levels[i]), *cells, last])
    rows.append(["Total", *(numbers.count(counts[:, j].sum()) for j in columns), numbers.count(counts.sum())])
    headers = [*(named[1].group(sample.groups[j]) for j in columns), "Total"] if sample.groups else ["n", "Expected"]
    return tabular(id, say(context, id), [named[0].heading, *headers], rows)


def _pairs(context: Context[Tested]) -> Tabular:
    right, numbers, pairs = sides(context)[1], context.numbers, context.analysis.test.posthoc
    columns = {
        "Comparison": [f"{right.level(pair.second)} − {right.level(pair.first)}" for pair in pairs],
        "Difference": numbers.column(pair.estimate for pair in pairs),
    }
    if not math.isnan(pairs[0].conf_low):
        columns[f"Lower {context.level}"] = numbers.column(pair.conf_low for pair in pairs)
        columns[f"Upper {context.level}"] = numbers.column(pair.conf_high for pair in pairs)
    columns["Adjusted p"] = [numbers.p_value(pair.p_value) for pair in pairs]
    return tabular("pairs", say(context, "pairs"), list(columns), zip(*columns.values(), strict=True))


def _test_table(context: Context[Tested]) -> Tabular:
    test, numbers = context.analysis.test, context.numbers
    level = context.level
    ends = {"Estimate": test.estimate, f"Lower {level}": test.conf_low, f"Upper {level}": test.conf_high}
    cells = {name: numbers.number(value) for name, value in ends.items() if not math.isnan(value)}
    if test.symbol:
        cells[test.symbol] = statistic(context)
    if df := numbers.df(test.df, test.df2):
        cells["df"] = df
    cells["p"] = numbers.p_value(test.p_value)
    return tabular("test_table", say(context, "test_table"), list(cells), [list(cells.values())], text_columns=0)


def _effect_sizes(context: Context[Tested]) -> Tabular:
    rows: list[list[str | Text]] = [
        [say(context, "effect_name", key=key), value, span]
        for key, (_, value, span) in zip(context.analysis.test.effect_sizes, effect_sizes(context), strict=True)
    ]
    return tabular("effect_sizes", say(context, "effect_sizes"), ["Measure", "Size", f"{context.level} CI"], rows)


def _assumptions(context: Context[Tested]) -> Tabular:
    rows = [
        [say(context, name, **check.facts) for name in (f"{check.code}.name", f"{check.code}.evidence", "verdict")]
        for check in context.analysis.checks
        if check.code != "rows_lost"
    ]
    headers = ["Assumption", "Evidence", "Verdict"]
    return tabular("assumptions", say(context, "assumptions"), headers, rows, text_columns=3)
