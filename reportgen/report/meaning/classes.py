"""What a predictor does to the probabilities of several classes, which the odds of one against another do not say."""

from __future__ import annotations

import numpy as np

from reportgen.document.text import Text
from reportgen.report.meaning.evidence import is_clear
from reportgen.report.meaning.levels import level_in_words
from reportgen.report.meaning.phrases import Phrases
from reportgen.results.effects import Effect


def class_shift(words: Phrases, effect: Effect) -> list[Text]:
    """The class that gains most and the one that loses most: between the quartiles, or the two most unlike groups."""
    view = effect.view
    if view is None or effect.partners or not view.traces[0].classes or not is_clear(words, effect):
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
    if not np.isfinite(after - before).all():
        return []
    moves = [
        (f"“{words.response.level_label(str(classes[k].where[0].value))}”", *words.predictions(before[k], after[k]))
        for k in (np.argmax(after - before), np.argmin(after - before))
    ]
    start, end = (level_in_words(words.context, setting) for setting in ends)
    facts = {"held": words.held(effect, typical=True), "name": words.label(effect.column), "grouped": bool(view.groups)}
    return [words.say("models/multinomial.shift", moves=moves, start=start, end=end, **facts)]
