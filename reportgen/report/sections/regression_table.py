"""Models in one table: a column for each, as economists print them, or a block for each step, as APA style has it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isinf, isnan, prod
from typing import Any

import numpy as np

from reportgen.document.blocks import Tabular
from reportgen.document.text import Styled, Text, capitalized
from reportgen.errors import InputError, did_you_mean
from reportgen.formula import Call, deparse, names_in, parse
from reportgen.report import term_names
from reportgen.report.context import Context, Item, OnRequest, sentences, tabular
from reportgen.report.meaning.quantities import ratio_texts
from reportgen.report.numbers import MISSING, Numbers
from reportgen.results.effects import Factor, Layout
from reportgen.results.model import Coefficient, ModelResult, NestedTest
from reportgen.spec.keys.regression_table import USUAL_STARS

_LEVEL_ROWS = 12  # a term with more becomes a row of Yes and No, unless `keep` names it
_BINARY_NAMES = {"logit": "Logit", "probit": "Probit", "cloglog": "Cloglog", "log": "Log-binomial"}

Row = list[str | Text]


def build(context: Context) -> list[Item]:
    """For a lone model, or a contest's leading candidates. Giving the table options asks for it too."""
    analysis = context.analysis
    comparison = analysis.comparison
    models = [one for one in analysis.models if one.name in comparison.shortlist] if comparison else [analysis.reported]
    table = regression_table(context, models, comparison.nested if comparison else ())
    return [table if context.job.spec.regression_table.model_fields_set else OnRequest(table)]


def regression_table(context: Context[Any], models: Sequence[ModelResult], nested: Sequence[NestedTest]) -> Tabular:
    table = _Table(context, models, nested)
    in_steps = context.numbers.apa and all(model.kind == "glm" and model.least_squares for model in models)
    return table.in_steps() if in_steps else table.in_columns()


def response_name(context: Context[Any], model: ModelResult, first: bool = False) -> str:
    formula = parse(model.formula)
    assert isinstance(formula, Call)
    left = formula.args[0]
    if isinstance(left, Call) and left.function in ("cbind", "Surv") and left.args:
        left = left.args[0 if left.function == "cbind" else -1]  # the successes, or the event
    return term_names.variable_name(context, Factor(deparse(left)), first)


def r_squared_text(numbers: Numbers, value: float) -> str:
    """A small one has no more decimals than its neighbours."""
    if not abs(value) < 0.1:
        return numbers.bounded(value)
    text = numbers.fixed(value, numbers.decimals or numbers.digits)
    return text.replace("0.", ".") if numbers.apa else text


def column_names(models: Sequence[ModelResult]) -> dict[str, str]:
    """Models that the author did not name are numbered, as in a journal."""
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
            outcome = getattr(row, "outcome", None)  # of a model that has coefficients for each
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
    if (
        term_names.function_of(factor) == "poly"
        and not factor.suffix
        and len(names_in(term_names.node_of(factor))) == 1
    ):
        return term_names.argument(factor), term_names.is_raw_power(factor), factor.index or 1
    return factor


