"""Columns that the file holds apart and that cannot move apart, and groups and units as a person names them."""

import re

import numpy as np
import pytest

from reportgen.data.stored_terms import stored_terms
from reportgen.table import Column, Table
from tests.effects.shop import answer, cells, context_for, exhibit, number, rows, section

SHOP = rows()


def found_in(**columns):
    table = Table({name: Column("number", np.asarray(v, float)) for name, v in columns.items()}, np.arange(1000) + 1)
    return stored_terms(table, list(columns))


def test_stored_powers_and_products_are_found_in_any_order_and_only_if_every_row_agrees():
    rng = np.random.default_rng(1)
    x, d, e = rng.uniform(1, 40, 1000), rng.integers(0, 2, 1000), rng.integers(0, 2, 1000)
    assert found_in(sq=np.float32(x**2 / 100), x=x, d=d, xd=x * d) == {"sq": "x * x / 100", "xd": "x * d / 1"}
    assert found_in(x=x, d=d, e=e, copy=d.copy()) == {}
    assert found_in(x=x, nearly=np.append(x[:-1] ** 2, 0)) == {}


def test_a_stored_square_reads_as_the_same_curve_as_one_in_the_formula():
    data = {**SHOP, "xsq": SHOP["x"] ** 2}
    stored, written = (context_for(f"hill ~ x + {term} + z", data) for term in ("xsq", "I(x^2)"))
    assert answer(stored) == answer(written)
    assert stored.analysis.finding("collinearity") is None
    assert "takes in xsq" in section(stored)


def test_one_of_several_dummies_is_compared_with_the_group_that_has_none():
    data = {**SHOP, "b": 1 * (SHOP["g"] == "b"), "c": 1 * (SHOP["g"] == "c")}
    text = answer(context_for("y ~ b + c + flag", data, spec={"report": {"focus": "b"}}))
    assert "where b is 1 than where b and c are both 0" in text
    assert "where flag is 1 rather than 0" in answer(context_for("y ~ b + flag", data))


def test_each_case_of_two_crossed_factors_names_its_comparison_and_the_cells_are_listed():
    a, b = np.repeat(["no", "yes"], 10), np.tile(np.repeat(["no", "yes"], 5), 2)
    y = np.repeat([19.0, 22, 3, 54], 5) + np.tile([-2, -1, 0, 1, 2], 4)
    context = context_for("y ~ a * b", {"a": a, "b": b, "y": y})
    assert "When a is yes, it is 51.0 higher where b is yes rather than no" in answer(context)
    assert sorted(number(row[2]) for row in cells(exhibit(context, "group_means"))) == [3, 19, 22, 54]


def test_an_unclear_difference_in_differences_is_still_given():
    near, after = np.repeat([0, 1], 20), np.tile(np.repeat([0, 1], 10), 2)
    y = np.repeat([10.0, 14, 7, 10], 10) + np.resize([-2, 2], 40)
    text = answer(context_for("y ~ near * after", {"near": near, "after": after, "y": y}))
    # R: confint(lm(y ~ near * after))[4, ] is -3.704125 1.704125
    assert "a difference of −1.00 (95% CI −3.70 to 1.70)" in text


@pytest.mark.parametrize(
    ("label", "unit", "step", "phrase"),
    [
        ("length of gestation", "days", 10, "each 10-day increase in the length of gestation"),
        ("number of beers", "beers", 1, "each additional beer ("),
        ("mileage", "thousand miles", 10, "each 10,000-mile increase in mileage"),
        ("pressure", "mmHg", 5, "each 5 mmHg increase in pressure"),
        ("economy", "miles per gallon", 2, "each increase of 2 miles per gallon in economy"),
    ],
)
def test_a_step_reads_well_after_any_label(label, unit, step, phrase):
    variables = {"x": {"label": label, "unit": unit, "step": step}}
    assert phrase in answer(context_for("y ~ x", spec={"variables": variables}))


def test_an_interval_is_multiplied_out_with_its_estimate():
    context = context_for("y ~ x", spec={"variables": {"y": {"unit": "thousand dollars"}}})
    said = re.search(r"is (\S+) dollars higher .*CI (\S+) to (\S+)\)", answer(context)).groups()
    slope = context.analysis.reported.coefficients[1]
    expected = 1000 * np.array([slope.estimate, slope.conf_low, slope.conf_high])
    assert list(map(number, said)) == pytest.approx(expected, abs=0.5)


def difference_in_differences(effect):
    rng = np.random.default_rng(3)
    after, near, x = rng.integers(0, 2, 400), rng.integers(0, 2, 400), rng.normal(size=400)
    y = 2 * after - near + effect * after * near + x + rng.normal(size=400)
    return {"y": y, "after": after, "near": near, "both": after * near, "x": x}


@pytest.mark.parametrize("effect", [0, 3])
@pytest.mark.parametrize("product", ["both", "after:near"])
def test_a_difference_in_differences_is_given_however_it_is_written(effect, product):
    context = context_for(f"y ~ after + near + {product} + x", difference_in_differences(effect))
    estimate = next(row.estimate for row in context.analysis.reported.coefficients if row.term == product)
    said = re.search(r"(?:a difference of|difference in differences is) (\S+)", answer(context))
    assert number(said[1]) == pytest.approx(estimate, rel=0.01)


def test_a_stored_product_that_is_the_focus_leads():
    context = context_for(
        "y ~ after + near + both + x", difference_in_differences(3), spec={"report": {"focus": "both"}}
    )
    assert re.match(r"With .* held fixed, average y is [\d.]+ higher where both is 1", answer(context))


def test_a_marginal_effect_takes_in_a_stored_square():
    data = {**SHOP, "xsq": SHOP["x"] ** 2}
    stored, written = (
        context_for(f"hill ~ x + {term}", data, marginal_effects=True).analysis.reported.marginal_effects
        for term in ("xsq", "I(x^2)")
    )
    assert [one.estimate for one in stored] == pytest.approx([one.estimate for one in written])


def test_a_part_with_its_own_slope_is_read_with_the_whole_held_fixed():
    found = context_for("y ~ I(z / hours) + hours").analysis
    slopes = {row.term: row.estimate for row in found.reported.coefficients}
    assert set(found.interpretation.predictors) == set(found.interpretation.typical) == {"z/hours", "hours"}
    effect = found.interpretation.effect("hours")
    assert effect.changes[0].size.value == pytest.approx(effect.step * slopes["hours"])


def test_a_difference_of_labelled_columns_is_read_aloud():
    labels = {"variables": {"x": {"label": "age"}, "hours": {"label": "tenure"}}}
    assert "increase in age minus tenure" in answer(context_for("y ~ I(x - hours)", spec=labels))


def test_a_stored_square_that_is_the_focus_stays_part_of_the_curve():
    columns = rows() | {"x2": rows()["x"] ** 2}
    assert "then falls" in answer(context_for("hill ~ x + x2", columns, spec={"report": {"focus": "x2"}}))


def test_a_response_made_of_two_columns_is_described_whole():
    columns, shown = rows(), context_for("I(y - hours) ~ x").analysis.exploration.shown
    means = {one.name: one.mean for one in shown.numbers}
    assert means == pytest.approx({"y - hours": np.mean(columns["y"] - columns["hours"]), "x": columns["x"].mean()})
