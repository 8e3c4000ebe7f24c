"""One whole analysis, from the prepared rows to the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from reportgen.analysis.checks import diagnose
from reportgen.analysis.effects import interpret
from reportgen.analysis.evaluation.contest import hold_contest
from reportgen.analysis.evaluation.findings import findings_of
from reportgen.analysis.evaluation.partition import partition
from reportgen.analysis.evaluation.performance import measure
from reportgen.analysis.evaluation.predictions import predict
from reportgen.analysis.exploration import explore
from reportgen.data import Dataset
from reportgen.fitting import Fit, anova, check_responses, fit, summarize
from reportgen.formula import deparse
from reportgen.results.analysis import Analysis
from reportgen.results.common import Finding, Severity
from reportgen.results.model import ModelResult
from reportgen.spec.keys import Spec

_MANY_LEVELS = 7


def analyse(spec: Spec, dataset: Dataset) -> Analysis:
    confidence = spec.report.confidence
    parts = partition(spec.evaluation, dataset.table, len(dataset.candidates))
    if parts.sets is not None:
        check_responses(dataset.candidates, dataset.table)
    contest = hold_contest(dataset.candidates, parts, spec.evaluation, dataset.table)
    winner = contest.winner
    performance = measure(winner, contest.sets, confidence)

    chosen, checks = _examined(winner, dataset, spec)
    models = [chosen if one is winner else _summary(one, spec, profile=False) for one in contest.fits]
    reported, refit = winner, None
    if contest.plan.refit:
        reported = fit(winner.candidate, dataset.table)
        refit, checks = _examined(reported, dataset, spec)

    predictions, new = None, None
    if dataset.new is not None:
        predictions, new = predict(reported, contest.yardstick, dataset.new, dataset.id, confidence)
    findings = [*checks, *findings_of(contest, dataset.candidates, performance, new)]
    findings.sort(key=lambda finding: -get_args(Severity).index(finding.severity))
    return Analysis(
        data=dataset.summary,
        confidence=confidence,
        plan=contest.plan,
        exploration=explore(dataset, parts.sets),
        models=tuple(replace(model, metrics=contest.metrics[model.name]) for model in models),
        selected=chosen.name,
        refit=refit,
        comparison=contest.comparison,
        performance=performance,
        interpretation=interpret(reported, dataset, spec, tuple(findings), refit or chosen),
        predictions=predictions,
        prediction_summary=new,
        findings=tuple(findings),
        crowded={name: term for one in contest.fits for name, term in _crowded(one)},
    )


def _crowded(model: Fit) -> Iterator[tuple[str, str]]:
    """The coefficients of each term that has a factor of many levels, with that term's label."""
    design = model.design
    for term, columns in zip(design.formula.terms, design.slices, strict=True):
        if any(len(design.levels.get(deparse(variable), ())) > _MANY_LEVELS for variable in term.variables):
            yield from ((name, term.label) for name in design.names[columns])


def _summary(model: Fit, spec: Spec, *, profile: bool) -> ModelResult:
    report = spec.report
    return summarize(
        model, report.confidence, seed=spec.evaluation.seed, standardized=report.standardized, profile=profile
    )


def _examined(model: Fit, dataset: Dataset, spec: Spec) -> tuple[ModelResult, Sequence[Finding]]:
    diagnostics, findings = diagnose(model, dataset, spec)
    return replace(_summary(model, spec, profile=True), anova=anova(model), diagnostics=diagnostics), findings
