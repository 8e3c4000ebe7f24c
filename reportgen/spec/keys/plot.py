"""The keys of `plot`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from reportgen.spec.keys.base import Keys
from reportgen.spec.values import Number, Words, as_list, distinct, short, spelled, stands_for

PlotKind = Literal["histogram", "density", "bar", "box", "scatter", "line", "means", "qq", "pairs"]
LineMethod = Literal["lm", "smooth", "spline", "logistic"]
Position = Literal["stack", "dodge", "percent"]
LogAxes = Literal["x", "y", "both"]
Summary = Literal["mean", "sum"]
Side = Literal["left", "right"]
ErrorBars = Literal["ci", "se", "sd"]

_KINDS = {"hist": "histogram", "col": "bar", "boxplot": "box", "point": "scatter", "mean": "means", "qqnorm": "qq"}
_LINES = {"linear": "lm", "loess": "smooth", "gam": "spline"}
_POSITIONS = {"stacked": "stack", "side_by_side": "dodge", "fill": "percent"}

_Columns = Annotated[list[Words], AfterValidator(distinct), short(as_list, list[str] | str)]


class PlotSpec(Keys):
    x: Words | None = Field(default=None, description="The column, or an expression, along the bottom.")
    y: Words | None = Field(default=None, description="The column, or an expression, up the side.")
    color: Words | None = Field(default=None, description="The column, or an expression, whose groups get colours.")
    colour: Words | None = Field(default=None, description="The same as `color`.")
    fill: Words | None = Field(default=None, description="The same as `color`.")
    facet: Annotated[_Columns, Field(max_length=2)] = Field(
        default=[], description="The column whose groups get a panel each, or two columns for rows and columns."
    )
    free_scales: bool = Field(default=False, description="Whether each panel of one `facet` has its own scales.")
    columns: Annotated[_Columns, Field(max_length=10)] = Field(
        default=[], description="Columns of numbers to plot in all pairs, in place of `x` and `y`."
    )
    kind: Annotated[PlotKind, spelled(PlotKind, _KINDS)] | None = Field(
        default=None, description="The kind of plot. The columns' types choose the default."
    )
    line: Annotated[LineMethod, spelled(LineMethod, _LINES)] | None = Field(
        default=None, description="A line through each group of a scatter plot."
    )
    band: bool = Field(default=True, description="Whether that line has its confidence band.")
    prediction_band: bool = Field(default=False, description="Whether an `lm` line has a band for single cases too.")
    log: Annotated[LogAxes, spelled(LogAxes, {"xy": "both"})] | None = Field(
        default=None, description="The axes with a log scale."
    )
    bins: Annotated[int, Field(ge=1, le=200)] | None = Field(default=None, description="A histogram's number of bins.")
    binwidth: Annotated[Number, Field(gt=0)] | None = Field(default=None, description="The width of its bins.")
    closed: Annotated[Side, spelled(Side)] = Field(
        default="left", description="The edge that a bin includes. R's `hist` has `right`."
    )
    position: Annotated[Position, spelled(Position, _POSITIONS)] | None = Field(
        default=None, description="Whether bars are stacked, side by side, or in percent."
    )
    summary: Annotated[Summary, spelled(Summary, {"total": "sum"})] | None = Field(
        default=None, description="What a bar or a line shows where several rows have the same `x`."
    )
    error_bars: Annotated[ErrorBars, spelled(ErrorBars)] = Field(
        default="ci", description="Around means: a confidence interval, one standard error, or one SD."
    )
    points: bool | None = Field(
        default=None, description="Whether a box plot shows every row. By default it does for up to 500."
    )
    weights: Words | None = Field(default=None, description="The column that says how much each row counts.")
    caption: Words | None = Field(default=None, description="Your own words in place of the caption's first sentence.")


AnyPlot = Annotated[PlotSpec, short(stands_for("x"), PlotSpec | str)]
