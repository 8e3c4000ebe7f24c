"""Bad formulas get a message with the cause and the remedy, never a traceback."""

import random
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.formula import Design, Formula, check_finite, deparse, evaluate, parse
from reportgen.formula.catalogue import FUNCTIONS
from reportgen.formula.tokens import BINARY
from tests.formula.tables import FITTED, GAPS, NEW, table_of

pytestmark = pytest.mark.filterwarnings("error")


def build(text, table=FITTED):
    formula = Formula.parse(text, list(table.columns))
    check_finite(formula, table)
    return Design.learn(formula, table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x + z", "as in y ~ x"),
        ("y = x", "~ after a response"),
        ("y ~ x +", "ends too soon"),
        ("y ~ log(x", r'"\)" is missing'),
        ("y ~ my col", "backticks"),
        ("y ~ d$x", "name alone"),
        ("y ~ 'x'", "backticks, not quotes"),
        ("y ~ 2 * x", r"inside I\(\)"),
        ("y ~ x^0.5", r"I\(x\^0.5\)"),
        ("y ~ I(1 < x < 5)", "cannot be chained"),
        ("y ~ I(x > 1 && z > 1)", "Write &"),
        ("y ~ x * (1 | g)", "Add it with +"),
        ("y ~ flagg", 'Did you mean "flag"'),
        ("y ~ sqr(x)", 'Did you mean "sqrt"'),
        ("y ~ I(x + system('ls'))", '"system", which is not among'),
        ("y ~ utils::log(x)", "not one of the packages"),
        ("y ~ poly(x, dgree = 2)", 'Did you mean "degree"'),
        ("y ~ poly(x, 1000000)", "degree between 1 and 30"),
        ("y ~ poly(x, 2.5)", "whole number"),
        ("y ~ poly(n, 5)", "fitted rows have 5"),
        ("y ~ ns(x, df = 1e9)", "df between 1 and 200"),
        ("y ~ ns(x, df = z)", "not a column"),
        ("y ~ bs(x, Boundary.knots = c(50, 60))", "no rows between"),
        ("y ~ log(poly(x, 2))", "several columns"),
        ("y ~ s(x):g", "in an interaction"),
        ("y ~ log(g)", r'log\(g\) needs numbers, and was given text such as "a"'),
        ("y ~ I(g == c('a', 'b'))", "use %in%"),
        ("y ~ I(factor(n) > 2)", "order of a factor"),
        ("y ~ I(day > '1/2/2021')", "as a date"),
        ("y ~ relevel(g, 'd')", 'no level "d"'),
        ("y ~ I(x %in% 1:1e12)", "100,000 steps"),
        ("y ~ substr(day, 7, 10)", "cuts across a date"),
        ("y ~ substr(day, 1, 2)", "cuts across a date"),
        ("y ~ I(n == 4 | 6)", "%in%"),
        ("y ~ x + x²", r"I\(x\^2\)"),
        ("y ~ x, z", "Join terms with"),
        ("y ~ I(g == apple)", '"apple" in quotes'),
        ("y ~ lag(x)", "x_lag1"),
        ("y ~ cumsum(x)", "other rows"),
        ("lm(y ~ x, data = d)", "the formula alone"),
        ("y ~ log(.)", "dot inside"),
        ("y ~ " + "(" * 5000 + "x" + ")" * 5000, "nested more than 100"),
        ("y ~ x" + " * x" * 5000, "nested more than 100"),
        ("y ~ x" + " + x" * 20000, "characters"),
        ("y ~ factor(x):factor(z):fruit", "5,000 columns"),
    ],
    ids=lambda value: value[:30],
)
def test_message(text, message):
    with pytest.raises(InputError, match=message):
        build(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(x) ~ y", r'log\(x\) is not a finite number in rows 2, 4; in the first, "x" is 0.*data.filter.*x > 0'),
        ("y ~ poly(sqrt(x), 2)", r'sqrt\(x\) is not a finite number in row 4, where "x" is -1.*x >= 0'),
        ("y ~ I(1 + y / x)", "y/x is not a finite number in row 2.*x != 0"),
        ("y ~ offset(log(x + 1))", r"log\(x \+ 1\) is not a finite number in row 4"),
        ("y ~ cut(x, c(0, 2, 9))", "has no value in rows 2, 4.*include.lowest"),
        ("y ~ scale(log(x))", r"^log\(x\) is not a finite number in rows 2, 4"),
        ("y ~ big", r"big is not a finite number in row 3.*is.finite\(big\)"),
    ],
)
def test_a_value_that_is_not_finite_names_its_rows(text, message):
    with pytest.raises(InputError, match=message):
        build(text, table_of(x=[1.0, 0, 3, -1], y=[1.0, 2, 3, 4], big=[1, 2, np.inf, 3]))


