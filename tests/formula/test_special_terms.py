"""Bars, groupings and the dot."""

import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from reportgen.formula import Formula, deparse

COLUMNS = ["y", "x", "z", "g", "h"]


@pytest.mark.parametrize("text", ["y ~ x | z", "y ~ x + g | z + g", "y ~ x || z"])
def test_a_bare_bar_is_refused_with_both_meanings(text):
    with pytest.raises(InputError, match=r"instruments.*absorb"):
        Formula.parse(text, COLUMNS)


@pytest.mark.parametrize(
    ("text", "terms", "specials"),
    [
        ("y ~ x + (1 | g)", ["x"], ["1 | g"]),
        ("y ~ . + (x || g / h) - 1", ["x", "z"], ["x || g/h"]),
        ("Surv(y, z) ~ . + strata(g) + cluster(h)", ["x"], ["strata(g)", "cluster(h)"]),
        ("y ~ I(x > 1 | z > 1) + (x > 1 | z > 1)", ["I(x > 1 | z > 1)", "x > 1 | z > 1"], []),
    ],
)
def test_special_terms_stand_apart(text, terms, specials):
    formula = Formula.parse(text, COLUMNS)
    assert ([term.label for term in formula.terms], list(map(deparse, formula.specials))) == (terms, specials)


def test_the_dot_leaves_out_what_only_weighs_groups_or_names_rows():
    rows = range(24)
    frame = pd.DataFrame({"y": [i * i % 7 for i in rows], "x": [i % 5 for i in rows], "w": [1 + i % 2 for i in rows]})
    frame = frame.assign(school=[i % 6 for i in rows], fold=[i % 3 for i in rows]).rename_axis("pupil")
    model = {"formula": "y ~ .", "weights": "w", "std_errors": {"cluster": "school"}}
    report = reportgen.build({"models": model, "evaluation": {"cross_validation": {"column": "fold"}}}, frame)
    assert list(report.coefficients().index) == ["(Intercept)", "x"]
