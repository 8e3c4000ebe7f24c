"""A failed check names the right cause, and changes the claims that it undermines."""

import re

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit


@pytest.fixture
def swapped(rng):
    height = rng.normal(170, 9, 150).round()
    weight = (0.8 * height - 70 + rng.normal(0, 6, 150)).round()
    height[11], weight[11] = weight[11], height[11]
    return {"height": height, "weight": weight}


def test_a_slip_in_one_row_is_not_called_curvature(examine, report_text, swapped):
    assert list(examine("weight ~ height", swapped)[1]) == ["influential_rows"]
    slope = np.polyfit(*(np.delete(values, 11) for values in swapped.values()), 1)[0]
    text = report_text({"models": "weight ~ height"}, **swapped)
    assert f"Without row 12, that becomes {10 * slope:.2f} higher, and the direction is clear" in text
    assert "Highlighted points" in text


def test_a_row_that_moves_no_slope_is_judged_by_the_error(report_text, rng):
    x = np.linspace(-1, 1, 101)
    y = x + rng.normal(size=101)
    y[50] += 12
    said = r"Row 51, where y is [\d.]+, is an outlier: without that row, the residual SD falls by"
    assert re.search(said, report_text({"models": "y ~ x"}, x=x, y=y))


def test_a_difference_that_overdispersion_accounts_for_is_not_claimed(examine, report_text, rng):
    data = {"g": np.resize(list("abcde"), 200), "y": rng.poisson(rng.gamma(1, 40, 200))}
    model = {"formula": "y ~ g", "family": "poisson"}
    facts = examine(model, data)[1]["overdispersion"].facts
    groups = [data["y"][data["g"] == level] for level in "abcde"]
    logs = np.log([y.mean() for y in groups])
    weights = np.array([40 * y.mean() ** 2 / y.var(ddof=1) for y in groups])  # HC2, for groups of 40
    wald = weights @ (logs - np.average(logs, weights=weights)) ** 2
    assert facts["unclear"] == {"g": pytest.approx(stats.chi2.sf(wald, 4), rel=1e-3)}
    text = report_text({"models": {"main": model}}, **data)
    assert f"does not clearly differ among the five levels of g (corrected p = {facts['unclear']['g']:.2f})" in text


@pytest.fixture
def one_wide_group():
    x = np.repeat([0, 1], [180, 20])
    return {"x": x, "y": 0.9 * x + np.resize([-1.5, -0.5, 0.5, 1.5], 200) * (0.5 + 3 * x)}


def test_a_slope_that_robust_errors_do_not_bear_out_is_not_claimed(report_text, one_wide_group):
    x, y = one_wide_group.values()
    error = np.sqrt(sum(y[x == k].var(ddof=1) / (np.sum(x == k) - 1) for k in (0, 1)))  # HC3, for two groups
    margin = stats.t.ppf(0.975, 198) * error
    text = report_text({"models": "y ~ x"}, **one_wide_group)
    assert f"direction is unclear (corrected 95% CI {margin - 0.9:.3f} lower to {margin + 0.9:.2f} higher)" in text
    assert "those marked “corrected” allow for it" in text


def test_the_table_keeps_rs_numbers_beside_the_corrected_ones(analyse, one_wide_group):
    model, usual = analyse({"models": "y ~ x"}, **one_wide_group).reported, stats.linregress(*one_wide_group.values())
    robust = analyse({"models": {"formula": "y ~ x", "std_errors": "HC3"}}, **one_wide_group).reported
    assert model.coefficients[1].p_value == pytest.approx(usual.pvalue)
    assert [row.conf_low for row in model.corrected.coefficients] == [row.conf_low for row in robust.coefficients]


def test_an_author_who_names_the_errors_keeps_them(report_text, one_wide_group):
    text = report_text({"models": {"formula": "y ~ x", "std_errors": "classical"}}, **one_wide_group)
    assert "corrected" not in text.lower()
    assert "the evidence for x is inconclusive" in text


def test_coursework_keeps_the_usual_answers_and_says_what_would_change(report_text, one_wide_group):
    text = report_text({"models": "y ~ x", "report": {"preset": "coursework"}}, **one_wide_group)
    assert "corrected" not in text.lower()
    assert re.search(r"so we reject H0\. With standard errors that allow for the failed check, however, p = 0", text)


def test_few_overdispersed_counts_are_corrected_as_quasi_poisson(analyse, rng):
    data = {"x": np.arange(40.0), "y": rng.poisson(rng.gamma(3, 10, 40))}
    ours, quasi = (analyse({"models": {"formula": "y ~ x", "family": f}}, **data) for f in ("poisson", "quasipoisson"))
    assert ours.reported.corrected.coefficients[1].p_value == pytest.approx(quasi.reported.coefficients[1].p_value)
    # The limits are those of that test, so that the two never disagree.
    slope, row = quasi.reported.coefficients[1], ours.reported.corrected.coefficients[1]
    margin = 2.024394 * slope.std_error  # qt(0.975, 38)
    assert (row.conf_low, row.conf_high) == pytest.approx((slope.estimate - margin, slope.estimate + margin))
    assert np.log(ours.interpretation.effects[0].changes[0].size.low) == pytest.approx(10 * row.conf_low)


def test_repeated_measurements_are_corrected_by_clustering(analyse, rng):
    patient = np.repeat(np.arange(30), 8)
    data = {"patient": patient, "x": patient % 2, "y": rng.normal(size=30)[patient] + rng.normal(0, 0.3, 240)}
    clustered = analyse({"models": {"formula": "y ~ x", "std_errors": {"cluster": "patient"}}}, **data).reported
    corrected = analyse({"models": "y ~ x"}, **data).reported.corrected
    assert corrected.cluster == "patient"
    assert corrected.coefficients[1].conf_low == pytest.approx(clustered.coefficients[1].conf_low)


