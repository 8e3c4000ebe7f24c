"""Left sides: undoing transforms, naming the event, and refusing what a family cannot take."""

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.models.glm import check_responses, fit_all, summarize
from tests.fitting.support import DATA, TABLE, candidates_of, close, fitted, table_of

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("left", "name"),
    [
        ("log(y)", "log"),
        ("log10(y)", "log"),
        ("log(y, base = 3)", "log"),
        ("log2(y / 1000)", "log"),
        ("log1p(y)", "log1p"),
        ("log(1 + y)", "log1p"),
        ("log(y + 0.5 + 2)", "shifted_log"),
        ("sqrt(y)", "sqrt"),
        ("I(1 / y)", "reciprocal"),
        ("I(y^-1)", "reciprocal"),
        ("I(y^(1/3))", "power"),
        ("I(y^2)", "power"),
        ("I(100 / y)", "other"),
        ("I((y^0.3 - 1) / 0.3)", "other"),
        ("exp(y / 10)", "other"),
        ("I((y - 3)^3)", "other"),
        ("I(5 - y * 2)", "linear"),
        ("-y", "linear"),
        ("scale(y)", "linear"),
        ("I((y - mean(y)) / sd(y))", "linear"),
    ],
)
def test_transform_is_undone(left, name):
    fit = fitted(TABLE, f"{left} ~ x")
    assert fit.transform.name == name
    close(fit.to_response(fit.response), DATA["y"], rtol=1e-10)
    close(fit.observed(TABLE.take(slice(3))), DATA["y"][:3], rtol=0)
    bands = fit.intervals(TABLE, 0.95)
    ends = np.array([bands[key] for key in ("pred_low", "conf_low", "fit", "conf_high", "pred_high")])
    assert (ends[:-1] <= ends[1:]).all()


@pytest.mark.parametrize(
    ("left", "scale", "observed"),
    [
        ("y / x", "y/x", DATA["y"] / DATA["x"]),
        ("log(y / x)", "y/x", DATA["y"] / DATA["x"]),
        ("z^2", "z^2", DATA["z"] ** 2),
    ],
)
def test_what_cannot_be_undone_is_itself_predicted(left, scale, observed):
    fit = fitted(TABLE, f"{left} ~ w")
    assert summarize(fit, 0.95).scale == scale
    close([fit.observed(TABLE), fit.to_response(fit.response)], [observed] * 2)


def test_scales_that_differ_are_not_compared():
    with pytest.raises(InputError, match=r'models.m1: this model predicts "y/x" and m0 predicts "y"'):
        fit_all(candidates_of(TABLE, "log(y) ~ z", "y / x ~ z"), TABLE)


@pytest.mark.parametrize("rows", [60, 5000])
@pytest.mark.parametrize("left", ["log10(y)", "log1p(y)", "sqrt(y)"])
def test_smearing_averages_the_inverse_over_the_residuals(left, rows):
    x, noise = np.random.default_rng(1).normal(size=(2, rows))
    fit = fitted(table_of(x=x, y=np.exp(2 + x / 3 + noise / 2)), f"{left} ~ x", smearing=True)
    want = [fit.transform.inverse(eta + fit.residuals()).mean() for eta in fit.linear[:20]]
    close(fit.predict(fit.table)[:20], want, rtol=1e-5)
    assert summarize(fit, 0.95).smearing


@pytest.mark.parametrize(
    ("left", "event"),
    [("answer", "yes"), ("yes", "1"), ("factor(yes)", "1"), ("yes > 0", "TRUE"), ("cbind(yes, 1 - yes)", "yes")],
)
def test_the_event_is_named_and_the_same_on_any_rows(left, event):
    fit = fitted(TABLE, f"{left} ~ x", family="binomial")
    assert summarize(fit, 0.95).event == event
    close(fit.coefficients, fitted(TABLE, "yes ~ x", family="binomial").coefficients)
    assert (fit.observed(TABLE.take(DATA["yes"] == 1)) == 1).all()


@pytest.mark.parametrize(
    ("left", "family", "message"),
    [
        ("answer", "gaussian", r'"answer" has 2 levels \(no, yes\). Set `family: binomial`'),
        ("g", "binomial", r'takes two levels, but the response "g" has 3 levels'),
        ("I(yes + 1)", "binomial", r"from 0 to 1.*is 2 in row \d+ .*== 2 on the left"),
        ("I(x / 10)", "binomial", "whole counts.*quasibinomial"),
        ("I(yes * 0)", "binomial", "is 0 in every row"),
        ("cbind(wins, 3 - wins)", "binomial", r'zero or more, but "3 - wins" is -\d'),
        ("cbind(wins, trials)", "poisson", "must be one column"),
        ("y", "poisson", r'poisson family takes whole counts, but the response "y" is .* in row 1 .*quasipoisson'),
        ("z", "quasipoisson", 'zero or more, but the response "z" is -'),
        ("y", "negative_binomial", "whole counts"),
        ("yes", "gamma", 'gamma family takes positive values, but the response "yes" is 0'),
    ],
)
def test_response_is_refused_by_name(left, family, message):
    candidates = candidates_of(TABLE, f"{left} ~ h", family=family)
    for step in (fit_all, check_responses):
        with pytest.raises(InputError, match=f"^models.m0: .*{message}"):
            step(candidates, TABLE)


@pytest.mark.parametrize(("weights", "message"), [("z", "zero or more"), ("g", "not numbers"), ("none", "above zero")])
def test_weights_are_refused(weights, message):
    with pytest.raises(InputError, match=message):
        fitted(table_of(**DATA, none=np.zeros(len(TABLE))), "y ~ x", weights=weights)


@pytest.mark.parametrize("left", ["I(y / sd(y))", "I(y / IQR(y))", "I(y - mad(y))", "I(y / quantile(y, 0.9))"])
def test_any_summary_on_the_left_is_undone(analyse, left):
    x = np.arange(40.0)
    columns = {"x": x, "y": 5 + x + np.random.default_rng(1).normal(size=40)}
    plain, changed = (
        analyse(
            {"models": f"{side} ~ x", "evaluation": {"split": 0.7, "cross_validation": 4}}, **columns
        ).winner.metrics
        for side in ("y", left)
    )
    assert (changed.cv.rmse, changed.test.rmse) == pytest.approx((plain.cv.rmse, plain.test.rmse))
