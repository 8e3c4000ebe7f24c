"""Hypotheses, adjusted means and marginal effects. Models that stand side by side share each table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Axis, Layer, Panel, Plot, Points, Segments
from reportgen.document.text import Text
from reportgen.report.context import Context, Item, sentences, tabular
from reportgen.report.meaning.quantities import ratio_texts
from reportgen.report.numbers import MISSING
from reportgen.report.sections.regression_table import column_names, response_name
from reportgen.results.common import Estimate
from reportgen.results.model import ModelResult
from reportgen.results.questions import Hypothesis, MarginalEffect, Means, Pair

MAIN = [["hypotheses"], ["means"], ["means_pairs"], ["means_plot"], ["marginal_effects"]]

_MOST_SENTENCES = 4  # of each kind; the tables hold the rest
_MOST_PANELS, _MOST_DRAWN, _MOST_SERIES = 6, 40, 6

Row = dict[str, str]


class Answers:
    def __init__(self, context: Context[Any], models: Sequence[ModelResult]) -> None:
        self.context, self.numbers, self.models = context, context.numbers, models
        self.several = len(models) > 1
        self.names = column_names(models)
        self.means = [(model, means) for model in models for means in model.means.values()]
        self.interval = f"{context.level} CI"

    def sentences(self) -> list[Text]:
        return [*self._hypothesis_sentences(), *self._means_sentences(), *self._effect_sentences()]

    def items(self) -> list[Item]:
        parts = (
            (self._hypothesis_sentences(), [self._hypotheses()]),
            (self._means_sentences(), [self._means(), self._pairs(), self._plot()]),
            (self._effect_sentences(), [self._effects()]),
        )
        items: list[Item] = []
        for said, exhibits in parts:
            items += [sentences(said)] if said else []
            items += filter(None, exhibits)
        return items

    def _say(self, key: str, model: ModelResult, /, **facts: Any) -> Text:
        said = self.context.say(f"questions.{key}", **facts)
        return (
            (*self.context.say("questions.of_model", name=self.names[model.name]), " ", *said) if self.several else said
        )

    def _table(
        self, id: str, rows: list[tuple[ModelResult, Row]], words: int, note: Text, /, **facts: Any
    ) -> Tabular | None:
        if not rows:
            return None
        headers = list(dict.fromkeys(header for _, row in rows for header in row))
        cells = [[self.names[model.name], *(row.get(header, "") for header in headers)] for model, row in rows]
        start = 0 if self.several else 1
        caption = self.context.say(f"questions.{id}", **facts)
        robust = (
            self.context.say("questions.errors") if any(model.std_errors != "classical" for model, _ in rows) else ()
        )
        unlike = any(model.intervals != "wald" for model, _ in rows) and self.interval in headers
        note = sentences([note, robust, self.context.say("questions.wald") if unlike else ()]).text
        body = (row[start:] for row in cells)
        return tabular(id, caption, ["Model", *headers][start:], body, text_columns=words + 1 - start, note=note)

    def _span(self, low: float, high: float) -> str:
        return MISSING if math.isnan(low) else self.numbers.span(self.numbers.number(low), self.numbers.number(high))

    def _verdict(self, p_value: float, statistic: float, letter: str, *df: float) -> Any:
        """The p-value, with the statistic where the reader expects it, and for coursework the decision."""
        report = self.context.job.spec.report
        alpha = round(1 - report.confidence, 10)
        return self.context.prose.markup(
            "questions.verdict",
            p_value=p_value,
            test=(statistic, letter, *df) if report.preset == "coursework" or self.numbers.apa else None,
            decision=report.preset == "coursework",
            reject=p_value < alpha,
            alpha=f"{100 * alpha:g}%",
        )

    def _t_verdict(self, model: ModelResult, test: Pair | MarginalEffect) -> Any:
        return self._verdict(test.p_value, test.statistic, "t" if math.isfinite(model.df_test) else "z", model.df_test)

    # Hypotheses

    def _hypothesis_sentences(self) -> list[Text]:
        said = []
        for model in self.models:
            for test in model.hypotheses.values():
                verdict = self._verdict(test.p_value, test.statistic, _letter(test), test.df, test.df_residual)
                key = "untestable" if math.isnan(test.p_value) else "hypothesis"
                against = test.p_value < 1 - self.context.analysis.confidence
                said.append(self._say(key, model, equations=test.equations, against=against, verdict=verdict))
        return said[-_MOST_SENTENCES:]

    def _hypotheses(self) -> Tabular | None:
        numbers = self.numbers
        tests = [(model, name, test) for model in self.models for name, test in model.hypotheses.items()]
        single = any(test.df == 1 for *_, test in tests)
        letters = " or ".join(dict.fromkeys(_letter(test) for *_, test in tests))
        rows = []
        for model, _, test in tests:
            row = {"Null hypothesis": "; ".join(test.equations)}
            if single:
                row["Difference"] = numbers.number(test.estimate) if test.df == 1 else ""
                row[self.interval] = self._span(test.conf_low, test.conf_high) if test.df == 1 else ""
            row["df"] = ", ".join(numbers.df(df) for df in (test.df, test.df_residual) if math.isfinite(df))
            rows.append((model, row | {letters: numbers.number(test.statistic), "p": numbers.p_value(test.p_value)}))
        return self._table("hypotheses", rows, 1, self.context.say("questions.difference") if single else ())

    # Means

    def _label(self, names: Sequence[str], levels: Sequence[str]) -> str:
        return ", ".join(self.context.variable(name).level_label(one) for name, one in zip(names, levels, strict=False))

    def _heading(self, names: Sequence[str]) -> str:
        return " × ".join(map(self.context.heading, names))

    def _within(self, means: Means, cell: Sequence[str]) -> str:
        levels = zip(means.by, cell[len(means.factors) :], strict=True)
        return ", ".join(f"{self.context.variable(name).label} {self._label([name], [one])}" for name, one in levels)

    def _lead(self, means: Means, cell: Sequence[str]) -> Row:
        """The columns that say which request a row answers, where that is not plain."""
        row = {"Factor": self._heading(means.factors)} if len({one.factors for _, one in self.means}) > 1 else {}
        return row | {"Within": self._within(means, cell)} if any(one.by for _, one in self.means) else row

    def _texts(self, means: Means, size: Estimate) -> list[str]:
        values = (size.value, size.low, size.high)
        ratios = means.scale in ("ratio", "odds") and math.isfinite(size.value)
        value, low, high = ratio_texts(self.numbers, *values) if ratios else map(self.numbers.number, values)
        return [value, MISSING if low == MISSING else self.numbers.span(low, high)]

    def _means_sentences(self) -> list[Text]:
        said = []
        for model, means in self.means:
            if known := [pair for pair in means.pairs if math.isfinite(pair.p_value)]:
                pair = max(known, key=lambda pair: abs(pair.estimate))
                value, interval = self._texts(means, pair.response)
                first, second = (self._label(means.factors, cell) for cell in pair.cells)
                facts = {
                    "outcome": self._outcome(model, back=means.scale != "prediction"),
                    "name": " and ".join(self.context.variable(name).label for name in means.factors),
                    "within": self._within(means, pair.cells[0]),
                    "count": len(known),
                    "clear": sum(one.p_value < 1 - self.context.analysis.confidence for one in known),
                    "measure": _measure(model, means).lower(),
                    "verdict": self._t_verdict(model, pair),
                }
                said.append(
                    self._say("pair", model, first=first, second=second, value=value, interval=interval, **facts)
                )
        return said[-_MOST_SENTENCES:]

    def _outcome(self, model: ModelResult, back: bool) -> str:
        if back and model.response_transform and not model.scale:
            return self.context.variable(self.context.analysis.alone(model.name).data.response).label
        name = response_name(self.context, model)
        return name if back or model.link == "identity" else f"{name} (on the {model.link} scale)"

    def _means(self) -> Tabular | None:
        rows = []
        plain = all(_plain(model) for model, _ in self.means)
        one_factor = len({means.factors for _, means in self.means}) == 1
        centres = " or ".join(dict.fromkeys(_centre(model) for model, _ in self.means)).capitalize()
        for model, means in self.means:
            for mean in means.levels:
                row = self._lead(means, mean.cell)
                row[self._heading(means.factors) if one_factor else "Level"] = self._label(means.factors, mean.cell)
                words = len(row)
                row[centres] = self.numbers.number(mean.response.value)
                row |= {"Std. error": self.numbers.number(mean.std_error)} if plain else {}
                rows.append((model, row | {self.interval: self._span(mean.response.low, mean.response.high)}))
        if not rows:
            return None
        outcomes = list(dict.fromkeys(self._outcome(model, back=True) for model, _ in self.means))
        return self._table("means", rows, words, sentences(self._means_notes(plain)).text, outcomes=outcomes)

    def _means_notes(self, plain: bool) -> Iterator[Text]:
        context = self.context
        averaged = dict.fromkeys(context.variable(name).label for _, means in self.means for name in means.averaged)
        if averaged:
            yield context.say("questions.averaged", names=list(averaged), several=len(self.means) > 1)
        held = {
            context.variable(name).label: None if self.several or context.variable(name).kind == "date" else value
            for _, means in self.means
            for name, value in means.held.items()
        }
        if held:
            yield context.say(
                "questions.held", names=[k if v is None else f"{k} ({self.numbers.number(v)})" for k, v in held.items()]
            )
        if any(means.offset for _, means in self.means):
            yield context.say("questions.offset")
        if not plain:
            yield context.say("questions.transformed")
        if any(math.isnan(mean.estimate) for _, means in self.means for mean in means.levels):
            yield context.say("questions.inestimable")
        if any(not means.pairs for _, means in self.means):
            yield context.say("questions.no_pairs")

    def _pairs(self) -> Tabular | None:
        rows, words = [], 1
        plain = all(_plain(model) for model, _ in self.means)
        named = {_measure(*one) for one in self.means}
        mixed = "Difference or ratio" if "Difference" in named else "Ratio"
        measures = named.pop() if len(named) == 1 else mixed
        letters = " or ".join(dict.fromkeys("t" if math.isfinite(one.df_test) else "z" for one, _ in self.means))
        for model, means in self.means:
            for pair in means.pairs:
                first, second = (self._label(means.factors, cell) for cell in pair.cells)
                sign = "/" if means.scale in ("ratio", "odds") else "−"
                row = self._lead(means, pair.cells[0])
                row["Comparison"] = f"({second}) {sign} ({first})" if means.factors[1:] else f"{second} {sign} {first}"
                words = len(row)
                row[measures], interval = self._texts(means, pair.response)
                row |= {"Std. error": self.numbers.number(pair.std_error)} if plain else {}
                row |= {self.interval: interval, letters: self.numbers.number(pair.statistic)}
                rows.append((model, row | {"p": self.numbers.p_value(pair.p_value)}))
        adjusted = any(len({mean.level for mean in means.levels}) > 2 for _, means in self.means)
        unturned = any(means.scale == "prediction" for _, means in self.means)
        within = any(means.by for _, means in self.means)
        note = self.context.say(
            "questions.pairs_note", adjusted=adjusted, unturned=unturned, within=within, several=len(self.means) > 1
        )
        return self._table("means_pairs", rows, words, note)

    def _plot(self) -> Figure | None:
        drawn = [(model, means) for model, means in self.means if len(means.levels) <= _MOST_DRAWN][-_MOST_PANELS:]
        if not drawn:
            return None
        # One legend serves the figure, so only one set of variables may be told apart by colour.
        coloured = next(((*one.factors, *one.by)[1:] for _, one in drawn if (*one.factors, *one.by)[1:]), ())
        panels = tuple(self._panel(model, means, coloured) for model, means in drawn)
        plot = Plot(panels, min(len(panels), 2), 2.4, self._heading(coloured))
        names = list(dict.fromkeys(self.context.variable(name).label for _, one in drawn for name in one.factors))
        return self.context.figure("means_plot", plot, "questions.means_plot", names=names)

    def _panel(self, model: ModelResult, means: Means, coloured: Sequence[str]) -> Panel:
        names = (*means.factors, *means.by)
        split = (
            1 if names[1:] == coloured and len({mean.cell[1:] for mean in means.levels}) <= _MOST_SERIES else len(names)
        )
        places = list(dict.fromkeys(mean.cell[:split] for mean in means.levels))
        series = list(dict.fromkeys(mean.cell[split:] for mean in means.levels))
        layers: list[Layer] = []
        for number, levels in enumerate(series):
            own = [mean.response for mean in means.levels if mean.cell[split:] == levels]
            y, low, high = np.array([(one.value, one.low, one.high) for one in own]).T
            x = np.arange(len(places), dtype=np.float64)
            x += 0.12 * (number - (len(series) - 1) / 2)
            known = np.isfinite(y)
            points = Points(x[known], y[known], "reference" if coloured else "fit", prominent=True)
            if levels:
                points = replace(points, ink=number, label=self._label(coloured, levels))
            known = np.isfinite(low + high)
            layers += [Segments(x[known], low[known], points.ink, x_end=x[known], y_end=high[known]), points]
        across = Axis(self._heading(names[:split]), categories=tuple(self._label(names, place) for place in places))
        up = Axis(f"{_centre(model).capitalize()}: {self._outcome(model, back=True)}")
        return Panel(across, up, tuple(layers), f"Model {self.names[model.name]}" if self.several else "")

    # Marginal effects

    def _step(self, effect: MarginalEffect) -> tuple[str, ...]:
        """The level and its reference; nothing for a slope."""
        return tuple(self._label([effect.column], [one]) for one in (effect.level, effect.reference) if one is not None)

    def _effect_sentences(self) -> list[Text]:
        said, context = [], self.context
        for model in self.models:
            if known := [effect for effect in model.marginal_effects if math.isfinite(effect.p_value)]:
                focus = (
                    context.analysis.alone(model.name).interpretation.focus
                    if self.several
                    else context.analysis.interpretation.focus
                )
                effect = max(known, key=lambda effect: (effect.column == focus, abs(effect.statistic)))
                unit = 100 if model.binary else 1
                facts = {
                    "variable": context.variable(effect.column),
                    "step": self._step(effect),
                    "outcome": response_name(context, model),
                    "size": Estimate(unit * effect.estimate, unit * effect.conf_low, unit * effect.conf_high),
                    "points": model.binary,
                    "verdict": self._t_verdict(model, effect),
                    "experiment": context.job.spec.report.design == "experiment",
                }
                said.append(self._say("marginal_effect", model, **facts))
        return said[-_MOST_SENTENCES:]

    def _effects(self) -> Tabular | None:
        context, numbers, rows = self.context, self.numbers, []
        for model in self.models:
            for effect in model.marginal_effects:
                step = " − ".join(self._step(effect))
                row = {
                    "Predictor": f"{context.heading(effect.column)}: {step}"
                    if step
                    else context.axis_label(effect.column),
                    "Average effect": numbers.number(effect.estimate),
                    "Std. error": numbers.number(effect.std_error),
                    self.interval: self._span(effect.conf_low, effect.conf_high),
                    "p": numbers.p_value(effect.p_value),
                }
                rows.append((model, row))
        asked = [model for model in self.models if model.marginal_effects]
        omitted = dict.fromkeys(context.variable(name).label for one in asked for name in one.no_marginal_effect)
        note = context.say(
            "questions.effects_note",
            weighted=any(one.weights or one.formula.startswith("cbind(") for one in asked),
            omitted=list(omitted),
        )
        outcomes = (
            f"the probability of {response_name(context, one)}" if one.binary else response_name(context, one)
            for one in asked
        )
        return self._table("marginal_effects", rows, 1, note, outcomes=list(dict.fromkeys(outcomes)))


def _letter(test: Hypothesis) -> str:
    return "χ²" if math.isinf(test.df_residual) else "F"


def _plain(model: ModelResult) -> bool:
    return model.link == "identity" and model.response_transform is None


def _centre(model: ModelResult) -> str:
    """What a mean on the model's scale is, once it is transformed back."""
    if "(Intercept)" in model.layouts and all(row.term != "(Intercept)" for row in model.coefficients):
        return "relative to the average row"
    return "probability" if model.binary else model.back_transformed or "mean"


def _measure(model: ModelResult, means: Means) -> str:
    if means.scale not in ("ratio", "odds"):
        return "Difference"
    return f"{model.ratio.capitalize()} ratio" if model.ratio else "Ratio"
