"""Verdicts and remedies suit the model, and do not depend on what should not matter."""

import numpy as np
import pytest
from scipy.special import expit

from tests.checks.test_simulations import autoregressive, clean, with_outlier

STATISTICS = ("reset", "breusch_pagan", "shapiro_wilk", "durbin_watson")


def numbers(diagnostics, names=STATISTICS):
    tests = [getattr(diagnostics, name) for name in names]
    values = [value for test in tests for value in (test.statistic, test.p_value)]
    return [*values, diagnostics.max_cooks_distance, *(item.gvif for item in diagnostics.vif)]


def test_units_change_nothing(examine, rng):
    data = clean(rng, 80)
    scaled = {**data, "x": 1e-9 * data["x"], "z": 1e4 + data["z"], "y": 1e14 * (data["y"] + 50)}
    assert numbers(examine("y ~ x + z + g", scaled)[0]) == pytest.approx(numbers(examine("y ~ x + z + g", data)[0]))


def test_row_order_changes_nothing_once_time_is_named(examine, rng):
    data, order = {**clean(rng, 80), "t": np.arange(80)}, rng.permutation(80)
    shuffled = {name: values[order] for name, values in data.items()}
    first, second = (examine("y ~ x + g", rows, evaluation={"time": "t"})[0] for rows in (data, shuffled))
    assert numbers(second) == pytest.approx(numbers(first))


def test_rows_of_zero_weight_count_for_nothing(examine, rng):
    data = {**with_outlier(clean(rng, 80)), "w": np.where(np.arange(80) % 5, rng.uniform(1, 2, 80), 0)}
    without = {name: values[data["w"] > 0] for name, values in data.items()}
    model = {"formula": "y ~ x + z", "weights": "w"}
    assert numbers(examine(model, data)[0]) == pytest.approx(numbers(examine(model, without)[0]))


def test_cell_means_are_checked_like_contrasts(examine, rng):
    data = clean(rng, 80)
    data["x"] += 100
    contrasts, means = (examine(formula, data)[0] for formula in ("y ~ g + x + z", "y ~ 0 + g + x + z"))
    assert numbers(means)[:9] == pytest.approx(numbers(contrasts)[:9])
    assert [item.gvif for item in means.collinearity] == pytest.approx([item.gvif for item in contrasts.collinearity])


@pytest.mark.parametrize("formula", ["y ~ x + I(x^2) + z", "y ~ x + square + z", "y ~ x * z", "y ~ x * g + z"])
def test_powers_and_products_are_no_collinearity(examine, rng, formula):
    data = clean(rng, 100)
    diagnostics, findings = examine(formula, {**data, "x": data["x"] + 20}, data={"derive": {"square": "x^2"}})
    assert max(item.gvif for item in diagnostics.vif) > 50
    assert "collinearity" not in findings


def test_collinearity_names_the_pair(examine, rng):
    data = clean(rng, 100)
    facts = examine("y ~ x + g + z", {**data, "z": data["x"] + data["z"] / 9})[1]["collinearity"].facts
    assert {facts["term"], facts["partner"]} == set(facts["columns"]) == {"x", "z"}


def test_remedies_for_uneven_spread_work_and_are_not_repeated(examine, rng):
    x = rng.uniform(0, 3, 300)
    data = {"x": x, "y": np.exp(x + rng.normal(size=300) / 3), "w": np.exp(-2 * x)}
    assert examine("y ~ poly(x, 3)", data)[1]["non_constant_variance"].facts["fix"]["new"] == "log(y)"
    assert "non_constant_variance" not in examine("log(y) ~ x", data)[1]
    assert "non_constant_variance" not in examine({"formula": "y ~ poly(x, 3)", "weights": "w"}, data)[1]
    assert "fix" not in examine("sqrt(y) ~ poly(x, 3)", data)[1]["non_constant_variance"].facts
    robust, findings = examine({"formula": "y ~ poly(x, 3)", "std_errors": "HC3"}, data)
    assert robust.check("non_constant_variance").verdict == "handled"
    assert "non_constant_variance" not in findings


def test_a_logarithm_that_does_not_help_is_not_advised(examine, rng):
    x = rng.uniform(0, 1, 300)
    data = {"x": x, "y": 30 + 40 * x + rng.normal(size=300) * (6 - 5 * x)}
    assert "fix" not in examine("y ~ x", data)[1]["non_constant_variance"].facts


