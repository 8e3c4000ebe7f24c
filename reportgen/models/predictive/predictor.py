"""What the two kinds share: predictions with no intervals, and the curves that show them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any, ClassVar, TypeVar

import numpy as np
from pydantic import ValidationError

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.document.text import Text
from reportgen.errors import InputError
from reportgen.formula import Design
from reportgen.metrics.classes import Classes
from reportgen.metrics.targets import BinaryTarget, NumberTarget, Target, chosen
from reportgen.models import checks
from reportgen.models.glm.families import family_of
from reportgen.models.glm.left_side import LeftSide
from reportgen.models.glm.problem import matrix_blocks
from reportgen.models.kind import ModelKind, described
from reportgen.models.predictive import sections
from reportgen.models.predictive.results import Dependence, PredictiveResult
from reportgen.report.context import Context
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import FitStatistics
from reportgen.sampling import sample_rows
from reportgen.spec.keys import Keys, Spec
from reportgen.spec.keys.model import QUESTION_KEYS
from reportgen.table import Table

_CURVES, _POINTS, _LEVELS, _AVERAGED_ROWS = 3, 25, 6, 200
_FEW_ROWS, _FEW_EVENTS = 20, 10


@dataclass(frozen=True, eq=False)
class Predictor:
    candidate: Candidate
    table: Table
    design: Design
    outcome: LeftSide | Classes
    rule: Callable[[Floats], Floats]  # from rows of the model matrix to the scale of the link, or to probabilities
    df_model: float
    settings: dict[str, float]

    @property
    def scale(self) -> str | None:
        return self.outcome.expression if isinstance(self.outcome, LeftSide) else None

    def predict(self, table: Table) -> Floats:
        shape = (len(table), len(self.outcome.levels)) if isinstance(self.outcome, Classes) else (len(table),)
        values = np.full(shape, nan)
        for rows, matrix in matrix_blocks(self.design, table):
            if (known := np.isfinite(matrix).all(axis=1)).any():
                values[rows][known] = self.rule(matrix if known.all() else matrix[known])
        if isinstance(self.outcome, Classes):
            return values
        if self.candidate.options.penalty:
            offset = self.design.offset(table)
            values += 0 if offset is None else np.where(np.isinf(offset), nan, offset)
            values = family_of(self.candidate.options).inverse_link(values)
        return self.outcome.transform.inverse(values) if self.outcome.transform else values

    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        none = dict.fromkeys(("conf_low", "conf_high", "pred_low", "pred_high"), np.full(len(table), nan))
        return {"fit": self.predict(table), **none}

    def dependence(self, names: Iterable[str]) -> Iterator[Dependence]:
        """Partial dependence (Friedman, 2001) on the first few, over their central values or commonest levels."""
        averaged = sample_rows(len(self.table), size=_AVERAGED_ROWS)
        sample = self.table.select(self.design.formula.predictors).take(averaged)
        for name in list(names)[:_CURVES]:
            column = self.table[name]
            seen, places, counts = np.unique(column.values, return_index=True, return_counts=True)
            if column.categorical:
                commonest = np.sort(np.argsort(-counts, kind="stable")[:_LEVELS])
                x, levels = seen[commonest], tuple(map(column.text, places[commonest].tolist()))
            else:
                shares = np.linspace(0.02, 0.98, _POINTS)
                x, levels = np.unique(np.quantile(column.values, shares, method="nearest")), ()
            rows = sample.take(np.tile(np.arange(len(sample)), len(x)))
            y = self.predict(rows.assign({name: replace(column, values=np.repeat(x, len(sample)))}))
            y = np.ma.masked_invalid(y.reshape(len(x), len(sample), -1)).mean(axis=1).filled(nan)
            yield Dependence(name, np.arange(len(x), dtype=float) if levels else x, levels, y)

    def result(self, **fields: Any) -> PredictiveResult:
        return PredictiveResult(
            **described(self.candidate, self.outcome if isinstance(self.outcome, LeftSide) else None, **fields),
            std_errors="none",
            intervals="none",
            fit=FitStatistics(len(self.table), round(self.df_model), *[nan] * 6),
            scale=self.scale,
            settings=self.settings,
            dependence=tuple(self.dependence(name for name, size in fields["importance"].items() if size > 0)),
        )


Fitted = TypeVar("Fitted", bound=Predictor)
KeysT = TypeVar("KeysT", bound=Keys)


class PredictiveKind(ModelKind[Fitted]):
    sections = sections.SECTIONS
    main_figures = ("coefficient_path", "importance")
    refused_functions: ClassVar[Sequence[str]] = ("s", "Pair", "Surv")

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        if asked := [key for key in QUESTION_KEYS if getattr(candidate.options, key)]:
            raise InputError(f"needs standard errors, which {self.noun} lacks. Remove it.", (*candidate.key, asked[0]))
        if not candidate.formula.intercept:
            raise InputError(f"has no intercept, which {self.noun} needs. Remove the 0 or the - 1.", candidate.key)

    def target(self, fit: Fitted, rows: Table, threshold: float) -> Target:
        if isinstance(fit.outcome, Classes):
            return fit.outcome.target(rows)
        values, trials = fit.outcome.observed(rows), fit.outcome.trials(rows)
        binary = fit.candidate.options.family == "binomial"
        return BinaryTarget(values, trials, threshold) if binary else NumberTarget(values)

    def check(self, fit: Fitted, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
        made, findings = checks.conclude({"rows_lost": checks.rows_lost(dataset)}, len(fit.table))
        target = self.target(fit, fit.table, spec.evaluation.threshold)
        target = target.take(chosen(target.counted))
        events = isinstance(target, BinaryTarget)
        count = round(min(target.mean, 1 - target.mean) * target.mass.sum()) if events else len(fit.table)
        if count < (_FEW_EVENTS if events else _FEW_ROWS):
            findings += (Finding("few_rows_to_learn", "warning", {"count": count, "events": events}),)
        return Diagnostics(made), findings

    def finding(self, context: Context) -> list[Text]:
        return sections.finding(context)


def swept(candidate: Candidate, keys: KeysT) -> KeysT:
    """A penalty's or a learner's keys with the values of the candidate's sweep."""
    values = {**candidate.sweep, **candidate.swept_columns}
    given = keys.model_dump(by_alias=True) | {key: values[key] for key in candidate.options.settings if key in values}
    try:
        return keys.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        place = (*candidate.key, "sweep", str(fault["loc"][0]))
        raise InputError(f"cannot be {fault['input']}: {fault['msg'].replace('Input', 'it')}.", place) from None
