"""What the reported fit says about each predictor."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from reportgen.candidates import predictors_of
from reportgen.data import Dataset
from reportgen.effects.added import added_variables
from reportgen.effects.composites import composite_effect, find_composites, typical_composites
from reportgen.effects.conditions import find_conditions
from reportgen.effects.equation import equation_digits, lay_out, plain_powers
from reportgen.effects.groups import Group, find_groups, reference_group
from reportgen.effects.inputs import Inputs
from reportgen.effects.intercept import find_intercept
from reportgen.effects.joint import (
    additive,
    differences_test,
    entangled_pair,
    interaction_test,
    main_effect_test,
    overall_test,
)
from reportgen.effects.predictor import describe
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.effects.unadjusted import with_unadjusted
from reportgen.effects.views import data_view, effect_view
from reportgen.errors import InputError, did_you_mean
from reportgen.formula import column_or_name, deparse, find_column
from reportgen.models.glm import Fit
from reportgen.models.kind import FittedModel
from reportgen.models.wald import ByOutcome, WaldFit
from reportgen.results.common import Finding
from reportgen.results.diagnostics import LEVEL, MODEST
from reportgen.results.effects import Effect, Interpretation
from reportgen.results.model import ModelResult
from reportgen.spec.keys import Spec

_DESCRIBED = 12  # predictors; the rest are left to the table
_AVERAGED_GROUPS = 12
_OUTCOMES, _ARMS = 5, 5
_PLAIN = 0.001  # a p-value
_CONTROL = re.compile(r"controls?|cont|ctrl|ctl|placebo|untreated|sham|vehicle", re.IGNORECASE)
_ABSENT = re.compile(r"none|(no|without)[ _.-]\w.*", re.IGNORECASE)
_COVARIATE = re.compile(r"sex|gender|race|(block|rep|replicate|subj|subject|site|centre|center)s?", re.IGNORECASE)
_TREATMENT = re.compile(r"treat(ment|ed)?|trt|arm|intervention", re.IGNORECASE)


def interpret(
    fit: FittedModel, dataset: Dataset, spec: Spec, findings: Sequence[Finding], model: ModelResult
) -> Interpretation:
    """`model` holds the tables of `fit`, whose intervals and tests the effects repeat wherever they coincide."""
    if isinstance(fit, ByOutcome):
        fits = list(fit.by_outcome.items())[:_OUTCOMES]
        (_, first), *others = ((k, interpret(one, dataset, spec, findings, model.for_outcome(k))) for k, one in fits)
        return replace(first, layout=first.layout * len(fit.by_outcome), other_outcomes=dict(others))
    if not isinstance(fit, Fit | WaldFit):  # with no one linear predictor, its kind says what it means
        formula = fit.candidate.formula
        held_out, centre = len(fit.table) < len(dataset.table), model.back_transformed or "mean"
        return Interpretation(
            "prediction", deparse(formula.response), centre, formula.predictors, (), {}, False, held_out
        )
    # Made-up rows may overflow or leave a function's domain; what is not finite is then left unsaid.
    with np.errstate(all="ignore"):
        inputs = Inputs(fit, dataset.definitions(spec))
        exact = fit.df_residual <= 0 or any(finding.code == "perfect_fit" for finding in findings)
        reference = ReferenceGrid(inputs, model, spec.report.confidence, spec.evaluation.seed, exact)
        asked = _focus(spec, dataset)
        focus = asked or next(iter(model.endogenous), None)
        wanted = inputs.roots((focus,)) if focus else ()
        composites = find_composites(inputs)
        parts = {name: composites[numbers[0]] for name, numbers in inputs.terms.items() if numbers[0] in composites}
        if asked and parts.keys() & set(wanted) - set(composites.values()):  # the question is about one part alone
            composites, parts = {}, {}
        parts |= {name: name for name in composites.values()}
        terms = {name: numbers for name, numbers in inputs.terms.items() if name not in parts}
        if terms.keys() - set(inputs.intercepts):  # these are no comparisons
            terms = {name: numbers for name, numbers in terms.items() if name not in inputs.intercepts}
        terms |= {name: [number] for number, name in composites.items()}
        ranked = sorted(terms, key=lambda name: (_strength(inputs, terms[name]), -terms[name][0]), reverse=True)
        focus = focus and parts.get(focus, focus)
        effects = [
            composite_effect(reference, terms[name][0], name, _step(spec, dataset, name))
            if name in parts
            else _effect(reference, name, dataset, spec, model, name in wanted)
            for rank, name in enumerate(ranked)
            if rank < _DESCRIBED or name in (*wanted, focus)
        ]
        typical = {name: inputs.setting(name, value).value for name, value in reference.typical.items()}
        typical = {name: value for name, value in typical.items() if parts.get(name, name) == name}
        typical = {name: value for name, value in typical.items() if name not in reference.balanced}
        layouts = lay_out(fit.design)
        return Interpretation(
            scale=reference.scale,
            outcome=deparse(inputs.formula.response),
            centre=model.back_transformed or "mean",
            predictors=tuple(ranked),
            effects=tuple(effects),
            typical=typical | typical_composites(reference, composites),
            over_data=reference.one_predictor and isinstance(fit, Fit),
            training_only=len(fit.table) < len(dataset.table),
            averaged=tuple(reference.balanced),
            typical_is_row=reference.typical_is_row,
            fractional=isinstance(fit, Fit) and fit.fractional,
            exposure=reference.exposure,
            offsets=tuple(map(deparse, inputs.formula.offsets)),
            focus=focus,
            entangled=entangled_pair(reference, effects),
            total_weight=nan if fit.weights is None else float(fit.weights.sum()),
            intercept=find_intercept(reference),
            powers=plain_powers(reference),
            digits=equation_digits(reference),
            layout=tuple(layouts[column] for column in reference.table),
            smooths=tuple(layouts[penalty.columns.start] for penalty in fit.design.penalties),
            references={label: levels[0] for label, levels in fit.design.levels.items()},
            added_variables=added_variables(inputs, [terms[name] for name in ranked]),
        )


def _focus(spec: Spec, dataset: Dataset) -> str | None:
    if spec.report.focus is None:
        return None
    predictors = predictors_of(dataset.candidates)
    try:
        return find_column(spec.report.focus, predictors)
    except InputError:
        problem = f'"{spec.report.focus}" is not a predictor of any model.'
        hint = did_you_mean(spec.report.focus, predictors) or " Add it to a formula, or name another."
        raise InputError(problem + hint, ("report", "focus")) from None


def _step(spec: Spec, dataset: Dataset, name: str) -> float | None:
    steps = (
        v.step for key, v in spec.variables.items() if v.step and column_or_name(key, dataset.table.columns) == name
    )
    return next(steps, None)


def _strength(inputs: Inputs, terms: list[int]) -> tuple[int, float]:
    """Where a predictor plainly matters, how far it moves the fit. Otherwise how far its test exceeds chance.

    Modest evidence cannot rank predictors, so those that have it keep the order of the formula.
    """
    columns = inputs.columns(terms)
    statistic, df, p_value = inputs.fit.joint_test(columns)
    if p_value < _PLAIN:
        return 3, inputs.spread(columns)
    if MODEST <= p_value < LEVEL:
        return 1, 0.0
    excess = (statistic - 1) * df
    return 2 if p_value < MODEST else 0, -np.inf if np.isnan(excess) else float(excess)


def _effect(
    reference: ReferenceGrid, name: str, dataset: Dataset, spec: Spec, model: ModelResult, focus: bool
) -> Effect:
    inputs = reference.inputs
    labels = tuple(inputs.formula.terms[number - 1].label for number in inputs.terms[name])
    groups = find_groups(reference, name) if inputs.grouped(name) else []
    partners, experiment = inputs.partners(name), spec.report.design == "experiment"
    controls = _controls(groups, first=inputs.terms[name][0] == 1) if experiment else []
    if controls:
        groups = [replace(group, reference=group is controls[0]) for group in groups]
    conditions = find_conditions(reference, name, partners, groups)
    interaction = interaction_test(reference, name, groups, conditions, model.anova)
    if len(partners) == 1 and conditions[1:] and additive(reference, name, groups, conditions):
        partners, interaction, conditions = (), None, find_conditions(reference, name, (), groups)
    factors = [one for one in inputs.terms if inputs.categorical(one) and not _COVARIATE.fullmatch(one)]
    # Beside a number that is written first, a factor of many levels is as likely to be the stock that was treated.
    likely = inputs.terms[name][0] == 1 or len(groups) <= _ARMS
    alone = len(inputs.terms) == 1 or (factors == [name] and likely and not spec.report.focus)
    effect = Effect(
        column=name,
        form="unworded",
        terms=labels,
        test=overall_test(reference, name, groups, conditions, model.anova),
        treatment=experiment and bool(controls or focus or alone or _TREATMENT.fullmatch(name)),
        partners=partners,
        interaction=interaction,
        disjoint=_are_disjoint(inputs, name, groups, partners),
        carries=inputs.carried(name),
        exclusive=inputs.exclusive(name),
        made_from=inputs.made_from.get(name, ()),
        edf=sum(smooth.edf for smooth in model.smooths if smooth.term in labels) or nan,
    )
    step = _step(spec, dataset, name)
    effect = describe(reference, effect, groups, conditions, step)
    lost = [change.end for change in effect.changes if change.direction == "inestimable"]
    if not partners and 0 < len(lost) < len(effect.changes):
        # The term's own test would take in a level that cannot be told from another term's.
        known = [group for group in groups if group.setting not in lost]
        effect = replace(effect, test=differences_test(reference, name, known, conditions))
    if len(effect.changes) > 2 and effect.means and not reference.exact:
        others = [group for group in groups if group is not reference_group(groups)]
        effect = replace(effect, among_others=differences_test(reference, name, others, conditions))
    if reference.one_predictor and isinstance(reference.fit, Fit):
        view = data_view(reference, reference.fit, name, groups, dataset.table)
    else:
        view = effect_view(reference, effect, groups, conditions)
    effect = replace(effect, view=view, average=_average(reference, effect, groups, step, model))
    return with_unadjusted(reference, effect, focus)


def _are_disjoint(inputs: Inputs, name: str, groups: list[Group], partners: tuple[str, ...]) -> bool:
    """As the years before and after a change are. Any gap between them is then an extrapolation."""
    if len(groups) != 2 or len(partners) != 1 or inputs.grouped(partners[0]):
        return False
    first, second = (inputs.values(partners[0])[group.holds(inputs.values(name))] for group in groups)
    return bool(len(first) and len(second) and (first.max() < second.min() or second.max() < first.min()))


def _controls(groups: list[Group], *, first: bool) -> list[Group]:
    """A covariate may have a level "none" too, so that marks a control only in the predictor that is written first."""
    names = [(group, str(group.setting.value)) for group in groups]
    return [group for group, name in names if _CONTROL.fullmatch(name) or (first and _ABSENT.fullmatch(name))]


def _average(
    reference: ReferenceGrid, effect: Effect, groups: list[Group], step: float | None, model: ModelResult
) -> Effect | None:
    """A slope or a difference that interacts, averaged over its partners on the scale of the coefficients."""
    parallel = effect.interaction is not None and effect.interaction.p_value >= 1 - reference.confidence
    sized = (
        effect.partners
        and (effect.changes or groups)
        and len(groups) <= _AVERAGED_GROUPS
        and reference.scale != "prediction"
        and (parallel or _all_reach_the_middle(reference.inputs, effect, groups))
    )
    if not sized or (averaged := reference.averaged_over(effect.partners)) is None:
        return None
    test = main_effect_test(reference, effect.column, model.anova)
    conditions = find_conditions(reference, effect.column, (), groups)
    if model.kind == "mixed" and groups:  # with random slopes, a Type II test may be far from one of the average
        test = differences_test(averaged, effect.column, groups, conditions)
    plain = Effect(effect.column, "unworded", effect.terms, test, treatment=effect.treatment)
    average = describe(averaged, plain, groups, conditions, step)
    known = all(change.direction != "inestimable" for change in average.changes)
    return average if known and (average.changes or average.means) else None


def _all_reach_the_middle(inputs: Inputs, effect: Effect, groups: list[Group]) -> bool:
    """Groups' average gap is their gap at a numeric partner's mean, which is an extrapolation for one that lacks it."""
    own = inputs.sample[effect.column].values
    for values in (inputs.sample[name].values for name in effect.partners if not inputs.grouped(name)):
        within = (values[group.holds(own)] for group in groups)
        if not all(part.min() <= values.mean() <= part.max() for part in within if len(part)):
            return False
    return True
