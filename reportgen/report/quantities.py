"""Numbers with their units, and predictors' values as a reader would say them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from reportgen.formula.functions.calendar import MONTHS
from reportgen.report.context import Context
from reportgen.report.numbers import Numbers
from reportgen.report.prose import listed
from reportgen.results.data import Variable
from reportgen.results.effects import Setting

_CURRENCIES = ("$", "£", "€", "¥", "₹")
_IRREGULAR = {"feet": "foot", "inches": "inch", "people": "person", "children": "child", "pence": "penny"}
_NOT_PLURAL = re.compile(r".{0,3}|.*(ss|us|is|ies|ches|shes|xes)|.*[^a-z-].*|.*[^s]|siemens")
_SCALED = re.compile(r"(?P<currency>[$£€¥₹]?)(?P<size>1[0,]*0)(?P<rest>(?: \D.*)?)")
_SIZES = {"tens of": "10", "hundreds of": "100", "hundred": "100", "thousands of": "1,000", "thousand": "1,000"}
_SIZED = re.compile(f"({'|'.join(_SIZES)}) (.+)", re.IGNORECASE)
_NEEDS_ARTICLE = re.compile("(number|share|percentage|proportion|amount|length|type|rate) (of|on|with|in) ")
_LISTED_LEVELS = 4
_TIGHT = 0.01  # the width of an interval for a ratio
_DATED = re.compile(r"(19|20)\d\d\b")  # as "1978 dollars" is


def multiplied_out(number: str, unit: str | None) -> tuple[str, str | None]:
    """2.5 in units of "1000 lb", or of "thousand lb", is 2,500 lb."""
    sized = _SIZED.fullmatch(unit or "")
    scaled = _SCALED.fullmatch(f"{_SIZES[sized[1].lower()]} {sized[2]}" if sized else unit or "")
    if not scaled or not re.fullmatch(r"−?[\d,.]+", number):
        return number, unit
    whole = Decimal(number.replace(",", "").replace("−", "-")) * Decimal(scaled["size"].replace(",", ""))
    return f"{whole.normalize():,f}".replace("-", "−"), (scaled["currency"] + scaled["rest"]).strip()


def with_unit(number: str, unit: str | None, shown: bool = True) -> str:
    """Where the unit is not `shown`, the number is still on its scale, and keeps a currency's sign."""
    number, unit = multiplied_out(number, unit)
    if unit and unit.startswith(_CURRENCIES) and (len(unit) == 1 or unit[1] in " /"):
        sign, rest = unit[0], unit[1:] if shown else ""
        return f"−{sign}{number[1:]}{rest}" if number.startswith("−") else f"{sign}{number}{rest}"
    if not unit or not shown:
        return number
    if _DATED.match(unit):
        return f"{number}\u00a0({unit})"
    if unit[0].isdigit() or unit.startswith(_CURRENCIES):
        return f"{number}\u00a0×\u00a0{unit}"
    if unit in ("%", "°"):
        return number + unit
    return f"{number}\u00a0{singular(unit) if number == '1' else unit}"


def with_one_unit(numbers: Sequence[str], unit: str | None, at: int = 0) -> list[str]:
    """For three or more values in a sentence. A unit in words follows only the one `at` this place."""
    once = len(numbers) > 2 and len(multiplied_out("1", unit)[1] or "") > 3
    return [with_unit(number, unit, not once or place == at % len(numbers)) for place, number in enumerate(numbers)]


def with_article(label: str) -> str:
    """A label such as "number of rooms" cannot do without one, as "age" can."""
    return f"the {label}" if _NEEDS_ARTICLE.match(label) else label


def difference_unit(unit: str | None) -> str | None:
    """A difference between two percentages is not a percentage."""
    return "percentage points" if unit in ("%", "percent", "per cent") else unit


def singular(unit: str) -> str:
    """As in "1 mile per gallon" and "1 square foot". Symbols stay as they are."""
    head, *rest = re.split(r"( per | of | a |/)", unit, maxsplit=1)
    words = head.split(" ")
    for position in reversed(range(len(words))):
        word = words[position]
        if word in _IRREGULAR or not _NOT_PLURAL.fullmatch(word):
            words[position] = _IRREGULAR.get(word, word[: -2 if word.endswith("sses") else -1])
            break
    return " ".join(words) + "".join(rest)


