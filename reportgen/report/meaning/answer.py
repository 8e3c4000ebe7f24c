"""Which sentences make up the answer on page one."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from reportgen.document.text import Text
from reportgen.report.meaning.evidence import (
    is_averaged,
    is_clear,
    is_inestimable,
    is_nuisance,
    is_told_by_partner,
    is_unclear,
    told_side,
)
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.sentences import (
    dependence,
    describe,
    details,
    directions,
    inestimable,
    intercept,
    other_courses,
    unadjusted,
)
from reportgen.report.meaning.trust import hedge, overlap, rivalry, withheld
from reportgen.results.effects import Effect

_FEW_PREDICTORS = 3
_NAMED_UNCLEAR = 5
_PLAIN = 0.001  # a p-value


@dataclass
class Answer:
    sentences: list[Text] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)  # those whose sizes it gives


def answer(words: Phrases, room: int) -> Answer:
    """The focus, the largest effect and a reversal are told whatever the room. Lesser things fill what is left."""
    context, found, told = words.context, words.found, Answer()
    focus = found.effect(found.focus)
    if not found.effects:
        return told if found.predictors else Answer(intercept(words) or [words.say("meaning.no_predictors")])
    if found.focus and not focus:
        told.sentences.append(words.say("meaning.focus_unused", name=words.label(found.focus)))
    clear = [effect for effect in found.effects if is_clear(words, effect) or withheld(context, effect)]
    unclear = [effect for effect in found.effects if is_unclear(words, effect)]
    focus = focus or next((effect for effect in found.effects if effect.treatment), None)
    if not focus and not clear and unclear and len(found.predictors) > 1:
        told.sentences += [none_clear(words, unclear), *overlap(context, unclear)]
        return told

    if not focus and all(map(is_inestimable, found.effects)):
        told.sentences.append(inestimable(words, list(found.effects)))
        return told

    def tell(effect: Effect) -> None:
        if effect not in told.effects:
            # After two sentences that say what is held fixed, a third need not, unless the values matter.
            alone = len(told.effects) < 2 or found.scale == "prediction"
            told.sentences += [describe(words, effect, alone, again=bool(told.effects))]
            told.sentences += [*other_courses(words, effect), *unadjusted(words, effect)]
            told.effects.append(effect)

    def offer(sentences: list[Text]) -> None:
        told.sentences += sentences[: max(room - len(told.sentences), 0)]

    # A predictor that separates the outcomes is the strongest of all, though its Wald test says otherwise.
    clear.sort(key=lambda effect: not withheld(context, effect))
    strongest = min([*clear, *unclear, *found.effects], key=lambda effect: is_nuisance(words, effect))
    clear = [effect for effect in clear if not is_nuisance(words, effect)] or ([] if focus else clear[:1])
    if is_told_by_partner(words, strongest):
        strongest = told_side(words, strongest)
    lead = focus or strongest
    # A partner's overall effect is part of the answer. A plain gap between two groups comes before their slopes.
    partners = [e for e in clear if e.column in lead.partners and e.average and is_clear(words, e.average)]
    partners = [e for e in partners if is_averaged(words, e) and not found.focus and _overlaps(lead)][:1]
    plain = [e for e in partners if e.groups == 2 and e.average and e.average.test.p_value < _PLAIN and not focus]
    for effect in (*plain, lead):
        tell(effect)
    if lead.courses:
        told.sentences += details(words, lead)
    if lead.partners and not found.focus and words.varies(side := told_side(words, lead)):
        tell(side)
    offer(dependence(words, told.effects[-1]))
    for effect in partners:
        tell(effect)
    if lead in clear:
        offer([*rivalry(context, lead), *hedge(context, lead)][:1])
    if strongest in clear and strongest.column not in lead.partners:
        tell(strongest)
    few = len(found.predictors) <= _FEW_PREDICTORS
    reversals = [e for e in found.effects if e.reversed and (few or e in clear) and not withheld(context, e)]
    if reversals and not any(effect.reversed for effect in told.effects):
        tell(reversals[0])
    if not lead.courses and told.effects == [lead] and (focus or clear == [lead]):
        offer(details(words, lead))
    for effect in [] if found.focus else clear:
        simple = not words.varies(effect) and math.isnan(effect.unadjusted) and effect.form != "unworded"
        wanted = len(told.effects) < 2 or effect.groups == 2  # a gap between two groups is quickly told
        if simple and wanted and len(told.sentences) < room and not withheld(context, effect):
            tell(effect)
    named = {name for effect in told.effects for name in (effect.column, *effect.partners)}
    told.sentences += directions(words, [effect for effect in clear if effect.column not in named])
    left = [e for e in unclear if e not in told.effects and not e.partners and not is_nuisance(words, e)]
    if 0 < len(left) <= _NAMED_UNCLEAR and not (
        found.focus or context.analysis.comparison or found.predictors[len(found.effects) :]
    ):
        names = [words.label(effect.column) for effect in left]
        told.sentences.append(words.say("meaning.unclear", names=names, experiment=words.experiment))
    return told


def _overlaps(effect: Effect) -> bool:
    """Whether its partner's groups share some of its values. If not, their average gap is an extrapolation."""
    spans = [trace.x for trace in effect.view.traces] if effect.view else []
    return not spans or bool(max(x.min() for x in spans) < min(x.max() for x in spans))


def none_clear(words: Phrases, unclear: list[Effect]) -> Text:
    names = [words.label(effect.column) for effect in unclear]
    if len(names) > _FEW_PREDICTORS and len(names) in (len(words.found.predictors), len(words.found.effects)):
        return words.say("meaning.none_clear", count=len(words.found.predictors))
    return words.say("meaning.each_unclear", names=names)
