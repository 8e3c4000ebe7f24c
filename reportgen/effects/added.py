"""Added-variable plots: the response against one column, each with all the other columns taken out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve

from reportgen.effects.inputs import Inputs
from reportgen.results.effects import AddedVariable
from reportgen.sampling import sample_rows

_PANELS, _ROWS = 9, 600


def added_variables(inputs: Inputs, ranked: Sequence[list[int]]) -> tuple[AddedVariable, ...]:
    """`ranked` holds each predictor's terms.

    Column j's residual on the others is X (X'WX)⁻¹ eⱼ, rescaled, so nothing is fitted again.
    """
    fit = inputs.least_squares
    if fit is None or fit.design.penalties or len(inputs.terms) < 2:
        return ()
    terms = dict.fromkeys(number for numbers in ranked[:_PANELS] for number in numbers)
    blocks = sorted((inputs.columns([number]) for number in terms), key=lambda columns: len(columns) > 3)
    chosen = [int(column) for columns in blocks for column in columns if fit.kept[column]][:_PANELS]
    if not chosen:
        return ()
    rows = inputs.positions[sample_rows(len(inputs.positions), size=_ROWS)]
    among_kept = np.cumsum(fit.kept)[chosen] - 1
    inverse = cho_solve((fit.r_factor, False), np.eye(fit.rank)[:, among_kept])
    x = fit.design.matrix(inputs.table.take(rows))[:, fit.kept] @ (inverse / inverse[among_kept, range(len(chosen))])
    residuals = fit.response[rows] - fit.linear[rows]
    slopes = fit.coefficients[chosen].tolist()
    return tuple(
        AddedVariable(fit.design.names[column], slopes[i], x[:, i], residuals + slopes[i] * x[:, i])
        for i, column in enumerate(chosen)
    )