def test_a_far_row_that_is_all_the_evidence_for_a_slope_is_named(report_text):
    x = np.append(np.linspace(-1, 1, 40), 12)
    y = 0.3 * x + np.append(np.resize([-1.2, 1.2, 0.4, -0.4], 40), 0)
    p_value = stats.linregress(x[:-1], y[:-1]).pvalue
    said = f"Row 41 lies at the edge of the data, and without it the evidence on x is inconclusive (p = {p_value:.2g})."
    assert said in report_text({"models": "y ~ x"}, x=x, y=y)


def test_a_conclusion_that_a_mended_curve_changes_is_told(report_text, rng):
    x, z = np.exp(rng.uniform(0, 5, 150)), rng.normal(size=150)
    text = report_text({"models": "y ~ x + z"}, x=x, z=z, y=4 * np.log(x) + 0.2 * z + rng.normal(0, 0.3, 150))
    assert "In a trial fit with x on a log scale, the evidence on z becomes clear." in text


def test_deaths_over_person_time_are_not_called_overdispersed(examine, rng):
    x, end = rng.normal(size=2000), rng.uniform(0, 3, 2000)
    time = rng.weibull(0.5, 2000) * np.exp(1 - x / 2)
    data = {"x": x, "y": 1 * (time < end), "t": np.minimum(time, end)}
    diagnostics, findings = examine({"formula": "y ~ x + offset(log(t))", "family": "poisson"}, data)
    assert diagnostics.overdispersion.statistic > 4
    assert "overdispersion" not in findings


def test_an_uneven_spread_that_changes_no_error_leaves_the_intervals(report_text):
    x, z = np.repeat([0, 1], 100), np.resize([-1.5, -0.5, 0.5, 1.5], 200)
    text = report_text({"models": "y ~ x"}, x=x, y=x + z * (1 + 2 * x))
    assert "Failed; standard errors change little" in text
    assert "nominal" not in text


def test_unequal_slopes_are_stated_once_with_their_direction(report_text, rng):
    x, g = rng.normal(size=90), np.resize(list("abc"), 90)
    y = x * np.resize([1, 3, 0], 90) + rng.normal(size=90)
    text = report_text({"models": "y ~ x + g"}, x=x, g=g, y=y)
    (sizes,) = re.findall(r"x is stronger where g is b than where it is c \(coefficients (\S+) and (\S+)\)", text)
    slopes = [np.polyfit(x[g == level], y[g == level], 1)[0] for level in "bc"]
    assert [float(size.replace("−", "-")) for size in sizes] == pytest.approx(slopes, rel=0.01)
    assert "misses" not in text


def test_a_unit_with_its_own_coefficient_is_not_tested(examine, rng):
    data = {"x": rng.normal(size=200), "shop": np.repeat(np.arange(20), 10), "y": rng.normal(size=200)}
    diagnostics, _ = examine({"formula": "y ~ x + factor(shop)", "std_errors": {"cluster": "shop"}}, data)
    assert diagnostics.check("serial_correlation").facts == {"basis": "clustered", "unit": "shop"}


def test_a_u_shape_gets_no_odds_ratio(report_text, rng):
    x = rng.normal(size=800)
    y = rng.binomial(1, expit(x**2 + x / 2 - 1))
    text = report_text({"models": {"main": {"formula": "y ~ x", "family": "binomial"}}}, x=x, y=y)
    assert "U-shaped, which the model’s single odds ratio does not describe" in text
    assert "for each one-unit" not in text


def test_a_small_table_is_searched_for_an_interaction(examine):
    age, exposed = np.tile(np.arange(5), 2), np.repeat([0, 1], 5)
    data = {"age": age, "exposed": exposed, "y": np.round(np.exp(3 + age / 3 + exposed * (1 - age / 4)))}
    finding = examine({"formula": "y ~ factor(age) + exposed", "family": "poisson"}, data)[1]["unequal_slopes"]
    assert (finding.severity, finding.facts["fix"]["new"]) == ("warning", "age:exposed")


@pytest.mark.parametrize(("power", "spread", "new"), [(2, 0.4, "sqrt(y)"), (-1, 0.25, "I(1/y)")])
def test_other_powers_than_the_logarithm_are_tried(examine, rng, power, spread, new):
    g = np.resize([1.5, 3, 6], 300)
    data = {"g": g, "y": (g + spread * rng.normal(size=300)) ** power}
    assert examine("y ~ factor(g)", data)[1]["non_constant_variance"].facts["fix"]["new"] == new


def test_a_sorted_cross_section_and_its_unused_columns_stay_off_page_one(report_text, rng):
    x = np.sort(rng.normal(size=120))
    data = {"x": x, "y": x + rng.normal(size=120)}
    assert "could not be checked" not in report_text({"models": "y ~ x"}, **data)
    assert "ward" not in report_text({"models": "y ~ x"}, **data, ward=np.resize(list("abcdefghij"), 120))


def test_a_fit_worse_than_the_mean_says_so(analyse, rng):
    x = rng.uniform(1, 5, 60)
    analysis = analyse({"models": "y ~ 0 + x"}, x=x, y=40 - 5 * x + rng.normal(size=60))
    assert analysis.finding("no_better_than_mean").severity == "serious"


def test_unequal_slopes_are_given_and_judged_by_the_estimate_that_they_move(examine, rng):
    x, g = rng.normal(size=3000), np.resize([0, 1], 3000)
    data = {"x": x, "g": g, "y": 2 * x + 0.2 * g + 0.25 * x * g + rng.normal(size=3000)}
    facts = examine("y ~ x + factor(g)", data)[1]["unequal_slopes"].facts
    assert facts["estimates"] == pytest.approx([np.polyfit(x[g == k], data["y"][g == k], 1)[0] for k in (1, 0)])
    assert not examine("y ~ x + factor(g)", {**data, "y": data["y"] + 5 * g})[1]


