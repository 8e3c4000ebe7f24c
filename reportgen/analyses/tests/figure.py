"""The figure that shows a test's data."""

from __future__ import annotations

import numpy as np

from reportgen.analyses.tests.factorial import means_plot
from reportgen.analyses.tests.names import places, sides
from reportgen.analyses.tests.result import Tested
from reportgen.arrays import Floats
from reportgen.document.plots import Axis, Bars, Layer, Line, Panel, Plot, Points, Rule, Segments, turned
from reportgen.quantiles import normal_quantiles, quartile_line
from reportgen.report.context import Context
from reportgen.sampling import sample_rows

MOST_POINTS = 2000


def picture(context: Context[Tested]) -> tuple[str, Plot]:
    """With the name of its caption."""
    sample, named = context.analysis.sample, sides(context)
    if sample.shape == "factorial":
        return "cell_means", means_plot(context)
    if sample.levels:
        return "bars", _bars(context)
    if context.analysis.test.method == "shapiro":
        return "quantiles", _quantiles(sample.single, "Difference" if sample.shape == "paired" else named[0].axis)
    if sample.shape == "numbers":
        y, x = sample.values
        rows = sample_rows(len(y), x, y, size=MOST_POINTS)
        layers: list[Layer] = [Points(x[rows], y[rows])]
        if context.analysis.test.method == "pearson":
            ends = np.array([x.min(), x.max()])
            layers.append(Line(ends, y.mean() + (ends - x.mean()) * np.cov(x, y)[0, 1] / x.var(ddof=1), "fit"))
        return "scatter", Plot((Panel(Axis(named[1].axis), Axis(named[0].axis), tuple(layers)),))
    if sample.groups:
        order = places(sample.groups)
        groups = Axis(named[1].axis, categories=tuple(named[1].level(sample.groups[i]) for i in order))
        panel = Panel(Axis(named[0].axis), groups, _boxes([sample.values[i] for i in order]))
        return "boxes", Plot((panel,), row_height=min(0.9 + 0.4 * len(order), 8))
    label = " − ".join(side.axis for side in named)
    panel = Panel(Axis(label), Axis(categories=("",)), (*_boxes([sample.single]), Rule(x=sample.keys.mu)))
    return "box", Plot((panel,), row_height=1.4)


def _boxes(groups: list[Floats]) -> tuple[Layer, ...]:
    at = np.arange(len(groups), dtype=float)
    q1, median, q3 = np.array([np.quantile(values, [0.25, 0.5, 0.75]) for values in groups]).T
    total = sum(map(len, groups))
    shown = [v[sample_rows(len(v), v, size=max(20, MOST_POINTS * len(v) // total))] for v in groups]
    across = np.repeat(at, list(map(len, shown)))
    across += np.random.default_rng(0).uniform(-0.2, 0.2, len(across))
    layers: tuple[Layer, ...] = (
        Bars(at - 0.3, q1, "muted", x_end=at + 0.3, y_end=q3),
        Segments(at - 0.3, median, x_end=at + 0.3, y_end=median),
        Points(across, np.concatenate(shown)),
        Points(at, np.array([values.mean() for values in groups]), 3, prominent=True),
    )
    return tuple(map(turned, layers))


def _quantiles(values: Floats, label: str) -> Plot:
    x = normal_quantiles(len(values))
    line = Line(x[[0, -1]], quartile_line(values, x[[0, -1]]), "reference", dashed=True)
    return Plot((Panel(Axis("Normal quantile"), Axis(label), (line, Points(x, np.sort(values))), square=True),))


def _bars(context: Context[Tested]) -> Plot:
    sample, named = context.analysis.sample, sides(context)
    rows, columns = places(sample.levels), places(sample.groups) or [0]
    labels = tuple(named[0].level(sample.levels[i]) for i in rows)
    shares = (sample.counts / np.maximum(sample.counts.sum(axis=0), 1))[np.ix_(rows, columns)]
    layers: list[Bars | Segments] = []
    if sample.groups:
        axis = Axis(named[1].axis, categories=tuple(named[1].level(sample.groups[j]) for j in columns))
        at, ends = np.arange(len(columns), dtype=float), shares.cumsum(axis=0)
        for i, label in enumerate(labels):
            layers.append(Bars(at - 0.35, ends[i] - shares[i], i, label, x_end=at + 0.35, y_end=ends[i]))
    else:
        axis, at = Axis(named[0].axis, categories=labels), np.arange(len(rows), dtype=float)
        expected = sample.expected[rows, 0] / sample.counts.sum()
        layers.append(Bars(at - 0.3, np.zeros(len(at)), x_end=at + 0.3, y_end=shares[:, 0]))
        layers.append(Segments(at - 0.4, expected, "alert", x_end=at + 0.4, y_end=expected))
    panel = Panel(Axis("Share", "percent"), axis, tuple(map(turned, layers)))
    return Plot((panel,), row_height=min(0.9 + 0.3 * len(at), 8), legend_title=named[0].heading)
