"""Data: where the rows came from, and the model's variables described and plotted."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context, Item, Teaching, sentences
from reportgen.report.findings import passage, remedy
from reportgen.report.sections.data.figures import further_figures, main_figure
from reportgen.report.sections.data.panels import event_label
from reportgen.report.sections.data.rows import account
from reportgen.report.sections.data.tables import correlation_table, descriptives_table, levels_table


def build(context: Context) -> list[Item]:
    items: list[Item] = [sentences([*account(context), _first_look(context)])]
    if lost := context.analysis.finding("rows_lost"):
        items.append(sentences([passage(context, lost.code, "detail", lost.facts), remedy(context, lost)]))
    return [
        *items,
        *descriptives_table(context),
        *levels_table(context),
        *main_figure(context),
        Teaching(context.paragraph("data.explanation")),
        *correlation_table(context),
        *further_figures(context),
    ]


def _first_look(context: Context) -> Text:
    exploration, response = context.analysis.exploration, context.analysis.data.response
    if exploration.event is not None:
        return context.say("data.events", event=event_label(context), share=exploration.event_share)
    correlations, ranked = exploration.correlations, exploration.ranked
    varies = exploration.outcome != "number" or any(n.name == response and n.sd > 0 for n in exploration.numbers)
    if varies and len(ranked) > 1 and (correlations is None or not {response, ranked[0]} <= set(correlations.names)):
        return context.say("data.closest_factor", name=context.variable(ranked[0]).label)
    if correlations is None or correlations.names[0] != response:
        return ()
    name, r = max(zip(correlations.names[1:], correlations.matrix[0][1:], strict=True), key=lambda pair: abs(pair[1]))
    return context.say("data.closest", name=context.variable(name).label, r=r, predictors=len(correlations.names) - 1)
