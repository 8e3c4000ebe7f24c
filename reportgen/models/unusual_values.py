"""What sets some influential rows apart from the others, in the data's own numbers."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.formula import Formula, names_in
from reportgen.table import Table

_SHOWN_COLUMNS = 5
_WILD = 2.0  # times the range of the other rows


def unusual_values(
    table: Table, used: Ints | slice, rows: Ints, formula: Formula, *, normal: bool
) -> dict[str, object]:
    """The facts `values`, `wild` and `edge`. `rows` count among those `used`. Only a `normal` response can be wild."""
    columns = (*names_in(formula.response), *formula.predictors)
    numbers = {name: table[name].values[used] for name in columns if table[name].kind == "number"}
    predictors = {name: values for name, values in numbers.items() if name in formula.predictors}
    lone = len(rows) == 1
    # In a small model, a reader may see a slip among a lone row's numbers.
    shown = numbers if lone and len(numbers) <= _SHOWN_COLUMNS else {}
    return {
        "values": {name: float(values[rows[0]]) for name, values in shown.items()},
        "wild": _wild_value(numbers if normal else predictors, int(rows[0])) if lone else None,
        "edge": _edge(predictors, rows),
    }


def _wild_value(numbers: dict[str, Floats], row: int) -> dict[str, object] | None:
    """A value far beyond all the others. Unless logs would bring it near them, it looks like a `slip`."""
    for name, values in numbers.items():
        value, others = float(values[row]), np.delete(values, row)
        if _gap(value, others) > _WILD:
            nearest = float(others.max() if value > others.max() else others.min())
            slip = others.min() > 0 and (value <= 0 or _gap(np.log(value), np.log(others)) > _WILD)
            return {"column": name, "value": value, "nearest": nearest, "slip": bool(slip)}
    return None


def _gap(value: float, others: Floats) -> float:
    """How far it lies outside their range, in units of that range."""
    return float(max(value - others.max(), others.min() - value) / np.ptp(others)) if np.ptp(others) else 0.0


def _edge(numbers: dict[str, Floats], rows: Ints) -> dict[str, str] | None:
    """The predictor in which these rows lie farthest beyond all the others, if they do in any."""
    gaps = {}
    for name, values in numbers.items():
        own, others = values[rows], np.delete(values, rows)
        if span := np.ptp(others):
            gaps[name, "highest"] = (own.min() - others.max()) / span
            gaps[name, "lowest"] = (others.min() - own.max()) / span
    farthest = max(gaps, key=gaps.__getitem__, default=None)
    return {"column": farthest[0], "end": farthest[1]} if farthest and gaps[farthest] > 0 else None
