"""Ridge regression, the lasso and the elastic net as a kind, with the numbers of glmnet and cv.glmnet."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import quote_name
from reportgen.metrics.targets import chosen
from reportgen.models import glm
from reportgen.models.glm.printout.numbers import column
from reportgen.models.glm.printout.tables import grid_lines
from reportgen.models.glm.problem import Problem, check_sizes
from reportgen.models.predictive.elastic_net import ElasticNet
from reportgen.models.predictive.predictor import PredictiveKind, Predictor, swept
from reportgen.models.predictive.results import PredictiveResult, Tuning
from reportgen.report.rscript.code import call
from reportgen.resampling.partition import inner_folds
from reportgen.resampling.shuffle import R_SAMPLER_ROWS
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import Coefficient, RCall
from reportgen.spec.keys import Spec
from reportgen.spec.keys.predictive import Penalty
from reportgen.table import Table

_SUREST = 1e-5  # cv.glmnet keeps held-out probabilities this far from 0 and 1
_R_PREDICTION = (
    "with(list(new = model.frame(fit$terms, rows, na.action = na.pass, xlev = fit$xlevels)), "
    'c(predict(fit, model.matrix(fit$terms, new)[, -1], newoffset = model.offset(new), type = "response")))'
)


@dataclass(frozen=True, eq=False)
class PenalizedFit(Predictor):
    problem: Problem
    coefficients: Floats
    sds: Floats
    deviances: tuple[float, float]  # its own, and that of no predictors
    tuning: Tuning | None  # where it chose lambda


class Penalized(PredictiveKind[PenalizedFit]):
    noun = "a penalized model"
    options = frozenset({"penalty", "family", "weights"})
    families = ("gaussian", "binomial", "poisson")

    refuse_bad_responses = staticmethod(glm.check_responses)

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        if (penalty := _penalty(candidate)).strength is not None and penalty.rule != "best":
            raise InputError('gives "lambda", so "rule" has nothing to choose. Keep one.', (*candidate.key, "penalty"))

    def fit(self, candidate: Candidate, rows: Table, whole: PenalizedFit | None = None) -> PenalizedFit:
        return _fit(Problem.pose(candidate, rows, whole.problem.left_side if whole else None))

    def summarize(self, fit: PenalizedFit, spec: Spec, *, reported: bool) -> PredictiveResult:
        names, tuning, sizes = fit.design.names, fit.tuning, np.r_[nan, fit.coefficients[1:] * fit.sds]
        if reported and tuning is None:
            with suppress(InputError):  # a given lambda needs no folds, so too few rows for them is no fault
                tuning = _tune(fit.problem, fit.design.matrix(fit.table)[:, 1:], _penalty(fit.candidate))
        importance: dict[str, float] = {}
        for place in np.argsort(-np.abs(sizes[1:]), kind="stable") + 1 if reported else ():
            for name in fit.design.predictors_in(np.array([place])):
                importance.setdefault(name, float(abs(sizes[place])))
        rows = zip(names, fit.coefficients.tolist(), sizes.tolist(), strict=True)
        cells = [text if value else "." for text, value in zip(column(fit.coefficients), fit.coefficients, strict=True)]
        model = fit.result(
            kind="penalized",
            method={1.0: "lasso", 0.0: "ridge"}.get(fit.settings["alpha"], "elastic net"),
            link=fit.problem.family.link_name,
            summary="\n".join(grid_lines(list(names), {"s0": cells})),
            coefficients=tuple(Coefficient(name, value, nan, nan, nan, nan, nan, size) for name, value, size in rows),
            importance=importance,
            tuning=tuning,
            tuned=fit.tuning is not None,
            r_call=_r_call(fit) if len(names) > 2 else None,  # glmnet needs two columns
        )
        own, null = fit.deviances
        r_squared = 1 - own / null if null and model.least_squares else nan
        return replace(model, fit=replace(model.fit, deviance=own, null_deviance=null, r_squared=r_squared))

    def check(self, fit: PenalizedFit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
        diagnostics, findings = super().check(fit, dataset, spec)
        held_out = spec.evaluation.split or spec.evaluation.cross_validation or len(dataset.candidates) > 1
        if fit.df_model == 1 or (fit.tuning and fit.tuning.one_se == fit.tuning.lambdas[0] and not held_out):
            findings = [*findings, Finding("little_signal", "warning", {"empty": fit.df_model == 1})]
        return diagnostics, findings


def _penalty(candidate: Candidate) -> Penalty:
    assert candidate.options.penalty
    return swept(candidate, candidate.options.penalty)


def _weights_and_offset(problem: Problem) -> tuple[Floats, Floats]:
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    return weights, np.zeros(len(weights)) if problem.offset is None else problem.offset


def _net(problem: Problem, x: Floats, alpha: float, among: Bools | bool = True) -> ElasticNet:
    weights, offset = _weights_and_offset(problem)
    rows = chosen(among & (weights > 0))
    return ElasticNet(x[rows], problem.y[rows], weights[rows], offset[rows], problem.family, alpha)


def _fit(problem: Problem) -> PenalizedFit:
    penalty, design = _penalty(problem.candidate), problem.design
    x = np.ascontiguousarray(design.matrix(problem.table)[:, 1:])
    check_sizes(design.names[1:], np.abs(x).max(axis=0))
    tuning, value = None, penalty.strength
    if value is None:
        tuning = _tune(problem, x, penalty)
        value = tuning.best if penalty.rule == "best" else tuning.one_se
    net = _net(problem, x, penalty.alpha)
    b = net.fit(value)
    deviances = net.total * net.deviance(), net.total * net.null_deviance
    settings = {"alpha": penalty.alpha, "lambda": value}
    shared = problem.candidate, problem.table, design, problem.left_side, lambda matrix: matrix @ b
    return PenalizedFit(*shared, 1 + int(np.count_nonzero(b[1:])), settings, problem, b, net.sds, deviances, tuning)


def _tune(problem: Problem, x: Floats, penalty: Penalty) -> Tuning:
    """Each fold has its own scaling and its own path, which is read at the lambdas of all the rows."""
    net, family, (weights, offset) = _net(problem, x, penalty.alpha), problem.family, _weights_and_offset(problem)
    whole, folds = net.path(), inner_folds(problem.candidate.evaluation, problem.table)
    losses, masses, kept = [], [], []
    for fold in folds.predicted:
        if not (weights[held := folds.labels == fold].any() and weights[folds.training(fold)].any()):
            continue
        part = _net(problem, x, penalty.alpha, folds.training(fold))
        path = part.path()
        # After the lambdas come the model with no slopes, and the one at a given lambda.
        given = [] if penalty.strength is None else [part.fit(penalty.strength)]
        b = np.vstack([path.at(whole.lambdas), path.coefficients[0], *given])
        mu = family.inverse_link(b[:, :1] + b[:, 1:] @ x[held].T + offset[held])
        each = family.distribution.deviance(problem.y[held], np.clip(mu, _SUREST, 1 - _SUREST) if family.binary else mu)
        masses.append(weights[held].sum())
        losses.append(each @ weights[held] / masses[-1])
        kept.append(b[:, 1:] != 0)
    count, errors = len(whole.lambdas), np.average(losses, axis=0, weights=masses)
    spread = np.sqrt(np.average((losses - errors) ** 2, axis=0, weights=masses) / max(len(losses) - 1, 1))
    best = int(errors[:count].argmin())
    one_se = int(np.argmax(errors <= errors[best] + spread[best]))
    own = -1 if penalty.strength is not None else best if penalty.rule == "best" else one_se
    return Tuning(
        folds=len(losses),
        lambdas=whole.lambdas,
        errors=errors[:count],
        std_errors=spread[:count],
        best=float(whole.lambdas[best]),
        one_se=float(whole.lambdas[one_se]),
        error=float(errors[own]),
        explained=float(1 - errors[own] / errors[count]) if errors[count] else nan,
        kept_in=dict(zip(problem.design.names[1:], np.sum(kept, axis=0)[own].tolist(), strict=True)),
        path=whole.coefficients[:, 1:] * net.sds,
    )


def _r_call(fit: PenalizedFit) -> RCall:
    """Where cv.glmnet would deal other folds, R is given the lambda that was chosen, and repeats no scores."""
    candidate, penalty, plan = fit.candidate, _penalty(fit.candidate), fit.candidate.evaluation
    weights = candidate.weights and f"rows${quote_name(candidate.weights)}"
    options = {"family": f'"{candidate.options.family}"', "alpha": f"{penalty.alpha!r}", "weights": weights}
    options |= {"offset": "model.offset(frame)" if candidate.formula.offsets else None, "thresh": "1e-14"}
    lines = ["frame <- model.frame(formula, rows, drop.unused.levels = TRUE)"]
    lines += ["x <- model.matrix(terms(frame), frame)[, -1]"]
    lines += ["y <- model.response(frame)" + ("" if fit.problem.trials is None else "[, 2:1]")]
    value, same_folds = repr(fit.settings["lambda"]), not (plan.group or plan.time or len(fit.table) > R_SAMPLER_ROWS)
    if fit.tuning and same_folds:
        lines += [f"set.seed({plan.seed})", f"tuned <- {call('cv.glmnet', 'x', 'y', **options, maxit='1e7')}"]
        value = "tuned$lambda.min" if penalty.rule == "best" else "tuned$lambda.1se"
    lines += [f"fit <- {call('glmnet', 'x', 'y', **options, maxit='1e7', **{'lambda': value})}"]
    lines += ["fit$terms <- delete.response(terms(frame))", "fit$xlevels <- .getXlevels(fit$terms, frame)", "fit"]
    predict = _R_PREDICTION if same_folds or not fit.tuning else None
    return RCall("glmnet", "glmnet", lines=tuple(lines), predict=predict, shown=("fit$lambda", "coef(fit)"))


KIND = Penalized()
