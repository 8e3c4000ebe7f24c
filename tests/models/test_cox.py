import json
from pathlib import Path

import numpy as np
import pytest

from reportgen import InputError

R = json.loads(Path(__file__).with_name("cox.json").read_text())
PLAIN = {"models": "Surv(time, status) ~ x + g"}


@pytest.mark.parametrize("case", R["models"], ids=lambda case: case["terms"])
def test_numbers_are_rs(analyse, case):
    model = analyse({"models": f"Surv(time, status) ~ {case['terms']}"}, **R["rows"]).reported
    assert [row.estimate for row in model.coefficients] == pytest.approx(case["estimate"], rel=1e-6)
    assert [row.std_error for row in model.coefficients] == pytest.approx(case["std_error"], rel=1e-6)
    assert (model.fit.aic, model.fit.concordance) == pytest.approx((case["aic"], case["concordance"]))
    assert model.diagnostics.proportional_hazards.statistic == pytest.approx(case["zph"], rel=1e-5)


def test_curves_predictions_and_the_listing_are_rs(analyse):
    found = analyse({**PLAIN, "predict": {"columns": R["new"]}, "report": {"focus": "g"}}, **R["rows"])
    curves = found.reported.kaplan_meier
    medians = [[g.median.value, g.median.low, g.median.high] for g in curves.groups]
    np.testing.assert_equal(medians, np.array(R["medians"], dtype=float))
    assert curves.log_rank.statistic == pytest.approx(R["log_rank"])
    assert found.predictions.columns["fit"] == pytest.approx(R["risk"])
    ours = found.reported.summary.replace("‘", "'").replace("’", "'").split()
    theirs = " ".join(R["summary"]).replace("‘", "'").replace("’", "'").split()
    assert ours[-len(theirs) :] == theirs


def test_the_likelihood_ratio_tests_of_terms_are_rs(analyse):
    model = analyse({"models": "Surv(time, status) ~ x * g + site"}, **R["rows"]).reported
    assert [row.statistic for row in model.anova.type1] == pytest.approx(R["in_order"], rel=1e-7)


def test_the_page_speaks_of_hazards(report_text):
    text = report_text({**PLAIN, "variables": {"status": {"label": "death"}}}, **R["rows"])
    assert "the hazard of death is" in text
    assert f"with {sum(R['rows']['status'])} events" in text
    assert "average time" not in text


def test_a_fading_effect_fails_the_check(analyse):
    rng = np.random.default_rng(2)
    treated = rng.random(400) < 0.5
    time = np.where(treated, rng.weibull(0.5, 400), rng.weibull(2, 400))
    found = analyse({"models": "Surv(time) ~ treated + x"}, time=time, treated=treated, x=rng.normal(size=400))
    assert found.finding("non_proportional_hazards").facts["columns"] == ["treated"]


def test_a_group_with_no_events_gets_no_hazard_ratio(report_text):
    status = np.where(np.array(R["rows"]["g"]) == "c", 0, R["rows"]["status"])
    assert "No size can be given for g" in report_text(PLAIN, **R["rows"] | {"status": status})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("Surv(time, status * 0) ~ x", "has no events"),
        ("Surv(x, status) ~ g", "negative time"),
        ("Surv(time, g) ~ x", "Say which value is the event"),
        ("Surv(id, time, status) ~ x", "Start and stop times"),
    ],
)
def test_refusals(analyse, formula, message):
    with pytest.raises(InputError, match=message):
        analyse({"models": formula}, **R["rows"])


def test_the_score_test_of_a_square_is_rs(analyse):
    check = analyse(PLAIN, **R["rows"]).reported.diagnostics.check("non_linearity")
    assert check.facts["statistic"] == pytest.approx(R["square"], rel=1e-5)


@pytest.mark.parametrize("errors", ["classical", "robust"])
@pytest.mark.parametrize(("terms", "found"), [("x", True), ("poly(x, 2)", False)])
def test_a_missed_curve_is_found_and_a_number_gets_curves_by_thirds(analyse, errors, terms, found):
    rng = np.random.default_rng(2)
    x = rng.uniform(-2, 2, 300).round(3)
    rows = {"time": rng.exponential(np.exp(-0.6 * x**2)), "status": np.ones(300), "x": x}
    analysis = analyse({"models": {"formula": f"Surv(time, status) ~ {terms}", "std_errors": errors}}, **rows)
    assert (analysis.finding("non_linearity") is not None) == found
    assert [group.n for group in analysis.reported.kaplan_meier.groups] == pytest.approx([100] * 3, abs=1)


def test_a_ratio_that_rests_on_one_event_is_doubted(report_text):
    rng = np.random.default_rng(2)
    rows = {"time": rng.exponential(size=80), "status": [1, *[0] * 9, *[1] * 70], "g": ["a"] * 10 + ["b"] * 70}
    assert "Only one event occurred where g is a" in report_text({"models": "Surv(time, status) ~ g"}, **rows)


def test_a_curve_is_confirmed_by_the_likelihood_ratio_and_a_derived_square_answers_it(analyse):
    rng = np.random.default_rng(2)
    x = rng.uniform(-2, 2, 300).round(3)
    rows = {"time": rng.exponential(np.exp(-0.6 * x**2)), "x": x}
    line = analyse({"models": "Surv(time) ~ x"}, **rows)
    curve = analyse({"models": "Surv(time) ~ x + square", "data": {"derive": {"square": "x^2"}}}, **rows)
    gain = line.reported.fit.aic - curve.reported.fit.aic + 2
    assert line.finding("non_linearity").facts["statistic"] == pytest.approx(gain)
    assert curve.finding("non_linearity") is None


def test_rows_that_share_the_highest_value_get_a_curve_of_their_own(analyse):
    rng = np.random.default_rng(2)
    x = np.minimum(rng.uniform(0, 40, 200).round(1), 10)
    found = analyse({"models": "Surv(time) ~ x"}, time=rng.exponential(size=200), x=x)
    assert [group.span for group in found.reported.kaplan_meier.groups] == [(x.min(), x[x < 10].max()), (10, 10)]
