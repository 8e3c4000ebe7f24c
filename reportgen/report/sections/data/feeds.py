"""What was done to make one table: files put together, lookups, totals, lags and stacking."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import Context

_SETS_OF_COLUMNS = 3


def feed_account(context: Context[Any]) -> Iterator[Text]:
    data, source, batch = context.analysis.data, context.job.spec.data, context.job.group is not None
    files, used = data.reading.files, data.names_used | set(data.reading.kinds)
    if repeating := [file for file in files if file.repeated]:
        keys = source.repeats if isinstance(source.repeats, list) else []
        names = _files(context, [file.name for file in repeating])
        yield context.say("feeds.repeated", rows=sum(file.repeated for file in repeating), files=names, keys=keys)
    if empty := [file.name for file in files if not file.rows]:
        yield context.say("feeds.empty", files=_files(context, empty))
    lacking: dict[tuple[bool, tuple[str, ...]], list[str]] = {}
    for name in dict.fromkeys(name for file in files for name in file.lacks):
        lacking.setdefault((name in used, tuple(file.name for file in files if name in file.lacks)), []).append(name)
    for (in_use, where), columns in sorted(lacking.items(), key=lambda item: not item[0][0])[:_SETS_OF_COLUMNS]:
        yield context.say("feeds.lacking", names=columns, files=_files(context, where), used=in_use)
    if len(lacking) > _SETS_OF_COLUMNS:
        yield context.say("feeds.more_lacking")
    if pairs := [(old, new) for old, new in data.reading.renamed.items() if new in used]:
        yield context.say("feeds.renamed", pairs=pairs)
    for file, joined in zip(data.reading.lookups, data.reshaped.joins, strict=True):
        facts = {"by": joined.by, "names": joined.columns, "unmatched": joined.unmatched, "examples": joined.examples}
        yield context.say("feeds.joined", file=file.name, batch=batch, **facts)
    yield from aggregation(context)
    for lagged in data.reshaped.lags:
        shared = {"kind": lagged.kind, "unit": lagged.unit, "time": lagged.time}
        if lags := [
            context.prose.markup("feeds.lag", name=name, source=column, steps=steps * lagged.size, **shared)
            for name, (column, steps) in lagged.columns.items()
        ]:
            yield context.say("feeds.lags", lags=lags, by=lagged.by)
    if batch and (files or data.reshaped.aggregated):
        yield context.say("feeds.group", rows=data.rows_read)
    if data.stacked:
        yield context.say("data.stacked", stacked=data.stacked)


def aggregation(context: Context[Any]) -> Iterator[Text]:
    batch = context.job.group is not None
    done, keys = context.analysis.data.reshaped.aggregated, context.job.spec.data.aggregate
    if not done or not keys:
        return
    if done.filtered:
        yield context.say("feeds.chosen", filter=keys.filter, rows=done.filtered, batch=batch)
    if done.undated:
        yield context.say("feeds.undated", rows=done.undated, batch=batch)
    if done.incomplete:
        yield context.say(
            "feeds.incomplete", every=keys.every, starts=done.incomplete, rows=done.in_incomplete, batch=batch
        )
    by = [*done.by, keys.every] if done.time else done.by
    yield context.say("feeds.aggregated", by=by, rows=done.groups, sums=keys.sum, means=keys.mean, batch=batch)
    if gaps := set(done.gaps):
        yield context.say("feeds.gaps", names=done.gaps, sums=gaps & set(keys.sum), means=gaps & set(keys.mean))


def _files(context: Context[Any], names: Sequence[str]) -> Markup:
    files = [context.prose.markup("feeds.file", name=name) for name in names]
    return context.prose.markup("feeds.some_files", files=files)
