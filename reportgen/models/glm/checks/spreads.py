"""The residuals' spread in groups of rows. It gives the size of a departure, and finds those that are not a slope."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CLEAR
from reportgen.tails import f_tail, ratio

_PARTS, _LEVELS = 4, 8  # a number is cut into quarters, unless it has few values
_GROUP_ROWS = 5
_PREDICTORS = 10


@dataclass(frozen=True)
class Spread:
    column: str | None  # None for the fitted values
    low: float  # the smallest of the groups' residual SDs
    high: float
    statistic: float  # Brown and Forsythe's F
    df: int
    df2: int
    p_value: float  # with Bonferroni's allowance for the groupings tried


def clearest_spread(evidence: Evidence) -> Spread | None:
    """Among the groupings by each predictor and by the fitted values: the widest that is clear, else the clearest."""
    fit = evidence.fit
    rows = evidence.sample[np.isfinite(evidence.standardized[evidence.sample])]
    positions = evidence.positions(rows)
    predictors = fit.design.formula.predictors
    axes: dict[str | None, Floats] = {}
    if len(predictors) <= _PREDICTORS:
        axes = {
            name: fit.table[name].values[positions].astype(float)
            for name in predictors
            if len(fit.table[name].levels) <= _LEVELS
        }
    # Rows of one group must stay together, whatever their rounding errors.
    fitted = fit.fitted[positions]
    axes[None] = np.round((fitted - fitted.min()) / (np.ptp(fitted) or 1.0), 9)
    tried = (_spread(evidence, name, rows, _groups(values), len(axes)) for name, values in axes.items())
    spreads = [spread for spread in tried if spread]
    clear = [spread for spread in spreads if spread.p_value < CLEAR]
    # Rounding lets a predictor win over fitted values that make the same groups.
    if clear:
        return max(clear, key=lambda spread: round(spread.high / max(spread.low, 1e-9 * spread.high), 6))
    return min(spreads, key=lambda spread: round(spread.p_value, 9), default=None)


def funnel_p_value(evidence: Evidence) -> float:
    """Of the correlation between the ranks of the fitted values and the root of the residuals' sizes."""
    rows = evidence.sample[np.isfinite(evidence.standardized[evidence.sample])]
    fitted = evidence.fit.fitted[evidence.positions(rows)]
    _, places, ties = np.unique(np.round(fitted / (np.ptp(fitted) or 1.0), 9), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - ties / 2)[places]
    square = float(np.corrcoef(ranks, np.sqrt(np.abs(evidence.standardized[rows])))[0, 1] ** 2)
    return f_tail(ratio(square * (len(rows) - 2), 1 - square), 1, len(rows) - 2) if np.isfinite(square) else 1.0


def _groups(values: Floats) -> Ints:
    distinct, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= _LEVELS and sizes.min() >= _GROUP_ROWS:
        return codes
    parts = _PARTS if len(values) >= 2 * _PARTS * _GROUP_ROWS else 2
    return np.searchsorted(np.quantile(values, np.arange(1, parts) / parts), values)


def _spread(evidence: Evidence, column: str | None, rows: Ints, codes: Ints, tried: int) -> Spread | None:
    groups = [rows[codes == code] for code in np.flatnonzero(np.bincount(codes) >= _GROUP_ROWS)]
    if len(groups) < 2:
        return None
    deviations = [np.abs(evidence.standardized[group] - np.median(evidence.standardized[group])) for group in groups]
    overall = np.concatenate(deviations)
    between = sum(len(part) * (part.mean() - overall.mean()) ** 2 for part in deviations)
    within = sum(len(part) * part.var() for part in deviations)
    df, df2 = len(groups) - 1, len(overall) - len(groups)
    statistic = ratio(float(between) / df, float(within) / df2)
    sizes = [float(evidence.residual[group].std(ddof=1)) for group in groups]
    p_value = min(f_tail(statistic, df, df2) * tried, 1.0)
    return Spread(column, min(sizes), max(sizes), statistic, df, df2, p_value) if np.isfinite(p_value) else None
