"""Rates and risks against R, and a report in which the parts of a study meet."""

from dataclasses import astuple
from math import nan
from pathlib import Path

import pytest

import reportgen

ROWS = {"t": [1, 2, 2, 3, 5, 8, 1, 4, 6, 7, 9, 12], "e": [1, 1, 0, 1, 1, 0, 0, 1, 0, 1, 0, 0], "g": [*"aaaaaabbbbbb"]}
SPEC = {"models": {"main": {"formula": "Surv(t, e) ~ g", "unadjusted": True}}}


def test_rates_and_risks_are_those_of_poisson_test_and_survfit(analyse):
    curves = analyse(SPEC, **ROWS).reported.kaplan_meier
    first, second = curves.groups
    assert (curves.landmarks, first.person_time, second.person_time) == ((0, 5, 10), 21, 39)
    assert astuple(first.rate) == pytest.approx((0.19047619048, 0.05189835113, 0.48769469883))
    assert astuple(second.rate) == pytest.approx((0.051282051282, 0.006210494322, 0.185248401737))
    assert astuple(first.risks[1]) == pytest.approx((0.7777777778, 0, 0.9592971025))
    assert astuple(second.risks[1]) == pytest.approx((0.2, 0, 0.4838742397))
    assert astuple(first.risks[2]) == pytest.approx((nan, nan, nan), nan_ok=True)


def test_the_table_suits_the_unit_of_time_and_a_group_without_events(report_text):
    text = report_text(SPEC, **ROWS | {"t": [1e4 * t for t in ROWS["t"]], "e": ROWS["e"][:6] + [0] * 6})
    assert "Events per 1,000,000 units of person-time, and the risk of the event by time" in text
    assert "19.0 (5.19 to 48.8)" in text


def test_the_example_has_what_a_reviewer_asks_for(tmp_path):
    reportgen.run(Path(__file__).parents[2] / "examples/cohort/cohort.yaml", formats=["md"], out=tmp_path)
    text = (tmp_path / "cohort.md").read_text("utf-8").replace("\u00a0", " ")
    for once in ("The flow of rows", "per 1,000 person-years", "median follow-up", "Rubin’s rules", "the model’s AUC"):
        assert text.count(once) == 1, once
    for opening in ("There is no clear evidence", "Missing values of body mass index", "The calibration slope"):
        assert f"\n\n{opening}" in text
    assert "always guessing" not in text
