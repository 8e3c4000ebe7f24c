"""Tests of terms and of nested models, from the misfit that leaving some terms out adds."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import inf, isinf, nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula import Formula
from reportgen.models.kind import FittedModel
from reportgen.results.model import AnovaRow, NestedTest
from reportgen.tails import chi_squared_tail, f_tail

# For some terms, by their numbers: the chi-squared of leaving them out, and its degrees of freedom.
Without = Callable[[frozenset[int]], tuple[float, float]]


def term_rows(
    formula: Formula, without: Without, df_test: float = inf, *, deviances: bool = True, in_order: bool = False
) -> tuple[AnovaRow, ...]:
    """Each term after all that do not contain it, as car::Anova; or `in_order`, after those before it."""
    without, rows = cache(without), []
    for number, term in enumerate(formula.terms, 1):
        absent = frozenset(range(number + 1, len(formula.terms) + 1)) if in_order else formula.containing(number)
        (both, both_df), (theirs, their_df) = without(absent | {number}), without(absent)
        df = both_df - their_df
        fall = max(both - theirs, 0.0) if df else nan
        each = fall / df if df else nan
        shown = fall if isinf(df_test) else each
        rows.append(AnovaRow(term.label, df, fall if deviances else nan, shown, f_tail(each, df, df_test)))
    return tuple(rows)


def likelihood_ratio(
    smaller: FittedModel, larger: FittedModel, small: Floats, large: Floats, fall: float
) -> NestedTest | None:
    """Nesting is a matter of what their columns span, so `x` lies within `ns(x, 3)`. The `fall` is in deviance."""
    if (df := larger.df_model - smaller.df_model) <= 0 or not np.array_equal(smaller.table.rows, larger.table.rows):
        return None
    basis, columns = np.linalg.qr(large)[0], small / np.linalg.norm(small, axis=0)
    if np.linalg.norm(columns - basis @ (basis.T @ columns)) > 1e-7:
        return None
    statistic, names = max(fall, 0.0), (smaller.candidate.name, larger.candidate.name)
    return NestedTest(*names, "likelihood_ratio", df, inf, statistic, statistic, chi_squared_tail(statistic, df))
