"""Data: where the rows came from, and the model's variables described and plotted."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context, Item, sentences
from reportgen.report.outcomes import outcomes
from reportgen.report.sections.data.figures import further_figures, main_figure
from reportgen.report.sections.data.rows import account
from reportgen.report.sections.data.tables import correlation_table, descriptives_table, levels_table


def build(context: Context) -> list[Item]:
    tables = [*descriptives_table(context), *levels_table(context)]
    if context.analysis.plan.target not in ("number", "binary"):
        return [sentences([*account(context), *_totals(context)]), *tables]
    return [
        sentences([*account(context), *_totals(context), _correlation(context)]),
        *tables,
        *main_figure(context),
        *correlation_table(context),
        *further_figures(context),
    ]


def _totals(context: Context) -> list[Text]:
    analysis, exploration = context.analysis, context.analysis.exploration
    said = [context.say("data.cases", cases=exploration.cases)] if exploration.cases else []
    if analysis.plan.binary and exploration.events is not None:
        names, total = outcomes(context), exploration.cases or analysis.data.rows_used
        passage = "data.events_counted" if names.counted else "data.events"
        said.append(
            context.say(passage, events=exploration.events, total=total, cases=exploration.cases, outcomes=names)
        )
    if exploration.shown.outcome == "rate" and (exposure := analysis.interpretation.exposure):
        said.append(context.say("data.rate", rate=exploration.rate, exposure=context.variable(exposure)))
    return said


def _correlation(context: Context) -> Text:
    """Only of a predictor that the model takes as a straight line, and where every row counts alike."""
    analysis, exploration = context.analysis, context.analysis.exploration.shown
    correlations, response, model = exploration.correlations, analysis.data.response, analysis.winner
    if correlations is None or correlations.names[0] != response or not model.least_squares or model.weights:
        return ()
    name, r = max(zip(correlations.names[1:], correlations.matrix[0][1:], strict=True), key=lambda pair: abs(pair[1]))
    alone = len(exploration.ranked) == 1
    if alone and (model.fit.rank != 2 or model.smooths):
        return ()

    def scaled(column: str) -> str:
        label = context.variable(column).label
        return context.prose.markup("data.logged", name=label) if column in exploration.logged else label

    passage = "data.correlation" if len(correlations.names) == 2 else "data.strongest_correlation"
    return context.say(passage, x=scaled(name), y=scaled(response), r=r)
