"""The sentences about one predictor. The first always stands alone and gives the answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import groupby

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.meaning.curves import curve
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import withheld
from reportgen.results.effects import Change, Effect, TermTest

_LISTED_SLOPES = 4
_LISTED_CONDITIONS = 3


def describe(words: Phrases, effect: Effect, alone: bool = False, again: bool = False) -> list[Text]:
    """With `alone` no introduction precedes them, so they say themselves what is held fixed (`again`: briefly)."""
    name = words.label(effect.column)
    if code := withheld(words.context, effect):
        return [words.say(f"trust.withheld_{code}", binary=words.binary, name=name)]
    if effect.groups == 1 or (effect.changes and not _known(effect)):
        return [words.say("meaning.inestimable", name=name)]
    if effect.changes and all(change.linear.value == 0 for change in effect.changes):
        return [words.say("meaning.no_change", name=name, held=words.held(effect, False, again) if alone else "")]
    typical = words.found.scale == "prediction" or effect.form == "curve"
    said = _FORMS[effect.form](words, effect, words.held(effect, typical, again) if alone else Markup())
    if len(_known(effect)) < len(effect.changes):
        said.append(words.say("meaning.some_inestimable", count=len(effect.changes) - len(_known(effect))))
    if effect.made_from:
        said.append(words.say("meaning.made_from", name=name, sources=list(map(words.label, effect.made_from))))
    return said


def _known(effect: Effect) -> list[Change]:
    return [change for change in effect.changes if change.direction != "inestimable"]


def case_tables(words: Phrases) -> dict[str, str]:
    """A table's id for each predictor whose interaction has more cases than its sentences list. Slopes come first."""
    long = [
        effect
        for effect in sorted(words.found.effects, key=lambda effect: effect.groups)
        if len({change.where for change in effect.changes})
        > (_LISTED_CONDITIONS if effect.groups > 2 else _LISTED_SLOPES)
    ]
    return {effect.column: f"slopes_{number}" if number > 1 else "slopes" for number, effect in enumerate(long, 1)}


def tested(words: Phrases, test: TermTest | None) -> bool | None:
    """Whether a test rejects at the report's level; None where there is no test."""
    if test is None or math.isnan(test.p_value):
        return None
    return test.p_value < 1 - words.context.analysis.confidence


def _slope(words: Phrases, effect: Effect, held: Markup) -> list[Text]:
    changes, name = _known(effect), words.label(effect.column)
    first = words.claim(changes[0])
    # On the scale of predictions a step is worth more in some places than in others, so the place is named.
    local = words.found.scale == "prediction"
    step = words.phrase("instead", name=name, claim=first) if local else words.phrase("each", step=words.step(effect))
    if effect.partners:
        return [_conditional(words, effect, held, step)]
    return [words.say("meaning.change", held=held, claim=first, step=step), *_probability(words, effect, held)]


def _conditional(words: Phrases, effect: Effect, held: Markup, step: Markup) -> Text:
    changes, table = _known(effect), case_tables(words).get(effect.column)
    if len(changes) <= _LISTED_SLOPES:
        claims, closing = words.claims(changes, again=True)
        return words.say("meaning.conditional", held=held, step=step, claims=claims, closing=closing)
    low, high = (words.claim(pick(changes, key=lambda change: change.size.value)) for pick in (min, max))
    return words.say(
        "meaning.conditional_range", held=held, step=step, low=low, high=high, count=len(changes), table=table
    )


def _probability(words: Phrases, effect: Effect, held: Markup) -> list[Text]:
    """What an odds ratio amounts to."""
    changes = _known(effect)
    if not words.binary or not all(math.isfinite(change.before + change.after) for change in changes):
        return []
    claims = [words.claim(change) for change in changes]
    chances = words.predictions(changes[0].before, *(change.after for change in changes))
    places = list(zip(chances, [claims[0].start, *(claim.end for claim in claims)], strict=True))
    typical = bool(held) and words.found.scale != "prediction"
    return [words.say("meaning.probability", name=words.label(effect.column), places=places, typical=typical)]


def _groups(words: Phrases, effect: Effect, held: Markup) -> list[Text]:
    changes, name = _known(effect), words.label(effect.column)
    if effect.groups == 2:
        first = words.claim(changes[0])
        step = words.phrase("instead", name=name, claim=first)
        if effect.partners:
            return [_conditional(words, effect, held, step)]
        return [words.say("meaning.change", held=held, claim=first, step=step), *_probability(words, effect, held)]
    by_condition = [list(group) for _, group in groupby(changes, key=lambda change: change.where)]
    if len(by_condition) > _LISTED_CONDITIONS:
        return [_overall(words, "meaning.groups_vary", effect, held)]
    said = [
        words.say("meaning.groups", held=Markup() if i else held, name=name, claims=claims, closing=closing)
        for i, (claims, closing) in enumerate(map(words.claims, by_condition))
    ]
    if effect.partners:
        return said
    overall = [] if tested(words, effect.test) is None else [_overall(words, "meaning.groups_test", effect, Markup())]
    return [*said, *_probability(words, effect, held), *overall]


def _overall(words: Phrases, key: str, effect: Effect, held: Markup) -> Text:
    name, clear = words.label(effect.column), tested(words, effect.test)
    partners = list(map(words.label, effect.partners))
    return words.say(
        key,
        held=held,
        name=name,
        effect=effect,
        clear=clear,
        partners=partners,
        table=case_tables(words).get(effect.column),
    )


def _many_groups(words: Phrases, effect: Effect, held: Markup) -> list[Text]:
    said = [_overall(words, "meaning.many_groups", effect, held)]
    # The gap between the extremes of groups that may not differ at all would only measure noise.
    if effect.changes and tested(words, effect.test) is not False:
        claim, name = words.claim(effect.changes[0]), words.label(effect.column)
        said.append(words.say("meaning.extreme_groups", claim=claim, name=name, small=effect.small_groups))
    return said


def _unworded(words: Phrases, effect: Effect, held: Markup) -> list[Text]:
    drawn = effect.view is not None and any(math.isfinite(y) for trace in effect.view.traces for y in trace.fit)
    if not drawn or (effect.test.df == 0 and not effect.partners):
        return [words.say("meaning.inestimable", name=words.label(effect.column))]
    figure = "fit" if words.found.over_data else "effects"
    return [words.say("meaning.unworded", name=words.label(effect.column), terms=effect.terms, figure=figure)]


def dependence(words: Phrases, effect: Effect) -> list[Text]:
    """Whether the data bear out that a predictor's effect changes with its partners."""
    clear = tested(words, effect.interaction)
    if clear is None or withheld(words.context, effect):
        return []
    partners = list(map(words.label, effect.partners))
    return [words.say("meaning.dependence", partners=partners, clear=clear, effect=effect)]


def unadjusted(words: Phrases, effect: Effect) -> list[Text]:
    if math.isnan(effect.unadjusted) or withheld(words.context, effect) or not _known(effect):
        return []
    return [words.say("meaning.unadjusted", amount=words.amount(effect.unadjusted))]


_FORMS: dict[str, Callable[[Phrases, Effect, Markup], list[Text]]] = {
    "slope": _slope,
    "log_slope": _slope,
    "groups": _groups,
    "many_groups": _many_groups,
    "curve": curve,
    "unworded": _unworded,
}
