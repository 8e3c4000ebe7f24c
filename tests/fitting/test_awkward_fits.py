"""Every family meets the same awkward fits."""

from dataclasses import astuple

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.models.glm import anova, summarize
from reportgen.models.glm.families import FAMILIES
from reportgen.resampling.folds import Folds
from tests.fitting.support import DATA, TABLE, close, cross_validate, fitted, table_of

RESPONSES = {
    "gaussian": "y",
    "binomial": "yes",
    "quasibinomial": "yes",
    "poisson": "count",
    "quasipoisson": "count",
    "gamma": "y",
    "negative_binomial": "count",
}

pytestmark = [pytest.mark.parametrize("family", FAMILIES), pytest.mark.filterwarnings("error")]


def model(family, right, table=TABLE, **options):
    """A fit that has been through everything that a report asks of it."""
    link = "log" if family == "gamma" else None
    fit = fitted(table, f"{RESPONSES[family]} ~ {right}", family=family, link=link, **options)
    assert anova(fit).type2[-1].df == fit.df_residual
    assert summarize(fit, 0.95, standardized=True).fit.rank == fit.rank
    assert fit.leverage.sum() == pytest.approx(fit.df_model)
    return fit


def test_intercept_only(family):
    fit = model(family, "1")
    close(fit.predict(TABLE), np.full(len(TABLE), DATA[RESPONSES[family]].mean()))
    close(fit.fit_statistics.null_deviance, fit.deviance)
    assert [row.term for row in anova(fit).type1] == ["Residuals"]


def test_no_intercept(family):
    without, with_one = model(family, "0 + g + x"), model(family, "g + x")
    close(without.predict(TABLE), with_one.predict(TABLE))
    assert without.fit_statistics.df_null == len(TABLE)


def test_no_columns_at_all(family):
    fit = model(family, "0 + offset(z / 10)")
    close(fit.linear, DATA["z"] / 10)
    assert "No Coefficients" in summarize(fit, 0.95).summary


@pytest.mark.parametrize("errors", ["classical", "HC3", {"cluster": "site"}])
def test_aliased_column(family, errors):
    fit, plain = model(family, "x + z + xz + h", std_errors=errors), model(family, "x + z + h", std_errors=errors)
    rows = [astuple(row)[1:7] for row in summarize(fit, 0.95).coefficients]
    assert np.isnan(rows.pop(3)).all()
    close(rows, [astuple(row)[1:7] for row in summarize(plain, 0.95).coefficients], rtol=1e-5)
    # x alone cannot be told from xz, but a step in x that carries xz along can.
    estimates, _ = fit.contrast(np.array([[0, 1, 0, 0, 0], [0, 1, 0, 1, 0.0]]))
    close(estimates, [np.nan, plain.coefficients[1]])


@pytest.mark.parametrize("errors", ["classical", "HC1", {"cluster": "site"}])
def test_zero_weights_are_absent_rows(family, errors):
    weights = np.where(DATA["site"] == 3, 0, DATA["w0"])
    table = table_of(**{**DATA, "w0": weights})
    fit = model(family, "x + g", table, weights="w0", std_errors=errors)
    absent = model(family, "x + g", table.take(weights > 0), weights="w0", std_errors=errors)
    assert (fit.n, fit.df_residual, fit.df_test) == (absent.n, absent.df_residual, absent.df_test)
    close(*([astuple(row)[1:7] for row in summarize(one, 0.95).coefficients] for one in (fit, absent)), rtol=1e-5)
    close(fit.fit_statistics.aic, absent.fit_statistics.aic)


def test_unseen_level(family):
    fit = model(family, "x + g")
    bands = fit.intervals(table_of(x=[3, 3], g=["b", "new"]), 0.9)
    assert bands["conf_low"][0] < bands["fit"][0] < bands["conf_high"][0]
    assert all(np.isnan(values[1]) for values in bands.values())


def test_level_unseen_in_a_fold(family):
    labels = np.where(DATA["g"] == "a", 0, DATA["fold"])  # the baseline, which must not stand in for anything
    (result,) = cross_validate([model(family, "x + g").candidate], TABLE, Folds(labels))
    assert np.array_equal(np.isnan(result.predictions), DATA["g"] == "a")
    assert list(result.coefficients[0]) == ["(Intercept)", "x", "gc"]


def test_level_seen_only_at_weight_zero(family):
    table = table_of(**DATA, counted=DATA["g"] != "c")
    fit = model(family, "x + g", table, weights="counted")
    (result,) = cross_validate([fit.candidate], table, Folds(DATA["fold"]))
    for predictions in (fit.predict(table), result.predictions):
        assert np.array_equal(np.isnan(predictions), DATA["g"] == "c")


def test_smooth_beside_its_own_line(family):
    fit, alone = model(family, "x + s(x) + h", std_errors="HC1"), model(family, "s(x) + h")
    close(fit.fitted, alone.fitted, rtol=0.02)
    assert [row.term for row in summarize(fit, 0.95).coefficients] == ["(Intercept)", "x", "hv"]


def test_units_and_row_order_change_nothing(family):
    order = np.random.default_rng(1).permutation(len(TABLE))
    table = table_of(**{**DATA, "x": DATA["x"] * 1e12, "z": DATA["z"] * 1e-9}).take(order)
    plain, changed = model(family, "x * z * h"), model(family, "x * z * h", table)
    close(changed.fitted, plain.fitted[order])
    close(*([row.p_value for row in anova(fit).type2] for fit in (changed, plain)))
    close(*([row.conf_low / row.std_error for row in summarize(fit, 0.95).coefficients] for fit in (changed, plain)))


@pytest.mark.parametrize("size", [1e300, 1e-300])
@pytest.mark.parametrize(("column", "named"), [("x", "x"), ("w", "the weights"), ("o", "the offset")])
def test_values_that_cannot_be_squared_are_refused_by_name(family, size, column, named):
    random = np.random.default_rng(1)
    columns = {name: random.uniform(1, 2, 30) for name in "xwo"}
    columns[column] *= size
    table = table_of(y=np.arange(30) % 2 + (not FAMILIES[family].binary), **columns)
    with pytest.raises(InputError, match=f"the values of {named} are too far from 1"):
        fitted(table, "y ~ x + offset(o)", family=family, weights="w")
