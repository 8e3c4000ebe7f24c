"""Derived columns, filters, windows, levels and the count of lost rows."""

import pickle
from datetime import date

import pytest

import reportgen
from reportgen.data import input_paths, prepare, read
from reportgen.data.groups import group_rows
from reportgen.errors import InputError
from reportgen.results.data import Loss
from reportgen.spec.load import load
from reportgen.starter.reading import peek

DAYS = {"y": [1, 2, 3, 4, 5], "day": ["2024-03-03", "2024-03-04", None, "2024-03-10 23:00", "2024-03-11"]}
SEXES = {"y": [1, 2, 3, 4], "sex": ["Male", "male", "Female", "Male"]}


def test_each_step_counts_its_losses(dataset):
    columns = {"y": [1, 2, None, 4, 5, 6, 7], "x": [1, -9, 3, 4, 5, 60, None], "z": [1, 1, 1, None, 1, 1, 1]}
    steps = {"missing": [-9], "derive": {"double": "2 * x", "big": "double > 100"}, "filter": "!big"}
    used = dataset(columns, data=steps, models={"a": "y ~ double", "b": "y ~ z"})
    assert used.summary.losses == (Loss("filter", 3, unknown=2), Loss("missing", 2, {"y": 1, "z": 1}))
    assert list(used.table.rows) == [1, 5]
    assert list(used.table.columns) == ["y", "double", "z"]


def test_a_derived_column_may_replace_its_input(dataset):
    assert list(dataset({"y": [1, 2], "x": [10, 20]}, data={"derive": {"x": "x / 10"}}).table["x"].values) == [1, 2]


def test_a_window_ends_with_the_run_date(dataset, refusal):
    window = {"window": {"column": "day", "days": 7}}
    age = {"max_age": {"column": "day", "days": 3}}
    used = dataset(DAYS, "y ~ 1", data=window, as_of=date(2024, 3, 10), expect=age)
    assert list(used.table.rows) == [2, 4]
    assert (used.summary.losses, used.summary.newest) == ((Loss("window", 3),), date(2024, 3, 10))
    assert "run from 2024-03-03 to 2024-03-11" in refusal(DAYS, "y ~ 1", data=window, as_of=date(2025, 1, 1))
    assert "needs dates" in refusal(DAYS, "y ~ 1", data={"window": {"column": "y", "days": 7}})


@pytest.mark.parametrize(
    ("values", "variable", "levels"),
    [
        (["Banana", "apple", "Århus", "cherry"], {}, ("apple", "Århus", "Banana", "cherry")),
        ([10, 2, 1, 2], {"type": "factor"}, ("1", "2", "10")),
        (["01", "02", "10", "02"], {"type": "factor"}, ("1", "2", "10")),
        ([10, 2, 1, 2], {"reference": "2.0"}, ("2", "1", "10")),
        ([3, 2, 1, 2], {"levels": [3, 1, 2, 4]}, ("3", "1", "2")),
        (["TRUE", "FALSE", "TRUE", "TRUE"], {"reference": "true"}, ("TRUE", "FALSE")),
        (["1", "2", "x", "2"], {"type": "factor"}, ("1", "2", "x")),
        (["5%", "10%", "5%", "5%"], {"levels": ["5%", "10%"]}, ("5%", "10%")),
    ],
)
def test_the_order_of_levels(dataset, values, variable, levels):
    used = dataset({"y": [1, 2, 3, 4], "x": values}, "y ~ x", variables={"x": variable})
    assert used.table["x"].levels == used.summary.variables[1].levels == levels


def test_unlisted_levels_are_counted_but_a_misspelt_list_is_refused(dataset, refusal):
    columns = {"y": [1, 2, 3], "g": ["low", "high", "other"]}
    assert dataset(columns, variables={"g": {"levels": ["low", "high"]}}).summary.losses == (
        Loss("levels", 1, {"g": 1}),
    )
    assert 'Did you mean "high"?' in refusal(columns, variables={"g": {"levels": ["low", "hihg", "other"]}})
    assert 'Did you mean "low"?' in refusal(columns, variables={"g": {"reference": "lov"}})


def test_levels_that_differ_by_case(dataset, refusal, plain):
    assert 'sex: {levels: ["Female", "Male"]}' in refusal(SEXES)
    assert "differ only by case" in refusal(SEXES, "y ~ factor(sex)")
    assert "differ only by case" in refusal(SEXES, variables={"sex": {"reference": "Female"}})
    assert 'some rows spell that "male"' in refusal(SEXES, "y ~ 1", data={"filter": 'sex == "Male"'})
    merged = dataset(SEXES, variables={"sex": {"levels": ["Female", "Male"]}})
    assert plain(merged.table)["sex"] == ["Male", "Male", "Female", "Male"]
    assert merged.summary.variables[1].merged
    apart = dataset(SEXES, variables={"sex": {"levels": ["Female", "Male", "male"]}})
    assert plain(apart.table)["sex"] == SEXES["sex"]


