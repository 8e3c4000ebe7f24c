"""Exclusions, unadjusted estimates, subgroups and sensitivity analyses, against the numbers of make_expected.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError

HERE = Path(__file__).parent
R = json.loads((HERE / "expected.json").read_text())
COHORT = pd.read_csv(HERE / "cohort.csv")
KINDS = ["linear", "logistic", "poisson", "cox"]
LOGISTIC = {"formula": "died ~ exposed + age", "family": "binomial"}


def spec(model, focus="exposed", **data):
    return {"data": data, "models": {"main": LOGISTIC | model}, "report": {"focus": focus} if focus else {}}


def columns(frame=COHORT):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def assert_rows(found, expected):
    found = np.array([[row[field] for field in ("estimate", "std_error", "conf_low", "conf_high")] for row in found])
    assert found[:, :2] == pytest.approx(np.array(expected)[:, :2], rel=1e-6)
    assert found[:, 2:] == pytest.approx(np.array(expected)[:, 2:], abs=1e-3)  # R interpolates its profiles


@pytest.fixture(scope="module")
def built(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("cohort")
    done = run("build", HERE / "cohort.yaml", "-f", "json", "-f", "html", "-o", out)
    assert done.returncode == 0, done.stderr
    results = json.loads((out / "cohort.json").read_text())
    return results, {model["name"]: model for model in results["models"]}, (out / "cohort.html").read_text("utf-8")


@pytest.mark.parametrize("kind", KINDS)
def test_unadjusted_estimates(built, kind):
    assert_rows(built[1][kind]["unadjusted"], R[kind]["unadjusted"])
    counts = built[1][kind]["counts"]["stage"].values()
    assert [count["n"] for count in counts] == R["counts"]["n"]
    assert [count["events"] for count in counts] == ([None] * 3 if kind == "linear" else R["counts"]["events"])


def test_a_mixed_model_keeps_its_random_effects(built):
    assert built[1]["mixed"]["unadjusted"][0]["estimate"] == pytest.approx(R["mixed"], rel=1e-5)
    assert built[1]["mixed"]["interaction_tests"]["sex"]["p_value"] == pytest.approx(R["mixed_interaction"], rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_subgroups_and_sensitivity_analyses(built, kind):
    *rows, clustered = (one["coefficients"][0] for one in built[1][kind]["focus_estimates"])
    assert_rows(rows, R[kind]["focus"])
    assert clustered["std_error"] == pytest.approx(R[kind]["clustered"], rel=1e-6)
    p_values = [test["p_value"] for test in built[1][kind]["interaction_tests"].values()]
    assert p_values == pytest.approx(R[kind]["interaction"], rel=1e-6)


def test_exclusions_are_counted_in_order_and_drawn(built):
    followed = COHORT[COHORT.days > 0]
    adults = followed[~(followed.age < 18)]
    assert [(one["rows"], one["unknown"]) for one in built[0]["data"]["exclusions"]] == [
        (9, 0),
        ((followed.age < 18).sum(), followed.age.isna().sum()),
        ((adults.bmi > 34).sum(), adults.bmi.isna().sum()),
    ]
    assert "• No follow-up: 9</text>" in built[2]
    assert f"could not be judged for {adults.bmi.isna().sum()} rows" in built[2]


def test_the_sets_share_out_the_rows_and_events(analyse):
    counts = analyse(spec({}) | {"evaluation": {"split": 0.7}}, **columns()).counts
    complete = COHORT.dropna(subset="age")
    assert counts["train"].n + counts["test"].n == counts["used"].n == len(complete)
    assert counts["train"].events + counts["test"].events == complete.died.sum()


def test_a_table_of_counts_is_counted_in_people(analyse):
    table = COHORT.groupby(["exposed", "sex", "died"]).size().reset_index(name="people")
    model = {"formula": "died ~ exposed + sex", "weights": "people", "unadjusted": True}
    count = analyse(spec(model), **columns(table)).reported.counts["sex"]["f"]
    assert (count.n, count.events) == ((COHORT.sex == "f").sum(), COHORT.died[COHORT.sex == "f"].sum())


def test_a_subgroup_without_events_or_the_reference_level_gets_no_estimate(analyse):
    rows = COHORT.assign(died=COHORT.died * ((COHORT.sex == "f") | (COHORT.stage != "I")))
    rows["arm"] = np.where((rows.centre > 12) & (rows.stage != "I"), "late", "early")
    model = analyse(spec({"formula": "died ~ stage", "subgroups": ["sex", "arm"]}, "stage"), **columns(rows)).reported
    unknown = {one.level: all(np.isnan(row.estimate) for row in one.coefficients) for one in model.focus_estimates}
    assert unknown == {None: False, "f": False, "m": True, "early": False, "late": True}


def test_the_report_tells_it(report_text):
    model = {"unadjusted": True, "subgroups": "sex", "sensitivity": {"Adjusted": {"formula": ". ~ . + bmi"}}}
    text = report_text(spec(model, exclude={"No follow-up": "days == 0"}), **columns()).replace("\u00a0", " ")
    for words in (
        "The criterion “No follow-up” excluded 9 rows",
        "Missing values among the 391 eligible rows",
        "Unadjusted and adjusted odds ratios",
        "Reference",
        "no clear evidence that the odds ratio for exposed varies by sex",
        "rows that lack a value",
    ):
        assert words in text


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (spec({}, exclude={"All": "days >= 0"}), "leaves none of the 400 rows"),
        (spec({}, exclude={"Old": "age"}), "must be true or false"),
        (spec({}, exclude={"Men": 'sex == "M"'}), 'spell that "m"'),
        (spec({"subgroups": "sex"}, None), "focus: x"),
        (spec({"subgroups": "age"}), "needs 2 to 12 groups"),
        (spec({"subgroups": "exposed"}), "is the predictor in focus"),
        (spec({"subgroups": "sex", "formula": "died ~ exposed * age"}), "same single term"),
        (spec({"subgroups": "sex", "formula": "died ~ scale(age)"}, "age"), "would change what scale"),
        (spec({"sensitivity": {"None": {}}}), "changes nothing"),
        (spec({"sensitivity": {"Gone": {"formula": ". ~ . - exposed"}}}), "same single term"),
        (spec({"sensitivity": {"Cox": {"formula": "Surv(days, died) ~ ."}}}), "another kind of model"),
        (spec({"unadjusted": True, "stepwise": "backward"}), "does not apply"),
    ],
)
def test_what_would_mislead_is_refused(analyse, given, problem):
    with pytest.raises(InputError, match=problem):
        analyse(given, **columns())
