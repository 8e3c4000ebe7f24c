"""What changed: in a report with a history, and between two results files."""

import json
from pathlib import Path

import pytest

from reportgen.errors import InputError
from reportgen.scheduling.diff import diff_text

TWO_MODELS = "{line: y ~ x, curve: y ~ x + I(x^2)}"


@pytest.fixture
def diff(project):
    """The words for a change of data."""

    def words(before, after):
        for name, data in (("a", before), ("b", after)):
            project.write_data(**data)
            project.build()
            (project.out / "sales.json").replace(project.out / f"{name}.json")
        return diff_text(project.out / "a.json", project.out / "b.json")

    return words


def test_no_change(diff):
    text = diff({}, {})
    assert "unchanged, at 40" in text and "has not changed" in text and "No coefficient moved" in text


def test_rows_coefficients_and_levels(diff):
    text = diff({"kinds": "abc"}, {"kinds": "abd", "slope": 3, "shops": {"one": 55}})
    assert "rose by 15, from 40 to 55" in text
    assert text.count("The coefficient of") == 1 and "The coefficient of `x` moved" in text
    assert "a new level: “d”" in text and "lost a level: “c”" in text


def test_a_coefficient_goes_by_its_label(project, diff):
    project.write_spec("variables: {x: Floor area}")
    assert "The coefficient of “Floor area” moved" in diff({}, {"slope": 3})


def test_winner_and_error(project, diff):
    project.write_spec("evaluation: {select: {rule: one_se}}", models=TWO_MODELS)
    text = diff({}, {"bend": 0.5})
    assert "from “line” to “curve”" in text and "cross-validated RMSE" in text
    assert "The coefficient of `I(x^2)` moved" in text  # beside the same model then, though it had lost


def test_fresh_samples_seldom_move_a_coefficient(project, diff):
    project.write_spec(models="y ~ 0 + x")
    assert sum("The coefficient of" in diff({"seed": seed}, {"seed": seed + 100}) for seed in range(15)) <= 2


@pytest.mark.parametrize(
    ("formula", "change", "words"),
    [
        ("y ~ x + kind", {"kinds": "bc"}, "A reference level changed"),
        ("y ~ x + factor(kind)", {"kinds": "bc"}, "A reference level changed"),
        ("y ~ poly(x, 2)", {"kinds": "abc", "shops": {"one": 400}}, "learned from the rows"),
    ],
)
def test_coefficients_that_changed_meaning_are_not_compared(project, diff, formula, change, words):
    project.write_spec(models=formula)
    text = diff({"kinds": "abc"}, change)
    assert words in text and "The coefficient of" not in text


def test_a_report_opens_with_changes_and_a_trend(project):
    for week, day in enumerate(("2026-02-16", "2026-02-23", "2026-03-02")):
        project.write_data({"one": 40 + week})
        project.build("json", *["html"] * (week == 2), as_of=day, history=project.history)
    page = (project.out / "sales.html").read_text(encoding="utf-8")
    assert page.index("Since the run of 23 February 2026") < page.index("last 3 run dates") < page.index(">Summary</h")
    assert [point["rows"] for point in project.results()["changes"]["trend"]] == [40, 41, 42]


def test_a_repeat_stores_nothing_and_gives_the_same_report(project):
    project.build(as_of="2026-02-23", history=project.history)
    project.write_data(seed=2)
    project.build(history=project.history)
    first = project.files()
    project.build(history=project.history)
    assert project.files() == first
    assert project.results()["changes"]["dates"] == {"before": "2026-02-23", "after": "2026-03-02"}


def test_the_last_run_is_the_latest_up_to_the_run_date(project):
    for day, rows, before in (
        ("03-02", 40, None),
        ("03-02", 41, 40),
        ("02-01", 30, None),
        ("02-08", 31, 30),
        ("03-09", 50, 41),
    ):
        project.write_data({"one": rows})
        project.build(as_of=f"2026-{day}", history=project.history)
        changes = project.results()["changes"]
        assert (changes and changes["rows"]["before"]) == before


def test_the_history_holds_no_predictions(project):
    project.write_spec("predict: sales.csv")
    project.build(history=project.history)
    (entry,) = project.files(project.history).values()
    assert len(project.results()["predictions"]) == 40
    assert json.loads(entry)["predictions"] is None


def test_a_damaged_entry_is_named(project):
    project.build(history=project.history)
    (entry,) = project.history.rglob("*.json")
    entry.write_bytes(entry.read_bytes()[:100])
    with pytest.raises(InputError, match=rf"{entry.name}.*remove it"):
        project.build(history=project.history)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<html>", "not a results file"),
        ("[1]", "not a results file"),
        ('{"format": 1}', "damaged"),
        ('{"format": 2}', "Upgrade"),
    ],
)
def test_other_files_are_refused(tmp_path, content, words):
    (path := tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=words):
        diff_text(path, path)


def test_format_1_is_read_for_good(project):
    """Never write format-1.json again: it stands for the files in users' history folders."""
    project.write_data({"one": 55}, slope=3)
    project.build()
    text = diff_text(Path(__file__).with_name("format-1.json"), project.out / "sales.json")
    assert "from 40 to 55" in text and "The coefficient of `x` moved" in text and "training RMSE" in text


def test_each_outcome_has_its_own_coefficients(project, diff):
    project.write_spec(models="{main: {formula: 'cut(y, 3) ~ kind', family: multinomial}}")
    assert "No coefficient moved" in diff(
        {"kinds": "ab", "shops": {"one": 300}}, {"kinds": "ab", "shops": {"one": 300}}
    )
