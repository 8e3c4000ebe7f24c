import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

from reportgen.errors import InputError
from reportgen.formula import Design, Formula
from tests.formula.tables import design_of, table_of

CASES = json.loads((Path(__file__).parent / "smooth.json").read_text())


@pytest.mark.parametrize(("case", "tolerance"), [(CASES[0], 1e-5), (CASES[1], 5e-3)])
def test_the_curve_is_mgcvs_at_equal_degrees_of_freedom(case, tolerance):
    table = table_of(x=case["x"], y=case["y"])
    design = design_of(f"y ~ s(x, k = {case['k']})", table)
    x, (penalty,) = design.matrix(table), design.penalties
    roughness = np.zeros((x.shape[1], x.shape[1]))
    roughness[penalty.columns, penalty.columns] = penalty.matrix.T @ penalty.matrix

    def smoother(log_weight):
        return np.linalg.solve(x.T @ x + np.exp(log_weight) * roughness, x.T)

    log_weight = brentq(lambda weight: np.trace(smoother(weight) @ x) - case["edf"], -20, 20)
    curve = design.matrix(table_of(x=case["grid"])) @ smoother(log_weight) @ case["y"]
    gaps = np.abs(curve - case["curve"]) / np.std(case["y"])
    inside = (np.array(case["grid"]) >= min(case["x"])) & (np.array(case["grid"]) <= max(case["x"]))
    assert gaps[inside].max() < tolerance
    assert gaps.max() < 0.05


def test_columns_sum_to_zero_and_ignore_the_units():
    x = np.random.default_rng(1).gamma(2, size=80)
    tables = [table_of(x=values, y=x) for values in (x, 1e9 + 1e6 * x)]
    plain, moved = (design_of("y ~ s(x)", table).matrix(table) for table in tables)
    assert plain.shape == (80, 10)
    np.testing.assert_allclose(plain[:, 1:].sum(axis=0), 0, atol=1e-8)
    np.testing.assert_allclose(plain, moved, atol=1e-6)


def test_only_a_straight_line_escapes_the_penalty():
    table = table_of(x=np.arange(30.0), y=np.zeros(30))
    design = design_of("y ~ s(x, k = 6)", table)
    (penalty,) = design.penalties
    assert np.linalg.matrix_rank(penalty.matrix) == 4
    assert not penalty.matrix[:, -1].any()
    np.testing.assert_allclose(np.diff(design.matrix(table)[:, -1], 2), 0, atol=1e-12)


def test_few_distinct_values_lower_the_default_but_refuse_a_stated_k():
    table = table_of(x=np.arange(30.0) % 5, y=np.zeros(30))
    assert len(Design.learn(Formula.parse("y ~ s(x)", ["x", "y"]), table).names) == 5
    with pytest.raises(InputError, match="k = 5 or less"):
        design_of("y ~ s(x, k = 8)", table)
