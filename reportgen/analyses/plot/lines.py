"""A line through one group's points, with its confidence band."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.plot import statistics
from reportgen.analyses.plot.rows import PlotRows
from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.formula import Formula, parse
from reportgen.models import glm
from reportgen.results.common import Estimate
from reportgen.spec.choices import Family
from reportgen.spec.keys import Model
from reportgen.table import Column, Table

_POINTS = 80
_FEWEST_VALUES = {"lm": 2, "logistic": 2, "loess": 5, "spline": 3}  # different values of x
_FEWEST_LOESS_ROWS = 7


@dataclass(frozen=True, eq=False)
class FittedLine:
    x: Floats
    y: Floats  # (3, points): the line, then the band's lower and upper edge; (5, points) with a prediction band's
    straight: tuple[float, Estimate] | None = None  # the intercept and the slope


def fit_line(method: str, rows: PlotRows, confidence: float) -> FittedLine | None:
    """None where the rows cannot determine the line."""
    if len(np.unique(rows.x)) < _FEWEST_VALUES[method]:
        return None
    grid = np.linspace(rows.x.min(), rows.x.max(), _POINTS)
    if method == "loess":
        enough = len(rows) >= _FEWEST_LOESS_ROWS
        return FittedLine(grid, statistics.loess(rows.x, rows.y, rows.weights, grid, confidence)) if enough else None
    if method == "logistic" and _separated(rows):
        return None

    centre = rows.x.mean()  # so that a narrow range far from zero is not taken for a constant
    table = _table(x=rows.x - centre, y=rows.y, w=rows.weights)
    family: Family = "binomial" if method == "logistic" else "gaussian"
    options = Model(formula="y ~ s(x)" if method == "spline" else "y ~ x", family=family)
    formula = Formula.parse(parse(options.formula), list(table.columns))
    fit = glm.fit(Candidate("line", ("plot", "line"), formula, options, {}, "w", None, "y"), table)
    ends = fit.intervals(_table(x=grid - centre), confidence)
    curves = np.array([ends["fit"], ends["conf_low"], ends["conf_high"]])
    if method != "lm":
        return FittedLine(grid, curves)
    level, slope = fit.coefficients.tolist()
    half = float(fit.critical(confidence) * fit.coefficient_errors[1])
    curves = np.array([*curves, ends["pred_low"], ends["pred_high"]])
    return FittedLine(grid, curves, (float(level - slope * centre), Estimate(slope, slope - half, slope + half)))


def _separated(rows: PlotRows) -> bool:
    """Whether some x has all the events on one side, so that the likelihood has no maximum."""
    events, others = rows.x[rows.y > 0], rows.x[rows.y < 1]
    return not (len(events) and len(others) and events.min() < others.max() and others.min() < events.max())


def _table(**columns: Floats) -> Table:
    numbers = np.arange(1, len(columns["x"]) + 1)
    return Table({name: Column("number", values) for name, values in columns.items()}, numbers)
