"""The Python API's DataFrames hold the numbers of the results file."""

from pathlib import Path

import pytest

import reportgen


@pytest.fixture(scope="module")
def report():
    return reportgen.build(Path(__file__).with_name("questions.yaml"))


@pytest.fixture(scope="module")
def stored(report):
    return {model["name"]: model for model in report.results()["models"]}


def test_the_regression_table_has_a_column_for_each_model(report, stored):
    table = report.regression_table()
    assert list(table.columns) == list(stored)
    for name, model in stored.items():
        assert table.loc[("fit", "N"), name] == model["fit"]["n"]
        for row in model["coefficients"]:
            assert table.loc[(row["term"], "std_error"), name] == row["std_error"]
    assert table.loc[("sleep", "estimate")].dropna().index.tolist() == ["logit"]


def test_the_answers_to_questions_are_frames(report, stored):
    linear, logit = stored["linear"], stored["logit"]
    assert report.hypotheses("linear").p_value.to_dict() == {k: v["p_value"] for k, v in linear["hypotheses"].items()}
    for key, pairs in (("levels", False), ("pairs", True)):
        estimates = [row["estimate"] for row in linear["means"]["school"][key]]
        assert report.means("linear", pairs=pairs).loc["school"].estimate.tolist() == estimates
    assert report.means("logit").response.between(0, 1).all()
    assert report.marginal_effects("logit").estimate.tolist() == [row["estimate"] for row in logit["marginal_effects"]]
    assert report.anova(3, "linear").index.tolist() == [row["term"] for row in linear["anova_type3"]]
    assert report.marginal_effects("linear").empty
