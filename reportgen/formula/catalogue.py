"""Every function that a formula or an expression may call. A name that is not listed here is refused."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.formula.bases import BASES
from reportgen.formula.functions import calendar, factors, maths, operators, text
from reportgen.formula.functions.summaries import SUMMARIES, VECTORS
from reportgen.formula.learning import Learnt
from reportgen.formula.nodes import Call, Name, Node

__all__ = ["BASES", "FUNCTIONS", "LEARNERS", "ROW_BY_ROW", "SUMMARIES", "VECTORS", "find_function", "varies"]

ROW_BY_ROW = operators.ROW_BY_ROW | maths.ROW_BY_ROW | calendar.ROW_BY_ROW | text.ROW_BY_ROW
LEARNERS: dict[str, Callable[..., Learnt]] = {**factors.LEARNERS, "scale": maths.scale}
FUNCTIONS: dict[str, Callable[..., Any]] = {**ROW_BY_ROW, **LEARNERS, **SUMMARIES, **VECTORS, **BASES}

# What people bring from other languages and packages.
_INSTEAD = {
    "&&": "Write & to work row by row.",
    "||": "Write | to work row by row.",
    "~": "Only a model has a ~, and only one.",
    "Surv": "It can only be the whole left side of a model.",
    "Pair": "It can only be the whole left side of a test.",
    **dict.fromkeys(("strata", "cluster"), "It can only be added to a model's terms, with +."),
    "ln": "The natural logarithm is log().",
    "np.log": "Write log().",
    "C": "Write factor().",
    "pow": "Write I(x^2).",
    "logit": "Write qlogis().",
    "polym": "Write poly(x, z, degree = 2).",
    "grepl": "Match text with ==, %in%, startsWith() or endsWith().",
    **dict.fromkeys(("cumsum", "rank"), "It depends on other rows, so add it as a column of the data."),
    **{name: f"Under data, write {name}: {{columns: x, time: date}}, and use x_{name}1." for name in ("lag", "diff")},
    "if": "Write ifelse(test, yes, no).",
    "if_else": "Write ifelse(test, yes, no).",
    "year": 'Write as.numeric(format(day, "%Y")).',
    "month": 'Write months(day) or format(day, "%m").',
}


def find_function(name: str) -> Callable[..., Any]:
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    hint = f" {_INSTEAD[name]}" if name in _INSTEAD else did_you_mean(name, FUNCTIONS)
    hint = hint or " The functions are listed in docs/formulas.md."
    raise InputError(f'uses "{name[:100]}", which is not among the supported functions and operators.{hint}')


def varies(node: Node) -> bool:
    """Whether the value can differ from row to row."""
    if isinstance(node, Call):
        return node.function not in SUMMARIES and any(map(varies, node.children))
    return isinstance(node, Name)
