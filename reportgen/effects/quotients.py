"""A term such as `I(students / teachers)`, which a reader takes as one predictor and not as two that interact."""

from __future__ import annotations

import numpy as np

from reportgen.effects import steps
from reportgen.effects.inputs import Inputs
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.formula import Call, deparse
from reportgen.results.effects import Effect, Setting, TermTest


def find_quotients(inputs: Inputs) -> dict[str, str]:
    """For each predictor that the model sees only within such a term, the term's name for a reader."""
    found: dict[str, str] = {}
    for number, term in enumerate(inputs.formula.terms, 1):
        match term.variables:
            case (Call("I", (Call("/") as quotient,)),) if len(term.columns) > 1:
                if all(inputs.terms.get(name) == [number] for name in term.columns):
                    found |= dict.fromkeys(term.columns, deparse(quotient))
    return found


def quotient_effect(reference: ReferenceGrid, part: str, name: str) -> Effect:
    """The slope of the quotient `name`, of which the predictor `part` is a part."""
    inputs, fit = reference.inputs, reference.fit
    (number,) = inputs.terms[part]
    (column,) = inputs.columns([number])
    values = fit.design.matrix(inputs.sample)[:, column]
    step = steps.additive_step(values, date=False)
    start = steps.step_start(values, step)
    rows = np.repeat(reference.design({}), 2, axis=0)
    rows[:, column] = start, start + step
    changes = reference.compare_rows([(Setting(name, start), Setting(name, start + step), ())], rows)
    test = TermTest(*fit.joint_test(inputs.columns([number]))[1:])
    return Effect(name, "slope", (inputs.formula.terms[number - 1].label,), test, step, changes)
