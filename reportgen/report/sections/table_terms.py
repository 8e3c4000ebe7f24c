"""What models in one table are called, and which of their coefficients share a row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.formula import Call, Name, deparse, names_in, parse
from reportgen.report import term_names
from reportgen.report.context import Context
from reportgen.report.meaning.events import YES
from reportgen.report.numbers import Numbers
from reportgen.results.effects import Factor, Layout
from reportgen.results.model import Coefficient, ModelResult, OutcomeCoefficient

_LEVEL_ROWS = 12  # a term with more becomes a row of Yes and No, unless `keep` names it


def response_name(context: Context[Any], model: ModelResult, first: bool = False) -> str:
    formula = parse(model.formula)
    assert isinstance(formula, Call)
    left = formula.args[0]
    if isinstance(left, Call) and left.function in ("cbind", "Surv") and left.args:
        left = left.args[0 if left.function == "cbind" else -1]  # the successes, or the event
    name = term_names.variable_name(context, Factor(deparse(left)), first)
    if model.binary and isinstance(formula.args[0], Name) and (model.event or "1").lower() not in YES:
        return f"{name}\u00a0=\u00a0{context.variable(formula.args[0].name).level_label(model.event or '')}"
    return name


def r_squared_text(numbers: Numbers, value: float) -> str:
    """A small one has no more decimals than its neighbours."""
    if not abs(value) < 0.1:
        return numbers.bounded(value)
    text = numbers.fixed(value, numbers.decimals or numbers.digits)
    return text.replace("0.", ".") if numbers.apa else text


def column_names(models: Sequence[ModelResult]) -> dict[str, str]:
    """Models that the author did not name are numbered, as in a journal. A sweep's are named by their columns."""
    swept = [", ".join(model.swept_columns.values()) for model in models]
    if all(len(model.swept_columns) == 1 and not model.sweep for model in models) and len(set(swept)) == len(models):
        return {model.name: column for model, column in zip(models, swept, strict=True)}
    if all(re.fullmatch(r"model\d+|main( \(.*\))?", model.name) for model in models):
        return {model.name: f"({number})" for number, model in enumerate(models, 1)}
    return {model.name: model.name for model in models}


@dataclass
class _Line:
    """One coefficient across the models."""

    label: str
    layout: Layout
    names: set[str] = field(default_factory=set)  # all that the author may call it
    cells: dict[str, Coefficient] = field(default_factory=dict)  # by model; empty for a smooth
    models: set[str] = field(default_factory=set)


def _lines(context: Context[Any], models: Sequence[ModelResult]) -> list[_Line]:
    lines: dict[Hashable, _Line] = {}
    for model in models:
        listed = {row.term for row in model.coefficients}
        smooths = {smooth.term for smooth in model.smooths}
        rows: list[tuple[Layout, Coefficient | None]] = [
            (model.layouts.get(row.term, Layout(row.term, (Factor(row.term),))), row) for row in model.coefficients
        ]
        rows += [(one, None) for name, one in model.layouts.items() if one.term in smooths and name not in listed]
        for layout, row in rows:
            outcome = None
            if isinstance(row, OutcomeCoefficient):
                response = context.variable(names_in(parse(model.formula))[0])
                outcome = f"{response.level_label(row.outcome)} vs {response.level_label(row.reference)}"
            label = term_names.coefficient_name(context, layout, unit=True)
            key = (outcome, frozenset(map(_identity, layout.factors)))
            line = lines.setdefault(key, _Line(f"{outcome}: {label}" if outcome else label, layout))
            columns = (name for factor in layout.factors for name in names_in(term_names.node_of(factor)))
            line.names |= {layout.term, *columns} if layout.factors else {"Intercept", "intercept"}
            line.models.add(model.name)
            if row:
                line.names.add(row.term)
                line.cells[model.name] = row
    return sorted(lines.values(), key=lambda line: not line.layout.factors)  # the intercept is last


def _identity(factor: Factor) -> Hashable:
    """A polynomial's first columns are the same whatever its degree, so they share their rows."""
    of_one_column = len(names_in(term_names.node_of(factor))) == 1
    if term_names.function_of(factor) == "poly" and of_one_column and not factor.suffix:
        return term_names.argument(factor), term_names.is_raw_power(factor), factor.index or 1
    return factor


class Terms:
    """The rows that `keep`, `drop` and `indicate` leave."""

    def __init__(self, context: Context[Any], models: Sequence[ModelResult]) -> None:
        self.context = context
        self.options = options = context.job.spec.regression_table
        written = context.job.spec.models.values()
        self.complete = len(models) == sum(prod(map(len, model.sweep.values())) for model in written)
        self.all = _lines(context, models)
        kept = self._named("keep", options.keep)
        dropped = self._named("drop", options.drop)
        self.blocks = self._blocks(kept, dropped)
        indicated = [line for block in self.blocks.values() for line in block]
        hidden = {id(line) for line in (*dropped, *indicated)}
        self.lines = [line for line in kept or self.all if id(line) not in hidden and line.cells]
        self.omitted = len({*map(id, self.lines), *map(id, indicated)}) < len(self.all)

    def _named(self, key: str, names: Sequence[str]) -> list[_Line]:
        found: dict[int, _Line] = {}
        for name in names:
            own = {id(line): line for line in self.all if name in line.names}
            # One model's own table, or a contest's shortlist, may lack what another model has.
            if not own and self.complete:
                choices = sorted({one for line in self.all for one in line.names})
                hint = did_you_mean(name, choices) or f" The choices are: {', '.join(choices[:30])}."
                raise InputError(f'"{name}" is no term of these models.{hint}', ("regression_table", key))
            found |= own
        return list(found.values())

    def _blocks(self, kept: list[_Line], dropped: list[_Line]) -> dict[str, list[_Line]]:
        """The rows of Yes and No: those asked for, then smooths and factors of many levels."""
        asked, blocks = self.options.indicate, {}
        for label, names in asked.items() if isinstance(asked, dict) else ((None, [name]) for name in asked):
            if lines := self._named("indicate", names):
                blocks[label or term_names.term_name(self.context, lines[0].layout)] = lines
        placed = {id(line) for lines in (kept, dropped, *blocks.values()) for line in lines}
        sizes = Counter(line.layout.term for line in self.all)
        for line in self.all:
            if id(line) not in placed and (sizes[line.layout.term] > _LEVEL_ROWS or not line.cells):
                blocks.setdefault(term_names.term_name(self.context, line.layout), []).append(line)
        return blocks

    @staticmethod
    def has(model: ModelResult, lines: list[_Line]) -> str:
        """Of a block of several columns, a model may have only some."""
        wanted = {line.layout.term for line in lines if len(line.layout.factors) == 1}
        own = {line.layout.term for line in lines if model.name in line.models}
        if not own:
            return "No"
        columns, present = ({name for term in terms for name in names_in(parse(term))} for terms in (wanted, own))
        return "Yes" if columns <= present else "Some"
