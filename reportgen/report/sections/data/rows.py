"""The account of the rows: how they were read, and how many were lost to what."""

from __future__ import annotations

from collections.abc import Iterator

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.table import to_date

# What a plain file has, which needs no mention.
_PLAIN = {
    "separator": (",",),
    "decimal": (".",),
    "thousands": ("",),
    "encoding": ("utf-8", "utf-8-sig", "ascii"),
    "header_row": (1,),
}
_LONGEST_FILTER = 120
_DATES = 3


def account(context: Context) -> Iterator[Text]:
    data, source = context.analysis.data, context.job.spec.data
    yield context.say(
        "data.rows", source=data.source, sheet=data.reading.sheet, read=data.rows_read, used=data.rows_used
    )
    if choices := list(_choices(context)):
        yield context.say("data.reading", choices=choices, file=data.source is not None)
    if data.reading.units_row:
        yield context.say("data.units_row")
    elif data.reading.label_rows:
        yield context.say("data.label_rows", rows=data.reading.label_rows)
    if data.reading.comment_lines:
        yield context.say("data.comments", lines=data.reading.comment_lines)
    if data.reading.footer_rows:
        yield context.say("data.footer", rows=data.reading.footer_rows)
    for index, loss in enumerate(data.losses):
        counts = sorted(loss.columns.items(), key=lambda item: -item[1])
        yield context.say(
            f"data.loss_{loss.reason}",
            rows=loss.rows,
            further=index > 0,
            columns=[(context.variable(name).label, count) for name, count in counts if count],
            filter=source.filter if len(source.filter or "") <= _LONGEST_FILTER else None,
            window=source.window,
            window_label=context.variable(source.window.column).label if source.window else None,
        )
    if data.losses:
        yield context.say("data.used", used=data.rows_used)
    used = {variable.name for variable in data.variables}
    if derived := [(name, expression) for name, expression in source.derive.items() if name in used]:
        yield context.say("data.derived", columns=derived)
    dates = [
        numbers for numbers in context.analysis.exploration.numbers if context.variable(numbers.name).kind == "date"
    ]
    for numbers in dates[:_DATES]:
        first, last = to_date(numbers.minimum), to_date(numbers.maximum)
        yield context.say("data.dates", name=context.variable(numbers.name).label, first=first, last=last)


def _choices(context: Context) -> Iterator[Markup]:
    reading = context.analysis.data.reading
    for key, plain in _PLAIN.items():
        value = getattr(reading, key)
        if value is not None and value not in plain:
            yield context.prose.markup(f"data.{key}", value=value)
    if symbols := {
        v.name: reading.symbols[v.name] for v in context.analysis.data.variables if v.name in reading.symbols
    }:
        names = [context.variable(name).label for name in symbols]
        yield context.prose.markup("data.symbols", signs=list(dict.fromkeys(symbols.values())), names=names)
    for name, spelling in reading.date_formats.items():
        if not spelling.startswith("%Y-%m-%d"):
            yield context.prose.markup("data.date_format", name=context.variable(name).label, value=spelling)
