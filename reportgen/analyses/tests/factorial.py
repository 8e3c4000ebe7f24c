"""Repeated measures on several factors, in words, tables and a plot of the means."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from reportgen.analyses.tests.names import places, sides
from reportgen.analyses.tests.result import RepeatedEffect, Tested
from reportgen.document.blocks import Tabular
from reportgen.document.plots import Axis, Layer, Line, Panel, Plot, Points, Segments
from reportgen.document.text import Text
from reportgen.report.context import Context, tabular
from reportgen.tails import critical

_PROSE = "analyses/test"


def _labels(context: Context[Tested], effect: RepeatedEffect) -> list[str]:
    return [sides(context)[1 + factor].variable.label for factor in effect.factors]


def sentences(context: Context[Tested]) -> Iterator[Text]:
    analysis, report, subjects = context.analysis, context.job.spec.report, context.analysis.sample.subjects
    assert subjects
    labels = [side.variable.label for side in sides(context)[1:]]
    within, between = ([labels[i] for i in factors] for factors in (subjects.within, subjects.between))
    corrected = any(len(subjects.levels[factor]) > 2 for factor in subjects.within)
    alpha, decided = round(1 - analysis.confidence, 10), report.preset == "coursework"
    yield context.say(f"{_PROSE}.design", within=within, between=between, n=len(subjects.groups), corrected=corrected)
    if decided:
        yield context.say(f"{_PROSE}.effect_hypotheses", alpha=alpha)
    for effect in analysis.test.effects:
        facts = {"names": _labels(context, effect), "clear": effect.p_value < alpha, "decided": decided}
        yield context.say(f"{_PROSE}.effect", effect=effect, **facts)


def tables(context: Context[Tested]) -> tuple[Tabular, Tabular]:
    """The sums of squares as aov() prints them, and then the corrections."""
    numbers, subjects = context.numbers, context.analysis.sample.subjects
    assert subjects
    squares, corrections = [], []
    for one in context.analysis.test.effects:
        name = " × ".join([sides(context)[1 + one.factors[0]].heading, *_labels(context, one)[1:]])
        sizes = map(numbers.number, (one.sum_sq, one.error_sum_sq, one.statistic))
        test = numbers.p_value(one.uncorrected_p_value), numbers.bounded(one.partial_eta_squared)
        squares.append([name, numbers.df(one.uncorrected_df, one.uncorrected_df2), *sizes, *test])
        if not math.isnan(one.epsilon):
            mauchly = numbers.bounded(one.mauchly_w), numbers.p_value(one.mauchly_p_value)
            test = numbers.df(one.df, one.df2), numbers.p_value(one.p_value)
            corrections.append([name, *mauchly, numbers.bounded(one.epsilon), *test])
    unequal = len(set(np.bincount(subjects.groups))) > 1
    caption = context.say(f"{_PROSE}.anova_table", corrected=bool(corrections), unequal=unequal)
    first = tabular("anova", caption, ["Effect", "df", "Sum of squares", "Error SS", "F", "p", "Partial η²"], squares)
    headers = ["Effect", "Mauchly’s W", "Mauchly’s p", "ε", "Corrected df", "Corrected p"]
    return first, tabular("sphericity", context.say(f"{_PROSE}.sphericity_table"), headers, corrections)


def means_plot(context: Context[Tested]) -> Plot:
    """The within factor with most levels runs across, another has the colours, and a third the panels."""
    analysis, (y, *named), subjects = context.analysis, sides(context), context.analysis.sample.subjects
    assert subjects
    levels = [[one[i] for i in places(one)] for one in subjects.levels]
    across, colour, *split = order = sorted(range(len(levels)), key=lambda i: (i in subjects.between, -len(levels[i])))
    cells = [(one.mean, critical(analysis.confidence, one.n - 1) * one.sd / one.n**0.5) for one in analysis.groups]
    grid = np.reshape(cells, [*map(len, levels), 2]).transpose(*order[::-1], -1)
    axis = Axis(named[across].axis, categories=tuple(map(named[across].level, levels[across])))
    titles = [named[i].group(level) for i in split for level in levels[i]]
    panels = []
    for title, series in zip(titles or [""], grid if split else [grid], strict=True):
        layers: list[Layer] = []
        for ink, level in enumerate(levels[colour]):
            mean, margin = series[ink].T
            x = np.arange(len(mean), dtype=float) + 0.3 * ((ink + 0.5) / len(series) - 0.5)
            layers += [Line(x, mean, ink), Segments(x, mean - margin, ink, x_end=x, y_end=mean + margin)]
            layers.append(Points(x, mean, ink, named[colour].level(level), prominent=True))
        panels.append(Panel(axis, Axis(y.axis), tuple(layers), title))
    return Plot(tuple(panels), min(len(panels), 3), 2.4, named[colour].heading, "facets" if split else None)
