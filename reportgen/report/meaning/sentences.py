"""The sentences about one predictor. Each stands alone, with at most two estimates."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import sentences
from reportgen.report.meaning import curves
from reportgen.report.meaning.events import is_case_control
from reportgen.report.meaning.evidence import (
    estimable,
    is_averaged,
    is_directed,
    is_inestimable,
)
from reportgen.report.meaning.groups import (
    each_mean,
    observed_shares,
    other_levels,
    several_groups,
    treatment,
    two_groups,
)
from reportgen.report.meaning.influence import swayed, without_rows
from reportgen.report.meaning.interactions import by_case
from reportgen.report.meaning.levels import level_in_words, names_groups, people
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import bent, failed, missed_curve, no_slope, rivalry, withheld
from reportgen.report.prose import listed
from reportgen.report.quantities import rounded, setting_text, value_text
from reportgen.results.common import Estimate
from reportgen.results.effects import Effect

_NAMED_DIRECTIONS, _WAYS_IN_A_SENTENCE = 3, 2
_HAIR = 0.01  # a ratio this near 1 is no use as a percentage


def describe(words: Phrases, effect: Effect, alone: bool = False, again: bool = False) -> Text:
    """With `alone` no introduction precedes it, so it says itself what is held fixed (`again`: briefly)."""
    context, claim = words.context, _claim(words, effect, alone, again)
    if withheld(context, effect) or bent(context, effect):
        return claim
    # Rows that sway one coefficient of a curve may leave its rise as it is.
    caveat = [] if effect.courses else without_rows(words, effect)
    return sentences([claim, *(caveat or _borderline(words, effect))]).text


def _borderline(words: Phrases, effect: Effect) -> list[Text]:
    """For an interval that only just misses zero, whose test by another method may even go the other way."""
    terms = [change.coefficient for change in effect.changes if is_directed(effect) and len(effect.changes) == 1]
    rows = words.model.quoted.for_outcome(words.model.event or "").coefficients
    close = [row for row in rows if row.term in terms and words.is_borderline(row.p_value)]
    matching = words.model.quoted.intervals == "wald"  # otherwise the p-value comes from another method
    facts = {"kind": words.test_kind, "matching": matching, "size": 1 - words.context.analysis.confidence}
    return [words.say("meaning.borderline", p=row.p_value, **facts) for row in close]


def _claim(words: Phrases, effect: Effect, alone: bool, again: bool) -> Text:
    name = words.label(effect.column)
    if code := withheld(words.context, effect):
        no_size = words.say(f"trust.withheld_{code}", binary=words.binary, name=name)
        return sentences([*(observed_shares(words, effect) if code == "separation" else ()), no_size]).text
    if bent(words.context, effect):
        return _no_slope(words, effect)
    if is_inestimable(effect):
        return inestimable(words, [effect])
    if effect.disjoint:
        return words.say("meaning.disjoint", name=name, partner=words.label(effect.partners[0]))
    held = words.held(effect, words.found.scale == "prediction", again) if alone else Markup()
    if effect.changes and all(change.linear.value == 0 and not change.linear.high > 0 for change in effect.changes):
        return words.say("meaning.no_change", name=name, held=held)
    if effect.average and is_averaged(words, effect):
        partners = [one for one in words.found.effects if one.column in effect.partners]
        # Along one straight line, the average effect is the effect at the mean.
        kind = {"straight": [one.form for one in partners] == ["slope"], "numeric": not any(p.groups for p in partners)}
        names = list(map(words.label, effect.partners))
        seen = (one for one in words.context.analysis.exploration.shown.numbers if (one.name,) == effect.partners)
        whole = not (words.found.training_only or words.model.weights)  # else it is not the mean of the fitted rows
        mean = next((value_text(words.context, one.name, rounded(one.mean, one.sd)) for one in seen if whole), "")
        over = words.phrase("averaged", mean=mean, names=names, held="" if again else held, **kind)
        return _FORMS[effect.average.form](words.averaging(), effect.average, over)
    return _FORMS[effect.form](words, effect, held)


def _no_slope(words: Phrases, effect: Effect) -> Text:
    """A curve that keeps one direction still has an average slope, though the line's interval does not apply."""
    facts = no_slope(words.context, effect)
    said = [words.say("trust.no_slope", **facts)]
    if facts["shape"] in ("higher", "lower") and not facts["exact"] and words.found.scale != "prediction":
        said.append(words.say("trust.average_slope", claim=words.claim(effect.changes[0]), step=words.step(effect)))
    return sentences(said).text


