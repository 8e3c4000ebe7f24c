"""What the data establish about a predictor, and from which side an interaction is best told."""

from __future__ import annotations

import re

from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import bent, withheld
from reportgen.results.effects import Change, Effect

LISTED_CHANGES = 2  # more than these go into a table
LISTED_MEANS = 8
# An experiment is not about its blocks, however much they differ.
_BLOCKS = re.compile(r"(block|rep|replicate|subj|subject)s?", re.IGNORECASE)


def is_nuisance(words: Phrases, effect: Effect) -> bool:
    """Whether a factor is there to be held fixed, as states, years and blocks are."""
    many = effect.groups > LISTED_MEANS and not effect.trend and not effect.treatment
    blocks = words.experiment and bool(_BLOCKS.fullmatch(words.label(effect.column)))
    return many or blocks or (effect.column == words.model.cluster and effect.groups > 0)


def estimable(effect: Effect) -> list[Change]:
    return [change for change in effect.changes if change.direction != "inestimable"]


def is_directed(effect: Effect) -> bool:
    return any(change.direction in ("higher", "lower") for change in effect.changes)


def is_clear(words: Phrases, effect: Effect) -> bool:
    """Whether the data establish anything about this predictor."""
    if bent(words.context, effect):
        return True
    if effect.average and not words.varies(effect):
        return is_clear(words, effect.average)
    if (effect.form in ("slope", "log_slope") or effect.groups == 2) and not effect.partners:
        return is_directed(effect)
    rejected = words.rejects(effect.test)
    if rejected is None:
        return is_directed(effect) or effect.test.df > 0
    return rejected or (bool(effect.partners) and bool(words.rejects(effect.interaction)))


def is_inestimable(effect: Effect) -> bool:
    return effect.groups == 1 or (bool(effect.changes) and all(c.direction == "inestimable" for c in effect.changes))


def is_unclear(words: Phrases, effect: Effect) -> bool:
    estimable = effect.test.df > 0 and all(change.direction != "inestimable" for change in effect.changes)
    return estimable and not is_clear(words, effect) and not withheld(words.context, effect)


def told_side(words: Phrases, effect: Effect) -> Effect:
    """An interaction is clearest as a slope, or a difference of two groups, in each of the partner's cases."""
    sides = [other for other in words.found.effects if other is effect or other.column in effect.partners]

    def awkwardness(side: Effect) -> tuple[bool, bool, int, bool]:
        asked_for = side.column == words.found.focus and side.groups <= 2
        idle = side.groups > 2 and side.average is not None and not is_clear(words, side.average)
        return side.form == "unworded" or side.disjoint, not asked_for, side.groups, idle

    return min(sides, key=awkwardness)


def is_mixed(words: Phrases, effect: Effect) -> bool:
    """Whether an effect that varies is missing, or reversed, in some of its cases. Its average then misleads."""
    return words.varies(effect) and effect.groups <= 2 and len({change.direction for change in effect.changes}) > 1


def is_averaged(words: Phrases, effect: Effect) -> bool:
    """Whether an effect is worded as its average: its cases do not clearly differ, or its partner tells them."""
    if effect.average is None:
        return False
    few = len(effect.changes) <= LISTED_CHANGES
    by_case = effect.groups <= 2 and (told_side(words, effect) is effect or few or is_mixed(words, effect))
    return not (words.varies(effect) and by_case)


def is_told_by_partner(words: Phrases, effect: Effect) -> bool:
    """Whether all that is clear about a predictor is how it changes its partner's effect."""
    if effect.average is None or effect.column == words.found.focus or told_side(words, effect) is effect:
        return False
    idle = is_averaged(words, effect) or len(effect.changes) > LISTED_CHANGES
    return words.varies(effect) and idle and not is_clear(words, effect.average)


def is_sampled(words: Phrases, effect: Effect) -> bool:
    """Whether its cases are values of one number. They are then examples, not a range: the effect runs on beyond."""
    partner = words.found.effect(effect.partners[0]) if len(effect.partners) == 1 else None
    return effect.groups <= 2 and partner is not None and not partner.groups


def unclear_cases(words: Phrases, effect: Effect) -> list[Change]:
    """Those of a partner's three groups that are left to a table, so that the words keep to the clear ones."""
    listed = len(effect.partners) == 1 and len(effect.changes) == 3 and not is_sampled(words, effect)
    return [change for change in effect.changes if change.direction == "unclear" and listed and is_directed(effect)]


def case_tables(words: Phrases) -> dict[str, str]:
    """A table's id for each predictor with more contrasts than a sentence lists, unless they are its coefficients."""
    long = [
        effect
        for effect in words.found.effects
        if len(effect.changes) > LISTED_CHANGES and not all(change.coefficient for change in effect.changes)
    ]
    long.sort(key=lambda effect: (is_averaged(words, effect), effect.groups))
    return {effect.column: f"slopes_{number}" if number > 1 else "slopes" for number, effect in enumerate(long, 1)}


def shared_terms(words: Phrases, effect: Effect) -> set[str]:
    """Those in which it is multiplied by a partner."""
    theirs = {term for one in words.found.effects if one.column in effect.partners for term in one.terms}
    return theirs.intersection(effect.terms)
