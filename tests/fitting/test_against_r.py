"""Every number here comes from expected.R."""

import numpy as np

from reportgen.models.glm import anova, compare_nested, summarize
from reportgen.resampling.folds import Folds
from tests.fitting.support import DATA, TABLE, cases, close, cross_validate, fit_case


@cases("summaries")
def test_summary(case):
    result = summarize(fit_case(case), 0.95)
    assert result.summary.split("\n\n", 1)[1] == case["text"]
    assert [row.term for row in result.coefficients] == case["names"]
    close([row.estimate for row in result.coefficients], case["estimates"])
    close([row.std_error for row in result.coefficients], case["errors"])
    if result.fit.df_residual:
        close([result.fit.aic, result.fit.bic], [case["aic"], case["bic"]])


@cases("tests")
def test_terms_in_order_and_after_the_rest(case):
    tables = anova(fit_case(case))
    close([row.p_value for row in tables.type1[:-1]], case["type1"], rtol=1e-5)
    # For an F test of a GLM, car takes the dispersion from one more round of weights than summary() does.
    exact = tables.test != "F" or not case["options"] or "family" not in case["options"]
    close([row.p_value for row in tables.type2[:-1] if row.df], case["type2"], rtol=1e-5 if exact else 2e-3)


@cases("tests")
def test_intervals_and_leverage(case):
    fit = fit_case(case)
    result = summarize(fit, 0.95)
    assert result.intervals == ("wald" if fit.least_squares else "profile")
    errors = np.array([row.std_error for row in result.coefficients])
    got = [[row.conf_low for row in result.coefficients], [row.conf_high for row in result.coefficients]]
    # R reads a profile's limits off a spline through a few points.
    close(got / errors, np.array(case["limits"], dtype=float) / errors, atol=0 if fit.least_squares else 1e-3)
    close(fit.leverage[fit.working_weights > 0], case["leverage"])


@cases("robust")
def test_robust_errors(case):
    fit = fit_case(case)
    result, tables = summarize(fit, 0.95), anova(fit)
    close([row.std_error for row in result.coefficients], case["errors"])
    close(result.fit.f_statistic if fit.least_squares else fit.joint_test(slice(1, None))[0], case["overall"])
    assert (tables.test, result.intervals) == ("wald", "wald")
    close([row.statistic / (1 if tables.statistic == "F" else row.df) for row in tables.type2[:-1]], case["type2"])


@cases("folds")
def test_k_fold(case):
    (result,) = cross_validate([fit_case(case).candidate], TABLE, Folds(DATA["fold"]))
    close(result.predictions, case["k_fold"])
    for ours, theirs in zip(result.coefficients, case["coefficients"], strict=True):
        assert list(ours) == list(theirs)
        close(list(ours.values()), list(theirs.values()), atol=1e-7)


@cases("folds")
def test_leave_one_out(case):
    (result,) = cross_validate([fit_case(case).candidate], TABLE, Folds(np.arange(len(TABLE)), "loo"))
    close(result.predictions, case["loo"])


@cases("nested")
def test_nested_in_either_order(case):
    small, large = fit_case(case), fit_case(case, case["larger"])
    close([compare_nested(small, large).p_value, compare_nested(large, small).p_value], [case["p_value"]] * 2, 1e-5)


@cases("smooths")
def test_smooths_follow_mgcv(case):
    fit = fit_case(case)
    share = 1e-3 if fit.least_squares else 0.05  # for a GLM, mgcv's criterion is not quite the working model's
    close(fit.fitted, case["fitted"], rtol=0, atol=share * fit.response.std())
    close(fit.contrast(fit.design.matrix(TABLE))[1], case["errors"], rtol=4 * share)
    close([fit.df_model, fit.leverage.sum()], [case["edf"]] * 2, rtol=4 * share)