def test_a_predictor_is_not_withdrawn_while_its_interaction_stands(report_text, rng):
    a, b = np.resize(list("pq"), 200), np.repeat(list("uv"), 100)
    y = rng.poisson(rng.gamma(5, np.where((a == "p") == (b == "u"), 8, 4)))
    text = report_text({"models": {"main": {"formula": "y ~ a * b", "family": "poisson"}}}, a=a, b=b, y=y)
    assert re.search(r"depends on .: the ratio of the two ratios is [\d.]+ \(corrected 95% CI .*p < 0.001", text)
    assert "inconclusive" not in text


def test_an_outlier_without_influence_is_named(report_text, rng):
    x = np.linspace(-1, 1, 401)
    y = x + rng.normal(size=401)
    y[200] = 7
    assert re.search(r"standardized residual of \d\.\d for row 201", report_text({"models": "y ~ x"}, x=x, y=y))


def test_robust_errors_that_only_measure_a_slip_are_not_quoted(analyse, rng):
    height = rng.normal(170, 9, 200)
    weight = 0.8 * height - 70 + rng.normal(0, np.exp((height - 170) / 25) * 6)
    height[11], weight[11] = weight[11], height[11]
    analysis = analyse({"models": "weight ~ height"}, height=height, weight=weight)
    assert analysis.finding("non_constant_variance").facts["without_rows"]
    assert analysis.reported.corrected is None


def test_models_side_by_side_claim_no_correction(report_text, one_wide_group):
    text = report_text({"models": ["y ~ 1", "y ~ x"], "evaluation": "none"}, **one_wide_group)
    assert "corrected" not in text.lower()
    assert "Allowing for this, the evidence for x is inconclusive" in text


def test_a_family_size_is_no_cluster(examine, rng):
    family = rng.geometric(0.45, 3000).clip(1, 12)
    data = {"x": rng.normal(size=3000), "family": family, "y": family / 3 + rng.normal(size=3000)}
    assert "serial_correlation" not in examine("y ~ x", data)[1]


def test_a_series_with_one_switch_is_not_taken_for_a_sorted_file(examine, rng):
    errors = np.convolve(rng.normal(size=230), 0.8 ** np.arange(31), "valid")
    data = {"law": np.repeat([0, 1], [170, 30]), "x": rng.normal(size=200)}
    assert "serial_correlation" in examine("y ~ law + x", {**data, "y": data["x"] - data["law"] + errors})[1]


def test_excess_zeros_are_counted(report_text, rng):
    x, y = rng.normal(size=400), rng.poisson(6, 400) * (np.arange(400) % 2)
    text = report_text({"models": {"formula": "y ~ x", "family": "poisson"}}, x=x, y=y)
    expected = re.search(f"The data have {np.sum(y == 0)} zeros, where the model expects about (\\d+)", text)[1]
    assert int(expected) == pytest.approx(400 * np.exp(-y.mean()), abs=1)


def test_models_of_a_logarithm_compete_on_it_where_a_few_large_values_would_decide(analyse, rng):
    x, z = rng.normal(size=(2, 60))
    x[0] = 5  # its prediction is far too high in the data's own units
    data = {"x": x, "z": z, "y": np.exp(2 * x.clip(max=2) + rng.normal(0, 0.3, 60))}
    spec = {"models": {"idle": "log(y) ~ z", "good": "log(y) ~ x"}}
    assert analyse({**spec, "evaluation": {"select": {"metric": "rmse"}}}, **data).selected == "idle"
    analysis = analyse(spec, **data)
    assert (analysis.selected, analysis.plan.metric) == ("good", "rmse_log")


def test_a_skewed_count_that_is_not_in_the_model_is_no_unit(examine, rng):
    votes = np.concatenate([np.repeat(np.arange(7), 8), np.arange(20, 33)])
    data = {"x": rng.normal(size=69), "votes": votes, "y": votes + rng.normal(size=69)}
    assert "unit" not in examine("y ~ x", data)[0].check("serial_correlation").facts.get("basis", "")


def test_a_curve_that_is_flat_and_then_rises_is_not_called_a_u(report_text, rng):
    x = np.repeat(np.arange(6.0), 4)
    y = np.repeat([1.2, 1, 1.1, 2.5, 3, 9], 4) + np.resize([-0.8, 0.8, 0.4, -0.4], 24)
    assert "U-shaped" not in report_text({"models": "y ~ x"}, x=x, y=y)


def test_one_row_that_hides_a_slope_is_named(report_text):
    x = np.linspace(0, 1, 24)
    y = x + np.resize([-0.45, 0.45, 0.15, -0.15], 24)
    y[2] += 1.9
    p_value = stats.linregress(np.delete(x, 2), np.delete(y, 2)).pvalue
    assert stats.linregress(x, y).pvalue > 0.05 > 10 * p_value
    assert re.search("[Rr]ow 3 ", report_text({"models": "y ~ x"}, x=x, y=y).partition("Figure 1")[0])


def test_a_level_of_one_row_gets_no_precision_from_a_sandwich(analyse, rng):
    x, g = rng.uniform(0, 3, 400), np.array(["a"] * 399 + ["b"])
    analysis = analyse({"models": "y ~ x + g"}, x=x, g=g, y=x + rng.normal(0, np.exp(x)))
    assert not analysis.finding("non_constant_variance").facts["harmless"]
    assert analysis.reported.corrected is None


