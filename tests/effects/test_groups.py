"""Factors of several levels on page one: crossed ones, one level apart from the rest, and several outcomes."""

import re

import numpy as np
import pytest

from tests.effects.shop import answer, context_for, number, section


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def test_a_clear_interaction_of_two_factors_is_shown_by_the_contrast_that_varies_most(rng):
    arm, visit = np.repeat(list("abc"), 60), np.resize(["v1", "v2", "v3"], 180)
    y = 4 * (arm == "c") * (visit == "v3") + rng.normal(size=180)
    said = answer(context_for("y ~ arm * visit", {"y": y, "arm": arm, "visit": visit}))
    gap = re.search(r"For example, where (?:arm is c|visit is v3) rather than .* but (\S+) higher when it is", said)
    assert number(gap[1]) == pytest.approx(4, abs=0.8)


def test_a_level_apart_from_the_rest_is_compared_with_the_reference_and_phrases_are_quoted(rng):
    habit = np.resize(["did once, not now", "never", "now", "until last year"], 400)
    y = -3 * (habit == "now") + rng.normal(size=400)
    spec = {"variables": {"habit": {"reference": "never"}}}
    said = answer(context_for("y ~ habit", {"y": y, "habit": habit}, spec=spec))
    assert re.search(r"Compared with “never”, it is [\d.]+ lower for “now” \(95% CI", said)


def test_each_outcome_is_judged_by_its_own_coefficients(rng):
    x, z = rng.normal(size=(2, 900))
    utility = np.column_stack([np.zeros(900), 2 * x, z]) + rng.gumbel(size=(900, 3))
    data = {"pick": np.array(list("abc"))[utility.argmax(axis=1)], "x": x, "z": z}
    context = context_for("pick ~ x + z", data, family="multinomial")
    assert "borderline" not in answer(context)
    assert "The data show that pick is related to x and z" in answer(context)


@pytest.mark.parametrize(
    ("condition", "event"), [("x > 0", "the odds of x being above 0"), ('g == "b"', "the odds of g = b")]
)
def test_a_simple_condition_is_put_into_words(rng, condition, event):
    z = rng.normal(size=200)
    data = {"x": z + rng.normal(size=200), "g": np.where(z + rng.normal(size=200) > 0, "b", "a"), "z": z}
    context = context_for(f"I({condition}) ~ z", data, family="binomial")
    assert event in (answer(context) + section(context)).lower()


def test_with_random_slopes_the_average_difference_is_tested_as_worded(rng):
    unit, time = np.repeat(np.arange(45), 6), np.resize(np.arange(6.0), 270)
    diet = np.array(list("abc"))[unit % 3]
    y = (2 * (diet == "c") + rng.normal(3, 1, 45)[unit]) * time + rng.normal(size=270)
    context = context_for("y ~ time * diet + (time | unit)", {"y": y, "time": time, "diet": diet, "unit": unit})
    assert context.analysis.interpretation.effect("diet").average.test.p_value < 0.001


def blocks(means, count=6):
    arm, block = np.tile(list(means), count), np.repeat([f"b{n}" for n in range(count)], len(means))
    y = np.tile(list(means.values()), count) + np.repeat(np.arange(count) * 2.0, len(means))
    return {"arm": arm, "block": block, "y": y + np.random.default_rng(2).normal(0, 0.5, len(y))}


def test_a_block_design_gets_every_arms_own_mean_and_not_those_of_one_block():
    data = blocks({"A": 10, "B": 16, "C": 16.1, "D": 15.9})
    context = context_for("y ~ arm + block", data, spec={"report": {"design": "experiment"}})
    said, means = answer(context), {arm: data["y"][data["arm"] == arm].mean() for arm in "ABCD"}
    assert "Averaged over block, it is" in said
    assert all(f"{mean:.1f} for {arm}" in said for arm, mean in means.items())
    assert "those three do not clearly differ from one another" in said
    assert context.analysis.interpretation.effect("arm").view.traces[0].fit == pytest.approx(list(means.values()))


