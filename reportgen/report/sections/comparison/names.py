"""Ways to name a candidate: by its place in a sweep, by its name, or by what it holds."""

from __future__ import annotations

import re
from collections.abc import Sequence

from markupsafe import Markup

from reportgen.report import scores
from reportgen.report.context import Context
from reportgen.report.prose import listed
from reportgen.results.evaluation import Comparison, Standing

_MOST_NAMED = 6
_DOT = re.compile(r"[~+(]\s*\.(?![\w.])")


def short_names(context: Context, comparison: Comparison) -> tuple[str, dict[str, str]]:
    """Where one sweep is all there is: the swept names, and each model's values. Otherwise, the models' names."""
    models = context.analysis.models
    if len({standing.key for standing in comparison.standings}) > 1 or models[0].swept_columns:
        return "", {model.name: model.name for model in models}
    values = {model.name: ", ".join(map(context.numbers.exact, model.sweep.values())) for model in models}
    return ", ".join(models[0].sweep), values


def called(context: Context, comparison: Comparison, name: str) -> Markup:
    """Such as "the model with degree 3", or "full" in italics."""
    (model,) = scores.models_named(context, [name])
    if short_names(context, comparison)[0]:
        return context.prose.markup("comparison.by_setting", settings=model.sweep)
    return Markup("<i>{}</i>").format(name)


def described(context: Context, comparison: Comparison, name: str) -> Markup:
    """With its formula, for a reader who has not seen the list of candidates."""
    (model,) = scores.models_named(context, [name])
    if model.method and short_names(context, comparison)[0]:
        return Markup("{} ({})").format(called(context, comparison, name), model.method)
    differ = len({(one.family, one.link) for one in context.analysis.models}) > 1
    family = scores.family_name(model.family, model.link) if differ else None
    family = None if model.method == model.name else model.method or family
    if _DOT.search(model.formula):  # "y ~ ." tells a reader nothing
        terms = [term.label for term in context.analysis.expansions[name].formula.terms]
        more = len(terms) if len(terms) > _MOST_NAMED else 0
        strongest = [one for one in context.analysis.interpretation.predictors if one in terms]
        named = term_list(context, list(dict.fromkeys([*strongest, *terms]))[:3] if more else terms)
        return context.prose.markup("comparison.by_terms", model=model, family=family, terms=named, more=more)
    passage = "comparison.by_formula" if model.sweep and not model.method else "comparison.by_name_and_formula"
    return context.prose.markup(passage, model=model, family=family)


def term_list(context: Context, terms: Sequence[str]) -> Markup:
    columns = {variable.name for variable in context.analysis.data.variables}
    code = Markup("<code>{}</code>")
    return listed(
        context.variable(name).label if (name := term.strip("`")) in columns else code.format(term) for term in terms
    )


def tied_names(context: Context, comparison: Comparison, tied: list[Standing]) -> Markup:
    """The tied models, as a run of a sweep where they make one."""
    markup, sweeps = context.prose.markup, {model.name: model.sweep for model in context.analysis.models}
    family = [standing for standing in comparison.standings if standing.key == tied[0].key]
    numeric = not any(model.swept_columns for model in context.analysis.models)
    if numeric and all(standing in family for standing in tied) and len(sweeps[tied[0].name]) == 1:
        (parameter,) = sweeps[tied[0].name]
        values, tried = (sorted(sweeps[one.name][parameter] for one in group) for group in (tied, family))
        texts = list(map(context.numbers.exact, values))
        key = tied[0].key if len(family) < len(comparison.standings) else None
        if len(values) > 2 and values == [value for value in tried if values[0] <= value <= values[-1]]:
            return markup("comparison.tied_sweep", key=key, name=parameter, values=f"{texts[0]} to {texts[-1]}")
        if len(values) <= 2 * _MOST_NAMED:
            return markup("comparison.tied_sweep", key=key, name=parameter, values=listed(texts))
    if len(tied) > _MOST_NAMED:
        return markup("comparison.tied_many", count=len(tied))
    return markup("comparison.tied_named", names=listed(Markup("<i>{}</i>").format(one.name) for one in tied))