def test_errors_that_are_correlated_in_time_are_not_called_corrected(report_text, rng):
    x = rng.normal(size=400)
    errors = np.convolve(rng.normal(size=430), 0.8 ** np.arange(31), "valid") * (0.3 + np.abs(x))
    text = report_text({"models": "y ~ x", "evaluation": {"time": "t"}}, x=x, t=np.arange(400), y=x + errors)
    assert "close in time are correlated" in text
    assert "spread of the errors is uneven" in text
    assert "corrected" not in text.lower()


def test_a_few_units_are_not_clustered_on(analyse, rng):
    site = np.repeat(np.arange(4), 50)
    data = {"site": site, "x": site + rng.normal(size=200), "y": np.array([0, 5, -5, 1])[site] + rng.normal(size=200)}
    analysis = analyse({"data": {"id": "site"}, "models": "y ~ x"}, **data)
    assert analysis.finding("serial_correlation").severity == "warning"
    assert analysis.reported.corrected is None


def test_a_few_rows_of_many_trials_get_a_test_of_fit_and_no_alarm(examine):
    putts = {"feet": [3, 4, 5, 6, 7], "made": [84, 88, 61, 61, 44], "missed": [17, 31, 47, 64, 90]}
    diagnostics, findings = examine({"formula": "cbind(made, missed) ~ feet", "family": "binomial"}, putts)
    assert diagnostics.check("overdispersion").verdict == "passed"
    assert not findings


def test_the_correlation_of_neighbours_is_the_autocorrelation_itself(examine, rng):
    errors = np.cumsum(rng.normal(size=30))
    x = rng.normal(size=30)
    residuals = x + errors - np.polyval(np.polyfit(x, x + errors, 1), x)
    facts = examine("y ~ x", {"x": x, "y": x + errors})[0].check("serial_correlation").facts
    assert facts["correlation"] == pytest.approx(residuals[1:] @ residuals[:-1] / (residuals @ residuals))


def test_a_small_block_design_is_not_said_to_overfit(analyse, rng):
    data = {"block": np.repeat(list("abcde"), 3), "acid": np.tile(list("xyz"), 5), "y": rng.normal(size=15)}
    assert analyse({"models": "y ~ acid + block"}, **data).finding("overfitting") is None


def test_every_missed_curve_is_named(report_text, rng):
    x, z, noise = rng.normal(size=(3, 400))
    text = report_text({"models": "y ~ x + z"}, x=x, z=z, y=3 * x + 3 * z + 0.5 * x**2 - 0.6 * z**2 + noise)
    assert re.search("misses curves in (x and z|z and x), so their slopes", text)


def test_a_second_outlier_is_found_behind_a_larger_one(examine, rng):
    x, y = rng.normal(size=(2, 140))
    y[[19, 64]], x[[19, 64]] = [90, 20], [1.5, -1.5]
    assert examine("y ~ x", {"x": x, "y": x + y})[1]["influential_rows"].facts["names"] == ["20", "65"]


def test_a_row_changes_only_conclusions_that_the_corrected_errors_draw(analyse, report_text):
    rng = np.random.default_rng(3)
    data = {"arm": np.repeat([0, 1], 30), "y": rng.poisson(rng.gamma(3, 7, 60))}
    data["y"][-1] = 260
    spec = {"models": {"formula": "y ~ arm", "family": "poisson"}}
    model = analyse(spec, **data).reported
    assert model.coefficients[1].p_value < 0.05 < model.corrected.coefficients[1].p_value
    text = report_text(spec, **data)
    assert "Row 60 lies above the fit and pulls it" in text
    assert not re.search("conclusions change|is then (un)?clear", text)


def test_a_saturated_model_takes_no_credit(report_text):
    data = {"arm": ["a", "b", "c"], "cases": [33, 115, 12], "people": [2000, 2010, 900]}
    text = report_text({"models": {"formula": "cases ~ arm + offset(log(people))", "family": "poisson"}}, **data)
    assert "fits them exactly" in text
    assert "accounts for" not in text


def test_a_slight_bend_in_a_close_fit_keeps_its_slope(report_text, rng):
    x = np.linspace(0, 1, 50)
    text = report_text({"models": "y ~ x"}, x=x, y=2 * x + 0.1 * x**2 + rng.normal(0, 0.001, 50))
    assert "higher for each 0.1-unit increase in x" in text


def test_a_gross_outlier_is_not_hidden_by_a_row_that_pulls_the_other_way(examine, rng):
    x = np.append(rng.uniform(0, 3, 60), [6, 11])
    y = x + rng.normal(0, 0.3, 62) + np.append(np.zeros(60), [25, -7])
    facts = examine("y ~ x", {"x": x, "y": y})[1]["influential_rows"].facts
    assert facts["names"] == ["61"]
    assert facts["change"]["after"] == pytest.approx(np.polyfit(np.delete(x, 60), np.delete(y, 60), 1)[0])


def test_influence_is_not_measured_where_an_interacting_number_is_zero(examine, rng):
    x, g = rng.normal(100, 5, 80), np.resize(["a", "b"], 80)
    y = x + rng.normal(size=80)
    x[1] = 10
    assert examine("y ~ x * g", {"x": x, "g": g, "y": y})[1]["influential_rows"].facts["change"]["term"] == "x:gb"


def test_an_unused_date_shows_that_sorted_rows_are_a_series(examine, rng):
    x, errors = np.arange(120.0), np.convolve(rng.normal(size=129), np.ones(10), "valid")
    data = {"x": x, "y": x + errors}
    assert "serial_correlation" not in examine("y ~ x", data)[1]
    dates = (np.datetime64("2024-01-01") + np.arange(120)).astype(str)
    assert examine("y ~ x", {**data, "date": dates})[1]["serial_correlation"].facts["basis"] == "time"
    assert "serial_correlation" not in examine("y ~ x", {**data, "date": rng.permutation(dates)})[1]


