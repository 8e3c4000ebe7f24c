"""The analysis again with the incomplete rows: pooled estimates, held-out scores and predictions for new rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.data.levels import without_unused_levels
from reportgen.errors import InputError, blame
from reportgen.formula import Call, check_finite, column_or_name, evaluate, names_in, parse
from reportgen.metrics.intervals import with_intervals
from reportgen.metrics.sample import ScoredRows
from reportgen.metrics.survival import SurvivalTarget
from reportgen.metrics.targets import is_known
from reportgen.models import kind_of
from reportgen.models.glm import Fit
from reportgen.models.kind import FittedModel
from reportgen.models.wald import WaldFit
from reportgen.questions.imputation import Imputer
from reportgen.questions.pooling import coded_as, pool
from reportgen.questions.refits import count
from reportgen.resampling.partition import column, partition
from reportgen.resampling.sets import SETS
from reportgen.results.common import Records
from reportgen.results.model import Imputation, ModelResult
from reportgen.results.scores import Scores
from reportgen.table import Table

if TYPE_CHECKING:
    from reportgen.analyses.regression.study import Study


def with_imputation(
    model: ModelResult, new: Records | None, fit: FittedModel, study: Study
) -> tuple[ModelResult, Records | None]:
    """`model` and `new` hold the tables and the predictions of `fit`, which is of the complete rows."""
    with blame(*fit.candidate.key, "impute"):
        imputation, predicted = _Imputed(fit, study).results(model)
    if new is not None:
        new = Records({**new.columns, "fit_imputed": predicted})
    return replace(model, imputation=imputation), new


class _Imputed:
    def __init__(self, fit: FittedModel, study: Study) -> None:
        dataset = study.dataset
        assert isinstance(fit, Fit | WaldFit) and dataset.eligible is not None
        self.fit, self.spec, self.new = fit, study.spec, dataset.new
        self.parts, self.selection = study.parts, study.selection
        self.formula, self.kind = fit.candidate.formula, kind_of(fit.candidate)
        self.m = fit.candidate.options.impute or 0
        self.rows = dataset.eligible.take(~np.any([dataset.eligible[name].missing for name in self._fixed()], axis=0))
        self.sets = self._sets(dataset.table)

    def _fixed(self) -> set[str]:
        """The columns that are never imputed: the outcome, and those of the design."""
        formula, candidate, plan = self.formula, self.fit.candidate, self.spec.evaluation
        roles = [plan.group, plan.time, plan.stratify]
        roles += [one.column for one in (plan.split, plan.cross_validation) if one]
        fixed = {column_or_name(name, self.fit.table.columns) for name in roles if name}
        fixed |= set(filter(None, (candidate.weights, candidate.cluster)))
        return fixed | set(names_in(Call("c", (formula.response, *formula.offsets, *formula.specials))))

    def _sets(self, complete: Table) -> Ints:
        """A complete row stays in its set. Another joins its group or its time, or is dealt as the plan says."""
        plan, known = self.spec.evaluation, np.isin(self.rows.rows, complete.rows)
        if self.parts.sets is None:
            return np.zeros(len(self.rows), int)
        sets = np.array(partition(plan.model_copy(update={"cross_validation": None}), self.rows, 1).sets)
        if self.parts.split != "column" and (name := plan.time or plan.group):
            values = column(self.rows, name).values
            seen, first = np.unique(values[known], return_index=True)
            place = np.minimum(np.searchsorted(seen, values), len(seen) - 1)
            sets = np.where((seen[place] == values) | bool(plan.time), self.parts.sets[first[place]], sets)
        sets[known] = self.parts.sets
        return sets

    def results(self, model: ModelResult) -> tuple[Imputation, Floats]:
        """With the predictions for any new rows."""
        train, confidence = self.rows.take(self.sets == 0), self.spec.report.confidence
        fitted = self.rows if self.selection.plan.refit else train
        scores = {"cv": self._cross_validated(train)} if "cv" in self.selection.sets else {}
        for name in (name for name in SETS[1:] if name in self.selection.sets):
            held = self.rows.take(self.sets == SETS.index(name))
            scores[name] = self._scores(held, self._predict(train, held))
        draws, new = [], []
        for fit, predicted in self._fits(fitted, self.new):
            draws.append(coded_as(self.fit, fit))
            new.append(predicted)
        predictions = np.mean(new, axis=0)
        if self.new is not None and all(name in self.new for name in names_in(self.formula.response)):
            scores["new"] = self._scores(self.new, predictions)
        # As in R's mice, a Cox model's degrees of freedom count events, and z tests become t tests.
        df = fit.df_test if isfinite(fit.df_test) else getattr(fit, "events", fit.n) - fit.df_model
        by_term = dict(zip(self.fit.design.names, np.transpose(draws), strict=True))
        pooled = tuple(pool(row.term, by_term[row.term], max(df, 1), confidence) for row in model.coefficients)
        filled = {name: n for name in self.formula.predictors if (n := int(fitted[name].missing.sum()))}
        scored = {name: one for name, one in scores.items() if one}
        return Imputation(self.m, count(self.fit, fitted), filled, pooled, scored), predictions

    def _fits(self, train: Table, held: Table | None) -> Iterator[tuple[Fit | WaldFit, Floats]]:
        """For each imputation, the fit and its predictions. The held rows' response is dropped before anything else."""
        train, derive = without_unused_levels(train), self.spec.data.derive
        for name in self.formula.predictors:
            gaps, most = train[name].missing, limits.IMPUTED_LEVELS
            if gaps.all() or (gaps.any() and len(train[name].levels) > most):
                problem = f'cannot fill in "{name}", which needs some known values and at most {most} levels'
                raise InputError(f"{problem} in the rows of every fit. Merge its levels, or leave it out.")
        sources = (name for text in derive.values() for name in names_in(parse(text)))
        imputer, known = Imputer(self.formula, train, {*derive, *sources}), self._outcome_and_design(train)
        held = None if held is None else held.select(self.fit.candidate.inputs)
        for number in range(self.m):
            rng = np.random.default_rng([self.spec.evaluation.seed % 2**32, number])
            completed = imputer.complete(*known, rng)
            check_finite(self.formula, completed)
            fit = self.kind.refit(self.fit, completed)
            yield fit, np.empty(0) if held is None else fit.predict(imputer.complete_held(held, completed, rng))

    def _outcome_and_design(self, rows: Table) -> tuple[Floats, Floats]:
        """The outcome on the model's scale. For survival, the event and the Nelson-Aalen hazard (White and Royston)."""
        target, offset = self.kind.target(self.fit, rows, 0.5), self.fit.design.offset(rows)
        outcome, design = [target.values], [target.mass, *([] if offset is None else [offset])]
        if weights := self.fit.candidate.weights:
            design.append(rows[weights].values)
        if isinstance(target, SurvivalTarget):
            places = np.unique(target.values, return_inverse=True)[1]
            hazard = np.cumsum(np.bincount(places, target.events) / np.bincount(places)[::-1].cumsum()[::-1])
            outcome = [hazard[places], target.events.astype(float)]
            design += [target.strata == one for one in range(min(target.strata.max(), limits.IMPUTED_LEVELS))]
        elif isinstance(self.fit, Fit) and self.fit.transform:
            outcome = [evaluate(self.formula.response, rows).values]
        return np.nan_to_num(np.column_stack(outcome)), np.nan_to_num(np.column_stack(design))

    def _predict(self, train: Table, held: Table) -> Floats:
        return np.asarray(np.mean([predicted for _, predicted in self._fits(train, held)], axis=0))

    def _cross_validated(self, train: Table) -> Scores | None:
        # Two candidates, so that folds which only a comparison asked for are dealt too.
        folds = partition(self.spec.evaluation.model_copy(update={"split": None}), train, 2).folds[0]
        if (fits := self.m * len(folds.predicted)) > limits.IMPUTED_FITS:
            problem = f"would take {fits:,} fits in cross-validation, and the limit is {limits.IMPUTED_FITS:,}."
            raise InputError(f"{problem} Use fewer folds or imputations.")
        predictions = np.full(len(train), np.nan)
        for fold in folds.predicted:
            held = folds.labels == fold
            predictions[held] = self._predict(train.take(folds.training(fold)), train.take(held))
        return self._scores(train, predictions)

    def _scores(self, rows: Table, predictions: Floats) -> Scores | None:
        scorer = self.selection.scorer
        sample = ScoredRows(scorer.target(rows), predictions, scorer.groups(rows))
        if not len((sample := sample.take(sample.target.counted & is_known(predictions))).target):
            return None
        return with_intervals(sample.target.score(sample.predictions), sample, self.spec.report.confidence)
