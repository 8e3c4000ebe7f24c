"""A factor in words: two groups, arms against a reference, a trend, or a test with the groups' predictions."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import sentences
from reportgen.report.meaning.events import Event, is_clause, is_noun, known_event
from reportgen.report.meaning.evidence import LISTED_MEANS, case_tables, is_directed
from reportgen.report.meaning.phrases import Claim, Phrases
from reportgen.report.meaning.quantities import setting_text
from reportgen.report.prose import ColumnName
from reportgen.results.effects import Effect

_SEXES = {"male": "males", "female": "females", "men": "men", "women": "women"}
_INITIALS = {"m": "males", "f": "females"}
_SORTING = re.compile(r"\b(sex|gender|race|group|status|type|class|arm|code|period|time|level|transmission)\b", re.I)
_VERB = re.compile(r" (is|are|was|were|has|have|had|went|did|does|owns|lives|works|smokes|[a-z]{3,}ed)\b")
_ANSWERS = (("no", "yes"), ("0", "1"), ("false", "true"))


def two_groups(words: Phrases, name: str, claim: Claim) -> Markup:
    """What follows the amount, as in "for males than for females". The last form is right for any levels."""
    start, end = claim.start.lower(), claim.end.lower()
    sexes = _SEXES | _INITIALS if name.lower() in ("sex", "gender") else {}
    if start in sexes and end in sexes:
        return words.phrase("for_than", one=sexes[end], other=sexes[start], claim=claim)
    return words.phrase(_form(name) if (start, end) in _ANSWERS else "instead", name=name, claim=claim)


def _form(name: str) -> str:
    """How to say that a yes/no predictor holds. A label names what a yes stands for, unless it names a way to sort."""
    if known_event(name) == Event("state", name.lower()):
        return "those_than"
    if isinstance(name, ColumnName) or _SORTING.search(name) or is_clause(name):
        return "with_than" if is_noun(name) else "instead"
    return "holds_than" if _VERB.search(name) else "with_than"


def several_groups(words: Phrases, effect: Effect, held: Markup) -> Text:
    """No interval is given for a pair that was picked for its size."""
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
    claims = [words.claim(change) for change in effect.changes if change.direction != "inestimable"]
    contrasted = len(claims) == 2 or not words.predicts or words.experiment
    if not claims or not (effect.treatment or differ is None or (differ and contrasted)):
        return sentences([words.say("meaning.groups_test", held=held, **facts), *_ranking(words, effect)]).text
    if differ and all(claim.unclear for claim in claims):
        # The groups differ from one another, and not from the one that they are compared with.
        none = words.say("meaning.none_against", held=held, name=name, claims=claims)
        return sentences([none, words.say("meaning.groups_overall", **facts), *_ranking(words, effect)]).text
    keys = ("meaning.arms" if effect.treatment else "meaning.against", "meaning.against_more")
    pairs = zip(keys, zip_longest(claims[::2], claims[1::2]), strict=False)
    arms = [words.say(key, held=held, name=name, first=first, second=second) for key, (first, second) in pairs]
    tested = differ is not None and (effect.treatment or not is_directed(effect))
    return sentences([*arms, words.say("meaning.groups_overall", **facts) if tested else ()]).text


def _ranking(words: Phrases, effect: Effect) -> list[Text]:
    """Which groups stand clearly above the others, or else the lowest and the highest."""
    if not _has_means(words, effect):
        return []
    ranked = sorted(effect.means, key=lambda pair: pair[1])
    texts = words.predictions(*(mean for _, mean in ranked))
    levels = [setting_text(words.context, setting) for setting, _ in ranked]
    facts = _facts(words, effect)
    if not (count := len(effect.above)):
        ends = [(texts[0], levels[0]), (texts[-1], levels[-1])]
        small = effect.groups > len(ranked)
        return [words.say("meaning.means_range", small=small, points=ends, clear=effect.extremes_differ, **facts)]
    higher = [setting_text(words.context, setting) for setting in effect.above]
    lower = [setting_text(words.context, setting) for setting, _ in effect.means if setting not in effect.above]
    high, low = (" to ".join(dict.fromkeys((some[0], some[-1]))) for some in (texts[-count:], texts[:-count]))
    up = count <= len(lower)  # the shorter list comes first
    tiers = [(high, higher), (low, lower)] if up else [(low, lower), (high, higher)]
    return [words.say("meaning.tiers", tiers=tiers, up=up, **facts)]


def each_mean(words: Phrases, effect: Effect) -> list[Text]:
    """Every group's mean, where that is all that the model is about and the ranking leaves some out."""
    ranked_in_full = effect.groups == 4 and len(effect.above) == 2 and not effect.treatment
    if (
        len(words.found.predictors) > 1
        or ranked_in_full
        or effect.groups > LISTED_MEANS
        or not _has_means(words, effect)
    ):
        return []
    levels = [setting_text(words.context, setting) for setting, _ in effect.means]
    pairs = list(zip(words.predictions(*(mean for _, mean in effect.means)), levels, strict=True))
    return [words.say("meaning.means", points=pairs, **_facts(words, effect))]


def _has_means(words: Phrases, effect: Effect) -> bool:
    return words.predicts and len(effect.means) > 1 and bool(words.rejects(effect.test))


def _facts(words: Phrases, effect: Effect) -> dict[str, Any]:
    whole = words.found.effect(effect.column) or effect  # an average has no partners of its own
    return {"held": words.held(whole, typical=True), "name": words.label(effect.column)}
