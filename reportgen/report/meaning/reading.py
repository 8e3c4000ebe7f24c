"""The model read term by term: the strongest predictors first, and the rest left to the table."""

from __future__ import annotations

import math

from reportgen.document.blocks import Block, Bullets, Paragraph
from reportgen.document.text import Styled, Text
from reportgen.report.context import sentences
from reportgen.report.meaning.curves import remarks
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.sentences import dependence, describe, tested, unadjusted
from reportgen.report.meaning.trust import doubts, rivalry, withheld
from reportgen.results.effects import Effect

_ALL_WORDED = 5  # with more predictors, those of unclear direction share one sentence
_MOST_WORDED = 10
_LONG_MODEL, _WORDED_IF_LONG = 12, 6


def is_directed(effect: Effect) -> bool:
    return any(change.direction in ("higher", "lower") for change in effect.changes)


def is_clear(words: Phrases, effect: Effect) -> bool:
    """Whether the data establish anything about this predictor."""
    directed = is_directed(effect)
    if (effect.form in ("slope", "log_slope") or effect.groups == 2) and not effect.partners:
        return directed
    return (directed and effect.form != "many_groups") or (
        effect.test.df > 0 and tested(words, effect.test) is not False
    )


def is_unclear(words: Phrases, effect: Effect) -> bool:
    estimable = effect.test.df > 0 and all(change.direction != "inestimable" for change in effect.changes)
    return estimable and not is_clear(words, effect) and not withheld(words.context, effect)


def worded(words: Phrases) -> list[Effect]:
    """The effects that get sentences of their own, the focus first."""
    found = words.found
    focus = found.effect(found.focus)
    others = [effect for effect in found.effects if effect is not focus]
    if len(found.predictors) > _ALL_WORDED:
        others = [effect for effect in others if not is_unclear(words, effect)]
    ordered = [*filter(None, [focus]), *_paired(others)]
    return ordered[: _WORDED_IF_LONG if len(found.predictors) > _LONG_MODEL else _MOST_WORDED]


def _paired(effects: list[Effect]) -> list[Effect]:
    """The sides of an interaction go together, with its slopes first."""
    first: dict[frozenset[str], int] = {}
    places = [first.setdefault(frozenset((e.column, *e.partners)), place) for place, e in enumerate(effects)]
    return [effect for _, effect in sorted(zip(places, effects, strict=True), key=lambda p: (p[0], p[1].groups))]


def reading(words: Phrases) -> list[Block]:
    found, effects = words.found, worded(words)
    closing = [*intercept(words), *doubts(words.context, effects or list(found.effects))]
    if len(found.predictors) <= 1:
        own = [text for effect in effects for text in (*describe(words, effect), *remarks(words, effect))]
        claimed = any(is_clear(words, effect) and not withheld(words.context, effect) for effect in effects)
        said = [*own, *[words.say("meaning.association")] * claimed, *closing]
        return [sentences(said or [words.say("meaning.no_predictors")])]
    levels = words.binary or found.scale == "prediction" or any(effect.form == "curve" for effect in effects)
    blocks: list[Block] = []
    if effects:
        blocks.append(Paragraph(words.say("meaning.introduction", levels=levels, found=found)))
        blocks.append(Bullets(tuple((_bullet(words, effect, effects[:i]),) for i, effect in enumerate(effects))))
    closing = [*_the_rest(words, effects), *closing]
    return [*blocks, sentences(closing)] if closing else blocks


def _bullet(words: Phrases, effect: Effect, earlier: list[Effect]) -> Paragraph:
    group = {effect.column, *effect.partners}
    repeated = any({other.column, *other.partners} == group for other in earlier)
    lead: Text = (Styled("strong", (f"{words.context.heading(effect.column)}.",)),)
    said = [*describe(words, effect), *([] if repeated else dependence(words, effect))]
    return sentences(
        [lead, *said, *unadjusted(words, effect), *rivalry(words.context, effect), *remarks(words, effect)]
    )


def _the_rest(words: Phrases, effects: list[Effect]) -> list[Text]:
    found = words.found
    left = [effect for effect in found.effects if effect not in effects]
    if len(found.predictors) == len(found.effects) and all(is_unclear(words, effect) for effect in left):
        return [words.say("meaning.unclear", names=[words.label(effect.column) for effect in left])] if left else []
    if not effects:
        return [words.say("meaning.none_clear", count=len(found.predictors))]
    return [words.say("meaning.left_to_table", count=len(found.predictors) - len(effects))]


def intercept(words: Phrases) -> list[Text]:
    point = words.found.intercept
    if point is None or any(withheld(words.context, effect) for effect in words.found.effects):
        return []
    estimate = point.prediction
    known = math.isfinite(estimate.low + estimate.high)
    limits = words.predictions(estimate.low, estimate.high, unit=False) if known else []
    interval = words.phrase("interval", ratio=None, kind=words.interval_kind(), limits=limits) if known else ""
    (value,) = words.predictions(estimate.value)
    return [words.say("meaning.intercept", when=words.when(point.at), value=value, interval=interval)]
