"""Numbers with their units, and predictors' values as a reader would say them."""

from __future__ import annotations

import math
import re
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
_SIZES = {"tens": "10", "hundreds": "100", "thousands": "1,000"}
_LISTED_LEVELS = 4


def with_unit(number: str, unit: str | None) -> str:
    if not unit:
        return number
    unit = _in_figures(unit)
    if (scaled := _SCALED.fullmatch(unit)) and re.fullmatch(r"−?[\d,.]+", number):
        # 2.5 in units of "1000 lb" is 2,500 lb.
        whole = Decimal(number.replace(",", "").replace("−", "-")) * Decimal(scaled["size"].replace(",", ""))
        text = f"{whole.normalize():,f}".replace("-", "−")
        return with_unit(text, (scaled["currency"] + scaled["rest"]).strip())
    if unit.startswith(_CURRENCIES) and (len(unit) == 1 or unit[1] in " /"):
        return f"−{unit[0]}{number[1:]}{unit[1:]}" if number.startswith("−") else f"{unit[0]}{number}{unit[1:]}"
    if unit[0].isdigit() or unit.startswith(_CURRENCIES):
        return f"{number}\u00a0×\u00a0{unit}"
    if unit in ("%", "°"):
        return number + unit
    return f"{number}\u00a0{singular(unit) if number == '1' else unit}"


def _in_figures(unit: str) -> str:
    """A unit such as "tens of miles" as "10 miles", which can be multiplied out."""
    size, _, rest = unit.partition(" of ")
    return f"{_SIZES[size.lower()]} {rest}" if size.lower() in _SIZES and rest else unit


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
            words[position] = _IRREGULAR.get(word, word[:-1])
            break
    return " ".join(words) + "".join(rest)


def step_text(numbers: Numbers, step: float, unit: str) -> str:
    """What follows "each additional": "year", "10 years" or "1,000 lb"."""
    bare = step == 1 and not unit.startswith(_CURRENCIES) and not _SCALED.fullmatch(_in_figures(unit))
    return singular(unit) if bare else with_unit(numbers.exact(step), unit)


def ratio_texts(numbers: Numbers, *ratios: float) -> list[str]:
    """A ratio and then its limits, with decimals enough to show how far each is from 1."""
    near = [abs(ratio - 1) for ratio in ratios[1:] if 0 < abs(ratio - 1) < 0.005]
    decimals = [-math.floor(math.log10(distance)) for distance in near]
    if 0 < abs(ratios[0] - 1) < 0.02:
        decimals.append(1 - math.floor(math.log10(abs(ratios[0] - 1))))
    places, texts = min(7, max([numbers.digits, *decimals])), list(map(numbers.number, ratios))
    # In a wide interval, only a value that would otherwise read as 1 needs the extra places.
    narrow = bool(decimals) and not any(abs(ratio - 1) > 0.05 for ratio in ratios)
    return [f"{r:.{places}f}" if narrow or 0 < abs(r - 1) < 0.005 else t for r, t in zip(ratios, texts, strict=True)]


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
    return with_unit(text, variable.unit) if unit else text


def range_text(context: Context, column: str, low: float, high: float) -> str:
    repeated = (context.variable(column).unit or "").startswith((*_CURRENCIES, "%"))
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
