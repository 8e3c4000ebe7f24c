"""A term such as `I(students / teachers)` or `log(price / pages)`, which a reader takes as one predictor."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects import steps
from reportgen.effects.inputs import Inputs
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.formula import Call, deparse
from reportgen.models.glm import Fit
from reportgen.results.effects import Effect, Form, Setting, TermTest, Trace, View
from reportgen.sampling import sample_rows

_BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}


def find_quotients(inputs: Inputs) -> dict[str, str]:
    """For each predictor that the model sees only within such terms, the first one's name for a reader.

    They may share a part, as `log(price / cpi)` and `log(income / cpi)` do, if each also has one of its own.
    """
    terms, named = inputs.formula.terms, {}
    for number, term in enumerate(terms, 1):
        match term.variables:
            case (Call("I" | "log" | "log2" | "log10", (Call("/") as quotient,)) as call,) if not call.keywords:
                if len(term.columns) > 1 and any(inputs.terms.get(name) == [number] for name in term.columns):
                    named[number] = deparse(quotient)
    while mixed := {n for n in named for c in terms[n - 1].columns if not named.keys() >= {*inputs.terms.get(c, [0])}}:
        named = {number: name for number, name in named.items() if number not in mixed}
    return {name: named[numbers[0]] for name, numbers in inputs.terms.items() if numbers and numbers[0] in named}


def quotient_effect(reference: ReferenceGrid, part: str, name: str) -> Effect:
    """The slope of the quotient `name`, of which the predictor `part` is a part."""
    inputs, fit = reference.inputs, reference.fit
    number = inputs.terms[part][0]
    (column,) = inputs.columns([number])
    term, entered = inputs.formula.terms[number - 1], fit.design.matrix(inputs.sample)[:, column]
    base = _BASES.get(getattr(term.variables[0], "function", ""))
    values = base**entered if base else entered

    def rows(x: Floats) -> Floats:
        typical = np.repeat(reference.design({}), len(x), axis=0)
        typical[:, column] = np.log(x) / np.log(base) if base else x
        return typical

    step = steps.multiplier(values) if base else steps.additive_step(values, date=False)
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
