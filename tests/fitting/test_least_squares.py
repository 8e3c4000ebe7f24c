from fractions import Fraction

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.models.glm import anova, compare_nested, summarize
from reportgen.models.glm.qr import quick_r_factor, r_factor, solve
from tests.fitting.support import DATA, TABLE, close, fitted, table_of

pytestmark = pytest.mark.filterwarnings("error")


def exact_solution(matrix, y):
    """The normal equations in rational arithmetic."""
    columns = [[Fraction(value) for value in column] for column in (*matrix.T, y)]
    rows = [[sum(a * b for a, b in zip(one, other, strict=True)) for other in columns] for one in columns[:-1]]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[value - row[i] * p for value, p in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [float(row[-1]) for row in rows]


@pytest.mark.parametrize(("start", "degree", "noise"), [(0, 6, 0), (0, 5, 1e7), (1990, 3, 10), (20, 7, 1)])
def test_raw_powers_keep_their_terms_and_digits(start, degree, noise):
    x = start + np.arange(30.0)
    y = np.polyval(np.ones(degree + 1), x - start) + np.round(noise * np.random.default_rng(1).normal(size=30))
    fit = fitted(table_of(x=x, y=y), f"y ~ poly(x, {degree}, raw = TRUE)")
    close(fit.coefficients, exact_solution(fit.design.matrix(fit.table), y), rtol=1e-9)


def test_blocks_give_the_triangle_of_the_whole():
    matrix = np.random.default_rng(2).normal(size=(100, 6))
    upper = r_factor([matrix[:3], r_factor([matrix[3:50]]), matrix[50:50], matrix[50:]])
    close(np.abs(upper), np.abs(np.linalg.qr(matrix, mode="r")), rtol=1e-10)


def test_later_columns_are_the_ones_dropped():
    a, b, c, y = np.random.default_rng(3).normal(size=(4, 20))
    solution = solve(r_factor([np.column_stack([a, 0 * a, b, a - 2 * b, c, c, y])]), 1e-7)
    assert solution.kept.tolist() == [True, False, True, False, True, False]
    want, sse, *_ = np.linalg.lstsq(np.column_stack([a, b, c]), y)
    close([*solution.coefficients[solution.kept], solution.sse], [*want, *sse], rtol=1e-10)
    close(solution.aliases.T, [[0, 0, 0], [1, -2, 0], [0, 0, 1]], atol=1e-12)


def test_cross_products_are_declined_where_they_would_cost_digits():
    matrix = np.random.default_rng(4).normal(size=(50, 4)) * [1, 1e9, 1e-9, 1]
    close(solve(quick_r_factor([matrix]), 0).coefficients, solve(r_factor([matrix]), 0).coefficients, rtol=1e-10)
    matrix[:, 1] = matrix[:, 0] + 1e3 * matrix[:, 2]
    assert quick_r_factor([matrix]) is None


def test_more_columns_than_rows():
    fit = fitted(TABLE.take(slice(4)), "y ~ x + z + w + trials + count", std_errors="HC3")
    assert (fit.rank, fit.df_residual) == (4, 0)
    assert "ALL 4 residuals are 0" in summarize(fit, 0.95).summary
    assert np.isnan([row.p_value for row in anova(fit).type2]).all()


def test_perfect_fit_and_constant_response():
    table = table_of(x=np.arange(10), y=3 + 2 * np.arange(10), zero=np.zeros(10), seven=np.full(10, 7))
    assert summarize(fitted(table, "y ~ x"), 0.95).fit.r_squared == pytest.approx(1)
    for response in ("zero", "seven"):
        fit = fitted(table, f"{response} ~ x")
        assert np.isnan(summarize(fit, 0.95, standardized=True).fit.r_squared)
        assert len(anova(fit).type1) == 2


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_values_that_cannot_be_squared_are_refused(size):
    with pytest.raises(InputError, match="values of x are too far"):
        fitted(table_of(x=DATA["x"] * size, y=DATA["y"]), "y ~ x")


def test_type_two_is_the_comparison_of_two_fits():
    rows = {row.term: row.sum_sq for row in anova(fitted(TABLE, "y ~ x * z * h")).type2}
    for term, rest in {"x": "z * h", "z": "x * h", "x:h": "x * z + z * h"}.items():
        close(rows[term], fitted(TABLE, f"y ~ {rest}").deviance - fitted(TABLE, f"y ~ {rest} + {term}").deviance)


def test_standardized_coefficients_are_those_of_scaled_columns():
    rows = summarize(fitted(TABLE, "y ~ x + z"), 0.95, standardized=True).coefficients
    scaled = fitted(TABLE, "scale(y) ~ scale(x) + scale(z)").coefficients
    close([row.standardized for row in rows], [np.nan, *scaled[1:]])


@pytest.mark.parametrize("other", ["y ~ z + g", "log(y) ~ x + z", "y ~ z", "y ~ x + z + offset(w)"])
def test_fits_that_are_not_nested(other):
    assert compare_nested(fitted(TABLE, "y ~ x"), fitted(TABLE, other)) is None


def test_nesting_that_fails_on_one_row_of_many():
    x, y = np.random.default_rng(5).normal(size=(2, 9000))
    table = table_of(x=x, y=y, bent=x + (np.arange(9000) == 1))
    large = fitted(table, "y ~ poly(x, 2)")
    assert compare_nested(fitted(table, "y ~ x"), large).df == 1
    assert compare_nested(fitted(table, "y ~ bent"), large) is None


def test_long_call_is_broken_after_an_operator():
    text = summarize(
        fitted(TABLE, "y ~ x + z + g + h + trials + count + wins + wave + site + fold + yes"), 0.95
    ).summary
    assert text.startswith(
        "Call:\nlm(formula = y ~ x + z + g + h + trials + count + wins + wave +\n    site + fold + yes, data = data)\n"
    )


def test_standard_errors_follow_the_units_to_the_edge_of_the_range():
    x, y = np.random.default_rng(1).normal(size=(2, 30))
    plain, scaled = (fitted(table_of(x=x / unit, y=y * unit), "y ~ x") for unit in (1, 1e120))
    close(scaled.coefficient_errors, plain.coefficient_errors * [1e120, 1e240])


@pytest.mark.parametrize("seed", range(8))
def test_type_two_tests_with_aliased_columns_are_what_dropping_each_term_gives(seed):
    random = np.random.default_rng(seed)
    rows = (8, 40)[seed % 2]
    a, b, c, y = random.normal(size=(4, rows))
    g = np.resize(["p", "q", "r", "s"], rows)
    table = table_of(a=a, b=b, ab=a + b, g=g, p=1.0 * (g == "p"), zero=0 * a, c=c, c2=c**2, c3=c**3, c4=c**4, y=y)
    terms = random.permutation(["a", "b", "ab", "g", "p", "zero", "c", "c2", "c3", "c4"]).tolist()
    whole = fitted(table, "y ~ " + " + ".join(terms))
    for term, row in zip(terms, anova(whole).type2[:-1], strict=True):
        rest = fitted(table, "y ~ " + " + ".join(other for other in terms if other != term))
        assert row.df == whole.rank - rest.rank
        close(np.nan_to_num(row.sum_sq), rest.deviance - whole.deviance, atol=1e-9)


@pytest.mark.parametrize("term", ["scale(x)", "s(x)", "poly(x, 2)", "I(x / sd(x))"])
def test_a_column_too_large_to_square_is_refused_inside_a_function_but_not_under_a_log(term):
    x, y = np.random.default_rng(1).uniform(1, 2, size=(2, 30))
    table = table_of(x=x * 1e300, y=y)
    with pytest.raises(InputError, match="the values of x are too far from 1"):
        fitted(table, f"y ~ {term}")
    close(*(fitted(rows, "y ~ log(x)").coefficients[1] for rows in (table, table_of(x=x, y=y))))
