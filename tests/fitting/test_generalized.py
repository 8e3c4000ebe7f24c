from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from reportgen.errors import InputError
from reportgen.models.glm import anova, contrast_limits, negative_binomial, summarize
from reportgen.models.glm.irls import ROUNDS, reweight
from reportgen.models.glm.negative_binomial import LARGEST_THETA
from tests.fitting.support import DATA, TABLE, close, fitted, table_of

pytestmark = pytest.mark.filterwarnings("error")
links = sm.families.links


@pytest.mark.parametrize(
    ("family", "link", "theirs"),
    [
        ("binomial", "logit", sm.families.Binomial()),
        ("binomial", "cloglog", sm.families.Binomial(links.CLogLog())),
        ("poisson", "log", sm.families.Poisson()),
        ("gamma", "log", sm.families.Gamma(links.Log())),
    ],
)
def test_many_rows_agree_with_statsmodels(family, link, theirs):
    random = np.random.default_rng(1)
    x, z = random.normal(size=(2, 70_000))
    mu = theirs.link.inverse(x / 2 - z / 3)
    y = {"binomial": random.random(len(x)) < mu, "poisson": random.poisson(mu), "gamma": random.gamma(4, mu)}[family]
    fit = fitted(table_of(x=x, z=z, y=y), "y ~ x + z", family=family, link=link)
    want = sm.GLM(y.astype(float), np.column_stack([np.ones(len(x)), x, z]), theirs).fit()
    close(fit.coefficients, want.params, atol=1e-6)
    close([row.std_error for row in summarize(fit, 0.95).coefficients], want.bse, rtol=1e-4)


@pytest.mark.parametrize(
    ("response", "options"),
    [("yes", {"family": "binomial"}), ("y", {"family": "gamma", "link": "log"}), ("count", {"family": "quasipoisson"})],
)
@pytest.mark.parametrize("rows", [16, 60])
def test_deviance_at_a_profile_limit_has_risen_by_z_squared(response, options, rows):
    table = TABLE.take(slice(rows))
    fit = fitted(table, f"{response} ~ z + x", **options)
    slope = summarize(fit, 0.95).coefficients[2]
    for limit in (slope.conf_low, slope.conf_high):
        held = fitted(table, f"{response} ~ z + offset({limit!r} * x)", **options)
        close((held.deviance - fit.deviance) / fit.dispersion, 1.959964**2, rtol=2e-4)


def test_separation_gives_wald_limits_and_says_so():
    fit = fitted(table_of(x=DATA["x"], y=DATA["x"] > 5), "y ~ x", family="binomial")
    assert not fit.estimate.settled
    assert summarize(fit, 0.95).intervals == "wald"


def test_first_step_outside_the_range_is_pulled_back():
    x = np.arange(10.0)
    fit = fitted(table_of(x=x, y=[0, 0, 0, 1, 0, 0, 9, 2, 30, 45]), "y ~ x", family="poisson", link="identity")
    assert (fit.fitted > 0).all()
    assert not fit.converged  # the peak is on the edge: a line through the origin
    close(fit.coefficients, [0, 87 / 45], atol=0.05)


def test_link_with_no_valid_fit_names_a_safe_one():
    with pytest.raises(InputError, match="Try `link: log`"):
        fitted(TABLE, "y ~ 0 + z", family="gamma")


def test_counts_without_overdispersion_reach_the_poisson_fit():
    fit = fitted(TABLE, "trials ~ w + offset(log(trials + yes))", family="negative_binomial")
    assert fit.converged
    assert fit.family.theta == LARGEST_THETA
    close(fit.coefficients, fitted(TABLE, fit.candidate.formula.text, family="poisson").coefficients, rtol=1e-4)
    assert "Std. Err.:  NA" in summarize(fit, 0.95).summary


def test_analysis_of_deviance_gives_way_to_wald_tests_when_large():
    random = np.random.default_rng(2)
    columns = {f"x{number}": random.normal(size=2000) for number in range(100)}
    fit = fitted(table_of(**columns, y=random.random(2000) < 0.4), "y ~ .", family="binomial")
    tables = anova(fit)
    assert tables.test == "wald"
    close([row.p_value for row in tables.type2[:-1]], [row.p_value for row in summarize(fit, 0.95).coefficients[1:]])


@pytest.mark.parametrize("options", [{}, {"std_errors": "HC3"}, {"bootstrap": 50}])
def test_a_contrast_has_the_limits_of_the_table(options):
    fit = fitted(TABLE, "count ~ x + z", family="poisson", **options)
    row = summarize(fit, 0.9, seed=3).coefficients[1]
    low, high = contrast_limits(fit, np.array([[0, -10, 0], [0, 0, 0.0]]), 0.9, seed=3)
    close([low, high], [[-10 * row.conf_high, 0], [-10 * row.conf_low, 0]])


def test_theta_gives_up_when_the_fits_do_not_converge(analyse, monkeypatch):
    turns = []

    def unconverged(problem, start):
        turns.append(start)
        return replace(reweight(problem, start), converged=False)

    monkeypatch.setattr(negative_binomial, "reweight", unconverged)
    model = {"formula": "y ~ x", "family": "negative_binomial"}
    analysis = analyse({"models": {"m": model}}, x=list(range(10)), y=[0, 3, 1, 9, 2, 14, 4, 30, 6, 41])
    assert analysis.finding("non_convergence")
    assert len(turns) < ROUNDS
