"""What the fitted equation needs: the parts of each column, and digits enough to reproduce the predictions."""

from __future__ import annotations

import numpy as np
from numpy.polynomial import Polynomial

from reportgen.arrays import Floats
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.formula import Call, Design, Name, deparse, names_in
from reportgen.results.effects import Factor, Layout, Powers

_LEAST_DIGITS, _MOST_DIGITS = 4, 15
_TOLERANCE = 0.002  # of the spread of the fitted values
_WRITTEN_DEGREE = 10


def lay_out(design: Design) -> tuple[Layout, ...]:
    layouts = [Layout(design.names[0], ())] if design.formula.intercept else []
    for term, columns in zip(design.formula.terms, design.slices, strict=True):
        labels = [deparse(variable) for variable in term.variables]
        layouts += [Layout(term.label, _split(name, labels, design)) for name in design.names[columns]]
    return tuple(layouts)


def _split(name: str, labels: list[str], design: Design) -> tuple[Factor, ...]:
    """R names a column by each variable's label and then its level or number. A level may itself hold a colon."""
    label, *rest = labels
    name = name.removeprefix(label)
    ends = [i for i in range(len(name)) if name.startswith(f":{rest[0]}", i)] if rest else [len(name)]
    levels = design.levels.get(label, ())
    end = next((end for end in ends if name[:end] in levels), ends[0])
    suffix = name[:end]
    if suffix in levels:
        factor = Factor(label, level=suffix)
    elif (number := suffix.lstrip(".")).isdecimal() and not levels:
        factor = Factor(label, index=int(number))
    else:
        factor = Factor(label, suffix=suffix)
    return (factor, *(_split(name[end + 1 :], rest, design) if rest else ()))


def equation_digits(reference: ReferenceGrid) -> int:
    rows = reference.fit.design.matrix(reference.inputs.sample.take(slice(0, 200)))
    return _digits(rows, np.nan_to_num(reference.fit.coefficients))


def _digits(rows: Floats, coefficients: Floats) -> int:
    """Columns that nearly cancel, such as powers of a year, need many."""
    fitted = rows @ coefficients
    allowed = _TOLERANCE * (float(fitted.std()) if np.ptp(fitted) else float(np.abs(fitted).max()))
    for digits in range(_LEAST_DIGITS, _MOST_DIGITS):
        rounded = np.array([float(f"{value:.{digits}g}") for value in coefficients])
        if np.abs(rows @ (rounded - coefficients)).max() <= allowed:
            return digits
    return _MOST_DIGITS


def plain_powers(reference: ReferenceGrid) -> Powers | None:
    """Nobody can compute with `poly()`'s coefficients by hand, so a model that is one such term is written out."""
    formula = reference.inputs.formula
    if len(formula.terms) != 1 or len(formula.terms[0].variables) != 1 or formula.offsets:
        return None
    call, degree = formula.terms[0].variables[0], len(reference.fit.coefficients) - formula.intercept
    if not isinstance(call, Call) or call.function != "poly" or len(names_in(call)) != 1 or degree > _WRITTEN_DEGREE:
        return None
    if not isinstance(call.args[0], Name) or reference.inputs.table[call.args[0].name].kind != "number":
        return None
    name = call.args[0].name
    values = reference.inputs.values(name)
    x = np.linspace(values.min(), values.max(), 50)
    rows = reference.along(name, x)
    linear = reference.estimate(rows)[0]
    if np.allclose(rows[:, int(formula.intercept)], x, rtol=1e-12, atol=0) or not np.isfinite(linear).all():
        return None
    coefficients = Polynomial.fit(x, linear, degree).convert().coef.astype(float)
    digits = _digits(np.vander(x, len(coefficients), increasing=True), coefficients)
    return Powers(name, tuple(coefficients.tolist()), digits) if digits < _MOST_DIGITS else None
