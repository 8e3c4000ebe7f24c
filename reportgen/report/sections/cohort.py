"""Who was studied: the flow of rows from the file to the fit, and the values that were missing."""

from __future__ import annotations

from typing import Any

from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Box, Flow
from reportgen.document.text import plain
from reportgen.report.context import Context, Item, OnRequest, tabular
from reportgen.results.model import Count
from reportgen.results.regression import Regression

_NAMED_COLUMNS = 6
_SETS = ("train", "validation", "test")


def main(context: Context[Any]) -> list[list[str]]:
    return [["flow"]] if context.analysis.data.exclusions else []


def build(context: Context[Any]) -> list[Item]:
    """A spec that gives its reasons for leaving rows out is shown both, and any other may ask for them."""
    wanted = context.analysis.data.exclusions
    items: list[Item] = [_flow(context) if wanted else OnRequest(_flow(context))]
    if isinstance(context.analysis, Regression):
        gaps = any(loss.reason == "missing" for loss in context.analysis.data.losses)
        items.append(_missing_values(context) if wanted and gaps else OnRequest(_missing_values(context)))
    return items


def _flow(context: Context[Any]) -> Figure:
    data, counts = context.analysis.data, getattr(context.analysis, "counts", {})

    def say(key: str, **facts: Any) -> str:
        return plain(context.say(f"cohort.{key}", **facts))

    def stage(name: str, rows: int, count: Count | None = None) -> Box:
        return say(f"stage_{name}"), say("size", rows=rows, count=count)

    chosen = [loss for loss in data.losses if loss.reason not in ("exclude", "missing", "levels")]
    reasons = [(say(f"reason_{loss.reason}"), loss.rows) for loss in chosen]
    reasons += [(one.reason, one.rows) for one in data.exclusions]
    steps = [("eligible", "excluded", sum(rows for _, rows in reasons), reasons)] if reasons else []
    for loss in (loss for loss in data.losses if loss.reason in ("missing", "levels")):
        columns = [(context.heading(name), rows) for name, rows in loss.columns.items()]
        steps.append(("complete", loss.reason, loss.rows, columns if len(columns) <= _NAMED_COLUMNS else []))
    stages, exits, left = [stage("read", data.rows_read)], [], data.rows_read
    for name, title, rows, parts in steps:
        left -= rows
        stages.append(stage(name, left))
        listed = (say("part", name=part, rows=size) for part, size in parts)
        exits.append((say(f"exit_{title}", rows=rows, overlap=sum(size for _, size in parts) > rows), *listed))
    same = getattr(context.analysis, "same_rows", True)
    stages[-1] = stage("used" if same else "used_by_any", data.rows_used, counts.get("used"))
    branches = [stage(name, context.analysis.plan.sizes[name], counts[name]) for name in _SETS if name in counts]
    flow = Flow((), stages=tuple(stages), exits=tuple(exits), branches=tuple(branches))
    unknown = [one for one in data.exclusions if one.unknown] if context.job.name or not counts else []
    facts = {
        "ordered": len(reasons) > 1,
        "boxes": [", ".join(box) for box in (stages[0], *exits, stages[-1], *branches)],
    }
    note = context.prose.markup("cohort.unknown", reasons=unknown)
    return context.figure("flow", flow, "cohort.flow", unknown=note, **facts)


def _missing_values(context: Context) -> Tabular:
    data, numbers = context.analysis.data, context.numbers
    eligible = data.rows_used + sum(loss.rows for loss in data.losses if loss.reason in ("missing", "levels"))
    loss = next((loss for loss in data.losses if loss.reason == "missing"), None)
    counts = [(context.heading(name), loss.columns.get(name, 0) if loss else 0) for name in data.required]
    counts.append((plain(context.say("cohort.any")), loss.rows if loss else 0))
    rows = ((name, numbers.count(count), numbers.fixed(100 * count / eligible, 1)) for name, count in counts)
    return tabular("missing_values", context.say("cohort.missing", rows=eligible), ("Variable", "Missing", "%"), rows)
