"""Models in one table: a column for each, as economists print them; rows for each; or APA style's steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from reportgen.document.blocks import Tabular
from reportgen.document.text import Styled, Text, capitalized, plain
from reportgen.report.context import Context, Item, OnRequest, sentences, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.quantities import ratio_texts
from reportgen.report.sections.table_terms import Terms, column_names, r_squared_text, response_name
from reportgen.results.model import Coefficient, ModelResult, NestedTest
from reportgen.spec.keys.regression_table import USUAL_STARS

_BINARY_NAMES = {"logit": "Logit", "probit": "Probit", "cloglog": "Cloglog", "log": "Log-binomial"}

Row = list[str | Text]


def build(context: Context) -> list[Item]:
    """For a lone model, or a contest's leading candidates. Giving the table options asks for it too."""
    analysis = context.analysis
    comparison = analysis.comparison
    models = [one for one in analysis.models if one.name in comparison.shortlist] if comparison else [analysis.reported]
    models = [one for one in models if one.coefficients] or models  # a learner's column would be empty
    table = regression_table(context, models, comparison.nested if comparison else ())
    return [table if context.job.spec.regression_table.model_fields_set else OnRequest(table)]


def regression_table(context: Context[Any], models: Sequence[ModelResult], nested: Sequence[NestedTest]) -> Tabular:
    table = _Table(context, models, nested)
    if table.one_at_a_time():
        return table.in_rows()
    in_steps = context.numbers.apa and all(model.kind == "glm" and model.least_squares for model in models)
    return table.in_steps() if in_steps else table.in_columns()


