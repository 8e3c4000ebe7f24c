"""Which runs are compared, and which groups are missed."""

import json
import shutil

import pytest

from reportgen.scheduling.diff import diff_text
from reportgen.scheduling.verify import verify

FILTERED = "{path: sales.csv, filter: 'shop == ${shop}'}"


def rows_before(project, day, stem="sales", **params):
    project.build(as_of=f"2026-03-{day:02}", params=params, history=project.history)
    changes = project.results(stem)["changes"]
    return changes and changes["rows"]["before"]


@pytest.mark.parametrize("keyed", [True, False], ids=["new", "first release"])
def test_a_filters_parameter_has_a_series_for_each_value(project, keyed):
    project.write_data({"north": 30, "south": 40})
    project.write_spec("params: {shop: north, note: a}\ntitle: ${note}", FILTERED)
    assert [rows_before(project, 2), rows_before(project, 2, shop="south")] == [None, None]
    for entry in () if keyed else project.history.rglob("*.json"):
        entry.write_text(json.dumps(json.loads(entry.read_bytes()) | {"series": None}))
    assert [rows_before(project, 9, note="b"), rows_before(project, 9, shop="south")] == [30, 40]


def test_a_path_tells_series_apart_but_for_its_date(project):
    project.write_spec("params: {file: a}", "${file}.csv")
    found = []
    for day, file in enumerate(("shop7-2026-03-01", "shop8-2026-03-01", "shop7-2026-03-08"), 1):
        shutil.copy(project.data, project.folder / f"{file}.csv")
        found.append(rows_before(project, day, file=file))
    assert found == [None, None, 40]


def test_a_name_tells_series_apart_but_for_its_run_date(project):
    project.write_spec("report: {name: 'a-${as_of}'}")
    assert [rows_before(project, day, f"a-2026-03-0{day}") for day in (1, 2)] == [None, 40]
    project.write_spec("report: {name: b}")
    assert rows_before(project, 3, "b") is None


@pytest.mark.parametrize("known_from", ["folder", "history"])
def test_groups_that_leave_fail_until_they_are_retired(project, in_threads, known_from):
    options = {"history": project.history} if known_from == "history" else {}
    project.write_spec("batch: shop\nexpect: {min_rows: 5}")
    project.write_data({"a": 20, "b": 20, "c": 20})
    project.build(**options)
    stored = project.files(project.history)
    project.write_data({"a": 21})
    for _ in range(2):
        if options:
            shutil.rmtree(project.out)
        outcome = project.build(**options)
        index = outcome.written[0].read_text(encoding="utf-8")
        assert [line[:6] for line in outcome.failures[:2]] == ["shop b", "shop c"]
        assert "sales.retired.txt" in outcome.failures[2]
        assert "b and c:" in index and "every expectation" not in index
    assert project.build(as_of="2026-02-01", **options).failures == []
    (project.folder / "sales.retired.txt").write_text("b\r\nc \n")
    assert project.build(**options).failures == []
    assert stored.items() <= project.files(project.history).items()


def test_another_series_groups_are_not_missed(project, in_threads):
    project.write_data({"north": 30, "south": 40})
    project.write_spec("params: {shop: north}\nbatch: shop", FILTERED)
    for shop in ("north", "south"):
        assert project.build(params={"shop": shop}, history=project.history).failures == []


def test_a_group_that_is_only_predicted_is_named(project, in_threads):
    (project.folder / "new.csv").write_text("shop,x,kind\none,1,a\nnew,2,a\n")
    project.write_spec("batch: shop\npredict: new.csv")
    assert project.build().failures[0].startswith("shop new: has rows to predict")
    project.write_spec("batch: shop\npredict: {path: new.csv, filter: x < 2}")
    assert project.build().failures == []


def test_max_age_counts_only_the_rows_used(project):
    with project.data.open("a") as data:
        data.write("one,2026-03-09,a,,3\n")
    project.write_spec("expect: {max_age: {column: day, days: 2}}")
    (failure,) = project.build(as_of="2026-03-09").failures
    assert "8 days old" in failure


def test_a_batch_of_several_analyses_advises_once(project, in_threads):
    project.write_data({"a": 80, "b": 80}, bend=0.5)
    analyses = "{line: {models: y ~ x}, side: {models: [y ~ kind, y ~ 1], evaluation: none}}"
    project.spec.write_text(f"data: sales.csv\nbatch: shop\nanalyses: {analyses}")
    outcome = project.build()
    assert sum(line.startswith("line: Non-linearity") for line in outcome.advice) == 1
    assert "line: non-linearity" in outcome.written[0].read_text(encoding="utf-8")


def test_analyses_come_go_and_change_their_names(project):
    def week(day, analyses):
        project.spec.write_text(f"data: sales.csv\nanalyses: {{{analyses}}}")
        project.build("json", "md", as_of=day, history=project.history)
        return (project.out / "sales.md").read_text(encoding="utf-8").replace("\u00a0", " ")

    project.build(as_of="2026-02-16", history=project.history)
    side = "{models: {a: y ~ x, b: y ~ kind}, evaluation: none, show: []}"
    page = week("2026-02-23", f"all: {{models: y ~ x + kind, show: []}}, side: {side}")
    assert "“side” is new" in page and "“all” is compared with the earlier run’s only analysis" in page
    project.write_data(slope=3)
    page = week("2026-03-02", f"pair: {side}, other: {{models: x ~ kind, show: []}}")
    assert "“all” is gone" in page and "earlier run’s “side”" in page and "in “a” moved" in page
    assert "pair:</strong> The coefficient of `x` in “a” moved" in diff_text(
        *sorted(project.history.rglob("*.json"))[1:]
    )


def test_a_tests_estimate_and_p_value_are_compared(project):
    project.build()
    common = {key: project.results()[key] for key in ("format", "data", "findings")}
    for name, estimate, p_value in (("a", 0.5, 0.3), ("b", 4.0, 0.01)):
        test = {"method": "t", "estimate": estimate, "conf_low": estimate - 1, "conf_high": estimate + 1}
        (project.out / f"{name}.json").write_text(json.dumps(common | {"test": test | {"p_value": p_value}}))
    text = diff_text(project.out / "a.json", project.out / "b.json")
    assert "estimate moved from 0.5" in text and "now significant at the 5% level" in text


def test_an_analysis_without_models_has_a_history_and_verifies(project):
    project.spec.write_text("data: sales.csv\nplot: {x: x, y: y}\nexpect: {min_rows: 41}")
    assert len(project.build(as_of="2026-02-23", history=project.history).failures) == 1
    project.write_data({"one": 50})
    assert project.build("json", "pdf", history=project.history).failures == []
    assert project.results()["changes"]["rows"] == {"before": 40, "after": 50}
    assert verify(project.out / "sales.pdf", [project.data]).agrees
