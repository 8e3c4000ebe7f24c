"""One whole analysis of models, from the prepared rows to the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from reportgen.analyses.regression.exploration import explore
from reportgen.analyses.regression.findings import findings_of
from reportgen.analyses.regression.monitoring import with_monitoring
from reportgen.analyses.regression.optimism import correct_for_optimism
from reportgen.analyses.regression.performance import measure, measure_new
from reportgen.analyses.regression.predictions import predict
from reportgen.analyses.regression.scorer import Scorer
from reportgen.analyses.regression.selection import Selection, as_if_alone, select_model, with_intervals
from reportgen.data import Dataset
from reportgen.effects import interpret
from reportgen.effects.equation import lay_out
from reportgen.formula import deparse
from reportgen.models import fit_all, kind_of
from reportgen.models.kind import FittedModel
from reportgen.questions import answered
from reportgen.questions.refits import count, refitted
from reportgen.resampling.partition import Partition, partition
from reportgen.results.common import DRAWN, Finding, most_severe_first
from reportgen.results.effects import Interpretation, Layout
from reportgen.results.model import Count, ModelResult
from reportgen.results.regression import Expansion, Regression
from reportgen.spec.keys import Spec

_MANY_LEVELS = 7


def analyse(spec: Spec, dataset: Dataset) -> Regression:
    done, resamples = study(spec, dataset), spec.evaluation.optimism
    optimism = correct_for_optimism(done.selection, done.parts, resamples) if resamples else None
    return replace(done.results(), optimism=optimism)


def study(spec: Spec, dataset: Dataset) -> Study:
    candidates = dataset.candidates
    parts = partition(spec.evaluation, dataset.table, len(candidates))
    if len(parts.tables) == 1 and not parts.folds and kind_of(candidates[0]).memorizes:
        parts = partition(spec.evaluation, dataset.table, 2)  # the folds that two candidates would get
    for kind in dict.fromkeys(map(kind_of, candidates)) if parts.sets is not None else ():
        kind.refuse_bad_responses([one for one in candidates if kind_of(one) is kind], dataset.table)
    return Study(spec, dataset, parts, select_model(candidates, parts, spec.evaluation, dataset.table))


@dataclass(frozen=True, kw_only=True)
class FittedRegression(Regression):
    """With what a program needs to go on using the reported model. None of it is stored."""

    fit: FittedModel = field(metadata=DRAWN, repr=False, compare=False)
    scorer: Scorer = field(metadata=DRAWN, repr=False, compare=False)
    dataset: Dataset = field(metadata=DRAWN, repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class Study:
    spec: Spec
    dataset: Dataset
    parts: Partition
    selection: Selection

    def results(self) -> Regression:
        spec, dataset, winner = self.spec, self.dataset, self.selection.winner
        confidence = spec.report.confidence
        selection = with_intervals(self.selection, confidence)
        chosen, checks = self._examined(winner)
        performance = measure(winner, chosen, selection.sets, confidence)
        models = [chosen if fit is winner else self._rival(fit) for fit in selection.fits]
        reported, refit = winner, None
        if selection.plan.refit:
            (reported,) = fit_all([one for one in dataset.candidates if one.name == chosen.name], dataset.table)
            refit, checks = self._examined(reported)

        predictions, new, scored = None, None, None
        if dataset.new is not None:
            id = dataset.id or (spec.predict.id if spec.predict else None)
            predictions, new, scored = predict(reported, selection.scorer, dataset.new, id, confidence)
        if reported.candidate.options.impute:
            from reportgen.analyses.regression.imputed import with_imputation  # scikit-learn is slow to load

            pooled, predictions = with_imputation(refit or chosen, predictions, reported, self)
            if refit:
                refit = pooled
            else:
                models = [pooled if one is chosen else one for one in models]
        findings = most_severe_first([*checks, *findings_of(selection, chosen, performance, new)])
        analysis = FittedRegression(
            fit=reported,
            scorer=selection.scorer,
            dataset=dataset,
            data=dataset.summary,
            confidence=confidence,
            plan=selection.plan,
            exploration=explore(dataset, self.parts.sets, winner.candidate, dataset.definitions(spec)),
            models=tuple(
                replace(model, metrics=selection.metrics[model.name], swept_columns=fit.candidate.swept_columns)
                for model, fit in zip(models, selection.fits, strict=True)
            ),
            selected=chosen.name,
            refit=refit,
            comparison=selection.comparison,
            performance=performance,
            interpretation=self._interpretation(reported, refit or chosen, findings),
            predictions=predictions,
            prediction_summary=new,
            new_performance=measure_new(reported, refit or chosen, scored, confidence),
            findings=findings,
            counts=self._counts(reported),
            expansions={fit.candidate.name: _expansion(fit) for fit in selection.fits},
            crowded={name: term for fit in selection.fits for name, term in crowded_terms(fit)},
            alone=cache(self._alone),
        )
        if dataset.monitored is None:
            return analysis
        assert performance.basis != "new"
        return with_monitoring(analysis, reported, selection.scorer, dataset, selection.sets[performance.basis])

    def _counts(self, reported: FittedModel) -> dict[str, Count]:
        sets = {"used": self.dataset.table, "fitted": reported.table} | (self.parts.tables if self.parts.split else {})
        return {name: count(reported, rows) for name, rows in sets.items()}

    def _alone(self, name: str) -> Regression:
        return replace(self, selection=as_if_alone(self.selection, name)).results()

    def _examined(self, fit: FittedModel) -> tuple[ModelResult, Sequence[Finding]]:
        kind = kind_of(fit.candidate)
        diagnostics, findings = kind.check(fit, self.dataset, self.spec)
        model = kind.summarize(fit, self.spec, reported=True)
        model = replace(model, anova=kind.term_tests(fit), diagnostics=diagnostics, layouts=_layouts(fit))
        if corrected := diagnostics.corrected_fit:
            kind = kind_of(corrected.candidate)
            tables = kind.summarize(corrected, self.spec, reported=False)  # Wald's limits, which agree with its tests
            model = replace(model, corrected=replace(tables, anova=kind.term_tests(corrected)))
        return refitted(answered(model, fit, self.dataset, self.spec), fit, self.dataset, self.spec), findings

    def _interpretation(self, fit: FittedModel, model: ModelResult, findings: Sequence[Finding]) -> Interpretation:
        corrected = model.diagnostics.corrected_fit if model.diagnostics else None
        return interpret(corrected or fit, self.dataset, self.spec, findings, model.quoted)

    def _rival(self, fit: FittedModel) -> ModelResult:
        model = kind_of(fit.candidate).summarize(fit, self.spec, reported=False)
        comparison = self.selection.comparison
        return replace(model, layouts=_layouts(fit)) if comparison and model.name in comparison.shortlist else model


def _layouts(fit: FittedModel) -> dict[str, Layout]:
    return dict(zip(fit.design.names, lay_out(fit.design), strict=True))


def _expansion(fit: FittedModel) -> Expansion:
    sizes = (smooth.columns.stop - smooth.columns.start + 1 for smooth in fit.design.penalties)
    return Expansion(str(fit.candidate.key[-1]), fit.candidate.formula, tuple(sizes))


def crowded_terms(fit: FittedModel) -> Iterator[tuple[str, str]]:
    """The coefficients of each term that has a factor of many levels, with that term's label."""
    design = fit.design
    for term, columns in zip(design.formula.terms, design.slices, strict=True):
        if any(len(design.levels.get(deparse(variable), ())) > _MANY_LEVELS for variable in term.variables):
            yield from ((name, term.label) for name in design.names[columns])
