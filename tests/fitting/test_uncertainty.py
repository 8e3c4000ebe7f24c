"""Robust errors and the bootstrap, beyond what is compared with R."""

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.models.glm import anova, compare_nested, summarize
from tests.fitting.support import DATA, TABLE, close, fitted, table_of

pytestmark = pytest.mark.filterwarnings("error")


def limits(fit, seed=1):
    return np.array([(row.conf_low, row.conf_high) for row in summarize(fit, 0.95, seed=seed).coefficients])


def test_text_table_and_tests_use_the_same_errors():
    fit = fitted(TABLE, "y ~ x", std_errors={"cluster": "site"})
    result = summarize(fit, 0.95)
    slope = result.coefficients[1]
    assert (result.std_errors, result.cluster, result.clusters, result.df_test) == ("cluster", "site", 12, 11)
    printed = next(line for line in result.summary.splitlines() if line.startswith("x ")).split()
    close(printed[1:4], [slope.estimate, slope.std_error, slope.statistic], rtol=1e-3)
    assert "clustered by site (12 clusters, tests on 11 DF)" in result.summary
    assert f"Wald F-statistic: {slope.statistic**2:5.4g} on 1 and 11 DF" in result.summary
    nested = compare_nested(fitted(TABLE, "y ~ 1"), fit)
    close([result.fit.f_p_value, anova(fit).type1[0].p_value, nested.p_value], [slope.p_value] * 3)


def test_too_few_clusters():
    result = summarize(fitted(TABLE, "y ~ x + z + w", std_errors={"cluster": "g"}), 0.95)
    assert np.isnan(result.fit.f_statistic)
    assert all(row.std_error > 0 for row in result.coefficients)
    with pytest.raises(InputError, match="two clusters or more"):
        summarize(fitted(TABLE.take(DATA["g"] == "a"), "y ~ x", std_errors={"cluster": "g"}), 0.95)


def test_row_of_leverage_one_leaves_hc3_finite():
    fit = fitted(TABLE, "y ~ x + rare", std_errors="HC3")
    without = fitted(TABLE.take(np.isin(DATA["rare"], ["u", "v"])), "y ~ x + rare", std_errors="HC3")
    close(*(summarize(one, 0.95).coefficients[1].std_error for one in (fit, without)))


def test_bootstrap_depends_on_the_seed_alone():
    first, again, other = (limits(fitted(TABLE, "y ~ x", bootstrap=100), seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("rows", [1000, 12_000])
@pytest.mark.parametrize("errors", ["HC0", {"cluster": "site"}])
def test_bootstrap_is_close_to_the_sandwich(errors, rows):
    random = np.random.default_rng(1)
    site = np.arange(rows) % 200
    x = random.normal(size=200)[site] + random.normal(size=rows) / 3
    table = table_of(x=x, site=site, y=x + (1 + np.abs(x)) * (random.normal(size=200)[site] + random.normal(size=rows)))
    sandwich = limits(fitted(table, "y ~ x", std_errors=errors))
    resampled = limits(fitted(table, "y ~ x", std_errors=errors, bootstrap=600))
    assert (np.abs(resampled - sandwich) < 0.1 * np.diff(sandwich)).all()


def test_resample_without_the_baseline_does_not_move_the_intercept():
    level = np.array(["a"] * 2 + ["b"] * 38)
    y = 100 * (level == "b") + np.random.default_rng(1).normal(size=40)
    intercept, step = limits(fitted(table_of(level=level, y=y), "y ~ level", bootstrap=200))
    assert np.abs(intercept).max() < 3
    assert np.abs(step - 100).max() < 3


@pytest.mark.parametrize(("family", "rows"), [("gaussian", 60), ("gaussian", 12_000), ("poisson", 12_000)])
def test_bootstrap_is_what_fitting_the_drawn_rows_gives(family, rows):
    random = np.random.default_rng(2)
    x = random.lognormal(size=rows)  # rows of high leverage, where one Newton step falls short of a refit
    table = table_of(x=x, y=random.poisson(1 + x))
    draws = np.random.default_rng(1)
    resamples = (table.take(draws.integers(rows, size=rows)) for _ in range(20))
    coefficients = [fitted(rows, "y ~ x", family=family).coefficients for rows in resamples]
    expected = np.quantile(coefficients, [0.025, 0.975], axis=0).T
    close(limits(fitted(table, "y ~ x", family=family, bootstrap=20)), expected, rtol=1e-5)


def test_bootstrap_tells_its_progress(monkeypatch):
    stages = []
    monkeypatch.setattr("reportgen.models.glm.bootstrap.stage", stages.append)
    limits(fitted(TABLE, "y ~ x", bootstrap=20))
    assert stages[10] == "Bootstrapping m0: 50% of 20 resamples"
