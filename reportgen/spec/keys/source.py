"""The keys of `data` and `predict`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import (
    Codes,
    Count,
    Days,
    Expression,
    FilePath,
    Names,
    VariableName,
    Words,
    as_list,
    distinct,
    file_path,
    lists,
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


def _paths(given: Any) -> Any:
    if not (isinstance(paths := as_list(given), list) and paths and all(isinstance(one, str | int) for one in paths)):
        raise ValueError("expected a file, a pattern such as week-*.csv, a folder, or a list of these.")
    return given


def _filled_paths(given: str | list[str], info: ValidationInfo) -> str | list[str]:
    return file_path(given, info) if isinstance(given, str) else [file_path(one, info) for one in given]


def _repeats(given: Any) -> Any:
    if not isinstance(as_list(given), list) or not all(isinstance(name, str) for name in as_list(given)):
        raise ValueError("expected drop, keep, or the columns that identify a row.")
    return given if given in ("drop", "keep") else as_list(given)


def _named(spell: Callable[[str], str]) -> BeforeValidator:
    """A column or a list of them, each under its own name, in place of a mapping."""

    def expand(given: Any) -> Any:
        return {str(name): spell(str(name)) for name in as_list(given)} if isinstance(given, str | list) else given

    return short(expand, dict[str, str] | list[str] | str)


Paths = Annotated[str | list[str], short(_paths, str | list[str]), AfterValidator(_filled_paths)]
Computed = Annotated[dict[str, Expression], _named(lambda name: "`" + re.sub(r"([`\\])", r"\\\1", name) + "`")]


class Aggregate(Keys):
    by: Names = Field(default=[], description="The columns whose values make a group.")
    time: str | None = Field(default=None, description="A date column. It becomes each period's first day.")
    every: Literal["day", "week", "month"] = Field(default="day", description="The period. Weeks begin on Monday.")
    sum: Computed = Field(default={}, description="The columns to add up, or new names with their R expressions.")
    mean: Computed = Field(default={}, description="The columns to average, or new names with their R expressions.")
    count: str | None = Field(default=None, description="A new column for the number of rows in each group.")
    filter: Expression | None = Field(default=None, description="An R condition that chooses the rows beforehand.")
    incomplete: Literal["drop", "keep"] = Field(
        default="drop", description="What becomes of a first or last period that the dates cover only in part."
    )


class Lag(Keys):
    columns: Names = Field(min_length=1, description="The columns. sales gives sales_lag1, or sales_diff1.")
    time: str | None = Field(default=None, description="A column of dates or whole numbers. By default, aggregate's.")
    by: Names = Field(default=[], description="The columns whose values make a series. By default, aggregate's.")
    steps: Annotated[list[Count], short(as_list, list[int] | int)] = Field(
        default=[1], min_length=1, max_length=100, description="How many steps back to look."
    )
    every: Literal["day", "week", "month"] | None = Field(
        default=None, description="The length of a step. By default, the longest that fits all the times."
    )


AnyLag = Annotated[Lag, short(lists("columns"), Lag | Names)]


class FileLayout(Keys):
    """How to read a file."""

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
    rename: dict[str, str] = Field(default={}, description="Old names of columns, each with its new one.")


class Join(FileLayout):
    path: FilePath = Field(description="The lookup table's file, relative to the spec.")
    by: Annotated[dict[str, str], _named(str)] = Field(
        min_length=1, description="The key columns, or each one's name in the data with its name in the lookup table."
    )

    @property
    def source(self) -> Source:
        return Source.model_construct(**{name: value for name, value in self if name != "by"})


class Source(FileLayout):
    path: Paths | None = Field(
        default=None, description="The data file, relative to the spec; or a pattern, a folder or a list of exports."
    )
    columns: dict[str, Annotated[list[str | None], short(as_list, list[str | None] | str)]] | None = Field(
        default=None, description="Inline data: each column's name and its values."
    )
    sql: Query | None = Field(default=None, description="A database query.")
    repeats: Annotated[str | list[str], short(_repeats, str | list[str])] | None = Field(
        default=None,
        description="Rows that exports share: drop, keep, or the key columns by which the last file's row wins.",
    )
    partial: Names = Field(default=[], description="Columns that some exports lack, and that are missing there.")
    join: Annotated[list[Join], short(lambda one: [one] if isinstance(one, dict) else one, Join | list[Join])] = Field(
        default=[], max_length=20, description="A lookup table whose columns are added by a key, or a list of them."
    )
    aggregate: Aggregate | None = Field(
        default=None, description="Sums or averages rows, before `derive` and `filter`."
    )
    lag: AnyLag | None = Field(
        default=None, description="Adds earlier values of columns, before `derive` and `filter`."
    )
    diff: AnyLag | None = Field(default=None, description="Adds the changes in columns since an earlier time.")
    stack: Annotated[Stack, short(lists("columns"), Stack | list[str])] | None = Field(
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

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path or []


def _source(given: Any) -> Any:
    listed = isinstance(given, list) and given and all(isinstance(one, str) for one in given)
    return {"path": given} if listed else stands_for("path")(given)


AnySource = Annotated[Source, short(_source, Source | str | list[str])]
