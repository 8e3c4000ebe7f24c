import csv
import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.scheduling.run import run
from reportgen.spec.load import load

LAST = date(2026, 3, 2)
MONITOR = "monitor: {column: date, days: 7}\n"
WINDOW = "{path: sales.csv, window: {column: date, days: 56}}"


def feed(project, change=None, shops=("one",), days=84):
    """`change` may alter a row of the last week, or drop it by clearing it."""
    rng, rows = np.random.default_rng(3), []
    for age in reversed(range(days)):
        for shop in shops:
            heat, kind = 60 - age / 5 + rng.normal(0, 5), "ab"[age % 2]
            sales = 200 + 2 * heat + 20 * (kind == "b") + rng.normal(0, 8)
            row = {"date": LAST - timedelta(age), "shop": shop, "heat": heat, "kind": kind, "sales": sales}
            if change and age < 7:
                change(row)
            rows += [row] if row else []
    with project.data.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return rows


def build(project, more=MONITOR, *formats, data="sales.csv", models="sales ~ heat + kind", **options):
    project.write_spec(more, data, models)
    return project.build("json", *formats, **options)


def page(project, stem="sales"):
    return " ".join((project.out / f"{stem}.md").read_text(encoding="utf-8").split())


def celsius(row):
    row["heat"] = (row["heat"] - 32) / 1.8


def test_the_newest_days_are_predicted_by_a_fit_without_them(project):
    rows = feed(project)
    assert build(project, MONITOR, "md").failures == []
    x = np.array([[1, row["heat"], row["kind"] == "b"] for row in rows])
    y = np.array([row["sales"] for row in rows])
    errors = y[-7:] - x[-7:] @ np.linalg.lstsq(x[:-7], y[:-7])[0]
    found = project.results()
    assert found["data"]["rows_used"] == 77
    assert found["monitor"]["score"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert found["monitor"]["bias"] == pytest.approx(errors.mean())
    assert found["monitor"]["worst"][0]["day"] == str(rows[77 + np.abs(errors).argmax()]["date"])
    assert page(project).split("Summary")[1].strip().startswith("On the 7 rows of the last 7 days")


def test_rows_after_the_run_date_are_neither_fitted_nor_predicted(project):
    feed(project, celsius)
    assert build(project, MONITOR, "md", as_of="2026-02-23").failures == []
    assert (project.results()["data"]["rows_used"], project.results()["monitor"]["rows"]) == (70, 7)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (celsius, "Drift in heat: its median is"),
        (lambda row: row.update(heat=60), "Drift in heat: its SD is 0"),
        (lambda row: row["kind"] == "a" and row.update(heat=""), "Drift in heat: it is missing in 57%"),
        (lambda row: row["date"] == LAST and row.update(kind="c"), "Drift in kind: the new rows have a new category"),
        (lambda row: row.update(sales=row["sales"] / 2), "times what was expected"),
        (lambda row: row.update(sales=""), "has both an outcome and a prediction"),
        (lambda row: row.update(heat=""), "has both an outcome and a prediction"),
        (lambda row: row["date"].day != 24 and row.clear(), "Only 1 row of the last 7 days"),
        (lambda row: row.clear(), "No row is dated within the last 7 days"),
    ],
)
def test_a_fault_fails_the_run_by_default(project, change, said):
    feed(project, change)
    assert said in " ".join(build(project, MONITOR, "md").failures).replace("\u00a0", " ")


def test_an_alarm_can_be_reported_without_failing(project):
    feed(project, celsius)
    quiet = "monitor: {column: date, days: 7, fail_on: []}\n"
    assert build(project, quiet, "md").failures == []
    assert "Drift in heat" in page(project)
    (failure,) = build(project, quiet + "expect: {no_findings: [drift]}").failures
    assert "heat" in failure


def test_expectations_see_the_new_rows(project):
    feed(project)
    expect = "expect: {max: {new_rmse: 1}, min: {new_coverage: 0.8}, max_age: {column: date, days: 0}}"
    (failure,) = build(project, MONITOR + expect).failures
    assert "RMSE" in failure


@pytest.mark.parametrize(
    "models",
    [
        "{m: {formula: sales > 320 ~ heat, family: binomial}}",
        "{m: {formula: sales ~ heat + kind, penalty: {alpha: 1, lambda: 0.1}}}",
        "{m: {formula: 'cut(sales, c(0, 300, 325, 999)) ~ heat', family: ordinal}}",
        "Surv(sales, kind == 'a') ~ heat",
        "sales ~ heat + (1 | shop)",
        "[sales ~ heat, log(sales) ~ heat + date]",
    ],
)
def test_any_kind_of_model_is_monitored(project, models):
    feed(project, celsius, shops="pqrst", days=42)
    assert "Drift in heat" in build(project, MONITOR, "md", "r", models=models).failures[0]


def test_a_learner_is_scored_on_a_few_new_rows(project):
    feed(project)
    build(project, "monitor: {column: date, days: 3}", "md", models="{m: {formula: sales ~ heat, learner: tree}}")
    assert "On the 3 rows of the last 3 days" in page(project)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (MONITOR + "predict: sales.csv", "predicts the newest rows itself"),
        (MONITOR + "evaluation: none", "selects none"),
        ("monitor: {column: date, days: 900}", "no row to fit lies before"),
        ("monitor: {column: date, days: 0}", "at least 1"),
        ("monitor: {column: kind, days: 7}", "date"),
        ("expect: {max: {new_rmse: 1}}", "has no new rows"),
    ],
)
def test_refusals(project, more, said):
    feed(project)
    with pytest.raises(InputError, match=said):
        build(project, more)


@pytest.mark.parametrize("more", ["", MONITOR])
def test_a_closed_shop_is_not_said_to_improve(project, in_threads, more):
    feed(project, lambda row: row["shop"] == "closed" and row.clear(), shops=("open", "closed"))
    for day in ("2026-02-23", "2026-03-02"):
        outcome = build(project, more + "batch: shop", "md", data=WINDOW, as_of=day, history=project.history)
    stopped, advice = outcome.failures
    assert stopped.startswith("shop closed:")
    assert "sales.retired.txt" in advice
    assert "7 rows are new." in page(project, "sales-open")
    since = page(project, "sales-closed").split("Since the run of 23")[1].split("Summary")[0]
    assert since.index("No row is new.") < 40
    assert "RMSE" not in since


def test_new_rows_are_counted_against_a_run_that_stored_no_days(project):
    feed(project)
    build(project, "", data=WINDOW, as_of="2026-02-20", history=project.history)
    (entry,) = project.history.rglob("*.json")
    stored = json.loads(entry.read_bytes())
    del stored["data"]["rows_by_day"], stored["monitor"], stored["series"]
    entry.write_text(json.dumps(stored), encoding="utf-8")
    build(project, data=WINDOW, history=project.history)
    assert project.results()["changes"]["new_rows"] == 10


def test_the_weekly_example_catches_its_drift(tmp_path, in_threads):
    spec = Path(__file__).parents[2] / "examples" / "weekly" / "weekly.yaml"
    failures = run(load(spec, as_of=date(2026, 3, 9)), ["json"], tmp_path, workers=1).failures
    assert "Drift in temperature" in failures[0]
    assert all("Harbour" in failure for failure in failures)
