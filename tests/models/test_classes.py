"""Ordinal and multinomial models."""

import json
from pathlib import Path

import numpy as np
import pytest

from reportgen import InputError
from reportgen.models.classes import fit

R = json.loads(Path(__file__).with_name("classes.json").read_text())
ROWS = R["rows"]
FAMILIES = ("ordinal", "multinomial")


def spec(family, formula="y ~ x + g", **keys):
    return {"models": {"main": {"formula": formula, "family": family, "weights": "w"}}, **keys}


def named(*levels):
    return ROWS | {"y": [levels[y - 1] for y in ROWS["y"]]}


def estimates(model):
    return [row.estimate for row in (*model.coefficients, *model.thresholds)]


@pytest.mark.parametrize("case", R["models"], ids=lambda case: f"{case['family']} {case['terms']}")
def test_numbers_are_rs(analyse, case):
    keys = {"predict": {"columns": R["new"]}, "evaluation": {"cross_validation": {"column": "fold"}}}
    found = analyse(spec(case["family"], f"y ~ {case['terms']}", **keys), **ROWS)
    model, new = found.reported, found.predictions.columns
    assert estimates(model) == pytest.approx(case["estimate"], abs=1e-5)
    errors = [row.std_error for row in (*model.coefficients, *model.thresholds)]
    assert errors == pytest.approx(case["std_error"], rel=1e-4)
    assert (model.fit.aic, model.fit.bic) == pytest.approx((case["aic"], case["bic"]))
    assert [row.statistic for row in model.anova.type2] == pytest.approx(case["type2"], abs=1e-3)
    scores = model.metrics.cv
    assert (scores.log_loss, scores.accuracy) == pytest.approx((case["log_loss"], case["accuracy"]), rel=1e-4)
    np.testing.assert_allclose(np.transpose([new[f"probability_{k}"] for k in "1234"]), case["predicted"], atol=1e-5)
    assert list(new["fit"]) == [str(k + 1) for k in np.argmax(case["predicted"], axis=1)]


def test_a_tilde_in_the_name_of_the_response_stays_out_of_the_r_formula(analyse):
    model = analyse(spec("ordinal", "`a~b` ~ x"), **ROWS, **{"a~b": ROWS["y"]}).reported
    assert model.r_call.formula == 'factor(`a~b`, levels = c("1", "2", "3", "4")) ~ x'


