import json
from dataclasses import astuple
from pathlib import Path

import pytest

from tests.effects.shop import answer, context_for

R = json.loads((Path(__file__).parent / "contrasts.json").read_text())


def found(formula, **options):
    return context_for(formula, R["data"], **options).analysis.interpretation


@pytest.mark.parametrize(("errors", "key"), [("classical", "slope"), ("HC3", "robust_slope")])
def test_a_groups_slope_has_the_interval_of_the_sum_of_its_coefficients(errors, key):
    change = found("y ~ x * g + z", std_errors=errors).effect("x").changes[1]
    assert change.where[0].value == "b"
    assert astuple(change.size) == pytest.approx(R[key])


def test_an_odds_ratio_has_the_profile_interval():
    change = found("won ~ x + z", family="binomial").effect("x").changes[0]
    assert astuple(change.size) == pytest.approx(R["odds_ratio"], rel=1e-3)


def test_a_groups_odds_ratio_has_the_profile_interval_of_the_sum_of_its_coefficients():
    change = found("won ~ x * g", family="binomial").effect("x").changes[1]
    assert change.where[0].value == "b"
    assert astuple(change.size) == pytest.approx(R["odds_ratio_in_b"], rel=1e-3)


def test_a_change_in_probability_has_the_delta_method_interval():
    change = found("won ~ x + z", family="binomial", link="probit").effect("x").changes[0]
    assert change.start.value == R["probit_start"]
    assert astuple(change.size) == pytest.approx(R["probit"], rel=1e-5)


def test_the_focus_is_also_given_unadjusted():
    context = context_for("y ~ x + z + g", R["data"], spec={"report": {"focus": "g"}})
    assert context.analysis.interpretation.effect("g").unadjusted == pytest.approx(R["unadjusted"])
    assert f"average y is {R['unadjusted']:.2f} higher." in answer(context)


def test_an_orthogonal_polynomial_is_written_out_in_plain_powers():
    assert found("y ~ poly(x, 3)").powers.coefficients == pytest.approx(R["powers"])


def test_added_variable_plots_hold_the_residuals_of_the_two_regressions():
    added = next(panel for panel in found("y ~ x + z + g").added_variables if panel.coefficient == "x")
    assert added.x == pytest.approx(R["added_x"], abs=1e-8)
    assert added.y == pytest.approx(R["added_y"], abs=1e-8)
