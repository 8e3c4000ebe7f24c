"""The model read term by term: what page one has not said, the strongest predictors first."""

from __future__ import annotations

from reportgen.document.blocks import Block, Bullets
from reportgen.document.text import Text
from reportgen.report.context import Context, sentences
from reportgen.report.meaning.answer import Answer, answer, none_clear
from reportgen.report.meaning.evidence import is_clear, is_unclear
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.sentences import dependence, describe, details, intercept, remarks, unadjusted
from reportgen.report.meaning.trust import rivalry
from reportgen.results.effects import Effect

_ALL_WORDED = 2  # with more predictors, those of unclear direction share one sentence
_MOST_WORDED = 6
_IN_A_PARAGRAPH = 3  # predictors; more make a list


def answer_room(context: Context) -> int:
    """The sentences that page one has for the effects, beside those on how well the model fits or predicts."""
    return 2 if context.analysis.comparison else 3


def worded(words: Phrases) -> list[Effect]:
    """The effects that get sentences of their own, the focus first, and the sides of an interaction together."""
    found = words.found
    focus = found.effect(found.focus)
    others = [effect for effect in found.effects if effect is not focus]
    if len(found.predictors) > _ALL_WORDED:
        others = [effect for effect in others if not is_unclear(words, effect)]
    circles = [_circle(effect) for effect in others]
    others.sort(key=lambda effect: circles.index(_circle(effect)))
    return [*filter(None, [focus]), *others][:_MOST_WORDED]


def _circle(effect: Effect) -> set[str]:
    return {effect.column, *effect.partners}


def reading(words: Phrases) -> list[Block]:
    found, report = words.found, words.context.job.spec.report
    summarised = report.summary and (report.sections is None or any(s.use == "summary" for s in report.sections))
    told = answer(words, answer_room(words.context)) if summarised else Answer()
    effects = worded(words)
    # An interaction is tested once, and page one may have done so from the other side.
    tested = [_circle(effect) for effect in told.effects if set(dependence(words, effect)) & set(told.sentences)]
    parts = []
    for effect in effects:
        said = [] if effect in told.effects else [describe(words, effect), *unadjusted(words, effect)]
        if effect is effects[0] or effect.form == "curve":
            said += details(words, effect)
        if _circle(effect) not in tested:
            said += dependence(words, effect)
            tested.append(_circle(effect))
        said += [*rivalry(words.context, effect), *remarks(words, effect)]
        parts.append([text for text in said if text not in told.sentences])
    sized = [effect for effect in effects if effect not in told.effects]
    opening = [_introduction(words, bool(told.effects))] if sized and len(found.predictors) > 1 else []
    closing = _the_rest(words, [*effects, *told.effects]) if effects or not told.sentences else []
    if len(found.predictors) <= _ALL_WORDED:
        closing += [text for text in intercept(words) if text not in told.sentences]
    if not summarised and not words.experiment and any(is_clear(words, effect) for effect in effects):
        closing.append(words.say("meaning.association"))
    paragraphs = [sentences(part) for part in parts if part]
    if len(paragraphs) <= _IN_A_PARAGRAPH:
        blocks = [sentences([*opening, *(part.text for part in paragraphs), *closing])]
        return [block for block in blocks if block.text]
    listed = Bullets(tuple((part,) for part in paragraphs))
    return [*([sentences(opening)] if opening else []), listed, *([sentences(closing)] if closing else [])]


def _introduction(words: Phrases, more: bool) -> Text:
    typical = words.found.scale == "prediction" or (words.binary and any(e.courses for e in words.found.effects))
    return words.say("meaning.introduction_typical" if typical else "meaning.introduction", more=more)


def _the_rest(words: Phrases, said: list[Effect]) -> list[Text]:
    found = words.found
    left = [effect for effect in found.effects if effect not in said]
    if not said:
        return [none_clear(words, left)] if left else []
    if len(found.predictors) == len(found.effects) and all(is_unclear(words, effect) for effect in left):
        return [words.say("meaning.unclear", names=[words.label(effect.column) for effect in left])] if left else []
    count = len(found.predictors) - len({effect.column for effect in said})
    return [words.say("meaning.left_to_table", count=count)]
