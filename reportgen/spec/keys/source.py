"""The keys of `data` and `predict`."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import (
    Codes,
    Days,
    Expression,
    FilePath,
    VariableName,
    Words,
    as_list,
    distinct,
    short,
    stands_for,
)


class Query(Keys):
    query: str = Field(description="A SELECT statement. Each `:name` in it is bound to that parameter.")
    url_env: VariableName = Field(description="The environment variable that holds the database's URL.")


class Period(Keys):
    column: str = Field(description="A date column.")
    days: Days = Field(description="A number of days, counted back from the run date.")


class Stack(Keys):
    columns: Annotated[list[str], Field(min_length=2), AfterValidator(distinct)] = Field(
        description="The columns that hold one measurement, in order."
    )
    names: str = Field(default="name", description="The new column that says which of them a row came from.")
    values: str = Field(default="value", description="The new column of their values.")
    subjects: str = Field(default="subject", description="The new column that says which row of the file it was.")


def _stacked_columns(given: Any) -> Any:
    return {"columns": given} if isinstance(given, list) else given


class Source(Keys):
    path: FilePath | None = Field(default=None, description="The data file, relative to the spec.")
    columns: dict[str, Annotated[list[str | None], short(as_list, list[str | None] | str)]] | None = Field(
        default=None, description="Inline data: each column's name and its values."
    )
    sql: Query | None = Field(default=None, description="A database query.")
    format: str | None = Field(
        default=None, description="The file's format, such as csv or parquet, where its extension does not say."
    )
    sheet: Words | None = Field(default=None, description="The sheet of a workbook.")
    encoding: str | None = Field(default=None, description="The text encoding, such as utf-8 or cp1252.")
    separator: str | None = Field(default=None, description="The mark between fields, or the word tab or whitespace.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    thousands: Annotated[str, Field(max_length=1)] | None = Field(
        default=None, description="The mark between thousands."
    )
    header_row: Annotated[int, Field(ge=0, le=1_000_000)] | None = Field(
        default=None, description="The line or row, from 1, that holds the column names. 0 means that there is none."
    )
    label_rows: Annotated[int, Field(ge=0, le=1000)] | None = Field(
        default=None, description="How many rows of units or questions lie between the column names and the data."
    )
    repeated_names: Literal["number"] | None = Field(
        default=None, description="Lets `x` mean the first of two columns with that name. The second is `x.1`."
    )
    comment: Annotated[str, Field(max_length=8)] | None = Field(
        default=None, description='The mark that begins a comment line, such as "%". An empty one means none.'
    )
    footer_rows: Annotated[int, Field(ge=0, le=1_000_000)] | None = Field(
        default=None, description="How many rows of totals or notes lie under the table."
    )
    missing: Codes = Field(default=[], description="Further codes that mean a missing value.")
    stack: Annotated[Stack, short(_stacked_columns, Stack | list[str])] | None = Field(
        default=None, description="Turns several columns into one, before `derive` and `filter`. A list is the columns."
    )
    derive: dict[str, Expression] = Field(
        default={}, description="New columns, each an R expression, computed in order."
    )
    filter: Expression | None = Field(default=None, description="An R condition. Rows where it is true are kept.")
    exclude: dict[str, Expression] = Field(
        default={}, max_length=20, description="Reasons to leave rows out, each with its R condition. Counted in order."
    )
    window: Period | None = Field(default=None, description="Keeps the rows of the last days up to the run date.")
    id: str | None = Field(default=None, description="The column that names rows in the report.")


AnySource = Annotated[Source, short(stands_for("path"), Source | str)]
