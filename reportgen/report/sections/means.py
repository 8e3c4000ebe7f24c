"""Adjusted means, the comparisons between them, and their plot."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Axis, Layer, Line, Panel, Plot, Points, Segments
from reportgen.document.text import Text
from reportgen.report.context import Context, sentences
from reportgen.report.numbers import MISSING
from reportgen.report.quantities import ratio_texts
from reportgen.report.sections.answer_tables import MOST_SENTENCES, AnswerTables, Row
from reportgen.report.sections.table_terms import response_name
from reportgen.results.common import Estimate
from reportgen.results.model import ModelResult
from reportgen.results.questions import Means, MeansPair

_MOST_PANELS, _MOST_DRAWN, _MOST_SERIES = 6, 40, 6


class AdjustedMeans(AnswerTables):
    def __init__(self, context: Context[Any], models: Sequence[ModelResult]) -> None:
        super().__init__(context, models)
        self.means = [(model, means) for model in models for means in model.means.values()]

    def exhibits(self) -> list[Tabular | Figure | None]:
        return [self._means(), self._pairs(), self._plot()]

    def _heading(self, names: Sequence[str]) -> str:
        rest = (self.context.variable(name).label for name in names[1:])
        return " × ".join([*map(self.context.heading, names[:1]), *rest])

    def _cells(self, means: Means, pair: MeansPair) -> list[str]:
        labels = [self._label(means.factors, cell) for cell in pair.cells]
        return [f"({label})" for label in labels] if means.factors[1:] else labels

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

    def sentences(self) -> list[Text]:
        said = []
        for model, means in self.means:
            if known := [pair for pair in means.pairs if math.isfinite(pair.p_value)]:
                pair = max(known, key=lambda pair: abs(pair.estimate))
                value, interval = self._texts(means, pair.response)
                first, second = self._cells(means, pair)
                facts = {
                    "outcome": self._outcome(model, back=means.scale != "prediction"),
                    "name": " and ".join(self.context.variable(name).label for name in means.factors),
                    "within": self._within(means, pair.cells[0]),
                    "count": len(known),
                    "clear": sum(one.p_value < 1 - self.context.analysis.confidence for one in known),
                    "measure": _measure(model, means).lower(),
                    "verdict": self._t_verdict(model, pair),
                }
                facts |= {"first": first, "second": second, "value": value, "interval": interval}
                said.append(self._say("pair", model, **facts))
        return said[-MOST_SENTENCES:]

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
                ends = mean.response.low, mean.response.high
                value, low, high = (
                    self.numbers.within(one, (ends[1] - ends[0]) / 2) for one in (mean.response.value, *ends)
                )
                row[centres] = value
                row |= {"Std. error": self.numbers.number(mean.std_error)} if plain else {}
                rows.append((model, row | {self.interval: MISSING if low == MISSING else self.numbers.span(low, high)}))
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
            names = [name if at is None else f"{name} ({self.numbers.number(at)})" for name, at in held.items()]
            yield context.say("questions.held", names=names)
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
                first, second = self._cells(means, pair)
                sign = "/" if means.scale in ("ratio", "odds") else "−"
                row = self._lead(means, pair.cells[0])
                row["Comparison"] = f"{second} {sign} {first}"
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
        few = len({mean.cell[1:] for mean in means.levels}) <= _MOST_SERIES
        split = 1 if names[1:] == coloured and few else len(names)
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
                layers.append(Line(points.x, points.y, number))  # an interaction shows as lines that are not parallel
            known = np.isfinite(low + high)
            layers += [Segments(x[known], low[known], points.ink, x_end=x[known], y_end=high[known]), points]
        across = Axis(self._heading(names[:split]), categories=tuple(self._label(names, place) for place in places))
        up = Axis(f"{_centre(model).capitalize()}: {self._outcome(model, back=True)}")
        return Panel(across, up, tuple(layers), f"Model {self.names[model.name]}" if self.several else "")


def _plain(model: ModelResult) -> bool:
    return model.link == "identity" and model.response_transform is None


def _centre(model: ModelResult) -> str:
    """What a mean on the model's scale is, once it is transformed back."""
    unlisted = "(Intercept)" in model.layouts and all(row.term != "(Intercept)" for row in model.coefficients)
    if unlisted and not model.absorbed:
        return "relative to a fixed baseline"
    return "probability" if model.binary else model.back_transformed or "mean"


def _measure(model: ModelResult, means: Means) -> str:
    if means.scale not in ("ratio", "odds"):
        return "Difference"
    return f"{model.ratio.capitalize()} ratio" if model.ratio else "Ratio"
