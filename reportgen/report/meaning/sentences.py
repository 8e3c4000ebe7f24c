"""The sentences about one predictor. Each stands alone, with at most two estimates."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import sentences
from reportgen.report.meaning import curves
from reportgen.report.meaning.evidence import LISTED_CHANGES, case_tables, is_averaged, is_inestimable, is_sampled
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.quantities import setting_text
from reportgen.report.meaning.trust import bent, failed, no_slope, overturned, withheld, without_rows
from reportgen.results.effects import Change, Effect


def describe(words: Phrases, effect: Effect, alone: bool = False, again: bool = False) -> Text:
    """With `alone` no introduction precedes it, so it says itself what is held fixed (`again`: briefly)."""
    context, claim = words.context, _claim(words, effect, alone, again)
    if withheld(context, effect) or bent(context, effect):
        return claim
    if effect.groups > 2 and not effect.partners and (instead := overturned(context, effect.terms, "groups_unclear")):
        return instead[0]
    doubt = overturned(context, (term for term in effect.terms if ":" not in term))
    amount = None if words.found.scale == "prediction" else words.amount
    return sentences([claim, *doubt, *without_rows(context, effect, amount)]).text


def _claim(words: Phrases, effect: Effect, alone: bool, again: bool) -> Text:
    name = words.label(effect.column)
    if code := withheld(words.context, effect):
        return words.say(f"trust.withheld_{code}", binary=words.binary, name=name)
    if bent(words.context, effect):
        return words.say("trust.no_slope", **no_slope(words.context, effect))
    if is_inestimable(effect):
        return inestimable(words, [effect])
    typical = words.found.scale == "prediction" or (effect.form == "curve" and words.binary)
    held = words.held(effect, typical, again) if alone else Markup()
    if effect.changes and all(change.linear.value == 0 for change in effect.changes):
        return words.say("meaning.no_change", name=name, held=held)
    if effect.average and is_averaged(words, effect):
        over = words.phrase("averaged", names=list(map(words.label, effect.partners)), held="" if again else held)
        return _FORMS[effect.average.form](words.averaging(), effect.average, over)
    return _FORMS[effect.form](words, effect, held)


def inestimable(words: Phrases, effects: list[Effect]) -> Text:
    names = [words.label(effect.column) for effect in effects]
    return words.say("meaning.inestimable" if len(names) == 1 else "meaning.several_inestimable", names=names)


def other_courses(words: Phrases, effect: Effect) -> list[Text]:
    """A curve in the rest of its partner's cases, without which the first would mislead."""
    return [curves.shape(words, effect, course, Markup()) for course in effect.courses[1:]]


def details(words: Phrases, effect: Effect) -> list[Text]:
    """What a leading predictor gets besides: a curve's moves, groups' means, or what an odds ratio amounts to."""
    if withheld(words.context, effect) or bent(words.context, effect):
        return []
    if effect.form == "curve":
        return curves.sizes(words, effect)
    if effect.means and not words.model.means and words.model.ratio != "hazard":
        return [_means(words, effect)]
    change = effect.extremes or next(iter(_known(effect)), None)
    if not (words.binary and words.ratios) or effect.partners or failed(words.context, "separation"):
        return []
    if change is None or not math.isfinite(change.before + change.after):
        return []
    held, name = words.held(effect, typical=True), words.label(effect.column)
    return [words.say("meaning.probability", held=held, name=name, claim=words.claim(change))]


def remarks(words: Phrases, effect: Effect) -> list[Text]:
    """What the reader needs to match the sentences with the table."""
    name, said = words.label(effect.column), other_courses(words, effect)
    if 0 < len(_known(effect)) < len(effect.changes):
        said.append(words.say("meaning.some_inestimable", name=name, count=len(effect.changes) - len(_known(effect))))
    if effect.made_from:
        said.append(words.say("meaning.made_from", name=name, sources=list(map(words.label, effect.made_from))))
    if effect.carries:
        said.append(words.say("curves.carries", name=name, names=list(map(words.label, effect.carries))))
    return said


def _known(effect: Effect) -> list[Change]:
    return [change for change in effect.changes if change.direction != "inestimable"]


def _change(words: Phrases, effect: Effect, held: Markup) -> Text:
    """A slope, or a difference between two groups."""
    changes, name = _known(effect), words.label(effect.column)
    first = words.claim(changes[0])
    # On the scale of predictions a step is worth more in some places than in others, so the place is named.
    between = bool(effect.groups) or words.found.scale == "prediction"
    step = words.phrase("instead", name=name, claim=first) if between else words.phrase("each", step=words.step(effect))
    if effect.partners:
        return _by_case(words, effect, held, step)
    if first.unclear:
        return words.say("meaning.change_unclear", held=held, claim=first, step=step)
    if words.is_treatment(effect):
        cause = words.phrase("changing", name=name, claim=first) if between else words.step(effect)
        return words.say(f"meaning.makes_{changes[0].direction}", held=held, claim=first, cause=cause)
    return words.say("meaning.change", held=held, claim=first, step=step)


def _by_case(words: Phrases, effect: Effect, held: Markup, step: Markup) -> Text:
    changes = _known(effect)
    low, *_, high = sorted(changes * 2, key=lambda change: change.size.value)
    table = case_tables(words).get(effect.column, "coefficients") if len(changes) > LISTED_CHANGES else ""
    if table and len(effect.partners) > 1:
        ends, partners = [words.claim(low).amount, words.claim(high).amount], list(map(words.label, effect.partners))
        return words.say("meaning.many_cases", held=held, step=step, ends=ends, partners=partners, table=table)
    ranged = table and not is_sampled(words, effect)
    named = [low, high] if ranged else [changes[0], changes[-1]] if table else changes
    cases = [
        words.phrase("case", claim=words.claim(change, again=i > 0), quartile=words.quartile(change.where))
        for i, change in enumerate(named)
    ]
    return words.say(
        "meaning.case_range" if ranged else "meaning.by_case", held=held, step=step, cases=cases, table=table
    )


