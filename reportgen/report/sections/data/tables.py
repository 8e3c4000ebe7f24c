"""Descriptives, level counts and correlations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from reportgen.document.text import Text
from reportgen.formula.natural_order import natural_order
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.report.quantities import names_years
from reportgen.results.exploration import Descriptives, LevelCounts

_Described = TypeVar("_Described", Descriptives, LevelCounts)
_NUMBER_ROWS, _FACTOR_ROWS, _LEVELS, _CORRELATED = 12, 8, 12, 8
_LEVEL_ROWS, _COMMONEST = 500, 4


def descriptives_table(context: Context) -> Iterator[Item]:
    exploration = context.analysis.exploration.shown
    # Dates, and a response of zeros and ones, are described in words.
    binary = context.analysis.data.response if exploration.outcome == "binary" and exploration.event else None
    numbers = [n for n in exploration.numbers if n.name != binary and context.variable(n.name).kind != "date"]
    if context.analysis.plan.target == "survival":  # the mean of censored times, or of a status, would mislead
        formulas = [expansion.formula for expansion in context.analysis.expansions.values()]
        numbers = [n for n in numbers if any(n.name in formula.predictors for formula in formulas)]
    if not numbers:
        return
    shown = _foremost(context, numbers, _NUMBER_ROWS)
    total, counted = _total(context)
    unweighted, size = context.analysis.plan.weights and counted == "rows", f"{context.numbers.count(total)} {counted}"
    caption = context.say("data.descriptives", count=len(numbers), total=size, unweighted=unweighted)
    note = context.say("data.descriptives_note", omitted=len(numbers) - len(shown), sampled=exploration.sampled)
    headers = ("Variable", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max")
    yield tabular("descriptives", caption, headers, [_described(context, n) for n in shown], note=note)


def _total(context: Context) -> tuple[int, str]:
    cases = context.analysis.exploration.cases
    return (cases, "observations") if cases else (context.analysis.data.rows_used, "rows")


def _described(context: Context, n: Descriptives) -> list[str]:
    numbers, five = context.numbers, (n.minimum, n.lower_quartile, n.median, n.upper_quartile, n.maximum)
    # Values far from zero need more digits before their differences show.
    size = max(abs(n.minimum), abs(n.maximum))
    digits = numbers.digits + (int(np.clip(np.log10(size / n.sd) - 0.5, 0, 9)) if 0 < n.sd < np.inf else 0)
    whole = size < 1e9 and n.minimum % 1 == n.maximum % 1 == 0
    more = digits if digits > numbers.digits else None
    cells = [numbers.number(0 if abs(n.mean) < 1e-5 * n.sd else n.mean, more)]  # as when it was centred
    cells += [numbers.count(value) if whole and value % 1 == 0 else numbers.number(value, more) for value in five]
    if whole and n.minimum >= 1000 and n.maximum <= 2200 and names_years(context.variable(n.name)):
        cells = [cell.replace(",", "") for cell in cells]
    return [context.axis_label(n.name), cells[0], numbers.number(n.sd), *cells[1:]]


def levels_table(context: Context) -> Iterator[Item]:
    factors = context.analysis.exploration.shown.factors
    if not factors:
        return
    total, counted = _total(context)
    shown = _foremost(context, factors, _FACTOR_ROWS)
    caption = context.say("data.levels", count=len(factors), counted=counted)
    note = context.say("data.levels_note", omitted=len(factors) - len(shown)) if len(shown) < len(factors) else ()
    rows = [(context.heading(factor.name), _level_list(context, factor)) for factor in shown]
    table = tabular("levels", caption, ("Variable", f"Levels ({counted})"), rows, text_columns=2, note=note)
    # A sentence has counted the events.
    only_response = context.analysis.plan.binary and [one.name for one in factors] == [context.analysis.data.response]
    yield OnRequest(table) if only_response else table
    if sum(len(factor.levels) for factor in factors) <= _LEVEL_ROWS:
        numbers = context.numbers
        each = [
            (context.heading(factor.name), level, numbers.count(count), numbers.percent(count / total))
            for factor in factors
            for level, count in _labelled(context, factor)
        ]
        headers = ("Variable", "Level", counted.capitalize(), "Share")
        yield OnRequest(tabular("level_counts", caption, headers, each, text_columns=2))


def _labelled(context: Context, factor: LevelCounts) -> list[tuple[str, int]]:
    variable, counts = context.variable(factor.name), dict(zip(factor.levels, factor.counts, strict=True))
    return [(variable.level_label(level), counts[level]) for level in natural_order(factor.levels)]


def _level_list(context: Context, factor: LevelCounts) -> Text:
    levels = _labelled(context, factor)
    if len(levels) <= _LEVELS:
        return context.say("data.level_list", shown=levels, others=0)
    if len(set(factor.counts)) == 1:
        return context.say("data.even_levels", levels=len(levels), each=factor.counts[0])
    if factor.name not in context.analysis.exploration.shown.ranked and factor.name != context.analysis.data.response:
        return context.say("data.units", levels=len(levels), fewest=min(factor.counts), most=max(factor.counts))
    levels.sort(key=lambda level: -level[1])
    return context.say("data.level_list", shown=levels[:_COMMONEST], others=len(levels) - _COMMONEST)


def correlation_table(context: Context) -> Iterator[Item]:
    exploration = context.analysis.exploration.shown
    if exploration.correlations is None:
        return
    names, matrix = exploration.correlations.names, exploration.correlations.matrix
    foremost = sorted(names, key=lambda name: _rank(context, name))[:_CORRELATED]
    shown = [index for index, name in enumerate(names) if name in foremost]
    rows = []
    for place, i in enumerate(shown, 1):
        cells = (context.numbers.correlation(matrix[i][j]) if j <= i else "" for j in shown)
        rows.append([f"({place}) {context.heading(names[i])}", *cells])
    headers = ["Variable", *(f"({place})" for place in range(1, len(shown) + 1))]
    logged = [context.variable(name).label for name in foremost if name in exploration.logged]
    caption = context.say("data.correlations", sampled=exploration.sampled, logged=logged)
    table = tabular("correlations", caption, headers, rows)
    yield Teaching(table) if len(shown) > 2 else OnRequest(table)


def _rank(context: Context, name: str) -> int:
    shown = context.analysis.exploration.shown
    if name in (shown.response, context.job.spec.report.focus):
        return -1
    return shown.ranked.index(name) if name in shown.ranked else len(shown.ranked)


def _foremost(context: Context, items: Sequence[_Described], most: int) -> list[_Described]:
    """The response and the predictors closest to it, in their own order. A note is not worth one line saved."""
    if len(items) <= most + 1:
        return list(items)
    kept = {item.name for item in sorted(items, key=lambda item: _rank(context, item.name))[:most]}
    return [item for item in items if item.name in kept]
