"""The top level of a spec."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen import limits
from reportgen.spec.keys.analysis import AnalysisSpec
from reportgen.spec.keys.schedule import BatchSpec
from reportgen.spec.keys.source import Source
from reportgen.spec.values import Title, Words, as_list, short, stands_for


class Spec(AnalysisSpec):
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
    analyses: Annotated[dict[str, AnalysisSpec], Field(min_length=1, max_length=limits.ANALYSES)] = Field(
        default={}, description="Several analyses by name, in the order of the report."
    )
    batch: Annotated[BatchSpec, short(stands_for("by"), BatchSpec | str)] | None = Field(
        default=None, description="One report for each group of rows. A lone value is the column."
    )

    @property
    def wants_standardized(self) -> bool:
        """Whether any table shows standardized coefficients."""
        return self.report.standardized or self.regression_table.standardized or self.report.style == "apa"

    def sources(self) -> Iterator[Source]:
        for part in (self, *self.analyses.values()):
            yield from filter(None, (part.data, part.predict))
