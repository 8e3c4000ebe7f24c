"""The keys of one entry of `variables`."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.spec.choices import VariableType
from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Codes, Words, distinct, spelled


class VariableSpec(Keys):
    label: Words | None = Field(default=None, description="The name that the report uses.")
    unit: Words | None = Field(default=None, description="The unit, as it reads after a number.")
    type: Annotated[VariableType, spelled(VariableType, {"numeric": "number", "categorical": "factor"})] | None = Field(
        default=None, description="How the column is treated."
    )
    format: str | None = Field(default=None, description="How dates or times are written, such as %d/%m/%Y or m:ss.")
    first_year: Annotated[int, Field(ge=1000, le=9900)] | None = Field(
        default=None, description="The earliest year that a two-digit year can stand for."
    )
    swapped: bool | None = Field(
        default=None, description="Whether a spreadsheet swapped day and month in those dates that it converted."
    )
    strip: Codes = Field(default=[], description="Units, flags or signs to take off the numbers, such as kg.")
    levels: Annotated[list[str], Field(min_length=1), AfterValidator(distinct)] | None = Field(
        default=None, description="A factor's levels in order. The first is the reference."
    )
    reference: Words | None = Field(default=None, description="The level that the others are compared with.")
    level_labels: dict[str, str] = Field(default={}, description="The name that the report uses for each level.")
    step: Annotated[float, Field(gt=0)] | None = Field(
        default=None, description="The change in this variable that sentences describe."
    )
