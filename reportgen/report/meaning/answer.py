"""Which sentences make up the answer on page one."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from reportgen.document.text import Text
from reportgen.report.meaning.classes import across_classes, matters_to_any_outcome, unrelated_to_any
from reportgen.report.meaning.evidence import (
    is_averaged,
    is_clear,
    is_inestimable,
    is_mixed,
    is_nuisance,
    is_told_by_partner,
    is_unclear,
    told_side,
)
from reportgen.report.meaning.groups import observed_shares
from reportgen.report.meaning.influence import hidden_by_rows
from reportgen.report.meaning.interactions import dependence, separately, widest_contrast
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.sentences import (
    describe,
    details,
    directions,
    inestimable,
    intercept,
    other_courses,
    unadjusted,
)
from reportgen.report.meaning.trust import overlap, rivalry, withheld
from reportgen.results.effects import Effect, TermTest
from reportgen.tails import chi_squared_tail

_FEW_PREDICTORS, _LONG_FORMULA = 3, 8
_NAMED_UNCLEAR = 5
_PLAIN = 0.001  # a p-value
# These head a long formula by habit.
_USUAL_COVARIATES = re.compile("age|sex|gender|male|female|race", re.IGNORECASE)


@dataclass
class Answer:
    sentences: list[Text] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)  # those whose sizes it gives
    unclear: list[Effect] = field(default_factory=list)  # those that it calls so


def answer(words: Phrases) -> Answer:
    """Sizes for the few predictors that matter most, a direction for the other clear ones, and the unclear by name."""
    context, found, told = words.context, words.found, Answer()
    if not found.effects:
        return told if found.predictors else Answer(intercept(words) or [words.say("meaning.no_predictors")])
    if found.other_outcomes and (said := across_classes(words)):
        return Answer(said)
    if found.other_outcomes and (said := unrelated_to_any(words)):
        return Answer(said, unclear=list(found.effects))
    if found.focus and not found.effect(found.focus):
        told.sentences.append(words.say("meaning.focus_unused", name=words.label(found.focus)))
    focus = found.effect(found.focus) or next((effect for effect in found.effects if effect.treatment), None)
    clear = [effect for effect in found.effects if is_clear(words, effect) or withheld(context, effect)]
    unclear = [effect for effect in found.effects if is_unclear(words, effect)]
    if not focus and not clear and unclear and len(found.predictors) > 1:
        said, first = _nothing_clear(words, unclear), _first_named(words, [])
        said += [describe(words.after(said), effect, alone=True) for effect in first]
        rest = [effect for effect in unclear if effect not in first]
        return Answer([*told.sentences, *said], first, rest if len(unclear) > 2 else [])
    if not focus and all(map(is_inestimable, found.effects)):
        return Answer([*told.sentences, inestimable(words, list(found.effects))])

    # A predictor that separates the outcomes is the strongest of all, though its Wald test says otherwise.
    clear.sort(key=lambda effect: not withheld(context, effect))
    strongest = min([*clear, *unclear, *found.effects], key=lambda effect: is_nuisance(words, effect))
    # Where no question was named, a factor of many levels may be the question, if it matters most.
    open_question = not (focus or words.experiment or words.model.cluster)
    ranked = [effect for effect in clear if open_question or not is_nuisance(words, effect)]
    crowd = [effect for effect in ranked[:1] if is_nuisance(words, effect)]
    clear = [effect for effect in clear if not is_nuisance(words, effect)] or ([] if focus else clear[:1])
    if focus and focus.treatment and is_told_by_partner(words, focus):
        focus = told_side(words, focus)  # as when it changes a course in time, from a common start
    if is_told_by_partner(words, strongest):
        strongest = told_side(words, strongest)
    pair = None if focus else _only_interaction(words)
    lead = focus or (pair if pair and _is_written_first(words, pair) and not strongest.partners else strongest)
    told.effects = _sized(words, lead, strongest, clear)
    told.effects += [effect for effect in crowd if effect not in told.effects and not effect.partners]
    told.sentences += _sizes(words, told.effects, lead, lead in clear)

    partners = {name for effect in told.effects for name in effect.partners}
    if pair and not partners:
        told.sentences += [describe(words.after(told.sentences), pair, alone=True, again=True)]
        told.sentences += [*other_courses(words, pair), *dependence(words, pair), *widest_contrast(words, pair)]
        told.effects.append(pair)
        partners = {pair.column, *pair.partners}
    # A partner has been spoken of already, unless its groups also differ overall.
    steady = [e for e in clear if e.groups and not is_mixed(words, e)]
    overall = {e.column: e.average for e in steady if e.average and is_clear(words, e.average)}
    untold = [e for e in ranked if e not in told.effects and (e.column not in partners or e.column in overall)]
    told.sentences += directions(words.after(told.sentences), [overall.get(effect.column, effect) for effect in untold])
    left = [e for e in unclear if e not in told.effects and not e.partners and not is_nuisance(words, e)]
    # With several outcomes, a predictor that is unclear for this one may be decisive for another.
    if elsewhere := [e for e in left if found.other_outcomes and matters_to_any_outcome(words, e)]:
        told.sentences.append(words.say("meaning.other_outcomes", names=[words.label(e.column) for e in elsewhere]))
        left = [effect for effect in left if effect not in elsewhere]
    for effect in left[:]:
        if said := hidden_by_rows(words, effect):
            told.sentences += said
            told.effects.append(effect)
            left.remove(effect)
    complete = not found.predictors[len(found.effects) :]
    if 0 < len(left) <= _NAMED_UNCLEAR and complete and not (found.focus or context.analysis.comparison):
        told.unclear = left
        told.sentences.append(inconclusive(words, left))
    told.sentences += _entangled(words, [*told.effects, *told.unclear])
    return told


def _entangled(words: Phrases, named: list[Effect]) -> list[Text]:
    """Two predictors that were just called unclear, but only because each can stand in for the other."""
    pair = words.found.entangled
    if pair is None or not set(pair.columns) <= {effect.column for effect in named if is_unclear(words, effect)}:
        return []
    names = list(map(words.label, pair.columns))
    return [words.say("meaning.entangled", names=names, p=pair.test.p_value, kind=words.test_kind)]


def _only_interaction(words: Phrases) -> Effect | None:
    """An author who writes one interaction is asking about it, so a clear one is on page one, however small."""
    crossed = [effect for effect in words.found.effects if effect.partners]
    if len(crossed) != 2 or not words.rejects(crossed[0].interaction):
        return None
    return None if any(withheld(words.context, one) for one in crossed) else told_side(words, crossed[0])


def _is_written_first(words: Phrases, effect: Effect) -> bool:
    """Or is a partner of the predictor that is."""
    first = next((layout.term for layout in words.found.layout if layout.factors), None)
    return any(first in one.terms for one in words.found.effects if one.column in (effect.column, *effect.partners))


def _sized(words: Phrases, lead: Effect, strongest: Effect, clear: list[Effect]) -> list[Effect]:
    """The lead with its interaction, the largest effect and a reversal always; then the next, while there is room."""
    context, found = words.context, words.found
    sized = [lead] if found.focus else _interaction(words, lead, clear)
    if strongest in clear and strongest.column not in lead.partners:
        sized.append(strongest)
    # A small group moves the fit little, however wide and certain its gap.
    surest = min((e for e in clear if e.test.df == 1), key=lambda effect: effect.test.p_value, default=None)
    if surest and surest.groups == 2 and not (surest.partners or found.focus) and surest.test.p_value < _PLAIN:
        sized.append(surest)
    few = len(found.predictors) <= _FEW_PREDICTORS
    if not any(effect.reversed for effect in sized):
        sized += [e for e in found.effects if e.reversed and (few or e in clear[:2]) and not withheld(context, e)][:1]
    sized += _first_named(words, clear)
    sized = [effect for place, effect in enumerate(sized) if effect not in sized[:place]]
    named = {name for effect in sized for name in (effect.column, *effect.partners)}
    others = [] if found.focus else [effect for effect in clear if effect.column not in named]
    room = _room(words)
    for effect in others:
        # The last one left takes no more words with its size than without.
        quick = effect is others[-1] and len(effect.changes) == 1 and len(sized) == room
        if (len(sized) >= room and not quick) or words.varies(effect) or effect.form == "unworded":
            break
        sized.append(effect)
    # What is clear comes before what is not, once the question has had its answer.
    return sorted(sized, key=lambda e: e is not lead and not e.partners and is_unclear(words, e))


def _first_named(words: Phrases, clear: list[Effect]) -> list[Effect]:
    """People tend to write first the predictor that they are asking about, so it gets its size even when unclear."""
    found = words.found
    simple = [e for e in found.effects if len(e.changes) == 1 and not e.partners and _is_written_first(words, e)]
    asked = not (found.focus or any(effect.treatment for effect in found.effects))
    short = _room(words) > 1 and len(found.predictors) <= _FEW_PREDICTORS + 1
    if len(found.predictors) > _LONG_FORMULA:
        return []  # whose order is more likely that of the file
    if len(found.predictors) > _FEW_PREDICTORS + 1:
        simple = [effect for effect in simple if not _USUAL_COVARIATES.fullmatch(effect.column)]
    wanted = [e for e in simple[:1] if e in clear or (short and is_unclear(words, e))]
    return wanted if asked else []


def _room(words: Phrases) -> int:
    """How many predictors get a size. Where the question is how well the model predicts, its scores take the space."""
    analysis, new = words.context.analysis, words.context.analysis.prediction_summary
    scored = analysis.performance.basis != "train" or bool(new and new.scores)
    return 1 if scored and not words.experiment else 2


def _interaction(words: Phrases, lead: Effect, clear: list[Effect]) -> list[Effect]:
    """The lead, and what its partners add: a clear average effect, and the side that shows the interaction best."""
    if not lead.partners:
        return [lead]
    partners = [e for e in words.found.effects if e.column in lead.partners and e.average and is_averaged(words, e)]
    # Each factor of an experiment, or of a model of two, is a question that was asked, whatever the answer.
    asked = (words.experiment or len(words.found.predictors) == 2) and not words.varies(lead)
    partners = [e for e in partners if e.groups <= 2 or _room(words) > 1]  # more groups may take two sentences
    if words.ratios and lead.groups and lead is words.found.effects[0] and _p_value(lead.interaction) < _PLAIN:
        partners = []  # ratios that differ so plainly from case to case have no average worth quoting
    wanted = [e for e in partners if e.average and (asked or (e in clear and is_clear(words, e.average)))]
    sides = [lead, told_side(words, lead)] if words.varies(lead) else [lead]
    # A slope that varies along a curve leaves the curve itself untold.
    sides += [e for e in clear if e.column in lead.partners and e.form == "curve" and lead.form == "slope"][:1]
    # A plain gap between two groups comes before their slopes.
    gaps = [e for e in wanted[:1] if e.groups == 2 and e.average and e.average.test.p_value < _PLAIN]
    return [*sides, *wanted[:1]] if lead.groups or lead.treatment else [*gaps, *sides, *wanted[:1]]


def _p_value(test: TermTest | None) -> float:
    return test.p_value if test else 1.0


def _sizes(words: Phrases, sized: list[Effect], lead: Effect, clear: bool) -> list[Text]:
    context = words.context
    said: list[Text] = []
    circle = [effect for effect in sized if effect is lead or effect.column in lead.partners]
    for place, effect in enumerate(sized):
        # After two sentences that say what is held fixed, a third need not, unless the values matter.
        alone = place < 2 or words.found.scale == "prediction" or bool(unadjusted(words, sized[place - 1]))
        said += [describe(words.after(said), effect, alone, again=place > 0), *other_courses(words, effect)]
        said += unadjusted(words.after(said), effect)
        if len(sized) < _room(words) and (effect.form == "curve" or effect.groups <= 2 or words.binary):
            said += details(words, effect)
        elif effect.treatment and not (withheld(context, effect) or is_mixed(words, effect)):
            said += observed_shares(words, effect)
        if effect is circle[-1]:
            side = next((one for one in circle if one is told_side(words, lead)), lead)
            said += [*dependence(words, side), *widest_contrast(words, side)]
            said += separately(words, side) if _room(words) > 1 and len(side.changes) == 2 else []
            said += rivalry(context, lead) if clear else []
        elif effect not in circle:
            said += rivalry(context, effect)
    return said


def _nothing_clear(words: Phrases, unclear: list[Effect]) -> list[Text]:
    """Predictors that overlap may each be unclear, and yet predict well together."""
    model, names = words.model.quoted, list(map(words.label, words.found.predictors))
    fit, each = model.fit, len(unclear) == len(names)
    if each and words.rejects(TermTest(fit.f_df, fit.f_p_value)):
        test = {"name": "F", "statistic": fit.f_statistic, "df": (fit.f_df, model.df_test), "p": fit.f_p_value}
        return [words.say("meaning.together", names=names, test=test)]
    fall, df = fit.null_deviance - fit.deviance, fit.df_null - fit.df_residual
    # The fall in deviance is a test only where the model's own variance is trusted.
    exact = model.std_errors == "classical" and fit.dispersion == 1 and not words.model.corrected and df > 0
    if each and exact and words.rejects(TermTest(df, p_value := chi_squared_tail(fall, df))):
        test = {"name": "χ²", "statistic": fall, "df": (df,), "p": p_value}
        return [words.say("meaning.together", names=names, test=test)]
    return [none_clear(words, unclear), *overlap(words.context, unclear)]


def none_clear(words: Phrases, unclear: list[Effect]) -> Text:
    names = [words.label(effect.column) for effect in unclear]
    if words.found.other_outcomes and not any(matters_to_any_outcome(words, effect) for effect in unclear):
        return words.say("meaning.each_unrelated", names=names)
    if len(names) > _FEW_PREDICTORS and len(names) in (len(words.found.predictors), len(words.found.effects)):
        return words.say("meaning.none_clear", count=len(words.found.predictors), experiment=words.experiment)
    return words.say("meaning.each_unclear", names=names)


def inconclusive(words: Phrases, unclear: list[Effect]) -> Text:
    """A factor is judged by its whole test, which one of its coefficients may seem to contradict."""
    table = "anova" if any(effect.groups > 2 for effect in unclear) else "coefficients"
    names = [words.label(effect.column) for effect in unclear]
    return words.say("meaning.unclear", names=names, experiment=words.experiment, table=table)
