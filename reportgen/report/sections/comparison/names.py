"""Short ways to name the members of a sweep."""

from __future__ import annotations

from markupsafe import Markup

from reportgen.report.context import Context
from reportgen.report.prose import listed
from reportgen.results.evaluation import Comparison, Standing

_MOST_NAMED = 6


def short_names(context: Context, comparison: Comparison) -> tuple[str, dict[str, str]]:
    """Where one sweep is all there is: the swept names, and each model's values. Otherwise, the models' names."""
    models = context.analysis.models
    if len({standing.key for standing in comparison.standings}) > 1 or models[0].swept_columns:
        return "", {model.name: model.name for model in models}
    values = {model.name: ", ".join(map(context.numbers.exact, model.sweep.values())) for model in models}
    return ", ".join(models[0].sweep), values


def tied_names(context: Context, comparison: Comparison, tied: list[Standing]) -> Markup:
    """The tied models, as a run of a sweep where they make one."""
    sweeps = {model.name: model.sweep for model in context.analysis.models}
    family = [standing for standing in comparison.standings if standing.key == tied[0].key]
    numeric = not any(model.swept_columns for model in context.analysis.models)
    if numeric and all(standing in family for standing in tied) and len(sweeps[tied[0].name]) == 1:
        (parameter,) = sweeps[tied[0].name]
        values, tried = (sorted(sweeps[one.name][parameter] for one in group) for group in (tied, family))
        run = len(values) > 2 and values == [value for value in tried if values[0] <= value <= values[-1]]
        if run or len(values) <= 2 * _MOST_NAMED:
            texts = list(map(context.numbers.exact, values))
            return context.prose.markup(
                "comparison.tied_sweep",
                key=tied[0].key if len(family) < len(comparison.standings) else None,
                name=parameter,
                values=texts,
                run=run,
            )
    if len(tied) > _MOST_NAMED:
        return context.prose.markup("comparison.tied_many", count=len(tied))
    names = listed(Markup("<i>{}</i>").format(standing.name) for standing in tied)
    return context.prose.markup("comparison.tied_named", names=names)
