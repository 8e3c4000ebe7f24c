"""Live numbers: what may stand between `{{` and `}}`.

Jinja only parses the expression. Its tree is walked here, and anything but a name, arithmetic or a listed
filter is refused, so the text can reach nothing but the results.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, get_args

from jinja2 import Environment, TemplateSyntaxError, nodes

from reportgen.errors import InputError, did_you_mean
from reportgen.report.chapter import Chapter
from reportgen.report.context import Wording
from reportgen.report.numbers import Numbers
from reportgen.results.common import Estimate, Records, stored_fields
from reportgen.results.model import Coefficient, ModelResult
from reportgen.results.scores import SetName
from reportgen.spec.job import Job

_LONGEST = 300
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {"abs": abs, "exp": math.exp, "log": math.log, "sqrt": math.sqrt}
_FORMATS: dict[str, Callable[..., str]] = {
    "digits": lambda numbers, value, digits=None: numbers.rough(value, digits or numbers.digits),
    "round": lambda _, value, decimals=0: Numbers.fixed(value, decimals),
    "percent": Numbers.percent,
    "p": Numbers.p,
}


class Values:
    """The names that one analysis's text may use, or the abstract's."""

    def __init__(self, job: Job, chapters: Mapping[str, Chapter]) -> None:
        wording = Wording(job)
        self._numbers = wording.numbers
        analyses = {name: _names_of(chapter) for name, chapter in chapters.items()}
        self._names = {
            **analyses.get(job.name, {}),
            **({"analyses": analyses} if "" not in analyses else {}),
            "params": job.public_params,
            "as_of": job.as_of.isoformat(),
            "level": wording.level,
        }

    def text(self, expression: str) -> str:
        try:
            if len(expression) > _LONGEST:
                raise InputError(f"is longer than {_LONGEST} characters.")
            node = _parse(expression)
            return self._shown(self._value(node), getattr(node, "attr", ""))
        except InputError as error:
            raise InputError(f"{{{{ {expression[:_LONGEST]} }}}} {error}") from None
        except (ArithmeticError, ValueError):
            raise InputError(f"{{{{ {expression} }}}} has no finite value.") from None

    def _value(self, node: nodes.Node) -> Any:
        match node:
            case nodes.Const():
                return node.value
            case nodes.Name():
                return _member(self._names, node.name)
            case nodes.Getattr():
                return _member(self._value(node.node), node.attr)
            case nodes.Getitem(arg=nodes.Const() as key):
                return _member(self._value(node.node), str(key.value))
            case nodes.Neg():
                return -self._number(node.node)
            case nodes.BinExpr() if node.operator in _ARITHMETIC:
                return _ARITHMETIC[node.operator](self._number(node.left), self._number(node.right))
            case nodes.Filter(node=nodes.Node() as operand):
                return self._filtered(self._number(operand), node)
        raise InputError("may hold only names from the results, numbers, + - * / and filters.")

    def _number(self, node: nodes.Node) -> float:
        value = _plain(self._value(node))
        if isinstance(node, nodes.Filter) and isinstance(value, str):
            raise InputError(
                f'applies "{node.name}" only to the value just before it, which then is text. '
                f"Put the arithmetic in brackets, as in (1 - x) | {node.name}."
            )
        if not isinstance(value, int | float):
            raise InputError("does arithmetic on something that is not a number.")
        return float(value)

    def _filtered(self, value: float, node: nodes.Filter) -> float | str:
        if node.name in _FUNCTIONS:
            return _FUNCTIONS[node.name](value)
        if node.name not in _FORMATS:
            known = [*_FUNCTIONS, *_FORMATS]
            raise InputError(f'uses "{node.name}", which is not one of the filters {", ".join(known)}.')
        digits = [int(self._number(argument)) for argument in node.args]
        most = 0 if node.name == "p" else 1
        if len(digits) > most or node.kwargs or not all(0 <= count <= 15 for count in digits):
            raise InputError(f'gives "{node.name}" something other than one count of digits, from 0 to 15.')
        self._shown(value, "")
        return _FORMATS[node.name](self._numbers, value, *digits)

    def _shown(self, value: Any, name: str) -> str:
        if isinstance(value, Estimate) and name == "interval":
            return self._numbers.interval(value)
        value = _plain(value)
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            raise InputError("has no value in this report.")
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int) or (isinstance(value, float) and name.startswith("df") and value.is_integer()):
            return self._numbers.count(value)
        if isinstance(value, float):
            return self._numbers.p_value(value) if name.endswith("p_value") else self._numbers.number(value)
        if isinstance(value, str):
            return value
        raise InputError(f"is not a single value. Add one of: {', '.join(list(_members(value))[:20])}.")


@dataclass(frozen=True)
class _Model:
    """A candidate. What is computed only for the winner is computed for it when the text asks."""

    result: ModelResult
    alone: Callable[[], Chapter]


def _names_of(chapter: Chapter) -> dict[str, Any]:
    names = {**_members(chapter.context.analysis), **chapter.names}
    if chapter.models:
        names["models"] = {model.name: _Model(model, chapter.models[model.name]) for model in names["models"]}
    return names


def _parse(expression: str) -> nodes.Node:
    try:
        (output,) = Environment().parse(f"{{{{ {expression} }}}}").body
        (node,) = output.iter_child_nodes()
    except (TemplateSyntaxError, ValueError, RecursionError):
        raise InputError('cannot be read. Write an awkward name in brackets, as in coef["I(x^2)"].') from None
    return node


def _plain(value: Any) -> Any:
    """The number or name that stands for a whole result."""
    if isinstance(value, Coefficient):
        return value.estimate
    if isinstance(value, ModelResult | _Model):
        return _members(value)["name"]
    return value.value if isinstance(value, Estimate) else value


def _member(owner: Any, name: str) -> Any:
    if isinstance(owner, Records) and name.isdecimal() and 1 <= int(name) <= len(owner):
        return {column: values.item(int(name) - 1) for column, values in owner.columns.items()}
    members = _members(owner)
    if isinstance(owner, _Model) and members.get(name) is None and name not in get_args(SetName):
        alone = owner.alone()
        members = {**_names_of(alone), **_members(alone.names["model"])}
    if name not in members:
        choices = f" The choices are: {', '.join(list(members)[:30])}." if members else ""
        raise InputError(f'names "{name}", which the results do not have.{did_you_mean(name, members) or choices}')
    if members[name] is None:
        raise InputError(f'names "{name}", which this report does not compute.')
    return members[name]


def _members(owner: Any) -> Mapping[str, Any]:
    """The stored fields of a result; the entries of a list, by their names or else counted from 1."""
    if isinstance(owner, Mapping):
        return owner
    if isinstance(owner, _Model):
        return _members(owner.result)
    if isinstance(owner, tuple):
        return {getattr(e, "name", None) or getattr(e, "term", None) or str(i): e for i, e in enumerate(owner, 1)}
    if not is_dataclass(owner) or isinstance(owner, Records):
        return {}
    members = stored_fields(owner)
    if isinstance(owner, Coefficient):
        members["interval"] = Estimate(owner.estimate, owner.conf_low, owner.conf_high)
    if isinstance(owner, ModelResult):
        members |= {"coef": owner.coefficients, **_members(owner.metrics)}
    return members
