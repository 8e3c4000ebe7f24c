"""Do all the groups move together from one time to the next? The model then overstates what it knows of the trend."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.checks import Judgement
from reportgen.models.glm.checks.bends import spline_columns
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.serial_correlation import is_time
from reportgen.models.glm.checks.verdicts import judge
from reportgen.models.mixed.fit import MixedFit
from reportgen.models.mixed.trials import NO_TRIAL, with_random_times
from reportgen.tails import f_tail, ratio

_FEWEST_TIMES, _ROWS_EACH = 10, 5
_JAGGED = 2.0  # a median chi-squared on 1 df, which is 0.45 for noise
_REVERSING = 0.4  # the share of changes of sign, which is 0.73 for noise
_ALIKE = 0.1  # an intraclass correlation


def check(fit: MixedFit, evidence: Evidence) -> Judgement | None:
    """A one-way analysis of variance of the residuals by time, less a smooth curve, which is a matter of shape."""
    formula, table = fit.candidate.formula, fit.table
    times = (name for name in formula.term_columns if is_time(name, table[name]))
    time = next((name for name in times if name not in (*fit.design.factor_columns, *formula.groups)), None)
    if time is None or evidence.yes_or_no:
        return None
    values, codes, sizes = np.unique(table[time].values[evidence.used], return_inverse=True, return_counts=True)
    if len(values) < _FEWEST_TIMES or evidence.n < _ROWS_EACH * len(values):
        return None
    means, roots = np.bincount(codes, evidence.residual) / sizes, np.sqrt(sizes)
    x = (values - values.mean()) / values.std()
    curve = np.column_stack([np.ones(len(x)), x, spline_columns(x)]) * roots[:, None]
    rough = means * roots - curve @ np.linalg.lstsq(curve, means * roots)[0]
    df, df2 = len(values) - curve.shape[1], evidence.df_residual - len(values)
    if df2 < 1:
        return None
    within = (evidence.squares - float(sizes @ means**2)) / df2
    statistic = ratio(float(rough @ rough) / df, within)
    correlation = (statistic - 1) / (statistic - 1 + sizes.mean())
    p_value = f_tail(statistic, df, df2)
    verdict = judge(p_value, material=correlation >= _ALIKE, few=evidence.few)
    if verdict in ("failed", "borderline") and not _are_jagged(means, within / sizes):
        return None
    facts = {"column": time, "statistic": statistic, "df": (df, df2), "p_value": p_value, "correlation": correlation}
    trial = with_random_times(fit, time, evidence.spec.report.confidence) if verdict == "failed" else NO_TRIAL
    return Judgement(verdict, {"doubts_intervals": True, **facts, **trial})


def _are_jagged(means: Floats, variances: Floats) -> bool:
    """A curve too sharp for the spline has few large second differences, or few that change sign. Swings have many."""
    bends = np.diff(means, 2)
    large = np.median(bends**2 / np.convolve(variances, [1, 4, 1], "valid")) >= _JAGGED
    return bool(large and np.mean(bends[1:] * bends[:-1] < 0) >= _REVERSING)
