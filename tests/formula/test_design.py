"""What a design learns, and how it treats other rows."""

import pickle

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.formula import Formula, evaluate, parse, resolve, sort_levels
from reportgen.formula.deparser import deparse
from reportgen.formula.nodes import Name, Number, substitute
from tests.formula.tables import FITTED, NEW, REFERENCE, design_of, table_of


def test_summaries_come_from_the_fitted_rows():
    design = design_of("y ~ I(x - mean(x)) + I(x > median(x)) + cut(x, 2)", table_of(x=[1.0, 2, 9], y=[0, 0, 0]))
    np.testing.assert_array_equal(design.matrix(table_of(x=[3.0, 8])), [[1, -1, 1, 0], [1, 4, 1, 1]])


@pytest.mark.parametrize("text", [case["formula"] for case in REFERENCE["written"]] + ["y ~ s(x) + g"])
def test_a_row_does_not_depend_on_its_block(text):
    design = pickle.loads(pickle.dumps(design_of(text, FITTED))) if "day" not in text else design_of(text, FITTED)
    blocks = [design.matrix(block) for _, block in FITTED.blocks(5)]
    np.testing.assert_array_equal(np.vstack(blocks), design.matrix(FITTED))
    assert design.matrix(FITTED.take(slice(0, 0))).shape == (0, len(design.names))


@pytest.mark.parametrize(
    ("right", "learns", "span_learns"),
    [
        ("x * g + factor(n) + poly(z, 2, raw = TRUE)", False, False),
        ("cut(x, c(0, 5, 10)) + ns(z, knots = 1, Boundary.knots = c(0, 3))", False, False),
        ("poly(x, 3) * h + scale(z)", True, False),
        ("poly(x, 2) - 1", True, True),
        ("h + h:scale(z)", True, False),
        ("h:scale(z)", True, True),
        ("I(scale(z)^2)", True, True),
        ("ns(x, 3)", True, True),
        ("cut(x, 3)", True, True),
        ("z + offset(x / mean(x))", True, True),
    ],
)
def test_what_depends_on_the_rows(right, learns, span_learns):
    design, other = (design_of(f"y ~ {right}", table) for table in (FITTED, FITTED.take(slice(0, 24))))
    assert (design.learns, design.span_learns) == (learns, span_learns)
    x, z = design.matrix(FITTED), other.matrix(FITTED)
    if not learns:
        np.testing.assert_array_equal(x, z)
    if not span_learns:
        assert np.linalg.matrix_rank(np.hstack([x, z])) == np.linalg.matrix_rank(x)


def test_an_unseen_level_is_never_the_baseline():
    design = design_of("y ~ g + factor(n)", table_of(y=[1, 2, 3], g=["a", "c", "c"], n=[1, 1, 2]))
    x = design.matrix(table_of(g=["c", "b", "a", None], n=[2, 1, 3, 1]))
    assert x[0].tolist() == [1, 1, 1]
    assert np.isnan(x[1:]).all()


def test_many_levels_get_one_column_each():
    codes = np.random.default_rng(0).permutation(60) % 30
    table = table_of(y=codes, n=codes)
    np.testing.assert_array_equal(design_of("y ~ factor(n)", table).matrix(table)[:, 1:], np.eye(30)[codes, 1:])


def test_a_new_row_that_a_term_cannot_take_has_no_value():
    assert np.isnan(design_of("y ~ log(x)", FITTED).matrix(table_of(x=[0.0, -1, np.nan]))[:, 1]).all()


def test_one_level_is_refused_except_in_a_fold():
    table = table_of(y=[1, 2], g=["a", "a"], x=[1, 2])
    assert design_of("y ~ g * x", table, fold=True).names == ("(Intercept)", "x")
    with pytest.raises(InputError, match='g has only the level "a"'):
        design_of("y ~ g", table)


def test_offsets_add_up():
    offset = design_of("y ~ offset(x) + offset(log(z))", FITTED).offset(NEW)
    np.testing.assert_allclose(offset, NEW["x"].values + np.log(NEW["z"].values))


def test_only_powers_of_one_column_get_the_fine_tolerance():
    design = design_of("y ~ x + I(x^2) + n + poly(z, 2, raw = TRUE) + I((n - 3)^2)", FITTED)
    assert (design.tolerances < 1e-10).tolist() == [False, True, True, False, True, True, False]


def test_a_removed_column_is_not_used():
    assert Formula.parse("y ~ . - id", ["id", "x", "y"]).columns == ("y", "x")


def test_a_sum_of_two_thousand_terms():
    names = [f"x{number}" for number in range(2000)]
    table = table_of(y=[1.0], **{name: [1.0] for name in names})
    design = design_of("y ~ " + " + ".join(names), table)
    assert design.names[1:] == tuple(names)
    assert pickle.loads(pickle.dumps(design.formula)) == design.formula
    assert evaluate(parse(" + ".join(names)), table).values.tolist() == [2000]


@pytest.mark.parametrize(
    ("typed", "column"),
    [("MPG", "mpg"), ("Sale.Price....", "Sale Price ($)"), ("X2014", "2014"), ("my_col", "My Col"), ("T", "T")],
)
def test_a_name_finds_its_column(typed, column):
    assert resolve(parse(typed), ["mpg", "Sale Price ($)", "2014", "My Col", "T"]) == Name(column)


def test_t_is_true_unless_a_column_has_that_very_name():
    assert evaluate(parse("T"), table_of(t=[5.0])).text(0) == "TRUE"
    assert evaluate(parse("T"), table_of(T=[5.0])).text(0) == "5"


def test_text_pasted_from_a_word_processor():
    assert deparse(parse("y ∼ I(g == “a b”) − 1")) == 'y ~ I(g == "a b") - 1'  # noqa: RUF001


def test_a_substitution_keeps_its_meaning():
    assert deparse(substitute(parse("k^2 + x^k"), {"k": Number(-1)})) == "(-1)^2 + x^-1"
    assert deparse(substitute(parse("2 * k"), {"k": parse("a + b")})) == "2 * (a + b)"


def test_levels_sort_as_in_r():
    expected = REFERENCE["sorted"]
    assert sort_levels(sorted(expected)) == expected
