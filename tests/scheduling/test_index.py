"""Groups that open and close, the index, and the summary of a run."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from reportgen.report.index import Index
from reportgen.results.common import Estimate
from reportgen.results.groups import GroupSummary, Headline, HeadlineTerm
from reportgen.scheduling import task
from reportgen.spec.load import load

pytestmark = pytest.mark.usefixtures("in_threads")
WINDOW = "{path: sales.csv, window: {column: day, days: 42}}"
START = date(2026, 1, 1)


def write_days(project, slope=lambda shop, day: 2, **spans):
    """Each shop has a row on each of a range of days from START."""
    rng = np.random.default_rng(5)
    rows = [
        (shop, START + timedelta(day), "ab"[day % 2], x := rng.uniform(0, 10), 5 + slope(shop, day) * x + rng.normal())
        for shop, days in spans.items()
        for day in days
    ]
    pd.DataFrame(rows, columns=["shop", "day", "kind", "x", "y"]).to_csv(project.data, index=False)


def on_day(project, day, *formats, **options):
    return project.build(*formats, as_of=str(START + timedelta(day)), **options)


def table(project):
    """The index's cells by group, in its order."""
    page = (project.out / "index.html").read_text(encoding="utf-8")
    rows = [re.findall(r"<td.*?>(.*?)</td>", row) for row in re.findall(r"<tr.*?</tr>", page)[1:]]
    return {name: cells for name, *cells in ([re.sub("<.*?>", "", cell) for cell in row] for row in rows)}


def test_one_shop_opens_and_another_closes(project):
    project.write_spec("batch: {by: shop, skip_under: 20, retire_after: 14}", WINDOW)
    write_days(project, closes=range(50), opens=range(45, 100), stays=range(100))
    seen = {}
    for day in (49, 56, 70):
        outcome = on_day(project, day)
        seen[day] = [(name, cells[0]) for name, cells in table(project).items()], bool(outcome.failures)
    assert seen == {
        49: ([("closes", "Built"), ("stays", "Built"), ("opens", "Waiting")], False),
        56: ([("closes", "No recent rows"), ("stays", "Built"), ("opens", "Waiting")], True),
        70: ([("opens", "Built"), ("stays", "Built"), ("closes", "Retired")], False),
    }
    assert not (project.out / "sales-closes.json").exists()
    write_days(project, opens=range(45, 100), stays=range(100))
    assert on_day(project, 77).failures == []


def test_a_feed_that_stops_retires_nobody(project):
    project.write_spec("batch: {by: shop, skip_under: 20, retire_after: 7}", WINDOW)
    write_days(project, a=range(50), b=range(50))
    on_day(project, 50, history=project.history)
    assert len(on_day(project, 60, history=project.history).alerts) == 2
    assert len(on_day(project, 120, history=project.history).failures) == 2


def test_a_group_that_loses_its_rows_is_not_waiting(project):
    project.write_spec("batch: {by: shop, skip_under: 20}\nexpect: {min_rows: 20}")
    for day, rows in enumerate((30, 10)):
        project.write_data({"a": rows, "b": 30})
        outcome = on_day(project, day, history=project.history)
    assert outcome.failures == ["shop a: The analysis has 10 usable rows, where at least 20 were expected."]


@pytest.mark.parametrize("known_from", ["folder", "history"])
def test_undated_groups_retire_by_run_dates(project, known_from):
    project.write_spec("batch: {by: shop, retire_after: 10}")
    project.write_data({"a": 20, "b": 20})
    on_day(project, 0, history=project.history)
    project.write_data({"a": 20})
    project.out = project.out if known_from == "folder" else project.folder / "fresh"
    options = {"history": project.history} if known_from == "history" else {}
    assert [bool(on_day(project, day, **options).failures) for day in (7, 10, 11, 30)] == [True, True, False, False]


def test_too_few_rows_is_no_matter_of_folds(project):
    project.write_spec("evaluation: {cross_validation: 5}\nexpect: {min_rows: 30}")
    project.write_data({"one": 4})
    with pytest.raises(InputError, match=r"expect.min_rows: The analysis has 4 usable rows, where at least 30"):
        project.build()