def test_the_listing_an_offset_and_brants_test(analyse):
    model = analyse(spec("ordinal"), **ROWS).reported
    assert model.summary.splitlines()[3:] == [line.rstrip() if ":" in line else line for line in R["summary"]]
    test = model.diagnostics.proportional_odds
    assert (test.statistic, test.df) == pytest.approx((R["brant"], 6))
    shifted = analyse(spec("ordinal", "y ~ g + offset(x)"), **ROWS).reported
    assert estimates(shifted) == pytest.approx(R["offset"], abs=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_weight_counts_as_so_many_rows(analyse, family):
    weighted = analyse(spec(family), **ROWS)
    repeated = {name: np.repeat(values, ROWS["w"]).tolist() for name, values in ROWS.items()}
    plain = analyse({"models": {"main": {"formula": "y ~ x + g", "family": family}}}, **repeated)
    assert estimates(weighted.reported) == pytest.approx(estimates(plain.reported))
    assert weighted.performance.class_confusion == plain.performance.class_confusion


@pytest.mark.parametrize("family", FAMILIES)
def test_a_large_model_gets_wald_tests_that_nearly_agree(analyse, family, monkeypatch):
    ratios = analyse(spec(family, "y ~ z * g"), **ROWS).reported.anova
    monkeypatch.setattr(fit, "_REFITTED_CELLS", 0)
    wald = analyse(spec(family, "y ~ z * g"), **ROWS).reported.anova
    assert wald.test == "wald"
    assert [row.df for row in wald.type2] == [row.df for row in ratios.type2]
    assert [row.statistic for row in wald.type2] == pytest.approx([row.statistic for row in ratios.type2], rel=0.25)


def test_the_bands_of_two_classes_are_those_of_logistic_regression(analyse):
    models = (spec(family, "y > 2 ~ x + g") for family in ("multinomial", "binomial"))
    ours, theirs = (analyse(one, **ROWS).interpretation.effect("x").view.traces[0] for one in models)
    np.testing.assert_allclose([ours.classes[1].low, ours.classes[1].high], [theirs.low, theirs.high], rtol=1e-4)


@pytest.mark.parametrize(
    ("levels", "keys"),
    [
        (("poor", "fair", "good", "best"), {"variables": {"y": {"levels": ["poor", "fair", "good", "best"]}}}),
        (("a", "b", "c", "d"), {"variables": {"y": {"levels": ["a", "b", "c", "d"]}}}),
        (("under 5", "5-9", "10-19", "20+"), {}),
    ],
)
def test_an_order_is_declared_or_natural(analyse, levels, keys):
    model = analyse(spec("ordinal", **keys), **named(*levels)).reported
    assert model.classes == levels
    assert estimates(model) == pytest.approx(R["models"][0]["estimate"], abs=1e-5)


@pytest.mark.parametrize(
    ("left", "levels", "declared", "message"),
    [
        ("y", "abcd", {}, "variables.y.levels"),
        ("ordered(y)", "abcd", {}, "variables.y.levels"),
        ("y", "abcd", {"type": "factor"}, "variables.y.levels"),
        ("y", ("1-2", "3-4", "5-6", "unknown"), {}, "variables.y.levels"),
        ("y", "abcd", {"reference": "c"}, "variables.y.reference"),
        ("y", "aabb", {}, "family: binomial"),
    ],
)
def test_no_order_is_guessed(analyse, left, levels, declared, message):
    with pytest.raises(InputError, match=message):
        analyse(spec("ordinal", f"{left} ~ x", variables={"y": declared}), **named(*levels))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_other_families_point_here(analyse, family):
    with pytest.raises(InputError, match=r"family: ordinal.*family: multinomial"):
        analyse(spec(family), **named(*"abcd"))


def test_the_two_compete_on_the_same_classes(analyse):
    models = {family: spec(family)["models"]["main"] for family in FAMILIES}
    contest = {"models": models, "evaluation": {"cross_validation": {"column": "fold"}}}
    found = analyse(contest, **named("under 5", "5-9", "10-19", "20+"))
    expected = [R["models"][place]["log_loss"] for place in (0, 2)]
    assert [model.metrics.cv.log_loss for model in found.models] == pytest.approx(expected, rel=1e-4)
    models["ordinal"]["formula"] = "pmin(y, 3) ~ x"
    with pytest.raises(InputError, match="cannot compete"):
        analyse(contest, **ROWS)


def test_odds_that_are_not_proportional_are_found(analyse):
    rng = np.random.default_rng(2)
    x, z = rng.normal(size=600), rng.integers(0, 2, 600)
    latent = x + rng.logistic(size=600)
    y = (latent > -1) + (latent > 1.5 - 2 * z).astype(int)
    found = analyse(spec("ordinal", "y ~ x + z"), x=x.tolist(), z=z.tolist(), y=y.tolist(), w=[1] * 600)
    assert found.finding("non_proportional_odds").facts["columns"] == ["z"]
    y = np.digitize(latent + z, [-1, 1.5])
    assert analyse(spec("ordinal", "y ~ x + z"), x=x.tolist(), z=z.tolist(), y=y.tolist(), w=[1] * 600).findings == ()


def test_a_rare_class_is_named_and_spoils_only_its_own_estimates(report_text):
    rows = named("red", "green", "blue", "blue")
    rows["y"][ROWS["w"].index(1)] = "violet"
    text = report_text(spec("multinomial"), **rows).replace("\u00a0", " ")
    assert "only 1 case of y = violet" in text
    assert "No size can be given for how the odds that y is violet rather than blue change with g" in text
    assert "No size can be given for how the odds that y is red" not in text


def test_the_page_uses_the_datas_labels(report_text):
    variables = {"y": {"label": "pain", "level_labels": {1: "none", 2: "mild", 3: "bad", 4: "severe"}}}
    ordinal, multinomial = (report_text(spec(family, variables=variables), **ROWS) for family in FAMILIES)
    assert "the odds of a higher level of pain" in ordinal
    assert "are, in order, none, mild, bad and severe" in ordinal
    assert "the odds that pain is severe rather than none" in multinomial
    marked = report_text(spec("multinomial", variables=variables, report={"preset": "coursework"}), **ROWS)
    assert "Actual and predicted outcomes" in marked


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("bend", [0, 0.8])
def test_a_square_is_tested_as_a_refit_would_test_it_in_any_units(analyse, family, bend):
    rng = np.random.default_rng(3)
    x = rng.uniform(-2, 2, 900)
    rows = {"y": np.digitize(x + bend * x**2 + rng.logistic(size=900), [-0.5, 1.5]), "w": np.ones(900)}
    line, curve = (analyse(spec(family, formula), x=x, **rows) for formula in ("y ~ x", "y ~ poly(x, 2)"))
    check = line.reported.diagnostics.check("non_linearity")
    gain = line.reported.fit.deviance - curve.reported.fit.deviance
    assert check.facts["statistic"] == pytest.approx(gain, rel=1e-6 if bend else 0.05)
    assert check.verdict == ("failed" if bend else "passed")
    assert curve.finding("non_linearity") is None
    rescaled = analyse(spec(family, "y ~ x"), x=1e6 * x + 2e9, **rows).reported.diagnostics.check("non_linearity")
    assert rescaled.facts["statistic"] == pytest.approx(check.facts["statistic"], rel=1e-4)
