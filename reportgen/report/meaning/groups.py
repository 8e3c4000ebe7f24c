"""A factor in words: two groups, arms against a reference, a trend, or a test with the groups' predictions."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text, plain
from reportgen.formula.natural_order import inherent_order
from reportgen.report.context import sentences
from reportgen.report.meaning.events import Event, is_case_control, is_clause, is_noun, known_event
from reportgen.report.meaning.evidence import LISTED_CHANGES, case_tables, estimable, is_directed
from reportgen.report.meaning.levels import are_names, level_in_words, lone_level, names_groups, people
from reportgen.report.meaning.phrases import Claim, Phrases
from reportgen.report.meaning.trust import failed
from reportgen.report.prose import ColumnName
from reportgen.report.quantities import setting_text
from reportgen.results.effects import Change, Effect
from reportgen.results.exploration import Shares

_LISTED_SHARES = 4
_LISTED_LEVELS = range(4, 7)
_ALIKE = 0.01
_WORDS = 40  # in a sentence, with each number of its intervals as one
_SORTING = re.compile(r"\b(sex|gender|race|group|status|type|class|arm|code|period|time|level|transmission)\b", re.I)
_VERB = re.compile(r" (is|are|was|were|has|have|had|went|did|does|owns|lives|works|smokes|[a-z]{3,}ed)\b")
_NAMED_ARMS = re.compile("treat(ment)?|trt|arm|group|condition|intervention|therapy|drug", re.IGNORECASE)
_ANSWERS = (("no", "yes"), ("0", "1"), ("false", "true"))


def two_groups(words: Phrases, effect: Effect, claim: Claim) -> Markup:
    """What follows the amount, as in "for males than for females". The last form is right for any levels."""
    name, start, end = words.label(effect.column), claim.start.lower(), claim.end.lower()
    if effect.exclusive:
        return words.phrase("none_than", name=name, claim=claim, others=list(map(words.label, effect.exclusive)))
    if (one := people(words.context, effect.changes[0].end)) and (
        other := people(words.context, effect.changes[0].start)
    ):
        return words.phrase("for_than", one=one, other=other, claim=claim)
    if names_groups(words.context, effect.column):
        proper = are_names(claim.start, claim.end)
        return words.phrase("for_than" if proper else "group_than", one=claim.end, other=claim.start, claim=claim)
    return words.phrase(_form(name) if (start, end) in _ANSWERS else "instead", name=name, claim=claim)


def treatment(words: Phrases, effect: Effect, claim: Claim) -> Markup:
    """What raises or lowers the response: a labelled yes/no treatment itself, or else a change of group."""
    name = words.label(effect.column)
    answers = (claim.start.lower(), claim.end.lower()) in _ANSWERS
    if answers and _form(name) == "with_than" and name[:2].islower() and not isinstance(name, ColumnName):
        return Markup("{}").format(name)
    if (
        not names_groups(words.context, effect.column)
        and _NAMED_ARMS.fullmatch(name)
        and re.match(r"[^\W\d]{3}", claim.end)
        and not answers
    ):
        change = effect.changes[0]
        return words.phrase(
            "in_place_of", one=lone_level(words.context, change.end), other=lone_level(words.context, change.start)
        )
    return words.phrase("changing", name=name, claim=claim, grouped=names_groups(words.context, effect.column))


def observed_shares(words: Phrases, effect: Effect) -> list[Text]:
    """For the arms of a trial, and for groups that separate the outcomes, where only the deviance gives a test."""
    found = (one for one in words.context.analysis.exploration.shown.relations if one.name == effect.column)
    seen = next(found, None)
    if not (words.binary and isinstance(seen, Shares) and 1 < len(seen.levels) == effect.groups <= _LISTED_SHARES):
        return []
    levels = map(words.context.variable(effect.column).level_label, seen.levels)
    points = list(zip(map(words.numbers.percent, seen.share.tolist()), levels, strict=True))
    by_deviance = len(words.found.predictors) == 1 and words.model.anova and words.model.anova.test != "wald"
    p_value = effect.test.p_value if by_deviance and words.rejects(effect.test) is not None else None
    return [words.say("meaning.observed", points=points, name=words.label(effect.column), p=p_value)]


def _form(name: str) -> str:
    """How to say that a yes/no predictor holds. A label names what a yes stands for, unless it names a way to sort."""
    if known_event(name) == Event("state", name.lower()):
        return "those_than"
    if isinstance(name, ColumnName) or _SORTING.search(name) or is_clause(name):
        return "with_than" if is_noun(name) else "instead"
    return "holds_than" if _VERB.search(name) else "with_than"


def several_groups(words: Phrases, effect: Effect, held: Markup) -> Text:
    """The test of the whole, and then where the differences lie."""
    differ, name = words.rejects(effect.test), words.label(effect.column)
    facts: dict[str, Any] = {"name": name, "count": effect.groups, "p": effect.test.p_value, "differ": differ}
    facts["kind"] = words.test_kind
    if effect.partners:
        partners, table = list(map(words.label, effect.partners)), case_tables(words).get(effect.column, "effects")
        return words.say("meaning.groups_vary", held=held, partners=partners, table=table, **facts)
    if effect.column == words.model.cluster or (differ is None and not is_directed(effect)):
        return words.say("meaning.groups_untested", held=held, **facts)
    if differ and effect.trend and effect.trend.direction in ("higher", "lower"):
        return words.say(f"meaning.trend_{effect.trend.direction}", held=held, claim=words.claim(effect.trend), **facts)
    tested = partial(words.say, f"meaning.{'treatment' if effect.treatment else 'groups'}_test", held=held, **facts)
    if differ and lists_levels(words, effect):
        return _every_level(words, effect, tested(held="", extremes=""))
    if differ is None or _reference_tells(words, effect):
        whole = _against_reference(words, effect, "against", held)
        # One sentence will do where it is short, and shows by itself that the groups differ.
        enough = not effect.treatment and is_directed(effect) and len(plain(whole).split()) <= _WORDS
        if differ is None or enough:
            return whole
        return sentences([tested(extremes=""), _against_reference(words, effect, "compared", held)]).text
    # The range of the groups' means tells how little they differ. The widest ratio would only pass for a finding.
    if effect.widest is None or not (differ or (effect.treatment and len(words.found.predictors) == 1)):
        return tested(extremes="")
    return _ranking(words, effect, effect.widest, tested)


def lists_levels(words: Phrases, effect: Effect) -> bool:
    """Whether a factor is told by the height of each level: where two differences would leave some level out."""
    whole = effect is words.found.effect(effect.column) and len(effect.means) == effect.groups
    sound = not (is_case_control(words.context) or failed(words.context, "non_proportional_odds"))
    asked = effect.treatment or effect is words.found.effects[0] or effect.column == words.found.focus
    trend = effect.trend and effect.trend.direction in ("higher", "lower")
    if not (whole and sound and asked and effect.groups in _LISTED_LEVELS and _has_means(words, effect)) or trend:
        return False
    return len(plain(_heights(words, effect)).split()) <= _WORDS - 5 and not words.model.means


def _heights(words: Phrases, effect: Effect, again: bool = True) -> Text:
    """Numbered levels keep their order, and others run from the highest."""
    pairs = list(effect.means)
    if inherent_order([setting_text(words.context, setting) for setting, _ in pairs]) is None:
        pairs.sort(key=lambda pair: -pair[1])
    levels = [lone_level(words.context, setting) for setting, _ in pairs]
    texts = words.predictions(*(mean for _, mean in pairs), percent_digits=3)  # as in the table of the groups
    points = list(zip(texts, levels, strict=True))
    return words.say("meaning.heights", points=points, again=again, **_facts(words, effect))


def _every_level(words: Phrases, effect: Effect, tested: Text) -> Text:
    """The test, each level's height, and which of the differences are clear."""
    said = [tested, _heights(words, effect, again=words.found.scale != "odds" and not words.found.exposure)]
    if _reference_tells(words, effect):
        (first, *_), reference = _largest(effect), lone_level(words.context, effect.changes[0].start)
        ways = _ways(words, [change for change in effect.changes if change is not first])
        alike = not ways["unclear"] and words.rejects(effect.among_others) is False
        lead = {"claim": words.claim(first), "level": lone_level(words.context, first.end), "way": first.direction}
        said.append(words.after(said).say("meaning.each_against", reference=reference, alike=alike, **lead, **ways))
    elif effect.above:
        high = [lone_level(words.context, setting) for setting in effect.above]
        low = [lone_level(words.context, setting) for setting, _ in effect.means if setting not in effect.above]
        said.append(words.say("meaning.gap", high=high, low=low))
    return sentences(said).text


