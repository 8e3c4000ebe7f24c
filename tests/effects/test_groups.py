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
    assert re.search(r"lower where habit is “now” than where it is “never” \(95% CI", said)


def test_each_outcome_is_judged_by_its_own_coefficients(rng):
    x, z = rng.normal(size=(2, 900))
    utility = np.column_stack([np.zeros(900), 2 * x, z]) + rng.gumbel(size=(900, 3))
    data = {"pick": np.array(list("abc"))[utility.argmax(axis=1)], "x": x, "z": z}
    context = context_for("pick ~ x + z", data, family="multinomial")
    assert "borderline" not in answer(context)
    assert "Over all the levels of pick together, the model also shows an association with z" in answer(context)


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