class _Table:
    def __init__(self, context: Context[Any], models: Sequence[ModelResult], nested: Sequence[NestedTest]) -> None:
        self.context, self.models, self.numbers = context, models, context.numbers
        self.options = options = context.job.spec.regression_table
        self.names = column_names(models)
        self.tests = {test.larger: test for test in nested}
        usual = USUAL_STARS if self.numbers.apa else []
        self.thresholds = sorted(set(usual if options.stars is None else options.stars), reverse=True)
        self.intervals = options.ratios if options.intervals is None else options.intervals
        self.responses = {model.name: response_name(context, model, first=True) for model in models}
        self.one_response = len(set(self.responses.values())) == 1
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

    # Cells

    def _stars(self, p_value: float) -> str:
        return "*" * sum(p_value < threshold for threshold in self.thresholds)

    def _as_ratio(self, model: ModelResult) -> bool:
        return self.options.ratios and model.ratio is not None

    def _cells(self, model: ModelResult, row: Coefficient | None) -> tuple[str, str]:
        """An estimate, and what stands under it."""
        if row is None or isnan(row.estimate):
            return "" if row is None else MISSING, ""
        values = np.array([row.estimate, row.conf_low, row.conf_high, row.std_error])
        if self.options.standardized:
            if isnan(row.standardized):
                return "", ""
            values *= row.standardized / row.estimate if row.estimate else np.nan
        estimate, low, high, error = map(self.numbers.number, values.tolist())
        if self._as_ratio(model):
            with np.errstate(over="ignore"):
                ratios = np.exp(values[:3]).tolist()
            estimate, low, high = ratio_texts(self.numbers, *ratios)
            error = self.numbers.number(ratios[0] * values[3])  # by the delta method
        return estimate + self._stars(row.p_value), f"[{low},\u00a0{high}]" if self.intervals else f"({error})"

    def _change(self, model: ModelResult) -> float:
        """The rise in R² over the model that it contains. Without an intercept, R² has another meaning."""
        test = self.tests.get(model.name)
        smaller = next((one for one in self.models if test and one.name == test.smaller), None)
        if smaller is None or not np.isclose(smaller.fit.null_deviance, model.fit.null_deviance, rtol=1e-9, atol=0):
            return np.nan
        return model.fit.r_squared - smaller.fit.r_squared

    def _statistic(self, label: str, value: float) -> str:
        if isnan(value):
            return ""
        if isinstance(value, int):
            return self.numbers.count(value)
        return r_squared_text(self.numbers, value) if "R²" in label else self.numbers.number(value)

    # A column for each model

    def in_columns(self) -> Tabular:
        rows: list[Row] = []
        for line in self.lines:
            above, below = zip(*(self._cells(one, line.cells.get(one.name)) for one in self.models), strict=True)
            if any(above):
                rows += [[line.label, *above], ["", *below]] if any(below) else [[line.label, *above]]
        for label, lines in self.blocks.items():
            rows.append([label, *(self._has(model, lines) for model in self.models)])
        rows += (row for row in self._foot() if any(row[1:]))
        headers = [self.names[model.name] for model in self.models]
        if not self.one_response:
            headers = [f"{self.names[name]} {response}" for name, response in self.responses.items()]
        elif len(headers) == 1:
            headers = list(self.responses.values())
        ratios = list(dict.fromkeys(model.ratio for model in self.models if self._as_ratio(model)))
        caption = self.context.say(
            "regression_table.caption",
            name=response_name(self.context, self.models[0]) if self.one_response else None,
            count=len(self.models),
            standardized=self.options.standardized,
            ratios=ratios,
            plain=[self.names[model.name] for model in self.models if not self._as_ratio(model)],
            intervals=self.intervals,
        )
        table = tabular("regression_table", caption, ["", *headers], rows, note=sentences(self._notes()).text)
        if not self.intervals:
            return table
        return replace(table, columns=(table.columns[0], *(replace(one, align="center") for one in table.columns[1:])))

    @staticmethod
    def _has(model: ModelResult, lines: list[_Line]) -> str:
        """Of a block of several columns, a model may have only some."""
        wanted = {line.layout.term for line in lines if len(line.layout.factors) == 1}
        own = {line.layout.term for line in lines if model.name in line.models}
        if not own:
            return "No"
        columns, present = ({name for term in terms for name in names_in(parse(term))} for terms in (wanted, own))
        return "Yes" if columns <= present else "Some"

    def _foot(self) -> Iterator[Row]:
        models = self.models
        for label, words in (("Model", list(map(_kind, models))), ("Standard errors", list(map(_errors, models)))):
            if len(set(words)) > 1:
                yield [label, *words]
        yield ["N", *(self.numbers.count(model.fit.n) for model in models)]
        yield ["Clusters", *(self.numbers.count(model.clusters) if model.clusters else "" for model in models)]
        offered = [model.fit.table_rows() for model in models]
        for label in dict.fromkeys(label for own in offered for label in own):
            yield [label, *(self._statistic(label, own.get(label, np.nan)) for own in offered)]
        tests = [self.tests.get(model.name) for model in models]
        if not self._chained():
            yield ["Compared with", *(self.names[test.smaller] if test else "" for test in tests)]
        yield ["Change in R²", *(self._statistic("R²", self._change(model)) for model in models)]
        for letter in ("F", "χ²"):
            own = [test if test and isinf(test.df_residual) == (letter == "χ²") else None for test in tests]
            yield [f"{letter} for the change", *(self._test(test) if test else "" for test in own)]
        yield ["p for the change", *(self.numbers.p_value(test.p_value) if test else "" for test in tests)]

    def _test(self, test: NestedTest) -> str:
        return self.numbers.number(test.statistic) + self._stars(test.p_value)

    def _chained(self) -> bool:
        """Whether each model that is tested is tested against the one before it."""
        order = [model.name for model in self.models]
        return all(order.index(test.smaller) == order.index(test.larger) - 1 for test in self.tests.values())

    # A block for each model

    def in_steps(self) -> Tabular:
        numbers, say = self.numbers, self.context.say
        steps = self._chained() and 0 < len(self.tests) == len(self.models) - 1
        rows: list[Row] = []
        tests = []
        for number, model in enumerate(self.models, 1):
            title = f"Step {number}" if steps else f"Model {self.names[model.name].strip('()')}"
            change, test = self._change(model), self.tests.get(model.name)
            rise = self._statistic("R²", change) + (self._stars(test.p_value) if test and not isnan(change) else "")
            fit = r_squared_text(numbers, model.fit.r_squared) + self._stars(model.fit.f_p_value)
            label = title if self.one_response else f"{title}: {self.responses[model.name]}"
            rows.append([(Styled("strong", (label,)),), "", "", "", "", fit, rise])
            for line in sorted(self.lines, key=lambda line: bool(line.layout.factors)):
                if row := line.cells.get(model.name):
                    estimate = numbers.number(row.estimate) + self._stars(row.p_value)
                    limits = numbers.span(numbers.number(row.conf_low), numbers.number(row.conf_high))
                    beta = numbers.bounded(row.standardized) if line.layout.factors else ""
                    rows.append([line.label, estimate, numbers.number(row.std_error), limits, beta, "", ""])
            rows += ([label, self._has(model, lines), *[""] * 5] for label, lines in self.blocks.items())
            if test:
                smaller = None if steps else self.names[test.smaller].strip("()")
                tests.append(say("regression_table.step_test", title=title, smaller=smaller, test=test))
        symbols = {name: (Styled("emphasis", (name,)),) for name in ("B", "SE B", "R²")}
        headers: Row = ["Variable", symbols["B"], symbols["SE B"], f"{self.context.level} CI", "β", symbols["R²"]]
        headers += [("Δ", *symbols["R²"])] if self.tests else []
        name = response_name(self.context, self.models[0]) if self.one_response else None
        sizes = [model.fit.n for model in self.models]
        size = say(
            "regression_table.sizes", sizes=list(map(numbers.count, sizes if len(set(sizes)) > 1 else sizes[:1]))
        )
        note = sentences([size, *tests, *self._notes(in_steps=True)]).text
        caption = say("regression_table.steps", name=name, steps=steps, count=len(self.models))
        return tabular("regression_table", caption, headers, (row[: len(headers)] for row in rows), note=note)

    def _notes(self, in_steps: bool = False) -> Iterator[Text]:
        context, models = self.context, self.models
        say = context.say
        if len(set(map(_kind, models))) == 1 and not in_steps:
            yield say("regression_table.kind", kind=_kind(models[0]))
        errors: dict[tuple[str, str | None], list[str]] = {}
        for model in models:
            errors.setdefault((model.std_errors, model.cluster), []).append(self.names[model.name])
        for (kind, cluster), names in errors.items():
            if len(errors) == 1 or cluster or in_steps:
                by = cluster and context.variable(cluster).label
                yield say("regression_table.errors", kind=kind, by=by, names=names if len(errors) > 1 else [])
        for column in dict.fromkeys(model.weights for model in models if model.weights):
            names = [self.names[model.name] for model in models if model.weights == column]
            label = context.variable(column).label
            yield say("regression_table.weights", by=label, names=names if len(names) < len(models) else [])
        for method in dict.fromkeys(model.intervals for model in models if self.intervals or in_steps):
            names = [self.names[model.name] for model in models if model.intervals == method]
            if method != "wald":
                yield say("regression_table.intervals", method=method, names=names if len(names) < len(models) else [])
        if self.omitted:
            yield say("regression_table.omitted")
        if self.tests and not in_steps:
            yield say("regression_table.change", chained=self._chained())
        if self.thresholds:
            limits = (self.numbers.exact(one).removeprefix("0" if self.numbers.apa else "") for one in self.thresholds)
            yield say("regression_table.stars", stars=[("*" * count, one) for count, one in enumerate(limits, 1)])


def _kind(model: ModelResult) -> str:
    if model.kind != "glm":
        return capitalized(model.kind.replace("_", " "))
    if model.least_squares:
        return "Least squares"
    if model.family == "binomial":
        return _BINARY_NAMES[model.link]
    usual = model.link == "log" and model.family not in ("gaussian", "gamma", "quasibinomial")
    return capitalized(model.family.replace("_", " ")) + ("" if usual else f" ({model.link})")


def _errors(model: ModelResult) -> str:
    return "Clustered" if model.cluster else capitalized(model.std_errors)