def test_a_spread_that_rises_and_falls_is_found_and_measured(examine, rng):
    x = rng.uniform(-2, 2, 200)
    diagnostics, findings = examine("y ~ x", {"x": x, "y": x + rng.normal(size=200) * np.where(abs(x) < 1, 6, 1)})
    assert diagnostics.breusch_pagan.p_value > 0.05
    finding = findings["non_constant_variance"]
    assert finding.severity == "warning"
    assert finding.facts["spread"]["high"] == pytest.approx(6, rel=0.3)


@pytest.mark.parametrize(
    ("formula", "missed", "new"),
    [
        ("y ~ x + z", lambda x, z: z**2, "I(z^2)"),
        ("y ~ x + z", lambda x, z: 3 * x + x * z, "x:z"),
        ("y ~ x + z", lambda x, z: 9 * x - 3 * z + z**2, "I(z^2)"),
        ("y ~ x * z", lambda x, z: z**2, "I(z^2)"),
        ("y ~ x + poly(z, 2)", lambda x, z: 3 * np.tanh(3 * z), "s(z)"),
        ("y ~ x + size", lambda x, z: 0, "log(size)"),
    ],
)
def test_the_advised_term_removes_the_curvature(examine, rng, formula, missed, new):
    x, z = rng.normal(size=(2, 400))
    data = {"x": x, "z": z, "size": np.exp(z), "y": x + 3 * z + missed(x, z) + rng.normal(size=400)}
    fix = examine(formula, data)[1]["non_linearity"].facts["fix"]
    assert (fix["new"], fix["passes"]) == (new, True)
    mended = formula.replace(fix["old"], new) if fix["old"] else f"{formula} + {new}"
    assert "non_linearity" not in examine(mended, data)[1]


def test_remedies_for_many_rows_are_tried_on_a_sample(examine, rng):
    x = rng.normal(size=8000)
    fix = examine("y ~ x", {"x": x, "y": x + x**2 + rng.normal(size=8000)})[1]["non_linearity"].facts["fix"]
    assert (fix["new"], fix["sampled"]) == ("I(x^2)", True)


def test_a_missing_intercept_is_not_called_curvature(examine, rng):
    x = rng.uniform(1, 5, 60)
    data = {"x": x, "y": 40 - 5 * x + rng.normal(size=60)}
    findings = examine("y ~ 0 + x", data)[1]
    assert list(findings) == ["missing_intercept"]
    assert findings["missing_intercept"].severity == "serious"
    assert findings["missing_intercept"].facts["intercept"] == pytest.approx(np.polyfit(x, data["y"], 1)[1])
    assert (
        examine("y ~ 0 + x", {"x": x, "y": 5 * x + rng.normal(size=60)})[0].check("missing_intercept").verdict
        == "passed"
    )


def test_rows_that_mask_one_another_are_found_together(examine, rng):
    x = np.r_[rng.uniform(0, 10, 36), 14, 14.2, 14.4, 14.6]
    y = x + rng.normal(size=40) - 10 * (x > 12)
    diagnostics, findings = examine("y ~ x", {"x": x, "y": y})
    assert diagnostics.max_cooks_distance < 1
    assert list(findings) == ["influential_rows"]
    facts = findings["influential_rows"].facts
    assert facts["together"]
    assert sorted(facts["names"]) == ["37", "38", "39", "40"]
    assert facts["change"]["after"] == pytest.approx(np.polyfit(x[:36], y[:36], 1)[0])
    assert diagnostics.check("non_linearity").facts["cause"] == "influential_rows"


def test_the_end_of_a_missed_curve_is_not_blamed_on_its_rows(examine, rng):
    x = np.arange(25.0)
    findings = examine("y ~ x", {"x": x, "y": np.exp(x / 3 + rng.normal(size=25) / 20)})[1]
    assert findings["non_linearity"].facts["fix"]["new"] == "log(y)"
    assert "influential_rows" not in findings or findings["influential_rows"].facts["fix"]["new"] == "log(y)"