@pytest.mark.parametrize(("slope", "warned"), [(1, False), (0, True)])
def test_a_mixed_model_is_called_noise_only_if_its_terms_fail_a_joint_test(analyse, rng, slope, warned):
    data = dict(zip("abcd", rng.normal(size=(4, 200)), strict=True)) | {"g": np.resize(list("klmnopqrst"), 200)}
    y = slope * data["a"] + np.resize(rng.normal(size=10), 200) + rng.normal(size=200)
    analysis = analyse({"models": "y ~ a + b + c + d + (1 | g)"}, y=y, **data)
    assert bool(analysis.finding("no_better_than_mean")) == warned


def test_a_slip_that_hides_a_slope_is_named_with_the_slope_without_it(examine, report_text, rng):
    age, z = rng.uniform(20, 70, 500).round(), rng.normal(size=500)
    y = 2 * z - 0.05 * age + rng.normal(size=500)
    age[9] = 5555
    data = {"y": y, "age": age, "z": z}
    assert list(examine("y ~ z + age", data)[1]) == ["influential_rows"]
    rest = np.delete(np.column_stack([np.ones(500), z, age, y]), 9, axis=0)
    slope = np.linalg.lstsq(rest[:, :3], rest[:, 3])[0][2]
    text = report_text({"models": "y ~ z + age"}, **data)
    assert (
        f"inconclusive, but turns on row 10: without that row, average y is {-10 * slope:.3f} lower for each 10" in text
    )
    assert "Row 10, where age is 5,555 and no other row is above 70, may hold an error. It lies above the fit" in text


def test_a_skewed_logarithm_gives_geometric_means_and_not_medians(report_text, rng):
    x = rng.normal(size=400)
    for errors, centre in ((rng.normal(size=400), "Median y"), (-rng.exponential(size=400), "The geometric mean of y")):
        assert centre in report_text({"models": "log(y) ~ x"}, x=x, y=np.exp(x + errors))


def test_a_score_between_zero_and_one_has_no_odds_or_events(examine, report_text, rng):
    x = rng.normal(size=60)
    data = {"x": x, "share": expit(x - 2 + rng.normal(0, 0.3, 60))}
    model = {"formula": "share ~ x", "family": "quasibinomial"}
    assert not {"overdispersion", "too_few_rows"} & set(examine(model, data)[1])
    summary = report_text({"models": model, "report": {"sections": ["summary"]}}, **data)
    assert "Average share is" in summary
    assert not re.search("odds|event|cases", summary)


@pytest.mark.parametrize(("sizes", "matched"), [([4] * 60, True), ([1, 2, 3, 4, 6, 8] * 10, False)])
def test_groups_of_one_size_with_one_event_each_are_matched_sets(examine, rng, sizes, matched):
    case = np.concatenate([np.arange(size) == size - 1 for size in sizes]).astype(int)
    data = {"case": case, "x": case + rng.normal(size=len(case)), "id": np.repeat(np.arange(60), sizes)}
    finding = examine({"formula": "case ~ x", "family": "binomial"}, data)[1].get("serial_correlation")
    assert (finding is not None and finding.facts["basis"] == "matched") == matched


def test_trending_series_are_not_taken_for_a_sorted_file(examine, rng):
    x, y = np.cumsum(rng.normal(0.5, 1, (2, 120)), axis=1)
    assert examine("y ~ x", {"x": x, "y": y})[1]["serial_correlation"].facts["basis"] == "file"


@pytest.mark.parametrize("by", ["x", "y"])
def test_sorting_does_not_make_a_series(examine, rng, by):
    x = rng.normal(size=120)
    data = {"x": x, "y": 3 * x + rng.normal(size=120)}
    order = np.argsort(data[by])
    assert "serial_correlation" not in examine("y ~ x", {name: values[order] for name, values in data.items()})[1]


def test_two_dummies_cannot_be_curved(report_text, rng):
    a, b = rng.integers(0, 2, (2, 200))
    text = report_text({"models": "y ~ a + b"}, a=a, b=b, y=a + b + 3 * a * b + rng.normal(size=200))
    assert "The association with a is stronger where b is 1" in text
    assert "curved" not in text


def test_a_hump_is_not_turned_over_by_a_reciprocal_response(examine, rng):
    x = rng.uniform(-2, 2, 200)
    y = 1 / (1 + x**2 + rng.normal(0, 0.1, 200))
    assert examine("I(1 / y) ~ x", {"x": x, "y": y})[1]["non_linearity"].facts["turn"] == "peak"


def test_one_unlikely_event_is_not_overdispersion(examine, report_text):
    x = np.repeat(np.arange(5), 3)
    data = {"x": x, "hit": [18, 17, 19, 10, 9, 11, 1, 2, 1, 0, 0, 0, 0, 1, 0]}
    model = {"formula": "cbind(hit, 20 - hit) ~ x", "family": "binomial"}
    check = examine(model, data)[0].check("overdispersion")
    assert (check.verdict, check.facts["p_value"] < 0.05) == ("untested", True)
    text = report_text({"models": model}, **data)
    assert "mostly from one row" in text
    assert "corrected" not in text


def test_a_latin_square_is_not_too_small(examine, rng):
    row, column = np.divmod(np.arange(25), 5)
    data = {"row": row, "column": column, "seed": (row + column) % 5, "y": rng.normal(size=25)}
    formula = "y ~ factor(seed) + factor(row) + factor(column)"
    assert "too_few_rows" not in examine(formula, data)[1]
    assert "too_few_rows" in examine(formula, data | {"seed": rng.permutation(data["seed"])})[1]


