"""A real Dask scheduler and two workers, on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import time

import pytest

from reportgen.errors import InputError, OutputError
from reportgen.scheduling import executors

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9"/></svg>'
SPEC = """batch: shop
report:
  logo: art/logo.svg
  templates: own
  sections: [summary, {title: Notes, file: notes.md}]
"""


@pytest.fixture
def cluster(tmp_path):
    processes, address_file = [], tmp_path / "scheduler.json"

    def start(*arguments):
        line = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(address_file)]
        processes.append(subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", 0)
        for _ in range(2):
            start("worker", "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
        for _ in range(1200):
            if address_file.exists() and address_file.read_text().endswith("}"):
                break
            time.sleep(0.1)
        from distributed import Client

        address = json.loads(address_file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_or_its_scheduler(project, cluster, in_threads):
    address, (scheduler, worker, _) = cluster
    project.write_data({f"shop{number}": 20 for number in range(6)})
    project.write_spec(SPEC)
    files = {"art/logo.svg": LOGO, "art/map.svg": LOGO, "notes.md": "![Map](art/map.svg)"}
    for name, text in (files | {"own/prose/titles.txt": "## summary\nIn short"}).items():
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (project.folder / name).write_text(text)
    project.build("html", "json", history=project.history)
    expected = project.files()
    shutil.rmtree(project.out)
    shutil.rmtree(project.history)

    def after_a_group(line):
        if line.startswith("[1/6]"):
            worker.kill()
            # From here on, no worker can be leaning on our disk.
            (project.folder / "notes.md").unlink()
            (project.folder / "art" / "map.svg").unlink()
            project.data.unlink()

    outcome = project.build("html", "json", history=project.history, scheduler=address, progress=after_a_group)
    assert worker.poll() is not None
    assert (outcome.failures, outcome.errors) == ([], [])
    assert project.files() == expected
    assert b"In short" in expected["out/sales-shop5.html"]

    project.write_data({f"shop{number}": 20 for number in range(6)})
    project.spec.write_text("data: sales.csv\nbatch: shop\nanalyses: {a: {models: y ~ x}, b: {plot: {x: x, y: y}}}")
    outcome = project.build("html", "json", history=project.history, scheduler=address)
    assert (outcome.failures, outcome.errors) == ([], [])
    assert project.results("sales-shop0")["analyses"]["a"]["changes"]["earlier_name"] == ""

    project.write_spec("batch: shop")
    expected = project.files()
    with pytest.raises(OutputError, match="was lost"):
        project.build(scheduler=address, progress=lambda line: (scheduler.kill(), scheduler.wait()))
    assert project.files().keys() == expected.keys()


def test_a_scheduler_that_does_not_answer(project, monkeypatch):
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.3)
    project.write_spec("batch: shop")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            project.build(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert not project.files()
