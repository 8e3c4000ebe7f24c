"""Multiple imputation: Rubin's rules against R's mice, coverage, and what a held-out outcome must not touch."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.formula import Formula, parse
from reportgen.questions.imputation import Imputer
from reportgen.questions.pooling import pool
from reportgen.table import Column, Table


def rows(n=150, seed=1):
    rng = np.random.default_rng(seed)
    x, g = rng.normal(size=n), rng.choice(["a", "b", "c"], n)
    z = np.exp(0.5 * x + rng.normal(size=n))
    frame = pd.DataFrame({"x": x, "z": z, "g": g, "y": x + 2 * np.log(z) + (g == "b") + rng.normal(size=n)})
    frame["set"], frame["unit"] = np.where(np.arange(n) % 3, "train", "test"), np.arange(n) // 3
    return frame.assign(z=frame.z.mask(rng.random(n) < 0.3), g=frame.g.mask(rng.random(n) < 0.1))


def columns(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def spec(formula="y ~ x + log(z) + g", model=(), **keys):
    return {"models": {"main": {"formula": formula, "impute": 4, **dict(model)}}, **keys}


def estimates(analysis):
    return np.array([(row.estimate, row.std_error) for row in analysis.reported.imputation.coefficients])


def test_rubins_rules_are_those_of_mice():
    """pool.scalar(Q, U, n = 43, k = 3)"""
    row = pool("x", np.array([[1.1, 0.8, 1.4, 1.25, 0.95], [0.3, 0.35, 0.28, 0.33, 0.31]]), 40, 0.95)
    found = row.estimate, row.std_error**2, row.df, row.missing_information
    assert found == pytest.approx((1.1, 0.16668, 11.755896210409, 0.485617722235), rel=1e-10)


def test_intervals_cover_where_complete_cases_do_not():
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "imputation_coverage.py"))
    complete, _, *imputed = simulation["coverage"]("logistic", 25)
    assert complete < 0.6
    assert min(imputed) > 0.85


def test_it_is_seeded_and_leaves_the_rest_alone(analyse):
    data, state = columns(rows()), np.random.get_state()[1].copy()
    first, again, other = (analyse(spec(evaluation={"seed": seed}), **data) for seed in (1, 1, 2))
    assert (estimates(first) == estimates(again)).all()
    assert (estimates(first) != estimates(other)).all()
    assert (np.random.get_state()[1] == state).all()
    plain = analyse(spec(model={"impute": None}), **data)
    assert [row.estimate for row in first.reported.coefficients] == [r.estimate for r in plain.reported.coefficients]


def test_units_and_recoding(analyse):
    frame = rows()
    plain = estimates(analyse(spec("y ~ x + z + g"), **columns(frame)))
    huge = estimates(analyse(spec("y ~ x + z + g"), **columns(frame.assign(z=frame.z * 1e9))))
    scaled = estimates(analyse(spec("y ~ x + scale(z) + g"), **columns(frame)))
    assert huge[2] * 1e9 == pytest.approx(plain[2])
    assert scaled[2] == pytest.approx(plain[2] * frame.dropna().z.std())
    curved = estimates(analyse(spec("y ~ x + ns(z, 3) + g"), **columns(frame)))
    assert np.isnan(curved[:, 0]).tolist() == [True, False, True, True, True, False, False]


def test_a_level_that_no_complete_row_has_does_not_become_the_reference(analyse):
    frame = rows(400)
    frame.loc[frame.z.isna() & (frame.x > 1), ["g", "y"]] = "A", 9.0
    pooled = analyse(spec(), **columns(frame)).reported.imputation.coefficients
    assert [row.term for row in pooled[3:]] == ["gb", "gc"]
    assert [row.estimate for row in pooled[3:]] == pytest.approx([1, 0], abs=0.6)


def test_values_come_from_training_rows_and_derived_columns_agree():
    z = rows().z.to_numpy()
    table = Table(
        {"z": Column("number", z), "square": Column("number", z**2), "y": Column("number", z)}, np.arange(150)
    )
    train, held, rng = table.take(slice(100)), table.take(slice(100, None)), np.random.default_rng(1)
    imputer = Imputer(Formula.parse(parse("y ~ z + square"), list(table.columns)), train, {"z", "square"})
    completed = imputer.complete(rng.normal(size=(100, 1)), np.ones((100, 1)), rng)
    for before, after in ((train, completed), (held, imputer.complete_held(held, completed, rng))):
        gaps = before["z"].missing
        assert np.isin(after["z"].values[gaps], z[:100]).all()
        assert (after["z"].values[~gaps] == before["z"].values[~gaps]).all()
        assert (after["z"].values ** 2 == after["square"].values).all()


def test_a_held_out_outcome_is_never_seen(analyse):
    frame, found = rows(), []
    for sign in (1, -1):
        frame = frame.assign(y=frame.y.where(frame.set == "train", sign * frame.y))
        test = frame[frame.set == "test"]
        keys = {"evaluation": {"split": {"column": "set"}}, "predict": {"columns": columns(test)}}
        found.append(analyse(spec(**keys), **columns(frame)))
        predicted, scores = found[-1].predictions.columns["fit_imputed"], found[-1].reported.imputation.scores
        assert scores["test"].n == len(test)
        assert scores["test"].rmse == pytest.approx(np.sqrt(np.mean((test.y - predicted) ** 2)))
    assert (estimates(found[0]) == estimates(found[1])).all()
    assert (found[0].predictions.columns["fit_imputed"] == found[1].predictions.columns["fit_imputed"]).all()


def test_each_fold_is_imputed_as_a_test_set_would_be(analyse):
    frame = rows()
    folded = analyse(spec(evaluation={"cross_validation": {"column": "set"}}), **columns(frame))
    squares = 0
    for sets in (frame.set, frame.set.map({"train": "test", "test": "train"})):
        split = analyse(spec(evaluation={"split": {"column": "set"}}), **columns(frame.assign(set=sets)))
        squares += split.reported.imputation.scores["test"].rmse ** 2 * (sets == "test").mean()
    assert folded.reported.imputation.scores["cv"].rmse == pytest.approx(np.sqrt(squares))


@pytest.mark.parametrize("key", ["group", "time"])
def test_incomplete_rows_follow_their_group_or_time(analyse, key):
    analysis = analyse(spec(evaluation={"split": {"train": 0.7, "test": 0.3}, key: "unit"}), **columns(rows()))
    found = analysis.reported.imputation
    assert found.count.n + found.scores["test"].n == 150
    assert found.count.n % 3 == 0


@pytest.mark.filterwarnings("error")
def test_page_one_agrees_with_the_table(tmp_path):
    frame = rows()
    frame.assign(y=frame.y.mask(frame.index < 5)).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "s.yaml").write_text(json.dumps(spec(data="rows.csv", report={"focus": "z"})))
    assert reportgen.run(tmp_path / "s.yaml", formats=["json", "md"], out=tmp_path).errors == []
    model, text = json.loads((tmp_path / "s.json").read_text())["models"][0], (tmp_path / "s.md").read_text("utf-8")
    usual, pooled = (f"{one['coefficients'][2]['estimate'] * np.log(2):.2f}" for one in (model, model["imputation"]))
    assert f"uses 145 rows, the difference for z (per doubling) is {pooled} (" in text
    assert f"against {usual} in the complete cases" in text
    (line,) = (line for line in text.splitlines() if line.startswith("| z, per doubling"))
    assert [cell.split()[0] for cell in line.split("|")[2:5:2]] == [usual, pooled]


@pytest.mark.parametrize(("formula", "model"), [("y ~ z + (1 | unit)", {}), ("y ~ x + z", {"penalty": "lasso"})])
def test_other_kinds_refuse(analyse, formula, model):
    with pytest.raises(InputError, match="does not apply to"):
        analyse(spec(formula, model), **columns(rows()))


def test_it_is_verified_without_the_new_rows(run, tmp_path):
    for name, seed in (("rows", 1), ("new", 2)):
        rows(seed=seed).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "s.yaml").write_text(json.dumps(spec(data="rows.csv", predict="new.csv")))
    assert reportgen.run(tmp_path / "s.yaml", formats=["json"], out=tmp_path).errors == []
    done = run("verify", tmp_path / "s.json", "--data", tmp_path / "rows.csv")
    assert done.returncode == 0, done.stdout + done.stderr
