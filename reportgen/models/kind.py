"""All that the rest of the program may ask of a kind of model, and of a model once it is fitted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.document.text import Text
from reportgen.errors import InputError, blame
from reportgen.formula import Call, Design, deparse, walk
from reportgen.metrics.targets import Target
from reportgen.models.glm.left_side import LeftSide
from reportgen.report.context import Context, Item
from reportgen.report.sections import summary
from reportgen.resampling.folds import Folds, OutOfFold
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import Anova, ModelResult, NestedTest
from reportgen.spec.keys import Model, Spec
from reportgen.spec.keys.model import QUESTION_KEYS
from reportgen.table import Table

_REMEDIES = {
    "s": "For a curve, use a natural spline, as in ns(x, 3).",
    "Pair": 'It is for "test". Model the difference instead.',
    "Surv": "Use a number, a count or a yes/no.",
    "cbind": "Give each outcome its own rows, with the counts as `weights`.",
    "offset": "Make it a predictor, or model a rate.",
}


class FittedModel(Protocol):
    @property
    def candidate(self) -> Candidate: ...

    @property
    def table(self) -> Table:
        """The rows that it was fitted to."""

    @property
    def design(self) -> Design: ...

    @property
    def df_model(self) -> float:
        """How many parameters it has, which says which of two models is the simpler."""

    @property
    def scale(self) -> str | None:
        """What it predicts, where that is not the response's column."""

    def predict(self, table: Table) -> Floats:
        """(rows,), or (rows, classes). NaN for a row that it cannot predict."""

    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        """The columns `fit`, `conf_low`, `conf_high`, `pred_low` and `pred_high`, NaN where there is none."""


Fitted = TypeVar("Fitted", bound=FittedModel)


