"""Influential rows in the kinds of model that have no Cook's distance."""

import numpy as np
import pytest
from scipy.special import expit

MODELS = {
    "mixed": {"formula": "y ~ x + z + (1 | g)"},
    "mixed counts": {"formula": "count ~ x + z + (1 | g)", "family": "poisson"},
    "mixed events": {"formula": "event ~ x + z + (1 | g)", "family": "binomial"},
    "absorbed": {"formula": "y ~ x + z", "absorb": "g"},
    "clustered": {"formula": "y ~ x + z", "absorb": "g", "std_errors": {"cluster": "g"}},
    "instruments": {"formula": "y ~ x + z", "instruments": {"z": "w"}},
    "cox": {"formula": "Surv(time, event) ~ x + z"},
}


def clean(seed, n=120):
    rng = np.random.default_rng(seed)
    g, x, w = np.arange(n) // 6, rng.normal(size=n), rng.normal(size=n)
    z = w + rng.normal(size=n) / 2
    mean = 0.6 * x + 0.3 * z + rng.normal(size=n // 6)[g] / 2
    outcomes = {
        "y": mean + rng.normal(size=n),
        "count": rng.poisson(np.exp(mean)),
        "event": rng.binomial(1, expit(mean)),
    }
    return {"g": g, "x": x, "z": z, "w": w, "time": rng.exponential(np.exp(-mean)), **outcomes}


def with_slip(data):
    data["x"][7], data["y"][7], data["count"][7], data["event"][7], data["time"][7] = 25, -3, 0, 0, 50
    return data


def slope(analysis):
    return next(row for row in analysis.reported.coefficients if row.term == "x")


@pytest.mark.parametrize("kind", MODELS)
def test_a_row_that_drags_a_slope_is_named_with_the_slope_without_it(analyse, kind):
    data, spec = with_slip(clean(1)), {"models": {"m": MODELS[kind]}}
    whole, without = analyse(spec, **data), analyse(spec, **{name: np.delete(one, 7) for name, one in data.items()})
    facts = whole.finding("influential_rows").facts
    assert facts["names"] == ["8"]
    assert facts["change"]["swayed"]["x"] == pytest.approx(
        [slope(whole).estimate, slope(without).estimate, slope(without).p_value], rel=1e-4
    )


@pytest.mark.parametrize("kind", ["mixed", "absorbed", "cox"])
def test_page_one_gives_the_estimate_without_the_row(report_text, kind):
    text = report_text({"models": {"m": MODELS[kind]}}, **with_slip(clean(1)))
    assert "Row 8, where x is 25," in text
    assert "ithout row 8, " in text or "turns on row 8" in text
    assert "Cook" not in text


@pytest.mark.parametrize("kind", ["mixed", "absorbed", "cox"])
@pytest.mark.parametrize("n", [30, 120])
def test_clean_data_seldom_fail(analyse, kind, n):
    found = [analyse({"models": {"m": MODELS[kind]}}, **clean(seed, n)) for seed in range(20)]
    assert sum(one.finding("influential_rows") is not None for one in found) <= 2


@pytest.mark.parametrize("kind", ["mixed", "absorbed", "cox"])
def test_units_and_row_order_change_nothing(analyse, kind):
    data, spec = with_slip(clean(2)), {"models": {"m": MODELS[kind]}}
    other = {name: values[::-1] for name, values in {**data, "x": data["x"] * 1e4, "y": data["y"] / 50}.items()}
    first, second = (analyse(spec, **one).finding("influential_rows").facts for one in (data, other))
    assert (first["names"], second["names"]) == (["8"], ["113"])
    assert first["dfbetas"] == pytest.approx(second["dfbetas"], rel=1e-4)


def test_a_slope_that_differs_by_group_is_refitted_before_it_is_advised(analyse, report_text):
    data = clean(3, 180)
    data["y"] += data["x"] * (np.random.default_rng(0).normal(size=30)[data["g"]] * 1.5 - 0.1)
    spec = {"models": "y ~ x + z + (1 | g)"}
    trial = analyse(spec, **data).finding("varying_slopes").facts["trial"]
    own = slope(analyse({"models": "y ~ x + z + (x | g)"}, **data))
    assert trial["after"] == pytest.approx({"estimate": own.estimate, "p_value": own.p_value})
    assert "Once it is allowed to differ, its direction is unclear" in report_text(spec, **data)


def test_a_value_that_logs_cannot_tame_is_called_a_possible_error(report_text):
    rng = np.random.default_rng(4)
    data = {name: rng.normal(size=200) for name in "abcde"} | {"age": rng.integers(18, 76, 200).astype(float)}
    data["y"] = data["a"] - data["age"] / 30 + rng.normal(size=200)
    data["age"][9] = 5555
    text = report_text({"models": "y ~ age + a + b + c + d + e"}, **data)
    assert "Row 10, where age is 5,555 and no other row is above 75, may hold an error." in text
    assert "log scale" not in text


@pytest.mark.parametrize("kind", ["mixed", "absorbed", "cox"])
@pytest.mark.parametrize("term", ["scale(x)", "poly(x, 1)"])
def test_a_term_that_the_refit_learns_afresh_is_compared_in_one_unit(analyse, kind, term):
    data, model = with_slip(clean(1)), MODELS[kind]
    models = (model, model | {"formula": model["formula"].replace("~ x", f"~ {term}")})
    plain, learnt = (
        analyse({"models": {"m": one}}, **data).finding("influential_rows").facts["change"] for one in models
    )
    assert learnt["after"] / learnt["before"] == pytest.approx(plain["after"] / plain["before"], rel=1e-4)
    assert learnt["swayed"][term][2] == pytest.approx(plain["swayed"]["x"][2], rel=1e-2)


@pytest.mark.parametrize("kind", ["mixed", "cox"])
def test_a_curve_that_one_slip_makes_is_put_down_to_it(analyse, kind):
    found = analyse({"models": {"m": MODELS[kind]}}, **with_slip(clean(1)))
    assert found.reported.diagnostics.check("non_linearity").facts["cause"] == "influential_rows"
    assert not found.finding("non_linearity")


def test_a_cox_refit_with_no_finite_estimate_is_not_quoted(report_text):
    data = clean(6, 204)
    data["a"] = (np.arange(204) < 40).astype(int)
    data["event"] = np.where(data["a"], np.arange(204) < 2, 1)
    text = report_text({"models": "Surv(time, event) ~ a + z"}, **data)
    assert "ithout row" not in text
    assert "Only two events occurred where a is 1" in text
