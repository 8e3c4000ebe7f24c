"""Aggregates and lags, in base R."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.formula import deparse, parse_expression, quote_name
from reportgen.report.rscript.code import call, column, strings, within
from reportgen.results.data import Aggregated, Lagged
from reportgen.spec.keys.source import Aggregate

_TAB = r'"\t"'
_UNIT_DAYS = {"week": "7", "day": "1", "hour": "(1 / 24)", "minute": "(1 / 1440)", "second": "(1 / 86400)"}


def key_of(frame: str, names: Sequence[str], *more: str) -> str:
    parts = [*(column(frame, name) for name in names), *more]
    return parts[0] if len(parts) == 1 else call("paste", *parts, sep=_TAB)


def aggregating(done: Aggregated, keys: Aggregate, names: Sequence[str]) -> list[str]:
    groups = [done.time, *done.by] if done.time else done.by
    nodes = {name: parse_expression(text, names) for name, text in (keys.sum | keys.mean).items()}
    values = (f"{quote_name(name)} = {within('d', node)}" for name, node in nodes.items())
    lines = [f"values <- {call('data.frame', *values, check_names='FALSE')}"] if nodes else []
    kept = [f"with(d, {deparse(parse_expression(keys.filter, names))})"] if keys.filter else []
    if done.time:
        day = column("d", done.time)
        start = {
            "week": f'trunc({day}) - as.numeric(format({day}, "%u")) + 1',
            "month": f'as.Date(format({day}, "%Y-%m-01"))',
        }
        lines.append(f"{day} <- {start.get(keys.every, f'trunc({day})')}")
        kept.append(f"!is.na({day})")
        if done.in_incomplete:
            kept.append(f"!format({day}) %in% {strings(map(str, done.incomplete))}")
    lines += [
        f"rows <- {call('order', *(column('d', name) for name in groups))}",
        *(f"rows <- rows[rows %in% which({condition})]" for condition in kept),
        f"key <- {call('paste', *(column('d', name) for name in groups), sep=_TAB)}[rows]",
        "members <- unname(split(rows, factor(key, unique(key))))",
        f"d <- d[rows[!duplicated(key)], {strings(groups)}, drop = FALSE]",
    ]
    for name in (*keys.sum, *keys.mean):
        own = f"{column('values', name)}[i]"
        summary = f"sum(as.numeric({own}))" if name in keys.sum else f"mean({own}, na.rm = TRUE)"
        lines.append(f"{column('d', name)} <- sapply(members, function(i) {summary})")
    return [*lines, f"{column('d', keys.count)} <- lengths(members)"] if keys.count else lines


def lagging(lagged: Lagged, whole_periods: bool) -> list[str]:
    time = column("d", lagged.time)
    if lagged.unit is None:
        tick = time
    elif lagged.unit == "month":
        tick = f"with(as.POSIXlt({time}), 12 * year + mon)"
    elif whole_periods:
        tick = f"(floor(as.numeric({time})) + 3) %/% {_UNIT_DAYS[lagged.unit]}"
    else:
        tick = f"round(as.numeric({time} - min({time}, na.rm = TRUE)) / {_UNIT_DAYS[lagged.unit]})"
    keyed = key_of("d", lagged.by, "tick - steps"), key_of("d", lagged.by, "tick")
    lines = [
        f"tick <- ifelse(complete.cases(d[{strings([lagged.time, *lagged.by])}]), {tick}, NA)",
        f"earlier <- function(steps) ifelse(is.na(tick), NA, match({keyed[0]}, {keyed[1]}))",
    ]
    for made, (name, steps) in lagged.columns.items():
        before = f"{column('d', name)}[earlier({steps * lagged.size})]"
        value = f"{column('d', name)} - {before}" if lagged.kind == "diff" else before
        lines.append(f"{column('d', made)} <- {value}")
    return lines