def step_text(numbers: Numbers, step: float, unit: str) -> str:
    """What follows "each additional": "year", "10 years" or "1,000 lb"."""
    size, rest = multiplied_out(numbers.exact(step), unit)
    return singular(rest) if rest and size == "1" and not rest.startswith(_CURRENCIES) else with_unit(size, rest)


def step_adjective(numbers: Numbers, step: float, unit: str) -> str | None:
    """What goes before "increase": "10-day", "one-point", "5 mmHg" or "$1,000". A long unit has no such form."""
    size, rest = multiplied_out(numbers.exact(step), unit)
    if rest and (one := singular(rest)) != rest and re.fullmatch(r"[a-z]+([ -][a-z]+)?", one):
        return f"{'one' if size == '1' else size}-{one.replace(' ', '-')}"
    return None if " " in (rest or "") else with_unit(size, rest)


def ratio_texts(numbers: Numbers, *ratios: float) -> list[str]:
    """A ratio and then its limits, with decimals enough to show how far each is from 1."""
    near = [abs(ratio - 1) for ratio in ratios[1:] if 0 < abs(ratio - 1) < 0.005]
    decimals = [-math.floor(math.log10(distance)) for distance in near]
    # Digits that are lost in the interval say nothing.
    if 0.1 * max(abs(ratio - ratios[0]) for ratio in ratios) < abs(ratios[0] - 1) < 0.02:
        decimals.append(1 - math.floor(math.log10(abs(ratios[0] - 1))))
    # A very tight interval would read as one number twice.
    if len(ratios) == 3 and 0 < (width := abs(ratios[2] - ratios[1])) < _TIGHT and all(0.1 < r < 10 for r in ratios):
        places = min(7, max(numbers.digits, *decimals, -math.floor(math.log10(width))))
        return [f"{ratio:.{places}f}" for ratio in ratios]
    places, texts = min(7, max([numbers.digits, *decimals])), list(map(numbers.number, ratios))
    # In a wide interval, only a value that would otherwise read as 1 needs the extra places.
    narrow = bool(decimals) and not any(abs(ratio - 1) > 0.05 for ratio in ratios)
    return [f"{r:.{places}f}" if narrow or 0 < abs(r - 1) < 0.005 else t for r, t in zip(ratios, texts, strict=True)]


def rounded(value: float, spread: float) -> float:
    """To about a hundredth of the spread, whatever the size of the number."""
    return round(value, 1 - math.floor(math.log10(spread))) if spread > 0 else value


def names_years(variable: Variable) -> bool:
    """Years take no thousands mark."""
    yearly = re.search(r"year|yr|built|born", f"{variable.name} {variable.label}", re.IGNORECASE)
    return bool(yearly) and (variable.unit or "y").startswith("y")


def value_text(context: Context, column: str, value: float, unit: bool = True) -> str:
    variable, numbers = context.variable(column), context.numbers
    if variable.kind == "date":
        year, month, day = map(int, str(np.datetime64(math.floor(value), "D")).rsplit("-", 2))
        return f"{day}\u00a0{MONTHS[month - 1]} {year}"
    if 1000 < value < 3000 and names_years(variable):
        return f"{value:g}"
    text = numbers.exact(value) if float(f"{value:.7g}") == value else numbers.number(value, numbers.digits + 1)
    return with_unit(text, variable.unit, unit)


def range_text(context: Context, column: str, low: float, high: float) -> str:
    repeated = (context.variable(column).unit or "").startswith("%")
    return f"{value_text(context, column, low, repeated)} to {value_text(context, column, high)}"


def setting_text(context: Context, setting: Setting) -> str:
    column, names = setting.column, [context.variable(setting.column).level_label(name) for name in setting.names]
    if len(names) > _LISTED_LEVELS:
        return f"{names[0]}, {names[1]} or one of {len(names) - 2} others"
    if names:
        return listed(names, "or").unescape()
    if setting.span:
        return range_text(context, column, *setting.span)
    if isinstance(setting.value, str):
        return context.variable(column).level_label(setting.value)
    labelled = context.variable(column).level_labels.get(f"{setting.value:.15g}")
    return labelled or value_text(context, column, setting.value)
