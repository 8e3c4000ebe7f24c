"""The groups that a predictor divides the rows into."""

from __future__ import annotations

import numpy as np

from reportgen.effects.inputs import Inputs


def groups_of(inputs: Inputs, name: str) -> dict[str, int]:
    """Each level, in the model's order, with the position of a fitted row that has it. Empty for a quantity.

    As in emmeans, a number with only two values counts as a factor.
    """
    column = inputs.table[name]
    _, rows = np.unique(column.values, return_index=True)
    if inputs.factors(name) and inputs.only_in_factors(name):
        factor = inputs.factors(name)[0]
        codes = factor.codes(inputs.table.take(rows))
        if not column.categorical and len(factor.levels) < len(rows):  # bins
            firsts = rows[np.unique(codes, return_index=True)[1]]
            return dict(zip(factor.levels, firsts.tolist(), strict=False))
        rows = rows[np.argsort(codes, kind="stable")]
    elif not column.categorical and len(rows) != 2:
        return {}
    return {column.text(row): row for row in rows.tolist()}
