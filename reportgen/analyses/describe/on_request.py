"""The tables that a description's keys add: rows of the data, further statistics, and each group's correlations."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from reportgen.document.blocks import Tabular
from reportgen.report.context import Context, tabular
from reportgen.report.numbers import MISSING
from reportgen.results.description import Description

_PROSE = "analyses/describe"
_HEADERS = {"sd": "SD", "se": "SE of the mean", "iqr": "IQR"}


def listed_rows(context: Context[Description]) -> Iterator[Tabular]:
    found, numbers = context.analysis.describe, context.numbers

    def cell(name: str, text: str | None) -> str:
        variable = context.variable(name)
        if text is None or variable.kind != "number" or variable.level_labels:
            return MISSING if text is None else variable.level_label(text)
        value = float(text)
        return f"{value:.0f}".replace("-", "−") if value % 1 == 0 and abs(value) < 1e15 else numbers.exact(value)

    for id, rows in (("rows", found.rows), ("last_rows", found.last_rows)):
        if rows:
            caption = context.say(f"{_PROSE}.{id}", count=len(rows), total=context.analysis.data.rows_used)
            cells = ([str(row.row), *(cell(*one) for one in row.cells.items())] for row in rows)
            yield tabular(id, caption, ["Row", *map(context.axis_label, rows[0].cells)], cells)


def estimates(context: Context[Description], resamples: int | None) -> Tabular:
    found, numbers = context.analysis.describe, context.numbers
    rows = []
    for (column, group), same in groupby(found.estimates, lambda one: (one.column, one.group)):
        own = list(same)
        label = context.axis_label(column)
        label += "" if group is None else f": {context.variable(found.by or '').level_label(group)}"
        rows.append([label, *(numbers.number(one.estimate) for one in own)])
        if resamples:
            spans = (numbers.span(numbers.number(one.conf_low), numbers.number(one.conf_high)) for one in own)
            rows.append(["\u2003Bootstrap SE", *(numbers.number(one.std_error) for one in own)])
            rows.append([f"\u2003{context.level} CI", *spans])
    names = list(dict.fromkeys(one.statistic for one in found.estimates))
    note = context.say(f"{_PROSE}.estimates_note", names=names, resamples=resamples)
    headers = ["Variable", *(_HEADERS.get(name, name.capitalize()) for name in names)]
    caption = context.say(f"{_PROSE}.estimates", by=found.by and context.variable(found.by).label)
    return tabular("estimates", caption, headers, rows, note=note)


def group_correlations(context: Context[Description], method: str) -> Tabular:
    found = context.analysis.describe
    by, columns = context.variable(found.by or ""), [*found.group_correlations.values(), found.correlations]
    rows = (
        [f"{context.heading(pairs[0].first)} and {context.variable(pairs[0].second).label}"]
        + [context.numbers.correlation(pair.estimate) for pair in pairs]
        for pairs in zip(*columns, strict=True)
    )
    caption = context.say(f"{_PROSE}.{method}", by=by.label)
    return tabular("group_correlations", caption, ["Pair", *map(by.level_label, found.groups), "All"], rows)
