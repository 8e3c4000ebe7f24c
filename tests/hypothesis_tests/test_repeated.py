import json
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.errors import InputError
from tests.rscript.running import in_r, needs_r

SETS = json.loads(Path(__file__).with_name("repeated.json").read_text())
KEYS = {"formula": "y ~ time", "subject": "id"}
COLUMNS = SETS[0]["columns"]


@pytest.mark.parametrize("method", ["repeated_anova", "friedman"])
@pytest.mark.parametrize("case", SETS)
def test_numbers_are_rs(analyse, case, method):
    backwards = {name: values[::-1] for name, values in case["columns"].items()}
    test = analyse({"test": {**KEYS, "method": method}}, **backwards).test
    assert [test.statistic, test.p_value, *(pair.p_value for pair in test.posthoc)] == pytest.approx(case[method])


@pytest.mark.parametrize("case", SETS)
def test_sphericity_is_rs(case):
    found = reportgen.build({"data": {"columns": case["columns"]}, "test": KEYS}).test("effects").iloc[0]
    assert found.mauchly_w == pytest.approx(case["mauchly"][0])
    # From four measurements, the series' second term is not quite R's. The manual lists the difference.
    assert found.mauchly_p_value == pytest.approx(case["mauchly"][1], rel=1e-6 if found.uncorrected_df == 2 else 2e-3)
    assert found.uncorrected_p_value == pytest.approx(case["uncorrected"])


def test_stacked_columns_are_matched_and_incomplete_subjects_left_out(report_text):
    wide = {"a": [1, 2, 4, 3], "b": [2, 5, 4, None], "c": [7, 6, 9, 8]}
    text = report_text({"data": {"columns": wide, "stack": list(wide)}, "test": "value ~ name"}).replace("\u00a0", " ")
    assert "Repeated-measures ANOVA" in text
    assert "Leaving out 2 rows of incomplete subjects gives 3 subjects" in text


def test_two_measurements_are_pairs(analyse):
    y, time, subject = (COLUMNS[name][:18] for name in ("y", "time", "id"))
    paired = analyse({"test": "Pair(a, b) ~ 1"}, a=y[:9], b=y[9:]).test
    assert analyse({"test": KEYS}, y=y, time=time, id=subject).test.p_value == pytest.approx(paired.p_value)


def test_two_subjects_are_too_few_for_mauchlys_test(report_text):
    text = report_text({"test": KEYS}, y=[1, 2, 4, 3, 9, 5], time=list("aabbcc"), id=[1, 2] * 3)
    assert "too few or too alike" in text


@pytest.mark.parametrize(
    ("keys", "changed", "message"),
    [
        (KEYS, {"id": [1, 2, 3] * 9}, "several rows"),
        (KEYS, {"id": list(range(27))}, "two complete rows"),
        (KEYS, {"y": list(range(27))}, "same amounts"),
        ({**KEYS, "method": "friedman"}, {"y": COLUMNS["id"]}, "nothing to rank"),
        ({**KEYS, "method": "kruskal"}, {}, "repeated_anova, friedman"),
        ({**KEYS, "formula": "y ~ 1"}, {}, "score ~ time"),
        ({"formula": "y ~ time", "method": "friedman"}, {}, 'give "subject"'),
    ],
)
def test_refusals(analyse, keys, changed, message):
    with pytest.raises(InputError, match=message):
        analyse({"test": keys}, **(COLUMNS | changed))


@needs_r
@pytest.mark.parametrize(("method", "p"), [("repeated_anova", "test$`G-G Pr`[1]"), ("friedman", "test$p.value")])
def test_the_script_repeats_it(tmp_path, method, p):
    spec = {"data": {"columns": COLUMNS}, "test": {**KEYS, "method": method}}
    assert in_r(spec, p, tmp_path) == pytest.approx([SETS[0][method][1]])


def test_pairs_matched_by_subject_are_named_and_their_losses_counted(report_text):
    extra = np.random.default_rng(1).normal(np.resize([0, 3], 40))
    extra[:8:2] = np.nan
    rows = {"extra": extra, "drug": np.resize([1, 2], 40), "id": np.repeat(np.arange(20), 2)}
    text = report_text({"test": {"formula": "extra ~ drug", "subject": "id"}}, **rows).replace("\u00a0", " ")
    assert "Within pairs, extra for drug = 1 is on average" in text
    assert "cost 20% of the rows" in text
