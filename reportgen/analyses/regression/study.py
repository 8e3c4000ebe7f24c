"""One whole analysis, from the prepared rows to the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from reportgen.analyses.regression.exploration import explore
from reportgen.analyses.regression.findings import findings_of
from reportgen.analyses.regression.performance import measure
from reportgen.analyses.regression.predictions import predict
from reportgen.analyses.regression.selection import select_model
from reportgen.data import Dataset
from reportgen.effects import interpret
from reportgen.formula import deparse
from reportgen.models.glm import Fit, anova, check_responses, fit, summarize
from reportgen.models.glm.checks import diagnose
from reportgen.resampling.partition import partition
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
    selection = select_model(dataset.candidates, parts, spec.evaluation, dataset.table)
    winner = selection.winner
    performance = measure(winner, selection.sets, confidence)

    chosen, checks = _examined(winner, dataset, spec)
    models = [chosen if one is winner else _summary(one, spec, profile=False) for one in selection.fits]
    reported, refit = winner, None
    if selection.plan.refit:
        reported = fit(winner.candidate, dataset.table)
        refit, checks = _examined(reported, dataset, spec)

    predictions, new = None, None
    if dataset.new is not None:
        predictions, new = predict(reported, selection.scorer, dataset.new, dataset.id, confidence)
    findings = [*checks, *findings_of(selection, dataset.candidates, performance, new)]
    findings.sort(key=lambda finding: -get_args(Severity).index(finding.severity))
    return Analysis(
        data=dataset.summary,
        confidence=confidence,
        plan=selection.plan,
        exploration=explore(dataset, parts.sets),
        models=tuple(replace(model, metrics=selection.metrics[model.name]) for model in models),
        selected=chosen.name,
        refit=refit,
        comparison=selection.comparison,
        performance=performance,
        interpretation=interpret(reported, dataset, spec, tuple(findings), refit or chosen),
        predictions=predictions,
        prediction_summary=new,
        findings=tuple(findings),
        crowded={name: term for one in selection.fits for name, term in _crowded(one)},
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