def test_groups_that_share_a_stretch_of_a_missed_curve_are_not_called_dependent(examine, rng):
    site = rng.permutation(np.repeat(np.arange(12), 10))
    x = site + rng.normal(0, 0.3, 120)
    found = examine("y ~ x", {"site": site, "x": x, "y": (x - 2) ** 2 + rng.normal(0, 3, 120)})[0]
    assert found.check("serial_correlation").facts["cause"] == "non_linearity"
    assert found.corrected_fit is None


def test_an_uneven_spread_alone_seldom_passes_for_a_curve(examine, rng):
    raised = put_down = 0
    for _ in range(60):
        x = rng.exponential(size=300)
        check = examine("y ~ x", {"x": x, "y": x + (0.3 + x) * rng.normal(size=300)})[0].check("non_linearity")
        raised += check.verdict in ("failed", "borderline")
        put_down += check.facts.get("cause") == "non_constant_variance"
    assert put_down > raised


def test_the_band_of_a_smooth_is_corrected_for_an_uneven_spread(examine, rng):
    x = rng.uniform(0, 6, 500)
    facts = examine("y ~ s(x)", {"x": x, "y": np.sin(x) + (0.1 + x / 6) * rng.normal(size=500)})[1]
    low, high = facts["non_constant_variance"].facts["ratios"]
    assert low < 0.5 < 1.3 < high


def test_levels_that_one_row_hides_are_said_to_differ_without_it(report_text, rng):
    g = np.repeat(list("abc"), 15)
    y = (g == "b") * 1.5 + (g == "c") * 2 + rng.normal(size=45)
    y[0] = 25
    without = stats.f_oneway(y[1:15], y[15:30], y[30:]).pvalue
    assert without < 0.001
    assert "Without row 1, the levels do differ clearly (p < 0.001)" in report_text({"models": "y ~ g"}, g=g, y=y)


def test_a_sum_of_events_is_named_whole_and_single_values_are_no_ranges(report_text):
    data = {"x": [1, 2, 3, 4] * 2, "z": [0] * 4 + [1] * 4, "mild": [5, 9, 12, 20, 7, 11, 18, 24], "grave": [2] * 8}
    model = {"formula": "cbind(mild + grave, 200 - mild - grave) ~ x + z", "family": "binomial"}
    text = report_text({"models": model}, **data)
    assert text.startswith("A regression analysis of mild + grave")
    assert "The observed probability" in text
    assert "grouped into ranges" not in text


def test_overfitting_without_a_split_says_how_rows_were_left_out(report_text, rng):
    data = {f"x{number}": rng.normal(size=30) for number in range(20)}
    data["y"] = 5 * data["x0"] + rng.normal(size=30)
    assert "when each row is predicted from a fit to the others" in report_text({"models": "y ~ ."}, **data)


def test_a_run_of_rows_in_other_units_is_found_though_each_hides_the_others(examine, report_text, rng):
    x = np.arange(30.0)
    y = 10 + x + rng.normal(size=30)
    y[19:26] *= 5
    finding = examine("y ~ x", {"x": x, "y": y})[1]["influential_rows"]
    assert finding.facts["names"] == [str(row) for row in range(20, 27)]
    assert finding.facts["change"]["after"] == pytest.approx(np.polyfit(*np.delete([x, y], np.s_[19:26], 1), 1)[0])
    order = rng.permutation(30)
    assert examine("y ~ x", {"x": x[order], "y": y[order]})[1]["influential_rows"].facts["count"] == 7
    assert "Without rows 20 to 26" in report_text({"models": "y ~ x"}, x=x, y=y)


def test_the_long_tail_of_a_skewed_response_is_no_group_of_outliers(examine, rng):
    x = rng.normal(size=(20, 80))
    checks = (examine("y ~ x", {"x": one, "y": np.exp(one + rng.normal(size=80))})[0] for one in x)
    assert sum(found.check("influential_rows").facts["apart"] for found in checks) == 0


def test_a_remote_cluster_is_not_called_a_curve(report_text, rng):
    x = np.append(rng.uniform(4, 4.6, 43), [3.48, 3.49, 3.49, 3.5])
    y = np.append(2 * x[:43] - 4 + rng.normal(0, 0.35, 43), [5.7, 5.9, 6.1, 6.3])
    text = report_text({"models": "y ~ x"}, x=x, y=y)
    assert "with the lowest values of x, lie" in text
    assert "misses a curve" not in text


@pytest.mark.parametrize(
    ("curve", "words"),
    [
        (lambda x: x**2 + 3 * x, "the rise is steepest at high values"),
        (lambda x: -(x**2) - 3 * x, "the fall is steepest at high values"),
        (lambda x: (4.5 - x) ** 2, "the fall is steepest at low values"),
        (lambda x: -((4.5 - x) ** 2), "the rise is steepest at low values"),
        (lambda x: 6 * np.minimum(x, 1.5), "the relation rises and then levels off"),
    ],
)
@pytest.mark.parametrize("groups", ["", " + (1 | g)"])
def test_a_missed_curve_is_described(report_text, rng, curve, words, groups):
    x, z, g = rng.uniform(0, 3, 300), rng.normal(size=300), np.resize(list("abcdefghij"), 300)
    y = curve(x) + z + np.resize(rng.normal(0, 0.2, 10), 300) + rng.normal(0, 1.5, 300)
    assert f"misses a curve in x: {words}" in report_text({"models": "y ~ x + z" + groups}, x=x, y=y, z=z, g=g)


def test_a_plateau_is_not_called_a_peak_because_a_parabola_has_one(report_text, rng):
    x = rng.uniform(0, 10, 700)
    text = report_text({"models": "y ~ x"}, x=x, y=np.minimum(x, 3) + rng.normal(0, 0.8, 700))
    assert "then falls" not in text
    assert "rises and then levels off" in text


