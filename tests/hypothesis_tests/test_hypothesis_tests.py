import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats.contingency import odds_ratio

import reportgen
from reportgen.errors import InputError
from reportgen.pipeline import r_script, read_all, study_all
from reportgen.spec.load import load
from tests.rscript.running import in_r, needs_r

SETS = json.loads(Path(__file__).with_name("expected.json").read_text())
COLUMNS = SETS[1]["columns"]
ANALYSES = {f"t{number}": {"test": case["keys"]} for number, case in enumerate(SETS[1]["tests"])}


@pytest.mark.parametrize(("columns", "case"), [(one["columns"], case) for one in SETS for case in one["tests"]])
def test_numbers_are_rs(analyse, columns, case):
    test = analyse({"test": case["keys"]}, **columns).test
    found = {**vars(test), **test.effect_sizes}
    for name, interval in test.effect_intervals.items():
        found |= {f"{name}_low": interval.low, f"{name}_high": interval.high}
    for number, pair in enumerate(test.posthoc, 1):
        found |= {f"{name}_{number}": value for name, value in vars(pair).items()}
    # R finds Tukey's quantile to about four places.
    rough = test.variant == "anova"
    expected = pytest.approx(case["found"], rel=1e-6, abs=1e-4 if rough else 1e-9)
    assert {name: found[name] for name in case["found"]} == expected


@needs_r
def test_the_script_repeats_every_test(tmp_path):
    for number, case in enumerate(SETS[1]["tests"]):
        job = load({"data": {"columns": COLUMNS}, "test": case["keys"]})
        (tmp_path / f"{number:03}.R").write_text(r_script(job, study_all(job, read_all(job))), encoding="utf-8")
    each = 'sapply(dir(pattern = "^[0-9]"), function(file) { source(file, local = TRUE); test$p.value })'
    found = in_r({"data": {"columns": COLUMNS}, "test": "y ~ 1"}, each, tmp_path)
    assert found == pytest.approx([case["found"]["p_value"] for case in SETS[1]["tests"]])


def test_the_command_words_every_test(run, tmp_path):
    spec = {"data": {"columns": COLUMNS}, "analyses": ANALYSES, "report": {"preset": "coursework", "style": "apa"}}
    (tmp_path / "all.yaml").write_text(json.dumps(spec))
    done = run("build", tmp_path / "all.yaml", "-o", tmp_path / "out", "-f", "md")
    assert done.returncode == 0, done.stderr
    text = (tmp_path / "out" / "all.md").read_text(encoding="utf-8")
    assert text.count("we reject") + text.count("we fail to reject") == len(ANALYSES)


@pytest.mark.parametrize("method", ["t", "wilcoxon", "anova", "kruskal", "levene"])
def test_order_and_units_do_not_matter(analyse, method):
    spec = {"test": {"formula": "y ~ g", "method": method}}
    plain = analyse(spec, y=COLUMNS["y"], g=COLUMNS["g"]).test
    changed = analyse(spec, y=np.array(COLUMNS["y"][::-1]) * 1000 + 5, g=COLUMNS["g"][::-1]).test
    assert changed.p_value == pytest.approx(plain.p_value)
    assert changed.estimate == pytest.approx(1000 * plain.estimate, nan_ok=True)


def test_tabulated_counts_equal_their_rows(analyse):
    a, b, n = ["p", "p", "q", "q"], ["u", "v", "u", "v"], [12, 5, 7, 19]
    tabulated = analyse({"test": {"formula": "a ~ b", "weights": "n"}}, a=a, b=b, n=n)
    assert tabulated.test.p_value == analyse({"test": "a ~ b"}, a=np.repeat(a, n), b=np.repeat(b, n)).test.p_value


