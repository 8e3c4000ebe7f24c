"""The plan carried out: fit on the training rows, compare on held-out rows, and test only the winner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite

from reportgen.analyses.regression.curves import candidate_curves
from reportgen.analyses.regression.heldout import Scored, score_folds, score_holdout
from reportgen.analyses.regression.nesting import nested_tests
from reportgen.analyses.regression.scorer import Scorer, named_fit, scorer_for
from reportgen.analyses.regression.standings import compare, pick, shortlist
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Call
from reportgen.metrics.targets import Target, chosen
from reportgen.models import fit_all, kind_of
from reportgen.models.kind import FittedModel
from reportgen.resampling.partition import Partition, column, shares_of
from reportgen.resampling.units import by_quartile
from reportgen.results.evaluation import Comparison, Plan
from reportgen.results.scores import Metrics, SetName
from reportgen.spec.keys import Evaluation
from reportgen.table import Table

_CLEARLY_WORSE = 1.1


@dataclass(frozen=True, eq=False)
class Selection:
    plan: Plan
    scorer: Scorer
    fits: Sequence[FittedModel]
    winner: FittedModel
    comparison: Comparison | None
    sets: Mapping[SetName, Scored]
    metrics: Mapping[str, Metrics]
    null: FittedModel | None  # the offset alone


def select_model(candidates: Sequence[Candidate], parts: Partition, settings: Evaluation, table: Table) -> Selection:
    fits = fit_all(candidates, parts.train, parts.folds[0] if parts.folds else None)
    named = named_fit(fits, settings)
    scorer = scorer_for(fits, settings)
    plan = _plan(settings, parts, scorer, table)
    target, groups = scorer.target(parts.train), scorer.groups(parts.train)
    mean = target.take(chosen(target.counted)).constant_prediction
    null = fit_all([scorer.offset_only], parts.train)[0] if scorer.offset_only else None

    def hold_out(models: Sequence[FittedModel], rows: Table) -> Scored:
        return score_holdout(models, rows, scorer.target(rows), scorer.groups(rows), mean, null)

    sets: dict[SetName, Scored] = {}
    if "validation" in parts.tables:
        sets["validation"] = hold_out(fits, parts.tables["validation"])
    if parts.folds:
        sets["cv"] = score_folds(fits, target, groups, parts.folds, null)
    if plan.basis and settings.select.metric is None and _log_scale_disagrees(fits, sets[plan.basis]):
        plan = replace(plan, metric="rmse_log")
    comparison = compare(fits, sets[plan.basis], sets.get("cv"), plan) if len(fits) > 1 and plan.basis else None
    selected = pick(comparison, plan) if comparison else fits[0].candidate.name
    winner = named or next(fit for fit in fits if fit.candidate.name == selected)
    if comparison:
        comparison = _illustrated(comparison, fits, winner, scorer)
    if "test" in parts.tables:
        sets["test"] = hold_out([winner], parts.tables["test"])
    if kind_of(winner.candidate).memorizes and not any(len(held.target) for held in sets.values()):
        raise InputError(
            "a learner is scored only on held-out rows, and each of those has a level that the fitted rows lack. "
            "Remove the factor that has so many levels.",
            ("models",),
        )
    sets["train"] = score_holdout([winner], winner.table, target, groups, mean, null)
    metrics = {fit.candidate.name: _metrics(fit, sets, target) for fit in fits}
    return Selection(plan, scorer, fits, winner, comparison, sets, metrics, null)


def _log_scale_disagrees(fits: Sequence[FittedModel], held: Scored) -> bool:
    """Among models of a logarithm, a few large values can hand the RMSE to one that is clearly worse on their scale."""
    left_sides = {fit.candidate.formula.response for fit in fits}
    if not all(isinstance(side, Call) and side.function in ("log", "log2", "log10") for side in left_sides):
        return False
    scores = [held.scores[fit.candidate.name] for fit in fits]
    if not all(isfinite(one.rmse_log) for one in scores):
        return False
    return min(scores, key=lambda one: one.rmse).rmse_log > _CLEARLY_WORSE * min(one.rmse_log for one in scores)


def as_if_alone(selection: Selection, name: str) -> Selection:
    """One candidate as the only one. The test rows stay the winner's alone, and so does any refit."""
    fit = next(fit for fit in selection.fits if fit.candidate.name == name)
    if fit is selection.winner:
        return replace(selection, fits=[fit], comparison=None)
    target, mean = selection.scorer.target(fit.table), selection.sets["train"].means[0]
    sets = {rows: scored for rows, scored in selection.sets.items() if name in scored.scores}
    sets["train"] = score_holdout([fit], fit.table, target, None, mean, selection.null)
    plan = replace(selection.plan, refit=False)
    return replace(selection, plan=plan, fits=[fit], winner=fit, comparison=None, sets=sets)


def _metrics(fit: FittedModel, sets: Mapping[SetName, Scored], target: Target) -> Metrics:
    scores = {rows: scored.scores.get(fit.candidate.name) for rows, scored in sets.items()}
    train = None
    if not kind_of(fit.candidate).memorizes:
        train = scores["train"] or target.score_known(fit.predict(fit.table))
    return Metrics(train, scores.get("validation"), scores.get("cv"), scores.get("test"))


def with_intervals(selection: Selection, confidence: float) -> Selection:
    """For the winner's held-out scores. Its rivals are judged by their gaps to the best."""
    name, sets = selection.winner.candidate.name, selection.sets
    held: dict[SetName, Scored] = {k: one.with_intervals(name, confidence) for k, one in sets.items() if k != "train"}
    metrics = replace(selection.metrics[name], **{str(rows): one.scores[name] for rows, one in held.items()})
    return replace(selection, sets={**sets, **held}, metrics={**selection.metrics, name: metrics})


def _illustrated(
    comparison: Comparison, fits: Sequence[FittedModel], winner: FittedModel, scorer: Scorer
) -> Comparison:
    names = shortlist(comparison, winner.candidate.name)
    shown = [fit for fit in fits if fit.candidate.name in names]
    curves = candidate_curves(shown, scorer, winner.table)
    return replace(comparison, shortlist=names, nested=nested_tests(shown), curves=curves)


def _plan(settings: Evaluation, parts: Partition, scorer: Scorer, table: Table) -> Plan:
    folds = parts.folds[0] if parts.folds else None
    return Plan(
        seed=settings.seed,
        sampler=parts.sampler,
        split=parts.split,
        shares=shares_of(settings),
        split_column=settings.split.column if settings.split else None,
        sizes={name: len(rows) for name, rows in parts.tables.items()},
        folds_kind=parts.folds_kind,
        folds=len(folds.predicted) if folds else 0,
        fold_column=settings.cross_validation.column if settings.cross_validation else None,
        fold_names=parts.fold_names,
        repeats=max(len(parts.folds), 1),
        stratify=settings.stratify,
        stratify_quartiles=bool(settings.stratify and by_quartile(column(table, settings.stratify))),
        group=settings.group,
        time=settings.time,
        binary=scorer.kind == "binary",
        target=scorer.kind,
        scale=scorer.reference.scale,
        weights=scorer.weights,
        metric=scorer.metric,
        basis="validation" if "validation" in parts.tables else "cv" if folds else None,
        rule="named" if settings.select.model else settings.select.rule,
        threshold=settings.threshold,
        refit=settings.refit and len(parts.tables) > 1,
    )
