import json
from pathlib import Path

import pytest

import reportgen
from reportgen.errors import InputError
from tests.rscript.running import in_r, needs_r

R = json.loads(Path(__file__).with_name("expected.json").read_text())
DATA = {"columns": R["columns"], "stack": ["x", "y"]}


@pytest.mark.parametrize("method", R["paired"])
def test_two_stacked_columns_are_tested_as_pairs(analyse, method):
    found = analyse({"data": DATA, "test": {"formula": "value ~ name", "method": method}})
    assert found.test.statistic == pytest.approx(R["paired"][method])


def test_the_report_accounts_for_the_rows(report_text):
    text = report_text({"data": DATA, "test": "value ~ name"}).replace("\u00a0", " ")
    assert "Stacking x and y turns the 60 original rows into 120" in text
    assert "Leaving out 3 rows with no partner gives 57 pairs" in text
    assert "Stacking x and y" in report_text({"data": DATA, "models": "value ~ name"})


@pytest.mark.parametrize("formula", ["value ~ g", "Pair(x, y) ~ 1", "value ~ 1"])
def test_repeated_rows_do_not_pass_for_independent_ones(analyse, formula):
    with pytest.raises(InputError, match="repeat each subject"):
        analyse({"data": DATA, "test": formula})


def test_unrelated_samples_can_be_stacked(analyse):
    found = analyse({"data": DATA, "test": {"formula": "value ~ name", "independent": True}})
    assert (found.test.variant, [group.n for group in found.groups]) == ("welch", [58, 59])


@needs_r
def test_the_script_stacks_too(tmp_path):
    assert in_r({"data": DATA, "test": "value ~ name"}, "test$statistic", tmp_path) == pytest.approx([R["paired"]["t"]])
    spec = {"data": {**DATA, "derive": {"root": "sqrt(value)"}}, "models": "root ~ name + g"}
    assert in_r(spec, "coef(fit)", tmp_path) == pytest.approx(list(reportgen.build(spec).coefficients().estimate))
