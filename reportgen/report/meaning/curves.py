"""A curve in words: its shape first, then the size of its main rises and falls."""

from __future__ import annotations

from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.quantities import range_text, setting_text
from reportgen.report.meaning.trust import uneven
from reportgen.results.effects import Course, Effect, Stretch

_LISTED_MOVES = 4
_THIN = 0.08  # of the rows


def shape(words: Phrases, effect: Effect, course: Course, held: Markup) -> Text:
    stretches, name = course.stretches, words.label(effect.column)
    if course.where:
        held = words.phrase("opening", held=held, when=words.when(course.where))
    facts: dict[str, Any] = {"held": held, "name": name}
    if len(stretches) == 1:
        (only,) = stretches
        if only.trend == "unclear":
            ends = (float(only.change.start.value), float(only.change.end.value))
            return words.say("curves.unclear", span=range_text(words.context, effect.column, *ends), **facts)
        bend = words.context.prose.markup(f"curves.{course.bend}") if course.bend else ""
        claim = words.claim(only.change, named=words.found.scale == "odds")
        return words.say("curves.monotone", move=_move(words, only), claim=claim, bend=bend, **facts)
    turns = [setting_text(words.context, stretch.change.end) for stretch in stretches[:-1]]
    if len(_moves(course)) > _LISTED_MOVES:
        return words.say("curves.wavy", count=len(_moves(course)) - 1, **facts)
    markup = words.context.prose.markup
    verbs = [markup(f"curves.verb_{stretch.trend}") for stretch in stretches]
    if stretches[-1].trend == "flat" and not uneven(words.context):  # flatness is judged by one spread
        verbs[-1] = markup("curves.verb_levels")
    middle = [markup("curves.leg", verb=verb, end=end) for verb, end in zip(verbs[1:], turns[1:], strict=False)]
    # A polynomial has to turn somewhere, and may do so where few rows can object.
    outer = {"first": stretches[0], "last": stretches[-1]} if len(_moves(course)) > 1 else {}
    thin = [end for end, part in outer.items() if part in _moves(course) and part.share < _THIN]
    caveat = markup("curves.thin", ends=thin) if thin else ""
    facts |= {"verbs": verbs, "turn": turns[0], "middle": Markup().join(middle), "caveat": caveat}
    if stretches[0] not in _moves(course):
        return words.say("curves.turning", **facts)
    claim = words.claim(stretches[0].change, named=words.found.scale == "odds")
    return words.say("curves.turning_sized", move=_move(words, stretches[0]), claim=claim, **facts)


def sizes(words: Phrases, effect: Effect) -> list[Text]:
    """Of the two largest moves of a curve that turns or levels off, unless its shape has given them."""
    course = effect.courses[0]
    if len(effect.courses) > 1 or len(course.stretches) == 1:
        return []
    largest = sorted(_moves(course), key=lambda stretch: -abs(stretch.change.linear.value))[:2]
    if len(_moves(course)) <= _LISTED_MOVES:
        largest = [move for move in largest if move is not course.stretches[0]]
    odds = words.found.scale == "odds"
    legs = [(_move(words, move), words.claim(move.change, named=odds)) for move in _moves(course) if move in largest]
    if not legs:
        return []
    (move, claim), *rest = legs
    second = words.context.prose.markup("curves.second_size", move=rest[0][0], claim=rest[0][1]) if rest else ""
    return [words.say("curves.sizes", name=words.label(effect.column), move=move, claim=claim, second=second)]


def _moves(course: Course) -> list[Stretch]:
    return [stretch for stretch in course.stretches if stretch.trend in ("rises", "falls")]


def _move(words: Phrases, stretch: Stretch) -> Markup:
    """As in "rises by 12 mpg". Odds give way to the probabilities that are drawn."""
    claim, markup = words.claim(stretch.change), words.context.prose.markup
    verb = markup(f"curves.verb_{stretch.trend}")
    if words.found.scale == "odds":
        return markup("curves.move_between", verb=verb, claim=claim)
    return markup("curves.move_fold" if claim.times else "curves.move_by", verb=verb, claim=claim)
