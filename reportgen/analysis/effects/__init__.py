"""What the reported fit says about each predictor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from reportgen.analysis.effects.added import added_variables
from reportgen.analysis.effects.conditions import find_conditions
from reportgen.analysis.effects.equation import equation_digits, lay_out, plain_powers
from reportgen.analysis.effects.groups import find_groups
from reportgen.analysis.effects.inputs import Inputs
from reportgen.analysis.effects.intercept import find_intercept
from reportgen.analysis.effects.joint import additive, interaction_test, overall_test
from reportgen.analysis.effects.predictor import describe, unadjusted
from reportgen.analysis.effects.probe import Probe
from reportgen.analysis.effects.views import data_view, effect_view
from reportgen.candidates import predictors_of
from reportgen.data import Dataset
from reportgen.errors import InputError, did_you_mean
from reportgen.fitting import Fit
from reportgen.formula import column_or_name, deparse, find_column
from reportgen.results.common import Finding
from reportgen.results.effects import Effect, Interpretation
from reportgen.results.model import ModelResult
from reportgen.spec.keys import Spec

_DESCRIBED = 12  # predictors; the rest are left to the table


def interpret(
    fit: Fit, dataset: Dataset, spec: Spec, findings: Sequence[Finding], model: ModelResult
) -> Interpretation:
    """`model` holds the tables of `fit`, whose intervals and tests the effects repeat wherever they coincide."""
    # Made-up rows may overflow or leave a function's domain; what is not finite is then left unsaid.
    with np.errstate(all="ignore"):
        inputs = Inputs(fit, spec.data.derive)
        exact = fit.df_residual <= 0 or any(finding.code == "perfect_fit" for finding in findings)
        probe = Probe(inputs, model, spec.report.confidence, spec.evaluation.seed, exact)
        ranked = sorted(inputs.terms, key=lambda name: -_strength(inputs, name))
        focus = _focus(spec, dataset)
        wanted = inputs.roots((focus,)) if focus else ()
        chosen = [name for rank, name in enumerate(ranked) if rank < _DESCRIBED or name in wanted]
        layouts = lay_out(fit.design)
        return Interpretation(
            scale=probe.scale,
            outcome=deparse(inputs.formula.response),
            centre="median" if _gives_medians(probe) else "mean",
            predictors=tuple(ranked),
            effects=tuple(_effect(probe, name, dataset, spec, model, name in wanted) for name in chosen),
            typical={name: inputs.setting(name, value).value for name, value in probe.typical.items()},
            over_data=probe.one_predictor,
            training_only=len(fit.table) < len(dataset.table),
            typical_is_row=probe.typical_is_row,
            exposure=probe.exposure,
            offsets=tuple(map(deparse, inputs.formula.offsets)),
            focus=focus,
            intercept=find_intercept(probe),
            powers=plain_powers(probe),
            digits=equation_digits(probe),
            layout=tuple(layouts[column] for column in probe.table),
            smooths=tuple(layouts[penalty.columns.start] for penalty in fit.design.penalties),
            references={label: levels[0] for label, levels in fit.design.levels.items()},
            added_variables=added_variables(inputs, ranked),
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


def _gives_medians(probe: Probe) -> bool:
    fit = probe.fit
    return fit.least_squares and fit.transform is not None and not fit.transform.linear and fit.smearing is None


def _strength(inputs: Inputs, name: str) -> float:
    """How far the Wald chi-squared of a predictor's terms exceeds what chance would give."""
    statistic, df, _ = inputs.fit.joint_test(inputs.columns(inputs.terms[name]))
    excess = (statistic - 1) * df
    return -np.inf if np.isnan(excess) else float(excess)


def _effect(probe: Probe, name: str, dataset: Dataset, spec: Spec, model: ModelResult, focus: bool) -> Effect:
    inputs = probe.inputs
    labels = tuple(inputs.formula.terms[number - 1].label for number in inputs.terms[name])
    groups = find_groups(probe, name) if inputs.grouped(name) else []
    partners = inputs.partners(name)
    conditions = find_conditions(probe, name, partners, groups)
    interaction = interaction_test(probe, name, groups, conditions, model.anova)
    if len(partners) == 1 and conditions[1:] and additive(probe, name, groups, conditions):
        partners, interaction, conditions = (), None, find_conditions(probe, name, (), groups)
    effect = Effect(
        column=name,
        form="unworded",
        terms=labels,
        test=overall_test(probe, name, groups, conditions, model.anova),
        partners=partners,
        interaction=interaction,
        carries=inputs.carried(name),
        made_from=inputs.made_from.get(name, ()),
        edf=sum(smooth.edf for smooth in model.smooths if smooth.term in labels) or nan,
    )
    effect = describe(probe, effect, groups, conditions, _step(spec, dataset, name))
    if probe.one_predictor:
        view = data_view(probe, name, groups, dataset.table)
    else:
        view = effect_view(probe, name, groups, conditions)
    return replace(effect, view=view, unadjusted=unadjusted(probe, effect) if focus else nan)