def test_a_table_of_counts_is_judged_by_its_cases(examine):
    data = {"y": [1, 0] * 6, "a": list("ppqq") * 3, "b": list("uuuuvvvvwwww")}
    counts = [300, 100, 100, 300, 200, 200, 200, 200, 210, 190, 195, 205]
    diagnostics, findings = examine(
        {"formula": "y ~ a + b", "family": "binomial", "weights": "n"}, {**data, "n": counts}
    )
    assert diagnostics.trials == sum(counts)
    assert list(findings) == ["unequal_slopes"]
    assert diagnostics.check("overdispersion").facts["cause"] == "unequal_slopes"
    assert findings["unequal_slopes"].facts["interaction"] == ["a", "b"]
    grouped = {"a": data["a"][::2], "b": data["b"][::2], "yes": counts[::2], "no": counts[1::2]}
    pooled, _ = examine({"formula": "cbind(yes, no) ~ a + b", "family": "binomial"}, grouped)
    assert diagnostics.overdispersion.statistic == pytest.approx(pooled.overdispersion.statistic)
    assert pooled.check("too_few_rows") is None


def repeated(rng, spread):
    """Thirty animals, each measured six times, in no order."""
    animal = rng.permutation(np.repeat(np.arange(30), 6))
    x = rng.normal(size=30)[animal]
    return {"x": x, "tag": animal, "y": x + spread * rng.normal(size=30)[animal] + rng.normal(size=180)}


def test_repeated_measurements_are_found_in_a_column_that_the_model_does_not_use(examine, analyse, rng):
    data = repeated(rng, 1.5)
    finding = examine("y ~ x", data)[1]["serial_correlation"]
    assert (finding.severity, finding.facts["unit"], finding.facts["units"]) == ("warning", "tag", 30)
    plain, clustered = (
        analyse({"models": {"main": {"formula": "y ~ x", "std_errors": errors}}}, **data).reported
        for errors in ("classical", {"cluster": "tag"})
    )
    widening = clustered.coefficients[1].std_error / plain.coefficients[1].std_error
    assert finding.facts["widening"] == pytest.approx(widening)
    assert clustered.diagnostics.check("serial_correlation").verdict == "handled"


def test_units_without_an_effect_and_unused_measurements_raise_nothing(examine, rng):
    assert "serial_correlation" not in examine("y ~ x", repeated(rng, 0))[1]
    x, age = rng.normal(size=300), rng.integers(20, 45, 300)
    assert "serial_correlation" not in examine("y ~ x", {"x": x, "age": age, "y": x + age + rng.normal(size=300)})[1]


@pytest.mark.parametrize("keys", ["x", "xg", "y"])
def test_the_order_of_a_sorted_file_is_no_evidence(examine, rng, keys):
    data = clean(rng, 150)
    data["y"] += 3 * (data["g"] == "c") + 3 * np.sin(4 * data["x"])
    order = np.lexsort([data[key] for key in keys])
    diagnostics, findings = examine("y ~ x", {name: values[order] for name, values in data.items()})
    assert diagnostics.durbin_watson.p_value < 0.001
    assert diagnostics.check("serial_correlation").verdict == "untested"
    assert "serial_correlation" not in findings


def test_a_rising_year_among_the_predictors_is_the_time(examine, rng):
    data = {"year": np.arange(1950, 2020), "y": np.arange(70) + autoregressive(rng, 70, 0.8)}
    assert examine("y ~ year", data)[1]["serial_correlation"].facts["time"] == "year"


def test_clustered_errors_allow_for_correlation_within_groups(examine, rng):
    shop = np.repeat([f"shop {number}" for number in range(30)], 10)
    x = rng.normal(size=300)
    data = {"x": x, "shop": shop, "y": x + np.repeat(rng.normal(size=30), 10) * 2 + rng.normal(size=300)}
    assert examine("y ~ x", data)[1]["serial_correlation"].facts["unit"] == "shop"
    clustered, _ = examine({"formula": "y ~ x", "std_errors": {"cluster": "shop"}}, data)
    assert clustered.check("serial_correlation").verdict == "handled"


def test_a_panel_is_followed_through_time_within_each_group(examine, rng):
    errors = np.column_stack([autoregressive(rng, 20, 0.8) for _ in range(20)]).ravel()
    x = rng.normal(size=400)
    data = {"x": x, "y": x + errors, "week": np.repeat(np.arange(20), 20), "shop": np.tile(np.arange(20), 20)}
    _, findings = examine("y ~ x + factor(shop)", data, evaluation={"time": "week"})
    assert findings["serial_correlation"].facts["unit"] == "shop"


