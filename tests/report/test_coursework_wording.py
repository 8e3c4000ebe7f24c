import numpy as np
import pytest

from reportgen.document.blocks import TableColumn, Tabular
from reportgen.report.numbers import Numbers
from reportgen.writers import tables

RANDOM = np.random.default_rng(0)
NUMBERS = {name: RANDOM.normal(size=60).tolist() for name in ["y", *(f"x{i}" for i in range(13))]}
GROUPS = {"a": list("pqr") * 20, "b": list("uv") * 30, "school": [i // 5 for i in range(60)]}


@pytest.fixture
def page(report_text):
    return lambda spec, **more: report_text(spec, **(NUMBERS | GROUPS | more)).replace("\u00a0", " ")


@pytest.mark.parametrize("report", [{"style": "apa"}, {"preset": "coursework", "decimals": 2}])
def test_a_factorial_anova_has_a_sentence_for_each_term(page, report):
    cells = np.reshape(NUMBERS["y"], (10, 6))
    means = cells.mean(axis=0)
    between, within = (
        60 * np.var([means[[0, 3]].mean(), means[[1, 4]].mean(), means[[2, 5]].mean()]),
        10 * cells.var(axis=0).sum(),
    )
    text = page({"models": "y ~ a * b", "report": report})
    assert text.count(f"F(2, 54) = {between / 2 / (within / 54):.2f}, p") == 1
    assert text.count("partial η² =") == 3


@pytest.mark.parametrize("table", ["anova_type2", "anova_type3"])
def test_wald_tables_give_the_denominators_df(page, table):
    model = {"formula": "y ~ a * b", "std_errors": {"cluster": "school"}}
    assert "Denominator df" in page({"models": model, "show": [table]})
    assert "Denominator df" not in page({"models": "y ~ a * b", "show": [table]})


def test_correlations_use_labelled_codes_and_name_what_they_leave_out(page):
    spec = {"describe": {"columns": ["y", "ill", "a"], "correlations": "pearson"}}
    text = page(spec | {"variables": {"ill": {"level_labels": {"0": "well", "1": "sick"}}}}, ill=[0, 1] * 30)
    assert "(2) ill" in text
    assert "left out: a." in text


def test_vif_lists_every_term_on_request(page):
    text = page({"models": "y ~ " + " + ".join(list(NUMBERS)[1:]), "show": ["vif"]})
    assert "Variance inflation factors." in text


def test_simple_coefficients_are_plotted_against_multiple_ones(page):
    text = page({"models": {"formula": "y ~ x1 + a", "unadjusted": True}, "show": ["unadjusted_plot"]})
    assert "On the diagonal, adjustment changes nothing" in text


@pytest.mark.parametrize(
    ("column", "phrase"), [("hypertension", "with hypertension ranges"), ("ht", "with ht = 1 ranges")]
)
def test_a_share_is_named_as_a_person_would(page, column, phrase):
    assert f"The share {phrase}" in page({"test": f"factor({column}) ~ a"}, **{column: [0, 1, 0, 0] * 15})


def test_places_are_the_same_throughout():
    assert Numbers(3, 2, apa=True).span(".00366", ".12") == "[.00, .12]"
    assert Numbers(3, 3, percent_decimals=3).column([-0.00032, 1e-12, 0, 2]) == ["0.000", "0.000", "0.000", "2.000"]


def test_a_part_of_a_split_table_drops_the_rows_that_are_empty_in_it():
    rows = [("Heading", "", ""), ("x", "1", ""), ("", "(2)", ""), ("z", "", "3"), ("", "", "(4)"), ("N", "9", "9")]
    table = Tabular("t", (), (TableColumn(("",), "left"),) * 3, tuple(tuple((cell,) for cell in row) for row in rows))
    assert tables.rows_of(table, tables.Part((0, 2), ())) == [0, 3, 4, 5]
    assert tables.rows_of(table, tables.Part((0, 1, 2), ())) == list(range(6))


def test_a_nested_term_is_not_called_an_interaction(page):
    assert "partial η² =" not in page({"models": "y ~ a / b", "report": {"style": "apa"}})


def test_coursework_gives_each_candidates_rss(page):
    report = {"preset": "coursework", "decimals": 3}
    text = page({"models": ["y ~ 1", "y ~ x1"], "report": report, "show": ["model_scores"]})
    assert "Training RSS" in text
    assert f"{60 * np.var(NUMBERS['y']):.3f}" in text


UNEVEN = {
    "y": (np.array(NUMBERS["y"]) * ([9] * 10 + [1] * 50) + ([6] * 10 + [0] * 50)).tolist(),
    "b": ["u"] * 10 + ["v"] * 50,
}


@pytest.mark.parametrize("more", [{"evaluation": "none"}, {"models": {"formula": "y ~ b + x1", "unadjusted": True}}])
def test_the_corrected_intervals_have_their_table(page, more):
    assert "Corrected CI" in page({"models": "y ~ b + x1", **more}, **UNEVEN)
