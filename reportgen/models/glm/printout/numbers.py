"""Numbers as R prints them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import floor, inf, isfinite, log10

from reportgen.models.glm.links import EPSILON

SPECIAL = {inf: "Inf", -inf: "-Inf"}


def column(numbers: Iterable[float], digits: int = 7) -> list[str]:
    """One width and one number of decimals for all, enough to show each to `digits` significant digits."""
    values = [float(number) + 0.0 for number in numbers]
    style = _style([value for value in values if isfinite(value)] or [0.0], digits)
    texts = [format(value, style) if isfinite(value) else SPECIAL.get(value, "NaN") for value in values]
    width = max(map(len, texts), default=0)
    return [text.rjust(width) for text in texts]


def number(value: float, digits: int = 7) -> str:
    return column([value], digits)[0]


def _style(values: Sequence[float], digits: int) -> str:
    """The format of the fixed or the scientific form, whichever is narrower."""
    shapes = [_shape(value, digits) for value in values]
    decimals = max(0, *(significant - exponent - 1 for exponent, significant in shapes))
    places = max(significant for _, significant in shapes) - 1
    before = max(_whole_places(value, power, digits) for value, (power, _) in zip(values, shapes, strict=True))
    fixed_width = before + (decimals + 1 if decimals else 0)
    long_exponent = any(exponent >= 100 or exponent <= -99 for exponent, _ in shapes)
    width = (min(values) < 0) + 5 + (places + 1 if places else 0) + long_exponent
    return f">{fixed_width}.{decimals}f" if fixed_width <= width else f">{width}.{places}e"


def _whole_places(value: float, power: int, digits: int) -> int:
    """Room for the sign and the whole part. A value just under a power of ten is given that power's room."""
    rounded_up = 0 < power < 23 and abs(value) < 10**power - 0.5 / 10 ** max(digits - power, 0)
    return (value < 0) + max(power + 1 - rounded_up, 1)


def _shape(value: float, digits: int) -> tuple[int, int]:
    """The power of ten, and how many significant digits are left once trailing zeros are dropped."""
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return int(exponent), max(len(mantissa.replace(".", "").rstrip("0")), 1)


def compact(value: float) -> str:
    """Four significant digits, padded to five places."""
    return (f"{value:.4g}" if isfinite(value) else SPECIAL.get(value, "NaN")).rjust(5)


def zap_small(values: Sequence[float], digits: int) -> list[float]:
    """Round away what is negligible beside the largest value."""
    largest = max(map(abs, values))
    decimals = floor(max(0, digits - log10(largest)) + 0.5) if 0 < largest < inf else digits
    return [round(value, decimals) for value in values]


def p_values(values: Sequence[float], digits: int) -> list[str]:
    """Large and small values are formatted apart, and those below machine precision are given as a bound."""
    texts = ["NaN"] * len(values)
    width = 0
    for low, high in ((EPSILON, 1e-4), (1e-4, inf)):
        places = [place for place, value in enumerate(values) if low <= value < high]
        for place, text in zip(places, column([values[place] for place in places], digits), strict=True):
            texts[place], width = text, max(width, len(text))
    digits = max(1, digits - 2)
    bound = "<" + (" " if digits > 1 or width > 6 else "") + number(EPSILON, digits)
    return [bound if value < EPSILON else text for value, text in zip(values, texts, strict=True)]