def heights(rng, size=2000):
    x = rng.normal(size=size)
    pairs, counts = np.unique(np.round([2 * x, 2 * (0.6 * x + rng.normal(size=size))]), axis=1, return_counts=True)
    return {"x": pairs[0], "y": pairs[1], "freq": counts}


def test_a_table_of_frequencies_gets_the_intervals_of_its_cases(analyse, report_text, rng):
    table, spec = heights(rng), {"models": {"formula": "y ~ x", "weights": "freq"}}
    cases = analyse({"models": "y ~ x"}, **{name: np.repeat(table[name], table["freq"]) for name in "xy"})
    analysis = analyse(spec, **table)
    for own, other in zip(analysis.winner.corrected.coefficients, cases.winner.coefficients, strict=True):
        assert (own.conf_low, own.conf_high) == pytest.approx((other.conf_low, other.conf_high))
    assert analysis.winner.fit.df_residual == len(table["x"]) - 2  # R's numbers stand
    assert [finding.code for finding in analysis.findings] == ["frequency_weights"]
    assert analysis.exploration.shown.numbers[0].sd == pytest.approx(cases.exploration.numbers[0].sd)
    assert "2,000 observations" in report_text(spec, **table)


def test_the_sizes_of_groups_behind_their_means_are_no_frequencies(analyse, rng):
    n = rng.integers(5, 50, 60)
    data = {"x": np.arange(60) % 6, "y": rng.normal(size=60) / np.sqrt(n), "n": n}
    analysis = analyse({"models": {"formula": "y ~ x", "weights": "n"}}, **data)
    assert analysis.finding("frequency_weights") is None
    assert analysis.exploration.cases is None


def test_a_spike_of_zeros_is_found_where_the_dispersion_fits(examine, rng):
    x = rng.normal(size=400)
    y = rng.poisson(np.exp(1.5 + 0.2 * x)) * (rng.random(400) > 0.35)
    finding = examine({"formula": "y ~ x", "family": "negative_binomial"}, {"x": x, "y": y})[1]["count_frequencies"]
    assert finding.facts["tally"][0][:2] == [0, np.sum(y == 0)]


def test_dummies_that_stand_for_the_intercept_are_no_comparisons(analyse, rng):
    stage, x = np.arange(90) % 3, rng.normal(size=90)
    dummies = {f"d{k}": (stage == k).astype(int) for k in range(3)}
    found = analyse({"models": "y ~ 0 + d0 + d1 + d2 + x"}, y=9 + stage + x + rng.normal(size=90), x=x, **dummies)
    assert [effect.column for effect in found.interpretation.effects] == ["x"]
    assert sum(found.interpretation.typical[name] for name in dummies) == 1


def test_a_curve_in_no_one_predictor_is_told_by_where_the_predictions_err(report_text, rng):
    data = dict(zip("abcdef", rng.normal(size=(6, 400)), strict=True))
    total = sum(data.values())
    text = report_text({"models": "y ~ a + b + c + d + e + f"}, y=total + 0.1 * total**2 + rng.normal(size=400), **data)
    assert "too low at both ends of their range, and too high in the middle" in text


def test_a_table_of_counts_is_checked_by_its_cases(analyse, rng):
    def table(counts):
        cells, freq = np.unique([np.arange(1600) % 2, counts], axis=1, return_counts=True)
        spec = {"models": {"formula": "y ~ g", "family": "poisson", "weights": "freq"}}
        return analyse(spec, g=cells[0], y=cells[1], freq=freq)

    assert table(rng.poisson(2 + np.arange(1600) % 2)).findings == ()
    counts = rng.poisson(rng.gamma(2, 1, 1600))
    quasi = analyse({"models": {"formula": "y ~ g", "family": "quasipoisson"}}, g=np.arange(1600) % 2, y=counts)
    corrected = table(counts).winner.corrected.coefficients[1]
    assert corrected.std_error == pytest.approx(quasi.winner.coefficients[1].std_error, rel=1e-4)


def test_captures_with_their_zeros_cut_off_are_found(report_text, rng):
    x, caught = rng.normal(size=400), rng.binomial(19, 0.06, 400)
    seen = caught > 0
    spec = {"models": {"formula": "cbind(y, 19 - y) ~ x", "family": "binomial"}}
    assert "the data have no zeros where it expects" in report_text(spec, x=x[seen], y=caught[seen])


