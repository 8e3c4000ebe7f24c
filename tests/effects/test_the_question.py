"""What the author was asking about reaches page one, whatever else is larger."""

import numpy as np
import pytest

from reportgen.report.numbers import Numbers
from reportgen.report.quantities import ratio_texts, singular, with_unit


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def page_one(text):
    return text.split("Summary\n")[1].split("\nData\n")[0]


def before_and_after(rng, n=400):
    near, later, area = rng.integers(0, 2, n), rng.integers(0, 2, n), rng.normal(size=n)
    y = 5 * area + later - near * later + rng.normal(size=n)
    return {"near": near, "later": later, "area": area, "age": rng.normal(size=n), "y": y}


def test_an_interaction_that_is_written_first_leads(report_text, rng):
    first = page_one(report_text({"models": "y ~ near * later + area + age"}, **before_and_after(rng)))
    assert first.index("difference in differences") < first.index("increase in area")


def test_a_clear_interaction_that_is_written_last_is_still_told(report_text, rng):
    first = page_one(report_text({"models": "y ~ area + age + near * later"}, **before_and_after(rng)))
    assert first.index("increase in area") < first.index("depends on")


@pytest.mark.parametrize(("formula", "control"), [("y ~ found + x", True), ("y ~ x + found + ward", False)])
def test_a_level_that_names_an_absence_is_the_control_of_the_first_predictor(analyse, rng, formula, control):
    found, ward = rng.choice(["coin", "no_coin"], 60), rng.choice(["north", "south"], 60)
    data = {"found": found, "x": rng.normal(size=60), "ward": ward, "y": (found == "coin") + rng.normal(size=60)}
    spec = {"models": formula, "report": {"design": "experiment"}}
    effect = analyse(spec, **data).interpretation.effect("found")
    assert effect.treatment == control
    assert effect.changes[0].start.value == ("no_coin" if control else "coin")


def test_the_groups_that_the_sentences_name_are_drawn(analyse, rng):
    g, x = np.repeat(list("abcdefghij"), 20), rng.normal(size=200)
    y = x * np.select([g == "i", g == "j"], [-4, 5], 1) + rng.normal(size=200)
    view = analyse({"models": "y ~ x * g"}, y=y, x=x, g=g).interpretation.effect("x").view
    assert {"i", "j"} <= {trace.where[0].value for trace in view.traces}


def test_where_nothing_is_clear_the_first_predictor_still_gets_its_size(report_text, rng):
    data = {name: rng.normal(size=80) for name in "yxz"}
    first = page_one(report_text({"models": "y ~ x + z"}, **data))
    assert "do not show clearly" in first
    assert "increase in x, but the direction is unclear" in first


def test_two_predictors_that_stand_in_for_each_other_are_tested_together(analyse, report_text, rng):
    size, lot = rng.normal(size=60), rng.normal(size=60)
    rooms = size + rng.normal(size=60) / 5
    data = {"size": size, "rooms": rooms, "lot": lot, "y": (size + rooms) / 3 + 2 * lot + rng.normal(size=60)}
    pair = analyse({"models": "y ~ lot + size + rooms"}, **data).interpretation.entangled
    nested = analyse({"models": {"small": "y ~ lot", "large": "y ~ lot + size + rooms"}}, **data).comparison.nested
    assert pair.test.p_value == pytest.approx(nested[0].p_value)
    assert "but together the two are clearly related to y" in report_text({"models": "y ~ lot + size + rooms"}, **data)


def test_a_reversal_is_mentioned_though_neither_estimate_is_clear(report_text):
    cells = [("a", 1, 19, 132), ("b", 1, 11, 52), ("a", 0, 1, 8), ("b", 0, 5, 98)]
    rows = [(g, x, y) for g, x, yes, no in cells for y in [1] * yes + [0] * no]
    g, x, y = zip(*rows, strict=True)
    text = report_text({"models": {"formula": "y ~ g + x", "family": "binomial"}}, g=g, x=x, y=y)
    assert "the estimate points the other way, though not clearly" in page_one(text)


