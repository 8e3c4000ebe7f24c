"""The top level of a spec."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen import limits
from reportgen.spec.keys.base import Keys
from reportgen.spec.keys.evaluation import Evaluation
from reportgen.spec.keys.model import AnyModel
from reportgen.spec.keys.report import Report
from reportgen.spec.keys.schedule import Batch, Expect
from reportgen.spec.keys.source import AnySource
from reportgen.spec.keys.variable import Variable
from reportgen.spec.values import (
    Title,
    Words,
    as_list,
    short,
    stands_for,
)


class Spec(Keys):
    title: Title | None = Field(default=None, description="The report's title.")
    subtitle: Title | None = Field(default=None, description="A line under the title.")
    author: Annotated[list[Words], short(as_list, list[str] | str)] = Field(
        default=[], description="One author, or a list."
    )
    affiliation: Words | None = Field(default=None, description="The authors' institution or team.")
    course: Words | None = Field(default=None, description="The course or assignment.")
    date: Annotated[Words | None, AfterValidator(lambda text: None if text == "today" else text)] = Field(
        default=None, description="The date in the title block, as typed. The default, or `today`, is the run date."
    )
    abstract: str | None = Field(default=None, description="An abstract, in Markdown.")
    params: dict[str, str | None] = Field(
        default={}, description="Parameters with their defaults. `${name}` uses one, and `--set` changes it."
    )
    data: AnySource = Field(description="The rows to analyse. A lone value is the path.")
    variables: dict[str, Annotated[Variable, short(stands_for("label"), Variable | str)]] = Field(
        default={}, description="Labels, units and types, by column. A lone value is the label."
    )
    models: Annotated[
        dict[str, AnyModel],
        Field(min_length=1, max_length=limits.CANDIDATES),
        short(lambda given: given, dict[str, AnyModel] | list[AnyModel] | AnyModel),  # the loader names them
    ] = Field(description="The candidates by name. One formula, or a list of them, needs no names.")
    evaluation: Evaluation = Field(
        default_factory=Evaluation.model_construct, description="How the candidates are scored and chosen."
    )
    predict: AnySource | None = Field(default=None, description="New rows to predict, in the same forms as `data`.")
    report: Report = Field(
        default_factory=Report.model_construct, description="What the report holds and how it looks."
    )
    batch: Annotated[Batch, short(stands_for("by"), Batch | str)] | None = Field(
        default=None, description="One report for each group of rows. A lone value is the column."
    )
    expect: Expect = Field(
        default_factory=Expect.model_construct,
        description="Conditions on the data and the results. A failure shows on page one and gives exit status 3.",
    )
