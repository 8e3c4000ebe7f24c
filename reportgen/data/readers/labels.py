"""The labels that Stata, SPSS and R's haven give to a column's values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.data.kinds import missing_numbers
from reportgen.data.raw import Annotated, Cells, Labelled, Raw, as_factor_in_order, from_strings, spell, tidy

_MOST_LEVELS = 20
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_NO_ANSWER = re.compile(
    r"(?i)\b(missing|refus\w+|declined|(do not|don.?t|does not|doesn.?t|can.?t|cannot) (know|say|choose|remember|apply)"
    r"|no (answer|response|data|opinion|information)|non-?response|unknown|inapplicable|skip(ped)?|not in universe"
    r"|not (applicable|answered|asked|ascertained|available|known|stated|reported|recorded|sure)|prefer not"
    r"|dk|na|n/a|iap|niu)\b"
)
_TOP_CODE = re.compile(r"(?i)(top|bottom).?cod")


def with_labels(column: Raw, labels: Mapping[Any, str], missing: Iterable[str]) -> Raw:
    """Value labels as levels, in the order of their codes. A value with no label is a level too, as in R's haven.

    Where most values have none, the labels only annotate a quantity, as "97 or older" does, and it stays one.
    A code such as -9 for "Refused" is a level among levels, but never a quantity.
    """
    if labels and isinstance(column, Cells):
        return _labelled_text(column, labels)
    if not labels or isinstance(column, Cells) or column.kind != "number":
        return column
    absent = frozenset(missing)
    labels = {code: tidy(label) for code, label in labels.items() if not isinstance(code, str) and tidy(label)}
    skipped = [*missing_numbers(absent), *(code for code, label in labels.items() if label in absent)]
    values = _without(column.values, skipped)
    distinct = np.unique(values[~np.isnan(values)]).tolist()
    # A label that repeats its value says nothing.
    named = {code: labels[code] for code in distinct if code in labels and _as_number(labels[code]) != code}
    plain = [code for code in distinct if code not in named]
    no_answers = [code for code, label in named.items() if _NO_ANSWER.search(label) or _is_far(code, label, plain)]
    numbers = _without(values, no_answers)
    recoded = dict.fromkeys((*skipped, *no_answers), np.nan)
    answers = len(distinct) - len(no_answers)
    if not answers or 2 * len(plain) > answers or (plain and answers > _MOST_LEVELS):
        return Annotated("number", numbers, recoded=recoded)
    codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values)).astype(np.int32)
    cells = Cells(codes, from_strings([labels.get(code) or spell(code) for code in distinct]))
    shown = np.array([_as_number(named[code]) if code in named else code for code in distinct])
    if np.isin(distinct, no_answers)[np.isnan(shown)].all():  # doses of 10, 20 and 50 that are coded 1, 2 and 3
        numbers = cells.spread(shown, np.nan)
        recoded |= {code: _as_number(label) for code, label in named.items()}
    factor = as_factor_in_order(cells)
    return Labelled("factor", factor.values, factor.levels, numbers=numbers, recoded=recoded)


def _labelled_text(column: Cells, labels: Mapping[Any, str]) -> Raw:
    codes = column.texts.to_pylist()
    order = sorted(range(len(codes)), key=codes.__getitem__)
    texts = [labels.get(codes[place], codes[place]) for place in order]
    return as_factor_in_order(Cells(column.spread(np.argsort(order).astype(np.int32), -1), from_strings(texts)))


def _without(values: Floats, codes: list[float]) -> Floats:
    return np.where(np.isin(values, codes), np.nan, values)


def _as_number(label: str) -> float:
    return float(label) if re.fullmatch(_NUMBER, label) else np.nan


def _is_far(code: float, label: str, plain: list[float]) -> bool:
    """Whether a labelled code cannot be one of the measurements `plain`, which are sorted, in whatever language."""
    wording = re.sub(rf"^\[?{_NUMBER}[].:)] ", "", label)  # Stata's numlabel puts the code in front
    stated = re.findall(_NUMBER, re.sub("(?<=[0-9])[, ](?=[0-9]{3})", "", wording))
    if len(plain) < 2 or code == 0 or code in map(float, stated) or _TOP_CODE.search(label):
        return False
    low, high = plain[0], plain[-1]
    if code < 0 <= low:
        return True
    # Codebooks use 98, 99, 777 and the like. A scale that ends at 9 is not meant.
    conventional = bool(re.fullmatch("9+[0-9]|7{2,}|8{2,}", spell(abs(code))))
    return max(low - code, code - high) > (1 if conventional else max(high - low, 2))
