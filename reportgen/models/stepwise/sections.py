"""What a stepwise model's report has before a regression's: its steps, and how often each term survives."""

from __future__ import annotations

from reportgen.formula import Call, deparse, parse
from reportgen.models.stepwise.results import StepwiseResult
from reportgen.report.context import Context, Item, tabular
from reportgen.report.sections import model
from reportgen.report.term_names import reader_name

_LISTED = 20


def _name(context: Context, term: str, first: bool = True) -> str:
    """A dropped interaction is in no fitted model, so it is named by its parts."""
    node = parse(term)
    if isinstance(node, Call) and node.function == ":" and reader_name(context, term) == term:
        return " × ".join(_name(context, deparse(part), first and not place) for place, part in enumerate(node.args))
    return reader_name(context, term, first)


def _model(context: Context) -> list[Item]:
    found, numbers = context.analysis.reported, context.numbers
    assert isinstance(found, StepwiseResult)
    changes = [f"{'Add' if s.added else 'Drop'} {_name(context, s.term, False)}" for s in found.steps if s.term]
    ranks, aics = [numbers.count(s.rank) for s in found.steps], [numbers.fixed(s.aic, 2) for s in found.steps]
    steps = zip(["Start", *changes], ranks, numbers.column(s.deviance for s in found.steps), aics, strict=True)
    ranked = sorted(found.kept_in, key=lambda term: (term not in found.kept, -found.kept_in[term]))
    disputed = [t for t in ranked if found.kept_in[t] != (found.folds if t in found.kept else 0)]
    shown = ranked if len(ranked) <= _LISTED else disputed
    counts = [(_name(context, t), "Yes" if t in found.kept else "No", str(found.kept_in[t])) for t in shown]
    unsure = [reader_name(context, term, False) for term in found.kept if found.kept_in[term] < 0.8 * found.folds]
    say, misfit = context.say, "RSS" if found.least_squares else "Deviance"
    items: list[Item] = [
        context.paragraph("models/stepwise.search", unsure=unsure, refitted=context.analysis.plan.folds),
        tabular("steps", say("models/stepwise.steps"), ("Step", "Coefficients", misfit, "AIC"), steps),
    ]
    if found.folds and counts:
        caption, headers = say("models/stepwise.survival"), ("Term", "In the model", "Folds")
        note = say("models/stepwise.others", more=len(ranked) - len(shown))
        items.append(tabular("term_survival", caption, headers, counts, text_columns=2, note=note))
    return [*items, *model.build(context)]


SECTIONS = {"model": _model}
