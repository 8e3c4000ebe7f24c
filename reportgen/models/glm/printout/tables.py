"""Tables as R lays them out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from math import floor, isfinite, isnan, log10

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.printout.numbers import column, compact, p_values, zap_small
from reportgen.results.model import Coefficient, CoefficientWithDf, FitStatistics, Smooth

DIGITS = 4
_SPARE_DECIMALS = 8
LINE_WIDTH = 200
CALL_WIDTH = 60
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
LEGEND = ["---", "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"]


def call_lines(call: str) -> list[str]:
    """A line ends at the first comma or operator past the cut-off. Quoted names are never split."""
    lines = [""]
    for piece in re.findall(r"""(?:`[^`]*`|"[^"]*"|.)+?(?:, |(?<= )[-+*] |$)""", call, re.DOTALL):
        if len(lines[-1]) > CALL_WIDTH:
            lines.append("    ")
        lines[-1] += piece
    return lines


def call_heading(function: str, formula: str, **options: str | None) -> list[str]:
    given = "".join(f", {name} = {value}" for name, value in options.items() if value)
    return ["Call:", *call_lines(f"{function}(formula = {formula}, data = data{given})"), ""]


def r_squared_line(whole: FitStatistics) -> str:
    return f"Multiple R-squared:  {compact(whole.r_squared)},\tAdjusted R-squared:  {compact(whole.adj_r_squared)}"


def quartile_lines(residuals: Floats, gap: int = 1) -> list[str]:
    quartiles = np.quantile(residuals, np.linspace(0, 1, 5)).tolist()
    return named_values(("Min", "1Q", "Median", "3Q", "Max"), zap_small(quartiles, DIGITS + 1), gap)


def named_values(names: Sequence[str], values: Sequence[float], gap: int = 1) -> list[str]:
    texts = column(values, DIGITS)
    width = max(map(len, (*names, *texts)))
    across = LINE_WIDTH // (width + gap)
    return [
        "".join(cell.rjust(width) + " " * gap for cell in cells[start : start + across])
        for start in range(0, len(texts), across)
        for cells in (names, texts)
    ]


def coefficient_lines(rows: Sequence[Coefficient], letter: str) -> list[str]:
    numbers = [value for row in rows for value in (row.estimate, row.std_error)]
    df = [row.df for row in rows if isinstance(row, CoefficientWithDf)]
    sizes, end = estimate_cells(numbers + df), len(numbers)
    columns = {"Estimate": sizes[:end:2], "Std. Error": sizes[1:end:2]}
    if df:
        columns["df"] = sizes[end:]
    columns[f"{letter} value"] = statistic_cells([row.statistic for row in rows])
    columns[f"Pr(>|{letter}|)"] = p_values([row.p_value for row in rows], DIGITS - 1)
    for head, cells in columns.items():
        columns[head] = ["NA" if isnan(row.estimate) else cell for row, cell in zip(rows, cells, strict=True)]
    return starred_lines([row.term for row in rows], columns, [row.p_value for row in rows])


def smooth_lines(rows: Sequence[Smooth], *, chi_squared: bool) -> list[str]:
    statistics = [row.statistic * row.df if chi_squared else row.statistic for row in rows]
    columns = {
        "edf": [f"{row.edf:.3f}" for row in rows],
        "Ref.df": column(row.df for row in rows),
        "Chi.sq" if chi_squared else "F": statistic_cells(statistics),
        "p-value": p_values([row.p_value for row in rows], DIGITS - 1),
    }
    return starred_lines([row.term for row in rows], columns, [row.p_value for row in rows])


def estimate_cells(values: list[float]) -> list[str]:
    """Estimates and standard errors share the decimals that give the smallest of them four digits."""
    smallest = min((abs(value) for value in values if value and isfinite(value)), default=1e9)
    decimals = max(1, DIGITS - 1 - floor(log10(smallest)))
    # A mean such as 7.66375 lies halfway between two printed values, and rounding error must not choose between them.
    return column([round(round(value, decimals + _SPARE_DECIMALS), decimals) for value in values], DIGITS)


def statistic_cells(values: list[float]) -> list[str]:
    return column([round(value, DIGITS - 1) for value in values], DIGITS)


def starred_lines(names: list[str], columns: dict[str, list[str]], chances: list[float]) -> list[str]:
    stars = [next((mark for limit, mark in STARS if chance <= limit), " ") for chance in chances]
    if not any(chance < 0.1 for chance in chances):
        return grid_lines(names, columns)
    width = max(map(len, stars))
    return [*grid_lines(names, {**columns, "": [mark.ljust(width) for mark in stars]}), *LEGEND]


def grid_lines(names: list[str], columns: dict[str, list[str]]) -> list[str]:
    """Columns that do not fit the line continue below."""
    margin = max(map(_width, names))
    labels = [name + " " * (margin - _width(name)) for name in ("", *names)]
    done: list[str] = []
    lines = labels
    for head, cells in columns.items():
        width = max(map(len, (head, *cells))) + 1
        if lines is not labels and len(lines[0]) + width >= LINE_WIDTH:
            done, lines = done + lines, labels
        lines = [line + cell.rjust(width) for line, cell in zip(lines, (head, *cells), strict=True)]
    return done + lines


def _width(text: str) -> int:
    """Columns on a terminal."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
