"""The checks of mixed and class models say what the data bear out, and no more."""

import numpy as np
import pytest
from scipy.special import expit

from reportgen.models.glm.checks.trends import trend


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def panel(rng, swings=0.0, bend=0.0):
    year, state = np.tile(np.arange(20), 30), np.repeat(np.arange(30), 20)
    y = rng.normal(size=30)[state] + swings * rng.normal(size=20)[year] + bend * (year - 10) ** 2
    return {"y": y + year / 30 + rng.normal(size=600), "year": year, "state": state}


def test_swings_that_all_groups_share_are_found_and_refitted(analyse, rng):
    data = panel(rng, swings=1)
    trial = analyse({"models": "y ~ year + (1 | state)"}, **data).finding("shared_shocks").facts["trial"]
    mended = analyse({"models": "y ~ year + (1 | state) + (1 | year)"}, **data)
    assert trial["after"]["p_value"] == pytest.approx(mended.reported.coefficients[1].p_value)
    assert trial["widening"] > 3
    assert not mended.finding("shared_shocks")


@pytest.mark.parametrize("bend", [0, 0.02])
def test_noise_or_a_smooth_curve_is_no_shared_swing(analyse, rng, bend):
    found = [analyse({"models": "y ~ year + (1 | state)"}, **panel(rng, bend=bend)) for _ in range(8)]
    assert not any(one.finding("shared_shocks") for one in found)


def test_a_mixed_model_finds_a_curve_that_a_square_would_miss(analyse, rng):
    x, g = rng.uniform(-3, 3, 600), np.arange(600) // 10
    y = 3 * np.tanh(2 * x) + rng.normal(size=60)[g] + rng.normal(size=600)
    assert analyse({"models": "y ~ x + (1 | g)"}, y=y, x=x, g=g).finding("non_linearity").facts["df"] == 2


def test_nested_groups_are_counted_on_page_one(report_text, rng):
    school, pupil = np.arange(240) // 24, np.arange(240) // 4
    y = rng.normal(size=10)[school] + rng.normal(size=60)[pupil] + rng.normal(size=240)
    text = report_text(
        {"models": "y ~ x + (1 | school / pupil)"}, y=y, x=rng.normal(size=240), school=school, pupil=pupil
    )
    assert "240 rows, in 60 groups by pupil within school and 10 by school." in text


def test_the_curve_of_a_number_that_interacts_is_described(analyse, rng):
    x, g = rng.uniform(0, 10, 300), rng.choice(["a", "b"], 300)
    y = 10 * np.exp(-x / 1.5) + (g == "b") + rng.normal(size=300) / 2
    assert analyse({"models": "y ~ x * g"}, y=y, x=x, g=g).finding("non_linearity").facts["bend"] == "fall_low"


def test_an_interaction_that_rests_on_a_row_is_said_to(report_text, rng):
    x, g = rng.normal(size=80), np.resize(["a", "b"], 80)
    y = x + rng.normal(size=80)
    x[1], y[1] = 5, 20
    text = report_text({"models": "y ~ x * g"}, y=y, x=x, g=g)
    assert "for the interaction). Without row 2, that is no longer clear" in text


@pytest.mark.parametrize(("upper", "reverses"), [(-1.0, True), (0.0, False)])
def test_odds_change_direction_only_where_both_directions_are_clear(analyse, rng, upper, reverses):
    x = rng.integers(0, 2, 1500)
    draw = rng.random(1500)
    y = (draw < expit(1 + x)).astype(int) + (draw < expit(-1 + upper * x))
    found = analyse({"models": {"formula": "y ~ x", "family": "ordinal"}}, y=y, x=x)
    assert found.finding("non_proportional_odds").facts["reverses"] == reverses


def test_a_multinomial_model_that_finds_nothing_gives_its_whole_test(analyse, report_text, rng):
    data = {"y": rng.choice(["yes", "no", "not sure"], 300), "g": rng.choice(list("abc"), 300)}
    spec = {"models": {"formula": "y ~ g", "family": "multinomial"}}
    p_value = analyse(spec, **data).reported.term_p_value("g")
    text = report_text(spec, **data)
    assert f"The data do not show clearly whether y is related to g (p = {p_value:.2f})." in text.replace("\u00a0", " ")
    assert "odds that y is" not in text


def test_a_tight_clump_does_not_tilt_the_trend_at_a_lone_row(rng):
    x = np.concatenate([rng.normal(0, 0.001, 45), rng.normal(0.3, 0.001, 8), [-1]])
    y = rng.normal(size=54)
    y[-1] = 0
    assert np.abs(trend(x, y).y).max() < np.abs(y).max()


