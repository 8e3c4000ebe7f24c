"""New rows with known outcomes get the words and exhibits of a test set, under ids that begin with `new_`."""

from __future__ import annotations

from dataclasses import replace

from reportgen.document.blocks import Block, Figure, Tabular
from reportgen.document.text import Inline, Reference, Text
from reportgen.document.walk import map_inlines
from reportgen.report.context import Context, Item
from reportgen.report.exhibits import map_item
from reportgen.report.sections.performance import plots, tables, validation
from reportgen.report.sections.performance.verdict import verdict

_SHARED = ("scores", "score_intervals")  # the new rows have a place in these


def build(context: Context) -> list[Item]:
    analysis = context.analysis
    if analysis.new_performance is None:
        return []
    # It was the reported fit that predicted them, so the caveat about a later refit does not apply.
    own = Context(replace(analysis, performance=analysis.new_performance, refit=None), context.job)
    items = [verdict(own), *validation.calibration(own), *plots.figures(own), *tables.confusion(own)]
    return [map_item(item, _renamed) for item in (*items, *validation.decision_curve(own))]


def _renamed(block: Block) -> Block:
    def relinked(inline: Inline) -> Text:
        if isinstance(inline, Reference) and inline.target not in _SHARED:
            return (replace(inline, target=f"new_{inline.target}"),)
        return (inline,)

    return map_inlines(replace(block, id=f"new_{block.id}") if isinstance(block, Figure | Tabular) else block, relinked)
