"""What the model means, in the user's labels and units."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.reading import intercept, is_clear, is_directed, is_unclear
from reportgen.report.meaning.sentences import dependence, describe, unadjusted
from reportgen.report.meaning.trust import hedge, overlap, rivalry, withheld
from reportgen.results.effects import Effect

MAIN_FIGURES = ("fit", "effects", "coefficient_plot")


def headline(context: Context, room: int) -> list[Text]:
    """The answer, in about `room` sentences: on the focus if there is one, else on the strongest predictors."""
    words = Phrases(context)
    found = words.found
    focus = found.effect(found.focus)
    said = [words.say("meaning.focus_unused", name=words.label(found.focus))] if found.focus and not focus else []
    if not found.effects:
        return said + (intercept(words) or [words.say("meaning.no_predictors")])
    clear = [effect for effect in found.effects if is_clear(words, effect) or withheld(context, effect)]
    if not focus and not clear and len(found.predictors) > 1:
        if not any(is_unclear(words, effect) for effect in found.effects):
            return said + describe(words, found.effects[0])
        said.append(words.say("meaning.none_clear", count=len(found.predictors)))
        return said + overlap(context, list(found.effects))
    lead = focus or _best_told(context, (clear or found.effects)[0])
    said += _about(words, lead)
    hedges = [*rivalry(context, lead), *hedge(context, lead)][:1]
    # Other doubts are left to the list of limits that follows.
    said += hedges[: max(room - len(said), 0)]
    simple = (e for e in clear if e is not lead and len(e.changes) == 1 and not e.partners and e.groups <= 2)
    second = next((effect for effect in simple if not withheld(context, effect)), None)
    if not focus and second and not hedges and len(said) < room:
        said.append(describe(words, second, alone=True, again=True)[0])
    if len(said) < min(room, 2) and lead in clear and not withheld(context, lead):
        said.append(words.say("meaning.association"))
    return said


def _about(words: Phrases, effect: Effect) -> list[Text]:
    own = describe(words, effect, alone=True)
    if len(own) == 1:
        return [*own, *dependence(words, effect), *unadjusted(words, effect)]
    if effect.partners:
        return own  # half of an interaction's cases would mislead
    # Beside a clear difference between groups, their joint test adds nothing.
    return own[: 1 if effect.form == "groups" and not words.binary and is_directed(effect) else 2]


def _best_told(context: Context, effect: Effect) -> Effect:
    """An interaction is clearest as a slope, or a difference of two groups, in each of the partner's cases."""
    sides = [other for other in context.analysis.interpretation.effects if other.column in effect.partners]
    return min([effect, *sides], key=lambda side: (side.form == "unworded", side.groups))
