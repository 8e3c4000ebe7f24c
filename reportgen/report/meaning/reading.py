"""The model read term by term: what page one has not said, the strongest predictors first."""

from __future__ import annotations

from itertools import pairwise

from reportgen.document.blocks import Block, Bullets
from reportgen.document.text import Text
from reportgen.report.context import sentences
from reportgen.report.meaning.answer import Answer, answer, inconclusive, none_clear
from reportgen.report.meaning.evidence import is_clear, is_inestimable, is_told_by_partner, is_unclear, told_side
from reportgen.report.meaning.interactions import dependence, separately
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.sentences import (
    describe,
    details,
    inestimable,
    intercept,
    remarks,
    unadjusted,
)
from reportgen.report.meaning.trust import rivalry
from reportgen.results.effects import Effect

_UNCLEAR_WORDED = 2  # more predictors of unclear direction than these share one sentence
_MOST_WORDED = 6
_IN_A_PARAGRAPH = 3  # predictors; more make a list


def worded(words: Phrases) -> list[Effect]:
    """The effects that get sentences of their own, the focus first, and the sides of an interaction together."""
    found = words.found
    focus = found.effect(found.focus)
    others = [effect for effect in found.effects if effect is not focus and not is_inestimable(effect)]
    unclear = [effect for effect in others if is_unclear(words, effect)]
    others = [effect for effect in others if effect not in unclear] + (
        unclear if len(unclear) <= _UNCLEAR_WORDED else []
    )
    circles = [_circle(effect) for effect in others]
    others.sort(key=lambda effect: circles.index(_circle(effect)))
    ranked = [*filter(None, [focus]), *others]
    return ranked if len(ranked) <= _MOST_WORDED + 1 else ranked[:_MOST_WORDED]


def _circle(effect: Effect) -> set[str]:
    return {effect.column, *effect.partners}


def reading(words: Phrases) -> list[Block]:
    found, report = words.found, words.context.job.spec.report
    summarised = words.context.summarised
    told = answer(words) if summarised else Answer()
    effects = [effect for effect in worded(words) if effect not in told.unclear or effect.reversed]
    # An interaction is tested once, and page one may have done so from the other side.
    tested = [_circle(effect) for effect in told.effects if set(dependence(words, effect)) & set(told.sentences)]
    leads: list[Text] = []
    rest = []
    sized = [effect for effect in effects if effect not in told.effects and not is_told_by_partner(words, effect)]
    listed = len(sized) > _IN_A_PARAGRAPH
    after_raw = [later for effect, later in pairwise(sized) if unadjusted(words, effect)]
    for effect in effects:
        said = []
        if effect in sized:
            # What is held fixed is said once, unless its values matter or an unadjusted estimate came between.
            alone = not listed and (effect is sized[0] or found.scale == "prediction" or effect in after_raw)
            said = [describe(words, effect, alone, again=bool(told.effects)), *unadjusted(words, effect)]
        if effect is effects[0] or effect.form == "curve" or (effect.groups > 2 and effect in (*told.effects, *sized)):
            said += details(words, effect)
        if _circle(effect) not in tested:
            said += dependence(words, effect)
            tested.append(_circle(effect))
        if effect is told_side(words, effect) and not any(
            s in told.sentences for e in effects for s in separately(words, e)
        ):
            said += separately(words, effect)
        said += [*rivalry(words.context, effect), *remarks(words, effect)]
        said = [text for text in said if text not in told.sentences]
        if effect in sized:
            rest.append(sentences(said))
        else:
            leads += said
    closing = [
        text for text in _the_rest(words, [*effects, *told.effects, *told.unclear]) if text not in told.sentences
    ]
    if report.preset == "coursework" or [effect.form for effect in found.effects] in ([], ["slope"]):
        closing += [text for text in intercept(words) if text not in told.sentences]
    if not summarised and not words.experiment and any(is_clear(words, effect) for effect in effects):
        closing.append(words.say("meaning.association"))
    if not listed:
        paragraph = sentences([*leads, *(part.text for part in rest), *closing])
        return [paragraph] if paragraph.text else []
    opening = words.say("meaning.introduction_typical" if found.scale == "prediction" else "meaning.introduction")
    blocks: list[Block] = [sentences([*leads, opening]), Bullets(tuple((part,) for part in rest))]
    return [*blocks, sentences(closing)] if closing else blocks


def _the_rest(words: Phrases, said: list[Effect]) -> list[Text]:
    found = words.found
    aliased = [effect for effect in found.effects if effect not in said and is_inestimable(effect)]
    left = [effect for effect in found.effects if effect not in said and effect not in aliased]
    closing = [inestimable(words, aliased)] if aliased else []
    count = len(left) + len(found.predictors) - len(found.effects) if found.effects else 0
    if not count:
        return closing
    if not said:
        return [none_clear(words, left), *closing]
    if count == len(left) and all(is_unclear(words, effect) for effect in left):
        return [inconclusive(words, left), *closing]
    return closing