def test_the_advised_filter_gives_the_promised_coefficient(examine, analyse, rng):
    data = {**with_outlier(clean(rng, 60)), "plot name": [f'plot "{row}"' for row in range(60)]}
    facts = examine("y ~ x + z", data, data={"id": "plot name"})[1]["influential_rows"].facts
    assert facts["names"] == ['plot "0"']
    refitted = analyse({"models": {"main": "y ~ x + z"}, "data": {"filter": facts["filter"]}}, **data)
    estimates = {row.term: row.estimate for row in refitted.reported.coefficients}
    assert estimates[facts["change"]["term"]] == pytest.approx(facts["change"]["after"])


def test_rows_are_numbered_as_read(examine, rng):
    data = {name: values[::-1].copy() for name, values in with_outlier(clean(rng, 60)).items()}
    data["z"][:3] = np.nan
    assert examine("y ~ x + z", data)[1]["influential_rows"].facts["names"] == ["60"]


def test_leverage_of_one_matters_for_a_slope_but_not_for_a_lone_level(examine, rng):
    data = clean(rng, 40)
    data["g"][0] = "d"
    assert examine("y ~ x + g", data)[0].check("influential_rows").facts["lone"] == 1
    _, findings = examine("y ~ x + z", {**data, "z": np.eye(40)[4]})
    assert findings["influential_rows"].facts["names"] == ["5"]


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_separation_complete_partial_and_absent(examine, rng, link):
    model = {"formula": "y ~ x + z", "family": "binomial", "link": link}
    x, z = np.resize(np.arange(-4.0, 5), 90), rng.normal(size=90)
    complete = examine(model, {"x": x, "z": z, "y": x > 0})[1]
    assert list(complete) == ["separation"]
    assert complete["separation"].facts["complete"]
    partial = examine(model, {"x": x, "z": z, "y": np.where(x == 0, np.arange(90) % 2, x > 0)})[1]["separation"]
    assert (partial.facts["rows"], partial.facts["terms"]) == (80, ["x"])
    far = np.where(np.arange(90) == 0, -40, x)
    assert "separation" not in examine(model, {"x": far, "z": z, "y": rng.random(90) < expit(far)})[1]


def test_a_level_of_zero_counts_is_separation(examine, rng):
    data = clean(rng, 90, "poisson")
    _, findings = examine({"formula": "y ~ x + g", "family": "poisson"}, {**data, "y": data["y"] * (data["g"] != "b")})
    assert findings["separation"].facts["terms"] == ["gb"]


def test_the_advised_families_allow_for_overdispersion(examine, rng):
    x = rng.normal(size=300)
    data = {"x": x, "y": rng.poisson(rng.gamma(2, np.exp(1 + x / 2)))}
    families = ("poisson", "quasipoisson", "negative_binomial")
    checks = [examine({"formula": "y ~ x", "family": name}, data)[0].check("overdispersion") for name in families]
    assert [check.verdict for check in checks] == ["failed", "handled", "passed"]


@pytest.mark.parametrize("family", ["binomial", "poisson", "gamma", "negative_binomial"])
def test_quantile_residuals_of_a_right_model_are_standard_normal(examine, rng, family):
    x = rng.normal(size=1500)
    mean = np.exp(x / 2)
    y = {
        "binomial": rng.binomial(6, expit(x)),
        "poisson": rng.poisson(mean),
        "gamma": rng.gamma(3, mean / 3),
        "negative_binomial": rng.poisson(rng.gamma(2, mean / 2)),
    }[family]
    model = {"formula": "y ~ x", "family": family, "link": "log"}
    if family == "binomial":
        model = {"formula": "cbind(y, 6 - y) ~ x", "family": family}
    quantiles = examine(model, {"x": x, "y": y})[0].views.quantiles
    assert np.abs(quantiles.y - quantiles.x)[50:-50].max() < 0.15


def test_small_errors_far_from_zero_are_no_perfect_fit(examine, rng):
    x = rng.normal(size=50)
    assert "perfect_fit" not in examine("y ~ x", {"x": x, "y": 1e14 + 5 * (x + rng.normal(size=50))})[1]
    assert "perfect_fit" in examine("y ~ x", {"x": x, "y": 1e6 + 5 * x})[1]
