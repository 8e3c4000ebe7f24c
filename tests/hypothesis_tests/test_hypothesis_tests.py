import json
from pathlib import Path

import numpy as np
import pytest

from reportgen.errors import InputError
from tests.rscript.running import in_r, needs_r

SETS = json.loads(Path(__file__).with_name("expected.json").read_text())
COLUMNS = SETS[1]["columns"]
ANALYSES = {f"t{number}": {"test": case["keys"]} for number, case in enumerate(SETS[1]["tests"])}


@pytest.mark.parametrize(("columns", "case"), [(one["columns"], case) for one in SETS for case in one["tests"]])
def test_numbers_are_rs(analyse, columns, case):
    test = analyse({"test": case["keys"]}, **columns).test
    assert {name: getattr(test, name) for name in case["found"]} == pytest.approx(case["found"], rel=1e-6, abs=1e-9)


@needs_r
def test_the_script_repeats_every_test(tmp_path):
    for case in SETS[1]["tests"][-24:]:
        spec = {"data": {"columns": COLUMNS}, "test": case["keys"]}
        assert in_r(spec, "test$p.value", tmp_path) == pytest.approx([case["found"]["p_value"]]), case["keys"]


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
