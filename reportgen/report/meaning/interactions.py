"""An effect that varies with its partners: case by case, and whether the data bear that out."""

from __future__ import annotations

import math

from markupsafe import Markup

from reportgen.document.text import Text
from reportgen.report.context import sentences
from reportgen.report.meaning.evidence import (
    LISTED_CHANGES,
    case_tables,
    estimable,
    is_averaged,
    is_sampled,
    shared_terms,
    unclear_cases,
)
from reportgen.report.meaning.groups import (
    two_groups,
)
from reportgen.report.meaning.influence import interaction_without_rows
from reportgen.report.meaning.levels import people
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import withheld
from reportgen.report.quantities import ratio_texts, setting_text
from reportgen.results.effects import Change, Effect

_DOSES = 8  # a number with no more values than this was set by the experimenter


def by_case(words: Phrases, effect: Effect, held: Markup, step: Markup) -> Text:
    changes = estimable(effect)
    low, *_, high = sorted(changes * 2, key=lambda change: change.size.value)
    table = case_tables(words).get(effect.column, "coefficients") if len(changes) > LISTED_CHANGES else ""
    if table and len(effect.partners) > 1:
        ends, partners = [words.claim(low).amount, words.claim(high).amount], list(map(words.label, effect.partners))
        return words.say("meaning.many_cases", held=held, step=step, ends=ends, partners=partners, table=table)
    ranged = len(changes) > LISTED_CHANGES + 1 and not is_sampled(words, effect)
    extremes = [high, low] if effect.groups and low.direction == "unclear" else [low, high]
    named = extremes if ranged else [changes[0], changes[-1]] if table and is_sampled(words, effect) else changes
    doubtful = unclear_cases(words, effect) if named is changes else []
    named = [change for change in named if change not in doubtful]
    quartiles = [words.quartile(change.where) for change in named]
    if effect.groups:
        # Each sentence names its own comparison, or the reader would credit the difference to the partner.
        said = [
            _in_case(words, effect, *case, held if case[0] is named[0] else None)
            for case in zip(named, quartiles, strict=True)
        ]
        said += [words.say("meaning.between_cases", table=table)] if ranged else []
    else:
        first, *others = (words.claim(change, again=i > 1) for i, change in enumerate(named))
        said = [words.say("meaning.first_case", held=held, step=step, claim=first, quartile=quartiles[0])]
        if cases := [words.phrase("case", claim=c, quartile=q) for c, q in zip(others, quartiles[1:], strict=True)]:
            said.append(words.say("meaning.other_cases", cases=cases, table=table if ranged else ""))
    if doubtful:
        name, values = words.label(effect.partners[0]), [setting_text(words.context, c.where[0]) for c in doubtful]
        said.append(words.say("meaning.unclear_cases", name=name, values=values, table=table))
    return sentences(said).text


def _in_case(words: Phrases, effect: Effect, change: Change, quartile: str, held: Markup | None) -> Text:
    """The difference between two groups in one of a partner's cases. Only the first says what is `held`."""
    claim = words.claim(change)
    step = two_groups(words, effect, claim)
    return words.say("meaning.in_case", held=held or "", again=held is None, step=step, claim=claim, quartile=quartile)


def dependence(words: Phrases, effect: Effect) -> list[Text]:
    """Whether the data bear out that a predictor's effect changes with its partners."""
    clear = words.rejects(effect.interaction)
    if clear is None or effect.interaction is None or withheld(words.context, effect):
        return []
    doses = effect.view and effect.view.traces and 0 < len(set(effect.view.traces[0].rows_x.tolist())) <= _DOSES
    assigned = words.experiment and (effect.treatment or effect.groups or doses)
    link = words.phrase("effect" if assigned else "association", name=words.label(effect.column))
    key = "meaning.varies" if clear else "meaning.may_vary"
    kind, model = words.test_kind, words.model
    if (
        not kind
        and model.intervals == "profile"
        and model.anova
        and model.anova.test != "wald"
        and model.fit.dispersion == 1
    ):
        kind = "likelihood-ratio"  # the table of coefficients has Wald's p-value for the same term
    close = words.is_borderline(effect.interaction.p_value)
    partners, gap = list(map(words.label, effect.partners)), _second_difference(words, effect)
    said = words.say(key, link=link, partners=partners, p=effect.interaction.p_value, kind=kind, gap=gap, close=close)
    return [sentences([said, *interaction_without_rows(words, effect)]).text]


