"""Linear hypotheses such as `a + 2 * b = 1`, as car::linearHypothesis tests them. They are parsed, and never run."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError, did_you_mean
from reportgen.formula import Call, Name, Node, Number, deparse, parse
from reportgen.models.glm import Fit
from reportgen.models.wald import WaldFit
from reportgen.questions.wald import wald_test
from reportgen.results.questions import Hypothesis
from reportgen.tails import critical

_QUOTED = r"`(?:[^`\\]|\\.)*`"
_NAMED = 12


def linear_hypothesis(
    fit: Fit | WaldFit, terms: Mapping[str, str], equations: Sequence[str], confidence: float
) -> Hypothesis:
    """`terms` has the term of each name in the table of coefficients."""
    reader = _EquationReader(fit.design.names, list(terms), fit.candidate.swept_columns)
    rows = np.array([row for equation in equations for one in _each(equation, terms) for row in reader.rows(one)])
    matrix, values = rows[:, :-1], 0.0 - rows[:, -1]
    if np.linalg.matrix_rank(matrix / np.abs(matrix).max(axis=1, keepdims=True)) < len(matrix):
        raise InputError("has an equation that repeats or contradicts the others. Remove it.")
    estimates, errors = fit.contrast(matrix)
    if np.isnan(estimates).any():
        raise InputError(
            "cannot be tested, because other terms determine one that it names. Remove one from the model."
        )
    statistic, p_value = wald_test(fit, matrix, values)
    weights = tuple(map(tuple, matrix.tolist()))
    whole = tuple(equation if "=" in equation else f"{equation} = 0" for equation in equations)
    test = Hypothesis(whole, statistic, len(matrix), fit.joint_df(matrix), p_value, weights, tuple(values.tolist()))
    if len(matrix) > 1:
        return test
    gap, error = float(estimates[0] - values[0]), float(errors[0])
    margin = critical(confidence, test.df_residual) * error
    return replace(test, estimate=gap, std_error=error, conf_low=gap - margin, conf_high=gap + margin)


def _each(equation: str, terms: Mapping[str, str]) -> list[str]:
    """`region = 0`, of a whole term, says so of each of its coefficients."""
    left = re.sub(r"==?0$", "", equation.replace(" ", ""))
    names = [name for name, term in terms.items() if left in (one.replace(" ", "") for one in _spellings(term))]
    return names if names and left not in terms else [equation]


class _EquationReader:
    """An expression becomes a weight for each of the design's columns, followed by a constant."""

    def __init__(self, columns: Sequence[str], names: Sequence[str], swept: Mapping[str, str]) -> None:
        self._names, self._width = names, len(columns) + 1
        own = {name: column for column, name in enumerate(columns) if name in names}
        self._columns = {spelling: column for name, column in own.items() for spelling in _spellings(name)} | own
        self._columns |= {slot: self._columns[name] for slot, name in swept.items() if name in self._columns}
        longest_first = sorted(self._columns, key=len, reverse=True)
        known = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._pieces = re.compile(rf"(?<![\w.])(?P<name>{known})(?![\w.(:])|{_QUOTED}|(?P<equals>(?<![<>!=])==?)")

    def rows(self, equation: str) -> list[Floats]:
        """Each is zero under the hypothesis. `a = b = 0` gives two, and a lone side is set to zero."""
        sides = [self._linear(parse(side)) for side in self._sides(equation)]
        rows = [left - right for left, right in pairwise(sides)] or sides
        if not all(row[:-1].any() and np.isfinite(row).all() for row in rows):
            raise InputError(f'"{equation[:100]}" says nothing of a coefficient. Write it as in a + 2 * b = 1.')
        return rows

    def _sides(self, equation: str) -> list[str]:
        """With each name between backticks, because a name such as `age18-24` may look like arithmetic."""
        sides, position = [""], 0
        for piece in self._pieces.finditer(equation):
            sides[-1] += equation[position : piece.start()]
            position = piece.end()
            if piece["equals"]:
                sides.append("")
            elif piece["name"]:
                sides[-1] += "`" + re.sub(r"[`\\]", r"\\\g<0>", piece["name"]) + "`"
            else:
                sides[-1] += piece[0]
        sides[-1] += equation[position:]
        return sides

    def _linear(self, node: Node) -> Floats:
        row = np.zeros(self._width)
        match node:
            case Number(value):
                row[-1] = value
            case Name(name) if name in self._columns:
                row[self._columns[name]] = 1
            case Call("(" | "+", operands):
                row += sum(map(self._linear, operands))
            case Call("-", (only,)):
                row -= self._linear(only)
            case Call("-", (first, *rest)):
                row += self._linear(first) - sum(map(self._linear, rest))
            case Call("*" | "/" as operator, (first, second)):
                left, right = self._linear(first), self._linear(second)
                if not right[:-1].any():
                    return np.asarray(left * right[-1] if operator == "*" else left / right[-1])
                if operator == "/" or left[:-1].any():
                    raise InputError("is not linear. Multiply or divide a coefficient only by a number.")
                row += left[-1] * right
            case Call("<" | ">" | "<=" | ">=" | "!="):
                raise InputError("must be an equation. State the null hypothesis with =, as in a = b.")
            case _:
                raise self._unknown(node.name if isinstance(node, Name) else deparse(node))
        return row

    def _unknown(self, name: str) -> InputError:
        choices = ", ".join(self._names[:_NAMED]) + (", and more" if len(self._names) > _NAMED else "")
        hint = did_you_mean(name, self._names)
        return InputError(f'"{name[:100]}" is not a coefficient of the model.{hint} It has: {choices}.')


def _spellings(name: str) -> list[str]:
    """Without R's backticks or spaces, and with an interaction the other way round."""
    if name == "(Intercept)":
        return ["Intercept", "intercept"]
    return [name.replace("`", ""), name.replace(" ", ""), ":".join(reversed(name.split(":")))]
