"""Absorbed factors and instruments against R's lm, ivreg and sandwich, whose answers expected.R wrote."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import limits

HERE = Path(__file__).parent
ALL_ROWS = pd.read_csv(HERE / "rows.csv")
ROWS = ALL_ROWS[1:].reset_index(drop=True)
R = json.loads((HERE / "expected.json").read_text(encoding="utf-8"))
IV = {"instruments": {"x": ["z1", "z2"]}}
MODELS = {
    "one": {"absorb": "firm"},
    "two": {"absorb": ["year", "firm"], "weights": "w"},
    "three": {"absorb": ["firm", "year", "region"]},
    "iv": IV,
    "iv_weighted": {**IV, "weights": "w"},
    "iv_both": {"absorb": ["firm", "year"], "instruments": {"x": ["z1", "z2"], "v": "z3"}},
}


def build(model, data=ROWS, **keys):
    return reportgen.build({"models": {"main": {"formula": "y ~ x + v + g", **model}}, **keys}, data=data)


@pytest.fixture
def saved(tmp_path):
    def read(report, suffix="json"):
        report.save(path := tmp_path / f"report.{suffix}")
        text = path.read_text(encoding="utf-8")
        return json.loads(text)["models"][0] if suffix == "json" else " ".join(text.split())

    return read


def column(model, name):
    return [row[name] for row in model["coefficients"] if row["term"] != "(Intercept)"]


@pytest.mark.parametrize("errors", ["classical", "HC1", "HC3", "cluster"])
@pytest.mark.parametrize("name", MODELS)
def test_the_numbers_are_those_of_r(saved, name, errors):
    expected = R[name]
    model = saved(build({**MODELS[name], "std_errors": {"cluster": "firm"} if errors == "cluster" else errors}))
    assert column(model, "estimate") == pytest.approx(expected["estimate"], rel=1e-9)
    if (name, errors) != ("iv_weighted", "HC3"):  # AER's leverages ignore the weights
        assert column(model, "std_error") == pytest.approx(expected["std_error"][errors], rel=1e-8)
    for key in expected.keys() & model["fit"].keys():
        assert model["fit"][key] == (expected[key] and pytest.approx(expected[key], rel=1e-9)), key
    if errors in (expected["tests"] or ()):
        tests = [stage["test"] for stage in model["first_stages"]]
        tests += [model["diagnostics"][key] for key in ("wu_hausman", "sargan")]
        assert [test["statistic"] for test in tests] == pytest.approx(expected["tests"][errors], rel=1e-8)


def test_iteration_gives_the_direct_answer(saved, monkeypatch):
    monkeypatch.setattr(limits, "ABSORBED_DIRECTLY", 0)
    model = saved(build(MODELS["two"]))
    assert column(model, "std_error") == pytest.approx(R["two"]["std_error"]["classical"], rel=1e-9)
    assert model["fit"]["df_residual"] == R["two"]["df_residual"]
    with pytest.raises(reportgen.InputError, match="HC1"):
        build({**MODELS["two"], "std_errors": "robust"})


def test_a_lone_row_and_rows_of_no_weight_change_nothing(saved):
    idle = ROWS[:9].assign(w=0.0, y=50.0, firm=[99] * 5 + [1] * 4)
    model = saved(build({**MODELS["two"], "std_errors": "HC3"}, pd.concat([idle, ALL_ROWS], ignore_index=True)))
    assert column(model, "std_error") == pytest.approx(R["two"]["std_error"]["HC3"], rel=1e-8)


def test_only_known_and_linked_levels_are_predicted():
    new = pd.concat([ROWS[:3], ROWS[:1].assign(firm=99), ROWS[:1].assign(firm=1, year=2011)])
    found = build(
        MODELS["two"], predict={"columns": new[["x", "v", "g", "firm", "year"]].to_dict("list")}
    ).predictions()
    np.testing.assert_allclose(found[["fit", "pred_low", "pred_high"]][:3], R["two"]["predictions"], rtol=1e-9)
    assert found["fit"][3:].isna().all()
    assert found["unseen_level"][3]


def test_an_absorbed_predictor_gets_no_claim(saved):
    report = build({"formula": "y ~ scale(size) + x + v + g", "absorb": "firm"}, ROWS.eval("size = sin(firm)"))
    estimates = column(saved(report), "estimate")
    assert estimates[0] is None
    assert estimates[1:] == pytest.approx(R["one"]["estimate"], rel=1e-9)
    assert "The fixed effects absorb" in saved(report, "md")


def test_weak_instruments_withhold_the_claim(saved):
    strong, weak = (saved(build({"instruments": {"x": name}}), "md") for name in ("z2", "w"))
    assert "increase in x" in strong and "too weak" not in strong
    assert "too weak" in weak and "increase in x" not in weak


def test_an_invalid_instrument_is_found():
    for errors in ("classical", "HC1"):
        report = build({**IV, "std_errors": errors}, ROWS.eval("y = y + 3 * z2"))
        assert "over_identification" in set(report.findings()["code"])


def test_a_drift_within_levels_is_found_unless_errors_are_clustered():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(2, 40, 20)).cumsum(axis=2).reshape(2, -1)
    data, model = pd.DataFrame({"x": x, "y": y, "firm": np.arange(800) // 20}), {"formula": "y ~ x", "absorb": "firm"}
    assert "understated_errors" in set(build(model, data).findings()["code"])
    assert not len(build({**model, "std_errors": {"cluster": "firm"}}, data).findings())


def test_the_table_says_what_each_model_absorbs(saved):
    models = {"plain": "y ~ x", "within": {"formula": "y ~ x", "absorb": "firm"}}
    page = saved(reportgen.build({"models": models, "evaluation": "none"}, data=ROWS), "md")
    assert "firm fixed effects | No | Yes" in page
    assert "with fixed effects for firm" in page


def test_nested_models_and_standardized_slopes_are_those_of_the_plain_model(tmp_path):
    found = []
    for further, keys in ((" + factor(firm)", {}), ("", {"absorb": "firm"})):
        models = {name: {"formula": f"y ~ {name}{further}", **keys} for name in ("x", "x + g")}
        spec = {"models": dict(zip("ab", models.values(), strict=True)), "evaluation": "none"}
        reportgen.build({**spec, "report": {"standardized": True}}, data=ROWS).save(tmp_path / "both.json")
        results = json.loads((tmp_path / "both.json").read_text(encoding="utf-8"))
        found.append([results["nested"][0]["statistic"], column(results["models"][1], "standardized")[0]])
    assert found[1] == pytest.approx(found[0], rel=1e-9)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"instruments": {"x": "z1", "v": "z1"}}, "too few instruments: 1 for 2"),
        ({"instruments": {"x": "v"}}, "too few instruments: 0 for 1"),
        ({"instruments": {"x": "region"}, "absorb": "firm"}, "too few instruments"),
        ({"instruments": {"z1": "z2"}}, "not a predictor"),
        ({"instruments": {"x": "I(x^2)"}}, "no instrument"),
        ({"instruments": {"x": "log(z1)"}}, "log"),
        ({"instruments": {"x": "."}}, "plain terms"),
        ({"absorb": "frim"}, "firm"),
        ({"absorb": "firm", "family": "poisson"}, "does not apply"),
    ],
)
def test_what_cannot_be_fitted_is_refused(model, message):
    with pytest.raises(reportgen.InputError, match=message):
        build(model)


def test_a_huge_factor_is_sent_to_absorb():
    data = pd.DataFrame({"y": np.arange(9800.0) % 7, "firm": np.arange(9800) // 2})
    with pytest.raises(reportgen.InputError, match=r"absorb: \[firm\]"):
        build({"formula": "y ~ factor(firm)"}, data)


def test_absorbed_factors_are_tested_as_by_drop1(saved):
    tests = saved(build(MODELS["two"]))["absorbed_tests"]
    for ours, theirs in (("df", "Df"), ("statistic", "F value"), ("p_value", "Pr(>F)")):
        assert [test[ours] for test in tests] == pytest.approx(R["joint"][theirs], rel=1e-8)


@pytest.mark.parametrize("errors", ["classical", "HC1", "HC3", "cluster"])
def test_absorbed_factors_are_tested_with_the_models_errors(saved, errors):
    model = {**MODELS["two"], "std_errors": {"cluster": "firm"} if errors == "cluster" else errors}
    report = build(model, ROWS.assign(year=ROWS.year % 10), show=["absorbed_tests"])
    year, firm = saved(report)["absorbed_tests"]
    assert year["statistic"] == pytest.approx(R["robust_joint"][errors], rel=1e-8)
    assert (firm["statistic"] is None) == ("lie within clusters" in saved(report, "md")) == (errors == "cluster")


def test_a_formula_with_a_dot_and_no_intercept_has_the_same_joint_tests(saved):
    model, rows = {"absorb": "year", "std_errors": "HC1"}, ROWS[["y", "x", "v", "g", "z1", "year"]]
    dotted = build({**model, "formula": "y ~ . - z1 - 1"}, rows)
    assert saved(dotted)["absorbed_tests"][0] == pytest.approx(saved(build(model, rows))["absorbed_tests"][0])


@pytest.mark.parametrize("model", [IV, {"absorb": "firm"}])
def test_the_baseline_of_an_offset_has_no_instruments_and_no_absorbed_factors(model):
    baseline = build({"formula": "y ~ x + offset(v)", **model}).results()["performance"]["offset_only"]
    assert baseline["rmse"] == pytest.approx(np.std(ROWS["y"] - ROWS["v"]))


@pytest.mark.parametrize(("treated", "warned"), [(1, True), (15, False)])
def test_clustered_errors_are_doubted_where_one_cluster_is_treated(treated, warned):
    unit, period = np.repeat(np.arange(30), 6), np.resize(np.arange(6), 180)
    rows = pd.DataFrame({"unit": unit, "period": period, "law": (unit < treated) * (period > 2) * 1.0})
    rows["y"] = np.random.default_rng(1).normal(size=180)
    model = {"formula": "y ~ law", "absorb": ["unit", "period"], "std_errors": {"cluster": "unit"}}
    assert ("too_few_rows" in build(model, rows).findings().code.tolist()) == warned


def test_sargans_check_with_two_periods_is_that_of_the_first_differences(saved):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.normal(size=(120, 3)), columns=["z1", "z2", "e"]).assign(unit=np.repeat(np.arange(60), 2))
    rows = rows.assign(x=rows.z1 + rows.z2 + rows.e, y=rows.z1 + rows.e + rng.normal(size=120), period=[0, 1] * 60)
    within = saved(build({"formula": "y ~ x", **IV, "absorb": ["unit", "period"]}, rows))["diagnostics"]
    differenced = build({"formula": "y ~ x", **IV}, rows.diff()[1::2]).results()["models"][0]["diagnostics"]
    check = next(one for one in within["checks"] if one["code"] == "over_identification")
    assert check["facts"]["statistic"] == pytest.approx(differenced["sargan"]["statistic"], rel=0.02)
