"""Which columns a first model should use."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.table import Column, Table

_MOST_PREDICTORS = 10
_ROWS_PER_COEFFICIENT = 8
_LEAST_COMPLETE = 0.75  # of the rows that have a response


def choose(
    table: Table, outcome: Floats, usable: Sequence[str], factors: Collection[str]
) -> tuple[list[str], bool, Floats]:
    """Predictors, the strongest first; whether some were passed over for lack of room; and the outcome's fit to them.

    Each step takes the column that explains most of what is left, for its number of coefficients. A column that
    repeats those before it, or whose gaps would cost too many rows, is never taken.
    """
    waiting = {name: _centred(table[name], name in factors) for name in usable}
    sizes = {name: np.linalg.norm(block, axis=0) for name, block in waiting.items()}
    left, complete = outcome - outcome.mean(), np.ones(len(table), dtype=bool)
    room = max(1, len(table) // _ROWS_PER_COEFFICIENT)
    chosen: list[str] = []
    while True:
        bases = {}
        for name, block in waiting.items():
            basis, triangle = np.linalg.qr(block)
            new = len(triangle) == block.shape[1] and (np.abs(np.diag(triangle)) > 0.1 * sizes[name]).all()
            if new and (complete & ~table[name].missing).mean() >= _LEAST_COMPLETE:
                bases[name] = basis
        fitting = [name for name, basis in bases.items() if basis.shape[1] <= room]
        if not fitting or len(chosen) == _MOST_PREDICTORS:
            return chosen, bool(bases), outcome - left
        best = max(fitting, key=lambda name: ((bases[name].T @ left) ** 2).sum() / bases[name].shape[1] ** 0.5)
        basis = bases[best]
        chosen.append(best)
        room -= basis.shape[1]
        complete &= ~table[best].missing
        left = left - basis @ (basis.T @ left)
        waiting = {name: waiting[name] - basis @ (basis.T @ waiting[name]) for name in bases if name != best}


def _centred(column: Column, factor: bool) -> Floats:
    """The column's part of a model matrix, with its gaps at the mean."""
    present = ~column.missing
    values = column.values[:, None]
    block = (values == np.unique(column.values[present])[1:] if factor else values).astype(float)
    return np.where(present[:, None], block - block[present].mean(axis=0), 0.0)
