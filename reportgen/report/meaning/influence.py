"""What a few influential rows do to the claim about one predictor."""

from __future__ import annotations

import math
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import Context
from reportgen.report.findings import passage
from reportgen.report.meaning.evidence import shared_terms
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import failed
from reportgen.results.effects import Effect, TermTest

_LARGEST_LOG = 100
_NEAR = 1.4  # times the significance level


def swayed(context: Context, effect: Effect) -> dict[str, list[float]]:
    """For each of its coefficients that the rows move far: its value with them, and its value and p-value without."""
    finding = failed(context, "influential_rows")
    if not finding or not finding.facts["change"] or finding.facts["count"] > len(finding.facts["names"]):
        return {}
    rows = zip(context.analysis.interpretation.layout, context.analysis.reported.coefficients, strict=False)
    moved = finding.facts["change"]["swayed"]
    return {row.term: moved[row.term] for layout, row in rows if layout.term in effect.terms and row.term in moved}


def without_rows(words: Phrases, effect: Effect) -> list[Text]:
    """The sentence that follows the claim. It has a size only where the claim is of one coefficient."""
    finding, own = failed(words.context, "influential_rows"), swayed(words.context, effect)
    if not (finding and own) or _interaction_without(words, effect) is not None:
        return []
    decided = [name for way in ("lost", "gained", "reversed") for name in finding.facts["change"][way]]
    if effect.partners and own.keys().isdisjoint(decided):
        return []  # a coefficient may move far while the cases that were quoted stay put
    one = len(effect.changes) == 1 and not effect.partners
    facts = {"size": None, "several": not one, "was_unclear": one and effect.changes[0].direction == "unclear"}
    return [_say(words, "claim", facts | _joint_test(words, effect) | _refitted(words, effect))]


def interaction_without_rows(words: Phrases, effect: Effect) -> list[Text]:
    """The sentence that follows the test of an interaction, where the rows decide that test."""
    p_value = _interaction_without(words, effect)
    return [] if p_value is None else [_say(words, "interaction", {"p": p_value, "clear": not words.varies(effect)})]


def _interaction_without(words: Phrases, effect: Effect) -> float | None:
    finding = failed(words.context, "influential_rows")
    shared = shared_terms(words, effect)
    if not finding or len(shared) != 1 or not swayed(words.context, effect):
        return None
    p_value: float = finding.facts["change"]["tests"].get(shared.pop(), math.nan)
    decides = {words.rejects(TermTest(1, p_value)), words.rejects(effect.interaction)} == {True, False}
    return p_value if decides else None


def _joint_test(words: Phrases, effect: Effect) -> dict[str, Any]:
    """Whether the levels of a factor differ clearly without the rows."""
    finding = failed(words.context, "influential_rows")
    p_value = finding.facts["change"]["tests"].get(effect.terms[0]) if finding and len(effect.terms) == 1 else None
    if p_value is None or effect.groups <= 2:
        return {"differ": None}
    differ = words.rejects(TermTest(effect.test.df, p_value))
    return {"differ": differ, "still": differ == words.rejects(effect.test), "p": p_value}


def hidden_by_rows(words: Phrases, effect: Effect) -> list[Text]:
    """For a slope that is clear without those rows, and with them is not just short of it."""
    facts = _refitted(words, effect) if effect.test.p_value > _NEAR * (1 - words.context.analysis.confidence) else {}
    if not facts or facts["inconclusive"] or words.is_borderline(facts["p"]) or effect.groups:
        return []
    facts |= {"name": words.label(effect.column), "step": words.step(effect)}
    return [_say(words, "hidden", facts | {"subject": words.subject(words.found.scale == "odds")})]


def _say(words: Phrases, name: str, facts: dict[str, Any]) -> Text:
    finding = failed(words.context, "influential_rows")
    assert finding is not None
    return passage(words.context, finding.code, name, {**finding.facts, **facts, "odds": words.found.scale == "odds"})


def _refitted(words: Phrases, effect: Effect) -> dict[str, Any]:
    own = swayed(words.context, effect)
    if effect.partners or len(effect.changes) != 1 or words.found.scale == "prediction":
        return {}
    if (coefficient := effect.changes[0].coefficient) is None or coefficient not in own:
        return {}
    (before, after, p_value), value = own[coefficient], effect.changes[0].size.value
    if not before or (words.ratios and not (value > 0 and abs(math.log(value) * after / before) < _LARGEST_LOG)):
        return {}
    size: Markup = words.amount_like(value ** (after / before) if words.ratios else value * after / before, value)
    return {"size": size, "p": p_value, "inconclusive": p_value >= 1 - words.context.analysis.confidence}
