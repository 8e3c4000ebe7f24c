"""The account of the rows: how they were read, and how many were lost to what."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.sections.data.feeds import feed_account
from reportgen.results.reading import IN_UTC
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
_DATES, _NAMED = 3, 4
_DATE_PARTS = {
    "excel": "Excel’s day numbers",
    "%d": "day",
    **dict.fromkeys(("%m", "%b", "%B"), "month"),
    **dict.fromkeys(("%Y", "%y"), "year"),
    **dict.fromkeys(("%H", "%I"), "hour"),
    "%M": "minute",
    "%S": "second",
    "%p": "am/pm",
}


def account(context: Context, all_count: bool = True) -> Iterator[Text]:
    data, source = context.analysis.data, context.job.spec.data
    exploration = context.analysis.exploration
    read, kept = (data.stacked.rows, None) if data.stacked else (data.rows_read, data.rows_used if all_count else None)
    if data.reshaped.aggregated:
        read, kept = data.reshaped.aggregated.rows, None
    batch = context.job.group is not None
    if files := data.reading.files:
        names, read = [file.name for file in files], sum(file.rows for file in files)
        yield context.say("feeds.files", names=names, read=read, used=None if batch else kept, batch=batch)
    else:
        yield context.say("data.rows", source=data.source, parts=_parts(context), read=read, used=kept)
    if choices := list(_choices(context)):
        yield context.say("data.reading", choices=choices, file=data.source is not None and len(files) < 2)
    if moved := [name for name, form in data.reading.date_formats.items() if form.endswith(IN_UTC)]:
        yield context.say("data.in_utc", names=[context.variable(name).label for name in moved])
    if data.reading.units_row:
        yield context.say("data.units_row")
    elif data.reading.label_rows:
        yield context.say("data.label_rows", rows=data.reading.label_rows)
    if data.reading.comment_lines:
        yield context.say("data.comments", lines=data.reading.comment_lines)
    if data.reading.footer_rows:
        yield context.say("data.footer", rows=data.reading.footer_rows)
    yield from feed_account(context)
    for index, loss in enumerate(data.losses):
        if loss.reason == "exclude":
            yield context.say("cohort.excluded", total=loss.rows, reasons=[one for one in data.exclusions if one.rows])
            continue
        # A square is missing wherever its root is.
        own = {name: count for name, count in loss.columns.items() if name not in exploration.restated}
        counts = sorted((own or loss.columns).items(), key=lambda item: -item[1])
        yield context.say(
            f"data.loss_{loss.reason}",
            rows=loss.rows,
            unknown=loss.unknown,
            further=index > 0,
            alike=0 < len(counts) <= _NAMED and all(count == loss.rows for _, count in counts),
            columns=[(context.variable(name).label, count) for name, count in counts if count],
            filter=source.filter if len(source.filter or "") <= _LONGEST_FILTER else None,
            window=source.window,
            window_label=context.variable(source.window.column).label if source.window else None,
        )
    if data.losses:
        yield context.say("data.used", used=data.rows_used)
    if unknown := [one for one in data.exclusions if one.unknown]:
        yield context.say("cohort.unknown", reasons=unknown)
    used = {variable.name for variable in data.variables}
    if derived := [(name, expression) for name, expression in source.derive.items() if name in used]:
        yield context.say("data.derived", columns=derived)
    dates = [numbers for numbers in exploration.numbers if context.variable(numbers.name).kind == "date"]
    for numbers in dates[:_DATES]:
        first, last = to_date(numbers.minimum), to_date(numbers.maximum)
        yield context.say("data.dates", name=context.variable(numbers.name).label, first=first, last=last)


def _parts(context: Context) -> list[Markup]:
    """Where in its file the table is: a zip's member, and a workbook's sheet or an R workspace's object."""
    data = context.analysis.data
    inner, parts = data.reading.sheet or "", {}
    kind = "object" if data.reading.format in ("rds", "rdata") else "sheet"
    if (data.source or "").lower().endswith(".zip"):
        within = re.fullmatch(r"(.+\.(?:xls[xmb]?|ods|rds|rda|rdata))/(.+)", inner, re.IGNORECASE)
        parts["file"], inner = within.groups() if within else (inner, "")
    parts[kind] = inner
    return [context.prose.markup("data.part", kind=kind, name=name) for kind, name in parts.items() if name]


def _choices(context: Context) -> Iterator[Markup]:
    reading = context.analysis.data.reading
    for key, plain in _PLAIN.items():
        value = getattr(reading, key)
        if value is not None and value not in plain:
            yield context.prose.markup(f"data.{key}", value=value)
    used = (variable.name for variable in context.analysis.data.variables)
    if symbols := {name: reading.symbols[name] for name in used if name in reading.symbols}:
        names = [context.variable(name).label for name in symbols]
        yield context.prose.markup("data.symbols", units=list(dict.fromkeys(symbols.values())), names=names)
    for name, spelling in reading.date_formats.items():
        label = context.variable(name).label
        if reading.kinds.get(name) == "number":
            yield context.prose.markup("data.durations", name=label, unit=spelling)
        elif not spelling.startswith("%Y-%m-%d"):
            words = re.sub(r"%\w|excel", lambda code: _DATE_PARTS.get(code[0], code[0]), spelling.removesuffix(IN_UTC))
            yield context.prose.markup("data.date_format", name=label, value=words)