def test_correlation_in_time_is_sized_by_long_stretches(analyse, examine, rng):
    t = np.arange(240)
    data = {"t": t, "x": np.cumsum(rng.normal(size=240)), "y": np.cumsum(rng.normal(size=240))}
    found = examine("y ~ x", data, evaluation={"time": "t"})[1]["serial_correlation"]
    clustered = {"formula": "y ~ x", "std_errors": {"cluster": "block"}}
    wide, usual = (analyse({"models": m}, block=t // 20, **data).winner.coefficients[1] for m in (clustered, "y ~ x"))
    assert found.facts["ratios"][1] == pytest.approx(wide.std_error / usual.std_error)


def test_a_fractional_factorial_is_neither_too_small_nor_overfitted(analyse, rng):
    a, b, c, d = (np.arange(16) >> k & 1 for k in range(4))
    runs = dict(zip("abcdefghi", (a, b, c, d, a ^ b, a ^ c, b ^ d, a ^ b ^ c, b ^ c ^ d), strict=True))
    analysis = analyse({"models": "y ~ ."}, y=3 * a + rng.normal(0, 0.5, 16), **runs)
    assert [finding.code for finding in analysis.findings if finding.severity != "note"] == []


def test_no_trial_leaves_out_the_whole_of_a_level(examine, rng):
    g, x = np.array(["rare"] * 2 + ["a", "b"] * 19), rng.normal(size=40)
    y = x + rng.normal(size=40) + np.r_[9, -9, np.zeros(38)]
    assert examine("y ~ x + g", {"x": x, "g": g, "y": y})[1]["influential_rows"].facts["count"] == 1


def test_a_hazard_that_is_level_and_then_rises_is_described(report_text, rng):
    age = rng.uniform(20, 70, 900)
    time = rng.exponential(np.exp(-0.12 * np.maximum(age - 50, 0)))
    text = report_text({"models": "Surv(time, died) ~ age"}, time=time, died=np.ones(900), age=age)
    assert "the relation is nearly level and then rises" in text


def test_a_wave_is_called_neither_a_peak_nor_a_trough(report_text, rng):
    x = rng.uniform(0, 10, 900)
    y = np.interp(x, [0, 2.5, 8.5, 10], [3, 0, 4, 1]) + rng.normal(0, 0.5, 900)
    text = report_text({"models": "y ~ x"}, x=x, y=y)
    assert "misses" in text
    assert not re.search("U-shaped|and then (rises|falls|levels)", text)


def test_a_turn_is_placed_to_digits_that_suit_the_spread(report_text, rng):
    x = rng.uniform(-121.6, -121.0, 600)
    text = report_text({"models": "y ~ x"}, x=x, y=50 * (x + 121.3) ** 2 + rng.normal(size=600))
    assert float(re.search(r"It turns roughly where x is −([\d.]+)\.", text)[1]) == pytest.approx(121.3, abs=0.04)


def test_one_term_that_breaks_proportional_odds_is_not_diluted_by_the_rest(analyse, rng):
    noise, arm = dict(zip("abcdefgh", rng.normal(size=(8, 600)), strict=True)), np.arange(600) % 2
    y = np.searchsorted([-1, 0, 1], rng.logistic(size=600) * (1 + arm))
    model = {"formula": "y ~ .", "family": "ordinal"}
    assert analyse({"models": model}, y=y, arm=arm, **noise).finding("non_proportional_odds").facts["columns"] == [
        "arm"
    ]


def test_the_boxes_of_a_logged_response_have_their_fences_on_that_scale(analyse, rng):
    y = np.exp(2 * np.tile(np.linspace(-2, 2, 50), 2))
    (boxes,) = analyse({"models": "log(y) ~ g"}, y=y, g=np.repeat(list("ab"), 50)).exploration.shown.relations
    assert not len(boxes.outliers)


def test_each_outlier_is_named_beside_its_own_residual(report_text, rng):
    x = np.linspace(-1, 1, 601)
    y = x + rng.normal(size=601)
    y[[290, 310]] = -6, 7.5
    assert re.search(
        r"residuals of \d\.\d and −\d\.\d for rows 311 and 291", report_text({"models": "y ~ x"}, x=x, y=y)
    )


@pytest.mark.parametrize("name", ["n", "count", "freq"])
def test_rounded_means_of_groups_are_never_taken_for_a_table(analyse, rng, name):
    sizes = rng.integers(20, 200, 120)
    data = {"x": rng.normal(size=120), "y": np.round(rng.normal(5, 0.3, 120), 1), name: sizes}
    analysis = analyse({"models": {"formula": "y ~ x", "weights": name}}, **data)
    assert analysis.finding("frequency_weights") is None
    assert analysis.exploration.cases is None


@pytest.mark.parametrize(("more", "times"), [({}, 1), ({"stepwise": "backward"}, 1), ({}, 1000)])
def test_a_frequency_table_of_any_size_or_search_has_the_adjusted_r_squared_of_its_cases(analyse, rng, more, times):
    table = heights(rng)
    table["freq"] *= times
    fit = analyse({"models": {"formula": "y ~ x", "weights": "freq", **more}}, **table).winner.corrected.fit
    assert fit.adj_r_squared == pytest.approx(1 - (1 - fit.r_squared) * (2000 * times - 1) / (2000 * times - 2))


def test_a_mixed_models_curve_goes_the_way_of_its_own_slope(report_text, rng):
    g, within = np.repeat(np.arange(30), 30), rng.uniform(0, 3, 900)
    x = within + g / 10
    y = x + 0.3 * x**2 - 2 * g + rng.normal(0, 0.5, 900)
    assert "the fall" not in report_text({"models": "y ~ x + (1 | g)"}, x=x, y=y, g=g)


def test_blocks_nested_in_regions_leave_the_predictions_estimable(analyse, rng):
    block, x = np.repeat(np.arange(6), 10), rng.normal(size=60)
    data = {"block": np.array(list("abcdef"))[block], "region": np.where(block < 4, "n", "s"), "x": x}
    found = analyse({"models": "y ~ x + region + block"}, y=x + rng.normal(size=60), **data).interpretation
    assert np.isfinite(found.effect("x").changes[0].before)


def test_a_few_days_far_below_a_smooth_are_named(examine, rng):
    x = np.arange(365.0)
    y = 100 + 10 * np.sin(x / 58) + rng.normal(size=365)
    y[[1, 148, 184, 246, 326, 358]] -= 9
    assert examine("y ~ s(x)", {"x": x, "y": y})[1]["influential_rows"].facts["count"] == 6


def test_a_level_that_another_factor_shares_is_left_out_of_its_factors_test(analyse, rng):
    sex, kept = np.resize(["f", "m"], 200).astype(object), np.repeat(["no", "yes"], 100).astype(object)
    sex[:20] = kept[:20] = "unknown"
    y = 3 * (sex == "unknown") + rng.normal(size=200)
    analysis = analyse({"models": "y ~ sex + kept"}, y=y, sex=sex, kept=kept)
    assert analysis.interpretation.effect("sex").test.p_value == pytest.approx(analysis.winner.coefficients[1].p_value)
