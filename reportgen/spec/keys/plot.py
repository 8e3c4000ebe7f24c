"""The keys of `plot`."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import short, stands_for


class PlotSpec(Keys):
    x: str = Field(description="The column along the bottom.")


AnyPlot = Annotated[PlotSpec, short(stands_for("x"), PlotSpec | str)]
