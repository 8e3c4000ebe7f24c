import json
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.errors import InputError
from tests.rscript.running import in_r, needs_r

SETS = json.loads(Path(__file__).with_name("factorial.json").read_text())
WITHIN, MIXED, BOTH = SETS


def spec(case, **changed):
    return {"data": {"columns": case["columns"] | changed}, "test": {"formula": case["formula"], "subject": "id"}}


@pytest.mark.parametrize("case", SETS)
def test_effects_are_those_of_aov_and_car_in_any_order_of_rows(case):
    order = np.random.default_rng(0).permutation(len(case["columns"]["y"]))
    shuffled = {name: [values[i] for i in order] for name, values in case["columns"].items()}
    table = reportgen.build(spec(case, **shuffled)).test("effects")
    found = {":".join(sorted(term.split(":"))): row for term, row in table.iterrows()}
    assert found.keys() == case["effects"].keys()
    for term, expected in case["effects"].items():
        assert found[term][list(expected)].to_dict() == pytest.approx(expected)


def test_stacked_columns_get_a_sentence_for_each_effect(report_text):
    y, groups = np.reshape(MIXED["columns"]["y"], (3, -1)).tolist(), MIXED["columns"]["g"][:11]
    wide = {name: [*values, None if name == "a2" else 1] for name, values in zip(("a1", "a2", "a3"), y, strict=True)}
    data = {"columns": wide | {"g": [*groups, "g1"]}, "stack": list(wide)}
    text = report_text({"data": data, "test": "value ~ g * name", "report": {"style": "apa"}}).replace("\u00a0", " ")
    between = MIXED["effects"]["g"]
    share = between["sum_sq"] / (between["sum_sq"] + between["error_sum_sq"])
    assert f"(2, 8) = {between['statistic']:.2f}" in text
    assert f"partial η² = {share:.2f}".replace("0.", ".") in text
    assert "The interaction of g and name is" in text
    assert "gives 11 subjects" in text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (spec(WITHIN | {"formula": "y ~ a + b"}), "Join the factors"),
        (spec(MIXED, g=["g1"] * 10 + ["g2"] + (["g1"] * 10 + ["g2"]) * 2), '"g2" of g has fewer than two'),
        (spec(BOTH, b=BOTH["columns"]["g"]), "only one may be"),
        (spec(BOTH | {"formula": "y ~ a * g"}), "several rows"),
        (spec(MIXED, id=[1, 1, 2, 2, 3, 4, 3, 5, 4, 5, 6] * 3), "every combination"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        reportgen.build(given)


@needs_r
def test_the_script_repeats_it(tmp_path):
    found = in_r(spec(BOTH), 'test$pval.adjustments["b:a:c", 2]', tmp_path)
    assert found == pytest.approx([BOTH["effects"]["a:b:g"]["p_value"]])
