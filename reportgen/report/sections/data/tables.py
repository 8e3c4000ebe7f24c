"""Descriptives, level counts and correlations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from reportgen.document.text import Text
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.results.exploration import Descriptives, LevelCounts

_Described = TypeVar("_Described", Descriptives, LevelCounts)
_NUMBER_ROWS, _FACTOR_ROWS, _LEVELS, _CORRELATED = 12, 8, 6, 8
_LEVEL_ROWS = 500


def descriptives_table(context: Context) -> Iterator[Item]:
    exploration = context.analysis.exploration
    # Dates, and a response of zeros and ones, are described in words.
    binary = context.analysis.data.response if exploration.event else None
    numbers = [n for n in exploration.numbers if n.name != binary and context.variable(n.name).kind != "date"]
    if not numbers:
        return
    shown = _foremost(context, numbers, _NUMBER_ROWS)
    note = context.say("data.descriptives_note", omitted=len(numbers) - len(shown), sampled=exploration.sampled)
    yield tabular(
        "descriptives",
        context.say("data.descriptives", count=len(numbers), rows=context.analysis.data.rows_used),
        ("Variable", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max"),
        [_described(context, n) for n in shown],
        note=note,
    )


def _described(context: Context, n: Descriptives) -> list[str]:
    numbers, five = context.numbers, (n.minimum, n.lower_quartile, n.median, n.upper_quartile, n.maximum)
    # Values far from zero need more digits before their differences show.
    size = max(abs(n.minimum), abs(n.maximum))
    digits = numbers.digits + (int(np.clip(np.log10(size / n.sd) - 0.5, 0, 9)) if 0 < n.sd < np.inf else 0)
    whole = size < 1e9 and n.minimum % 1 == n.maximum % 1 == 0
    cells = [numbers.number(n.mean, digits)]
    cells += [numbers.count(value) if whole and value % 1 == 0 else numbers.number(value, digits) for value in five]
    if whole and n.minimum >= 1000 and n.maximum <= 2200:
        cells = [cell.replace(",", "") for cell in cells]  # these may well be years
    return [context.axis_label(n.name), cells[0], numbers.number(n.sd), *cells[1:]]


def levels_table(context: Context) -> Iterator[Item]:
    factors = context.analysis.exploration.factors
    if not factors:
        return
    shown = _foremost(context, factors, _FACTOR_ROWS)
    caption = context.say("data.levels", count=len(factors))
    note = context.say("data.levels_note", omitted=len(factors) - len(shown)) if len(shown) < len(factors) else ()
    rows = [(context.heading(factor.name), _level_list(context, factor)) for factor in shown]
    yield tabular("levels", caption, ("Variable", "Levels (rows)"), rows, text_columns=2, note=note)
    if sum(len(factor.levels) for factor in factors) <= _LEVEL_ROWS:
        numbers, total = context.numbers, context.analysis.data.rows_used
        each = [
            (context.heading(factor.name), level, numbers.count(count), numbers.percent(count / total))
            for factor in factors
            for level, count in _labelled(context, factor)
        ]
        yield OnRequest(tabular("level_counts", caption, ("Variable", "Level", "Rows", "Share"), each, text_columns=2))


def _labelled(context: Context, factor: LevelCounts) -> list[tuple[str, int]]:
    labels = context.variable(factor.name).level_labels
    return [(labels.get(level, level), count) for level, count in zip(factor.levels, factor.counts, strict=True)]


def _level_list(context: Context, factor: LevelCounts) -> Text:
    levels = _labelled(context, factor)
    if len(levels) <= _LEVELS:
        return context.say("data.level_list", shown=levels, others=[], even=None)
    levels.sort(key=lambda level: -level[1])
    even = (len(levels), levels[0][1]) if levels[0][1] == levels[-1][1] else None
    named = _LEVELS - 2
    return context.say("data.level_list", shown=levels[:named], others=[n for _, n in levels[named:]], even=even)


def correlation_table(context: Context) -> Iterator[Item]:
    exploration = context.analysis.exploration
    if exploration.correlations is None:
        return
    names, matrix = exploration.correlations.names, exploration.correlations.matrix
    foremost = sorted(names, key=lambda name: _rank(context, name))[:_CORRELATED]
    shown = [index for index, name in enumerate(names) if name in foremost]
    rows = [
        [
            f"({place}) {context.heading(names[i])}",
            *(context.numbers.fixed(matrix[i][j], 2) if j < i else "" for j in shown[:-1]),
        ]
        for place, i in enumerate(shown, 1)
    ]
    headers = ["Variable", *(f"({place})" for place in range(1, len(shown)))]
    table = tabular("correlations", context.say("data.correlations", sampled=exploration.sampled), headers, rows)
    yield Teaching(table) if len(shown) > 2 else OnRequest(table)


def _rank(context: Context, name: str) -> int:
    ranked = context.analysis.exploration.ranked
    if name in (context.analysis.data.response, context.job.spec.report.focus):
        return -1
    return ranked.index(name) if name in ranked else len(ranked)


def _foremost(context: Context, items: Sequence[_Described], most: int) -> list[_Described]:
    """The response and the predictors closest to it, in their own order. A note is not worth one line saved."""
    if len(items) <= most + 1:
        return list(items)
    kept = {item.name for item in sorted(items, key=lambda item: _rank(context, item.name))[:most]}
    return [item for item in items if item.name in kept]