def _ways(words: Phrases, changes: list[Change]) -> dict[str, list[Markup]]:
    ways = ("higher", "lower", "unclear")
    return {way: [lone_level(words.context, one.end) for one in changes if one.direction == way] for way in ways}


def _reference_tells(words: Phrases, effect: Effect) -> bool:
    """Whether the comparisons with the reference level show the finding. One that lies amid the others may hide it."""
    known = estimable(effect)
    if effect.widest and words.model.means:
        return False  # the pairs have their own section, whose intervals allow for their number
    if not known or not words.rejects(effect.test):
        return bool(known) and effect.treatment and len(known) <= LISTED_CHANGES
    if effect.widest is None or not words.predicts:
        return is_directed(effect) or effect.widest is None
    extreme = known[0].start in (effect.widest.start, effect.widest.end)
    telling = extreme or all(change.direction != "unclear" for change in known)
    # One level may stand apart from all the others, the reference among them.
    below = [setting for setting, _ in effect.means if setting not in effect.above]
    apart = [change.end for change in known if change.direction != "unclear"] in (list(effect.above), below)
    alone = apart and 1 in (len(effect.above), len(below))
    return is_directed(effect) and (effect.treatment or alone or (telling and len(known) <= LISTED_CHANGES))


def _largest(effect: Effect) -> list[Change]:
    """The two largest differences from the reference, and of more than two only those that are clear."""
    known = estimable(effect)
    if len(known) <= LISTED_CHANGES:
        return sorted(known, key=lambda change: change.direction == "unclear")
    clear = [change for change in known if change.direction != "unclear"]
    return sorted(clear or known, key=lambda change: -abs(change.linear.value))[:LISTED_CHANGES]


