"""The keys of `batch`, `monitor` and `expect`."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

from pydantic import Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.keys.source import Period
from reportgen.spec.values import Codes, Count, Days, Number, Share, Words, as_list, short


class BatchSpec(Keys):
    by: str = Field(description="The column whose every value gets a report.")
    skip_under: Count | None = Field(
        default=None, description="A new group waits, without failing, until it has this many usable rows."
    )
    retire_after: Days | None = Field(
        default=None, description="A group is no longer expected once it has had no row for more than this many days."
    )


Alarm = Literal["few_new_rows", "drift", "large_errors"]


class Monitor(Period):
    fail_on: Annotated[list[Alarm], short(as_list, list[Alarm] | Alarm)] = Field(
        default=list(get_args(Alarm)),
        description="The findings about the newest days that give exit status 3. The others are only reported.",
    )


class Expect(Keys):
    min_rows: Count | None = Field(default=None, description="The fewest rows that the models may use.")
    max_missing: Share | None = Field(
        default=None, description="The largest share of rows that may be lost to missing values."
    )
    max_age: Period | None = Field(default=None, description="How old the newest date may be on the run date.")
    max: dict[str, Number] = Field(default={}, description="Ceilings on the winner's scores, such as new_rmse.")
    min: dict[str, Number] = Field(
        default={}, description="Floors on the winner's scores, such as cv_r_squared or new_coverage."
    )
    model: Words | None = Field(default=None, description="The candidate that should win.")
    no_findings: Codes = Field(
        default=[],
        description="Findings that must not arise: their codes, or note, warning or serious for that and worse.",
    )