def test_arms_that_differ_are_not_said_to_be_alike():
    said = answer(context_for("y ~ arm + block", blocks({"A": 10, "B": 13, "C": 16, "D": 19})))
    assert "from one another" not in said


def test_equal_means_differ_by_zero_and_not_by_rounding_error(report_text):
    y = [62, 60, 63, 59, 63, 67, 71, 64, 65, 66, 56, 62, 60, 61, 63, 64, 63, 59]
    text = report_text({"models": "y ~ diet"}, y=y, diet=list("AAAABBBBBBDDDDDDDD"))
    assert "× 10" not in text.replace("\u00a0", " ")


def test_a_group_is_named_by_its_level_alone_only_if_no_other_column_has_that_level(report_text, rng):
    bath, kitchen = rng.integers(0, 2, (2, 200))
    grades = {"level_labels": {0: "standard", 1: "premium"}, "type": "factor"}
    variables = {"bath": {"label": "bathroom", **grades}, "kitchen": {"label": "kitchen type", **grades}}
    spec = {"models": "y ~ bath + kitchen", "variables": variables}
    text = report_text(spec, y=bath + kitchen + rng.normal(size=200), bath=bath, kitchen=kitchen)
    assert "where bathroom is premium rather than standard" in text


def test_a_multinomial_answer_says_which_outcome_gains_and_which_loses(rng):
    x = rng.normal(size=900)
    utility = np.column_stack([np.zeros(900), 1.5 * x, -1.5 * x]) + rng.gumbel(size=(900, 3))
    y = np.array(["bus", "car", "walk"])[utility.argmax(axis=1)]
    said = answer(context_for("y ~ x", {"y": y, "x": x}, family="multinomial"))
    found = re.search(r"probability of “car” rises from (\S+)% to (\S+)%, and that of “walk” falls", said)
    low, high = np.quantile(x, [0.1, 0.9])
    truth = [100 * np.exp(1.5 * at) / (1 + np.exp(1.5 * at) + np.exp(-1.5 * at)) for at in (low, high)]
    assert [float(share) for share in found.groups()] == pytest.approx(truth, abs=5)


def test_classes_are_tabled_against_the_leading_factor(report_text):
    table = {"g": list("aaabbb"), "y": [1, 2, 3] * 2, "n": [50, 30, 20, 10, 30, 60]}
    text = report_text({"models": {"formula": "y ~ g", "family": "ordinal", "weights": "n"}}, **table)
    assert re.search(r"a\W+50\.0\W+30\.0\W+20\.0\W+100\W+b\W+10\.0\W+30\.0\W+60\.0", text)


def test_counts_are_drawn_behind_the_effects_as_they_would_be_at_the_typical_values(rng):
    x, z = rng.normal(size=(2, 80))
    y = rng.poisson(np.exp(2 + 0.5 * x + 0.3 * z))
    analysis = context_for("y ~ x + z", {"y": y, "x": x, "z": z}, family="poisson").analysis
    found, slope = analysis.interpretation, analysis.winner.coefficients[2].estimate
    assert found.effect("x").view.traces[0].rows_y == pytest.approx(y * np.exp(slope * (found.typical["z"] - z)))


def test_arms_with_equal_means_are_not_said_to_have_no_effect():
    data = {"arm": list("aaabbb"), "y": [1, 2, 6, 2, 3, 4]}
    said = answer(context_for("y ~ arm", data, spec={"report": {"design": "experiment"}}))
    assert "though the data allow a difference either way (95% CI" in said


def test_two_candidates_are_told_apart_by_their_terms(report_text, rng):
    x, z = rng.uniform(1, 100, (2, 200))
    spec = {"models": {"plain": "y ~ z + x", "logged": "y ~ z + log(x)"}}
    text = report_text(spec, x=x, z=z, y=z / 50 + np.log(x) + rng.normal(0, 0.2, 200))
    assert "; the other, plain, has x in place of log(x)." in text
