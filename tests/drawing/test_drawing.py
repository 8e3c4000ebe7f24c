import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from reportgen.document.plots import Axis, Band, Labels, Line, Panel, Plot, Points, Segments
from reportgen.drawing import canvas, figure
from reportgen.drawing.figure import draw_all
from reportgen.drawing.scales import scale_for
from tests.drawing.labels import assert_labels_are_clear

X = np.linspace(1, 9, 30)
LONG = "a_very_long_column_name_" * 3 + "and_more"


def scatter(x=X, y=X, x_axis=None, y_axis=None, **options):
    return Panel(x_axis or Axis("x"), y_axis or Axis("y"), (Points(x, y, **options),))


def categories(names, axis):
    at = np.arange(len(names), dtype=float)
    return scatter(at, at, **{axis: Axis(LONG, categories=tuple(names))})


def words(plot):
    (image,) = draw_all([plot], "svg")
    return [node.text for node in ElementTree.fromstring(image.content).iter("{http://www.w3.org/2000/svg}text")]


AWKWARD = {
    "long labels": Plot((scatter(x_axis=Axis(LONG), y_axis=Axis(LONG), label=LONG),) * 3, columns=3, row_height=1.8),
    "40 levels across": Plot((categories([f"level {i}" for i in range(40)], "x_axis"),) * 2, columns=2),
    "40 levels down": Plot((categories([f"level {i}" for i in range(40)], "y_axis"),)),
    "300 levels down": Plot((categories([f"level {i}" for i in range(300)], "y_axis"),)),
    "long levels": Plot((categories([LONG + c for c in "abc"], "x_axis"), categories([LONG] * 5, "y_axis")), columns=2),
    "huge and tiny": Plot((scatter(X * 1e14, X * 1e-9), scatter(1e14 + X * 1e3, X * 1e5), scatter()), columns=3),
    "wide ticks": Plot((scatter(X * 8e4, X * 8e4),) * 5, columns=5, row_height=1.2),
    "dates": Plot((scatter(X * 40 + 19000, x_axis=Axis("day", "date")),) * 3, columns=3),
    "twelve series": Plot(
        (Panel(Axis("x"), Axis("y"), tuple(Line(X, X * i, i, f"candidate number {i}") for i in range(12))),)
    ),
    "squares": Plot((replace(scatter(X * 8e4, X * 8e4), square=True), scatter()) * 2, columns=3),
    "crowded names": Plot((Panel(Axis(), Axis(), (Labels(X, X * 0, texts=tuple(f"row {x:.2f}" for x in X)),)),)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_no_label_overlaps_another_or_leaves_the_figure(name):
    assert_labels_are_clear(figure._draw(AWKWARD[name]))


@pytest.mark.parametrize(
    ("names", "rows", "angle"),
    [(["No", "Northumbria", "Yes"], 1, 0), (["Africa", "Americas", "Asia", "Europe"], 2, 0), ([LONG] * 4, None, 90)],
)
def test_names_are_turned_only_where_they_cannot_stand_upright(names, rows, angle):
    at = np.arange(len(names), dtype=float)
    drawn = figure._draw(Plot((scatter(at, at, x_axis=Axis("x", categories=tuple(names))), None, None), columns=3))
    labels = [mark for mark in drawn.marks if isinstance(mark, canvas.Label) and mark.text in " ".join(names)]
    assert {label.angle for label in labels if len(label.text) > 1} == {angle}
    if rows:
        assert len({label.y for label in labels if label.text in names}) == rows
        assert set(names) <= {label.text for label in labels}
    assert_labels_are_clear(drawn)


def test_the_reader_aligns_only_the_scripts_whose_widths_are_unknown():
    (image,) = draw_all([Plot((scatter(x_axis=Axis("שטח"), y_axis=Axis("Área")),))], "svg")
    nodes = ElementTree.fromstring(image.content).iter("{http://www.w3.org/2000/svg}text")
    assert [node.text for node in nodes if "text-anchor: middle" in node.get("style", "")] == ["שטח"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("floor area of flat", ["floor area of", "flat"]),
        ("floor_area_measured", ["floor_area_", "measured"]),
        ("Sepal.Circumference", ["Sepal.", "Circumference"]),
        ("householdIncome", ["household", "Income"]),
    ],
)
def test_labels_break_between_words(text, lines):
    assert canvas.wrap(text, 55) == lines


def paths(plot):
    (image,) = draw_all([plot], "svg")
    nodes = ElementTree.fromstring(image.content).iter("{http://www.w3.org/2000/svg}path")
    return [np.array(re.findall(r"[\d.]+", node.get("d")), dtype=float).reshape(-1, 2) for node in nodes]


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_a_square_panel_is_square_and_leaves_room_beside_it(columns):
    top, origin, _, right = paths(Plot((replace(scatter(), square=True),), columns))[-1][:4]
    assert right[0] - origin[0] == pytest.approx(origin[1] - top[1], abs=0.02)
    assert 90 < right[0] - origin[0] < canvas.WIDTH / 2


def test_steps_hold_each_value_until_the_next_x():
    x, y = np.array([0.0, 1, 3]), np.array([1, 0.6, 0.2])
    layers = (Line(x, y, stepped=True), Band(x, y - 0.1, y_end=y + 0.1, stepped=True))
    line, band, _ = paths(Plot((Panel(Axis(), Axis(), layers),)))
    assert np.sign(np.diff(line, axis=0)).tolist() == [[1, 0], [0, 1], [1, 0], [0, 1]]
    assert (np.diff(band, axis=0) == 0).any(axis=1).all()


def test_forty_levels_are_all_named():
    assert {f"level {i}" for i in range(40)} <= set(words(AWKWARD["40 levels down"]))


@pytest.mark.parametrize("text", ["<script>", "a*b*c", "$10-$20", "{{ x }}", "_base", r"$\frac$", "東京"])
def test_labels_appear_as_typed(text):
    assert words(Plot((scatter(x_axis=Axis(text), label=text),))).count(text) == 2


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_bytes_do_not_depend_on_the_users_settings(kind):
    plain = draw_all([AWKWARD["twelve series"]], kind)
    with matplotlib.rc_context({"text.usetex": True, "patch.linewidth": 9, "savefig.dpi": 20, "font.size": 30}):
        assert draw_all([AWKWARD["twelve series"]], kind) == plain


@pytest.mark.parametrize("values", [[], [np.nan], [5.0], [0.0, 0.0], [np.inf, 1.0], [-1.0, 2.0]])
@pytest.mark.parametrize("scale", ["linear", "log", "integer", "date", "percent"])
def test_degenerate_values_still_draw(values, scale):
    at = np.array(values)
    layers = (Points(at, at), Line(at, at), Segments(at, at, x_end=at, y_end=at))
    assert "x" in words(Plot((Panel(Axis("x", scale), Axis("y"), layers),)))


@pytest.mark.parametrize(
    ("values", "scale", "labels", "title"),
    [
        ([0, 10], "linear", ("0", "5", "10"), "v"),
        ([1990, 2020], "linear", ("1990", "2000", "2010", "2020"), "v"),
        ([-1e8, 2e8], "linear", ("−100", "0", "100", "200"), "v, millions"),
        ([1e-9, 4e-9], "linear", ("1", "2", "3", "4"), "v, ×\u00a010⁻⁹"),
        ([0, 1], "percent", ("0%", "50%", "100%"), "v"),
        ([1, 1000], "log", ("1", "10", "100", "1,000"), "v"),
        ([2, 20], "log", ("2", "5", "10", "20"), "v"),
        ([0.001, 1], "log", ("0.001", "0.01", "0.1", "1"), "v"),
        ([1e4, 1e7], "log", ("10,000", "100,000", "1,000,000", "10,000,000"), "v"),
    ],
)
def test_ticks_say_their_values(values, scale, labels, title):
    found = scale_for(Axis("v", scale), np.array(values, dtype=float), 4)
    assert (found.labels, found.title) == (labels, title)
