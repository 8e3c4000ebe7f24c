"""The keys of `test`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Expression, Number, short, spelled, stands_for

Method = Literal["t"]
Alternative = Literal["two_sided", "less", "greater"]


class HypothesisTest(Keys):
    formula: Expression = Field(description="What is compared, as in score ~ group.")
    method: Annotated[Method, spelled(Method, {"welch": "t", "t.test": "t"})] | None = Field(
        default=None, description="The test. The columns' types choose the default."
    )
    alternative: Annotated[Alternative, spelled(Alternative)] = Field(
        default="two_sided", description="As in R, `greater` means that the first group's is the greater."
    )
    mu: Number = Field(default=0.0, description="The mean, or the difference, under the null hypothesis.")
    equal_variances: bool | None = Field(default=None, description="Whether the groups share one variance.")


AnyTest = Annotated[HypothesisTest, short(stands_for("formula"), HypothesisTest | str)]
