"""Each shortcut must give what a plain fit of the fold's rows gives."""

import numpy as np
import pytest

from reportgen import limits
from reportgen.errors import InputError
from reportgen.models.glm import fit, fit_all
from reportgen.models.glm.cross_validation import check_refits
from reportgen.resampling.folds import Folds
from tests.fitting.support import DATA, TABLE, candidates_of, close, cross_validate, table_of

pytestmark = pytest.mark.filterwarnings("error")

FORMULAS = (
    "y ~ x",
    "log(y) ~ x * g + z",
    "y ~ 0 + g + poly(x, 2)",
    "sqrt(y) ~ 0 + poly(x, 2)",
    "scale(y) ~ 0 + x",
    "y ~ ns(x, 3) + offset(z)",
    "y ~ I(x - mean(x)):z",
    "y ~ ordered(w) + g",
    "y ~ s(x)",
)


def assert_as_refitted(candidates, table, folds, warm=False):
    fits = fit_all(candidates, table, folds)
    for whole, result in zip(fits, cross_validate(candidates, table, folds, fits), strict=True):
        close(whole.coefficients, fit(whole.candidate, table).coefficients, atol=1e-9)
        want = np.full(len(table), np.nan)
        for place, fold in enumerate(folds.predicted):
            part = fit(whole.candidate, table.take(folds.training(fold)))
            want[folds.labels == fold] = part.predict(table.take(folds.labels == fold))
            if folds.kind != "loo" and not part.smoothed:
                assert tuple(result.coefficients[place]) == part.design.names
                errors = part.coefficient_errors if warm else 0
                # From R's start, R's rule stops a few millionths of a standard error short of where a warm one ends.
                gap = np.abs(np.array(list(result.coefficients[place].values())) - part.coefficients)
                assert np.array_equal(np.isnan(gap), ~part.kept)
                assert not (gap > 1e-8 + 1e-7 * np.abs(part.coefficients) + 1e-5 * errors).any()
        close(result.predictions, want, rtol=1e-6 if warm else 1e-7)


@pytest.mark.parametrize("options", [{}, {"weights": "w0"}, {"smearing": True}])
@pytest.mark.parametrize(
    "folds",
    [Folds(DATA["fold"]), Folds(DATA["w"] - 1), Folds(np.arange(60) // 20, "rolling")],
    ids=["even", "by level", "rolling"],
)
def test_shared_r_factors(folds, options):
    assert_as_refitted(candidates_of(TABLE, *FORMULAS, **options), TABLE, folds)


@pytest.mark.parametrize("folds", [Folds(np.arange(60), "loo"), Folds(np.arange(60) % 40)], ids=["loo", "forty"])
def test_many_folds(folds):
    assert_as_refitted(candidates_of(TABLE, *FORMULAS[:-1]), TABLE, folds)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "negative_binomial"])
def test_several_blocks_and_warm_starts(family):
    random = np.random.default_rng(1)
    x, z = random.normal(size=(2, 70_000))
    y = np.minimum(random.negative_binomial(2, 1 / (1 + np.exp(x / 2))), 1 if family == "binomial" else 99)
    table = table_of(x=x, z=z, y=y)
    folds = Folds(random.integers(2, size=len(x)))
    assert_as_refitted(candidates_of(table, "y ~ x + z", "y ~ poly(x, 2)", family=family), table, folds, warm=True)


def test_a_fold_never_sees_its_own_responses():
    changed = table_of(**{**DATA, "y": np.where(DATA["fold"] == 0, DATA["y"] * 50, DATA["y"])})
    candidates, folds = candidates_of(TABLE, *FORMULAS), Folds(DATA["fold"])
    for before, after in zip(*(cross_validate(candidates, table, folds) for table in (TABLE, changed)), strict=True):
        close(after.predictions[DATA["fold"] == 0], before.predictions[DATA["fold"] == 0], rtol=1e-9)


def test_factor_left_with_one_level_in_a_fold():
    (result,) = cross_validate(candidates_of(TABLE, "y ~ x + h"), TABLE, Folds((DATA["h"] == "u") * (DATA["fold"] % 2)))
    assert np.array_equal(np.isnan(result.predictions), DATA["h"] == "v")


def test_fault_in_a_fold_says_which():
    with pytest.raises(InputError, match=r"^models.m0: in fold 1 of cross-validation, .*poly"):
        list(cross_validate(candidates_of(TABLE, "y ~ poly(w, 3)"), TABLE, Folds(DATA["w"] - 1)))


def test_leave_one_out_is_limited_only_without_a_closed_form():
    rows = limits.REFITTED_LOO_ROWS + 1
    x, y = np.random.default_rng(1).normal(size=(2, rows))
    table = table_of(x=x, y=y)
    splits = Folds(np.arange(rows), "loo")
    assert np.isfinite(next(cross_validate(candidates_of(table, "y ~ poly(x, 3)"), table, splits)).predictions).all()
    with pytest.raises(InputError, match=r"^models.m1: .*5,001 times.*folds: 10"):
        next(cross_validate(candidates_of(table, "y ~ poly(x, 3)", "y ~ ns(x, 3)"), table, splits))


@pytest.mark.parametrize(("formula", "family"), [("y ~ x", "poisson"), ("y ~ ns(x, 3)", "gaussian")])
def test_many_groups_or_repeats_are_refused_before_any_fold_is_fitted(formula, family):
    random = np.random.default_rng(1)
    table = table_of(x=random.normal(size=10_000), y=random.poisson(3, 10_000))
    candidates = candidates_of(table, formula, family=family)
    with pytest.raises(InputError, match=r"^models.m0: .*5,000 times on 10,000 rows.* 2,500 times"):
        next(cross_validate(candidates, table, Folds(np.arange(10_000) // 2)))
    fits, ten = fit_all(candidates, table), Folds(np.arange(10_000) % 10)
    check_refits(fits, ten, repeats=250)
    with pytest.raises(InputError, match="2,510 times"):
        check_refits(fits, ten, repeats=251)


def test_folds_that_need_no_refit_have_a_limit_of_their_own():
    fits, splits = fit_all(candidates_of(TABLE, "y ~ x"), TABLE), Folds(np.arange(len(TABLE)) % 20)
    check_refits(fits, splits, repeats=5000)
    with pytest.raises(InputError, match="100,020 folds in all"):
        check_refits(fits, splits, repeats=5001)
