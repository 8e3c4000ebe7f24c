"""Names, order, coding and values equal to R's. reference.R wrote the expected answers."""

import numpy as np
import pytest

from reportgen.formula import Design, Formula, Ordered, evaluate, parse
from reportgen.formula.vectors import cells_of
from tests.formula.tables import FITTED, GAPS, NEW, REFERENCE

KINDS = {"numeric": "number", "integer": "number", "character": "text", "Date": "date", "ordered": "factor"}


def digest(matrix):
    return matrix.T @ np.sin(np.arange(1, len(matrix) + 1))


def check_matrix(case):
    design = Design.learn(Formula.parse(case["formula"], list(FITTED.columns)), FITTED)
    assert list(design.names) == case["names"], case["formula"]
    assert design.assign.tolist() == case["assign"], case["formula"]
    for table, key in ((FITTED, "digest"), (NEW, "new")):
        if key in case:
            np.testing.assert_allclose(digest(design.matrix(table)), case[key], 1e-8, 1e-10, err_msg=case["formula"])


@pytest.mark.parametrize("case", REFERENCE["written"], ids=lambda case: case["formula"])
def test_model_matrix(case):
    check_matrix(case)


def test_random_formulas():
    assert len(REFERENCE["random"]) > 200
    for case in REFERENCE["random"]:
        check_matrix(case)


@pytest.mark.parametrize("case", REFERENCE["expressions"], ids=lambda case: case["expression"])
def test_expression(case):
    column = evaluate(parse(case["expression"]), GAPS)
    assert column.kind == KINDS.get(case["class"], case["class"])
    assert isinstance(column, Ordered) == (case["class"] == "ordered")
    if column.kind == "factor":
        assert list(column.levels) == case["levels"]
    if column.kind in ("number", "logical"):
        np.testing.assert_allclose(column.values, np.array(case["values"], dtype=float), 1e-9)
    else:
        assert cells_of(column) == case["values"]
