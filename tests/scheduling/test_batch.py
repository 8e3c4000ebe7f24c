import io
import os
import re
import sys
from functools import partial
from urllib.parse import unquote

import pytest

from reportgen.errors import InputError
from reportgen.scheduling import executors
from reportgen.scheduling.meter import meter
from reportgen.scheduling.names import folded, stems, tagged

AWKWARD = ["A/B", "A-B", "..", "north", "North", "<b>{{ x }}", "index", "con", "é", "e\u0301", "x" * 300, "x" * 301]


@pytest.mark.parametrize("pattern", ["sales", "${group}"])
def test_names_are_safe_and_distinct(pattern):
    groups = [*AWKWARD, "", " ", "-rf", tagged("north"), "plain"]
    names = stems(pattern, groups)
    assert len({"index", *map(folded, names.values())}) == len(groups) + 1
    assert all(re.fullmatch(r"\w[\w.-]{0,150}", name) for name in names.values())
    assert names["plain"].endswith("plain")
    assert stems(pattern, groups[::-1]) == names


def test_each_group_gets_its_own_report_and_a_line_in_the_index(project):
    project.write_data({shop: 20 + index for index, shop in enumerate(AWKWARD[:6])} | {"tiny": 1}, kinds="a*")
    project.write_spec("batch: shop\nexpect: {min_rows: 21}")
    log = []
    outcome = project.build(progress=log.append, history=project.history)
    index = outcome.written[0].read_text(encoding="utf-8")
    links = list(dict.fromkeys(map(unquote, re.findall(r'href="\./(.*?)\.json"', index))))
    reports = {results["run"]["group"]: results for results in map(project.results, links)}
    assert {shop: r["data"]["rows_used"] for shop, r in reports.items()} == dict(
        zip(AWKWARD, range(20, 26), strict=False)
    )
    assert all(re.findall(r"'of (.*?)'", str(r["data"])) == [shop] for shop, r in reports.items())
    assert [failure.partition(":")[0] for failure in outcome.failures] == ["shop A/B", "shop tiny"]
    assert "6 of 7 reports were built" in index and "&lt;b&gt;{{ x }}" in index
    assert len(log) == 7 and log[-1].startswith("[7/7] shop ")
    assert len(project.files(project.history)) == 6


def test_the_index_gives_a_shared_problem_once(project, in_threads):
    project.write_data({f"s{number:02}": 10 for number in range(13)} | {"big": 20})
    project.write_spec("batch: shop\nexpect: {min_rows: 20}")
    index = project.build().written[0].read_text(encoding="utf-8")
    assert index.count("at least 20 were expected") == 1 and ">s09</a> and 3 others:" in index


def test_no_old_file_passes_for_todays(project, in_threads):
    project.write_spec("batch: shop")
    project.write_data({"fails": 20, "leaves": 20, "stays": 20})
    project.build("json", "r")
    (project.out / "sales-notes.json").write_text("mine")
    before = project.files()
    project.write_data({"fails": 1, "stays": 21})
    project.build()
    after = project.files()
    assert {name for name in after if not name.endswith(".stale")} == {
        "out/index.html",
        "out/sales-notes.json",
        "out/sales-stays.json",
        "out/sales-stays.r",
    }
    assert after["out/sales-fails.json.stale"] == before["out/sales-fails.json"]


def test_a_batch_never_writes_over_its_data(project):
    project.write_spec("batch: shop\npredict: out/sales-one.csv")
    project.out.mkdir()
    (project.out / "sales-one.csv").write_bytes(project.data.read_bytes())
    with pytest.raises(InputError, match="would replace an input"):
        project.build("csv")


def test_a_fault_of_the_whole_spec_writes_nothing(project):
    project.write_spec("batch: shop", models="y ~ xx")
    with pytest.raises(InputError, match='Did you mean "x"'):
        project.build()
    assert not project.out.exists()


def test_a_task_that_kills_its_worker_stops_no_other():
    def double(number):
        return os._exit(1) if number == 2 else 2 * number

    results = dict(executors.each(double, range(7), partial(executors.local, 2)))
    assert isinstance(results.pop(2), Exception)
    assert results == {number: 2 * number for number in (0, 1, 3, 4, 5, 6)}


def test_few_tasks_are_in_flight():
    drawn = []
    tasks = (drawn.append(number) or number for number in range(50))
    ahead = [len(drawn) - done for done, _ in enumerate(executors.each(abs, tasks, partial(executors.local, 2)))]
    assert len(ahead) == 50 and max(ahead) <= 4


def test_a_terminal_gets_a_bar_and_no_lines(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    log = []
    with meter(2, log.append) as advance:
        advance("one")
    assert "0/2" in terminal.getvalue() and log == []