def test_a_slow_change_comes_first_with_its_trend(project):
    project.write_spec("title: Sales at ${group}\nbatch: shop\nreport: {focus: x}", WINDOW)
    write_days(project, lambda shop, day: 2 - (shop == "z") * max(day - 42, 0) / 60, a=range(99), z=range(99))
    slopes = []
    for day in range(42, 92, 7):
        outcome = on_day(project, day, "json", *["html"] * (day == 91), history=project.history)
        slopes.append(project.results("sales-z")["models"][0]["coefficients"][1]["estimate"])
    (alert,) = (alert for alert in outcome.alerts if "“x”" in alert)
    assert alert.startswith("shop z: Since the run of 12 February 2026") and f"to {slopes[-1]:.2f}" in alert
    (first, cells), _ = table(project).items()
    assert (first, cells[0]) == ("z", "Needs attention")
    assert cells[5:7] == [f"{slopes[-1]:.2f}", f"-{slopes[-2] - slopes[-1]:.2f}"]
    assert len(cells[7]) == 8 and cells[7][0] > cells[7][-1]
    page = outcome.written[0].read_text(encoding="utf-8")
    assert "<title>Sales at each shop<" in page and '<strong><a href="./sales-z.html">z</a>:' in page
    assert 'href="./index.html"' in (project.out / "sales-z.html").read_text(encoding="utf-8")


def test_drift_needs_attention_even_where_it_fails_nothing(project):
    project.write_spec("batch: shop\nmonitor: {column: day, days: 7, fail_on: []}")
    write_days(project, a=range(70), z=range(70))
    rows = pd.read_csv(project.data)
    rows.loc[len(rows) - 7 :, "x"] += 100
    rows.to_csv(project.data, index=False)
    outcome = on_day(project, 69)
    assert outcome.failures == [] and any(alert.startswith("shop z: Drift in x") for alert in outcome.alerts)
    assert [cells[0] for cells in table(project).values()] == ["Needs attention", "Built"]


def test_a_thousand_groups_keep_the_top_short(project):
    project.write_spec("batch: shop")
    term = HeadlineTerm("", "x", None, "y")
    headlines = [(Headline("", 40, (), estimates={term: Estimate(n, n - 1, n + 1)}),) for n in range(1000)]
    groups = [GroupSummary(str(n), "built", (), headlines[n], (f"{n}.html",)) for n in range(900)]
    groups += [GroupSummary(str(n), "unmet", (f"Problem {n}.",), headlines[n], ("a.html",)) for n in range(900, 1000)]
    index = Index(load(project.spec), groups)
    _, callout, forest, rows, _, further = index.document().blocks
    assert (len(callout.blocks[0].items), len(further.items), len(rows.rows)) == (8, 92, 1000)
    assert forest.picture.panels[0].y.categories == tuple(map(str, [*range(999, 987, -1), *range(11, -1, -1)]))
    assert index.summary()[2::8] == ["shop 900: Problem 900.", "92 more are in the index."]


def test_the_summary_and_the_status(project, run):
    summary = project.folder / "summary.md"

    def build(day, *options):
        return run("build", project.spec, "-f", "json", "--as-of", day, "--history", project.history, *options)

    done = build("2026-03-02", "--strict", "--quiet", "--summary", summary)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "# sales" in summary.read_text(encoding="utf-8") and "nothing needs" in summary.read_text(encoding="utf-8")
    project.write_data(slope=3)
    done = build("2026-03-09", "--strict", "--summary", "-")
    assert done.returncode == 3 and done.stdout.startswith("sales\n\n") and "- The coefficient of x" in done.stdout
    project.data.unlink()
    assert build("2026-03-16", "--summary", summary).returncode == 2
    assert "The run failed" in summary.read_text(encoding="utf-8")


def test_a_new_analysis_does_not_take_the_trend_of_the_short_form(project, monkeypatch):
    write_days(project, z=range(70))
    project.write_spec("batch: shop", WINDOW)
    on_day(project, 49, "json", history=project.history)
    analyses = "{a: {models: y ~ x}, b: {data: {filter: x > 5}, models: y ~ x}}"
    project.spec.write_text(f"data: {WINDOW}\nbatch: shop\nanalyses: {analyses}")
    summaries, summarize = [], task.summarize
    monkeypatch.setattr(task, "summarize", lambda *given: summaries.append(summarize(*given)) or summaries[-1])
    on_day(project, 56, "json", history=project.history)
    continued, new = summaries[0].headlines
    assert np.isfinite(continued.earlier_scores).tolist() == [True]
    assert np.isnan(new.earlier_scores).tolist() == [True]
