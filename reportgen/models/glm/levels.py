"""How much the fitted rows say about each level of a factor."""

import numpy as np

from reportgen.arrays import Bools
from reportgen.models.glm.problem import Problem
from reportgen.table import Table


def unsupported(problem: Problem, table: Table, *, leave_out: bool = False) -> Bools:
    """The rows with a level that no fitted row of any weight has. With `leave_out`, no *other* fitted row."""
    counted = np.ones(len(problem.y)) if problem.weights is None else (problem.weights > 0).astype(float)
    found = np.zeros(len(table), dtype=bool)
    for factor in problem.design.factors:
        counts = np.bincount(factor.codes(problem.table), counted, len(factor.levels))
        found |= counts[factor.codes(table)] <= (counted if leave_out else 0)
    return found
