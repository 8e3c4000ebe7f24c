"""The keys of one model."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator

from reportgen.spec import short_forms
from reportgen.spec.choices import Errors, Family, Link
from reportgen.spec.keys.base import Keys
from reportgen.spec.keys.predictive import AnyLearner, AnyPenalty, Direction
from reportgen.spec.values import Expression, Swept, as_list, choose, lists, short, spelled

_FAMILIES = {"Gamma": "gamma", "normal": "gaussian", "logistic": "binomial", "negbin": "negative_binomial"}
# Questions that are put to a model once it is fitted, whatever its kind.
QUESTION_KEYS = ("hypotheses", "means", "marginal_effects")
# Questions that fit it again with other terms or rows. A kind lists them in its options if that keeps its meaning.
REFIT_KEYS = ("unadjusted", "subgroups", "sensitivity")

_Equations = Annotated[list[str], Field(min_length=1, max_length=500), short(as_list, list[str] | str)]


class Cluster(Keys):
    cluster: str = Field(description="The column whose groups of rows are not independent.")


def _std_errors(given: Any) -> str | Cluster:
    if isinstance(given, dict | Cluster):
        return Cluster.model_validate(given)
    return choose(given, Errors, {"robust": "HC3"})


_StdErrors = Annotated[
    Errors | Cluster, PlainValidator(_std_errors, json_schema_input_type=Errors | Literal["robust"] | Cluster)
]


class Sensitivity(Keys):
    filter: Expression | None = Field(default=None, description="An R condition. Rows where it is true are kept.")
    formula: Expression | None = Field(default=None, description="Another formula. A dot is that side of the model's.")
    std_errors: _StdErrors | None = Field(default=None, description="Other standard errors.")


class Model(Keys):
    formula: Expression = Field(description="An R formula.")
    sweep: dict[str, Swept] = Field(
        default={},
        description="Numbers or columns for names in the formula: a list, or a range such as 1..7. Each gives a model.",
    )
    weights: str | None = Field(default=None, description="The column of weights.")
    family: Annotated[Family, spelled(Family, _FAMILIES)] = Field(
        default="gaussian", description="The distribution of the response."
    )
    link: Annotated[Link, spelled(Link)] | None = Field(
        default=None, description="The link function. The default is R's for the family."
    )
    std_errors: _StdErrors = Field(
        default="classical", description="The standard errors that tables, tests and sentences use."
    )
    bootstrap: Annotated[
        Annotated[int, Field(ge=20, le=100_000)] | None, short(short_forms.resamples, int | bool | None)
    ] = Field(default=None, description="The number of resamples for bootstrap intervals. `true` means 1000.")
    smearing: bool = Field(
        default=False,
        description="Whether to transform predictions back to means, by Duan's smearing, instead of medians.",
    )
    penalty: AnyPenalty | None = Field(
        default=None, description="Shrinkage: lasso, ridge, elastic_net or its settings."
    )
    stepwise: Direction | None = Field(default=None, description="The direction of a search among the terms, by AIC.")
    learner: AnyLearner | None = Field(default=None, description="A flexible method that only predicts.")
    absorb: Annotated[list[str], Field(max_length=10), short(as_list, list[str] | str)] = Field(
        default=[], description="Columns whose every level gets its own intercept (fixed effects), which is not shown."
    )
    instruments: Annotated[dict[str, _Equations], Field(max_length=50)] = Field(
        default={}, description="For each endogenous predictor, its instruments: columns or terms."
    )
    hypotheses: Annotated[
        dict[str, _Equations], Field(max_length=100), short(lists("hypothesis"), dict[str, _Equations] | _Equations)
    ] = Field(default={}, description="Equations in the coefficients to test, by name. A list is tested jointly.")
    means: Annotated[list[str], Field(max_length=20), short(as_list, list[str] | str)] = Field(
        default=[], description="Factors whose adjusted means to compare: `a`, the cells `a:b`, or `a | b` within b."
    )
    marginal_effects: bool = Field(default=False, description="Whether to give average marginal effects.")
    unadjusted: bool = Field(default=False, description="Whether to set each predictor's estimate alone beside it.")
    subgroups: Annotated[list[Expression], Field(max_length=20), short(as_list, list[str] | str)] = Field(
        default=[], description="Columns or conditions in whose groups to estimate `report.focus` again."
    )
    sensitivity: dict[Annotated[str, Field(min_length=1)], Sensitivity] = Field(
        default={}, max_length=20, description="Other rows, terms or errors to estimate `report.focus` with, by name."
    )
    impute: Annotated[int, Field(ge=2, le=200)] | None = Field(
        default=None, description="How many times to impute missing predictors, such as 20. The results are pooled."
    )

    @property
    def settings(self) -> tuple[str, ...]:
        """The names that a sweep may set outside the formula."""
        return tuple(self.learner.defaults) if self.learner else ("alpha", "lambda") if self.penalty else ()


AnyModel = Annotated[Model, short(short_forms.model, Model | str)]
