"""What models side by side show: how an estimate moves across them, and what the last step adds."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any, NamedTuple

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.formula import column_or_name, names_in
from reportgen.report import term_names
from reportgen.report.context import Context
from reportgen.report.prose import listed
from reportgen.report.quantities import ratio_texts
from reportgen.report.scores import models_named
from reportgen.report.sections.table_terms import column_names, r_squared_text, response_name
from reportgen.results.effects import Factor, Layout
from reportgen.results.model import Coefficient, ModelResult, NestedTest
from reportgen.results.regression import SideBySide

_LITTLE = 0.1  # of an estimate: the usual threshold for confounding
_MOST_NAMED = 4


class _Reading(NamedTuple):
    """A coefficient that says all that its model says of one step in a predictor."""

    model: ModelResult
    row: Coefficient


def finding(context: Context[SideBySide]) -> list[Text]:
    analysis = context.analysis
    said = _movement(context)
    tests = [test for test in analysis.nested if not math.isnan(test.p_value)]
    if tests and (len(said) < 2 or analysis.same_rows):
        said.append(_last_step(context, tests[-1]))
    said = said or [_closest(context)]
    if not analysis.same_rows:
        sizes = [model.fit.n for model in analysis.models]
        said.append(context.say("side_by_side.rows", least=min(sizes), most=max(sizes)))
    return said


def _movement(context: Context[SideBySide]) -> list[Text]:
    """The estimate of the focus, or of the predictor that most models share, from the first model to the last."""
    readings = _readings(context)
    endogenous = (name for model in context.analysis.models for name in model.endogenous)
    focus = context.job.spec.report.focus or next(endogenous, None)
    focus = focus and column_or_name(focus, [variable.name for variable in context.analysis.data.variables])
    wanted = [factor for factor in readings if focus in _columns(factor)]
    shared = Counter(factor for model in context.analysis.models for factor in _main_effects(model))
    factor = max(wanted or readings, key=lambda factor: (len(readings[factor]) > 1, shared[factor]), default=None)
    if factor is None or (len(readings[factor]) < 2 and not wanted):
        return []
    scales = [(_scale(context, one.model), _reference(context, factor, one.model)) for one in readings[factor]]
    commonest = max(scales, key=scales.count)
    alike = [one for one, scale in zip(readings[factor], scales, strict=True) if scale == commonest]
    compared = alike if len(alike) > 1 else readings[factor]
    first, last = compared[0], compared[-1]
    facts = {"subject": _subject(context, factor, last.model), "last": _estimate(context, factor, last)}
    if first is last:
        said = [context.say("side_by_side.once", **facts)]
    elif len(alike) == 1:
        other = _subject(context, factor, first.model)
        said = [context.say("side_by_side.unlike", other=other, first=_estimate(context, factor, first), **facts)]
    else:
        said = [_moves(context, factor, first, last, **facts)]
        ends = sorted((first.row.estimate, last.row.estimate))
        slack = _LITTLE * max(map(abs, ends))
        farthest = max(alike, key=lambda one: abs(one.row.estimate - sum(ends) / 2))
        if not ends[0] - slack <= farthest.row.estimate <= ends[1] + slack:
            said.append(context.say("side_by_side.between", other=_estimate(context, factor, farthest)))
    crossed = (one for model in context.analysis.models for one in model.layouts.values() if len(one.factors) > 1)
    if (interaction := next((one for one in crossed if factor in one.factors), None)) and len(said) < 2:
        said.append(context.say("side_by_side.interaction", term=_term(context, interaction)))
    return said


def _moves(context: Context[SideBySide], factor: Factor, first: _Reading, last: _Reading, /, **facts: Any) -> Text:
    before, after = first.row.estimate, last.row.estimate
    unclear = last.row.conf_low <= 0 <= last.row.conf_high
    if abs(after - before) <= _LITTLE * abs(before):
        trend = "steady"
    elif before * after < 0 and not (unclear and abs(after) < abs(before) / 2):
        trend = "turns"
    else:
        trend = "weakens" if abs(after) < abs(before) else "strengthens"
    one = _estimate(context, factor, first)
    if one["place"] == facts["last"]["place"]:  # the models differ in something other than their terms
        names = column_names(context.analysis.models)
        one["place"], facts["last"]["place"] = (f"in model {names[end.model.name]}" for end in (first, last))
    return context.say("side_by_side.moves", trend=trend, first=one, unclear=unclear, **facts)


def _main_effects(model: ModelResult) -> dict[Factor, Coefficient]:
    rows = ((model.layouts[row.term].factors, row) for row in model.coefficients if row.term in model.layouts)
    return {factors[0]: row for factors, row in rows if len(factors) == 1 and not hasattr(row, "outcome")}


def _readings(context: Context[SideBySide]) -> dict[Factor, list[_Reading]]:
    """Part of a curve or of an interaction means nothing alone, and nor does an estimate that did not settle."""
    unsettled = {one.model for one in context.analysis.findings if one.code in ("separation", "non_convergence")}
    unsettled |= {one.model for one in context.analysis.findings if one.facts.get("withholds")}
    readings: dict[Factor, list[_Reading]] = {}
    for model in context.analysis.models:
        uses = Counter(name for term in _terms(model) for name in {n for f in term.factors for n in _columns(f)})
        effects = {} if model.name in unsettled else _main_effects(model)
        for factor, row in effects.items():
            curve = factor.suffix or term_names.is_spline(factor) or term_names.function_of(factor) == "poly"
            # Without an intercept a level's coefficient may be its mean, and no difference.
            reference = Factor(factor.expression, _reference(context, factor, model))
            whole = factor.level is not None and reference in effects
            alone = all(uses[name] == 1 for name in _columns(factor))
            if alone and not curve and not whole and math.isfinite(row.conf_low):
                readings.setdefault(factor, []).append(_Reading(model, row))
    return readings


def _reference(context: Context[SideBySide], factor: Factor, model: ModelResult) -> str | None:
    return context.analysis.alone(model.name).interpretation.references.get(factor.expression)


def _columns(factor: Factor) -> tuple[str, ...]:
    return names_in(term_names.node_of(factor))


def _terms(model: ModelResult) -> list[Layout]:
    return list({layout.term: layout for layout in model.layouts.values() if layout.factors}.values())


def _term(context: Context[Any], layout: Layout) -> str:
    return " × ".join(term_names.variable_name(context, factor, first=False) for factor in layout.factors)


def _named(context: Context[SideBySide], terms: list[Layout]) -> Markup:
    names = list(dict.fromkeys(_term(context, term) for term in terms))
    if len(names) > _MOST_NAMED:
        names = [*names[:2], context.prose.markup("side_by_side.more", count=len(names) - 2)]
    return listed(names)


def _scale(context: Context[SideBySide], model: ModelResult) -> tuple[str, str, str | None]:
    return response_name(context, model), model.link, model.ratio


def _subject(context: Context[Any], factor: Factor, model: ModelResult) -> Markup:
    level = reference = None
    if factor.level is not None:
        level = term_names.level_name(context, factor, factor.level)
        base = _reference(context, factor, model)
        reference = base and term_names.level_name(context, factor, base)
    return context.prose.markup(
        "side_by_side.subject",
        name=term_names.variable_name(context, factor, first=False),
        outcome=response_name(context, model),
        level=level,
        reference=reference,
        ratio=model.ratio,
        linear=model.link == "identity",
    )


def _estimate(context: Context[SideBySide], factor: Factor, reading: _Reading) -> dict[str, Any]:
    model, row = reading
    values = (row.estimate, row.conf_low, row.conf_high)
    if model.ratio:
        value, low, high = ratio_texts(context.numbers, *(math.exp(min(one, 700)) for one in values))
    else:
        value, low, high = map(context.numbers.rough, values)
    others = _named(context, [term for term in _terms(model) if term.factors[0].expression != factor.expression])
    absorbed, endogenous = ([context.variable(n).label for n in names] for names in (model.absorbed, model.endogenous))
    place = context.prose.markup("side_by_side.place", others=others, absorbed=absorbed, endogenous=endogenous)
    return {"value": value, "interval": context.numbers.span(low, high), "place": place}


def _last_step(context: Context[SideBySide], test: NestedTest) -> Text:
    smaller, larger = models_named(context, (test.smaller, test.larger))
    had = {frozenset(factor.expression for factor in term.factors) for term in _terms(smaller)}
    added = [term for term in _terms(larger) if frozenset(factor.expression for factor in term.factors) not in had]
    names = column_names(context.analysis.models)
    by_terms = added and len(_terms(larger)) - len(added) == len(had)
    return context.say(
        "side_by_side.step",
        added=_named(context, added) if by_terms else None,
        smaller=names[smaller.name],
        larger=names[larger.name],
        before=r_squared_text(context.numbers, smaller.fit.r_squared),
        after=r_squared_text(context.numbers, larger.fit.r_squared),
        explained=math.isfinite(larger.fit.r_squared)
        and math.isclose(smaller.fit.null_deviance, larger.fit.null_deviance),
        clear=test.p_value < 1 - context.analysis.confidence,
        letter=test.letter,
        test=test,
    )


def _closest(context: Context[SideBySide]) -> Text:
    """For models that share no estimate, such as one for each predictor."""
    models = context.analysis.models
    comparable = len({(_scale(context, model), model.family, model.weights) for model in models}) == 1
    scored = all(math.isfinite(model.fit.r_squared) and _terms(model) for model in models)
    if not (comparable and scored and context.analysis.same_rows):
        responses = list(dict.fromkeys(response_name(context, model) for model in models))
        return context.say("side_by_side.apart", count=len(models), responses=responses)
    worst, *_, best = sorted(models, key=lambda model: model.fit.r_squared)
    ends = {
        end: {"terms": _named(context, _terms(one)), "r_squared": r_squared_text(context.numbers, one.fit.r_squared)}
        for end, one in (("best", best), ("worst", worst))
    }
    return context.say("side_by_side.closest", count=len(models), outcome=response_name(context, best), **ends)
