"""Listed rows, further statistics and each group's correlations."""

import pytest

import reportgen
from reportgen.errors import InputError
from tests.descriptions.test_describe import COLUMNS
from tests.rscript.running import in_r, needs_r

X = [1, 2, 2, 3, 5, 8, 13, 21.5]
ALL = ["mean", "median", "sd", "se", "variance", "iqr", "skewness", "kurtosis", "12.5%"]


def test_rows_are_listed_after_the_filter_and_nothing_is_summarized(report_text):
    spec = {"data": {"filter": "year > 2001"}, "describe": {"columns": ["name", "year"], "rows": 2, "last_rows": 1}}
    text = report_text(spec, name=[f"p{i}" for i in range(150)], year=range(2000, 2150), secret=["hidden"] * 150)
    assert all(part in text for part in ("The first two rows of 148", "p2", "2003", "The last row of 148", "p149"))
    assert not any(part in text for part in ("p0", "p4", "hidden", "Mean", "mean"))


def test_a_listed_gap_is_null_and_names_are_not_counted(analyse):
    spec = {"describe": {"columns": ["name", "x"], "rows": 1, "statistics": "median"}}
    found = analyse(spec, name=[f"p{i}" for i in range(150)], x=[None, *range(149)]).describe
    assert [(one.row, one.cells) for one in found.rows] == [(1, {"name": "p0", "x": None})]
    assert found.columns == ("x",)


def test_estimates_are_rs(analyse):
    found = analyse({"describe": {"estimates": ALL, "bootstrap": 200}}, x=X).describe.estimates
    assert [one.estimate for one in found] == pytest.approx(
        [6.9375, 4, 7.1035077, 2.5114692, 50.459821, 7.25, 0.97430602, -0.59394533, 1.875]
    )
    assert [found[1].std_error, found[1].conf_low, found[1].conf_high] == pytest.approx([2.5160512, 2, 10.5])


def test_a_constant_has_no_spread(report_text):
    text = report_text({"describe": {"estimates": ALL}}, x=[3.3] * 150)
    assert "The mean of x is 3.30 (SD 0)" in text


@needs_r
def test_the_script_repeats_them(tmp_path):
    keys = {"columns": ["x", "y"], "by": "g", "correlations": "pearson", "estimates": ALL, "bootstrap": 100, "rows": 2}
    spec = {"data": {"columns": COLUMNS}, "describe": keys}
    own = reportgen.build(spec).describe("estimates").iloc[: len(ALL)]
    expected = own[["estimate", "std_error", "conf_low", "conf_high"]].to_numpy().ravel()
    assert in_r(spec, "c(estimates$x)", tmp_path) == pytest.approx(expected)


def test_each_group_has_its_own_correlation(analyse):
    spec = {"describe": {"by": "g", "correlations": "pearson"}}
    found = analyse(spec, g=list("aaabbb"), x=[1, 2, 3] * 2, y=[1, 3, 2, 9, 8, 7]).describe.group_correlations
    assert {group: pair.estimate for group, (pair,) in found.items()} == pytest.approx({"a": 0.5, "b": -1})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rows": 101}, "100"),
        ({"estimates": "120%"}, "must be a percentile"),
        ({"estimates": "se", "weights": "x"}, "cannot stand beside"),
        ({"columns": "g", "bootstrap": 100}, "needs a column of numbers"),
    ],
)
def test_faults(analyse, keys, message):
    with pytest.raises(InputError, match=message):
        analyse({"describe": keys}, x=X, g=list("abababab"))