def test_an_identifier_in_the_dot(dataset, refusal):
    columns = {"y": list(range(8)), "x": [3, 1, 4, 1, 5, 9, 2, 6], "car name": list("abcdefga")}
    assert "y ~ . - `car name`" in refusal(columns)
    assert list(dataset(columns, "y ~ . - `car name`").table.columns) == ["y", "x"]
    assert dataset(columns, data={"id": "Car.Name"}).id == "car name"


def test_an_empty_column_in_the_dot(refusal):
    assert refusal("y,x,notes\n1,2,\n2,3,\n").endswith("y ~ . - notes")


def test_all_unknown_names_are_reported_together(refusal):
    message = refusal(SEXES, "y ~ sx", data={"filter": "yy > 0", "id": "nr"}, variables={"gender": {"label": "Sex"}})
    assert all(f'"{name}"' in message for name in ("sx", "yy", "nr", "gender"))


def test_a_filter_must_be_a_condition(refusal):
    assert "data.filter: must be true or false" in refusal(SEXES, "y ~ 1", data={"filter": "y + 1"})


def test_a_group_carries_nothing_of_the_others(make_job):
    columns = {"y": [1, 2, 3, 4, 5], "shop": ["b", "a", "b", None, "shut"], "who": ["Ann", "Bob", "Cy", "Di", "Ed"]}
    new = {"columns": {"who": ["Ann", "Bob"], "shop": ["b", "a"]}}
    job = make_job(columns, "y ~ who", data={"filter": "y < 5"}, batch={"by": "shop"}, predict=new)
    sources = read(job)
    groups = group_rows(sources)
    assert {name: list(rows) for name, rows in groups.items()} == {"a": [1], "b": [0, 2], "NA": [3]}
    packed = pickle.dumps(sources.take(groups["b"]))
    assert b"Bob" not in packed
    used = prepare(job, pickle.loads(packed))
    assert (list(used.table.rows), len(used.new), used.summary.sha256) == ([1, 3], 1, sources.sha256)


def test_input_paths(make_job, tmp_path):
    assert input_paths(make_job("y\n1\n", predict="new.csv")) == (tmp_path / "data.csv", tmp_path / "new.csv")


def test_peek_leaves_out_what_cannot_be_typed(tmp_path):
    (tmp_path / "a.csv").write_text("y,typo,g\n1,1,a\n2,2o,b\n3,3,a\n")
    assert {name: c.kind for name, c in peek(tmp_path / "a.csv").columns.items()} == {"y": "number", "g": "text"}


def test_a_comparison_that_no_label_can_meet(dataset, refusal, plain):
    columns = {"y": [1, 2, 4, 3], "sex": ["Male", "Female", "Male", "Female"], "kids": ["0", "1", "2", "3+"]}
    assert "holds labels" in refusal(columns, "y ~ 1", data={"filter": "sex != 1"})
    assert "data.derive.m" in refusal(columns, "y ~ m", data={"derive": {"m": "sex %in% c(1, 2)"}})
    assert 'Write "Male"' in refusal(columns, "y ~ m", data={"derive": {"m": "ifelse(sex == 'male', 1, 0)"}})
    mended = dataset(columns, "y ~ sex", data={"derive": {"sex": "ifelse(sex == 'male', 'Male', sex)"}})
    assert plain(mended.table)["sex"] == columns["sex"]
    assert len(dataset(columns, "y ~ 1", data={"filter": "kids != 0"}).table) == 3


def test_an_expression_where_a_column_is_needed(refusal):
    models = {"main": {"formula": "y ~ dose", "weights": "1/dose"}}
    assert "data.derive" in refusal({"y": [1, 2, 4], "dose": [1, 2, 3]}, models=models)


@pytest.mark.parametrize("expect", [{"max": {"rmse": 1}}, {"model": "a"}, {"max_age": {"column": "day", "days": 1}}])
def test_a_condition_that_applies_to_no_analysis_is_refused(expect):
    own = {"data": {"columns": {"y": [1, 2, 4]}}, "models": "y ~ 1", "evaluation": "none"}
    with pytest.raises(InputError, match="would never be checked"):
        load({"analyses": {"one": own, "words": {"text": "Done."}}, "expect": expect})


def test_a_constant_predictor_is_not_drawn_as_two_groups(tmp_path):
    columns = {"y": [n * 7 % 11 for n in range(20)], "x": list(range(20)), "same": [7] * 20}
    report = reportgen.build({"data": {"columns": columns}, "models": "y ~ x + same"})
    assert "aliased" in report.findings().to_string()
    assert report.save(tmp_path / "report.html")