def test_a_branch_that_is_not_taken_may_be_undefined():
    table = table_of(x=[1.0, 0, 3], y=[1.0, 2, 3])
    assert np.isfinite(build("y ~ ifelse(x > 0, log(x), 0)", table).matrix(table)).all()


def test_a_summary_of_missing_values_asks_for_na_rm():
    with pytest.raises(InputError, match=r"na\.rm = TRUE"):
        evaluate(parse("gap - mean(gap)"), GAPS)


def test_an_explosion_of_terms_is_refused_before_memory_is_spent():
    tracemalloc.start()
    with pytest.raises(InputError, match="more than 5,000 terms"):
        Formula.parse("y ~ .^9", ["y", *(f"x{number}" for number in range(500))])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


LEAVES = [*GAPS.columns.keys() - {"my col"}] * 2 + ["0", "1", "2", "3", "-1", "0.5", "1e308", "Inf", "NA", "NULL", "T"]
LEAVES = [*sorted(LEAVES), "'a'", "''", "'%Y'", "'2021-01-01'", "c()", "c(1, 5)", "c('a', NA)", "."]
KEYWORDS = ["degree", "df", "knots", "raw", "levels", "labels", "na.rm", "k", "Boundary.knots", "by", "origin", "len"]
CALLS = sorted(name for name in FUNCTIONS if name[0].isalpha())


def random_expression(chance, depth):
    if depth == 0 or chance.random() < 0.3:
        return chance.choice(LEAVES)
    parts = [random_expression(chance, depth - 1) for _ in range(chance.choice([1, 1, 1, 2, 2, 3]))]
    if chance.random() < 0.3:
        return "(" + f" {chance.choice(list(BINARY))} ".join(parts) + ")"
    if len(parts) > 1 and chance.random() < 0.3:
        parts[-1] = f"{chance.choice(KEYWORDS)} = {parts[-1]}"
    return f"{chance.choice(CALLS)}({', '.join(parts)})"


def attempt(text):
    """How many of the two uses of a text give a result. Anything but our own error fails the test."""
    results = 0
    for use in (lambda: evaluate(parse(text), GAPS).text(0), lambda: build(f"y ~ {text}").matrix(NEW)):
        try:
            use()
            results += 1
        except InputError:
            pass
        except Exception as error:
            raise AssertionError(text) from error
    return results


def test_any_expression_gives_a_result_or_our_error():
    chance = random.Random(1)
    assert sum(attempt(random_expression(chance, chance.choice([1, 2, 3]))) for _ in range(2000)) > 600


def test_any_string_gives_a_result_or_our_error():
    chance = random.Random(2)
    parsed = 0
    for _ in range(2000):
        characters = list(random_expression(chance, 2))
        for _ in range(chance.randrange(3)):
            characters.insert(chance.randrange(len(characters)), chance.choice("()`'\"\\%,=~:-!^.#\n\0é²٣1eL $[“"))
        if attempt(text := "".join(characters)):
            spelt = deparse(parse(text))
            assert "\\0" in spelt or deparse(parse(spelt)) == spelt
            parsed += 1
    assert parsed > 300


def test_the_manual_lists_every_function():
    manual = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text(encoding="utf-8")
    assert [name for name in CALLS if not re.search(rf"[`(~ ]{re.escape(name)}[`(]", manual)] == []
