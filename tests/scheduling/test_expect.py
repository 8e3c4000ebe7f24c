import pytest

from reportgen.errors import InputError

HELD_OUT = "evaluation: {split: 0.75}\n"


def test_conditions_that_hold_are_stored_and_not_shown(project):
    conditions = (
        "min_rows: 40, max_missing: 0, max_age: {column: day, days: 1}, max: {rmse: 2}, min: {test_r_squared: 0.5}"
    )
    project.write_spec(f"{HELD_OUT}expect: {{{conditions}, model: main, no_findings: serious}}")
    assert project.build().failures == []
    results = project.results()
    assert [expectation["met"] for expectation in results["expectations"]] == [True] * 7
    assert results["expectations"][3]["found"] == results["models"][0]["metrics"]["test"]["rmse"]


@pytest.mark.parametrize(
    ("condition", "failure"),
    [
        ("min_rows: 37", "The analysis has 36 usable rows, where at least 37 were expected."),
        ("max_missing: 5%", "Missing values cost 10.0% of the rows, where at most 5% was expected."),
        (
            "max_age: {column: day, days: 7}",
            "The newest date in day is 8 days old, where at most 7 days were expected.",
        ),
        ("max: {test_rmse: 0.5}", "where at most 0.5 was expected."),
        ("min: {train_r_squared: 0.99}", "where at least 0.99 was expected."),
        ("min: {auc: 0.5}", "The test AUC could not be computed"),
        ("no_findings: non_linearity", "The checks report non-linearity, where none was expected."),
        ("no_findings: note", "where no finding was expected."),
    ],
)
def test_a_failure_is_put_in_words(project, condition, failure):
    project.write_data(gaps=4, bend=0.5)
    project.write_spec(f"{HELD_OUT}expect: {{{condition}}}")
    (found,) = project.build(as_of="2026-03-09").failures
    assert failure in found


@pytest.mark.parametrize(
    ("condition", "words"), [("max: {test_rmse: 1}", "no test set"), ("model: mian", 'Did you mean "main"')]
)
def test_a_condition_that_cannot_apply_is_the_specs_fault(project, condition, words):
    project.write_spec(f"expect: {{{condition}}}")
    with pytest.raises(InputError, match=rf"sales\.yaml:3: .*{words}"):
        project.build()
    assert not project.out.exists()


def test_a_failure_opens_the_report_and_gives_status_3(project, run):
    project.write_spec("expect: {min_rows: 100}\nreport: {prose: false, sections: [model]}")
    done = run("build", project.spec, "--format", "html")
    page = project.spec.with_suffix(".html").read_text(encoding="utf-8")
    assert done.returncode == 3
    assert "at least 100 were expected" in done.stderr
    assert page.index("at least 100 were expected") < page.index("<table")
