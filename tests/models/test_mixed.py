import json
import re
from pathlib import Path

import numpy as np
import pytest

from reportgen import InputError
from reportgen.tails import critical

R = json.loads(Path(__file__).with_name("mixed.json").read_text())
ROWS = {name: np.array(values) for name, values in R["rows"].items()}
FULL = "y ~ x + f + (x | g) + (1 | h)"


@pytest.mark.parametrize("case", R["models"], ids=lambda case: case["keys"]["formula"])
def test_numbers_are_rs(analyse, case):
    found = analyse({"models": {"main": case["keys"]}, "predict": {"columns": R["new"]}}, **ROWS)
    model = found.reported
    fields = ["estimate", "std_error", *["df"][: model.reml], "statistic", "p_value"]
    table = [[getattr(row, field) for field in fields] for row in model.coefficients]
    np.testing.assert_allclose(table, case["table"], rtol=1e-3, atol=1e-8)
    assert [row.sd for row in model.random] == pytest.approx(case["sd"], rel=1e-4)
    assert (model.fit.log_likelihood, model.fit.aic) == pytest.approx((case["log_likelihood"], case["aic"]))
    assert found.predictions.columns["fit"] == pytest.approx(case["predicted"], rel=1e-4)


def test_tests_of_terms_means_modes_and_the_listing_are_rs(analyse):
    model = analyse({"models": {"main": {"formula": FULL, "means": "f"}}}, **ROWS).reported
    tests = [(row.df_residual, row.statistic, row.p_value) for row in model.anova.type2]
    np.testing.assert_allclose(tests, R["anova"], rtol=1e-3)
    np.testing.assert_allclose([(pair.df, pair.p_value) for pair in model.means["f"].pairs], R["pairs"], rtol=1e-3)
    assert model.random[-1].effects.estimates == pytest.approx(R["modes"], rel=1e-4)
    assert model.random[-1].effects.margins / 1.959964 == pytest.approx(R["mode_sds"], rel=1e-4)
    assert model.diagnostics.views.sample.leverage == pytest.approx(R["leverage"], rel=1e-4)
    theirs = [line.rstrip() for line in R["summary"] if not line.startswith(("Weights", "Control"))]
    # R differentiates numerically, so the fifth decimal of its degrees of freedom is noise.
    ours, theirs = (
        [re.sub(r"(\d\d\.\d{3})\d\d", r"\1", line) for line in own[3:-1]]
        for own in (model.summary.splitlines(), theirs)
    )
    assert ours == theirs


def test_models_are_compared_by_maximum_likelihood(analyse):
    models = {"small": "y ~ x + (1 | g) + (1 | h)", "full": FULL, "other": "y ~ x * f + (1 | g:k)"}
    (test,) = analyse({"models": models, "evaluation": {"cross_validation": 2}}, **ROWS).comparison.nested
    assert (test.smaller, test.larger, test.df, test.statistic) == ("small", "full", 4, pytest.approx(R["nested"]))


def test_a_balanced_design_gives_the_analysis_of_variance(analyse):
    rng = np.random.default_rng(1)
    y = rng.normal(size=(12, 1)) + rng.normal(size=(12, 5))
    within = y.var(axis=1, ddof=1).mean()
    between = y.mean(axis=1).var(ddof=1) - within / 5
    fit = analyse({"models": "y ~ (1 | g)"}, y=y.ravel(), g=np.repeat(range(12), 5)).reported.fit
    share = between / (between + within)
    assert (fit.icc, fit.conditional_r_squared, fit.marginal_r_squared) == pytest.approx((share, share, 0))


def test_the_origin_of_a_random_slope_changes_no_likelihood(analyse):
    plain, far = (analyse({"models": FULL}, **ROWS | {"x": ROWS["x"] + shift}).reported for shift in (0, 2000))
    assert (far.fit.aic, far.fit.icc) == pytest.approx((plain.fit.aic, plain.fit.icc))


def test_a_new_group_is_flagged_and_less_certain(analyse, report_text):
    spec = {"models": "y ~ x + (1 | g)", "predict": {"columns": {"x": [0, 0], "g": ["2", "other"]}}}
    columns = analyse(spec, **ROWS).predictions.columns
    assert columns["new_group"].tolist() == [False, True]
    known, new = columns["pred_high"] - columns["pred_low"]
    assert new > 1.1 * known
    assert "new group" in report_text(spec, **ROWS)


def test_a_singular_fit_is_a_finding(analyse):
    y = ROWS["y"] - (np.bincount(ROWS["g"] - 1, ROWS["y"]) / np.bincount(ROWS["g"] - 1))[ROWS["g"] - 1]
    found = analyse({"models": "y ~ (1 | g)"}, y=y, g=ROWS["g"])
    assert found.reported.random[0].sd == 0
    assert found.finding("singular_fit").facts["singular"][0]["zero"]


@pytest.mark.parametrize("code", [None, "varying_slopes", "non_linearity", "non_constant_variance"])
def test_each_fault_is_found(analyse, code):
    rng = np.random.default_rng(4)
    x, g = rng.uniform(-2, 2, 300), np.repeat(range(25), 12)
    faults = {"varying_slopes": x * rng.normal(size=25)[g], "non_linearity": x**2 / 2}
    noise = rng.normal(size=300) * (np.exp(x / 2) if code == "non_constant_variance" else 1)
    y = x + rng.normal(size=25)[g] + faults.get(code, 0) + noise
    raised = [
        one.code for one in analyse({"models": "y ~ x + (1 | g)"}, x=x, y=y, g=g).findings if one.severity != "note"
    ]
    assert code in raised if code else not raised


def test_repeated_units_are_offered_a_random_intercept(analyse):
    found = analyse({"models": "y ~ x"}, x=ROWS["x"], y=ROWS["y"] + ROWS["g"], subject=ROWS["g"])
    assert "(1 | subject)" in str(found.advice)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"formula": "y ~ x + (1 | id)"}, "cannot be told from the errors"),
        ({"formula": "y ~ h + (1 | h)"}, "both as a fixed factor"),
        ({"formula": "y ~ x + (0 | g)"}, "needs 1 or predictors"),
        ({"formula": "y ~ x + (. | g)"}, "has a dot"),
        ({"formula": "sqrt(g) ~ x + (1 | g)"}, "did not converge"),
        ({"formula": "g > 7 ~ x + (1 | g)", "family": "binomial"}, "never varies within a group"),
        ({"formula": "x > 0 ~ x + (1 | g)", "family": "binomial"}, "no finite estimates"),
        ({"formula": "count ~ x + (1 | g)", "family": "quasipoisson"}, "gaussian, binomial or poisson"),
        ({"formula": "y ~ x + (1 | g)", "std_errors": "HC3"}, "does not apply"),
    ],
)
def test_what_cannot_be_fitted_is_refused(analyse, keys, message):
    with pytest.raises(InputError, match=message):
        analyse({"models": {"main": keys}}, **ROWS, id=np.arange(150))


def test_a_gap_between_levels_has_its_own_degrees_of_freedom(analyse):
    found = analyse({"models": {"main": {"formula": "y ~ f + (1 | g)", "means": "f"}}}, **ROWS)
    gap = found.interpretation.effects[0].changes[0].size
    pair = found.reported.means["f"].pairs[0]
    assert gap.high - gap.value == pytest.approx(critical(0.95, pair.df) * pair.std_error)