def widest_contrast(words: Phrases, effect: Effect) -> list[Text]:
    """Where the differences among several groups depend on a partner, the one that does so most, at its extremes."""
    clear = effect.groups > 2 and len(effect.partners) == 1 and words.rejects(effect.interaction)
    if not clear or withheld(words.context, effect):
        return []
    ranked = sorted(estimable(effect), key=lambda change: change.linear.value)
    by_level = [[change for change in ranked if change.end == end] for end in dict.fromkeys(c.end for c in ranked)]
    cases = max(by_level, key=lambda own: own[-1].linear.value - own[0].linear.value, default=[])
    if len(cases) < 2:
        return []
    low, high = words.claims([cases[0], cases[-1]])
    step = words.phrase("instead", name=words.label(effect.column), claim=low)
    facts = {"step": step, "low": low, "high": high, "when": words.when(cases[-1].where, again=True)}
    return [words.say("meaning.widest_contrast", **facts, table=case_tables(words).get(effect.column))]


def separately(words: Phrases, effect: Effect) -> list[Text]:
    """The cases behind an average. With two predictors they are the question, as in difference in differences."""
    changes = [] if words.varies(effect) or withheld(words.context, effect) else estimable(effect)
    few = 1 < len(changes) <= LISTED_CHANGES + 1 and effect.groups <= 2 and not is_sampled(words, effect)
    gap = _second_difference(words, effect)
    asked = gap or len(words.found.predictors) == 2
    if not (few and len(effect.partners) == 1 and is_averaged(words, effect) and asked):
        return []
    claims, name = words.claims(changes), words.label(effect.column)
    step = (
        words.phrase("instead", name=name, claim=claims[0])
        if effect.groups
        else words.phrase("each", step=words.step(effect))
    )
    whens = [words.when(change.where, again=not effect.groups and place > 0) for place, change in enumerate(changes)]
    cases = list(zip(claims, whens, (people(words.context, change.where[0]) for change in changes), strict=True))
    return [words.say("meaning.separately", step=step, cases=cases, gap=gap, ratios=words.ratios)]


def _second_difference(words: Phrases, effect: Effect) -> dict[str, object] | None:
    """The coefficient of the product of two yes/no predictors."""
    rows = zip(words.found.layout, words.model.quoted.coefficients, strict=False)
    shared = shared_terms(words, effect)
    products = [row for layout, row in rows if layout.term in shared]
    if len(products) != 1 or len(effect.changes) != 2 or not effect.groups or words.found.scale == "prediction":
        return None
    row, gap = products[0], effect.changes[1].linear.value - effect.changes[0].linear.value
    if words.ratios and not math.isclose(math.log(effect.changes[0].size.value or 1), effect.changes[0].linear.value):
        return None  # a logarithm to another base
    if not math.isclose(abs(gap), abs(row.estimate), rel_tol=1e-6) or not math.isfinite(row.conf_low + row.conf_high):
        return None
    ends = (row.conf_low, row.conf_high) if gap * row.estimate > 0 else (-row.conf_high, -row.conf_low)
    if words.ratios:
        value, *limits = ratio_texts(words.numbers, *(math.exp(min(one, 700)) for one in (gap, *ends)))
    else:
        value, limits = words.predictions(gap)[0], words.predictions(*ends, unit=False)
    interval = words.phrase("interval", kind=words.interval_kind(), span=words.numbers.span(*limits))
    return {"value": value, "interval": interval, "name": words.phrase("second_ratio" if words.ratios else "second")}
