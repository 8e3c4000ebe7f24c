"""The keys of `evaluation`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PlainValidator

from reportgen.spec import short_forms
from reportgen.spec.choices import Metric, Rule, Sampler
from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Probability, Seed, Share, Words, short, spelled, stands_for


class Split(Keys):
    train: Share | None = Field(
        default=None, description="The share of rows to fit on. The default is what the others leave."
    )
    validation: Share | None = Field(default=None, description="The share of rows to choose the model on.")
    test: Share | None = Field(
        default=None,
        description="The share of rows to score the winner on. Where only `train` is given, it is the rest.",
    )
    column: str | None = Field(default=None, description="A column that assigns each row to train, validation or test.")


def _with_the_rest(split: Split) -> Split:
    held_out = (split.validation or 0) + (split.test or 0)
    if split.column:
        return split
    train = round(1 - held_out, 12) if split.train is None else split.train
    test = split.test if held_out else round(1 - train, 12)
    return split.model_copy(update={"train": train, "validation": split.validation or None, "test": test or None})


_Folds = Annotated[int, Field(ge=2)] | Literal["loo"]


class CrossValidation(Keys):
    folds: Annotated[_Folds, PlainValidator(short_forms.folds, json_schema_input_type=_Folds)] = Field(
        default=10, description="The number of folds, or loo for leave-one-out."
    )
    column: str | None = Field(default=None, description="A column that assigns each row to a fold.")
    repeats: Annotated[int, Field(ge=1, le=1000)] = Field(default=1, description="How many times to draw the folds.")


class Select(Keys):
    metric: Annotated[Metric, spelled(Metric, {"r2": "r_squared"})] | None = Field(
        default=None, description="The score that decides. The default is rmse, or log_loss for a binary response."
    )
    rule: Annotated[Rule, spelled(Rule, {"1se": "one_se"})] = Field(
        default="best",
        description="The best score wins, or the simplest model within one standard error of it, or none.",
    )
    model: Words | None = Field(default=None, description="The candidate to report, whatever the scores.")


class Evaluation(Keys):
    seed: Seed = Field(default=1, description="The seed, as in R's set.seed().")
    sampler: Annotated[Sampler, spelled(Sampler)] = Field(
        default="rejection", description="R's sampler: rejection is today's, and rounding is the one before R 3.6."
    )
    split: Annotated[Split, AfterValidator(_with_the_rest), short(stands_for("train"), Split | float)] | None = Field(
        default=None,
        description="How to divide the rows. A lone share is the training set's, and the rest is the test set.",
    )
    cross_validation: Annotated[
        CrossValidation | None, short(short_forms.cross_validation, CrossValidation | _Folds | bool | None)
    ] = Field(default=None, description="Cross-validation on the training rows. A lone value is the number of folds.")
    stratify: str | None = Field(default=None, description="A column whose mix is kept in every set and fold.")
    group: str | None = Field(
        default=None, description="A column whose groups are never divided between sets or folds."
    )
    time: str | None = Field(
        default=None, description="A column that orders the rows, so that later ones are predicted from earlier ones."
    )
    select: Select = Field(default_factory=Select.model_construct, description="How the winner is chosen.")
    refit: bool = Field(default=False, description="Whether to fit the winner again on every row, after testing.")
    optimism: Annotated[int, Field(ge=20, le=5000)] | None = Field(
        default=None,
        description="How many bootstrap resamples correct the training scores for optimism, such as 200.",
    )
    threshold: Probability = Field(default=0.5, description="The probability from which an event is predicted.")

    @property
    def side_by_side(self) -> bool:
        return self.select.rule == "none"