def test_interleaved_series_are_checked_in_time(analyse, rng):
    walks = rng.normal(size=(60, 4)).cumsum(axis=0)
    data = {"y": walks.ravel(), "month": np.repeat(np.arange(60), 4), "item": np.tile(list("abcd"), 60)}
    facts = analyse({"models": "y ~ month * item"}, **data).finding("serial_correlation").facts
    assert (facts["time"], facts["unit"]) == ("month", "item")
    assert facts["ratios"][1] > 1.5


def test_no_slope_is_claimed_for_a_hump_in_a_column_of_mostly_zeros(report_text, rng):
    n = 1500
    months = np.where(rng.random(n) < 0.8, 0, rng.integers(1, 13, n))
    share, x = rng.random(n), rng.normal(size=n)
    y = months * (10 - months) / 12 + 8 * share * (0.9 - share) + x + rng.normal(size=n)
    text = report_text({"models": "y ~ x + months + share"}, y=y, x=x, months=months, share=share)
    assert "the relation rises and then falls" in page_one(text)
    assert "increase in months" not in text
    assert "increase in share" not in text


def test_a_slope_that_differs_by_a_weaker_factor_is_found(analyse, rng):
    strong, weak, x = rng.integers(0, 2, 400), rng.choice(list("abc"), 400), rng.normal(size=400)
    y = 6 * strong + x * np.where(weak == "c", 2, 0.3) + rng.normal(size=400)
    found = analyse({"models": "y ~ strong + weak + x"}, y=y, strong=strong, weak=weak, x=x)
    assert found.finding("unequal_slopes").facts["interaction"] == ["x", "weak"]


def test_rows_that_a_filter_cannot_judge_are_counted_apart(report_text, rng):
    y = np.concatenate([[0, 0], [np.nan] * 3, rng.uniform(1, 2, 30)])
    text = report_text({"models": "y ~ x", "data": {"filter": "y > 0"}}, y=y, x=rng.normal(size=35))
    assert "left out 5 rows, 3 of them for lack of a value that it needs." in text


def test_a_tight_interval_for_a_ratio_shows_two_different_limits():
    assert ratio_texts(Numbers(), 1.0596, 1.0586, 1.0605) == ["1.060", "1.059", "1.060"]


def test_a_unit_that_starts_with_a_year_is_no_multiplier():
    assert with_unit("80,670", "1978 dollars") == "80,670\u00a0(1978 dollars)"


def test_groups_that_share_no_year_are_not_compared_in_one(report_text, rng):
    year = np.arange(1980, 2020)
    data = {"year": year, "law": year >= 1995, "y": np.abs(year - 1995) / 5 + rng.normal(size=40) / 3}
    text = report_text({"models": "y ~ year * law"}, **data)
    assert "have no range of year in common" in text
    assert "where law is TRUE rather than FALSE" not in text


def test_a_hyphenated_name_keeps_its_capital(report_text, rng):
    spec = {"models": "y ~ x", "variables": {"y": "Murray-Darling rainfall"}}
    assert "murray" not in report_text(spec, y=rng.normal(size=30), x=rng.normal(size=30))


def test_a_wide_interval_does_not_make_a_large_estimate_almost_nothing(report_text, rng):
    x = rng.normal(size=50)
    z = x + rng.normal(size=50) / 1e3
    noise = rng.normal(size=50)
    columns = np.column_stack([np.ones(50), x, z])
    y = x + noise - columns @ np.linalg.lstsq(columns, noise)[0]
    assert "almost no different" not in page_one(report_text({"models": "y ~ x + z"}, y=y, x=x, z=z))


@pytest.mark.parametrize(
    ("unit", "one"), [("classes", "class"), ("doses", "dose"), ("glasses of milk", "glass of milk")]
)
def test_the_singular_of_a_unit(unit, one):
    assert singular(unit) == one
