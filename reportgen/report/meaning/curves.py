"""A curve in words: its shape first, then the size of each rise and fall."""

from __future__ import annotations

import math

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.quantities import range_text, setting_text
from reportgen.results.effects import Course, Effect, Stretch

_LISTED_MOVES = 4
_THIN = 0.08  # of the rows


def curve(words: Phrases, effect: Effect, held: Markup) -> list[Text]:
    said: list[Text] = []
    for course in effect.courses:
        said.append(_shape(words, effect, course, Markup() if said else held))
        moves = [stretch for stretch in course.stretches if stretch.trend in ("rises", "falls")]
        if len(moves) > _LISTED_MOVES or (moves and len(effect.courses) > 1):
            moves = [max(moves, key=lambda stretch: abs(stretch.change.linear.value))]
        if moves and len(course.stretches) > 1 and len(effect.courses) <= 2:
            said.append(_sizes(words, moves))
    return said


def _shape(words: Phrases, effect: Effect, course: Course, held: Markup) -> Text:
    stretches = course.stretches
    facts = {"held": held, "name": words.label(effect.column), "when": words.when(course.where)}
    if len(stretches) == 1:
        change = stretches[0].change
        span = range_text(words.context, effect.column, float(change.start.value), float(change.end.value))
        known = math.isfinite(change.before)
        if stretches[0].trend == "unclear":
            return words.say("curves.unclear", span=span, **facts)
        return words.say(
            "curves.monotone",
            trend=stretches[0].trend,
            bend=course.bend,
            claim=words.claim(change),
            known=known,
            **facts,
        )
    if sum(stretch.trend in ("rises", "falls") for stretch in stretches) > _LISTED_MOVES:
        turns = [setting_text(words.context, stretch.change.end) for stretch in stretches[:-1]]
        return words.say("curves.wavy", turns=turns, **facts)
    legs = [(stretch.trend, setting_text(words.context, stretch.change.end)) for stretch in stretches]
    # A polynomial has to turn somewhere, and may do so where few rows can object.
    ends = {"first": stretches[0], "last": stretches[-1]}
    thin = [(end, part.share) for end, part in ends.items() if part.trend in ("rises", "falls") and part.share < _THIN]
    turning = sum(stretch.trend in ("rises", "falls") for stretch in stretches) > 1
    return words.say("curves.turning", legs=legs, thin=thin if turning else [], **facts)


def _sizes(words: Phrases, moves: list[Stretch]) -> Text:
    legs = [(move.trend, words.claim(move.change), math.isfinite(move.change.before)) for move in moves]
    return words.say("curves.sizes_odds" if words.found.scale == "odds" else "curves.sizes", legs=legs)


def remarks(words: Phrases, effect: Effect) -> list[Text]:
    """What the reader needs to match the curve with the table."""
    said = []
    if effect.carries:
        names = list(map(words.label, effect.carries))
        said.append(words.say("curves.carries", names=names, name=words.label(effect.column)))
    if not math.isnan(effect.edf):
        said.append(words.say("curves.edf", edf=effect.edf))
    return said
