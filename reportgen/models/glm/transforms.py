"""Undoing the left side of a formula, so that predictions are on the response's own scale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import e, nan
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula import Call, Name, Node, evaluate
from reportgen.formula.catalogue import SUMMARIES, varies
from reportgen.table import Table

Kind = Literal["shift", "times", "log", "power", "exp"]
Step = tuple[Kind, float]

FIXED_STEPS: dict[str, tuple[Step, ...]] = {
    "(": (),
    "I": (),
    "+": (),
    "as.numeric": (),
    "-": (("times", -1),),
    "log": (("log", e),),
    "log2": (("log", 2),),
    "log10": (("log", 10),),
    "log1p": (("log", e), ("shift", 1)),
    "sqrt": (("power", 0.5),),
    "exp": (("exp", e),),
}


def _root(values: Floats, power: float) -> Floats:
    if power % 2 == 1:
        return np.sign(values) * np.abs(values) ** (1 / power)
    # No response has a negative square or root: the nearest that exists is at zero.
    return np.maximum(values, 0) ** (1 / power)


UNDO: dict[Kind, Callable[[Floats, float], Floats]] = {
    "shift": lambda values, by: values - by,
    "times": lambda values, by: values / by,
    "log": lambda values, base: np.exp(values) if base == e else base**values,
    "power": _root,
    "exp": lambda values, _: np.log(np.maximum(values, 0)),
}


@dataclass(frozen=True)
class Transform:
    steps: tuple[Step, ...]  # the outermost first
    inner: Node  # what is left when they are undone: a column, or an expression such as y / z
    learns: bool = False  # a constant came from the rows, as in scale(y)

    @property
    def invertible(self) -> bool:
        """Whether predictions reach the column itself. If not, they are of `inner`."""
        return isinstance(self.inner, Name)

    @property
    def name(self) -> str:
        """One of log, log1p, shifted_log, sqrt, reciprocal, power, linear, other and expression."""
        kinds = [kind for kind, _ in self.steps]
        if not self.invertible:
            return "expression"
        if self.linear:
            return "linear"
        if self.multiplicative:
            return "log"
        if kinds[0] == "log" and set(kinds[1:]) == {"shift"}:
            return "log1p" if self.steps[1:] == (("shift", 1),) else "shifted_log"
        if kinds == ["power"]:
            return {0.5: "sqrt", -1: "reciprocal"}.get(self.steps[0][1], "power")
        return "other"

    @property
    def linear(self) -> bool:
        return all(kind in ("shift", "times") for kind, _ in self.steps)

    @property
    def multiplicative(self) -> bool:
        """Whether adding to the left side multiplies the response, as under log(y) and log(y / 1000)."""
        kinds = [kind for kind, _ in self.steps]
        return kinds[:1] == ["log"] and set(kinds[1:]) <= {"times"}

    @property
    def base(self) -> float:
        return next((base for kind, base in self.steps if kind == "log"), nan)

    def inverse(self, values: Floats) -> Floats:
        values = np.asarray(values, dtype=float)
        with np.errstate(all="ignore"):
            for kind, constant in self.steps:
                values = UNDO[kind](values, constant)
        return values


def learn_transform(node: Node, table: Table) -> Transform | None:
    """Peel off what can be undone, from the outside in. None for a plain column."""
    steps: list[Step] = []
    learns = _summarises(node)
    while isinstance(node, Call) and (layer := _peel(node, table)):
        steps += layer[0]
        node = layer[1]
    return None if isinstance(node, Name) and not steps else Transform(tuple(steps), node, learns)


def _summarises(node: Node) -> bool:
    return isinstance(node, Call) and (node.function in {*SUMMARIES, "scale"} or any(map(_summarises, node.args)))


def _peel(call: Call, table: Table) -> tuple[tuple[Step, ...], Node] | None:
    if call.function in ("+", "-") and len(call.args) > 2:
        call = replace(call, args=(replace(call, args=call.args[:-1]), call.args[-1]))
    arguments = call.children
    varying = [argument for argument in arguments if varies(argument)]
    if len(varying) != 1 or (values := evaluate(varying[0], table)).coded:
        return None
    steps = None
    if call.function == "scale":
        steps = _standardising(values.values, evaluate(call, table).values)
    elif len(arguments) == 1:
        steps = FIXED_STEPS.get(call.function)
    elif len(arguments) == 2:
        first = arguments[0] is varying[0]
        constant = float(evaluate(arguments[1] if first else arguments[0], table).values[0])
        steps = _binary(call.function, constant, first, values.values)
    return None if steps is None else (steps, varying[0])


def _standardising(before: Floats, after: Floats) -> tuple[Step, ...] | None:
    if not after.std() > 0:
        return None
    factor = float(after.std() / before.std())
    return ("times", factor), ("shift", float(after.mean() / factor - before.mean()))


def _binary(function: str, constant: float, first: bool, values: Floats) -> tuple[Step, ...] | None:
    """The steps of `values FUNCTION constant`, or of the reverse order."""
    match function:
        case "+":
            return (("shift", constant),)
        case "-":
            return (("shift", -constant),) if first else (("shift", constant), ("times", -1))
        case "*" if constant:
            return (("times", constant),)
        case "/" if constant and first:
            return (("times", 1 / constant),)
        case "/" if constant:
            return (("power", -1),) if constant == 1 else (("times", constant), ("power", -1))
        case "^" if first and constant and (constant % 2 or values.min() >= 0):
            return (("power", constant),)
        case "log" if first:
            return (("log", constant),)
    return None
