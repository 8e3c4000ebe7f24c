"""Page one: the answer, how good it is, and what limits trust."""

from __future__ import annotations

from collections.abc import Mapping

from reportgen.document.blocks import Block, Bullets, Callout, Figure, Paragraph, TableColumn, Tabular
from reportgen.document.plots import Plot
from reportgen.document.text import Text
from reportgen.report import findings, meaning
from reportgen.report.context import Context, Item, sentences
from reportgen.report.sections import comparison, performance, predictions

_MOST_SENTENCES = 5
_MOST_LIMITS = 5
_MOST_NOTES = 3
# What fits on two pages beside the summary.
_BRIEF_TABLE_ROWS = 14
_BRIEF_FIGURE_INCHES = 4.5


def finding(context: Context) -> list[Text]:
    rest = list(filter(None, [comparison.headline(context), performance.headline(context)]))
    answer = meaning.headline(context, _MOST_SENTENCES - len(rest))
    if len(answer) + len(rest) < _MOST_SENTENCES:
        answer.append(predictions.headline(context))
    return list(filter(None, [*answer, *rest]))


def build(context: Context) -> list[Item]:
    names, values = zip(*performance.key_figures(context), strict=True)
    columns = tuple(TableColumn((name,), "center") for name in names)
    figures = Tabular("key_figures", (), columns, (tuple((value,) for value in values),))
    return [sentences(finding(context)), figures, _limits(context)]


def _limits(context: Context) -> Block:
    limits = [finding for finding in context.analysis.findings if finding.severity != "note"]
    if not limits:
        # The answer has said already that there is a tie.
        notes = [finding for finding in context.analysis.findings if finding.code != "near_tie"]
        verdict = context.say("summary.minor_points" if notes else "summary.nothing_detected", count=len(notes))
        return sentences([verdict, *(findings.summary(context, note) for note in notes[:_MOST_NOTES])])
    lines = [Paragraph(findings.summary(context, finding)) for finding in limits[:_MOST_LIMITS]]
    if len(limits) > _MOST_LIMITS:
        lines.append(context.paragraph("summary.further_limits", count=len(limits) - _MOST_LIMITS))
    body = lines[0] if len(lines) == 1 else Bullets(tuple((line,) for line in lines))
    return Callout("warning", context.say("summary.limits"), (body,))


def brief_exhibits(exhibits: Mapping[str, Block]) -> list[Figure | Tabular]:
    """The one figure and the one table that a brief report adds to its summary."""
    figures = (exhibits.get(id) for id in meaning.MAIN_FIGURES)
    shown = [f for f in figures if isinstance(f, Figure) and _is_small(f)][:1]
    tables = (exhibits.get(id) for id in ("coefficients", "anova"))
    return [*shown, *[t for t in tables if isinstance(t, Tabular) and len(t.rows) <= _BRIEF_TABLE_ROWS][:1]]


def _is_small(figure: Figure) -> bool:
    plot = figure.picture
    if not isinstance(plot, Plot):
        return False
    listed = max(len(panel.y.categories) for panel in plot.panels if panel)
    return -(-len(plot.panels) // plot.columns) * max(plot.row_height, listed / 6) <= _BRIEF_FIGURE_INCHES