def test_a_rival_whose_terms_overlap_with_a_predictor_is_named(report_text, rng):
    size = rng.normal(size=40)
    data = {"size": size, "twin": size + rng.normal(size=40) / 10, "y": size + rng.normal(size=40)}
    text = report_text(
        {"models": {"one": "y ~ size", "both": "y ~ size + twin"}, "evaluation": {"select": {"model": "one"}}}, **data
    )
    assert "The direction for size is unclear in the candidate both" in text


def test_a_sharp_bend_is_no_shared_swing(analyse, rng):
    data = panel(rng)
    data["y"] += 12 * np.exp(-data["year"])
    assert not analyse({"models": "y ~ year + (1 | state)"}, **data).finding("shared_shocks")


def test_the_inner_grouping_is_named_first_however_it_is_written(report_text, rng):
    school, room = np.arange(240) // 24, np.arange(240) // 8 % 3
    data = {"y": rng.normal(size=30)[np.arange(240) // 8] + rng.normal(size=240), "school": school, "room": room}
    text = report_text({"models": "y ~ (1 | school) + (1 | school:room)"}, **data)
    assert "30 groups by room within school" in text


def test_a_rival_with_no_further_terms_is_not_said_to_overlap(report_text, rng):
    w, hidden = rng.normal(size=300), rng.normal(size=300)
    data = {"w": w, "x": w / 3 + hidden, "y": 2 * hidden + rng.normal(size=300)}
    models = {"plain": "y ~ x", "iv": {"formula": "y ~ x", "instruments": {"x": "w"}}}
    assert "overlap" not in report_text({"models": models}, **data)


@pytest.mark.parametrize("model", ["Surv(time, event) ~ x + z", {"formula": "event ~ x + z", "family": "binomial"}])
def test_an_association_that_stands_in_for_a_missed_curve_is_named(report_text, rng, model):
    x = rng.normal(size=800)
    z, risk = x**2 + 1.5 * rng.normal(size=800), 0.6 * x**2
    event = np.ones(800) if isinstance(model, str) else rng.binomial(1, expit(risk - 1))
    text = report_text({"models": model}, x=x, z=z, event=event, time=rng.exponential(np.exp(-risk)))
    assert "with a quadratic curve in x, the evidence on z becomes inconclusive" in text


@pytest.mark.parametrize(
    ("label", "named"), [("full-time work", True), ("censoring status", False), ("censored", False)]
)
def test_a_label_names_the_event_unless_it_describes_the_column(report_text, rng, label, named):
    data = {"time": rng.exponential(size=60), "done": rng.integers(0, 2, 60), "x": rng.normal(size=60)}
    text = report_text({"models": "Surv(time, done) ~ x", "variables": {"done": label}}, **data)
    assert (f"hazard of {label}" in text) == named


def test_an_offset_does_not_make_a_hazard_a_rate(report_text, rng):
    data = {"time": rng.exponential(size=60), "e": rng.uniform(1, 3, 60), "x": rng.normal(size=60)}
    assert "rate of" not in report_text({"models": "Surv(time) ~ x + offset(log(e))"}, **data)


def test_a_precise_growth_curve_is_no_shared_swing(analyse, rng):
    data = panel(rng)
    data["y"] += 200 * expit(data["year"] - 9)
    assert not analyse({"models": "y ~ year + (1 | state)"}, **data).finding("shared_shocks")


def test_the_binned_residuals_of_a_sound_mixed_model_keep_to_their_band(analyse, rng):
    g, x = np.arange(1500) // 3, rng.normal(size=1500)
    y = rng.binomial(1, expit(x / 2 + 1.5 * rng.normal(size=500)[g]))
    found = analyse({"models": {"formula": "y ~ x + (1 | g)", "family": "binomial"}}, y=y, x=x, g=g)
    bins = found.reported.diagnostics.views.binned
    assert np.mean(np.abs(bins.y) > bins.high) < 0.15


def test_an_outcome_that_was_all_but_ruled_out_does_not_hide_a_curve_from_reset(analyse, rng):
    x = rng.exponential(size=3000) ** 2
    y = rng.binomial(1, expit(2 * np.log(x + 0.05) + 1))
    y[x.argmax()] = 0
    found = analyse({"models": {"formula": "y ~ x", "family": "binomial"}}, y=y, x=x)
    assert found.reported.diagnostics.reset.p_value < 0.001
