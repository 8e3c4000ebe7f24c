"""The keys of one analysis. A spec without `analyses` has them at its top level."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from reportgen import limits
from reportgen.spec import short_forms
from reportgen.spec.keys.base import Keys
from reportgen.spec.keys.describe import AnyDescribe
from reportgen.spec.keys.evaluation import Evaluation
from reportgen.spec.keys.model import AnyModel
from reportgen.spec.keys.plot import AnyPlot
from reportgen.spec.keys.regression_table import RegressionTable
from reportgen.spec.keys.report import ReportSpec
from reportgen.spec.keys.schedule import Expect, Monitor
from reportgen.spec.keys.source import AnySource, Source
from reportgen.spec.keys.test import AnyTest
from reportgen.spec.keys.variable import VariableSpec
from reportgen.spec.values import FilePath, Words, as_list, short, stands_for

# An analysis has one of these keys, or only text.
QUESTIONS = ("models", "describe", "plot", "test")


class AnalysisSpec(Keys):
    title: Words | None = Field(default=None, description="The heading. The default is the analysis's name.")
    text: str | None = Field(default=None, description="Your own words, in Markdown, above the results.")
    file: FilePath | None = Field(
        default=None, description="A Markdown file, inside the spec's folder, in place of `text`."
    )
    show: Annotated[list[str], short(as_list, list[str] | str)] | None = Field(
        default=None, description="The exhibits to show, in order. The default is the main table and figure."
    )
    data: AnySource = Field(
        default_factory=Source.model_construct, description="The rows to analyse. A lone value is the path."
    )
    variables: dict[str, Annotated[VariableSpec, short(stands_for("label"), VariableSpec | str)]] = Field(
        default={}, description="Labels, units and types, by column. A lone value is the label."
    )
    models: Annotated[
        dict[str, AnyModel],
        Field(min_length=1, max_length=limits.CANDIDATES),
        short(lambda given: given, dict[str, AnyModel] | list[AnyModel] | AnyModel),  # the loader names them
    ] = Field(default={}, description="The candidates by name. One formula, or a list of them, needs no names.")
    describe: AnyDescribe | None = Field(default=None, description="Descriptive statistics. A list is the columns.")
    plot: AnyPlot | None = Field(default=None, description="A plot of any columns. A lone value is `x`.")
    regression_table: RegressionTable = Field(
        default_factory=RegressionTable.model_construct, description="How the table of models side by side is laid out."
    )
    test: AnyTest | None = Field(default=None, description="A hypothesis test. A lone value is its formula.")
    evaluation: Annotated[Evaluation, short(short_forms.evaluation, Evaluation | Literal["none"])] = Field(
        default_factory=Evaluation.model_construct,
        description="How the candidates are scored and chosen. `none` sets them side by side.",
    )
    predict: AnySource | None = Field(default=None, description="New rows to predict, in the same forms as `data`.")
    monitor: Monitor | None = Field(
        default=None, description="Leaves the newest days out of the fit, predicts them, and looks for drift in them."
    )
    report: ReportSpec = Field(
        default_factory=ReportSpec.model_construct, description="What the report holds and how it looks."
    )
    expect: Expect = Field(
        default_factory=Expect.model_construct,
        description="Conditions on the data and the results. A failure shows on page one and gives exit status 3.",
    )

    @property
    def questions(self) -> list[str]:
        return [key for key in QUESTIONS if getattr(self, key)]