class ModelKind(ABC, Generic[Fitted]):
    """A kind writes the abstract methods. The others are right for any model, or say that it has no such thing."""

    noun: ClassVar[str]  # for messages, as in "a Cox model"
    options: ClassVar[frozenset[str]] = frozenset()  # the keys that it takes, beside `formula` and `sweep`
    special_terms: ClassVar[frozenset[str]] = frozenset()  # such as strata, or | for random effects
    refused_functions: ClassVar[Sequence[str]] = ("s", "Pair")
    families: ClassVar[Sequence[str]] = ()  # where it takes only some
    questions: ClassVar[Sequence[str]] = QUESTION_KEYS  # those that it can answer
    # Its own blocks, in place of a regression's built-in section of that name.
    sections: ClassVar[Mapping[str, Callable[[Context], list[Item]]]] = {}
    main_tables: ClassVar[Sequence[str]] = ()  # shown after the coefficients, even among several analyses
    main_figures: ClassVar[Sequence[str]] = ("fit", "effects", "coefficient_plot")  # the first that a report has
    # Whether it can follow its own rows at will. It is then always scored on held-out rows, and never on its own.
    memorizes: ClassVar[bool] = False

    @abstractmethod
    def fit(self, candidate: Candidate, rows: Table, whole: Fitted | None = None) -> Fitted:
        """All learning happens here: tuning, searching and scaling too, so that a fold repeats them.

        A fold may take from the fit to the `whole` data how they are coded, and no estimate.
        """

    @abstractmethod
    def target(self, fit: Fitted, rows: Table, threshold: float) -> Target:
        """What happened in these rows, as the fit's predictions are scored against it."""

    @abstractmethod
    def summarize(self, fit: Fitted, spec: Spec, *, reported: bool) -> ModelResult:
        """As broom's tidy() and glance(), with R's summary and R's call. Only a `reported` fit merits slow work."""

    @abstractmethod
    def check(self, fit: Fitted, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]: ...

    def refit(self, whole: Fitted, rows: Table) -> Fitted:
        return self.fit(whole.candidate, rows, whole)

    def finding(self, context: Context) -> list[Text]:
        """The answer in whole sentences, of which the first can stand alone."""
        return summary.finding(context)

    def augment(self, fit: Fitted) -> dict[str, Floats]:
        """For the fit's own rows: "fitted", then each type of residual by R's name, with R's default first."""
        fitted = fit.predict(fit.table)
        return {"fitted": fitted, "response": self.target(fit, fit.table, 0.5).values - fitted}

    def term_tests(self, fit: Fitted) -> Anova | None:
        return None

    def nested_test(self, smaller: Fitted, larger: Fitted) -> NestedTest | None:
        """None unless the smaller is a special case of the larger, on the same rows."""
        return None

    def refuse_unsupported(self, candidate: Candidate) -> None:
        """What needs no rows. A key or a term that it would ignore must not pass."""
        taken = ("formula", "sweep", *self.questions, *self.options)
        for key, field in Model.model_fields.items():
            if key not in taken and getattr(candidate.options, key) != field.default:
                raise InputError(f"does not apply to {self.noun}. Remove it.", (*candidate.key, key))
        if self.families and candidate.options.family not in self.families:
            families = f"{', '.join(self.families[:-1])} or {self.families[-1]}"
            problem = f"{candidate.options.family} does not apply to {self.noun}. Use {families}."
            raise InputError(problem, (*candidate.key, "family"))
        for node in walk(candidate.formula.node):
            if isinstance(node, Call) and node.function in self.refused_functions:
                problem = f"has {node.function}(), which {self.noun} cannot take."
                raise InputError(f"{problem} {_REMEDIES[node.function]}", candidate.key)
        for term in candidate.formula.specials:
            if term.function not in self.special_terms:
                problem = f"has the term {deparse(term)}, which {self.noun} cannot take."
                remedy = ", or clustered standard errors" if "std_errors" in self.options else ""
                raise InputError(f"{problem} Use a factor{remedy}.", candidate.key)

    def refuse_bad_responses(self, candidates: Sequence[Candidate], rows: Table, /) -> None:
        """Refuse what fitting would, in rows that will only be scored, unless `target` does so."""

    def fit_all(self, candidates: Sequence[Candidate], rows: Table, folds: Folds | None) -> list[Fitted]:
        fits = []
        for candidate in candidates:
            with blame(*candidate.key):
                fits.append(self.fit(candidate, rows))
        return fits

    def limit_refits(self, fits: Sequence[Fitted], folds: Folds, repeats: int) -> None:
        if (count := repeats * len(folds.predicted)) > limits.REFITS:
            raise InputError(
                f"cross-validation would fit {self.noun} {count:,} times, and the limit is {limits.REFITS:,}. "
                "Use fewer folds or repeats, such as `cross_validation: {folds: 10}`.",
                fits[0].candidate.key,
            )

    def cross_validate(self, fits: Sequence[Fitted], folds: Folds) -> Iterator[OutOfFold]:
        """Each fold is predicted by a fit that learnt nothing from it."""
        for whole in fits:
            predictions = np.full_like(whole.predict(whole.table), np.nan)
            for fold in folds.predicted:
                held = np.flatnonzero(folds.labels == fold)
                with blame(*whole.candidate.key):
                    part = self._fit_fold(whole, folds, fold)
                predictions[held] = part.predict(whole.table.take(held))
            yield OutOfFold(predictions)

    def leave_one_out(self, fit: Fitted) -> Floats | None:
        """Each row's prediction from the other rows, where that needs no further fit."""
        return None

    def _fit_fold(self, whole: Fitted, folds: Folds, fold: int) -> Fitted:
        try:
            return self.refit(whole, whole.table.take(np.flatnonzero(folds.training(fold))))
        except InputError as error:
            place = f"in fold {fold + 1} of cross-validation"
            raise InputError(replace(fault, message=f"{place}, {fault.message}") for fault in error.faults) from None


def described(candidate: Candidate, left: LeftSide | None = None, **own: Any) -> dict[str, Any]:
    """The fields of a ModelResult that follow from the candidate and its left side, unless the kind has its `own`."""
    transform = left.transform if left else None
    return {
        "name": candidate.name,
        "formula": candidate.formula.text,
        "family": candidate.options.family,
        "weights": candidate.weights,
        "cluster": candidate.cluster,
        "sweep": dict(candidate.sweep),
        "response_transform": transform and transform.name,
        "back_transformed": "median" if transform and not transform.linear else None,
        "event": left and left.event,
    } | own
