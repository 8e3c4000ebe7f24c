"""Questions that are put to a fitted model with one linear predictor, and answered with its chosen errors."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.data import Dataset
from reportgen.effects.inputs import Inputs
from reportgen.errors import InputError, blame
from reportgen.formula import Design, deparse
from reportgen.formula.variables import Numeric
from reportgen.models.glm import Fit
from reportgen.models.kind import FittedModel
from reportgen.models.wald import ByOutcome, WaldFit
from reportgen.questions.hypotheses import linear_hypothesis
from reportgen.questions.marginal_effects import marginal_effects
from reportgen.questions.means import marginal_means
from reportgen.questions.type3 import effect_sizes, type3_tests
from reportgen.results.model import ModelResult
from reportgen.results.questions import Knots
from reportgen.spec.keys import Spec
from reportgen.spec.keys.model import QUESTION_KEYS


@np.errstate(all="ignore")  # what cannot be estimated is NaN, and is shown as such
def answered(model: ModelResult, fit: FittedModel, dataset: Dataset, spec: Spec) -> ModelResult:
    """`model`, which holds the tables of `fit`, with the answers added."""
    options, key, confidence = fit.candidate.options, fit.candidate.key, spec.report.confidence
    asked = [name for name in QUESTION_KEYS if getattr(options, name)]
    model = replace(model, knots=_knots(fit.design))
    if isinstance(fit, ByOutcome) and len(fit.by_outcome) == 1:
        (fit,) = fit.by_outcome.values()
    if not isinstance(fit, Fit | WaldFit):
        if asked:
            raise InputError(
                "needs a model with one set of coefficients and their errors. Remove it.", (*key, asked[0])
            )
        return model
    type3 = type3_tests(fit, {row.term for row in model.coefficients})
    model = replace(model, anova_type3=type3, effect_sizes=effect_sizes(model, type3))
    if not asked:
        return model
    inputs = Inputs(fit, dataset.definitions(spec))
    hypotheses, means = {}, {}
    terms = {row.term: getattr(model.layouts.get(row.term), "term", row.term) for row in model.coefficients}
    for name, equations in options.hypotheses.items():
        with blame(*key, "hypotheses", name):
            hypotheses[name] = linear_hypothesis(fit, terms, equations, confidence)
    for request in options.means:
        with blame(*key, "means"):
            means[request] = marginal_means(inputs, request, confidence)
    effects, omitted = marginal_effects(inputs, confidence) if options.marginal_effects else ((), ())
    return replace(model, hypotheses=hypotheses, means=means, marginal_effects=effects, no_marginal_effect=omitted)


def _knots(design: Design) -> tuple[Knots, ...]:
    bases = {node: variable.basis for node, variable in design.variables.items() if isinstance(variable, Numeric)}
    return tuple(
        Knots(deparse(node), basis.knots[1:-1], (basis.knots[0], basis.knots[-1]))
        for node, basis in bases.items()
        if basis and basis.knots
    )