def directions(words: Phrases, effects: list[Effect]) -> list[Text]:
    """The way that the strongest of these go, without sizes. One that needs a caveat is left to the model section."""
    close = [effect for effect in effects if not withheld(words.context, effect) and _borderline(words, effect)]
    said = _directions(words, [effect for effect in effects if effect not in close])
    names = [words.label(effect.column) for effect in close]
    return [*said, words.say("meaning.some_borderline", names=names)] if close else said


def _directions(words: Phrases, effects: list[Effect]) -> list[Text]:
    context, ways = words.context, defaultdict[str, list[str]](list)
    doubts = (withheld, bent, rivalry, swayed)
    named = [e for e in effects if not any(doubt(context, e) for doubt in doubts)][:_NAMED_DIRECTIONS]
    for effect in named:
        turns = [part.trend for course in effect.courses for part in course.stretches]
        moves = effect.changes or tuple(part.change for course in effect.courses for part in course.stretches)
        way = moves[0].direction if len(moves) == 1 and effect.groups <= 2 and not effect.partners else ""
        if effect.trend and effect.trend.direction in ("higher", "lower"):
            ways[effect.trend.direction].append(words.label(effect.column))
        elif 0 < len(effect.above) <= 2 and not effect.partners:
            levels = listed((level_in_words(context, setting) for setting in effect.above), "or")
            rest = [level_in_words(context, setting) for setting, _ in effect.means if setting not in effect.above]
            rest = rest if len(effect.means) == effect.groups and len(rest) <= 2 else []
            ways["where"].append(
                words.phrase("when_not_else", name=words.label(effect.column), value=levels, rest=rest)
            )
        elif turns in (["rises", "falls"], ["falls", "rises"]) and not effect.partners:
            ways["peak" if turns[0] == "rises" else "trough"].append(words.label(effect.column))
        elif way not in ("higher", "lower"):
            ways["varies"].append(words.label(effect.column))
        elif effect.groups:
            higher = moves[0].end if way == "higher" else moves[0].start
            if sex := people(words.context, higher):
                ways["for"].append(sex)
                continue
            grouped = names_groups(words.context, effect.column)
            ways["in" if grouped else "where"].append(
                setting_text(context, higher) if grouped else words.when((higher,))
            )
        else:
            ways[way].append(words.label(effect.column))
    # A clear predictor that went unnamed would pass for an unrelated one, and a list of many ways cannot be read.
    clear = [words.label(effect.column) for effect in effects if not withheld(context, effect)]
    if len(clear) > len(named) or len(ways) > _WAYS_IN_A_SENTENCE:
        return [words.say("meaning.also_related", names=clear)] if clear else []
    return [words.say("meaning.directions", ways=list(ways.items()))] if ways else []


def inestimable(words: Phrases, effects: list[Effect]) -> Text:
    names = [words.label(effect.column) for effect in effects]
    return words.say("meaning.inestimable" if len(names) == 1 else "meaning.several_inestimable", names=names)


def other_courses(words: Phrases, effect: Effect) -> list[Text]:
    """A curve in the rest of its partner's cases, without which the first would mislead."""
    return [curves.shape(words, effect, course, Markup()) for course in effect.courses[1:]]


def details(words: Phrases, effect: Effect) -> list[Text]:
    """What a leading predictor gets besides: a curve's heights, or what its ratio amounts to."""
    if withheld(words.context, effect) or bent(words.context, effect):
        return []
    # A predictor that moves with others cannot go far while they stay where they are.
    overlap = words.context.analysis.finding("collinearity")
    tied = overlap and (effect.column in overlap.facts["columns"] or overlap.facts["partner"] in effect.terms)
    if is_case_control(words.context):
        return other_levels(words, effect) if effect.groups > 2 and not effect.trend else []
    if effect.form == "curve":
        return [] if tied else curves.heights(words, effect)
    if effect.groups > 2 and not effect.trend:
        return [*other_levels(words, effect), *each_mean(words, effect)]
    alone = len(words.found.predictors) == 1 and not words.model.absorbed
    if effect.form == "log_slope" and words.found.scale == "ratio" and not effect.partners and estimable(effect):
        return _elasticity(words, effect) if alone or words.found.focus == effect.column else []
    change = effect.trend or effect.widest or next(iter(estimable(effect) if effect.groups <= 2 else ()), None)
    if not ((words.binary and words.ratios) or (alone and effect.groups == 2 and words.predicts)) or effect.partners:
        return []
    if change is None or tied or failed(words.context, "separation") or not math.isfinite(change.before + change.after):
        return []
    if missed_curve(words.context, effect):
        return []  # the line's heights are then not those of the data
    held, name = words.held(effect, typical=True), words.label(effect.column)
    return [words.say("meaning.probability", held=held, name=name, claim=words.claim(change))]


