"""The test between two fits of which one is a special case of the other."""

from __future__ import annotations

from math import isinf, isnan

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.model import Fit
from reportgen.models.glm.qr import block_rows, r_factor, solve
from reportgen.models.glm.union import column_keys
from reportgen.results.model import NestedTest
from reportgen.table import Table
from reportgen.tails import f_tail, ratio

WITHIN = 1e-7
SAMPLED_ROWS = 4096


def compare_nested(fit_a: Fit, fit_b: Fit) -> NestedTest | None:
    """Nesting is a matter of what the columns span, so `y ~ x` lies within `y ~ poly(x, 2)`. None if neither does."""
    small, large = sorted((fit_a, fit_b), key=lambda fit: fit.df_model)
    df = large.df_model - small.df_model
    if df < 0.5 or large.df_residual <= 0 or not _same_problem(small, large):
        return None
    hypothesis = _restriction(small, large)
    if hypothesis is None:
        return None
    fall = max(small.deviance - large.deviance, 0.0)
    test = "likelihood_ratio" if isinf(large.df_test) else "F"
    if large.std_errors != "classical" and not large.smoothed:
        test, chi_squared = "wald", large.covariance.wald(hypothesis)
    elif large.std_errors != "classical":
        return None
    elif isnan(large.family.theta):
        chi_squared = ratio(fall, large.dispersion)
    else:  # each has its own theta, so their deviances are on different scales
        fall = chi_squared = max(2 * (large.fit_statistics.log_likelihood - small.fit_statistics.log_likelihood), 0.0)
    df_residual = large.df_test
    statistic = chi_squared if isinf(df_residual) else chi_squared / df
    p_value = f_tail(chi_squared / df, df, df_residual)
    return NestedTest(small.candidate.name, large.candidate.name, test, df, df_residual, fall, statistic, p_value)


def _same_problem(a: Fit, b: Fit) -> bool:
    def terms(fit: Fit) -> tuple[object, ...]:
        formula = fit.candidate.formula
        return fit.family.name, fit.family.link_name, fit.candidate.weights, formula.response, set(formula.offsets)

    return terms(a) == terms(b) and (a.table is b.table or np.array_equal(a.table.rows, b.table.rows))


def _restriction(small: Fit, large: Fit) -> Floats | None:
    """The directions, (df, rank), among the larger fit's orthonormal columns that the smaller lacks."""
    theirs, ours = column_keys(large.design), column_keys(small.design)
    wanted = {key for key, kept in zip(ours, small.kept, strict=True) if kept}
    shared = np.array([key in wanted for key in theirs]) & large.kept
    if shared.sum() == len(wanted):
        return large.estimate.solution.coefficient_rows(~shared)
    table = large.table.assign(small.table.columns)  # side by side, each has only its own columns
    stride = len(table) // SAMPLED_ROWS + 1
    combinations = _combinations(small, large, table.take(slice(None, None, stride)))
    # What fails on some rows fails on all. What holds on some may not, as where they lack a rare level.
    if combinations is not None and stride > 1 and not _holds_throughout(small, large, combinations):
        combinations = _combinations(small, large, table)
    if combinations is None:
        return None
    directions: Floats = np.linalg.qr(large.r_factor @ combinations, mode="complete")[0].T[small.rank :]
    return directions


def _holds_throughout(small: Fit, large: Fit, combinations: Floats) -> bool:
    """Whether the combinations have the cross products of the smaller fit's columns over all the rows."""
    if not large.least_squares or large.smoothed or small.smoothed:
        return False
    rotation = large.r_factor @ combinations @ small.inverse_r_factor
    return np.allclose(rotation.T @ rotation, np.eye(small.rank), rtol=0, atol=1e-10)


def _combinations(small: Fit, large: Fit, table: Table) -> Floats | None:
    """C, (larger rank, smaller rank), with X_small = X_large C on these rows, if there is one."""
    blocks = (
        np.column_stack([*(fit.kept_columns(fit.design.matrix(part)) for fit in (large, small)), np.zeros(len(part))])
        for _, part in table.blocks(block_rows(large.rank + small.rank))
    )
    solution = solve(r_factor(blocks), np.r_[large.problem.tolerances[large.kept], np.full(small.rank, WITHIN)])
    if solution.kept[large.rank :].any():
        return None
    combinations = np.zeros((large.rank, small.rank))
    combinations[solution.kept[: large.rank]] = solution.aliases[:, solution.aliases.shape[1] - small.rank :]
    return combinations