class _Table:
    def __init__(self, context: Context[Any], models: Sequence[ModelResult], nested: Sequence[NestedTest]) -> None:
        self.context, self.models, self.numbers = context, models, context.numbers
        self.options = options = context.job.spec.regression_table
        # A contest shows only its leading candidates, which keep the names that they have elsewhere.
        contest = getattr(context.analysis, "comparison", None) and not any(model.sweep for model in models)
        self.names = {model.name: model.name for model in models} if contest else column_names(models)
        self.tests = {test.larger: test for test in nested}
        usual = USUAL_STARS if self.numbers.apa else []
        self.thresholds = sorted(set(usual if options.stars is None else options.stars), reverse=True)
        self.intervals = options.ratios if options.intervals is None else options.intervals
        self.responses = {model.name: response_name(context, model, first=True) for model in models}
        self.one_response = len(set(self.responses.values())) == 1
        self.response = response_name(context, models[0]) if self.one_response else None
        self.terms = Terms(context, models)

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
        if model.std_errors == "none":
            return estimate, ""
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
        for line in self.terms.lines:
            above, below = zip(*(self._cells(one, line.cells.get(one.name)) for one in self.models), strict=True)
            if any(above):
                rows += [[line.label, *above], ["", *below]] if any(below) else [[line.label, *above]]
        estimates = len(rows)
        for label, lines in self.terms.blocks.items():
            rows.append([label, *(self.terms.has(model, lines) for model in self.models)])
        for name in dict.fromkeys(name for model in self.models for name in model.absorbed):
            label = plain(self.context.say("regression_table.absorbed", name=self.context.heading(name)))
            rows.append([label, *("Yes" if name in model.absorbed else "No" for model in self.models)])
        rows += (row for row in self._foot() if any(row[1:]))
        headers = [self.names[model.name] for model in self.models]
        if not self.one_response:
            headers = [_header(self.names[name], response) for name, response in self.responses.items()]
        elif len(headers) == 1:
            headers = list(self.responses.values())
        table = tabular("regression_table", self._caption(), ["", *headers], rows, note=sentences(self._notes()).text)
        table = replace(table, foot=len(rows) - estimates)
        if not self.intervals:
            return table
        return replace(table, columns=(table.columns[0], *(replace(one, align="center") for one in table.columns[1:])))

    def _caption(self, separate: bool = False) -> Text:
        ratios = list(dict.fromkeys(model.ratio for model in self.models if self._as_ratio(model)))
        return self.context.say(
            "regression_table.caption",
            name=self.response,
            count=len(self.models),
            separate=separate,
            standardized=self.options.standardized,
            ratios=ratios,
            plain=[self.names[model.name] for model in self.models if not self._as_ratio(model)],
            intervals=self.intervals,
            errors=any(model.std_errors != "none" for model in self.models),
        )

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
            own = [test if test and test.letter == letter else None for test in tests]
            yield [f"{letter} for the change", *(self._test(test) if test else "" for test in own)]
        yield ["p for the change", *(self.numbers.p_value(test.p_value) if test else "" for test in tests)]

    def _test(self, test: NestedTest) -> str:
        return self.numbers.number(test.statistic) + self._stars(test.p_value)

    def _chained(self) -> bool:
        """Whether each model that is tested is tested against the one before it."""
        order = [model.name for model in self.models]
        return all(order.index(test.smaller) == order.index(test.larger) - 1 for test in self.tests.values())

    # Rows for each model

    def one_at_a_time(self) -> bool:
        """Whether models that are alike share no predictor, so that their columns would be almost empty."""
        alike = self.one_response and len({(_kind(model), _errors(model)) for model in self.models}) == 1
        slopes = [line for line in self.terms.all if line.layout.factors]
        apart = all(len(line.models) == 1 for line in slopes) and not (self.terms.blocks or self.terms.omitted)
        alike = alike and not any(model.absorbed for model in self.models)
        return alike and apart and len({name for line in slopes for name in line.models}) == len(self.models) > 3

    def in_rows(self) -> Tabular:
        foot = [row for row in self._foot() if any(row[1:])]
        rows: list[Row] = []
        for index, model in enumerate(self.models, 1):
            fit = [row[index] for row in foot]
            for line in self.terms.lines:
                if line.layout.factors and (row := line.cells.get(model.name)):
                    rows.append([line.label, *self._cells(model, row), self.numbers.p_value(row.p_value), *fit])
                    fit = [""] * len(foot)
        spread = f"{self.context.level} CI" if self.intervals else "Std. error"
        headers = ["Term", "Estimate", spread, "p", *(row[0] for row in foot)]
        note = sentences([self.context.say("regression_table.separate"), *self._notes()]).text
        return tabular("regression_table", self._caption(separate=True), headers, rows, note=note)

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
            for line in sorted(self.terms.lines, key=lambda line: bool(line.layout.factors)):
                if row := line.cells.get(model.name):
                    estimate = numbers.number(row.estimate) + self._stars(row.p_value)
                    limits = numbers.span(numbers.number(row.conf_low), numbers.number(row.conf_high))
                    beta = numbers.bounded(row.standardized) if line.layout.factors else ""
                    rows.append([line.label, estimate, numbers.number(row.std_error), limits, beta, "", ""])
            rows += ([label, self.terms.has(model, lines), *[""] * 5] for label, lines in self.terms.blocks.items())
            if test:
                smaller = None if steps else self.names[test.smaller].strip("()")
                tests.append(say("regression_table.step_test", title=title, smaller=smaller, test=test))
        symbols = {name: (Styled("emphasis", (name,)),) for name in ("B", "SE B", "R²")}
        headers: Row = ["Variable", symbols["B"], symbols["SE B"], f"{self.context.level} CI", "β", symbols["R²"]]
        headers += [("Δ", *symbols["R²"])] if self.tests else []
        sizes = [numbers.count(model.fit.n) for model in self.models]
        size = say("regression_table.sizes", sizes=sizes if len(set(sizes)) > 1 else sizes[:1])
        note = sentences([size, *tests, *self._notes(in_steps=True)]).text
        caption = say("regression_table.steps", name=self.response, steps=steps, count=len(self.models))
        return tabular("regression_table", caption, headers, (row[: len(headers)] for row in rows), note=note)

    def _notes(self, in_steps: bool = False) -> Iterator[Text]:
        context, models = self.context, self.models
        say = context.say
        if len(set(map(_kind, models))) == 1 and not in_steps:
            yield say("regression_table.kind", kind=_kind(models[0]))
        errors: dict[tuple[str, str | None], list[str]] = {}
        for model in (one for one in models if one.std_errors != "none"):
            errors.setdefault((model.std_errors, model.cluster), []).append(self.names[model.name])
        for (kind, cluster), names in errors.items():
            if len(names) == len(models) or cluster or in_steps:
                by = cluster and context.variable(cluster).label
                yield say("regression_table.errors", kind=kind, by=by, names=names if len(errors) > 1 else [])
        for column in dict.fromkeys(model.weights for model in models if model.weights):
            names = [self.names[model.name] for model in models if model.weights == column]
            label = context.variable(column).label
            yield say("regression_table.weights", by=label, names=names if len(names) < len(models) else [])
        for method in dict.fromkeys(model.intervals for model in models if self.intervals or in_steps):
            names = [self.names[model.name] for model in models if model.intervals == method]
            if method not in ("wald", "none"):
                yield say("regression_table.intervals", method=method, names=names if len(names) < len(models) else [])
        if self.terms.omitted:
            yield say("regression_table.omitted")
        if self.tests and not in_steps:
            yield say("regression_table.change", chained=self._chained())
        if self.thresholds:
            limits = (self.numbers.exact(one).removeprefix("0" if self.numbers.apa else "") for one in self.thresholds)
            yield say("regression_table.stars", stars=[("*" * count, one) for count, one in enumerate(limits, 1)])


def _kind(model: ModelResult) -> str:
    if model.kind not in ("glm", "fixed_effects"):  # fixed effects have rows of their own
        return capitalized(model.method or model.kind.replace("_", " "))
    if model.least_squares or model.kind == "fixed_effects":
        return "Least squares"
    if model.family == "binomial":
        return _BINARY_NAMES[model.link]
    usual = model.link == "log" and model.family not in ("gaussian", "gamma", "quasibinomial")
    return capitalized(model.family.replace("_", " ")) + ("" if usual else f" ({model.link})")


def _errors(model: ModelResult) -> str:
    return "Clustered" if model.cluster else capitalized(model.std_errors)


def _header(name: str, response: str) -> str:
    return response if name.lower() == response.lower() else f"{name}{'' if name[-1:] == ')' else ':'} {response}"
