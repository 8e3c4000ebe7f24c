"""What the model means, in the user's labels and units."""

from __future__ import annotations

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.reading import intercept, is_clear
from reportgen.report.meaning.sentences import dependence, describe, unadjusted
from reportgen.report.meaning.trust import doubts, withheld

MAIN_FIGURES = ("fit", "effects", "coefficient_plot")

_SENTENCES = 3


def headline(context: Context) -> list[Text]:
    """The answer: about the focus if there is one, else about the strongest predictors."""
    words = Phrases(context)
    found = words.found
    focus = found.effect(found.focus)
    said = [words.say("meaning.focus_unused", name=words.label(found.focus))] if found.focus and not focus else []
    if not found.effects:
        return said + (intercept(words) or [words.say("meaning.no_predictors")])
    clear = [effect for effect in found.effects if is_clear(words, effect) or withheld(context, effect)]
    if not focus and not clear and len(found.predictors) > 1:
        return [*said, words.say("meaning.none_clear", count=len(found.predictors))]
    lead = focus or (clear or found.effects)[0]
    about = [lead]
    own = describe(words, lead, alone=True)
    said += own[:2] if len(own) > 1 else [*own, *dependence(words, lead), *unadjusted(words, lead)]
    second = next(
        (e for e in clear if e is not lead and len(e.changes) <= 1 and not e.partners and not withheld(context, e)),
        None,
    )
    if not focus and second and len(said) < _SENTENCES - bool(doubts(context, [lead, second], short=True)):
        about.append(second)
        said.append(describe(words, second, alone=True, again=True)[0])
    return [*said, *doubts(context, about, short=True)][:_SENTENCES]
