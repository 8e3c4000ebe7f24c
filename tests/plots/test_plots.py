"""Which plot a spec gets, what its caption says, and what is refused."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from reportgen.analyses.plot.figure import picture
from reportgen.document.plots import Bars, Line, Points
from reportgen.drawing import figure
from reportgen.errors import InputError
from reportgen.pipeline import read_all, study
from reportgen.report.context import Context
from reportgen.spec.load import load
from tests.conftest import job_for
from tests.drawing.labels import assert_labels_are_clear

ROWS = str(Path(__file__).parent / "rows.csv")


def drawn(plot, variables=None, **columns):
    job = job_for({"plot": plot, "variables": variables or {}} | ({} if columns else {"data": ROWS}), columns)
    return picture(Context(study(job, read_all(job)[""]), job))


@pytest.mark.parametrize(
    ("plot", "kind"),
    [
        ("x", "histogram"),
        ("g", "bar"),
        ("factor(w)", "bar"),
        ({"x": "g", "y": "h"}, "bar"),
        ({"x": "g", "y": "y"}, "box"),
        ({"x": "y", "y": "g"}, "box"),
        ({"x": "log(x)", "y": "y"}, "scatter"),
        ({"x": "day", "y": "y"}, "line"),
        ({"x": "day", "y": "y", "line": "lm"}, "scatter"),
        ({"columns": ["x", "y"]}, "pairs"),
    ],
)
def test_the_columns_types_choose_the_kind(analyse, plot, kind):
    assert analyse({"data": ROWS, "plot": plot}).plot.kind == kind


def test_one_value_for_each_group_makes_bars(analyse):
    assert analyse({"plot": {"x": "g", "y": "y"}}, g=["a", "b", "c"], y=[3, 1, 2]).plot.kind == "bar"


def test_the_caption_accounts_for_every_row(report_text):
    plot = {"x": "sqrt(x)", "y": "y", "log": "y"}
    text = report_text({"plot": plot}, x=[1, 2, 3, -1, 5, 6, None], y=[1, 3, 2, 4, 0, -2, 1])
    assert "Based on 3 rows. Left out: 1 row with a missing value, 1 row with an undefined or infinite value" in text
    assert "and 2 rows at or below zero on a log axis." in text


def test_a_caption_of_ones_own_stays_text_and_keeps_the_count(report_text):
    assert "<b>Mine</b>. Based on 3 rows." in report_text({"plot": {"x": "x", "caption": "<b>Mine</b>"}}, x=[1, 2, 4])


def test_missing_values_can_be_the_subject(analyse):
    assert analyse({"plot": {"x": "x", "color": "is.na(y)"}}, x=[1, 2, 3], y=[1, None, 2]).plot.rows == 3


def test_labels_and_the_order_of_levels():
    variables = {"y": {"label": "Pay", "unit": "EUR"}, "n": {"label": "Rooms", "level_labels": {"1": "One"}}}
    plot = {"x": "age", "y": "y", "colour": "factor(n)"}
    made = drawn(plot, variables, age=["25-34", "<25", "35+"], y=[1, 2, 3], n=[10, 1, 2])
    assert (made.panels[0].x.categories, made.panels[0].y.label) == (("<25", "25-34", "35+"), "Pay (EUR)")
    assert (made.legend_title, made.legend_order) == ("Rooms", ("One", "2", "10"))


def test_declared_levels_keep_their_order():
    made = drawn("m", {"m": {"levels": ["Feb", "Jan", "Mar"]}}, m=["Jan", "Feb", "Mar"])
    assert made.panels[0].x.categories == ("Feb", "Jan", "Mar")


def test_two_spellings_of_a_level_are_not_drawn_as_two_groups():
    with pytest.raises(InputError, match="differ only by case"):
        drawn("g", g=["Male", "male", "Female"])


def test_negative_values_are_stacked_downwards():
    made = drawn({"x": "g", "y": "y", "fill": "h", "position": "stack"}, g=["a"] * 3, h=list("pqr"), y=[2, -1, 3])
    assert [(bar.y[0], bar.y_end[0]) for bar in made.panels[0].layers if isinstance(bar, Bars)] == [
        (3, 5),
        (0, -1),
        (0, 3),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_a_numeric_colour_makes_ranges_that_hold_their_rows(analyse, seed):
    random = np.random.default_rng(seed)
    z = random.lognormal(sigma=seed + 0.01, size=200) * (random.random(200) < 1 - seed / 6)
    result = analyse({"plot": {"x": "z", "y": "y", "color": "z"}}, z=z, y=random.normal(size=200))
    ends = itertools.pairwise([-np.inf, *result.layout.color.breaks, np.inf])
    for points, (low, high) in zip(result.drawing.panels[0], ends, strict=True):
        assert len(points.x) == ((z >= low) & (z < high)).sum() > 0


def test_many_rows_give_a_sample_with_the_extremes_and_a_line_through_all(analyse):
    x, noise = np.random.default_rng(0).normal(size=(2, 12_000))
    group = np.where(np.arange(len(x)) < 5, "rare", "usual")
    result = analyse({"plot": {"x": "x", "y": "y", "color": "g", "line": "lm"}}, x=x, y=x + noise, g=group)
    rare, usual = (layer for layer in result.drawing.panels[0] if isinstance(layer, Points))
    assert (len(rare.x), usual.x.max(), result.drawing.sample) == (5, x.max(), 5 + len(usual.x))
    assert len(usual.x) < 4010
    assert result.plot.lines[1].slope.value == pytest.approx(np.polyfit(x[5:], (x + noise)[5:], 1)[0])


def test_a_long_series_keeps_its_peaks():
    y = np.random.default_rng(0).normal(size=9000)
    (line,) = drawn({"x": "t", "y": "y", "kind": "line"}, t=np.arange(9000), y=y).panels[0].layers
    assert isinstance(line, Line)
    assert (line.y.min(), line.y.max(), line.x[0], line.x[-1]) == (y.min(), y.max(), 0, 8999)
    assert len(line.x) < 4100


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        ({"x": "g", "y": "y", "kind": "means"}, "There is no bar for one group of one row."),
        ({"x": "y", "color": "g", "kind": "density"}, "There is no curve for one group"),
        ({"x": "x", "y": "y", "color": "g", "line": "lm"}, "No line could be fitted in one group."),
        ({"x": "x", "y": "y", "color": "g", "line": "smooth"}, "No line could be fitted in two groups."),
        ({"x": "x", "y": "x > 2", "line": "logistic"}, "No line could be fitted in one group."),
    ],
)
def test_a_group_too_small_is_owned_up_to(report_text, plot, words):
    assert words in report_text({"plot": plot}, x=[1, 2, 3, 4], y=[2, 1, 5, 3], g=list("aaab"))


@pytest.mark.parametrize(
    ("plot", "key", "words"),
    [
        ("x: g, kind: histogram", "x", "holds groups"),
        ("y: y, x: nope", "x", "not a column"),
        ("x: x, facet: y", "facet.0", "no more than 30"),
        ("x: x, color: factor(x)", "color", "no more than 12"),
        ("x: x, color: g, fill: h", "fill", "second column"),
        ("x: g, bins: 5", "bins", "does not apply to a bar plot"),
        ("x: -x, log: x", "log", "nothing to draw"),
        ("x: g, y: y, log: x", "log", "holds the groups"),
        ("x: day, log: x", "log", "needs numbers"),
        ("x: x, weights: -w", "weights", "negative in row 1"),
        ("x: x, binwidth: 0.000001", "binwidth", "too narrow"),
        ("x: x, y: y, line: logistic", "line", "two groups"),
        ("x: x, y: system(y)", "y", "system"),
    ],
)
def test_a_plot_that_cannot_be_drawn_is_refused_at_its_key(tmp_path, plot, key, words):
    lines = ["plot:", *(f"  {entry}" for entry in plot.split(", ")), f"data: '{ROWS}'"]
    (tmp_path / "s.yaml").write_text("\n".join(lines))
    job = load(tmp_path / "s.yaml")
    with pytest.raises(InputError) as caught, job.locating():
        study(job, read_all(job)[""])
    line = 1 + next(i for i, text in enumerate(lines) if text.startswith(f"  {key.partition('.')[0]}:"))
    assert f"s.yaml:{line}: plot.{key}: " in str(caught.value)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "plot",
    [
        {"x": "long", "y": "y"},
        {"x": "long", "facet": "few"},
        {"x": "y", "y": "big", "facet": "long", "log": "y"},
        {"x": "day", "y": "big", "facet": ["few", "two"]},
        {"x": "few", "fill": "twelve"},
        {"columns": ["y", "big", "day", "-y", "-big", "y^2", "y^3", "abs(y)", "exp(y)", "y + 1"]},
    ],
)
def test_no_label_overlaps_and_the_figure_fits_a_page(plot):
    at = np.arange(120)
    columns = {"y": np.sin(at), "big": 1.1**at, "day": (np.datetime64("2024-01-01") + 5 * at).astype(str)}
    for name, count in {"long": 30, "few": 3, "two": 2, "twelve": 12}.items():
        columns[name] = [f"Department of long names {row // 2 % count}" for row in at]
    canvas = figure._draw(drawn(plot, **columns))
    assert_labels_are_clear(canvas)
    assert canvas.height < 620


def test_an_ordinary_plot_loads_no_slow_library():
    spec = {"data": ROWS, "plot": {"x": "x", "y": "y", "line": "lm"}}
    code = f"import sys, reportgen; reportgen.build({spec!r}); print(*{{'pandas', 'scipy.stats'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