def test_the_finding_leads_with_the_size(report_text):
    spec = {"test": "y ~ g", "variables": {"y": {"label": "Height", "unit": "cm"}}}
    text = report_text(spec, y=[1, 2, 6, 3, 4, 8, None], g=["oak"] * 3 + ["pine"] * 4).replace("\u00a0", " ")
    assert "Mean height is 2.00 cm lower for oak than for pine (95% CI −4.00 to 8.00), but the direction is un" in text
    assert "Missing values ruled out 1 row" in text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"formula": "y ~ h", "method": "t"}, "does not suit"),
        ({"formula": "y ~ x", "mu": 2}, "does not apply"),
        ({"formula": "y ~ x", "method": "anova"}, "only one row"),
        ({"formula": "I(0 * y) ~ g"}, "constant"),
        ({"formula": "g ~ x", "method": "pearson"}, "needs numbers"),
        ({"formula": "y ~ g + h"}, "one column on the right"),
        ({"formula": "g ~ 1", "shares": {"a": 0.2, "b": 0.2}}, "add up to 1"),
        ({"formula": "g ~ h", "weights": "x"}, "column of counts"),
    ],
)
def test_refusals(analyse, keys, message):
    with pytest.raises(InputError, match=message):
        analyse({"test": keys}, **COLUMNS)


def test_a_one_sided_test_against_a_plain_difference_does_not_call_it_unclear(report_text):
    text = report_text(
        {"test": {"formula": "y ~ g", "alternative": "greater"}}, y=[1, 2, 3, 11, 12, 14], g=list("aaabbb")
    )
    assert "the one-sided alternative has no clear support" in text


def test_fishers_test_refuses_a_table_that_it_cannot_finish(analyse):
    a, b = np.random.default_rng(0).choice(list("abcdefgh"), (2, 2000))
    with pytest.raises(InputError, match="too large"):
        analyse({"test": {"formula": "a ~ b", "method": "fisher"}}, a=a, b=b)


def test_the_api_gives_frames():
    report = reportgen.build({"data": {"columns": COLUMNS}, "test": "y ~ h"})
    assert report.test().loc["anova", "p_value"] == report.results()["test"]["p_value"]
    assert list(report.test("posthoc").index) == [("p", "q"), ("p", "r"), ("q", "r")]
    assert list(report.test("effect_sizes").columns) == ["value", "low", "high"]
    with pytest.raises(InputError, match="no table"):
        report.test("pairs")


@pytest.mark.parametrize("n", [[12, 5, 7, 19], [0, 4, 6, 2], [3, 0, 0, 3], [1, 900, 2, 40], [400, 350, 300, 500]])
def test_fishers_odds_ratio(analyse, n):
    keys = {"formula": "a ~ b", "method": "fisher", "weights": "n"}
    test, odds = analyse({"test": keys}, a=list("ppqq"), b=list("uvuv"), n=n).test, odds_ratio(np.reshape(n, (2, 2)))
    assert (test.estimate, test.conf_low, test.conf_high) == pytest.approx(
        (odds.statistic, *odds.confidence_interval())
    )


def test_an_error_names_its_line(run, tmp_path):
    (tmp_path / "one.yaml").write_text("data:\n  columns: {y: [1]}\ntest: y ~ 1\n")
    done = run("build", tmp_path / "one.yaml", "-f", "md")
    assert done.returncode == 2
    assert "one.yaml:3: test: needs two complete rows" in done.stderr


@pytest.mark.parametrize("places", [0, 1, 9])
def test_wilcoxons_estimates_are_medians_of_all_pairs(analyse, places):
    a, b = np.random.default_rng(places).normal(1, 3, (2, 70)).round(places)
    two = analyse({"test": {"formula": "y ~ g", "method": "wilcoxon"}}, y=[*a, *b], g=np.repeat(["a", "b"], 70))
    assert two.test.estimate == pytest.approx(np.median(np.subtract.outer(a, b)))
    a = a[a != 0]
    one = analyse({"test": {"formula": "y ~ 1", "method": "wilcoxon"}}, y=a)
    assert one.test.estimate == pytest.approx(np.median(np.add.outer(a, a)[np.triu_indices(len(a))]) / 2)


@needs_r
def test_the_script_reads_the_counts(tmp_path):
    columns = {"a": list("ppqq"), "b": list("uvuv"), "n": [12, 5, 7, 19]}
    spec = {"data": {"columns": columns}, "test": {"formula": "a ~ b", "weights": "n"}}
    assert in_r(spec, "c(counts)", tmp_path) == [12, 7, 5, 19]
