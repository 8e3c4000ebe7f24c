"""What each kind of plot computes, against R."""

import json
from pathlib import Path

import numpy as np
import pytest

from reportgen.analyses.plot import statistics
from reportgen.analyses.plot.figure import picture
from reportgen.document.plots import Band, Bars, Line, Points, Segments
from reportgen.report.context import Context
from tests.conftest import job_for

HERE = Path(__file__).parent
R = json.loads((HERE / "expected.json").read_text())


@pytest.fixture
def marks(analyse):
    def of_first_panel(*types, **plot):
        layers = analyse({"data": str(HERE / "rows.csv"), "plot": plot}).drawing.panels[0]
        return [layer for wanted in types for layer in layers if isinstance(layer, wanted)]

    return of_first_panel


def close(found, expected, rtol=1e-7):
    np.testing.assert_allclose(found, expected, rtol=rtol)


def test_bins(marks):
    (bars,) = marks(Bars, x="x", binwidth=2)
    assert dict(zip(bars.x, bars.y_end, strict=True)) == {2 * i: count for i, count in enumerate(R["bins"]) if count}


def test_weighted_percentages(marks):
    close([bars.y_end - bars.y for bars in marks(Bars, x="g", fill="h", weights="w", position="percent")], R["shares"])


def test_density(marks):
    (line,) = marks(Line, x="y", kind="density")
    close(np.interp(R["density"][0], line.x, line.y), R["density"][1], 5e-3)


def test_density_of_many_rows_is_that_of_the_exact_sum(monkeypatch):
    values, grid = np.random.default_rng(1).lognormal(size=5000), np.linspace(0.1, 5, 30)
    merged = statistics.density(values, np.ones(5000), grid)
    monkeypatch.setattr(statistics, "_EXACT_DENSITY_ROWS", 5000)
    close(merged, statistics.density(values, np.ones(5000), grid), 1e-3)


@pytest.mark.parametrize(("name", "plot"), [("boxes", {"y": "y"}), ("log_boxes", {"y": "x", "log": "y"})])
def test_boxes(marks, name, plot):
    box, whiskers, median = marks(Bars, Segments, x="g", **plot)
    close(np.column_stack([whiskers.y[:3], box.y, median.y, box.y_end, whiskers.y_end[3:]]), R[name])


def test_means(marks):
    points, bars = marks(Points, Segments, x="g", y="y", kind="means")
    close(np.column_stack([points.y, bars.y[:3], bars.y_end[:3]]), R["means"])


def test_a_line_over_time_averages_the_rows_of_a_day(marks):
    close(marks(Line, x="day", y="y")[0].y, R["over_time"])


def test_normal_quantiles(marks):
    close(marks(Points, x="y", kind="qq")[0].x, R["qq"])


@pytest.mark.parametrize(
    ("name", "plot", "rtol"),
    [
        ("lm", {"line": "lm"}, 1e-7),
        ("lm_weighted", {"line": "lm", "weights": "w"}, 1e-7),
        ("loess", {"line": "smooth"}, 1e-7),
        ("loess_weighted", {"line": "smooth", "weights": "w"}, 1e-7),
        ("spline", {"line": "spline"}, 1e-3),
        ("logistic", {"line": "logistic", "y": "won"}, 1e-5),
    ],
)
def test_lines_and_bands(marks, name, plot, rtol):
    line, band = marks(Line, Band, **{"x": "x", "y": "y", **plot})
    close([line.y, band.y, band.y_end], R[name], rtol)


def test_each_colour_has_its_own_line(marks):
    close([line.y for line in marks(Line, x="x", y="y", color="g", line="lm")], [r[0] for r in R["lm_by_group"]])


def test_the_command_stores_slopes_and_correlations_but_no_rows(run, tmp_path):
    analyses = {"line": {"plot": {"x": "x", "y": "y", "line": "lm"}}, "all": {"plot": {"columns": ["x", "y", "w"]}}}
    (tmp_path / "s.yaml").write_text(json.dumps({"data": str(HERE / "rows.csv"), "analyses": analyses}))
    done = run("build", tmp_path / "s.yaml", "-o", tmp_path, "-f", "json", "-f", "html")
    assert done.returncode == 0, done.stderr
    text = (tmp_path / "s.json").read_text()
    stored = json.loads(text)["analyses"]
    (line,) = stored["line"]["plot"]["lines"]
    close([line["intercept"], *line["slope"].values()], R["slope"])
    close([pair["r"] for pair in stored["all"]["plot"]["correlations"]], R["correlations"])
    assert (HERE / "rows.csv").read_text().splitlines()[1].split(",")[5] not in text
    assert (tmp_path / "s.html").read_text(encoding="utf-8").count('<div class="plot"><svg') == 2


@pytest.mark.parametrize(
    "plot",
    [
        {"x": "x", "color": "g"},
        {"x": "x", "kind": "density", "color": "g"},
        {"x": "g", "y": "y", "kind": "bar", "facet": "h"},
        {"x": "g", "y": "y", "color": "h"},
        {"x": "g", "y": "y", "kind": "means"},
        {"x": "x", "y": "y", "line": "smooth", "color": "h"},
        {"x": "x", "y": "y", "kind": "line"},
        {"y": "y", "kind": "qq"},
    ],
)
def test_the_order_of_the_rows_changes_no_statistic(analyse, plot):
    random = np.random.default_rng(2)
    columns = {"x": random.normal(size=70).round(1), "y": random.normal(size=70)}
    columns |= {"g": random.choice(["u", "v", "w"], 70), "h": random.choice(["p", "q"], 70)}

    def numbers(order):
        panels = analyse({"plot": plot}, **{name: values[order] for name, values in columns.items()}).drawing.panels
        return np.concatenate([np.sort(getattr(mark, "y_end", mark.y)) for panel in panels for mark in panel])

    close(numbers(random.permutation(70)), numbers(np.arange(70)))


def test_labelled_numbers_are_groups_and_panels_can_have_their_own_scales(analyse):
    spec = {
        "data": {"stack": ["a", "b"]},
        "variables": {"g": {"level_labels": {"0": "low", "1": "high"}}},
        "plot": {"x": "g", "y": "value", "facet": "name", "free_scales": True},
    }
    columns = {"g": [0, 1] * 4, "a": range(8), "b": range(0, 8000, 1000)}
    figure = picture(Context(analyse(spec, **columns), job_for(spec, columns)))
    assert (figure.shared, figure.panels[0].x.categories) == (None, ("low", "high"))


GROWING = {"i": range(1, 9), "v": [1, 2, 2, 3, 5, 8, 13, 21.5]}


def test_bins_closed_on_the_right_are_those_of_hist(analyse):
    ((bars,),) = analyse({"plot": {"x": "v", "binwidth": 2, "closed": "right"}}, **GROWING).drawing.panels
    assert dict(zip(bars.x, bars.y_end, strict=True)) == {0: 3, 2: 1, 4: 1, 6: 1, 12: 1, 20: 1}


def test_the_prediction_band_is_rs(analyse):
    band = analyse({"plot": {"x": "i", "y": "v", "line": "lm", "prediction_band": True}}, **GROWING).drawing.panels[0][
        0
    ]
    close([band.y[0], band.y_end[0]], [-12.04589, 7.7125568])


def test_a_lone_box_names_its_outliers(report_text):
    text = report_text({"plot": {"y": "v", "kind": "box"}}, **GROWING)
    assert "one outlier: 21.5." in text
    assert "are at −8.88 and 20.1." in text
