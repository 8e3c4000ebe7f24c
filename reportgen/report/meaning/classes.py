"""What a predictor does to the probabilities of several classes, which the odds of one against another do not say."""

from __future__ import annotations

import numpy as np

from reportgen.document.text import Text
from reportgen.report.meaning.levels import level_in_words, people
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import withheld
from reportgen.results.effects import Effect, TermTest

_SHIFTED = 2  # predictors


def matters_to_any_outcome(words: Phrases, effect: Effect) -> bool:
    return any(words.rejects(TermTest(effect.test.df, words.model.term_p_value(term))) for term in effect.terms)


def across_classes(words: Phrases) -> list[Text]:
    """Page one of a multinomial model, by the tests over all its classes. Empty where a predictor cannot be so told."""
    effects, tests = words.found.effects, words.model.anova.type2 if words.model.anova else ()
    size = {row.term: row.statistic - row.df for row in tests}
    clear = [effect for effect in effects if matters_to_any_outcome(words, effect)]
    clear.sort(key=lambda effect: (effect.column != words.found.focus, -max(size.get(t, 0) for t in effect.terms)))
    shifts = [_shift(words, effect, again=place > 0) for place, effect in enumerate(clear[:_SHIFTED])]
    asked = words.found.effect(words.found.focus)
    if not (shifts and all(shifts)) or (asked and asked not in clear) or len(effects) < len(words.found.predictors):
        return []
    names = [words.label(effect.column) for effect in clear]
    unclear = [words.label(effect.column) for effect in effects if effect not in clear]
    p_value = max(min(words.model.term_p_value(term) for term in effect.terms) for effect in clear)
    tested = words.say("models/multinomial.related", names=names, unclear=unclear, p=p_value)
    return [tested, *(text for shift in shifts for text in shift)]


def unrelated_to_any(words: Phrases) -> list[Text]:
    """Where the test over all the classes finds nothing, the odds of any one pair are beside the point."""
    effects = words.found.effects
    p_values = [words.model.term_p_value(term) for effect in effects for term in effect.terms]
    tested = all(words.rejects(TermTest(1, p_value)) is False for p_value in p_values)
    if not tested or len(effects) < len(words.found.predictors) or any(withheld(words.context, e) for e in effects):
        return []
    names = [words.label(effect.column) for effect in effects]
    return [words.say("models/multinomial.unrelated", names=names, p=min(p_values), several=len(p_values) > 1)]


def _shift(words: Phrases, effect: Effect, again: bool) -> list[Text]:
    """The class that gains most and the one that loses most: between the quartiles, or the two most unlike groups."""
    view = effect.view
    if view is None or effect.partners or not view.traces[0].classes or withheld(words.context, effect):
        return []
    classes, x = view.traces[0].classes, view.traces[0].x
    chances = np.array([one.fit for one in classes])
    if view.groups:
        apart = np.abs(chances[:, :, None] - chances[:, None, :]).sum(axis=0)
        first, last = sorted(np.unravel_index(np.nan_to_num(apart).argmax(), apart.shape))
        ends, (before, after) = [view.groups[first], view.groups[last]], chances[:, [first, last]].T
    elif effect.widest:
        ends = [effect.widest.start, effect.widest.end]
        before, after = np.array([np.interp([float(end.value) for end in ends], x, own) for own in chances]).T
    else:
        return []
    # Among very many classes only the commonest are traced, and the one that moves may not be among them.
    if not np.isfinite(after - before).all() or not np.isclose(before.sum(), 1):
        return []
    gain = np.arcsin(np.sqrt(after)) - np.arcsin(np.sqrt(before))  # on which 2% to 11% is more than 40% to 52%
    moves = [
        (f"“{words.response.level_label(str(classes[k].where[0].value))}”", *words.predictions(before[k], after[k]))
        for k in (np.argmax(gain), np.argmin(gain))
    ]
    start, end = (level_in_words(words.context, setting) for setting in ends)
    sexes = [people(words.context, setting) for setting in ends] if view.groups else [None]
    held = words.held(effect, typical=True)
    held = words.phrase("held_likewise") if again and held == words.phrase("held_typical") else held
    facts = {"held": held, "name": words.label(effect.column), "grouped": bool(view.groups)}
    return [
        words.say(
            "models/multinomial.shift", moves=moves, sexes=sexes if all(sexes) else None, start=start, end=end, **facts
        )
    ]
