import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.errors import InputError
from tests.rscript.running import in_r, needs_r

R = json.loads(Path(__file__).with_name("expected.json").read_text())
COLUMNS = R["columns"]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize(("weights", "case"), [({}, "plain"), ({"weights": "w"}, "weighted")])
def test_summaries_are_rs(analyse, weights, case, method):
    keys = {"columns": ["x", "y", "u"], "by": "g", "correlations": method, **weights}
    found = analyse({"describe": keys}, **COLUMNS).describe
    assert [value for one in found.numbers[:3] for value in astuple(one)[2:]] == pytest.approx(R[case]["numbers"])
    assert [one.n for one in found.counts if one.level] == R[case]["counts"]
    assert found.correlations[0].estimate == pytest.approx(R[case][method])


@pytest.mark.parametrize("by", ["g", "h"])
def test_p_values_are_rs(analyse, by):
    keys = {"columns": ["x", "y", "u", "rare"], "skewed": "y", "by": by, "compare": "p_values"}
    found = analyse({"describe": keys}, **COLUMNS).describe
    assert [one.p_value for one in found.comparisons] == pytest.approx(R["p_values"][by])


def test_standardized_differences(analyse):
    found = analyse({"describe": {"columns": ["x", "u"], "by": "g", "compare": "standardized"}}, **COLUMNS).describe
    assert [one.standardized_difference for one in found.comparisons] == pytest.approx(R["standardized"])


@pytest.mark.parametrize("percent", R["percents"])
def test_percentages_of_a_cross_table(report_text, percent):
    text = report_text({"describe": {"columns": "u", "by": "g", "percent": percent}}, **COLUMNS)
    first, second = (f"({share:.1f}%)" for share in R["percents"][percent])
    assert second in text[text.index("yes") :].partition(first)[2]


@needs_r
@pytest.mark.parametrize("weights", [{}, {"weights": "w"}, {"weights": "part"}])
def test_the_script_repeats_it(tmp_path, weights):
    keys = {"columns": ["x", "y", "u"], "by": "g", "correlations": "spearman", **weights}
    spec = {"data": {"columns": COLUMNS, "derive": {"part": "w / 7"}}, "describe": keys}
    report = reportgen.build(spec)
    counts = report.describe("counts").dropna(subset=["level", "group"]).n
    expected = [*report.describe().iloc[0][["n", "mean", "sd"]], *report.describe("correlations").estimate, *counts]
    assert in_r(spec, "c(numbers[1, 1:3], correlations[1, 2], counts)", tmp_path) == pytest.approx(expected)


def test_order_and_the_scale_of_weights_do_not_matter(analyse):
    x, w = np.random.default_rng(0).uniform(1, 9, (2, 30))
    spec = {"describe": {"columns": "x", "weights": "w"}}
    one, other = (analyse(spec, x=x[::step], w=w[::step] * by).describe.numbers[0] for step, by in ((1, 1), (-1, 9)))
    assert astuple(one)[4:] == pytest.approx(astuple(other)[4:])


def test_levels_are_in_natural_order(analyse):
    found = analyse({"describe": "band"}, band=["10-19", "5-9", "20+"]).describe
    assert [one.level for one in found.counts] == ["5-9", "10-19", "20+"]


def test_the_size_of_the_sample_is_no_headline(report_text):
    text = report_text({"analyses": {"all": {"describe": {"by": "u"}}, "one": {"describe": "x"}}}, **COLUMNS)
    assert "The sample has" not in text[: text.index("The mean of x")]
    assert "The value of u is missing for 2 rows" in text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"columns": "x", "compare": "p_values"}, "needs groups"),
        ({"by": "x"}, "1 to 20 groups"),
        ({"weights": "g"}, "does not hold numbers"),
        ({"columns": ["x", "g"], "correlations": "pearson"}, "columns of numbers"),
    ],
)
def test_refusals(analyse, keys, message):
    with pytest.raises(InputError, match=message):
        analyse({"describe": keys}, **COLUMNS)