def _level(name: str, level: str, named: bool = False) -> str:
    """A bare number would be taken for a size, and a common word for part of the sentence."""
    text = f"“{level}”" if level.isalpha() and level.islower() else level
    return f"{name} {text}" if named or level.replace(".", "").isdigit() else text


def _groups(words: Phrases, effect: Effect, held: Markup) -> Text:
    if effect.groups == 2:
        return _change(words, effect, held)
    differ, extremes, name = words.rejects(effect.test), effect.extremes, words.label(effect.column)
    facts: dict[str, Any] = {"held": held, "name": name, "count": effect.groups, "p": effect.test.p_value}
    if effect.partners and not (differ and extremes and extremes.direction in ("higher", "lower")):
        partners, table = list(map(words.label, effect.partners)), case_tables(words).get(effect.column, "effects")
        return words.say("meaning.groups_vary", partners=partners, table=table, **facts)
    if extremes is None or extremes.direction == "inestimable" or (differ is None and extremes.direction == "unclear"):
        return words.say("meaning.groups_untested", **facts)
    claim = words.claim(extremes)
    gap = words.phrase("gap", claim=claim, lowest=_level(name, claim.start), highest=_level(name, claim.end))
    facts |= {"claim": claim, "gap": gap, "small": effect.small_groups}
    if effect.partners:
        return words.say("meaning.groups_in_case", **facts)
    if differ is False or extremes.direction == "unclear":
        return words.say("meaning.groups_differ" if differ else "meaning.groups_unclear", **facts)
    if effect.trend:
        return words.say(f"meaning.trend_{extremes.direction}", **facts)
    directed = all(change.direction in ("higher", "lower") for change in effect.changes)
    if len(effect.changes) == LISTED_CHANGES and directed and not words.model.ratio:
        first, second = map(words.claim, effect.changes)
        levels = [_level(name, first.end, named=True), _level(name, first.start), _level(name, second.end)]
        return words.say("meaning.three_groups", first=first, second=second, levels=levels, **facts)
    return words.say("meaning.groups_gap", tested=differ, **facts)


def _means(words: Phrases, effect: Effect) -> Text:
    name, (settings, means) = words.label(effect.column), zip(*effect.means, strict=True)
    levels = [_level(name, setting_text(words.context, one), named=not i) for i, one in enumerate(settings)]
    values = [*words.predictions(*means)[:1], *words.predictions(*means, unit=False)[1:]]
    each = [words.phrase("group_mean", value=value, level=level) for value, level in zip(values, levels, strict=True)]
    others = [words.label(other) for other in words.found.predictors if other != effect.column]
    return (words.averaging() if others else words).say("meaning.group_means", others=others, means=each)


def _curve(words: Phrases, effect: Effect, held: Markup) -> Text:
    return curves.shape(words, effect, effect.courses[0], held)


def _unworded(words: Phrases, effect: Effect, held: Markup) -> Text:
    name = words.label(effect.column)
    drawn = effect.view is not None and any(math.isfinite(y) for trace in effect.view.traces for y in trace.fit)
    if not drawn or (effect.test.df == 0 and not effect.partners):
        return inestimable(words, [effect])
    return words.say("meaning.unworded", name=name, figure="fit" if words.found.over_data else "effects")


def dependence(words: Phrases, effect: Effect) -> list[Text]:
    """Whether the data bear out that a predictor's effect changes with its partners."""
    clear = words.rejects(effect.interaction)
    if clear is None or effect.interaction is None or withheld(words.context, effect):
        return []
    link = words.phrase("effect" if words.experiment else "association", name=words.label(effect.column))
    key = "meaning.varies" if clear else "meaning.may_vary"
    # The table of coefficients has Wald's p-value for the same term.
    by_likelihood = words.model.intervals == "profile" and words.model.anova and words.model.anova.test != "wald"
    partners = list(map(words.label, effect.partners))
    said = words.say(key, link=link, partners=partners, p=effect.interaction.p_value, by_likelihood=by_likelihood)
    doubt = overturned(words.context, (term for term in effect.terms if clear and ":" in term))
    return [sentences([said, *doubt]).text]


def unadjusted(words: Phrases, effect: Effect) -> list[Text]:
    if math.isnan(effect.unadjusted) or withheld(words.context, effect) or not _known(effect):
        return []
    if bent(words.context, effect) or without_rows(words.context, effect, None):
        return []  # there is no sound estimate to compare it with
    key = "meaning.reversed" if effect.reversed else "meaning.unadjusted"
    return [words.say(key, others=words.others(effect), amount=words.amount(effect.unadjusted))]


def intercept(words: Phrases) -> list[Text]:
    point = words.found.intercept
    if point is None or any(withheld(words.context, e) or bent(words.context, e) for e in words.found.effects):
        return []
    estimate, aside = point.prediction, Markup()
    if math.isfinite(estimate.low + estimate.high):
        span = words.numbers.span(*words.predictions(estimate.low, estimate.high, unit=False))
        aside = Markup(" ({})").format(words.phrase("interval", kind=words.interval_kind(), span=span))
    (value,) = words.predictions(estimate.value)
    key = "meaning.intercept" if point.at else "meaning.constant"
    return [words.say(key, when=words.when(point.at), value=value, aside=aside)]


_FORMS: dict[str, Callable[[Phrases, Effect, Markup], Text]] = {
    "slope": _change,
    "log_slope": _change,
    "groups": _groups,
    "many_groups": _groups,
    "curve": _curve,
    "unworded": _unworded,
}
