"""A curve in words: the rises and falls that the data bear out, then its height at a few values."""

from __future__ import annotations

import math

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import failed, uneven
from reportgen.report.quantities import value_text
from reportgen.results.effects import Course, Effect, Setting

_LISTED_MOVES = 4
_VAST = 1e4  # an odds ratio
_RIPPLE = 0.2  # of the main move
_THIN, _AMPLE = 0.08, 0.4  # of the rows


def shape(words: Phrases, effect: Effect, course: Course, held: Markup) -> Text:
    context, name = words.context, words.label(effect.column)
    earlier, (main, *later) = course.stretches[: course.main], course.stretches[course.main :]
    if course.where:
        held = words.phrase("opening", held=held, when=words.when(course.where))
    if main.trend == "unclear":
        return words.say("curves.unclear", held=held, name=name)
    if len(course.stretches) > _LISTED_MOVES:
        return words.say("curves.wavy", held=held, name=name)

    def place(setting: Setting) -> Markup:
        value = float(setting.value)
        if abs(value) < 100 and context.variable(effect.column).kind != "date":
            value = float(f"{value:.{words.numbers.digits}g}")  # an end of the data, as the table of the data gives it
        text = value_text(context, effect.column, value)
        return context.prose.markup("curves.place", value=text, edge=setting.value in course.span)

    # Flatness is judged by one spread for all the rows.
    later = [part for part in later if part.trend != "unclear" and not (part.trend == "flat" and uneven(context))]
    misfit = (finding := failed(context, "non_linearity")) and finding.facts.get("column") == effect.column
    # A curve of the wrong form may turn where the data do not.
    doubtful = [part for part in later if misfit and part.share < _AMPLE and math.isnan(effect.edf)]
    later = [part for part in later if part not in doubtful]
    legs = [(part.trend, place(part.change.end) if part.change.end.value != course.span[1] else "") for part in later]
    ends = [place(main.change.start), place(main.change.end)]
    # A polynomial has to turn somewhere, and may do so where few rows can object.
    thin = bool(later) and later[-1].trend != "flat" and later[-1].share < _THIN
    facts: dict[str, object] = {
        "trend": main.trend,
        "ends": ends,
        "legs": legs,
        "thin": thin,
        "bend": None if legs else course.bend,
    }
    # A ripple on the way is not worth the same words as the moves on either side of it.
    large = [part for part in earlier if abs(part.change.linear.value) >= _RIPPLE * abs(main.change.linear.value)]
    earlier = tuple(large) if len(earlier) > 1 and earlier[-1] in large else earlier
    facts["before"] = [part.trend.removesuffix("s") for part in earlier if part.trend != "unclear"]
    facts["open"] = not (legs or misfit) and main.change.end.value != course.span[1]
    facts["doubtful"] = doubtful[0].trend if doubtful and not legs and doubtful[0].trend != "flat" else None
    facts["turned"] = facts["before"] == ["rise" if main.trend == "falls" else "fall"]
    if _runs_to_certainty(words, course):
        held = words.held(effect, typical=True)
        held = words.phrase("opening", held=held, when=words.when(course.where)) if course.where else held
        return words.say("curves.to_certainty", held=held, name=name, claim=words.claim(main.change), **facts)
    return words.say("curves.shape", held=held, name=name, claim=words.claim(main.change), **facts)


def _runs_to_certainty(words: Phrases, course: Course) -> bool:
    """The odds ratio of such a move is astronomical, and only the probabilities mean anything."""
    moves = [part for part in course.stretches if part.trend in ("rises", "falls")]
    lone = words.found.scale == "odds" and words.predicts and (len(moves) == 1 or bool(course.where))
    main = course.stretches[course.main]
    return lone and any(main is move for move in moves) and not 1 / _VAST < main.change.size.value < _VAST


def heights(words: Phrases, effect: Effect) -> list[Text]:
    if len(effect.courses) > 1 or len(points := effect.courses[0].points) < 2 or not words.predicts:
        return []
    if _runs_to_certainty(words, effect.courses[0]):
        return []  # its two ends have been given
    if all(part.trend == "unclear" for part in effect.courses[0].stretches):
        return []  # heights would show a move that has just been called noise
    seen = (one for one in words.context.analysis.exploration.numbers if one.name == words.response.name)
    if any(one.minimum >= 0 > value for one in seen for _, value in points):
        return []  # the curve strays where the response cannot go
    places = [value_text(words.context, effect.column, float(at.value), not n) for n, (at, _) in enumerate(points)]
    pairs = list(zip(words.predictions(*(value for _, value in points)), places, strict=True))
    held = words.held(effect, typical=True)
    return [words.say("curves.heights", held=held, name=words.label(effect.column), points=pairs)]
