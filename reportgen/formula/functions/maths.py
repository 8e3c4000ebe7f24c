"""Functions of numbers, row by row."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula.functions.operators import arithmetic
from reportgen.formula.learning import Depends, Learnt, finite_values
from reportgen.formula.vectors import Misuse, by_level, common, logicals, numbers, numeric, read_number
from reportgen.table import Column

TRUTH = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0) | dict.fromkeys(("FALSE", "false", "False", "F"), 0.0)


def elementwise(function: Callable[[Floats], Floats], x: Column, /) -> Column:
    return numbers(function(numeric(x)))


def special(name: str, x: Column, /) -> Column:
    import scipy.special  # slow to load, and a spec is checked without it

    return numbers(getattr(scipy.special, name)(numeric(x)))


def log(x: Column, base: Column | None = None, /) -> Column:
    if base is None:
        return numbers(np.log(numeric(x)))
    if len(base) == 1 and (exact := {10: np.log10, 2: np.log2}.get(numeric(base)[0])):
        return numbers(exact(numeric(x)))
    return numbers(np.log(numeric(x)) / np.log(numeric(base)))


def round_(x: Column, /, digits: int = 0) -> Column:
    return numbers(_round(numeric(x), np.float64(digits)))


def signif(x: Column, /, digits: int = 6) -> Column:
    values = numeric(x)
    unit = 10 ** (max(float(digits), 1) - 1 - np.floor(np.log10(np.abs(values))))
    rounded = np.where(unit >= 1, np.rint(values * unit) / unit, np.rint(values * unit) * np.rint(1 / unit))
    return numbers(np.where(np.isfinite(rounded), rounded, values))


def _round(values: Floats, digits: np.float64) -> Floats:
    """The nearer of the two candidates as they are stored, and the even one on a tie: 0.15 goes to 0.1."""
    unit = 10**digits
    floor = np.floor(np.abs(values) * unit)
    down, up = floor / unit, np.ceil(np.abs(values) * unit) / unit
    below, above = np.abs(values) - down, up - np.abs(values)
    rounded = np.copysign(np.where((below < above) | ((below == above) & (floor % 2 == 0)), down, up), values)
    return np.where(np.isfinite(rounded), rounded, values)


def extreme(strict: np.ufunc, lenient: np.ufunc, first: Column, /, *rest: Column, na_rm: bool = False) -> Column:
    values = reduce(lenient if na_rm else strict, map(numeric, rest), numeric(first))
    return numbers(values, "date" if common([first, *rest])[0].kind == "date" else "number")


def as_numeric(x: Column, /) -> Column:
    if x.kind == "text":
        return by_level(x, lambda levels: numbers([read_number(level) for level in levels]))
    return numbers(np.where(x.missing, np.nan, x.values + 1) if x.coded else x.values)


def as_integer(x: Column, /) -> Column:
    return numbers(np.trunc(as_numeric(x).values))


def as_logical(x: Column, /) -> Column:
    if x.coded:
        return by_level(x, lambda levels: logicals([TRUTH.get(level, np.nan) for level in levels]))
    return logicals(x.values != 0, x.missing)


def scale(x: Column, /, center: Column | None = None, scale: Column | None = None) -> Learnt:
    centre, divisor = _setting(center, "center", off=0.0), _setting(scale, "scale", off=1.0)
    depends = Depends.CODING if centre is None or divisor is None else Depends.NOTHING
    if centre is None:
        centre = float(finite_values(x).mean())
    if divisor is None:
        deviations = finite_values(x) - centre
        divisor = float(np.sqrt(deviations @ deviations / max(len(deviations) - 1, 1)))
    if divisor == 0:
        raise Misuse("cannot scale values that are all the same. Remove the term.")
    return Learnt(partial(_standardize, centre, divisor), depends)


def _setting(option: Column | None, name: str, *, off: float) -> float | None:
    """A given number, `off` for FALSE, or None where it is to be learnt."""
    if option is None:
        return None
    if len(option) != 1 or option.coded or option.missing[0]:
        raise Misuse(f'needs TRUE, FALSE or one number for "{name}".')
    if option.kind == "logical":
        return None if option.values[0] else off
    return float(option.values[0])


def _standardize(centre: float, divisor: float, x: Column) -> Column:
    return numbers((numeric(x) - centre) / divisor)


_NUMPY = (
    "abs sign sqrt exp expm1 log2 log10 log1p floor trunc sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
)
_SPECIAL = {
    "qlogis": "logit",
    "plogis": "expit",
    "qnorm": "ndtri",
    "pnorm": "ndtr",
    "gamma": "gamma",
    "lgamma": "gammaln",
}

ROW_BY_ROW: dict[str, Callable[..., Column]] = {
    **{name: partial(elementwise, getattr(np, name)) for name in _NUMPY.split()},
    **{name: partial(special, theirs) for name, theirs in _SPECIAL.items()},
    "ceiling": partial(elementwise, np.ceil),
    "atan2": partial(arithmetic, np.atan2),
    "log": log,
    "round": round_,
    "signif": signif,
    "pmin": partial(extreme, np.minimum, np.fmin),
    "pmax": partial(extreme, np.maximum, np.fmax),
    "as.numeric": as_numeric,
    "as.double": as_numeric,
    "as.integer": as_integer,
    "as.logical": as_logical,
}
