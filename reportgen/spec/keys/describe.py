"""The keys of `describe`."""

from __future__ import annotations

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from reportgen import limits
from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Names, Words, as_list, lists, short, spelled

Statistic = Literal["mean", "median", "range"]
Comparison = Literal["p_values", "standardized"]
Percent = Literal["column", "row", "total"]
Correlation = Literal["pearson", "spearman"]

_Statistic = Annotated[Statistic, spelled(Statistic, {"sd": "mean", "quartiles": "median", "iqr": "median"})]
_Comparison = Annotated[
    Comparison, spelled(Comparison, {"p": "p_values", "p_value": "p_values", "smd": "standardized"})
]
_ESTIMATES = ("mean", "median", "sd", "se", "variance", "iqr", "skewness", "kurtosis")
_RowCount = Annotated[int, Field(ge=1, le=limits.LISTED_ROWS)]


def _estimate(given: str) -> str:
    if given.lower() not in _ESTIMATES and not re.fullmatch(r"([0-9]{1,2}(\.[0-9]+)?|100)%", given):
        raise ValueError(f"must be a percentile such as 10%, or one of: {', '.join(_ESTIMATES)}.")
    return given.lower()


class Describe(Keys):
    columns: Names = Field(default=[], description="The columns to describe. The default is all of them.")
    by: str | None = Field(default=None, description="The column whose groups are described side by side.")
    statistics: Annotated[list[_Statistic], Field(min_length=1), short(as_list, list[_Statistic] | _Statistic)] = Field(
        default=["mean"], description="For numbers: the mean with its SD, the median with its quartiles, the range."
    )
    skewed: Names = Field(default=[], description="The columns that get the median in place of the mean.")
    percent: Annotated[Percent, spelled(Percent, {"columns": "column", "rows": "row"})] = Field(
        default="column", description="What the percentages of a cross-table are of."
    )
    compare: Annotated[list[_Comparison], short(as_list, list[_Comparison] | _Comparison)] = Field(
        default=[], description="Compares the groups by p-values, or by standardized differences."
    )
    correlations: Annotated[Correlation, spelled(Correlation, {"true": "pearson", "yes": "pearson"})] | None = Field(
        default=None, description="Adds the correlation matrix of the numbers."
    )
    weights: str | None = Field(default=None, description="The column of weights, or of counts.")
    rows: _RowCount | None = Field(default=None, description="How many of the first rows to list.")
    last_rows: _RowCount | None = Field(default=None, description="How many of the last rows to list.")
    estimates: Annotated[
        list[Annotated[Words, AfterValidator(_estimate)]], Field(max_length=20), short(as_list, list[str] | str)
    ] = Field(default=[], description=f"Further statistics: {', '.join(_ESTIMATES)}, or a percentile such as 10%.")
    bootstrap: Annotated[int, Field(ge=100, le=10_000)] | None = Field(
        default=None, description="How many resamples give errors and intervals for `estimates`, such as 1000."
    )


AnyDescribe = Annotated[Describe, short(lists("columns"), Describe | list[str] | str)]
