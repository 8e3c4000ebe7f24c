"""Data: where the rows came from, and the model's variables described and plotted."""

from __future__ import annotations

from itertools import combinations

from reportgen.document.text import Text
from reportgen.report.context import Context, Item, sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.quantities import with_article
from reportgen.report.sections.data.figures import further_figures, main_figure
from reportgen.report.sections.data.rows import account
from reportgen.report.sections.data.tables import correlation_table, descriptives_table, levels_table


def build(context: Context) -> list[Item]:
    tables = [*descriptives_table(context), *levels_table(context)]
    if context.analysis.plan.target not in ("number", "binary"):
        return [sentences([*account(context), *_totals(context)]), *tables]
    said = [*account(context, not weightless(context)), *_totals(context), _correlation(context), *_taught(context)]
    return [sentences(said), *tables, *main_figure(context), *correlation_table(context), *further_figures(context)]


def weightless(context: Context) -> int:
    """The rows that a weight of zero, or a count of no trials, keeps out of a fit to all the data."""
    analysis = context.analysis
    counted = (analysis.reported.weights or analysis.exploration.cases) and len(analysis.plan.sizes) == 1
    return analysis.data.rows_used - analysis.reported.fit.n if counted else 0


def _totals(context: Context) -> list[Text]:
    analysis, exploration, empty = context.analysis, context.analysis.exploration, weightless(context)
    said = [context.say("data.weightless", rows=empty)] if empty else []
    # Page one has the counts, unless its estimates come from only some of the rows.
    counted = context.summarised and not analysis.interpretation.training_only
    if exploration.cases and not counted:
        said.append(context.say("data.cases", cases=exploration.cases))
    if analysis.plan.binary and exploration.events is not None:
        share = exploration.events / (exploration.cases or analysis.data.rows_used)
        events = None if counted else exploration.events
        said.append(context.say("data.events", share=share, events=events, event=Phrases(context).event()))
    if exploration.shown.outcome == "rate" and analysis.interpretation.exposure and exploration.rate is not None:
        words = Phrases(context)
        said.append(context.say("data.rate", rate=exploration.rate * words.per, per=words.exposure()))
    return said


def _taught(context: Context) -> list[Text]:
    """Coursework remarks on each of its tables."""
    if context.job.spec.report.preset != "coursework":
        return []
    shown, said = context.analysis.exploration.shown, []
    groups = [(n, level, one.name) for one in shown.factors for level, n in zip(one.levels, one.counts, strict=True)]
    if (groups := [group for group in groups if group[0]]) and any(len(set(f.counts)) > 1 for f in shown.factors):
        count, level, name = min(groups)
        said.append(context.say("data.smallest_group", count=count, level=level, variable=context.variable(name)))
    if (table := shown.correlations) and len(table.names) > 2:
        pairs = combinations((i for i, name in enumerate(table.names) if name != shown.response), 2)
        i, j = max(pairs, key=lambda pair: abs(table.matrix[pair[0]][pair[1]]))
        names = [context.variable(table.names[k]).label for k in (i, j)]
        said.append(context.say("data.closest_predictors", names=names, r=table.matrix[i][j]))
    return said


def _correlation(context: Context) -> Text:
    """Only of a predictor that the model takes as a straight line, and where every row counts alike."""
    analysis, exploration = context.analysis, context.analysis.exploration.shown
    correlations, response, model = exploration.correlations, exploration.response, analysis.winner
    if correlations is None or correlations.names[0] != response or not model.least_squares or model.weights:
        return ()
    numbers = {one.name for one in exploration.numbers}
    pairs = [pair for pair in zip(correlations.names, correlations.matrix[0], strict=True) if pair[0] in numbers][1:]
    if not pairs:
        return ()
    name, r = max(pairs, key=lambda pair: abs(pair[1]))
    alone = len(exploration.ranked) == 1
    only_a_part = name not in analysis.interpretation.predictors
    # Where a curve carries the relation, the straight-line correlations say nothing of it.
    curved = any(effect.form == "curve" for effect in analysis.interpretation.effects[:1])
    if only_a_part or curved or (alone and (model.fit.rank != 2 or model.smooths)):
        return ()

    def scaled(column: str) -> str:
        label = with_article(context.variable(column).label)
        return context.prose.markup("data.logged", name=label) if column in exploration.logged else label

    passage = "data.correlation" if len(pairs) == 1 else "data.strongest_correlation"
    return context.say(passage, x=scaled(name), y=scaled(response), r=r)
