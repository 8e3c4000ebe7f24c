"""The statistics, against reference.json, which reference.R wrote."""

import json
from pathlib import Path

import numpy as np
import pytest

from reportgen.normality import shapiro_wilk
from reportgen.results.diagnostics import Statistic

REFERENCE = json.loads((Path(__file__).parent / "reference.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: " ".join([case["data"], *case["model"].values()]))
def test_statistics_are_those_of_r(examine, case):
    diagnostics, _ = examine(case["model"], REFERENCE["data"][case["data"]])
    assert diagnostics.max_cooks_distance == pytest.approx(case["max_cooks_distance"], rel=1e-6)
    assert {item.term: item.gvif for item in diagnostics.vif} == pytest.approx(case["vif"] or {}, rel=1e-6)
    for name, expected in (case["tests"] or {}).items():
        test = getattr(diagnostics, name)
        assert test.statistic == pytest.approx(expected["statistic"], rel=1e-6), name
        assert test.p_value == pytest.approx(expected["p_value"], rel=1e-4), name


def test_durbin_watson_follows_the_time_column(examine):
    diagnostics, _ = examine("y ~ x + z", REFERENCE["data"]["medium"], evaluation={"time": "t"})
    assert diagnostics.durbin_watson.statistic == pytest.approx(REFERENCE["in_time"]["statistic"])
    assert diagnostics.durbin_watson.p_value == pytest.approx(REFERENCE["in_time"]["p_value"], rel=1e-4)


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 50, 5000])
def test_shapiro_wilk_agrees_with_scipy(rng, n):
    from scipy import stats

    for values in (rng.normal(size=n), 1e14 * rng.standard_t(8, n), 1e-9 * np.exp(rng.normal(size=n) / 9)):
        ours, theirs = Statistic(*shapiro_wilk(values)), stats.shapiro(values / values.std())
        assert ours.statistic == pytest.approx(theirs.statistic, rel=1e-6)
        assert ours.p_value == pytest.approx(theirs.pvalue, rel=2e-3)
