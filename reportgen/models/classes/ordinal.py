"""The proportional odds model, as R's `MASS::polr`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import isnan

from reportgen.candidates import Candidate
from reportgen.data.levels import listed
from reportgen.errors import InputError
from reportgen.formula import Call, Ordered, deparse, quote, sort_levels
from reportgen.formula.natural_order import inherent_order
from reportgen.metrics.classes import Classes
from reportgen.models.classes.fit import ClassFit
from reportgen.models.classes.kind import ClassKind
from reportgen.models.classes.likelihood import Cumulative
from reportgen.models.glm.printout.numbers import column
from reportgen.models.glm.printout.tables import DIGITS, grid_lines
from reportgen.results.model import Coefficient, RCall
from reportgen.table import Table


class Ordinal(ClassKind):
    noun = "an ordinal model"
    form = Cumulative

    def classes(self, candidate: Candidate, rows: Table) -> Classes:
        node, key = candidate.formula.response, f"variables.{candidate.response}"
        found = Classes.learn(node, rows)
        if len(found.levels) == 2:
            raise InputError(f'the response "{deparse(node)}" has only two levels. Set `family: binomial`.')
        if candidate.declared.reference:
            raise InputError(f"needs its response in order, and `{key}.reference` moves a level. Remove that key.")
        column = rows[candidate.response]
        stated = candidate.declared.levels or isinstance(column, Ordered) or not column.coded
        spelt_out = isinstance(node, Call) and len(node.children) > 1
        if stated or spelt_out or len(found.order) < 2 or found.order != tuple(sort_levels(found.order)):
            return found
        if levels := _natural_order(found.order):
            return replace(found, order=tuple(levels))
        raise InputError(
            f'needs the order of "{deparse(node)}", whose levels are only in alphabetical order: {listed(found.order)}'
            f". List them from the lowest to the highest in `{key}.levels`, or set `family: multinomial`."
        )

    def tidy(self, fit: ClassFit, confidence: float) -> tuple[tuple[Coefficient, ...], tuple[Coefficient, ...]]:
        tables = [one.tidy(confidence) for one in fit.logits.values()]
        names = map("{}|{}".format, fit.levels, fit.levels[1:])
        return tables[0][1:], tuple(
            Coefficient(name, -c.estimate, c.std_error, -c.statistic, c.p_value, -c.conf_high, -c.conf_low)
            for name, (c, *_) in zip(names, tables, strict=True)
        )

    def r_call(self, fit: ClassFit) -> RCall:
        levels, left = ", ".join(map(quote, fit.levels)), deparse(fit.candidate.formula.response)
        formula = f"factor({left}, levels = c({levels})){fit.candidate.formula.text.removeprefix(left)}"
        return RCall("MASS", "polr", {"Hess": "TRUE", "control": "list(reltol = 1e-14, maxit = 1000)"}, formula)

    def r_tables(self, coefficients: Sequence[Coefficient], thresholds: Sequence[Coefficient]) -> list[str]:
        slopes = [row for row in coefficients if not isnan(row.estimate)]
        rows, heads = [*slopes, *thresholds], {"Value": "estimate", "Std. Error": "std_error", "t value": "statistic"}
        cells = {head: column((getattr(row, name) for row in slopes), DIGITS) for head, name in heads.items()}
        lines = ["Coefficients:", *grid_lines([row.term for row in slopes], cells)] if slopes else ["No coefficients"]
        # R gives these the width of the widest of them and of the coefficients, and sets the headings to the left.
        width = max(len(f"{getattr(row, name):.4f}") for row in rows for name in heads.values())
        texts = {head: [f"{getattr(row, name):{width}.4f}" for row in thresholds] for head, name in heads.items()}
        cells = {head.ljust(width): [text.ljust(len(head)) for text in own] for head, own in texts.items()}
        return [*lines, "", "Intercepts:", *grid_lines([row.term for row in thresholds], cells)]


def _natural_order(levels: Sequence[str]) -> list[str] | None:
    """Among numbered levels, one such as "Unknown" has no known place."""
    unnumbered = [level.lower() for level in levels if not any(map(str.isdigit, level))]
    return None if len(unnumbered) == 1 and unnumbered[0] not in ("none", "never", "zero") else inherent_order(levels)


KIND = Ordinal()
