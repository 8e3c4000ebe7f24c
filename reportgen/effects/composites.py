"""A term such as `I(students / teachers)` or `log(men + women)`, which a reader takes as one predictor."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects import steps
from reportgen.effects.inputs import Inputs
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.formula import Call, Name, deparse
from reportgen.models.glm import Fit
from reportgen.results.effects import Effect, Form, Setting, TermTest, Trace, View
from reportgen.sampling import sample_rows

_BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}


def find_composites(inputs: Inputs) -> dict[int, str]:
    """The numbers of such terms, each with its name for a reader.

    They may share a part, as `log(price / cpi)` and `log(income / cpi)` do, if each also has one of its own. A part
    may have one plain term besides, as in `I(cites / pages) + pages`. That term is listed too, since its slope holds
    the whole fixed.
    """
    terms, named = inputs.formula.terms, {}
    for number, term in enumerate(terms, 1):
        match term.variables:
            case (Call("I" | "log" | "log2" | "log10", (Call("/" | "+" | "-") as whole,)) as call,):
                own_part = any(inputs.terms.get(name) == [number] for name in term.columns)
                if len(term.columns) > 1 and own_part and not call.keywords:
                    named[number] = deparse(whole)

    def besides(part: str) -> list[int]:
        return [number for number in inputs.terms[part] if number not in named]

    def is_simple(part: str) -> bool:
        return part in inputs.terms and _is_a_line(inputs, part, besides(part))

    while tangled := [number for number in named if not all(map(is_simple, terms[number - 1].columns))]:
        named = {number: name for number, name in named.items() if number not in tangled}
    return named | {other: part for number in named for part in terms[number - 1].columns for other in besides(part)}


def _is_a_line(inputs: Inputs, part: str, numbers: list[int]) -> bool:
    """Whether these terms are none, or else just a number or its logarithm."""
    if not numbers:
        return True
    plain = [(Name(part),), *((Call(function, (Name(part),)),) for function in _BASES)]
    numeric = inputs.table[part].kind == "number" and not inputs.grouped(part)
    return numeric and len(numbers) == 1 and inputs.formula.terms[numbers[0] - 1].variables in plain


def typical_composites(reference: ReferenceGrid, composites: dict[int, str]) -> dict[str, float]:
    """Their values at the typical values of their parts."""
    inputs, typical = reference.inputs, {}
    for number, name in composites.items():
        entered, base = reference.design({})[0, inputs.columns([number])[0]], _base(inputs, number)
        typical[name] = float(f"{base**entered if base else entered:.4g}")
    return {name: value for name, value in typical.items() if name not in inputs.terms}


def _base(inputs: Inputs, number: int) -> float | None:
    return _BASES.get(getattr(inputs.formula.terms[number - 1].variables[0], "function", ""))


def composite_effect(reference: ReferenceGrid, number: int, name: str, step: float | None) -> Effect:
    """The slope of the term with this number."""
    inputs, fit = reference.inputs, reference.fit
    (column,) = inputs.columns([number])
    term, entered = inputs.formula.terms[number - 1], fit.design.matrix(inputs.sample)[:, column]
    base = _base(inputs, number)
    values = base**entered if base else entered

    def rows(x: Floats) -> Floats:
        typical = np.repeat(reference.design({}), len(x), axis=0)
        typical[:, column] = np.log(x) / np.log(base) if base else x
        return typical

    step = steps.multiplier(values) if base else step or steps.additive_step(values, date=False)
    start = steps.multiplier_start(values, step) if base else steps.step_start(values, step)
    end = start * step if base else start + step
    changes = reference.compare_rows([(Setting(name, start), Setting(name, end), ())], rows(np.array([start, end])))
    x, behind = (np.geomspace if base else np.linspace)(values.min(), values.max(), 100), (np.empty(0), np.empty(0))
    if linear := inputs.least_squares:
        some = sample_rows(len(values), size=600)
        residuals = (linear.response - linear.linear)[inputs.positions[some]]
        behind = values[some], fit.to_response(reference.estimate(rows(values[some]))[0] + residuals)
    view = View((Trace((), x, *reference.predict(rows(x)), *behind),), logged=bool(base))
    test = TermTest(*fit.joint_test(inputs.columns([number]))[1:])
    classes = not isinstance(fit, Fit) and fit.class_bands  # their panels draw every class
    form: Form = "log_slope" if base else "slope"
    return Effect(name, form, (term.label,), test, step, changes, view=None if classes else view)