def _elasticity(words: Phrases, effect: Effect) -> list[Text]:
    size = effect.changes[0].size
    if words.model.ratio == "hazard" or not 0 < size.low < size.high < math.inf:
        return []
    value, *ends = (math.log(ratio, effect.step) for ratio in (size.value, size.low, size.high))
    span = words.numbers.span(*map(words.numbers.number, ends))
    aside = Markup(" ({})").format(words.phrase("interval", kind=words.interval_kind(), span=span))
    return [words.say("meaning.elasticity", name=words.label(effect.column), value=value, aside=aside)]


def remarks(words: Phrases, effect: Effect) -> list[Text]:
    """What the reader needs to match the sentences with the table."""
    name, said = words.label(effect.column), other_courses(words, effect)
    if 0 < len(estimable(effect)) < len(effect.changes):
        count = len(effect.changes) - len(estimable(effect))
        said.append(words.say("meaning.some_inestimable", name=name, count=count, crossed=bool(effect.partners)))
    if effect.made_from:
        said.append(words.say("meaning.made_from", name=name, sources=list(map(words.label, effect.made_from))))
    if effect.carries:
        said.append(words.say("curves.carries", name=name, names=list(map(words.label, effect.carries))))
    return said


def _change(words: Phrases, effect: Effect, held: Markup) -> Text:
    """A slope, or a difference between two groups."""
    changes, name = estimable(effect), words.label(effect.column)
    wide = effect.widest if words.found.scale == "prediction" and not effect.groups else None
    first = words.claim(wide if wide and wide.direction == changes[0].direction else changes[0])
    # On the scale of predictions a step is worth more in some places than in others, so the place is named.
    between = bool(effect.groups) or words.found.scale == "prediction"
    step = words.phrase("instead", name=name, claim=first) if between else words.phrase("each", step=words.step(effect))
    if effect.partners:
        return by_case(words, effect, held, step)
    step = two_groups(words, effect, first) if effect.groups else step
    if changes[0].direction == "unclear" and not first.unclear:
        return words.say("meaning.change_none", held=held, claim=first, step=step)
    if first.unclear and words.ratios and abs(changes[0].size.value - 1) < _HAIR:
        return words.say("meaning.change_slight", held=held, claim=first, step=step)
    linear = changes[0].linear
    yardsticks = (linear.high - linear.low, words.model.fit.sigma)
    if first.unclear and not words.ratios and all(abs(linear.value) < _HAIR * one for one in yardsticks):
        return words.say("meaning.change_hardly", held=held, claim=first, step=step)
    if first.unclear:
        return words.say("meaning.change_unclear", held=held, claim=first, step=step)
    if effect.treatment:
        cause = treatment(words, effect, first) if between else words.step(effect)
        return words.say(f"meaning.makes_{changes[0].direction}", held=held, claim=first, cause=cause)
    return words.say("meaning.change", held=held, claim=first, step=step)


def _groups(words: Phrases, effect: Effect, held: Markup) -> Text:
    return (_change if effect.groups == 2 else several_groups)(words, effect, held)


def _curve(words: Phrases, effect: Effect, held: Markup) -> Text:
    return curves.shape(words, effect, effect.courses[0], held)


def _unworded(words: Phrases, effect: Effect, held: Markup) -> Text:
    name = words.label(effect.column)
    drawn = effect.view is not None and any(math.isfinite(y) for trace in effect.view.traces for y in trace.fit)
    if not drawn or (effect.test.df == 0 and not effect.partners):
        return inestimable(words, [effect])
    return words.say("meaning.unworded", name=name, figure="fit" if words.found.over_data else "effects")


def unadjusted(words: Phrases, effect: Effect) -> list[Text]:
    if math.isnan(effect.unadjusted) or withheld(words.context, effect) or not estimable(effect):
        return []
    if bent(words.context, effect) or swayed(words.context, effect):
        return []  # there is no sound estimate to compare it with
    size, key = effect.changes[0].size, "flips" if effect.flips else "unadjusted"
    if effect.reversed and not size.low <= effect.unadjusted <= size.high:
        key = "reversed" if is_directed(effect) else "vanishes"
    alone = replace(effect.changes[0], size=Estimate(effect.unadjusted, math.nan, math.nan))
    claim, name = words.claim(alone), words.label(effect.column)
    level = 1 if words.ratios else 0
    if (effect.unadjusted - level) * (size.value - level) > 0:
        return [words.say("meaning.unadjusted_alike", others=words.others(effect), claim=claim)]
    step = (
        two_groups(words, replace(effect, exclusive=()), claim)
        if effect.groups
        else words.phrase("same_increase", name=name)
    )
    return [words.say(f"meaning.{key}", gap=bool(effect.groups), others=words.others(effect), claim=claim, step=step)]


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