def _against_reference(words: Phrases, effect: Effect, passage: str, held: Markup) -> Text:
    told = _largest(effect)
    cases = list(zip(words.claims(told), (lone_level(words.context, change.end) for change in told), strict=True))
    name, reference = words.label(effect.column), lone_level(words.context, told[0].start)
    return words.say(f"meaning.{passage}", cases=cases, held=held, name=name, reference=reference)


def other_levels(words: Phrases, effect: Effect) -> list[Text]:
    """How the levels that got no estimate compare with the reference."""
    left = [change for change in effect.changes if change not in _largest(effect)]
    ways = _ways(words, left)
    if not any(ways.values()) or effect.partners or lists_levels(words, effect) or not _reference_tells(words, effect):
        return []
    return [
        words.say(
            "meaning.other_levels",
            name=words.label(effect.column),
            reference=lone_level(words.context, left[0].start),
            **ways,
        )
    ]


def _ranking(words: Phrases, effect: Effect, widest: Change, tested: Callable[..., Text]) -> Text:
    """The groups above a dominant gap, or else the extremes. A pair picked for its size gets no interval."""
    ranked = sorted(effect.means, key=lambda pair: -pair[1])
    # Heights are the message where nothing is held fixed, and where a difference depends on what is.
    alone = len(words.found.predictors) == 1
    heights = words.predicts and (alone or words.found.scale == "prediction")
    facts = _facts(words, effect) | {"heights": heights, "gap": words.claim(widest)}
    facts["ends"] = [lone_level(words.context, widest.start), lone_level(words.context, widest.end)]
    if not (count := len(effect.above)):
        # The sentence has opened with odds or a bare rate, and the heights are on another scale.
        level_of = words.subject() if words.found.scale == "odds" or words.found.exposure else None
        small, again = effect.groups > len(ranked), words.found.scale == "prediction"
        return tested(extremes=words.phrase("extremes", small=small, again=again, level_of=level_of, **facts))
    parts = (ranked[:count], ranked[count:])
    tiers = [
        (_range(words, [mean for _, mean in part]), [level_in_words(words.context, s) for s, _ in part[::-1]])
        for part in parts
    ]
    up = 2 * count <= len(ranked)  # the shorter list comes first
    return sentences(
        [tested(extremes=""), words.say("meaning.tiers", tiers=tiers if up else tiers[::-1], up=up, **facts)]
    ).text


def _range(words: Phrases, means: list[float]) -> Markup:
    (low,), (high,) = words.predictions(min(means), unit=False), words.predictions(max(means))
    alike = max(means) - min(means) <= _ALIKE * abs(max(means))
    return words.phrase("between", low=low, high=high, alike=alike, one=len(means) == 1)


def each_mean(words: Phrases, effect: Effect) -> list[Text]:
    """The three means of a model of one factor, where the words have given only differences. More get a table."""
    alone = len(words.found.predictors) == 1 and effect.groups == LISTED_CHANGES + 1
    if failed(words.context, "non_proportional_odds"):
        return []  # the model's probabilities are then not those of the data
    if not (alone and _has_means(words, effect) and _reference_tells(words, effect)):
        return []
    levels = [level_in_words(words.context, setting) for setting, _ in effect.means]
    pairs = list(zip(words.predictions(*(mean for _, mean in effect.means)), levels, strict=True))
    return [words.say("meaning.means", points=pairs, **_facts(words, effect))]


def _has_means(words: Phrases, effect: Effect) -> bool:
    return words.predicts and len(effect.means) > 1 and bool(words.rejects(effect.test))


def _facts(words: Phrases, effect: Effect) -> dict[str, Any]:
    whole = words.found.effect(effect.column) or effect  # an average has no partners of its own
    return {"held": words.held(whole, typical=True), "name": words.label(effect.column)}
