"""Earlier files survive a kill, a full disk and a rival run; and the bytes depend on the input alone."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from reportgen.errors import InputError, OutputError

# Builds again and again in forked children, each killed before one more of its operations on the project's files.
KILLER = """
import itertools, os, shutil, signal, sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from reportgen import workers
from reportgen.scheduling.run import run
from reportgen.spec.load import load

start = Path(sys.argv[1])
workers.pool = ThreadPoolExecutor  # so that a killed child leaves no worker behind
run(load(start / "sales.yaml"), ["json"], start.with_name("warm"), workers=1)  # so that no child need import

for point in itertools.count():
    folder = shutil.copytree(start, start.with_name(f"killed-{point}"))
    if os.fork() == 0:
        operations = itertools.count()
        def step():
            if next(operations) == point:
                os.kill(os.getpid(), signal.SIGKILL)
        def audit(event, arguments):
            if event in ("open", "os.rename", "os.remove") and str(arguments[0]).startswith(str(folder / "out")) \\
                    or event in ("open", "os.rename") and str(arguments[0]).startswith(str(folder / "history")):
                step()
        sys.addaudithook(audit)
        os.fsync = lambda descriptor: step()
        job = load(folder / "sales.yaml", as_of=date(2026, 3, 9))
        run(job, ["json"], folder / "out", history=folder / "history", workers=1)
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(status != 0)
"""


@pytest.fixture(params=["", "batch: shop"], ids=["single", "batch"])
def second_week(request, project, in_threads):
    """A project with one run behind it and new data; gives that run's files."""
    project.write_spec(request.param)
    project.build(history=project.history)
    project.write_data({"one": 47})
    return project.files()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_run_killed_at_any_point(project, second_week):
    subprocess.run([sys.executable, "-c", KILLER, project.folder], check=True, timeout=280)
    killed = list(project.folder.parent.glob("killed-*"))
    project.build(as_of="2026-03-09", history=project.history)
    finished = project.files()
    assert len(killed) > 6
    for folder in killed:
        project.folder, project.out, project.history = folder, folder / "out", folder / "history"
        left = project.files()
        assert left.keys() >= second_week.keys()
        assert all(content in (second_week.get(name), finished[name]) for name, content in left.items())
    project.folder = folder = min(killed, key=lambda folder: not any(folder.rglob("*.part")))
    project.out, project.history = folder / "out", folder / "history"
    project.build(as_of="2026-03-09", history=project.history)
    assert project.files() == finished


@pytest.mark.parametrize("room", [0, 1])
def test_a_full_disk(project, second_week, monkeypatch, room):
    writes = itertools.count()

    def fsync(descriptor):
        if next(writes) >= room:
            os.ftruncate(descriptor, 10)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    try:
        errors = project.build(as_of="2026-03-09", history=project.history).errors
    except OutputError as error:
        errors = [error]
    after = project.files()
    assert "No space left" in str(errors[0])
    assert after.keys() == second_week.keys() and not list(project.folder.rglob("*.part"))
    changed = [name for name in after if after[name] != second_week[name]]
    assert [json.loads(after[name])["data"]["rows_used"] for name in changed] == [47] * room


def test_two_runs_at_once(project, second_week, run):
    other = shutil.copy(project.data, project.folder / "other.csv")
    project.write_data({"one": 53})
    options = ("-f", "json", "--as-of", "2026-03-09", "--out", project.out, "--history", project.history)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda data: run("build", project.spec, "--data", data, *options), (other, project.data)))
    assert [done.returncode for done in runs] == [0, 0]
    history = project.files(project.history)
    assert sorted(json.loads(entry)["data"]["rows_used"] for entry in history.values()) == [40, 47, 53]
    (report,) = project.out.glob("*.json")
    rows = json.loads(report.read_bytes())["data"]["rows_used"]
    assert rows in (47, 53)
    assert all(f">{rows}<" in index.read_text(encoding="utf-8") for index in project.out.glob("index.html"))


def test_the_same_bytes_anywhere(project, run, tmp_path):
    project.write_data({"Århus": 20, "zug": 20}, kinds=["a", "B", "Å"])
    project.write_spec("batch: shop\nreport: {preset: brief, formats: [html, pdf, docx, md, json, r]}")
    elsewhere = shutil.copytree(project.folder, tmp_path / "else where")
    settings = (
        (project.spec, tmp_path, 1, {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONHASHSEED": "1"}),
        ("sales.yaml", elsewhere, 2, {"TZ": "America/Adak", "LC_ALL": "de_DE.UTF-8", "PYTHONHASHSEED": "2"}),
    )
    outputs = []
    for spec, folder, count, variables in settings:
        environment = os.environ | variables | {"SOURCE_DATE_EPOCH": "1772494200"}
        done = run("build", spec, "--out", project.out, "--workers", count, cwd=folder, env=environment)
        assert done.returncode == 0, done.stderr
        outputs.append(project.files())
        shutil.rmtree(project.out)
    assert len(outputs[0]) >= 13
    assert [name for name in outputs[0] | outputs[1] if outputs[0].get(name) != outputs[1].get(name)] == []


@pytest.fixture
def two_shops(project, in_threads):
    project.write_spec("batch: shop")
    project.write_data({"one": 20, "two": 20})
    project.out.mkdir()
    return project


@pytest.mark.parametrize("name", ["index.html", "sales-two.json"])
def test_a_batch_is_refused_before_it_writes(two_shops, name):
    (two_shops.out / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        two_shops.build()
    assert {path.name: path.read_text() for path in two_shops.out.iterdir()} == {name: "mine"}


def test_an_edited_report_of_a_group_that_left_stays_in_place(two_shops):
    two_shops.build()
    (two_shops.out / "sales-two.json").write_text("mine")
    two_shops.write_data({"one": 20})
    two_shops.build()
    assert (two_shops.out / "sales-two.json").read_text() == "mine"


def test_a_stale_name_that_is_someone_elses_is_neither_deleted_nor_replaced(two_shops):
    mine = two_shops.out / "sales-two.json.stale"
    mine.write_text("mine")
    two_shops.build()
    two_shops.write_data({"one": 20})
    two_shops.build()
    assert mine.read_text() == "mine"
    assert {path.name for path in two_shops.out.glob("sales-two*")} == {mine.name, "sales-two.json.2.stale"}


def test_an_edited_figure_in_a_batch_is_kept(two_shops):
    two_shops.write_spec("batch: shop\nreport: {preset: brief}")
    two_shops.build("md")
    figure = min(two_shops.out.glob("*.png"))
    figure.write_text("mine")
    with pytest.raises(InputError, match=figure.name):
        two_shops.build("md")
    assert figure.read_text() == "mine"
